//! The rule as a bit-sliced circuit: each bit of a vector is one cell, and one gate serves them all.
//!
//! A kernel adds each cell to its two side neighbours with [`Sum::of`], once, and hands three such
//! sums to a [`Circuit`]. Where the neighbours come from is the kernel's business.

use super::Rule;
use crate::simd::{has_ternary, next_lanes, previous_lanes, ternary};
use core::cell::Cell;
use fearless_simd::{Simd, SimdInt};

/// A gate of three inputs: one instruction on AVX-512, and the expression as written elsewhere.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $output:expr) => {{
        const TABLE: i32 = {
            let ($a, $b, $c) = (0xf0, 0xcc, 0xaa);
            $output & 0xff
        };
        match ternary::<TABLE, _, _>([$a, $b, $c]) {
            Some(output) => output,
            None => $output,
        }
    }};
}

/// Calls `kernel(simd, zero, circuit, arguments..)`, compiled for `cpu` and the circuit of `rule`.
macro_rules! vectorize_rule {
    ($cpu:expr, $rule:expr, $kernel:ident($($argument:expr),*)) => {{
        use $crate::rule::{Rule, circuit::Conway, circuit::Table};
        match $rule {
            Rule::CONWAY => $crate::simd::vectorize!($cpu, |simd, zero| {
                $kernel(simd, zero, &Conway(simd), $($argument),*)
            }),
            rule => $crate::simd::vectorize!($cpu, |simd, zero| {
                $kernel(simd, zero, &Table::new(rule, zero), $($argument),*)
            }),
        }
    }};
}
pub(crate) use vectorize_rule;

/// A count from 0 to 3 in each bit position.
#[derive(Clone, Copy)]
pub struct Sum<V> {
    pub ones: V,
    pub twos: V,
}

impl<V> Sum<V> {
    #[inline(always)]
    pub fn of<S: Simd>(a: V, b: V, c: V) -> Self
    where
        V: SimdInt<S>,
    {
        Self {
            ones: gate!(a, b, c => a ^ (b ^ c)),
            twos: gate!(a, b, c => (a & (b ^ c)) | (b & c)),
        }
    }

    /// Each lane's predecessor in `sum`, and for the first the last of `before`.
    #[inline(always)]
    pub fn previous<S: Simd>(before: Self, sum: Self) -> Self
    where
        V: SimdInt<S>,
    {
        Self {
            ones: previous_lanes(before.ones, sum.ones),
            twos: previous_lanes(before.twos, sum.twos),
        }
    }

    /// Each lane's successor in `sum`, and for the last the first of `after`.
    #[inline(always)]
    pub fn next<S: Simd>(sum: Self, after: Self) -> Self
    where
        V: SimdInt<S>,
    {
        Self { ones: next_lanes(sum.ones, after.ones), twos: next_lanes(sum.twos, after.twos) }
    }
}

/// Cells, and the sums of each with its two side neighbours.
pub type Row<V> = (V, Sum<V>);

pub trait Circuit<V> {
    /// The next state of `cell`, from the sums of the three rows around it, its own included.
    ///
    /// Its own must be one of the last two. Two calls with the same last two share some gates.
    fn next(&self, cell: V, rows: [Sum<V>; 3]) -> V;
}

/// B3/S23. Both circuits were found by a search for the fewest gates a pair of rows: 11 of three
/// inputs, or 24 of two. They have no tidier reading, so a test tries every input.
pub struct Conway<S>(pub S);

impl<S: Simd, V: SimdInt<S>> Circuit<V> for Conway<S> {
    #[inline(always)]
    fn next(&self, cell: V, [a, b, c]: [Sum<V>; 3]) -> V {
        let (a1, a2, b1, b2, c1, c2) = (a.ones, a.twos, b.ones, b.twos, c.ones, c.twos);
        let odd = gate!(a1, b1, c1 => a1 ^ (b1 ^ c1));
        // Whether 3 or 4 of the nine cells are alive. For a dead cell only an odd count matters.
        let three_or_four = if has_ternary::<S, V>(self.0) {
            let p = gate!(c2, c1, b2 => (c2 & c1) | (b2 & (c2 | c1)));
            let q = gate!(p, c2, b2 => !(p | c2 | b2) | (p & (c2 ^ b2)));
            let r = gate!(q, c1, b1 => (q ^ c1) | (c1 ^ b1));
            let s = gate!(q, r, a1 => (r & !q) | (!r & a1));
            gate!(s, p, a2 => (s ^ p ^ a2) & !(s & p))
        } else {
            let (mixed, one_two) = ((a1 ^ c1) | (b1 ^ c1), b2 ^ c2);
            ((mixed | (one_two ^ c1)) ^ (b2 & c2)) & !(mixed ^ one_two ^ a2)
        };
        gate!(three_or_four, cell, odd => three_or_four & (cell | odd))
    }
}

/// Any B/S rule, as a polynomial over GF(2) in the bits of the nine cells' count.
///
/// Each of its ten coefficients is one of the four functions of the cell itself. A three-input gate
/// makes one from two masks. Other levels would need two gates, so they look it up instead.
pub struct Table<S, V> {
    /// By the term's set of bits: its value for a dead cell, and where a live one's differs.
    masks: [[V; 2]; 10],
    /// The same as an index into `functions`.
    indices: [u8; 10],
    /// 0, the cell, its inverse and 1. The middle two are rewritten for each vector.
    functions: [Cell<V>; 4],
    simd: S,
}

impl<S: Simd, V: SimdInt<S>> Table<S, V> {
    #[inline(always)]
    pub fn new(rule: Rule, zero: V) -> Self {
        // A live cell is in its own count, so none has a count of 0.
        let values = [rule.birth, rule.survival << 1 | rule.birth & 1];
        // The Möbius transform turns values into coefficients.
        let [dead, alive] = values.map(|mut terms| {
            for (step, lower) in [(1, 0x5555), (2, 0x3333), (4, 0x0f0f), (8, 0x00ff)] {
                terms ^= (terms & lower) << step;
            }
            terms
        });
        let (mut masks, mut indices) = ([[zero; 2]; 10], [0; 10]);
        for (term, (masks, index)) in masks.iter_mut().zip(&mut indices).enumerate() {
            let (dead, alive) = (dead >> term & 1, alive >> term & 1);
            masks[0] = zero - V::Element::from(dead == 1);
            masks[1] = zero - V::Element::from(dead != alive);
            *index = (dead << 1 | alive) as u8;
        }
        let functions = [Cell::new(zero), Cell::new(zero), Cell::new(zero), Cell::new(!zero)];
        Self { masks, indices, functions, simd: zero.token() }
    }

    #[inline(always)]
    fn coefficient(&self, term: usize, cell: V) -> V {
        let [if_dead, difference] = self.masks[term];
        match term {
            0 => if_dead,
            // Only a live cell has a count of 9.
            9 => if_dead ^ difference,
            _ if has_ternary::<S, V>(self.simd) => flip(if_dead, cell, difference),
            _ => self.functions[usize::from(self.indices[term] & 3)].get(),
        }
    }

    /// The terms that have the bits `even`, with and without the count's lowest.
    #[inline(always)]
    fn pair(&self, even: usize, cell: V, odd: V) -> V {
        flip(self.coefficient(even, cell), odd, self.coefficient(even + 1, cell))
    }
}

impl<S: Simd, V: SimdInt<S>> Circuit<V> for Table<S, V> {
    #[inline(always)]
    fn next(&self, cell: V, [a, b, c]: [Sum<V>; 3]) -> V {
        if !has_ternary::<S, V>(self.simd) {
            self.functions[1].set(cell);
            self.functions[2].set(!cell);
        }
        let Sum { ones: odd, twos: carry } = Sum::of(a.ones, b.ones, c.ones);
        let Sum { ones: twos, twos: fours } = Sum::of(a.twos, b.twos, c.twos);
        let (two, four) = (carry ^ twos, flip(fours, carry, twos));
        let eight = gate!(fours, carry, twos => fours & (carry & twos));
        let below_four = flip(self.pair(0, cell, odd), two, self.pair(2, cell, odd));
        let from_four = flip(self.pair(4, cell, odd), two, self.pair(6, cell, odd));
        flip(flip(below_four, four, from_four), eight, self.pair(8, cell, odd))
    }
}

#[inline(always)]
pub fn select<S: Simd, V: SimdInt<S>>(condition: V, yes: V, no: V) -> V {
    gate!(condition, yes, no => no ^ (condition & (yes ^ no)))
}

/// `base`, inverted where both `a` and `b` are set.
#[inline(always)]
fn flip<S: Simd, V: SimdInt<S>>(base: V, a: V, b: V) -> V {
    gate!(base, a, b => base ^ (a & b))
}
