//! The kernel for ribbons: one generation of one tile of a thin board.

use super::job::{Job, Pass};
use super::layout::{Layout, SLICE_WORDS, TILE_SLICES, low_bits};
use super::sweep::sweep_board;
use crate::rule::circuit::{Circuit, Sum};
use crate::simd::{Words, load, next_lanes, previous_lanes, store};
use fearless_simd::{Simd, SimdMask};

/// Steps the job's slices. If `comparing`, also reports those that changed and their neighbours.
///
/// # Safety
/// As for [`super::strips::Kernel::step`].
#[inline(always)]
pub unsafe fn step<S: Simd, V: Words<S>>(
    zero: V,
    circuit: &impl Circuit<V>,
    layout: &Layout,
    wraps: bool,
    pass: Pass,
    job: &Job,
    comparing: bool,
) {
    let simd = zero.token();
    let line = layout.line(0);
    let (last_word, last_bit) = ((layout.length - 1) / 64, (layout.length - 1) % 64);
    let mut reached = 0;
    for slice in (0..TILE_SLICES).filter(|slice| job.awake >> slice & 1 != 0) {
        let start = (job.tile.band as usize * TILE_SLICES + slice) * SLICE_WORDS;
        let mut changed = zero;
        for word in (start..(start + SLICE_WORDS).min(last_word + 1)).step_by(V::LEN) {
            let vector = {
                #[inline(always)]
                |word: usize, across: usize| -> V {
                    // SAFETY: a vector of this slice or the next, on one of the ribbon's lines.
                    unsafe { load(simd, pass.from.at(line.word(word) + across * SLICE_WORDS)) }
                }
            };
            // SAFETY: a word of the first or last slice, which on a torus are neighbours.
            let seam = |word: usize, across: usize| unsafe {
                *pass.from.at(line.word(word) + across * SLICE_WORDS)
            };
            let (is_first, is_last) = (word == 0, word + V::LEN > last_word);
            let (mut on_board, mut last_cell) = (!zero, zero);
            if is_last {
                on_board.as_mut_slice()[last_word - word..].fill(0);
                on_board[last_word - word] = low_bits(last_bit + 1);
                last_cell[last_word - word] = 1 << last_bit;
            }
            sweep_board(
                circuit,
                zero,
                layout.breadth,
                wraps,
                #[inline(always)]
                |across| {
                    let own = vector(word, across);
                    let before = match (is_first, wraps) {
                        (false, _) => vector(word - V::LEN, across),
                        (true, true) => V::splat(simd, seam(last_word, across) << (63 - last_bit)),
                        (true, false) => zero,
                    };
                    let after = if is_last { zero } else { vector(word + V::LEN, across) };
                    let west = (own << 1) | (previous_lanes(before, own) >> 63);
                    let mut east = (own >> 1) | (next_lanes(own, after) << 63);
                    if is_last && wraps {
                        east |= last_cell & (seam(0, across) & 1).wrapping_neg();
                    }
                    (own, Sum::of(west, own, east))
                },
                #[inline(always)]
                |across, next| {
                    let (at, next) =
                        (pass.to.at(line.word(word) + across * SLICE_WORDS), next & on_board);
                    // SAFETY: a vector of this tile, which the caller left to us.
                    unsafe {
                        if comparing {
                            changed |= next ^ load::<S, V>(simd, at);
                        }
                        store(at, next);
                    }
                },
            );
        }
        if comparing && changed.simd_ne(0).any_true() {
            reached |= 0b111 << slice;
        }
    }
    if comparing {
        job.report([0, reached, 0]);
    }
}
