//! Cells as the caller holds them, one to an integer, and as the library passes them about, as bits.

pub mod block;
mod geometry;
pub mod pack;
mod view;

pub use geometry::{Orientation, Region};
pub use view::{BatchMut, Cell, View, ViewMut};
pub(crate) use view::{check_span, with_cell_type};

/// The lowest `count` bits, for `count` from 1 to 64.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
