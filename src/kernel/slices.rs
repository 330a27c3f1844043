//! The feed for slices: pieces of 16 rows by 64 columns, small enough to sleep one by one.
//!
//! A slice is a word for each row. Its rows are interleaved across its vectors, so that the row
//! below is nearly always the same lane of the next vector. With four lanes:
//!
//! ```text
//!     vector 0    row 0   4   8  12
//!     vector 1        1   5   9  13
//!     vector 2        2   6  10  14
//!     vector 3        3   7  11  15
//! ```
//!
//! Each slice is a column of its own. Its halos are made by moving kept rows over by one lane, so
//! no row of a run of slices is summed twice.

use super::{Row, column};
use crate::rule::stencil::Stencil;
use crate::sys::simd::{Cpu, Words, next_lanes, previous_lanes, vectorize, zip_all};
use fearless_simd::{ExtractToken, SimdBase};

pub const ROWS: usize = 16;

pub type Slice = [u64; ROWS];

/// The word of a slice that holds each row, for vectors of so many `lanes`.
#[inline]
pub fn order(lanes: usize) -> &'static [u8; ROWS] {
    match lanes {
        2 => &[0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15],
        4 => &[0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
        _ => &[0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15],
    }
}

/// Copies `slices` to `rows`, with each row in its own place.
#[inline]
pub fn put_in_order(cpu: Cpu, slices: &[Slice], rows: &mut [Slice]) {
    vectorize!(cpu, |zero| for (rows, slice) in rows.iter_mut().zip(slices) {
        let (mut vectors, lanes) = ([zero; ROWS / 2], zero.len());
        for (vector, words) in vectors.iter_mut().zip(slice.chunks_exact(lanes)) {
            *vector = SimdBase::from_slice(zero.token(), words);
        }
        zip_all(&mut vectors, ROWS / lanes);
        for (vector, words) in vectors.iter().zip(rows.chunks_exact_mut(lanes)) {
            vector.store_slice(words);
        }
    });
}

/// Slices one above the other. Each array has what is to the west, the run's own, and to the east.
pub struct Run<'a> {
    pub slices: [&'a [Slice]; 3],
    /// The row just above, and the slice just below, of which only the first row is used.
    pub above: [&'a u64; 3],
    pub below: [&'a Slice; 3],
}

/// Steps `run` into `next`. `widths` are the columns of the slices to the west and of the run's own,
/// which are fewer than 64 only at the board's last column.
#[inline(always)]
pub fn step<V: Words, T: Stencil<V>>(
    zero: V,
    stencil: &T,
    run: &Run,
    widths: [u32; 2],
    next: &mut [Slice],
) {
    let feed = Feed { zero, stencil, widths };
    let (count, height) = (next.len(), ROWS / V::LEN);
    let [west, own, east] = run.slices;
    let (west, own, east) = (&west[..count], &own[..count], &east[..count]);

    let mut above = feed.one_row(run.above).1;
    let mut first = feed.vector([&west[0], &own[0], &east[0]], 0);
    for (at, next) in next.iter_mut().enumerate() {
        let slices = [&west[at], &own[at], &east[at]];
        let below =
            if at + 1 < count { [&west[at + 1], &own[at + 1], &east[at + 1]] } else { run.below };
        let (top, bottom) = (first, feed.vector(slices, height - 1));
        column(
            stencil,
            height,
            #[inline(always)]
            |row| match row {
                0 => (
                    zero,
                    halo(
                        core::mem::replace(&mut above, bottom.1),
                        bottom.1,
                        #[inline(always)]
                        |a, b| previous_lanes(a, b),
                    ),
                ),
                1 => top,
                _ if row < height => feed.vector(slices, row - 1),
                _ if row == height => bottom,
                _ => {
                    first = feed.vector(below, 0);
                    (
                        zero,
                        halo(
                            top.1,
                            first.1,
                            #[inline(always)]
                            |a, b| next_lanes(a, b),
                        ),
                    )
                }
            },
            #[inline(always)]
            |row, cells| {
                let on_board = cells & u64::MAX >> (64 - widths[1]);
                on_board.store_slice(&mut next[(row - 1) * V::LEN..][..V::LEN]);
            },
        );
    }
}

/// Moves each vector of two kept rows over by a lane.
#[inline(always)]
fn halo<V: Copy, Kept: AsMut<[V]>>(
    mut upper: Kept,
    mut lower: Kept,
    slide: impl Fn(V, V) -> V,
) -> Kept {
    for (upper, lower) in upper.as_mut().iter_mut().zip(lower.as_mut()) {
        *upper = slide(*upper, *lower);
    }
    upper
}

struct Feed<'a, V, T> {
    zero: V,
    stencil: &'a T,
    widths: [u32; 2],
}

impl<V: Words, T: Stencil<V>> Feed<'_, V, T> {
    #[inline(always)]
    fn vector(&self, [west, own, east]: [&Slice; 3], vector: usize) -> Row<V, T> {
        let (simd, words) = (self.zero.token(), vector * V::LEN..(vector + 1) * V::LEN);
        self.keep(
            V::from_slice(simd, &west[words.clone()]),
            V::from_slice(simd, &own[words.clone()]),
            V::from_slice(simd, &east[words]),
        )
    }

    /// One row, in every lane.
    #[inline(always)]
    fn one_row(&self, [west, own, east]: [&u64; 3]) -> Row<V, T> {
        self.keep(self.zero | *west, self.zero | *own, self.zero | *east)
    }

    #[inline(always)]
    fn keep(&self, west: V, own: V, east: V) -> Row<V, T> {
        let west = own << 1 | west >> (self.widths[0] - 1);
        let east = own >> 1 | east << (self.widths[1] - 1);
        (own, self.stencil.keep(west, own, east))
    }
}
