//! The part of a Generations rule that needs no neighbours: dying cells grow older.
//!
//! Only state 1 counts as alive, so any stencil can step the first layer as if the rule had two
//! states. This then takes back the births on cells that are still dying, and counts up the ages in
//! the other layers. `cells::block` has the layers of each state.

use crate::cells::block::layers;
use crate::sys::simd::{Cpu, Words, vectorize, vectors, vectors_mut};
use core::array::from_fn;
use core::ops::Range;

/// Finishes a generation. `from` has the old cells, one layer after another, and `to` the new, of
/// which the first layer has been stepped. Only the words in `part` of each layer are touched.
pub fn decay(cpu: Cpu, states: usize, from: &[u64], to: &mut [u64], part: Range<usize>) {
    // Only a constant count of layers keeps them in registers.
    vectorize!(cpu, |zero| match layers(states) - 1 {
        1 => age::<_, 1>(zero, states, from, to, part),
        2 => age::<_, 2>(zero, states, from, to, part),
        3 => age::<_, 3>(zero, states, from, to, part),
        4 => age::<_, 4>(zero, states, from, to, part),
        5 => age::<_, 5>(zero, states, from, to, part),
        6 => age::<_, 6>(zero, states, from, to, part),
        7 => age::<_, 7>(zero, states, from, to, part),
        _ => age::<_, 8>(zero, states, from, to, part),
    })
}

#[inline(always)]
fn age<V: Words, const BITS: usize>(
    zero: V,
    states: usize,
    from: &[u64],
    to: &mut [u64],
    part: Range<usize>,
) {
    let (words, length) = (from.len() / (BITS + 1), part.len() / V::LEN);
    let mut to = to.chunks_exact_mut(words);
    let mut new = |_| &mut vectors_mut(zero, &mut to.next().unwrap()[part.start..])[..length];
    let old = |layer: usize| &vectors(zero, &from[layer * words + part.start..])[..length];
    let (alive, new): (_, [_; BITS]) = (new(0), from_fn(new));
    let (was_alive, old): (_, [_; BITS]) = (old(0), from_fn(|bit| old(bit + 1)));
    // No age passes the oldest, so one that has all of its bits is it.
    let mut unused_by_oldest = [zero; BITS];
    for (bit, unused) in unused_by_oldest.iter_mut().enumerate() {
        *unused -= u64::from((states - 2) >> bit & 1 == 0);
    }
    for at in 0..length {
        let (mut dying, mut oldest) = (zero, !zero);
        for bit in 0..BITS {
            dying |= old[bit][at];
            oldest &= old[bit][at] | unused_by_oldest[bit];
        }
        let mut carry = dying | was_alive[at] & !alive[at];
        alive[at] &= !dying;
        for bit in 0..BITS {
            let digit = old[bit][at];
            (new[bit][at], carry) = ((digit ^ carry) & !oldest, digit & carry);
        }
    }
}
