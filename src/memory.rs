//! Allocation that reports failure. The standard collections abort instead, so every vector in the
//! library gets its whole capacity from here and never grows.

use crate::status::{LIFE_ERR_NO_MEMORY, Result, require};
use std::alloc::{Layout, alloc_zeroed};

/// # Safety
/// All-zero bytes must be a value of the type, and it must not be zero-sized.
pub unsafe trait Zeroable {}

// SAFETY: an integer.
unsafe impl Zeroable for u64 {}

/// An empty vector with room for `capacity` items.
pub fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items
        .try_reserve_exact(capacity)
        .map_err(|_| LIFE_ERR_NO_MEMORY)?;
    Ok(items)
}

/// `length` zeroes. The pages of a large vector become resident only when they are written.
pub fn zeroed<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let layout = Layout::array::<T>(length).map_err(|_| LIFE_ERR_NO_MEMORY)?;
    // SAFETY: the size is not zero.
    let start = unsafe { alloc_zeroed(layout) };
    require(!start.is_null(), LIFE_ERR_NO_MEMORY)?;
    // SAFETY: the global allocator gave this very layout, and zeroes are valid items.
    Ok(unsafe { Vec::from_raw_parts(start.cast(), length, length) })
}
