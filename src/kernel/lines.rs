//! The feed for a board that is interleaved both ways, which `board::dense` draws.
//!
//! It is the cheapest there can be: a vector's side neighbours are simply the same vector of the
//! lines before and after.

use super::column;
use crate::rule::stencil::Stencil;
use crate::sys::simd::Words;

/// Steps the middle of three `lines` into `next`. Each has a halo at both ends, which in `next` is
/// left as it was.
#[inline(always)]
pub fn step<V: Words>(stencil: &impl Stencil<V>, [before, own, after]: [&[V]; 3], next: &mut [V]) {
    let length = next.len();
    assert!(length > 2 && before.len() == length && own.len() == length && after.len() == length);
    // Bounds checks, which the compiler cannot lift out, would be a tenth of this loop.
    column(
        stencil,
        length - 2,
        #[inline(always)]
        |at| {
            // SAFETY: `column` fetches nothing past its second halo, which ends each line.
            let [west, cells, east] = unsafe {
                [before.get_unchecked(at), own.get_unchecked(at), after.get_unchecked(at)]
            };
            (*cells, stencil.keep(*west, *cells, *east))
        },
        // SAFETY: it puts only between the halos.
        #[inline(always)]
        |at, cells| unsafe { *next.get_unchecked_mut(at) = cells },
    );
}
