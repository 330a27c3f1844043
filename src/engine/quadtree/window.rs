//! The base case: four leaves are run as a 64 x 64 window, and the middle 32 x 32 is kept.
//!
//! What lies outside the window is not known, so each generation spoils one more cell on each side.
//! The middle lasts for 16. Rows that it will not need are left out of the work.
//!
//! Each lane has a window of its own, so a vector is the same row of several, and no cell ever moves
//! between lanes. With two lanes:
//!
//! ```text
//!                    lane 0: first window     lane 1: second window
//!     vectors 0-31   [ north-west | north-east ] [ north-west | north-east ]
//!     vectors 32-63  [ south-west | south-east ] [ south-west | south-east ]
//! ```

use super::store::{EMPTY, Id, LEAF_SIDE, Leaf, Quadrants, Store};
use crate::cells::block::{SIDE, count_by_lane};
use crate::error::Result;
use crate::kernel::window;
use crate::rule::Rule;
use crate::rule::stencil::{decay::decay, with_stencil};
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::simd::{
    Cpu, MOST_LANES, Vector, Words, select, vectorize, vectors, vectors_mut, zip_all,
};
use core::cell::Cell;
use core::ops::Range;
use fearless_simd::{Bytes, Simd, SimdBase};

/// The generations that the middle lasts for, which is also the margin around it.
pub const MOST_GENERATIONS: usize = LEAF_SIDE / 2;
/// The most windows in one call.
pub const MIDDLES: usize = 4 * MOST_LANES;

pub struct Windows {
    pub cpu: Cpu,
    pub rule: Rule,
    /// That against its background, from an even generation and from an odd one. They differ only
    /// under B0.
    rules: [Rule; 2],
    alternates: bool,
    /// Two generations of a window for each lane, layer by layer.
    columns: Zeroed<u64>,
    middles: Zeroed<Leaf>,
}

impl Windows {
    pub fn new(cpu: Cpu, rule: &Rule, layers: usize) -> Result<Self> {
        let rules = [0, 1].map(|generation| rule.against_background(generation));
        Ok(Self {
            cpu,
            rule: *rule,
            rules,
            alternates: !rules[0].acts_like(&rules[1]),
            columns: Zeroed::new(2 * layers * SIDE * cpu.lanes(), Usage::Dense)?,
            middles: Zeroed::new(MIDDLES * layers, Usage::Dense)?,
        })
    }

    /// Whether odd and even generations have rules of their own.
    pub fn alternates(&self) -> bool {
        self.alternates
    }

    /// The layers of each of some `nodes`' middles after so many `generations`, from one that is odd
    /// if `from_odd`.
    pub fn run(
        &mut self,
        store: &Store,
        nodes: &[Id],
        generations: usize,
        from_odd: bool,
    ) -> &[Leaf] {
        let (cpu, layers) = (self.cpu, store.layers());
        for &id in nodes {
            store.quadrants(id).iter().for_each(|&leaf| store.leaves.prefetch(leaf));
        }
        let middles = self.middles.chunks_exact_mut(cpu.lanes() * layers);
        for (nodes, middles) in nodes.chunks(cpu.lanes()).zip(middles) {
            let mut columns = self.columns.split_at_mut(layers * SIDE * cpu.lanes());
            let window = |lane: usize| store.quadrants(*nodes.get(lane).unwrap_or(&EMPTY));
            vectorize!(cpu, |zero| load(zero, store, window, needed(generations), columns.0));
            let mut left = generations;
            while left > 0 {
                let rule = &self.rules[(usize::from(from_odd) + generations - left) % 2];
                let until = if self.alternates { left - 1 } else { 0 };
                advance(cpu, rule, until..left, &mut columns);
                left = until;
            }
            vectorize!(cpu, |zero| cut_out(zero, columns.0, middles));
        }
        &self.middles[..nodes.len() * layers]
    }

    /// Runs the leaves that `window` gives for each lane, from a generation that is odd if `from_odd`.
    /// For each that the middle lasts, `visit` is given the time, each lane's population there, and how
    /// many of each lane's cells then change.
    pub fn trace(
        &mut self,
        store: &Store,
        window: impl Fn(usize) -> Quadrants + Copy,
        from_odd: bool,
        mut visit: impl FnMut(usize, &[[u64; MOST_LANES]; 2]),
    ) {
        let (cpu, mut counts) = (self.cpu, [[0; MOST_LANES]; 2]);
        let mut columns = self.columns.split_at_mut(store.layers() * SIDE * cpu.lanes());
        vectorize!(cpu, |zero| load(zero, store, window, 0..SIDE, columns.0));
        for time in 0..MOST_GENERATIONS {
            let (rule, left) =
                (&self.rules[(usize::from(from_odd) + time) % 2], MOST_GENERATIONS - time);
            advance(cpu, rule, left - 1..left, &mut columns);
            vectorize!(cpu, |zero| count(zero, columns.1, columns.0, &mut counts));
            visit(time, &counts);
        }
    }
}

/// Runs the first of two `columns` for a generation for each number of them that is then `left`, the
/// greatest first. The newest generation ends up first, and the one before it second.
#[inline]
fn advance<'a>(
    cpu: Cpu,
    rule: &Rule,
    left: Range<usize>,
    columns: &mut (&'a mut [u64], &'a mut [u64]),
) {
    let (mut from, mut to) = core::mem::take(columns);
    with_stencil!(cpu, rule, |zero, stencil| for left in left.rev() {
        let rows = needed(left + 1);
        let [now, next] = [&mut *from, &mut *to].map(
            #[inline(always)]
            |words| Cell::from_mut(&mut vectors_mut(zero, words)[rows.clone()]),
        );
        window::step(
            stencil,
            now.as_slice_of_cells(),
            next.as_slice_of_cells(),
            #[inline(always)]
            |cells| (cells << 1, cells >> 1),
        );
        if rule.states() > 2 {
            let words = (rows.start + 1) * zero.len()..(rows.end - 1) * zero.len();
            decay(cpu, rule.states(), from, to, words);
        }
        core::mem::swap(&mut from, &mut to);
    });
    *columns = (from, to);
}

/// The rows that decide the middle after so many `generations`.
#[inline(always)]
fn needed(generations: usize) -> Range<usize> {
    MOST_GENERATIONS - generations..SIDE - MOST_GENERATIONS + generations
}

/// Which of the two lanes of `Rows` that make a word has its low bits.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// A vector like `V`, in lanes of a leaf's row each.
type Rows<V> = <<V as Vector>::Level as Simd>::u32s;

/// Fills at least some `rows` of `column` from the leaves that `window` gives for each lane.
#[inline(always)]
fn load<V: Words>(
    zero: V,
    store: &Store,
    window: impl Fn(usize) -> Quadrants,
    rows: Range<usize>,
    column: &mut [u64],
) {
    let (simd, side) = (zero.token(), 2 * V::LEN);
    let mut square = [Rows::<V>::splat(simd, 0); 2 * MOST_LANES];
    for (layer, column) in
        vectors_mut(zero, column).as_chunks_mut::<SIDE>().0.iter_mut().enumerate()
    {
        for (half, column) in column.as_chunks_mut::<LEAF_SIDE>().0.iter_mut().enumerate() {
            let mut leaves = [&[0; LEAF_SIDE]; 2 * MOST_LANES];
            for (at, leaf) in leaves[..side].iter_mut().enumerate() {
                let quadrants = window(at / 2);
                *leaf = &store.leaf(quadrants[2 * half + ((at % 2) ^ LOW_HALF)])[layer];
            }
            for (part, column) in column.chunks_exact_mut(side).enumerate() {
                let first = half * LEAF_SIDE + part * side;
                if first + side <= rows.start || rows.end <= first {
                    continue;
                }
                for at in 0..side {
                    square[at] = SimdBase::from_slice(simd, &leaves[at][part * side..][..side]);
                }
                zip_all(&mut square, side);
                for at in 0..side {
                    column[at] =
                        V::from_bytes(SimdBase::from_slice(simd, square[at].to_bytes().as_slice()));
                }
            }
        }
    }
}

/// Counts, for the middle of each lane, the cells `before` a generation and those that it changes.
#[inline(always)]
fn count<V: Words>(zero: V, before: &[u64], after: &[u64], counts: &mut [[u64; MOST_LANES]; 2]) {
    const HALF: usize = LEAF_SIDE / 2;
    let [mut occupied, mut changed] = [[zero; HALF]; 2];
    let [before, after] = [before, after].map(
        #[inline(always)]
        |words| vectors(zero, words).as_chunks::<SIDE>().0,
    );
    for (before, after) in before.iter().zip(after) {
        for row in 0..HALF {
            let old = middle_rows(before, row);
            occupied[row] |= old;
            changed[row] |= old ^ middle_rows(after, row);
        }
    }
    for (counts, rows) in counts.iter_mut().zip([&occupied, &changed]) {
        count_by_lane(zero, rows, 1, !zero).store_slice(&mut counts[..V::LEN]);
    }
}

/// A `row` of the middle's upper half, and that of its lower half, in one word.
#[inline(always)]
fn middle_rows<V: Words>(column: &[V; SIDE], row: usize) -> V {
    let [upper, lower] = [column[LEAF_SIDE / 2 + row], column[LEAF_SIDE + row]];
    select(V::splat(upper.token(), u32::MAX.into()), upper >> 16, lower << 16)
}

/// Copies the middle of each lane of `column` to `middles`, where each has its layers together.
#[inline(always)]
fn cut_out<V: Words>(zero: V, column: &[u64], middles: &mut [Leaf]) {
    const HALF: usize = LEAF_SIDE / 2;
    let (simd, side, layers) = (zero.token(), 2 * V::LEN, middles.len() / V::LEN);
    let mut square = [Rows::<V>::splat(simd, 0); 2 * MOST_LANES];
    for (layer, column) in vectors(zero, column).as_chunks::<SIDE>().0.iter().enumerate() {
        for first in (0..HALF).step_by(side) {
            for (at, rows) in square[..side].iter_mut().enumerate() {
                let both = middle_rows(column, first + at);
                *rows = Bytes::from_bytes(SimdBase::from_slice(simd, both.to_bytes().as_slice()));
            }
            zip_all(&mut square, side);
            for at in 0..side {
                let middle = &mut middles[at / 2 * layers + layer];
                square[at].store_slice(&mut middle[((at % 2) ^ LOW_HALF) * HALF + first..][..side]);
            }
        }
    }
}
