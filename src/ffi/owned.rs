//! Results that C reads as plain structs, and frees with one call.

use super::checked;
use crate::error::Result;
use crate::sys::memory::{push, reserved};
use core::ffi::c_char;

/// What C is given, and the memory that it leads to.
#[repr(C)]
pub(super) struct Owned<T, Memory>(pub T, pub Memory);

impl<T, Memory> Owned<T, Memory> {
    pub(super) fn give(self) -> Result<*mut T> {
        let mut heap = reserved(1)?;
        push(&mut heap, self).map(|()| Box::into_raw(heap.into_boxed_slice()).cast())
    }

    pub(super) unsafe fn free(given: *mut T) {
        if let Ok(given) = checked(given) {
            drop(Box::from_raw(given.cast::<Self>()));
        }
    }
}

/// Ends a `text` with a NUL, for which it was made with room.
pub(super) fn c_text(text: Option<&mut String>) -> *const c_char {
    text.map_or(core::ptr::null(), |text| {
        text.push('\0');
        text.as_ptr().cast()
    })
}
