//! The kernel for strips: one generation of one tile.
//!
//! It walks down each run of awake slices. A row's three-cell sums are computed once and stay in
//! registers for the rows above and below; they change lanes only at the ends of a slice.

use super::activity::Change;
use super::job::{Abreast, Job, Pass};
use super::layout::{Layout, SLICE_WORDS, low_bits};
use super::sweep::beside;
use crate::rule::circuit::{Circuit, Row, Sum, select};
use crate::simd::{Words, load, load_or_spread, store};
use fearless_simd::{Simd, SimdMask};

pub struct Kernel<'a, S, V, C> {
    simd: S,
    circuit: &'a C,
    layout: &'a Layout,
    wraps: bool,
    /// All ones for each row of the last slice that is on the board.
    last_rows: [u64; SLICE_WORDS],
    zero: V,
}

impl<'a, S: Simd, V: Words<S>, C: Circuit<V>> Kernel<'a, S, V, C> {
    const VECTORS: usize = SLICE_WORDS / V::LEN;

    #[inline(always)]
    pub fn new(simd: S, zero: V, circuit: &'a C, layout: &'a Layout, wraps: bool) -> Self {
        let mut last_rows = [0; SLICE_WORDS];
        for &slot in layout.slots.iter().take(layout.last_length()) {
            last_rows[usize::from(slot) % SLICE_WORDS] = u64::MAX;
        }
        Self { simd, circuit, layout, wraps, last_rows, zero }
    }

    /// Steps the job's slices. With a `reach`, also reports the slices that near to a change.
    ///
    /// # Safety
    /// The job and planes must be of this layout. Nothing else may use the tile in `pass.to`, nor
    /// write it or its neighbours in `pass.from`.
    #[inline(always)]
    pub unsafe fn step(&self, pass: Pass, job: &Job, reach: Option<usize>) {
        let widths = self.layout.widths(job.tile.strip as usize, self.wraps);
        let walk = Walk {
            kernel: self,
            pass,
            job,
            start: job.start,
            reach,
            widths,
            width: widths[1],
            change: [0; 3],
        };
        // The same call each time, but constant widths save half of the shifts, and the mask too.
        if widths == [64; 2] {
            Walk { widths: [64; 2], width: 64, ..walk }.tile();
        } else if !self.wraps {
            Walk { widths: [64; 2], ..walk }.tile();
        } else {
            walk.tile();
        }
    }
}

/// One call of [`Kernel::step`], whose promises make its loads and stores safe.
struct Walk<'a, S, V, C> {
    kernel: &'a Kernel<'a, S, V, C>,
    pass: Pass,
    job: &'a Job,
    /// A copy, which the compiler can see that no store changes.
    start: Abreast,
    reach: Option<usize>,
    /// Where the side neighbours join on. At a dead edge that does not matter.
    widths: [u32; 2],
    /// The strip's columns that are on the board.
    width: u32,
    change: Change,
}

impl<S: Simd, V: Words<S>, C: Circuit<V>> Walk<'_, S, V, C> {
    const VECTORS: usize = Kernel::<S, V, C>::VECTORS;

    #[inline(always)]
    fn tile(mut self) {
        let mut awake = u32::from(self.job.awake);
        while awake != 0 {
            let past_run = awake + (awake & awake.wrapping_neg());
            self.run(awake.trailing_zeros() as usize, past_run.trailing_zeros() as usize);
            awake &= past_run;
        }
        if self.reach.is_some() {
            self.job.report(self.change);
        }
    }

    #[inline(always)]
    fn run(&mut self, first: usize, end: usize) {
        let (job, layout) = (self.job, self.kernel.layout);
        let band = job.tile.band as usize;
        let mut above = match first {
            0 => self.row(job.above, 0, true).1,
            _ => self.row(self.start, first * SLICE_WORDS - 1, true).1,
        };
        let mut top = self.row(self.start, first * SLICE_WORDS, false);
        for slice in first..end - 1 {
            let below = self.row(self.start, (slice + 1) * SLICE_WORDS, false);
            above = self.slice(slice, above, top, below.1, false);
            top = below;
        }
        let at_end = end == layout.band_slices(band);
        let below = match at_end {
            true => self.row(job.below, 0, true).1,
            false => self.row(self.start, end * SLICE_WORDS, true).1,
        };
        if at_end && band == layout.bands - 1 && layout.length % SLICE_WORDS != 0 {
            self.slice(end - 1, above, top, below, true);
        } else {
            self.slice(end - 1, above, top, below, false);
        }
    }

    /// Steps a slice, and returns the sums of its last vector.
    ///
    /// The row above it is in the last lane of `above`, and the row below in the first of `below`.
    /// In a `short` slice, `below` fills every lane and stands in for the rows past the board.
    #[inline(always)]
    fn slice(
        &mut self,
        slice: usize,
        above: Sum<V>,
        top: Row<V>,
        below: Sum<V>,
        short: bool,
    ) -> Sum<V> {
        let Kernel { simd, zero, .. } = *self.kernel;
        let start = slice * SLICE_WORDS;
        let mut on_board = [V::splat(simd, low_bits(self.width as usize)); 8];
        let mut rows = [top; 8];
        for vector in 0..Self::VECTORS {
            if vector > 0 {
                rows[vector] = self.row(self.start, start + vector * V::LEN, false);
            }
            if short {
                let real = V::from_slice(simd, &self.kernel.last_rows[vector * V::LEN..][..V::LEN]);
                let sum = &mut rows[vector].1;
                (sum.ones, sum.twos) =
                    (select(real, sum.ones, below.ones), select(real, sum.twos, below.twos));
                on_board[vector] &= real;
            }
        }
        let (first, last) = (rows[0].1, rows[Self::VECTORS - 1].1);
        let (above, below) = (Sum::previous(above, last), Sum::next(first, below));

        let mut changed = zero;
        for vector in 0..Self::VECTORS {
            // Rows are taken in pairs, which share some of the circuit's gates.
            let pair = vector & !1;
            let third = match vector {
                0 => above,
                _ if vector == Self::VECTORS - 1 => below,
                _ if vector == pair => rows[vector - 1].1,
                _ => rows[vector + 1].1,
            };
            let next =
                self.kernel.circuit.next(rows[vector].0, [third, rows[pair].1, rows[pair + 1].1]);
            let next = next & on_board[vector];
            let at = self.pass.to.at(self.start[1] + start + vector * V::LEN);
            // SAFETY: a vector of this tile, which `step`'s caller left to us.
            unsafe {
                if self.reach.is_some() {
                    changed |= next ^ load::<S, V>(simd, at);
                }
                store(at, next);
            }
        }
        if let Some(reach) = self.reach {
            self.note(slice, changed, reach, short);
        }
        last
    }

    /// Adds the slices within `reach` of the cells in `changed`, each lane of which covers as many
    /// consecutive rows as a slice has vectors.
    #[inline(always)]
    fn note(&mut self, slice: usize, changed: V, reach: usize, short: bool) {
        let west = low_bits(reach);
        let east = !(low_bits(self.width as usize) >> reach);
        let near = reach.div_ceil(Self::VECTORS);
        for (reached, columns) in self.change.iter_mut().zip([west, u64::MAX, east]) {
            let lanes = (changed & columns).simd_ne(0).to_bitmask();
            let up = lanes & low_bits(near) != 0;
            let down = lanes >> if short { 0 } else { V::LEN - near } != 0;
            *reached |=
                (u32::from(up) | u32::from(lanes != 0) << 1 | u32::from(down) << 2) << slice;
        }
    }

    /// The vector `word` words past `places`, or if `spread` that one row in every lane.
    #[inline(always)]
    fn row(&self, places: Abreast, word: usize, spread: bool) -> Row<V> {
        let mut words = [self.kernel.zero; 3];
        for (words, place) in words.iter_mut().zip(places) {
            // SAFETY: a job's places lie in the plane, as far on as its tile is long.
            *words = unsafe {
                load_or_spread(self.kernel.simd, self.pass.from.at(place + word), spread)
            };
        }
        beside(words, self.widths)
    }
}
