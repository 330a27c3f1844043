//! Boards of up to 64 x 64, one in each lane of a vector and one vector a row. It needs no heap.

use super::layout::low_bits;
use super::ribbon::sweep;
use super::strips::Widths;
use crate::cells::{Cell, Checker, unpack};
use crate::rule::circuit::{Circuit, Conway, Table};
use crate::rule::{Game, Rule};
use crate::simd::{Cpu, Words, vectorize};
use crate::view::{Batch, with_cell_type};
use core::cell::Cell as Slot;
use core::mem::MaybeUninit;
use fearless_simd::{Select, Simd, SimdMask};

pub const LONGEST_SIDE: usize = 64;
/// The generations between looks for a cycle.
const STRIDE: u64 = 12;

/// Runs each board of `batch`. Its cells must be valid, and no other thread's.
pub fn run(cpu: Cpu, batch: &Batch, game: Game, generations: u64) {
    vectorize!(cpu, run_batch(batch, game, generations));
}

#[inline(always)]
fn run_batch<S: Simd, V: Words<S>>(simd: S, zero: V, batch: &Batch, game: Game, generations: u64) {
    let (m, n) = batch.first().size();
    // Only as much of this is cleared as the boards need, which matters when they are tiny.
    let mut scratch = [MaybeUninit::uninit(); 3 * LONGEST_SIDE];
    let scratch = &mut scratch[..3 * m];
    scratch.fill(MaybeUninit::new(zero));
    // SAFETY: just initialised.
    let scratch = unsafe { &mut *(&raw mut *scratch as *mut [V]) };
    let (rows, spare) = scratch.split_at_mut(m);
    let (spare, results) = spare.split_at_mut(m);

    for start in (0..batch.count()).step_by(V::LEN) {
        let group = batch.part(start, V::LEN);
        with_cell_type!(group.first(), T => gather::<S, V, T>(simd, &group, rows, spare));
        let mut boards = Boards {
            rows,
            n,
            wraps: game.wraps(),
            zero,
        };
        match game.rule {
            Rule::CONWAY => boards.run(&Conway(simd), generations, spare, results),
            rule => boards.run(&Table::new(rule, zero), generations, spare, results),
        }
        with_cell_type!(group.first(), T => scatter::<S, V, T>(simd, &group, results, spare));
    }
}

struct Boards<'a, V> {
    rows: &'a mut [V],
    n: usize,
    wraps: bool,
    zero: V,
}

impl<V> Boards<'_, V> {
    #[inline(always)]
    fn step<S: Simd>(&mut self, circuit: &impl Circuit<V>)
    where
        V: Words<S>,
    {
        let (zero, wraps) = (self.zero, self.wraps);
        let widths = Widths {
            west: self.n as u32,
            own: self.n as u32,
        };
        let (around, on_board) = (if wraps { !zero } else { zero }, zero | low_bits(self.n));
        let rows = Slot::from_mut(self.rows).as_slice_of_cells();
        sweep(
            circuit,
            zero,
            rows.len(),
            wraps,
            #[inline(always)]
            |row| {
                widths.row(
                    rows[row].get() & around,
                    rows[row].get(),
                    rows[row].get() & around,
                )
            },
            #[inline(always)]
            |row, next| rows[row].set(next & on_board),
        );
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
                self.step(circuit);
                now += 1;
            }
            if now == look && marked > 0 {
                let mut difference = self.zero;
                for (&row, &old) in self.rows.iter().zip(&*mark) {
                    difference |= row ^ old;
                }
                let returned = (difference.simd_eq(0) & due.simd_ge(2 * now - marked)).to_bitmask();
                for lane in (0..V::LEN).filter(|lane| returned >> lane & 1 != 0) {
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

/// Packs each board into its lane of `rows`, and empties the other lanes.
///
/// A contiguous board is read 64 cells at a time whatever its width, into `flat`. Cutting that into
/// rows is then done for all the boards at once.
#[inline(always)]
fn gather<S: Simd, V: Words<S>, T: Cell>(simd: S, group: &Batch, rows: &mut [V], flat: &mut [V]) {
    let (n, contiguous) = (group.first().size().1, group.first().flattened().is_some());
    let mut checker = Checker::<S, T>::new(simd);
    for lane in 0..group.count() {
        let board = group.board(lane);
        match board.flattened() {
            Some(cells) => {
                let (whole, tail) = cells.row(0).as_chunks::<64>();
                for (words, cells) in flat.iter_mut().zip(whole) {
                    words[lane] = checker.pack(cells);
                }
                if !tail.is_empty() {
                    flat[whole.len()][lane] = checker.pack(tail);
                }
            }
            None => {
                for (row, words) in flat.iter_mut().enumerate() {
                    words[lane] = checker.pack(board.row(row));
                }
            }
        }
    }
    let pitch = if contiguous { n } else { 64 };
    let in_use = V::Mask::from_bitmask(simd, low_bits(group.count()));
    let on_board = in_use.select(V::splat(simd, low_bits(n)), V::splat(simd, 0));
    for (row, cells) in rows.iter_mut().enumerate() {
        let (word, bit) = (row * pitch / 64, (row * pitch % 64) as u32);
        let following = flat[(word + 1).min(flat.len() - 1)];
        *cells = ((flat[word] >> bit) | ((following << 1) << (63 - bit))) & on_board;
    }
}

/// The reverse of [`gather`].
#[inline(always)]
fn scatter<S: Simd, V: Words<S>, T: Cell>(simd: S, group: &Batch, rows: &[V], flat: &mut [V]) {
    let (n, contiguous) = (group.first().size().1, group.first().flattened().is_some());
    let pitch = if contiguous { n } else { 64 };
    let mut pending = V::splat(simd, 0);
    for (row, &cells) in rows.iter().enumerate() {
        let (word, bit) = (row * pitch / 64, row * pitch % 64);
        pending |= cells << bit as u32;
        flat[word] = pending;
        if bit + pitch >= 64 {
            pending = (cells >> 1) >> (63 - bit as u32);
        }
    }
    if let Some(last) = flat.get_mut(rows.len() * pitch / 64) {
        *last = pending;
    }
    for lane in 0..group.count() {
        let mut board = group.board(lane);
        // SAFETY: `run`'s caller left these boards to this thread.
        unsafe {
            match board.flattened() {
                Some(mut cells) => {
                    let (whole, tail) = cells.row_mut::<T>(0).as_chunks_mut::<64>();
                    if !tail.is_empty() {
                        unpack(simd, flat[whole.len()][lane], tail);
                    }
                    for (words, cells) in flat.iter().zip(whole) {
                        unpack(simd, words[lane], cells);
                    }
                }
                None => {
                    for (row, words) in flat.iter().enumerate() {
                        unpack::<S, T>(simd, words[lane], board.row_mut(row));
                    }
                }
            }
        }
    }
}
