//! Allocation that reports failure. The standard collections abort the process instead, so every
//! vector in the library gets its room from here.

use super::hash::Seed;
use crate::error::{Error, Result, require};
use core::hash::Hash;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;
use core::slice;
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::HashMap;

const CACHE_LINE: usize = 64;

/// An empty vector with room for `capacity` items.
pub fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity).map_err(|_| Error::NoMemory)?;
    Ok(items)
}

/// Makes room in `items` for `more`, so that adding them cannot abort.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result {
    items.try_reserve(more).map_err(|_| Error::NoMemory)
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result {
    reserve(items, 1).map(|()| items.push(item))
}

#[inline]
pub fn extend<T>(items: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result {
    reserve(items, more.len()).map(|()| items.extend(more))
}

pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = items.into_iter();
    let mut all = reserved(items.size_hint().0)?;
    items.try_for_each(|item| push(&mut all, item)).map(|()| all)
}

/// A copy of `text`, with room for the NUL that C needs.
pub fn text(text: &str) -> Result<String> {
    let mut copy = String::new();
    copy.try_reserve_exact(text.len() + 1).map_err(|_| Error::NoMemory)?;
    copy.push_str(text);
    Ok(copy)
}

/// A hash map that reports a lack of memory, as long as it grows only through [`insert`].
pub type Map<K, V> = HashMap<K, V, Seed>;

#[inline]
pub fn insert<K: Eq + Hash, V>(map: &mut Map<K, V>, key: K, value: V) -> Result {
    map.try_reserve(1).map_err(|_| Error::NoMemory)?;
    map.insert(key, value);
    Ok(())
}

/// Whether a `map` must grow to take another entry, and would take more than `most_bytes` to do so.
#[inline]
pub fn is_full<K, V>(most_bytes: usize, map: &Map<K, V>) -> bool {
    // While it grows, the old table and the new have 3 x 8/7 buckets for each entry.
    map.len() == map.capacity() && map.len() * (size_of::<(K, V)>() + 1) / 7 * 24 > most_bytes
}

/// [`insert`], unless the map [`is_full`].
#[inline]
pub fn insert_within<K: Eq + Hash, V>(
    most_bytes: usize,
    map: &mut Map<K, V>,
    key: K,
    value: V,
) -> Result {
    require(!is_full(most_bytes, map), Error::NoMemory).and_then(|()| insert(map, key, value))
}

/// Sets `words` to zero, and so makes them fit to read.
#[inline(always)]
pub fn zero(words: &mut [MaybeUninit<u64>]) -> &mut [u64] {
    words.fill(MaybeUninit::new(0));
    // SAFETY: each has just been written.
    unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), words.len()) }
}

/// # Safety
/// All-zero bytes must be a value of the type. It must need no drop, and at most a cache line's
/// alignment.
pub unsafe trait Zeroable {}

// SAFETY: an integer.
unsafe impl Zeroable for u64 {}
// SAFETY: an integer.
unsafe impl Zeroable for u32 {}
// SAFETY: an integer.
unsafe impl Zeroable for u16 {}
// SAFETY: an integer.
unsafe impl Zeroable for u8 {}
// SAFETY: an array has no bytes but its items'.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

/// How much of an array is expected to be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// Perhaps very little, so that only the pages written should become resident.
    Sparse,
    /// All of it, so that huge pages save page faults and TLB misses.
    Dense,
    /// All of it, at random, and it may be resized.
    Growing,
}

impl Usage {
    /// In bytes. For less, clearing the heap's pages is much quicker than faulting in new ones.
    #[cfg(unix)]
    fn worth_mapping(self) -> usize {
        match self {
            Self::Sparse => 4 << 20,
            Self::Dense => 16 << 20,
            Self::Growing => 1 << 20,
        }
    }
}

/// An array that starts as zeroes, on a cache line.
///
/// A large one is mapped from the system directly. `calloc` would do the same in some processes,
/// but in others it writes every page.
pub struct Zeroed<T> {
    items: NonNull<[T]>,
    /// The start of the allocation, which is None if the items are mapped.
    heap: Option<NonNull<u8>>,
    /// What the system was last told to expect.
    usage: Option<Usage>,
}

// SAFETY: it owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for Zeroed<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Zeroed<T> {}

impl<T: Zeroable> Zeroed<T> {
    pub fn new(length: usize, usage: Usage) -> Result<Self> {
        let layout = heap_layout::<T>(length)?;
        #[cfg(unix)]
        if layout.size() >= usage.worth_mapping() {
            return Self::mapped(length, usage);
        }
        let _ = usage;
        // SAFETY: the size is not zero.
        let heap = NonNull::new(unsafe { alloc_zeroed(layout) }).ok_or(Error::NoMemory)?;
        // SAFETY: the layout has a cache line to spare.
        let start = unsafe { heap.add(heap.addr().get().wrapping_neg() % CACHE_LINE) };
        Ok(Self {
            items: NonNull::slice_from_raw_parts(start.cast(), length),
            heap: Some(heap),
            usage: None,
        })
    }

    #[cfg(unix)]
    fn mapped(length: usize, usage: Usage) -> Result<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE);
        let (anywhere, bytes) = (core::ptr::null_mut(), mapped_bytes::<T>(length));
        // SAFETY: a new anonymous mapping replaces nothing.
        let start = unsafe { libc::mmap(anywhere, bytes, access, kind | libc::MAP_ANON, -1, 0) };
        let mut mapped = Self { items: mapping(start, length)?, heap: None, usage: None };
        mapped.expect(usage);
        Ok(mapped)
    }

    /// Changes the length, keeping the first `kept` items. The rest may be anything.
    pub fn resize(&mut self, length: usize, kept: usize) -> Result {
        assert!(kept <= length.min(self.len()));
        #[cfg(target_os = "linux")]
        if self.heap.is_none() && length > 0 {
            let (old, new) = (mapped_bytes::<T>(self.len()), mapped_bytes::<T>(length));
            // SAFETY: the whole of our own mapping, which is not borrowed.
            let start =
                unsafe { libc::mremap(self.items.as_ptr().cast(), old, new, libc::MREMAP_MAYMOVE) };
            self.items = mapping(start, length)?;
            return Ok(());
        }
        let mut resized = Self::new(length, Usage::Growing)?;
        resized[..kept].swap_with_slice(&mut self[..kept]);
        *self = resized;
        Ok(())
    }

    /// Makes it at least so long, with room to spare. If it was shorter, its items may then be anything.
    #[inline]
    pub fn grow_to(&mut self, length: usize) -> Result {
        if self.len() < length { self.resize(2 * length, 0) } else { Ok(()) }
    }

    /// Says how the array will be used from now on.
    #[inline]
    pub fn expect(&mut self, usage: Usage) {
        if self.heap.is_none() && self.usage.replace(usage) != Some(usage) {
            #[cfg(target_os = "linux")]
            // SAFETY: the pages are our own mapping, and this advice changes no byte of them.
            unsafe {
                let is_sparse = usage == Usage::Sparse;
                let advice = if is_sparse { libc::MADV_NOHUGEPAGE } else { libc::MADV_HUGEPAGE };
                libc::madvise(self.items.as_ptr().cast(), mapped_bytes::<T>(self.len()), advice);
            }
        }
    }

    /// Makes every item zero by mapping fresh pages, and gives the old ones back to the system. False
    /// if the array is on the heap or there is no room, and then it is as it was.
    pub fn remap(&mut self) -> bool {
        self.heap.is_none() && Self::new(self.len(), Usage::Sparse).map(|new| *self = new).is_ok()
    }
}

/// Whole huge pages, so that the system aligns them, and can move them without splitting them.
#[cfg(unix)]
fn mapped_bytes<T>(length: usize) -> usize {
    length.saturating_mul(size_of::<T>()).checked_next_multiple_of(2 << 20).unwrap_or(usize::MAX)
}

#[cfg(unix)]
fn mapping<T>(start: *mut libc::c_void, length: usize) -> Result<NonNull<[T]>> {
    let start = NonNull::new(start).filter(|start| start.as_ptr() != libc::MAP_FAILED);
    Ok(NonNull::slice_from_raw_parts(start.ok_or(Error::NoMemory)?.cast(), length))
}

/// Asking the allocator for a cache line's alignment would make it write every page.
fn heap_layout<T>(length: usize) -> Result<Layout> {
    let bytes = length.saturating_mul(size_of::<T>()).saturating_add(CACHE_LINE);
    Layout::from_size_align(bytes, 1).map_err(|_| Error::NoMemory)
}

impl<T> Deref for Zeroed<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the items are ours, and began as zeroes, which are valid.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Zeroed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { self.items.as_mut() }
    }
}

impl<T> Drop for Zeroed<T> {
    fn drop(&mut self) {
        match (self.heap, heap_layout::<T>(self.len())) {
            // SAFETY: `new` allocated this with that layout.
            (Some(heap), Ok(layout)) => unsafe { dealloc(heap.as_ptr(), layout) },
            #[cfg(unix)]
            // SAFETY: `mapped` mapped these very bytes.
            (None, _) => unsafe {
                libc::munmap(self.items.as_ptr().cast(), mapped_bytes::<T>(self.len()));
            },
            _ => {}
        }
    }
}
