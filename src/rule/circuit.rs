//! The rule as a bit-sliced circuit: each bit of a vector is one cell, and one gate serves them all.
//!
//! A kernel adds each cell to its two side neighbours with [`Sum::of`], once, and hands three such
//! sums to a [`Circuit`]. Where the neighbours come from is the kernel's business.

use super::Rule;
use crate::simd::{Words, ternary};
use core::marker::PhantomData;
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
}

pub trait Circuit<V>: Copy {
    /// The next state of `cell`, from the sums of the three rows around it, its own included.
    ///
    /// The rows may come in any order. Two calls with the same last two rows share some gates.
    fn next(&self, cell: V, rows: [Sum<V>; 3]) -> V;
}

/// B3/S23, in 14 two-input or 7 three-input gates.
#[derive(Clone, Copy)]
pub struct Conway<S>(pub S);

/// Counts three bits as (odd, mixed): 0, 1, 2, 3 become 00, 11, 01, 10. That is a gate cheaper
/// than binary, and no dearer to decode.
#[inline(always)]
fn odd_and_mixed<S: Simd, V: SimdInt<S>>(a: V, b: V, c: V) -> (V, V) {
    (
        gate!(a, b, c => a ^ (b ^ c)),
        gate!(a, b, c => (a ^ b) | (b ^ c)),
    )
}

impl<S: Simd, V: SimdInt<S>> Circuit<V> for Conway<S> {
    #[inline(always)]
    fn next(&self, cell: V, [a, b, c]: [Sum<V>; 3]) -> V {
        let (odd, mixed) = odd_and_mixed(a.ones, b.ones, c.ones);
        let (twos_odd, twos_mixed) = odd_and_mixed(a.twos, b.twos, c.twos);
        // Of the nine cells, 3 are alive if (ones, twos) is (1, 1) or (3, 0), and 4 if it is (0, 2)
        // or (2, 1). The next two gates, found by exhaustive search, pick out just those four.
        let near = gate!(twos_mixed, mixed, odd => twos_mixed ^ (odd & !mixed));
        let three_or_four = gate!(near, twos_odd, mixed => near & !(twos_odd ^ mixed));
        gate!(three_or_four, cell, odd => three_or_four & (cell | odd))
    }
}

/// Any B/S rule, as its truth table with each entry spread across a vector.
#[derive(Clone, Copy)]
pub struct Table<S, V> {
    /// For each half of the nine cells' count, the next state as a polynomial over GF(2): the
    /// coefficients of 1, `cell`, `odd` and `cell & odd`, where `odd` is the count's lowest bit.
    terms: [[V; 4]; 5],
    level: PhantomData<S>,
}

impl<S: Simd, V: Words<S>> Table<S, V> {
    #[inline(always)]
    pub fn new(rule: Rule, zero: V) -> Self {
        // Bit `k` of these is for a count of `k`, which includes a live cell itself.
        let (dead, by_cell) = (rule.birth, rule.birth ^ rule.survival << 1);
        let coefficients = [dead, by_cell, dead ^ dead >> 1, by_cell ^ by_cell >> 1];
        let mut terms = [[zero; 4]; 5];
        for (half, terms) in terms.iter_mut().enumerate() {
            for (term, bits) in terms.iter_mut().zip(coefficients) {
                *term = zero - (((zero | u64::from(bits)) >> (2 * half as u32)) & 1);
            }
        }
        Self {
            terms,
            level: PhantomData,
        }
    }

    #[inline(always)]
    fn fate(&self, half: usize, cell: V, odd: V) -> V {
        let [constant, by_cell, by_odd, by_both] = self.terms[half];
        flip(
            flip(constant, cell, by_cell),
            odd,
            flip(by_odd, cell, by_both),
        )
    }
}

impl<S: Simd, V: Words<S>> Circuit<V> for Table<S, V> {
    #[inline(always)]
    fn next(&self, cell: V, [a, b, c]: [Sum<V>; 3]) -> V {
        let Sum {
            ones: odd,
            twos: carry,
        } = Sum::of(a.ones, b.ones, c.ones);
        let Sum {
            ones: twos,
            twos: fours,
        } = Sum::of(a.twos, b.twos, c.twos);
        // Half the count is carry + twos + 2 * fours, from 0 to 4.
        let (half_odd, both) = (carry ^ twos, carry & twos);
        let low = select(half_odd, self.fate(1, cell, odd), self.fate(0, cell, odd));
        let middle = select(half_odd, self.fate(3, cell, odd), self.fate(2, cell, odd));
        let high = select(both, self.fate(4, cell, odd), middle);
        select(fours, high, select(both, middle, low))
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
