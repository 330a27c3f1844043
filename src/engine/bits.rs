//! Rearranging the bits of words.

use crate::simd::Words;
use fearless_simd::Simd;

/// Deals the bits of `N` words across them like cards, or if `UNDO` gathers them again: bit `k` of
/// the whole goes to word `k % N`. `N` is 2, 4, 8 or 64, where this mirrors them in their diagonal.
/// Each lane is dealt apart from the others.
#[inline(always)]
pub fn deal<S: Simd, V: Words<S>, const N: usize, const UNDO: bool>(words: &mut [V; N]) {
    // Each step swaps one bit of the position in a word with one bit of the word's number.
    let mut swap = {
        #[inline(always)]
        |step: u32| {
            let step = if UNDO { step } else { 5 - step };
            let (shift, distance) = (1u32 << step, 1 << (step % N.ilog2()));
            let low_halves = u64::MAX / ((1 << shift) + 1);
            for pair in words.chunks_exact_mut(2 * distance) {
                let (upper, lower) = pair.split_at_mut(distance);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let difference = (*upper >> shift ^ *lower) & low_halves;
                    (*upper, *lower) = (*upper ^ difference << shift, *lower ^ difference);
                }
            }
        }
    };
    // Written out, since only constant steps compile well.
    swap(0);
    swap(1);
    swap(2);
    swap(3);
    swap(4);
    swap(5);
}
