//! One generation, and the calls that describe the library.

use super::status::life_status;
use super::{checked, guard, items, sizes};
use crate::cells::check_span;
use crate::error::require;
use crate::sys::simd::{Cpu, vectorize};
use crate::{Error, Result, ViewMut, two_bit};
use core::ffi::{c_char, c_int};

/// Advances `board`, m rows of n ints, by one generation of Conway's Life (B3/S23), in place.
///
/// Nothing lies beyond the edges. The call takes O(1) extra space, never allocates and never starts
/// a thread. For more than one generation, life_run() is faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_step(board: *mut c_int, m: c_int, n: c_int) -> life_status {
    guard(|| {
        let (m, n) = sizes(m, n)?;
        two_bit::step(
            Cpu::detect(),
            ViewMut::from_raw_parts(board.cast(), size_of::<c_int>(), m, n, 0)?,
        )
    })
}

/// life_step() for a board given as m pointers to rows of n ints. Still two-bit, in O(1) space.
///
/// No two rows may share a cell. That is checked for all of them if they lie in order in memory, and
/// otherwise for those that are at most 64 rows apart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_step_rows(
    rows: *const *mut c_int,
    m: c_int,
    n: c_int,
) -> life_status {
    guard(|| {
        let (m, n) = sizes(m, n)?;
        let rows = items(rows, if n > 0 { m } else { 0 })?;
        check_rows(rows, n.checked_mul(size_of::<c_int>()).ok_or(Error::SizeOverflow)?)?;
        two_bit::step_rows(Cpu::detect(), |row| rows.get_unchecked(row).cast(), rows.len(), n)
    })
}

#[inline]
fn check_rows(rows: &[*mut c_int], bytes: usize) -> Result {
    let (mut end, mut in_order, mut bits) = (1, true, 0);
    for row in rows {
        (in_order, bits) = (in_order & (row.addr() >= end), bits | row.addr());
        end = row.addr().saturating_add(bytes);
    }
    if in_order && bits % align_of::<c_int>() == 0 && end < usize::MAX {
        return Ok(());
    }
    rows.iter().try_for_each(|&row| check_span(checked(row)?.cast(), 1, 0, bytes))?;
    let overlaps = |(at, row): (usize, &*mut c_int)| {
        let distances =
            rows[at.saturating_sub(64)..at].iter().map(|other| other.addr().abs_diff(row.addr()));
        distances.fold(false, |overlaps, distance| overlaps | (distance < bytes))
    };
    require(
        !vectorize!(Cpu::detect(), |_zero| rows.iter().enumerate().any(overlaps)),
        Error::Overlap,
    )
}

/// The library's version, as a static string such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn life_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The vector level in use, as a static string: "avx512", "avx2", "sse2", "neon", "simd128" or
/// "scalar".
#[unsafe(no_mangle)]
pub extern "C" fn life_simd() -> *const c_char {
    Cpu::detect().name().as_ptr()
}
