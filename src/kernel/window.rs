//! The feed for a window: cells that are at most one word wide, so that a shift finds the side
//! neighbours and no other word is needed.
//!
//! A window is one column of vectors with a halo at each end. Its lanes may be parts of one board,
//! or boards of their own, and a word may hold several narrow boards side by side.

use super::column;
use crate::rule::stencil::Stencil;
use crate::sys::simd::{Words, select};
use core::cell::Cell;

/// Steps the rows of `now` that lie between its halos into the same rows of `next`, which may be
/// the same memory. `sides` gives the neighbours to the west and east of a vector's cells.
#[inline(always)]
pub fn step<V: Words>(
    stencil: &impl Stencil<V>,
    now: &[Cell<V>],
    next: &[Cell<V>],
    sides: impl Fn(V) -> (V, V),
) {
    assert!(now.len() > 2 && next.len() == now.len());
    column(
        stencil,
        now.len() - 2,
        #[inline(always)]
        |row| {
            // SAFETY: `column` fetches nothing past its second halo, which ends `now`.
            let cells = unsafe { now.get_unchecked(row) }.get();
            let (west, east) = sides(cells);
            (cells, stencil.keep(west, cells, east))
        },
        // SAFETY: it puts only between the halos.
        #[inline(always)]
        |row, cells| unsafe { next.get_unchecked(row) }.set(cells),
    );
}

/// The sides of boards that are `width` cells wide, and lie side by side from bit 0 on. The bits
/// after the last have no meaning and no effect.
#[derive(Clone, Copy)]
pub struct Sides<V> {
    /// Each board's first column, and its last.
    first: V,
    last: V,
    across: V,
}

impl<V: Words> Sides<V> {
    #[inline(always)]
    pub fn new(zero: V, width: usize, boards: usize) -> Self {
        let first = (0..boards).fold(0, |first, board| first | 1 << (board * width));
        let across = width as u64 - 1;
        Self { first: zero | first, last: zero | first << across, across: zero | across }
    }

    #[inline(always)]
    pub fn dead(&self, cells: V) -> (V, V) {
        (cells << 1 & !self.first, cells >> 1 & !self.last)
    }

    /// [`Self::dead`] for just one board in each word.
    #[inline(always)]
    pub fn dead_alone(&self, cells: V) -> (V, V) {
        (cells << 1, cells >> 1 & !self.last)
    }

    #[inline(always)]
    pub fn wrapped(&self, cells: V) -> (V, V) {
        let west = select(self.first, cells >> self.across, cells << 1);
        (west, select(self.last, cells << self.across, cells >> 1))
    }
}
