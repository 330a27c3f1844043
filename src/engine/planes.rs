//! The words of a board: two planes for its last two generations, and one for each snapshot.

use super::layout::{Layout, Tile};
use crate::error::{Error, Result};
use crate::memory::{advise_huge_pages, zeroed};

/// In words.
pub const CACHE_LINE: usize = 8;
const PAGE: usize = 512;

pub struct Planes {
    words: Vec<u64>,
    /// The first word on a cache line. Asking the allocator for that alignment would make it write
    /// every page.
    start: usize,
    length: usize,
}

impl Planes {
    pub fn new(layout: &Layout, count: usize) -> Result<Self> {
        // A load waits for any recent store to the same place in another page. A quarter of a page
        // between the planes keeps a tile's stores clear of its own loads and its neighbours'.
        let stagger =
            if layout.words < 4 * PAGE { 0 } else { (PAGE / 4).wrapping_sub(layout.words) % PAGE };
        let length = layout.words.saturating_add(stagger);
        let total = length.checked_mul(count).and_then(|words| words.checked_add(CACHE_LINE));
        let mut words = zeroed::<u64>(total.ok_or(Error::NoMemory)?)?;
        advise_huge_pages(&mut words, false);
        let start = (words.as_ptr().addr() / size_of::<u64>()).wrapping_neg() % CACHE_LINE;
        Ok(Self { words, start, length })
    }

    #[inline(always)]
    pub fn get(&self, plane: usize) -> &[u64] {
        &self.words[self.start + plane * self.length..][..self.length]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, plane: usize) -> &mut [u64] {
        &mut self.words[self.start + plane * self.length..][..self.length]
    }

    /// Says that the planes of both generations are about to be used from end to end.
    pub fn expect_dense(&mut self) {
        advise_huge_pages(&mut self.words[self.start..][..2 * self.length], true);
    }

    pub fn copy_tile(&mut self, layout: &Layout, tile: Tile, from: usize, to: usize) {
        let words = layout.tile_words(tile);
        let [from, to] = [from, to].map(|plane| self.start + plane * self.length + words.start);
        self.words.copy_within(from..from + words.len(), to);
    }

    /// The two planes of generations, for threads to write to at once.
    #[inline]
    pub fn share(&mut self) -> [Shared; 2] {
        let start = self.words[self.start..][..2 * self.length].as_mut_ptr();
        [Shared(start), Shared(start.wrapping_add(self.length))]
    }
}

/// The start of a plane, of which each thread writes its own words.
#[derive(Clone, Copy)]
pub struct Shared(*mut u64);

// SAFETY: only an address; each access through it is unsafe and has its own reason.
unsafe impl Sync for Shared {}

impl Shared {
    #[inline(always)]
    pub fn at(self, word: usize) -> *mut u64 {
        self.0.wrapping_add(word)
    }
}
