//! A board's words: a buffer for each of its last two generations.

use crate::error::{Error, Result};
use crate::sys::memory::{Usage, Zeroed};
use core::marker::PhantomData;
use core::slice;

/// In words.
const PAGE: usize = 512;

pub struct Buffers {
    pub words: Zeroed<u64>,
    length: usize,
}

impl Buffers {
    pub fn new(length: usize, usage: Usage) -> Result<Self> {
        // A load waits for any recent store to the same place in another page. A quarter of a page
        // between the buffers keeps a tile's stores clear of its own loads and its neighbours'.
        let stagger = if length < 4 * PAGE { 0 } else { (PAGE / 4).wrapping_sub(length) % PAGE };
        let length = length + stagger;
        let total = length.checked_mul(2).ok_or(Error::NoMemory)?;
        Ok(Self { words: Zeroed::new(total, usage)?, length })
    }

    #[inline(always)]
    pub fn get(&self, buffer: usize) -> &[u64] {
        &self.words[buffer * self.length..][..self.length]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, buffer: usize) -> &mut [u64] {
        &mut self.words[buffer * self.length..][..self.length]
    }

    /// The buffers of the `current` generation and of the next, for threads to use at once.
    #[inline]
    pub fn share(&mut self, current: usize) -> [Shared<'_>; 2] {
        let (start, length) = (self.words[..2 * self.length].as_mut_ptr(), self.length);
        [current, 1 - current].map(|buffer| Shared {
            start: start.wrapping_add(buffer * length),
            length,
            borrow: PhantomData,
        })
    }
}

/// A buffer of which each thread writes its own words.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    start: *mut u64,
    length: usize,
    borrow: PhantomData<&'a mut [u64]>,
}

// SAFETY: each access through it is unsafe, and has its own reason why it is no race.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    /// # Safety
    /// The words must lie in the buffer, and nobody may write them while the slice is in use.
    #[inline(always)]
    pub unsafe fn read(self, start: usize, length: usize) -> &'a [u64] {
        debug_assert!(start + length <= self.length);
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.start.add(start), length) }
    }

    /// # Safety
    /// The words must lie in the buffer, and nobody else may use them while the slice is in use.
    #[inline(always)]
    pub unsafe fn write(self, start: usize, length: usize) -> &'a mut [u64] {
        debug_assert!(start + length <= self.length);
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.start.add(start), length) }
    }
}
