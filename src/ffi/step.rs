//! One generation, and the calls that describe the library.

use super::status::life_status;
use super::{guard, sizes};
use crate::simd::Cpu;
use crate::two_bit;
use crate::view::View;
use core::ffi::{c_char, c_int};

/// Advances `board`, m rows of n ints, by one generation of Conway's Life (B3/S23), in place.
///
/// Nothing lies beyond the edges. The call takes O(1) extra space, never allocates and never starts
/// a thread. For more than one generation, life_run() is faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_step(board: *mut c_int, m: c_int, n: c_int) -> life_status {
    guard(|| {
        let (m, n) = sizes(m, n)?;
        let view = View::new(board.cast(), size_of::<c_int>(), m, n, 0)?;
        match view.flattened().filter(|cells| cells.area() > 0) {
            Some(mut cells) => two_bit::step(Cpu::detect(), cells.row_mut(0), m, n),
            None => Ok(()),
        }
    })
}

/// The library's version, as a static string such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn life_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The vector level in use, as a static string: "avx512", "avx2", "sse4.2", "sse2", "neon",
/// "simd128" or "scalar".
#[unsafe(no_mangle)]
pub extern "C" fn life_simd() -> *const c_char {
    Cpu::detect().name().as_ptr()
}
