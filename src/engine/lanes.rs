//! Boards of up to 64 x 64, many at once and without the heap.
//!
//! One vector holds the same row of a whole group of boards: each lane has boards of its own, side
//! by side in *fields* of its word.

use super::layout::low_bits;
use super::sweep::sweep_board;
use crate::cells::{Cell, Checker, unpack};
use crate::narrow::{pack_rows, unpack_rows};
use crate::rect::Rect;
use crate::rule::Game;
use crate::rule::circuit::{Circuit, Sum, select, vectorize_rule};
use crate::simd::{Cpu, Words, prefetch};
use crate::view::{Batch, View, with_cell_type};
use core::cell::Cell as Slot;
use core::mem::MaybeUninit;
use core::ops::Range;
use fearless_simd::{Select, Simd, SimdMask};

pub const LONGEST_SIDE: usize = 64;
/// The generations between looks for a cycle.
const STRIDE: u64 = 12;
/// Longer runs give each board a whole lane: boards that share one repeat only together, which
/// may take as long as the product of their periods.
const LONGEST_SHARED_RUN: u64 = 2048;

/// Runs each board of `batch`. Its cells must be valid, and no other thread's.
pub fn run(cpu: Cpu, batch: &Batch, game: Game, generations: u64) {
    vectorize_rule!(cpu, game.rule, run_batch(batch, game.wraps(), generations));
}

#[inline(always)]
fn run_batch<S: Simd, V: Words<S>>(
    simd: S,
    zero: V,
    circuit: &impl Circuit<V>,
    batch: &Batch,
    wraps: bool,
    generations: u64,
) {
    let (m, n) = batch.first().size();
    // Only as much of this is cleared as the boards need, which matters when they are tiny.
    let mut scratch = [MaybeUninit::uninit(); 3 * LONGEST_SIDE];
    let scratch = &mut scratch[..3 * m];
    scratch.fill(MaybeUninit::new(zero));
    // SAFETY: just initialised.
    let scratch = unsafe { &mut *(&raw mut *scratch as *mut [V]) };
    let (rows, spare) = scratch.split_at_mut(m);
    let (spare, results) = spare.split_at_mut(m);
    let shared = generations <= LONGEST_SHARED_RUN && batch.count() > V::LEN;
    let fields = if shared { 64 / n } else { 1 };
    let west_edges = (0..fields).fold(0, |edges, field| edges | 1 << (field * n));

    let mut start = 0;
    while start < batch.count() {
        let group = batch.part(start, fields * V::LEN);
        let fields = group.count().div_ceil(V::LEN);
        start += group.count();
        rows.fill(zero);
        for field in 0..fields {
            let boards = group.part(field * V::LEN, V::LEN);
            with_cell_type!(boards.first(), T => gather::<S, V, T>(simd, &boards, field, rows, spare));
        }
        let mut boards = Group {
            rows,
            n,
            wraps,
            west_edges,
            in_use: low_bits(fields * n),
            upcoming: group.following(),
            zero,
        };
        boards.run(circuit, generations, spare, results);
        for field in 0..fields {
            let boards = group.part(field * V::LEN, V::LEN);
            with_cell_type!(boards.first(), T => scatter::<S, V, T>(simd, &boards, field, results, spare));
        }
    }
}

struct Group<'a, V> {
    rows: &'a mut [V],
    n: usize,
    wraps: bool,
    /// The first bit of each field.
    west_edges: u64,
    /// The bits of all the fields. The others have no meaning and no effect.
    in_use: u64,
    /// The next group's cells, which are prefetched while these are stepped.
    upcoming: Range<*const u8>,
    zero: V,
}

impl<V> Group<'_, V> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, circuit: &impl Circuit<V>, wraps: bool)
    where
        V: Words<S>,
    {
        let (zero, across) = (self.zero, self.n as u32 - 1);
        let (west_edges, east_edges) = (zero | self.west_edges, zero | self.west_edges << across);
        let Range { start: mut upcoming, end } = self.upcoming;
        let rows = Slot::from_mut(self.rows).as_slice_of_cells();
        sweep_board(
            circuit,
            zero,
            rows.len(),
            wraps,
            #[inline(always)]
            |row| {
                let (own, mut west, mut east) = (rows[row].get(), zero, zero);
                if wraps {
                    (west, east) = (own >> across, own << across);
                }
                (
                    own,
                    Sum::of(
                        select(west_edges, west, own << 1),
                        own,
                        select(east_edges, east, own >> 1),
                    ),
                )
            },
            #[inline(always)]
            |row, next| {
                rows[row].set(next);
                prefetch(upcoming);
                prefetch(upcoming.wrapping_add(64));
                upcoming = upcoming.wrapping_add(128).min(end);
            },
        );
        self.upcoming.start = upcoming;
    }

    /// Leaves in `results` the boards after `generations`.
    ///
    /// Each lane is compared with a `mark` that moves up at doubling distances. One that has
    /// returned to it is *due* sooner, by whole periods, and is copied out when its time comes.
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        circuit: &impl Circuit<V>,
        generations: u64,
        mark: &mut [V],
        results: &mut [V],
    ) where
        V: Words<S>,
    {
        let mut due = self.zero | generations;
        let (mut now, mut marked, mut next_stop) = (0, 0, generations);
        loop {
            let look = (now / STRIDE + 1) * STRIDE;
            while now < look.min(next_stop) {
                // A constant argument keeps the test out of the loop.
                if self.wraps {
                    self.step(circuit, true)
                } else {
                    self.step(circuit, false)
                }
                now += 1;
            }
            if now == look && marked > 0 {
                let mut difference = self.zero;
                for (&row, &old) in self.rows.iter().zip(&*mark) {
                    difference |= row ^ old;
                }
                let returned =
                    (difference & self.in_use).simd_eq(0) & due.simd_ge(2 * now - marked);
                for lane in (0..V::LEN).filter(|&lane| returned.test(lane)) {
                    due[lane] = now + (due[lane] - now) % (now - marked);
                }
            }
            if now == look && now >= 2 * marked {
                mark.copy_from_slice(self.rows);
                marked = now;
            }
            let finished = due.simd_eq(now);
            if finished.any_true() {
                for (result, &row) in results.iter_mut().zip(&*self.rows) {
                    *result = finished.select(row, *result);
                }
            }
            let waiting = due.simd_gt(now);
            if !waiting.any_true() {
                return;
            }
            next_stop = waiting.select(due, !self.zero).reduce_min();
        }
    }
}

/// Packs up to a vector's worth of boards into one field of `rows`.
///
/// A contiguous board is read 64 cells at a time whatever its width, into `flat`. Cutting that into
/// rows is then done for all the boards at once.
#[inline(always)]
fn gather<S: Simd, V: Words<S>, T: Cell>(
    simd: S,
    boards: &Batch,
    field: usize,
    rows: &mut [V],
    flat: &mut [V],
) {
    let (n, lanes) = (boards.first().size().1, boards.count());
    if let Some(boards) = boards.flattened() {
        let mut checker = Checker::<S, T>::new(simd);
        for lane in 0..lanes {
            for (words, cells) in flat.iter_mut().zip(boards.row(lane).as_chunks::<64>().0) {
                words[lane] = checker.pack(cells);
            }
        }
        if let Some((word, tails)) = tails(&boards) {
            pack_lanes::<S, V, T>(&tails, &mut flat[word]);
        }
    } else {
        for (row, words) in flat.iter_mut().enumerate() {
            pack_lanes::<S, V, T>(&boards.across(row), words);
        }
    }
    let pitch = if boards.flattened().is_some() { n } else { 64 };
    let occupied = V::Mask::from_bitmask(simd, low_bits(boards.count()));
    let on_board = occupied.select(V::splat(simd, low_bits(n)), V::splat(simd, 0));
    for (row, cells) in rows.iter_mut().enumerate() {
        let (word, bit) = (row * pitch / 64, row * pitch % 64);
        let mut bits = flat[word] >> bit as u32;
        if bit + n > 64 {
            bits |= flat[word + 1] << (64 - bit as u32);
        }
        *cells |= (bits & on_board) << (field * n) as u32;
    }
}

/// The reverse of [`gather`].
#[inline(always)]
fn scatter<S: Simd, V: Words<S>, T: Cell>(
    simd: S,
    boards: &Batch,
    field: usize,
    rows: &[V],
    flat: &mut [V],
) {
    let (n, contiguous) = (boards.first().size().1, boards.first().flattened().is_some());
    let pitch = if contiguous { n } else { 64 };
    let mut pending = V::splat(simd, 0);
    for (row, &cells) in rows.iter().enumerate() {
        let (word, bit) = (row * pitch / 64, row * pitch % 64);
        let cells = (cells >> (field * n) as u32) & low_bits(n);
        pending |= cells << bit as u32;
        if bit + pitch >= 64 {
            flat[word] = pending;
            pending = (cells >> 1) >> (63 - bit as u32);
        }
    }
    if let Some(last) = flat.get_mut(rows.len() * pitch / 64) {
        *last = pending;
    }
    // SAFETY: `run`'s caller left these boards to this thread.
    unsafe {
        if let Some(mut boards) = boards.flattened() {
            for lane in 0..boards.size().0 {
                for (words, cells) in
                    flat.iter().zip(boards.row_mut::<T>(lane).as_chunks_mut::<64>().0)
                {
                    unpack(simd, words[lane], cells);
                }
            }
            if let Some((word, tails)) = tails(&boards) {
                unpack_rows::<S, T>(simd, flat[word].as_slice(), &tails);
            }
        } else {
            for (row, words) in flat.iter().enumerate() {
                unpack_rows::<S, T>(simd, words.as_slice(), &boards.across(row));
            }
        }
    }
}

/// What the rows of `boards` have past their whole words, and how many of those there are.
#[inline(always)]
fn tails(boards: &View) -> Option<(usize, View)> {
    let (m, n) = boards.size();
    (n % 64 > 0).then(|| (n / 64, boards.part(Rect { row: 0, column: n - n % 64, m, n: n % 64 })))
}

/// Packs each row of `view` into a lane of `words`.
#[inline(always)]
fn pack_lanes<S: Simd, V: Words<S>, T: Cell>(view: &View, words: &mut V) {
    let simd = words.token();
    // SAFETY: `pack_rows` writes only initialised words.
    pack_rows::<S, T>(simd, view, unsafe { &mut *(&raw mut *words.as_mut_slice() as *mut [_]) });
}
