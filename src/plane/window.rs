//! The base case: four leaves are run as a 64 x 64 window, and the middle 32 x 32 is kept.
//!
//! What lies outside the window is not known, so each generation spoils one more cell on each side.
//! The middle lasts for 16. Rows that are spoiled already, or empty, are left out of the work.
//!
//! The rows are interleaved across the lanes, and each generation is written one row higher than
//! the last. Both halos then come after the column, and are made from its *first* vectors. So a
//! generation can start before the last has finished, which in so short a column saves a third.

use super::store::{LEAF_SIDE, Leaf, Quarters, Store};
use crate::cells::block::{Layer, SIDE};
use crate::error::Result;
use crate::kernel::window;
use crate::rule::Rule;
use crate::rule::stencil::{Stencil, decay::decay, is_tiny, with_stencil};
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::simd::{Cpu, MOST_LANES, Words, next_lanes, vectorize, vectors_mut};
use core::cell::Cell;
use core::ops::Range;
use fearless_simd::SimdMask;

/// The generations that the middle lasts for, which is also the margin around it.
pub const MOST_GENERATIONS: usize = LEAF_SIDE / 2;
/// The generations after which the rows still needed are worked out again.
const GENERATIONS_AT_ONCE: usize = 8;
/// The words of a layer with its halos and a vector to spare, on any level.
const COLUMN: usize = SIDE + 3 * MOST_LANES;
/// How many middles can wait to be stored.
pub const MIDDLES: usize = 9;

pub struct Window {
    cpu: Cpu,
    /// The rule from an even generation, and from an odd one. They differ only under B0.
    rules: [Rule; 2],
    alternates: bool,
    /// The cells, as a block.
    block: Zeroed<Layer>,
    /// Two generations of them, with the rows interleaved.
    columns: Zeroed<u64>,
    middles: Zeroed<Leaf>,
}

impl Window {
    pub fn new(cpu: Cpu, rule: &Rule, layers: usize) -> Result<Self> {
        let rules = [0, 1].map(|generation| rule.against_background(generation));
        Ok(Self {
            cpu,
            rules,
            alternates: !rules[0].acts_like(&rules[1]),
            block: Zeroed::new(layers, Usage::Dense)?,
            columns: Zeroed::new(2 * layers * COLUMN, Usage::Dense)?,
            middles: Zeroed::new(MIDDLES * layers, Usage::Dense)?,
        })
    }

    /// Whether odd and even generations have rules of their own.
    pub fn alternates(&self) -> bool {
        self.alternates
    }

    #[inline]
    pub fn middle(&self, index: usize) -> &[Leaf] {
        &self.middles[index * self.block.len()..][..self.block.len()]
    }

    /// Makes middle `index` that of four `leaves` after some `generations`, from one that is odd if
    /// `from_odd`. Returns what [`Store::expect_leaf`] does for it.
    #[inline(never)]
    pub fn run(
        &mut self,
        store: &Store,
        leaves: Quarters,
        generations: usize,
        from_odd: bool,
        index: usize,
    ) -> Option<u32> {
        vectorize!(self.cpu, |_zero| store.read_leaves(leaves, &mut self.block));
        let (top, mut left, mut rule) =
            (MOST_GENERATIONS - generations, generations, usize::from(from_odd));
        while left > 0 {
            let now = if self.alternates { 1 } else { (left - 1) % GENERATIONS_AT_ONCE + 1 };
            let needed = top..top + LEAF_SIDE + 2 * left;
            with_stencil!(self.cpu, self.rules[rule], |zero, stencil| {
                let rows = rows_to_step(zero, &self.block, needed, now)?;
                let (cpu, states) = (self.cpu, self.rules[0].states());
                // The same call twice, since a constant count of layers saves much.
                match states {
                    2 if is_tiny(zero, stencil) => step(
                        cpu,
                        zero,
                        stencil,
                        2,
                        &mut self.block[..1],
                        rows,
                        &mut self.columns,
                        now,
                    ),
                    _ => step(
                        cpu,
                        zero,
                        stencil,
                        states,
                        &mut self.block,
                        rows,
                        &mut self.columns,
                        now,
                    ),
                }
                Some(())
            })?;
            (left, rule) = (left - now, rule ^ now & 1);
        }
        let middle = &mut self.middles[index * self.block.len()..][..self.block.len()];
        vectorize!(self.cpu, |_zero| {
            for (middle, rows) in middle.iter_mut().zip(&*self.block) {
                let rows: [u64; LEAF_SIDE] = *rows[top..].first_chunk()?;
                for row in 0..LEAF_SIDE {
                    middle[row] = (rows[row] >> MOST_GENERATIONS) as u32;
                }
            }
            store.expect_leaf(middle)
        })
    }
}

/// The `needed` rows that cells can reach in so many `generations`, as a multiple of the lanes.
#[inline(always)]
fn rows_to_step<V: Words>(
    zero: V,
    block: &[Layer],
    needed: Range<usize>,
    generations: usize,
) -> Option<Range<usize>> {
    let mut live = 0;
    for layer in block {
        for (vector, rows) in layer.chunks_exact(V::LEN).enumerate() {
            live |= !V::from_slice(zero.token(), rows).simd_eq(0).to_bitmask() << (64 - V::LEN)
                >> (64 - V::LEN)
                << (vector * V::LEN);
        }
    }
    let live = live >> needed.start << needed.start << (SIDE - needed.end) >> (SIDE - needed.end);
    let end = live.checked_ilog2()? as usize + 1;
    let first = needed.start.max((live.trailing_zeros() as usize).saturating_sub(2 * generations));
    let height = (end - first).next_multiple_of(V::LEN);
    let first = first.min(SIDE - height);
    Some(first..first + height)
}

/// Steps some `rows` of `block`, as if those below were dead, and moves them up a row each time.
#[inline(always)]
#[expect(clippy::too_many_arguments)]
fn step<V: Words>(
    cpu: Cpu,
    zero: V,
    stencil: &impl Stencil<V>,
    states: usize,
    block: &mut [Layer],
    rows: Range<usize>,
    columns: &mut [u64],
    generations: usize,
) {
    let (height, length) = (rows.len() / V::LEN, rows.len() + 2 * V::LEN);
    // Each generation starts a vector into its buffer, which is where the last one's rows fall.
    let words = block.len() * length;
    let (mut from, mut to) = columns[..2 * (V::LEN + words)].split_at_mut(V::LEN + words);
    for (layer, cells) in block.iter().enumerate() {
        let column = vectors_mut(zero, &mut from[V::LEN + layer * length..][..rows.len()]);
        for (row, vector) in column.iter_mut().enumerate() {
            *vector = V::from_fn(
                zero.token(),
                #[inline(always)]
                |lane| cells[(rows.start + lane * height + row) % SIDE],
            );
        }
    }
    for _ in 0..generations {
        for layer in 0..block.len() {
            let column = vectors_mut(zero, &mut from[V::LEN + layer * length..][..length]);
            column[height] = next_lanes(column[0], zero);
            column[height + 1] = next_lanes(column[1], zero);
        }
        let now =
            Cell::from_mut(vectors_mut(zero, &mut from[V::LEN..][..length])).as_slice_of_cells();
        let next = Cell::from_mut(vectors_mut(zero, &mut to[..length])).as_slice_of_cells();
        window::step(
            stencil,
            now,
            next,
            #[inline(always)]
            |cells| (cells << 1, cells >> 1),
        );
        if states > 2 {
            decay(cpu, states, &from[V::LEN..], &mut to[..words], V::LEN..V::LEN + rows.len());
        }
        core::mem::swap(&mut from, &mut to);
    }
    for (layer, cells) in block.iter_mut().enumerate() {
        let column = &from[V::LEN + layer * length..][..rows.len()];
        for (row, vector) in column.chunks_exact(V::LEN).enumerate() {
            for (lane, &word) in vector.iter().enumerate() {
                cells[(rows.start + lane * height + row) % SIDE] = word;
            }
        }
    }
}

impl Store {
    /// Fills `block` from four `leaves`.
    #[inline(always)]
    pub fn read_leaves(&self, [nw, ne, sw, se]: Quarters, block: &mut [Layer]) {
        for (half, (west, east)) in [(nw, ne), (sw, se)].into_iter().enumerate() {
            for (layer, (west, east)) in
                block.iter_mut().zip(self.leaf(west).iter().zip(self.leaf(east)))
            {
                // Copies, which the compiler can see that no store changes.
                let (west, east) = (*west, *east);
                for row in 0..LEAF_SIDE {
                    layer[half * LEAF_SIDE + row] =
                        u64::from(west[row]) | u64::from(east[row]) << LEAF_SIDE;
                }
            }
        }
    }
}
