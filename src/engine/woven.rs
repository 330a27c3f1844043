//! The kernel for a long lease in which nothing sleeps.
//!
//! A third of the work of `strips` is moving bits between words and lanes, the price of slices
//! small enough to sleep. So for such a lease the tiles are *woven*:
//!
//! - Rows are dealt across all the vectors of a tile, so they change lanes only at its ends.
//! - Columns are dealt across a *bundle* of strips, so they change bits only at its sides.
//!
//! A bundle's first and last columns keep their places, so bundles join on to each other just as
//! strips do. Whole strips go in eights while they last, then in four, two and one.

use super::bits::deal;
use super::job::{Abreast, Job, Pass};
use super::layout::{Layout, SLICE_WORDS, low_bits};
use super::planes::CACHE_LINE;
use super::sweep::Dealt;
use crate::rule::circuit::{Circuit, Row, Sum};
use crate::simd::{Words, load, load_or_spread, prefetch, store};
use fearless_simd::Simd;

/// The most strips in a bundle.
pub const BUNDLE: usize = 8;
/// How many strips ahead to prefetch: past the far side of the bundle, which its first strip reads.
const AHEAD: usize = BUNDLE + 2;

/// Fewer generations do not repay the weaving.
pub const FEWEST_GENERATIONS: u64 = 24;

/// The place of the job's strip in its bundle, and the place of that bundle's last.
#[inline(always)]
fn places(layout: &Layout, job: &Job) -> (usize, usize) {
    let strip = job.tile.strip as usize;
    let last = (1 << ((strip ^ (layout.n / 64)) | 1).ilog2()).min(BUNDLE) - 1;
    (strip & last, last)
}

#[inline(always)]
fn dealt<S: Simd, V: Words<S>>(layout: &Layout, band: usize) -> Dealt {
    Dealt::new::<S, V>(layout.band_rows(band), layout.band_slices(band) * SLICE_WORDS / V::LEN)
}

/// Copies the job's tile to the other plane, weaving it or, if `UNDO`, unweaving it.
///
/// # Safety
/// As for [`super::strips::Kernel::step`], for the whole bundle, whose jobs must be done in order.
#[inline(always)]
pub unsafe fn weave<S: Simd, V: Words<S>, const UNDO: bool>(
    zero: V,
    layout: &Layout,
    pass: Pass,
    job: &Job,
) {
    let (band, start) = (job.tile.band as usize, job.start[1]);
    let (rows, words) = (layout.band_rows(band), layout.band_slices(band) * SLICE_WORDS);
    // SAFETY: words of this bundle, which the caller left to us.
    unsafe {
        let (from, to) = (pass.from.at(start), pass.to.at(start));
        for (row, woven) in dealt::<S, V>(layout, band).places().enumerate() {
            match UNDO {
                false => *to.add(woven) = *from.add(layout.slot(row)),
                true => *to.add(layout.slot(row)) = if row < rows { *from.add(woven) } else { 0 },
            }
        }
        let pitch = layout.band(band).1;
        match places(layout, job) {
            (1, 1) => deal_columns::<S, V, 2, UNDO>(zero, to, pitch, words),
            (3, 3) => deal_columns::<S, V, 4, UNDO>(zero, to, pitch, words),
            (7, 7) => deal_columns::<S, V, 8, UNDO>(zero, to, pitch, words),
            _ => {}
        }
    }
}

/// # Safety
/// The `words` at `last`, and at each of `STRIPS - 1` steps of `pitch` before it, must be ours.
#[inline(always)]
unsafe fn deal_columns<S: Simd, V: Words<S>, const STRIPS: usize, const UNDO: bool>(
    zero: V,
    last: *mut u64,
    pitch: usize,
    words: usize,
) {
    for word in (0..words).step_by(V::LEN) {
        let at = |strip| last.wrapping_add(word).wrapping_sub((STRIPS - 1 - strip) * pitch);
        let mut bundle = [zero; STRIPS];
        // SAFETY: the caller's promise.
        unsafe {
            for (strip, words) in bundle.iter_mut().enumerate() {
                *words = load(zero.token(), at(strip));
            }
            deal::<S, V, STRIPS, UNDO>(&mut bundle);
            for (strip, words) in bundle.into_iter().enumerate() {
                store(at(strip), words);
            }
        }
    }
}

/// Steps the job's whole tile.
///
/// # Safety
/// As for [`super::strips::Kernel::step`], and the rest of the bundle counts among the neighbours.
#[inline(always)]
pub unsafe fn step<S: Simd, V: Words<S>>(
    zero: V,
    circuit: &impl Circuit<V>,
    layout: &Layout,
    wraps: bool,
    pass: Pass,
    job: &Job,
) {
    let (place, last) = places(layout, job);
    let walk = Walk { zero, layout, wraps, pass, job, last };
    match (place == 0, place == last) {
        (true, true) => walk.tile::<S, true, true>(circuit),
        (true, false) => walk.tile::<S, true, false>(circuit),
        (false, true) => walk.tile::<S, false, true>(circuit),
        (false, false) => walk.tile::<S, false, false>(circuit),
    }
}

/// One call of [`step`], whose promises make its loads and stores safe. `FIRST` and `LAST` say
/// whether the strip is at the western and eastern side of its bundle.
struct Walk<'a, V> {
    zero: V,
    layout: &'a Layout,
    wraps: bool,
    pass: Pass,
    job: &'a Job,
    /// The steps from one side of the bundle to the other.
    last: usize,
}

impl<V> Walk<'_, V> {
    #[inline(always)]
    fn tile<S: Simd, const FIRST: bool, const LAST: bool>(&self, circuit: &impl Circuit<V>)
    where
        V: Words<S>,
    {
        let rows = dealt::<S, V>(self.layout, self.job.tile.band as usize);
        // The same call twice, but a constant keeps a test out of the loop.
        match rows.past {
            None => self.rows::<S, FIRST, LAST>(circuit, Dealt { past: None, ..rows }),
            Some(_) => self.rows::<S, FIRST, LAST>(circuit, rows),
        }
    }

    #[inline(always)]
    fn rows<S: Simd, const FIRST: bool, const LAST: bool>(
        &self,
        circuit: &impl Circuit<V>,
        rows: Dealt,
    ) where
        V: Words<S>,
    {
        let Self { zero, layout, wraps, pass, job, last } = *self;
        let (simd, band, start) = (zero.token(), job.tile.band as usize, job.start);
        let [west_width, width] = layout.widths(job.tile.strip as usize, wraps);
        let row = {
            #[inline(always)]
            |[west, own, east]: Abreast, word: usize, spread: bool| -> Row<V> {
                let read = {
                    #[inline(always)]
                    |place: usize| -> V {
                        // SAFETY: a job's places lie in the plane, as far on as its tile is long.
                        unsafe { load_or_spread(simd, pass.from.at(place + word), spread) }
                    }
                };
                let far_side = match (FIRST, LAST) {
                    (true, false) => own + last * (east - own),
                    (false, true) => own - last * (own - west),
                    _ => own,
                };
                let (mut west, own, mut east) = (read(west), read(own), read(east));
                if FIRST {
                    west = (read(far_side) << 1) | (west >> (west_width - 1));
                }
                if LAST {
                    east = (read(far_side) >> 1) | (east << if FIRST { width - 1 } else { 63 });
                }
                (own, Sum::of(west, own, east))
            }
        };

        let mut above = job.above;
        if band == 0 && wraps {
            let plain = layout.slot(layout.band_rows(layout.bands - 1) - 1);
            let woven = dealt::<S, V>(layout, layout.bands - 1).last;
            above = above.map(|place| place - plain + woven);
        }
        let ahead = AHEAD * layout.band(band).1;
        prefetch(pass.from.at(above[1] + ahead));
        prefetch(pass.from.at(job.below[1] + ahead));
        rows.sweep(
            circuit,
            [row(above, 0, true).1, row(job.below, 0, true).1],
            #[inline(always)]
            |word| row(start, word, false),
            #[inline(always)]
            |word, next| {
                if word.is_multiple_of(CACHE_LINE) {
                    prefetch(pass.from.at(start[1] + word + ahead));
                    prefetch(pass.to.at(start[1] + word + ahead / 2));
                }
                let next = if FIRST && LAST { next & low_bits(width as usize) } else { next };
                // SAFETY: a vector of this tile, which `step`'s caller left to us.
                unsafe { store(pass.to.at(start[1] + word), next) }
            },
        );
    }
}
