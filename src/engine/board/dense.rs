//! The dense layout: for many generations in which nothing sleeps.
//!
//! A third of the work of stepping slices is moving bits between words and lanes, the price of
//! pieces small enough to sleep. So for such a run the board is interleaved both ways, and
//! transposed. Its rows are cut into 64 parts, one for each bit of a word, and its columns into a
//! part for each lane. A *line* holds one row of every part, with a vector for each column:
//!
//! ```text
//!                 vector 0   vector 1    vector 2    ...   last vector
//!     line 0      halo       halo        halo              halo
//!     line 1      halo       row 0,      row 0,            halo         of each part: bit b of
//!                            column 0    column 1                       lane l is the part that
//!     line 2      halo       row 1,      row 1,            halo         is b down and l across
//!                            column 0    column 1
//!     ...
//!     last line   halo       halo        halo              halo
//! ```
//!
//! All eight neighbours of a cell are then the same bit of other vectors. A line's layers follow
//! each other. The lines take the place of the tiles in the board's two buffers, and are turned back
//! into tiles before anything else sees them.

use super::buffers::Shared;
use super::layout::{Layout, TILE_ROWS};
use super::schedule;
use crate::cells::Orientation;
use crate::cells::block::{SIDE, transpose};
use crate::kernel::{interleave::Interleave, lines};
use crate::plan::Plan;
use crate::rule::Rule;
use crate::rule::stencil::{decay::decay, with_stencil};
use crate::sys::simd::{Cpu, MOST_LANES, Words, select, vectorize, vectors, vectors_mut};
use crate::sys::threads;
use core::ops::Range;

#[derive(Clone, Copy)]
pub struct Dense<'a> {
    cpu: Cpu,
    layout: &'a Layout,
    wraps: bool,
    rows: Interleave,
    columns: Interleave,
    /// The words of one layer of a line.
    length: usize,
    /// The words from one line to the next.
    pitch: usize,
}

impl<'a> Dense<'a> {
    /// The board must have more than 64 rows, and a column for each lane.
    pub fn new(cpu: Cpu, layout: &'a Layout, wraps: bool) -> Self {
        assert!(layout.m > SIDE && layout.n >= cpu.lanes());
        let (rows, columns) =
            (Interleave::new(layout.m, SIDE), Interleave::new(layout.n, cpu.lanes()));
        let length = (columns.length + 2) * cpu.lanes();
        let pitch = (layout.layers * length).next_multiple_of(MOST_LANES);
        Self { cpu, layout, wraps, rows, columns, length, pitch }
    }

    /// The words that each buffer needs.
    pub fn words(&self) -> usize {
        self.start_of(self.rows.length + 2)
    }

    #[inline(always)]
    fn start_of(&self, line: usize) -> usize {
        self.layout.zeroes + line * self.pitch
    }

    /// Runs the tiles in `buffers[0]`, and leaves them in `buffers[generations % 2]`. The other
    /// buffer is left with nothing of use in it.
    ///
    /// # Safety
    /// The buffers must be of this layout, [`Self::words`] long, and nobody else's.
    pub unsafe fn run(
        &self,
        rule: &Rule,
        buffers: [Shared; 2],
        generations: usize,
        plan: &mut Plan,
    ) {
        // Each halo line is made from the two lines at the far end, so those are one strip.
        let lines = self.rows.length;
        let strips = lines.saturating_sub(2).max(1);
        let first_line = |strip: usize| match strip {
            0 => 1,
            _ if strip == strips => lines + 1,
            _ => strip + 2,
        };
        let schedule = plan.schedule(strips, lines * self.pitch / self.layout.layers, generations);
        let (threads, rule) = (schedule.threads, &rule.oriented(Orientation::TRANSPOSED));
        let share =
            |thread: usize| 1 + lines * thread / threads..1 + lines * (thread + 1) / threads;
        let [last, other] = [generations % 2, 1 - generations % 2].map(|index| buffers[index]);
        // SAFETY: the threads that convert have lines, and so rows, of their own. The schedule
        // keeps each step clear of the others.
        unsafe {
            threads::for_each(threads, (0..threads).map(share), |lines| {
                vectorize!(self.cpu, |zero| self
                    .convert::<_, true>(zero, buffers[0], buffers[1], lines))
            });
            schedule::run(schedule, strips, generations, &|strips, generation| {
                let (from, to) = (buffers[1 - generation % 2], buffers[generation % 2]);
                self.step(rule, from, to, first_line(strips.start)..first_line(strips.end));
            });
            threads::for_each(threads, (0..threads).map(share), |lines| {
                vectorize!(self.cpu, |zero| self.convert::<_, false>(zero, last, other, lines))
            });
            self.clear_past_last_row(last);
        }
    }

    /// # Safety
    /// Nobody else may use these lines in `to`, nor write them or their neighbours in `from`.
    unsafe fn step(&self, rule: &Rule, from: Shared, to: Shared, lines: Range<usize>) {
        let (length, words) = (self.length, self.layout.layers * self.length);
        // SAFETY: the caller's promise. Only the first and last lines' steps use the halo lines.
        with_stencil!(self.cpu, rule, |zero, stencil| unsafe {
            let halos = self.columns.halos(zero, self.wraps);
            for line in lines {
                if line == 1 {
                    self.fill_halo_line::<_, true>(zero, from);
                }
                if line == self.rows.length {
                    self.fill_halo_line::<_, false>(zero, from);
                }
                let read = |line| vectors(zero, from.read(self.start_of(line), length));
                let next = to.write(self.start_of(line), words);
                let lines = [read(line - 1), read(line), read(line + 1)];
                lines::step(stencil, lines, vectors_mut(zero, &mut next[..length]));
                if words > length {
                    decay(
                        self.cpu,
                        rule.states(),
                        from.read(self.start_of(line), words),
                        next,
                        0..length,
                    );
                }
                halos.fill(vectors_mut(zero, &mut next[..length]));
            }
        });
    }

    /// Fills the halo line before the first, or the one after the last, from the neighbouring parts.
    ///
    /// # Safety
    /// The halo line must be ours, and nobody may write the two lines at the other end.
    #[inline(always)]
    unsafe fn fill_halo_line<V: Words, const BEFORE: bool>(&self, zero: V, buffer: Shared) {
        let (last, shares) = (self.rows.length, (1u64 << self.rows.shared) - 1);
        let (halo, end, inner, shares) = match BEFORE {
            true => (0, last, last - 1, zero | shares),
            false => (last + 1, 1, 2, zero | shares << 1),
        };
        // SAFETY: the caller's promise.
        let (halo, [end, inner]) = unsafe {
            let read = |line| vectors(zero, buffer.read(self.start_of(line), self.length));
            (
                vectors_mut(zero, buffer.write(self.start_of(halo), self.length)),
                [read(end), read(inner)],
            )
        };
        for (halo, (&end, &inner)) in halo.iter_mut().zip(end.iter().zip(inner)) {
            let cells = select(shares, inner, end);
            *halo = match (BEFORE, self.wraps) {
                (true, false) => cells << 1,
                (false, false) => cells >> 1,
                (true, true) => cells << 1 | cells >> 63,
                (false, true) => cells >> 1 | cells << 63,
            };
        }
    }

    /// Copies rows from `tiles` to these `lines` of `dense`, or back.
    ///
    /// The same 64 columns of one row of each part are a square of bits, and transposing it gives
    /// the words of those columns. Each lane does a square of its own.
    ///
    /// # Safety
    /// Nobody else may use the lines, nor their rows in `tiles`.
    #[inline(always)]
    unsafe fn convert<V: Words, const TO_DENSE: bool>(
        &self,
        zero: V,
        tiles: Shared,
        dense: Shared,
        lines: Range<usize>,
    ) {
        let (layers, apart) = (self.layout.layers, self.layout.columns.div_ceil(V::LEN));
        let mut squares = [zero; SIDE];
        for (first, layer) in
            (0..apart).flat_map(|first| (0..layers).map(move |layer| (first, layer)))
        {
            // These columns of tiles lie far apart in the board, and so close together in a line.
            let columns =
                Columns { first, apart, lanes: (self.layout.columns - first).div_ceil(apart) };
            for line in lines.clone() {
                // SAFETY: the caller's promise.
                unsafe {
                    let words = dense.write(self.start_of(line) + layer * self.length, self.length);
                    if TO_DENSE {
                        self.copy_rows::<V, true>(&mut squares, tiles, columns, line, layer);
                        transpose(&mut squares);
                        self.copy_columns::<V, false>(&mut squares, words, columns);
                    } else {
                        self.copy_columns::<V, true>(&mut squares, words, columns);
                        transpose(&mut squares);
                        self.copy_rows::<V, false>(&mut squares, tiles, columns, line, layer);
                    }
                }
            }
        }
        for line in lines.filter(|_| TO_DENSE) {
            // SAFETY: the caller's promise.
            let words = unsafe { dense.write(self.start_of(line), self.length) };
            self.columns.halos(zero, self.wraps).fill(vectors_mut(zero, words));
        }
    }

    /// Copies the rows of a `line` into `squares`, or out of them.
    ///
    /// # Safety
    /// As for [`Self::convert`].
    #[inline(always)]
    unsafe fn copy_rows<V: Words, const INTO: bool>(
        &self,
        squares: &mut [V; SIDE],
        tiles: Shared,
        columns: Columns,
        line: usize,
        layer: usize,
    ) {
        // A row that two parts share is written back only once.
        let skipped = if !INTO && line == self.rows.length { self.rows.shared } else { 0 };
        for (part, words) in squares.iter_mut().enumerate().skip(skipped) {
            let row = self.rows.start(part) + line - 1;
            let (band, places) = self.layout.band(row / TILE_ROWS);
            let start = band + layer * places.layer + self.layout.word_of_row(row % TILE_ROWS);
            for lane in (0..V::LEN).filter(|&lane| lane < columns.lanes) {
                let at = start + columns.of(lane) * places.word;
                // SAFETY: the caller's promise.
                unsafe {
                    match INTO {
                        true => words[lane] = tiles.read(at, 1)[0],
                        false => tiles.write(at, 1)[0] = words[lane],
                    }
                }
            }
        }
    }

    /// Copies columns of one layer of a line into `squares`, or out of them.
    #[inline(always)]
    fn copy_columns<V: Words, const INTO: bool>(
        &self,
        squares: &mut [V; SIDE],
        line: &mut [u64],
        columns: Columns,
    ) {
        for lane in 0..columns.lanes {
            let left = SIDE * columns.of(lane);
            if INTO {
                squares.iter_mut().skip(self.layout.n - left).for_each(|words| words[lane] = 0);
            }
            for part in 0..V::LEN {
                let start = self.columns.start(part);
                let (from, to) = (start.max(left), (start + self.columns.length).min(left + SIDE));
                if from < to {
                    let vectors = line[(from - start + 1) * V::LEN..].chunks_exact_mut(V::LEN);
                    for (words, vector) in squares[from - left..to - left].iter_mut().zip(vectors) {
                        match INTO {
                            true => words[lane] = vector[part],
                            false => vector[part] = words[lane],
                        }
                    }
                }
            }
        }
    }

    /// # Safety
    /// Nobody else may use the buffer.
    unsafe fn clear_past_last_row(&self, tiles: Shared) {
        let (layout, band) = (self.layout, self.layout.bands - 1);
        let (start, places) = layout.band(band);
        // SAFETY: the caller's promise.
        let tiles = unsafe { tiles.write(start, layout.columns * places.word) };
        for tile in tiles.chunks_exact_mut(places.word) {
            for layer in tile.chunks_exact_mut(places.layer) {
                (layout.band_rows(band)..layer.len())
                    .for_each(|row| layer[layout.word_of_row(row)] = 0);
            }
        }
    }
}

/// A column of tiles for each of the first few lanes.
#[derive(Clone, Copy)]
struct Columns {
    first: usize,
    apart: usize,
    lanes: usize,
}

impl Columns {
    #[inline(always)]
    fn of(self, lane: usize) -> usize {
        self.first + lane * self.apart
    }
}
