//! The one loop that steps packed cells, and the three ways of feeding it.
//!
//! [`column`] walks down a column of vectors, in which each vector's cells lie just below those of
//! the last, bit for bit. It asks a [`Stencil`] to keep what it needs of each row, once, and to
//! combine three kept rows into one result. All that differs between layouts is how a vector's
//! neighbours to the west and east are found, and what lies beyond the column's two ends:
//!
//! | Feed | West and east | Used for |
//! |---|---|---|
//! | [`slices`] | Shifts, with a bit from the next word | A board of which parts may sleep |
//! | [`lines`] | The same bits of two other columns | A board that is all awake, for long |
//! | [`window`] | Shifts | Small boards, batches, and the open plane |
//!
//! A *halo* is a copy of the cells just outside a piece of the board, put where the loop will find it.

pub mod interleave;
pub mod lines;
pub mod slices;
pub mod window;

use crate::rule::stencil::Stencil;

/// Cells, and what a stencil keeps of them and their side neighbours.
pub type Row<V, T> = (V, <T as Stencil<V>>::Kept);

/// Steps rows 1 to `height` of a column. `fetch` gives those, and the halo rows 0 and `height + 1`.
/// Rows are fetched once, in order, and each before any neighbour of it is `put`, so this works in
/// place.
#[inline(always)]
pub fn column<V: Copy, T: Stencil<V>>(
    stencil: &T,
    height: usize,
    mut fetch: impl FnMut(usize) -> Row<V, T>,
    mut put: impl FnMut(usize, V),
) {
    let (mut above, mut upper) = (fetch(0).1, fetch(1));
    // Rows are taken in pairs, which share some of the circuit's gates.
    for pair in 0..height / 2 {
        let row = 2 * pair + 1;
        let lower = fetch(row + 1);
        put(row, stencil.next(upper.0, [above, upper.1, lower.1]));
        let below = fetch(row + 2);
        let rows = match T::ANY_ORDER {
            true => [below.1, upper.1, lower.1],
            false => [upper.1, lower.1, below.1],
        };
        put(row + 1, stencil.next(lower.0, rows));
        (above, upper) = (lower.1, below);
    }
    if height % 2 == 1 {
        put(height, stencil.next(upper.0, [above, upper.1, fetch(height + 1).1]));
    }
}
