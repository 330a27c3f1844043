//! Drawing an open grid, at the cost of its distinct squares and not of its area.
//!
//! A *patch* is the counts of the pixels that one square touches. It is the sum of its quadrants'
//! patches, and is made only once, wherever else the square occurs.

use super::image::{Image, Place, run};
use super::tally::{BLOCK_SHIFT, Tally};
use crate::cells::block::{self, BlockBuffer};
use crate::cells::pack::Unsigned;
use crate::cells::{Cell, Region, ViewMut};
use crate::engine::quadtree::{EMPTY, Id, Placed, Populations, Tree};
use crate::error::Result;
use crate::sys::memory::{Map, insert, reserve};
use crate::sys::pace::{BLOCK_COST, Spend};
use crate::sys::simd::Cpu;

/// log2 of the pixels on a side of the largest patches.
const PATCH_SHIFT: u32 = 6;

/// Adds the cells that are `visible` to an image of `T`, whose first cell is at `start`.
#[inline(never)]
pub fn draw<T: Unsigned + Cell>(
    tree: Tree,
    cpu: Cpu,
    image: &mut Image,
    visible: Region,
    (start, shift): ([i128; 2], u32),
    spend: Spend,
) -> Result {
    let mut patches = Patches::<T> {
        tree,
        populations: Populations::new(tree),
        tally: Tally::new(cpu),
        largest: image.largest,
        counts: Vec::new(),
        known: Map::default(),
    };
    let (m, n) = image.pixels.as_view().size();
    let level = shift + PATCH_SHIFT.min(m.min(n).ilog2());
    tree.for_stored(visible, level, &mut |Placed { id, level, corner }| {
        let place = Place::new(corner, start, shift);
        let (patch, pixels) = (patches.find(id, level, place, spend)?, place.pixels(level));
        image.add(pixels, &patches.counts[patch..], pitch::<T>(pixels));
        spend(BLOCK_COST)
    })
}

/// The counts from one row of a patch to the next.
#[inline]
fn pitch<T>(pixels: Region) -> usize {
    pixels.n as usize + run::<T>() - 1
}

struct Patches<'a, T> {
    tree: Tree<'a>,
    populations: Populations<'a>,
    tally: Tally<T>,
    largest: u64,
    /// All the patches, one after another.
    counts: Vec<T>,
    /// Where each starts. The pixels' edges cross all squares of a level at the same places, or miss
    /// them, so a patch depends only on its square and on which edges cross it.
    known: Map<u64, usize>,
}

impl<T: Unsigned + Cell> Patches<'_, T> {
    /// Where the patch of a square at `place` starts.
    fn find(&mut self, id: Id, level: u32, place: Place, spend: Spend) -> Result<usize> {
        let pixels = place.pixels(level);
        let key = u64::from(id) << 2 | u64::from(pixels.m > 1) << 1 | u64::from(pixels.n > 1);
        if let Some(&patch) = self.known.get(&key) {
            return Ok(patch);
        }
        spend(BLOCK_COST)?;
        let (place, is_crossed) = (Place { pixel: (0, 0), ..place }, key % 4 != 0);
        let mut parts = [None; 4];
        if is_crossed && level > BLOCK_SHIFT {
            for (quadrant, &id) in self.tree.children(id).iter().enumerate() {
                if id != EMPTY {
                    let place = place.of_quadrant(quadrant, level);
                    parts[quadrant] =
                        Some((self.find(id, level - 1, place, spend)?, place.pixels(level - 1)));
                }
            }
        }

        let (patch, (m, n)) = (self.counts.len(), (pixels.m as usize, pitch::<T>(pixels)));
        reserve(&mut self.counts, m * n)?;
        self.counts.resize(patch + m * n, T::default());
        let (earlier, counts) = self.counts.split_at_mut(patch);
        let mut image = Image { pixels: ViewMut::new(counts, m, n)?, largest: self.largest };
        for &(part, pixels) in parts.iter().flatten() {
            image.add(pixels, &earlier[part..], pitch::<T>(pixels));
        }
        if !is_crossed {
            image.set::<T>(0, 0, self.populations.of(id, level)?);
        } else if level == BLOCK_SHIFT {
            add_block(self.tree, id, place, &mut self.tally, &mut image);
        }
        insert(&mut self.known, key, patch).map(|()| patch)
    }
}

/// Out of line, so that the recursion has no block on the stack at each level.
#[inline(never)]
fn add_block<T: Unsigned>(
    tree: Tree,
    id: Id,
    place: Place,
    tally: &mut Tally<T>,
    image: &mut Image,
) {
    let mut buffer = BlockBuffer::new();
    let cells = buffer.block(tree.layers());
    tree.read_stored(id, cells);
    tally.add(block::flatten(cells), place, image);
}
