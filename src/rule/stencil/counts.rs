//! Rules that only count live neighbours: adders find the count, and a polynomial its outcome.

use super::Stencil;
use crate::rule::{Counts, Neighbours};
use crate::sys::simd::{Vector, add, gate, has_ternary};
use core::cell::Cell;

/// Any B/S rule on eight neighbours.
pub struct Moore<V>(Polynomial<V>);

impl<V: Vector> Moore<V> {
    #[inline(always)]
    pub fn new(lists: &Counts, zero: V) -> Self {
        // This counts all nine cells, so a live cell is in its own count, and none has a count of 0.
        Self(Polynomial::new([lists.birth, lists.survival << 1 | lists.birth & 1], zero))
    }
}

impl<V: Vector> Stencil<V> for Moore<V> {
    type Kept = [V; 2];
    const ANY_ORDER: bool = true;

    #[inline(always)]
    fn keep(&self, west: V, cells: V, east: V) -> [V; 2] {
        add(cells, west, east)
    }

    #[inline(always)]
    fn next(&self, cells: V, [a, b, c]: [[V; 2]; 3]) -> V {
        let ([one, carry], [twos, fours]) = (add(a[0], b[0], c[0]), add(a[1], b[1], c[1]));
        let below_eight = self.0.below_eight(cells, [one, carry ^ twos, flip(fours, carry, twos)]);
        let eight = gate!(fours, carry, twos => fours & (carry & twos));
        // Only a live cell has a count of 9.
        let nine = self.0.masks[9][0] ^ self.0.masks[9][1];
        flip(below_eight, eight, flip(self.0.coefficient(8, cells), one, nine))
    }
}

/// Any B/S rule on a hexagon's six neighbours, or on von Neumann's four, which are among them.
pub struct Hexagonal<V> {
    polynomial: Polynomial<V>,
    /// All ones if NW and SE count.
    corners: V,
}

impl<V: Vector> Hexagonal<V> {
    #[inline(always)]
    pub fn new(lists: &Counts, zero: V) -> Self {
        let corners = zero - V::Element::from(lists.neighbours == Neighbours::Hexagonal);
        Self { polynomial: Polynomial::new([lists.birth, lists.survival], zero), corners }
    }
}

impl<V: Vector> Stencil<V> for Hexagonal<V> {
    type Kept = [V; 3];
    const ANY_ORDER: bool = false;

    #[inline(always)]
    fn keep(&self, west: V, cells: V, east: V) -> [V; 3] {
        [west, cells, east]
    }

    #[inline(always)]
    fn next(&self, cells: V, [[nw, n, _], [w, _, e], [_, s, se]]: [[V; 3]; 3]) -> V {
        let (a, b) = (add(nw & self.corners, n, w), add(se & self.corners, s, e));
        let [two, four] = add(a[0] & b[0], a[1], b[1]);
        self.polynomial.below_eight(cells, [a[0] ^ b[0], two, four])
    }
}

/// An outcome for each count, as a polynomial over GF(2) in the count's bits.
///
/// Each coefficient is one of the four functions of the cell itself. A three-input gate makes one
/// from two masks. Other levels would need two gates, so they look it up instead.
struct Polynomial<V> {
    /// By the term's set of bits: its value for a dead cell, and where a live one's differs.
    masks: [[V; 2]; 10],
    /// The same as an index into `functions`.
    indices: [u8; 10],
    /// 0, the cell, its inverse and 1. The middle two are rewritten for each vector.
    functions: [Cell<V>; 4],
}

impl<V: Vector> Polynomial<V> {
    /// Bit `k` of each list is the outcome for a count of `k`: a dead cell's, then a live one's.
    #[inline(always)]
    fn new(mut lists: [u16; 2], zero: V) -> Self {
        // The Möbius transform turns values into coefficients.
        for terms in &mut lists {
            for (step, lower) in [(1, 0x5555), (2, 0x3333), (4, 0x0f0f), (8, 0x00ff)] {
                *terms ^= (*terms & lower) << step;
            }
        }
        let (mut masks, mut indices) = ([[zero; 2]; 10], [0; 10]);
        for (term, (masks, index)) in masks.iter_mut().zip(&mut indices).enumerate() {
            let (dead, alive) = (lists[0] >> term & 1, lists[1] >> term & 1);
            masks[0] = zero - V::Element::from(dead == 1);
            masks[1] = zero - V::Element::from(dead != alive);
            *index = (dead << 1 | alive) as u8;
        }
        let functions = [Cell::new(zero), Cell::new(zero), Cell::new(zero), Cell::new(!zero)];
        Self { masks, indices, functions }
    }

    /// The terms without the count's fourth bit. Call this before `coefficient` for the same cells.
    #[inline(always)]
    fn below_eight(&self, cells: V, [one, two, four]: [V; 3]) -> V {
        if !has_ternary::<V>() {
            self.functions[1].set(cells);
            self.functions[2].set(!cells);
        }
        let low = flip(self.pair(0, cells, one), two, self.pair(2, cells, one));
        let high = flip(self.pair(4, cells, one), two, self.pair(6, cells, one));
        flip(low, four, high)
    }

    /// The terms that have the bits `even`, with and without the count's lowest.
    #[inline(always)]
    fn pair(&self, even: usize, cells: V, one: V) -> V {
        flip(self.coefficient(even, cells), one, self.coefficient(even + 1, cells))
    }

    #[inline(always)]
    fn coefficient(&self, term: usize, cells: V) -> V {
        match has_ternary::<V>() {
            true => flip(self.masks[term][0], cells, self.masks[term][1]),
            false => self.functions[usize::from(self.indices[term] & 3)].get(),
        }
    }
}

/// `base`, inverted where both `a` and `b` are set.
#[inline(always)]
fn flip<V: Vector>(base: V, a: V, b: V) -> V {
    gate!(base, a, b => base ^ (a & b))
}
