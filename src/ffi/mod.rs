//! The exported functions. They check raw arguments, make safe values of them, and call the Rust API.
//!
//! The doc comments of this module's public items become `include/life.h`, so they are written for
//! C programmers. What the caller must uphold is stated once, at the top of that header, and is the
//! reason why each `unsafe` call here is sound.

// Some constants are only for the header.
#![allow(dead_code)]
#![allow(missing_docs, non_camel_case_types, clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

// In the order of the header; the blank lines keep rustfmt from sorting them.
pub mod status;

pub mod step;

pub mod run;

pub mod grid;

pub mod cells;

pub mod time;

pub mod objects;

pub mod pattern;

pub mod search;

mod handle;
mod owned;

use crate::cells::check_span;
use crate::error::{Error, Result, require};
use core::ffi::c_int;
use core::slice;
use status::{LIFE_ERR_INTERNAL, LIFE_OK, life_status, status_of};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs an export's body. No panic is expected, but one must not cross into C.
#[inline(always)]
fn guard(body: impl FnOnce() -> Result) -> life_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => LIFE_OK,
        Ok(Err(error)) => status_of(error),
        Err(_) => LIFE_ERR_INTERNAL,
    }
}

/// A pointer that is neither NULL nor misaligned.
#[inline]
fn checked<T>(pointer: *const T) -> Result<*mut T> {
    require(!pointer.is_null(), Error::NullPointer)?;
    require(pointer.is_aligned(), Error::Misaligned)?;
    Ok(pointer.cast_mut())
}

#[inline]
fn sizes(m: c_int, n: c_int) -> Result<(usize, usize)> {
    require(m >= 0 && n >= 0, Error::NegativeSize)?;
    Ok((m as usize, n as usize))
}

/// The body of a call that has one result. Its place is checked before `body` changes anything.
unsafe fn answer<T>(place: *mut T, body: impl FnOnce() -> Result<T>) -> life_status {
    guard(|| {
        checked(place)?.write(body()?);
        Ok(())
    })
}

/// `count` items, which may be NULL if there are none.
#[inline]
unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_span(checked(start)?.cast(), count, size_of::<T>(), size_of::<T>())?;
    Ok(slice::from_raw_parts(start, count))
}

#[inline]
unsafe fn items_mut<'a, T>(start: *mut T, count: usize) -> Result<&'a mut [T]> {
    Ok(if items(start, count)?.is_empty() {
        &mut []
    } else {
        slice::from_raw_parts_mut(start, count)
    })
}
