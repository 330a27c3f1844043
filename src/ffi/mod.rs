//! The exported functions. They check raw arguments, make safe values of them, and call down.
//!
//! The doc comments of this module's public items become `include/life.h`, so they are written for
//! C programmers. What the caller must uphold is stated once, at the top of that header, and is the
//! reason why each `unsafe` call here is sound.

#![allow(non_camel_case_types, clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

// In the order of the header; the blank lines keep rustfmt from sorting them.
pub mod status;

pub mod step;

pub mod run;

pub mod grid;

pub mod pattern;

use crate::error::{Error, Result, require};
use core::ffi::c_int;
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
