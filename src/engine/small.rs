//! One small board at a time, on the stack, for a run too short to repay a `Board`'s set-up.
//!
//! The board is cut into strips 64 columns wide, whose rows are dealt across all their vectors.

use super::layout::{low_bits, neighbours};
use super::sweep::{Dealt, beside};
use crate::cells::Cell;
use crate::narrow::{pack_rows, unpack_rows};
use crate::rect::Rect;
use crate::rule::Game;
use crate::rule::circuit::{Circuit, Sum, vectorize_rule};
use crate::simd::{Cpu, Words, load_or_spread, store};
use crate::view::{Batch, View, with_cell_type};
use core::mem::MaybeUninit;
use fearless_simd::{Simd, u64x8};

/// The most words in a plane.
const WORDS: usize = 512;
/// Beyond these, strips would be mostly padding where ribbons are not.
const MOST_ROWS: usize = 256;
const MOST_COLUMNS: usize = 512;

/// Whether `m` x `n` cells fit, and are done too soon for sleep or cycles to save much.
#[inline]
pub fn suits(m: usize, n: usize, generations: u64) -> bool {
    let (rows, strips) = (m.next_multiple_of(8), n.div_ceil(64));
    // Each strip costs about 32 rows more.
    let cost = || generations.saturating_mul(((rows + 32) * strips) as u64);
    m <= MOST_ROWS && n <= MOST_COLUMNS && rows * strips <= WORDS && cost() <= 1 << 15
}

/// Runs each board of `batch`, which this [`suits`], and is no other thread's. Returns false at the
/// first with a bad cell, and leaves that one as it was.
#[inline]
pub fn run(cpu: Cpu, batch: &Batch, game: Game, generations: u64) -> bool {
    vectorize_rule!(cpu, game.rule, run_batch(batch, game.wraps(), generations))
}

#[inline(always)]
fn run_batch<S: Simd, V: Words<S>>(
    _: S,
    zero: V,
    circuit: &impl Circuit<V>,
    batch: &Batch,
    wraps: bool,
    generations: u64,
) -> bool {
    let mut scratch = [MaybeUninit::<u64x8<S>>::uninit(); 2 * WORDS / 8];
    let (m, n) = batch.first().size();
    let (rows, strips) = (Dealt::new::<S, V>(m, m.div_ceil(V::LEN)), n.div_ceil(64));
    let pitch = rows.vectors * V::LEN;
    assert!(strips * pitch <= WORDS);
    let start = scratch.as_mut_ptr().cast::<u64>();
    for index in 0..batch.count() {
        let planes = [start, start.wrapping_add(strips * pitch)];
        let (mut small, board) =
            (Small { zero, planes, rows, n, strips, pitch }, batch.board(index));
        // SAFETY: the planes are ours and large enough, and the first is written before it is read.
        unsafe {
            if !with_cell_type!(board, T => small.load::<S, T>(board)) {
                return false;
            }
            for _ in 0..generations {
                small.step(circuit, wraps);
            }
            with_cell_type!(board, T => small.store::<S, T>(board));
        }
    }
    true
}

/// Its methods need `strips * pitch` words in each plane.
struct Small<V> {
    zero: V,
    /// The current generation's, then the other.
    planes: [*mut u64; 2],
    rows: Dealt,
    n: usize,
    strips: usize,
    /// The words of a strip.
    pitch: usize,
}

impl<V> Small<V> {
    /// Fills the current plane, and says whether every cell was 0 or 1.
    #[inline(always)]
    unsafe fn load<S: Simd, T: Cell>(&mut self, board: View) -> bool
    where
        V: Words<S>,
    {
        // SAFETY: the other plane is free.
        let words = unsafe { core::slice::from_raw_parts_mut(self.planes[1].cast(), self.pitch) };
        let mut valid = true;
        for strip in 0..self.strips {
            let (words, ok) = pack_rows::<S, T>(self.zero.token(), &strip_of(&board, strip), words);
            for (row, word) in self.rows.places().enumerate() {
                // SAFETY: a word of the strip.
                unsafe {
                    *self.planes[0].add(strip * self.pitch + word) = *words.get(row).unwrap_or(&0)
                };
            }
            valid &= ok;
        }
        valid
    }

    #[inline(always)]
    unsafe fn store<S: Simd, T: Cell>(&self, board: View)
    where
        V: Words<S>,
    {
        let m = board.size().0;
        for strip in 0..self.strips {
            // SAFETY: the other plane is free, and `run`'s caller left the board to this thread.
            unsafe {
                for (row, word) in (0..m).zip(self.rows.places()) {
                    *self.planes[1].add(row) = *self.planes[0].add(strip * self.pitch + word);
                }
                let words = core::slice::from_raw_parts(self.planes[1], m);
                unpack_rows::<S, T>(self.zero.token(), words, &strip_of(&board, strip));
            }
        }
    }

    #[inline(always)]
    unsafe fn step<S: Simd>(&mut self, circuit: &impl Circuit<V>, wraps: bool)
    where
        V: Words<S>,
    {
        // SAFETY: the caller's promise.
        unsafe {
            // Constant arguments leave the commonest board nothing to fetch from its sides or ends.
            if self.strips == 1 && !wraps {
                self.step_strip(circuit, 0, [None; 2], false);
            } else {
                for strip in 0..self.strips {
                    let [west, _, east] = neighbours(strip, self.strips, wraps);
                    self.step_strip(circuit, strip, [west, east], wraps);
                }
            }
        }
        self.planes.swap(0, 1);
    }

    #[inline(always)]
    unsafe fn step_strip<S: Simd>(
        &self,
        circuit: &impl Circuit<V>,
        strip: usize,
        [west, east]: [Option<usize>; 2],
        wraps: bool,
    ) where
        V: Words<S>,
    {
        let (zero, [from, to], pitch) = (self.zero, self.planes, self.pitch);
        let width = |strip: usize| (self.n - 64 * strip).min(64) as u32;
        let row = {
            #[inline(always)]
            |word: usize, spread: bool| {
                let read = {
                    #[inline(always)]
                    |strip: Option<usize>| match strip {
                        None => zero,
                        // SAFETY: a word, or a vector, of that strip.
                        Some(strip) => unsafe {
                            load_or_spread(zero.token(), from.add(strip * pitch + word), spread)
                        },
                    }
                };
                beside(
                    [read(west), read(Some(strip)), read(east)],
                    [west.map_or(64, width), width(strip)],
                )
            }
        };
        let ends = match wraps {
            true => [row(self.rows.last, true).1, row(0, true).1],
            false => [Sum { ones: zero, twos: zero }; 2],
        };
        self.rows.sweep(
            circuit,
            ends,
            #[inline(always)]
            |word| row(word, false),
            // SAFETY: a vector of this strip.
            #[inline(always)]
            |word, next| unsafe {
                store(to.add(strip * pitch + word), next & low_bits(width(strip) as usize))
            },
        );
    }
}

#[inline(always)]
fn strip_of(board: &View, strip: usize) -> View {
    let (m, n) = board.size();
    board.part(Rect { row: 0, column: 64 * strip, m, n: (n - 64 * strip).min(64) })
}
