//! Writing to a quadtree: a block at a time, or a whole tree from the bottom up.

use super::Quadtree;
use super::capacity::WhenFull;
use super::pool::Full;
use super::store::{BLOCK_LEVEL, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Quadrants, Store};
use super::tree::{HIGHEST_ROOT, Root, Tree, VISIT_COST};
use crate::cells::block::{BlockBuffer, Corner, Layer, MOST_LAYERS, SIDE, region_of};
use crate::error::{Error, Result, require};
use crate::sys::memory::{Map, insert_within};
use crate::sys::pace::Spend;
use core::ops::Range;

impl Quadtree {
    pub(super) fn write_block(
        &mut self,
        corner: Corner,
        rows: Range<usize>,
        block: &[Layer],
    ) -> Result<bool> {
        let mut buffer = BlockBuffer::new();
        let (flips, mut any) = (buffer.block(self.store.layers()), 0);
        self.tree_of(self.root).read(corner, flips);
        for (layer, flips) in flips.iter_mut().enumerate() {
            let new = block.get(layer).unwrap_or(&[0; SIDE]);
            flips[..rows.start].fill(0);
            flips[rows.end..].fill(0);
            for (flips, new) in flips[rows.clone()].iter_mut().zip(&new[rows.clone()]) {
                *flips ^= new;
                any |= *flips;
            }
        }
        if any != 0 {
            self.root = self
                .with_room(WhenFull::Collect, |tree| tree.store.flip(tree.root, corner, flips))?;
        }
        Ok(any != 0)
    }

    /// Adds so many rows and columns to the place of every cell. No snapshot may be held.
    pub fn translate(&mut self, (down, right): Corner) {
        self.root.home = (self.root.home.0 + down, self.root.home.1 + right);
    }

    /// Replaces the cells with those of another store. Layers that only one has must be empty.
    pub(super) fn import(&mut self, other: Tree, spend: Spend) -> Result {
        let Root { id, level, .. } = other.root;
        let id = self.imported(&other, id, level, &mut Map::default(), spend)?;
        self.root = Root { id, ..other.root };
        Ok(())
    }

    fn imported(
        &mut self,
        other: &Tree,
        id: Id,
        level: u32,
        copies: &mut Map<Id, Id>,
        spend: Spend,
    ) -> Result<Id> {
        if let Some(&copy) = copies.get(&id).or((id == EMPTY).then_some(&EMPTY)) {
            return Ok(copy);
        }
        spend(VISIT_COST)?;
        let copy = if level == LEAF_LEVEL {
            self.add_leaf(other.store.leaf(id))?
        } else {
            let mut quadrants = other.children(id);
            for quadrant in &mut quadrants {
                *quadrant = self.imported(other, *quadrant, level - 1, copies, spend)?;
            }
            self.add_node(quadrants)?
        };
        insert_within(other.spare_memory, copies, id, copy).map(|()| copy)
    }

    /// The id of a leaf, for building a tree from the bottom up. Ids last until the tree is run or
    /// written. Missing layers are empty.
    #[inline(never)]
    pub fn add_leaf(&mut self, layers: &[Leaf]) -> Result<Id> {
        let (mut all, count) = ([[0; LEAF_SIDE]; MOST_LAYERS], self.store.layers());
        all[..layers.len()].copy_from_slice(layers);
        self.with_room(WhenFull::NeverCollect, |tree| tree.store.leaves.intern(&all[..count]))
    }

    /// As [`Self::add_leaf`].
    pub fn add_node(&mut self, quadrants: Quadrants) -> Result<Id> {
        self.with_room(WhenFull::NeverCollect, |tree| tree.store.join(quadrants))
    }

    /// The layers of a leaf that has been added.
    pub fn leaf(&self, id: Id) -> &[Leaf] {
        self.store.leaf(id)
    }

    /// Replaces all the cells with a node of `level`, whose south-east quadrant starts at `centre`.
    pub fn set_root(&mut self, id: Id, level: u32, centre: Corner) -> Result {
        assert!(level >= BLOCK_LEVEL);
        let root = Root { id, level, home: centre, ..Root::EMPTY };
        let root = self.with_room(WhenFull::NeverCollect, |tree| tree.store.fitted(root))?;
        require(root.level <= HIGHEST_ROOT, Error::OutOfBounds)?;
        self.root = root;
        Ok(())
    }
}

impl Store {
    /// The `root` with each bit changed that is set in `flips`, which is the block at `corner`.
    fn flip(&mut self, mut root: Root, corner: Corner, flips: &[Layer]) -> Result<Root, Full> {
        while !root.middle().contains(region_of(corner)) {
            root = self.expanded(root)?;
        }
        // Counted from the root's first cell, places fit 64 bits only without a sign.
        let (centre, half) = (root.centre(), 1 << (root.level - 1));
        let from_first = |place: i64, centre: i64| ((place - centre) as u64).wrapping_add(half);
        let start = [from_first(corner.0, centre.0), from_first(corner.1, centre.1)];
        Ok(Root { id: self.flipped(root.id, root.level, start, flips)?, is_fitted: false, ..root })
    }

    /// The square `id` after the `flips`, which `start` so many rows and columns after it does. Those
    /// wrap round if they start before it.
    fn flipped(
        &mut self,
        id: Id,
        level: u32,
        start: [u64; 2],
        flips: &[Layer],
    ) -> Result<Id, Full> {
        if level == LEAF_LEVEL {
            return self.flipped_leaf(id, start.map(|start| start as i64), flips);
        }
        let (mut quadrants, half) = (self.quadrants(id), 1u64 << (level - 1));
        for (quadrant, id) in (0..).zip(&mut quadrants) {
            let start = [
                start[0].wrapping_sub(quadrant / 2 * half),
                start[1].wrapping_sub(quadrant % 2 * half),
            ];
            if start
                .iter()
                .all(|start| start.wrapping_add(SIDE as u64 - 1) < half + SIDE as u64 - 1)
            {
                *id = self.flipped(*id, level - 1, start, flips)?;
            }
        }
        if quadrants == self.quadrants(id) { Ok(id) } else { self.join(quadrants) }
    }

    /// Out of line, so that the recursion has no leaf on the stack at each level.
    #[inline(never)]
    fn flipped_leaf(&mut self, id: Id, [top, left]: [i64; 2], flips: &[Layer]) -> Result<Id, Full> {
        let (mut buffer, mut any) = ([[0; LEAF_SIDE]; MOST_LAYERS], 0);
        let leaf = &mut buffer[..flips.len()];
        leaf.copy_from_slice(self.leaf(id));
        let (skipped, first) = ((-top).max(0) as usize, top.max(0) as usize);
        for (leaf, flips) in leaf.iter_mut().zip(flips) {
            for (row, flips) in leaf[first..].iter_mut().zip(&flips[skipped..]) {
                let flips = (flips << left.max(0) >> (-left).max(0)) as u32;
                (*row, any) = (*row ^ flips, any | flips);
            }
        }
        if any == 0 { Ok(id) } else { self.leaves.intern(leaf) }
    }
}
