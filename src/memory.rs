//! Allocation that reports failure. The standard collections abort instead, so every vector in the
//! library gets its whole capacity from here and never grows.

use crate::error::{Error, Result, require};
use std::alloc::{Layout, alloc_zeroed};

/// # Safety
/// All-zero bytes must be a value of the type, and it must not be zero-sized.
pub unsafe trait Zeroable {}

// SAFETY: an integer.
unsafe impl Zeroable for u64 {}

/// An empty vector with room for `capacity` items.
pub fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity).map_err(|_| Error::NoMemory)?;
    Ok(items)
}

/// `length` zeroes. The pages of a large vector become resident only when they are written.
pub fn zeroed<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let layout = Layout::array::<T>(length).map_err(|_| Error::NoMemory)?;
    // SAFETY: the size is not zero.
    let start = unsafe { alloc_zeroed(layout) };
    require(!start.is_null(), Error::NoMemory)?;
    // SAFETY: the global allocator gave this very layout, and zeroes are valid items.
    Ok(unsafe { Vec::from_raw_parts(start.cast(), length, length) })
}

/// Asks for huge pages or against them. They spare a dense array most of its page faults and TLB
/// misses, but would make megabytes resident for each word of a sparse one.
pub fn advise_huge_pages(words: &mut [u64], wanted: bool) {
    const HUGE_PAGE: usize = (2 << 20) / size_of::<u64>();
    // Smaller arrays may lie in the host's heap, whose pages are not ours to change.
    if words.len() < 16 * HUGE_PAGE {
        return;
    }
    let start = words.as_ptr().align_offset(HUGE_PAGE * size_of::<u64>());
    let pages = words[start..].as_chunks_mut::<HUGE_PAGE>().0;
    #[cfg(target_os = "linux")]
    // SAFETY: whole pages of our own, and advice that changes no contents. Failure is harmless.
    unsafe {
        let advice = if wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
        libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), advice);
    }
    let _ = (pages, wanted);
}
