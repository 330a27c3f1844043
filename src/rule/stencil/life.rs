//! B3/S23.

use super::Stencil;
use crate::sys::simd::{Vector, add, gate, has_ternary};

/// Both circuits are the smallest that `bench/find_circuit.rs` finds for a pair of rows: 11 gates of
/// three inputs, or 24 of two. They have no tidier reading, so a test tries every input.
pub struct Life;

impl<V: Vector> Stencil<V> for Life {
    type Kept = [V; 2];
    const ANY_ORDER: bool = true;
    const IS_TINY: bool = true;

    #[inline(always)]
    fn keep(&self, west: V, cells: V, east: V) -> [V; 2] {
        add(cells, west, east)
    }

    #[inline(always)]
    fn next(&self, cells: V, [[a1, a2], [b1, b2], [c1, c2]]: [[V; 2]; 3]) -> V {
        let odd = gate!(a1, b1, c1 => a1 ^ (b1 ^ c1));
        // Whether 3 or 4 of the nine cells are alive. For a dead cell only an odd count matters.
        let three_or_four = if has_ternary::<V>() {
            let p = gate!(c2, c1, b2 => (c2 & c1) | (b2 & (c2 | c1)));
            let q = gate!(p, c2, b2 => !(p | c2 | b2) | (p & (c2 ^ b2)));
            let r = gate!(q, c1, b1 => (q ^ c1) | (c1 ^ b1));
            let s = gate!(q, r, a1 => (r & !q) | (!r & a1));
            gate!(s, p, a2 => (s ^ p ^ a2) & !(s & p))
        } else {
            let (mixed, one_two) = ((a1 ^ c1) | (b1 ^ c1), b2 ^ c2);
            ((mixed | (one_two ^ c1)) ^ (b2 & c2)) & !(mixed ^ one_two ^ a2)
        };
        gate!(three_or_four, cells, odd => three_or_four & (cells | odd))
    }
}
