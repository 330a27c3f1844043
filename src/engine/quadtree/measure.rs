//! Counting and bounding a tree's cells, at the cost of its distinct squares and not of its area.

use super::store::{BLOCK_LEVEL, EMPTY, Id, LEAF_LEVEL, Leaf, Store};
use super::tree::{Root, Tree, VISIT_COST};
use crate::cells::Region;
use crate::cells::block::{self, BlockBuffer};
use crate::error::Result;
use crate::sys::memory::{Map, collect, insert, insert_within, reserve};
use crate::sys::pace::Spend;
use core::sync::atomic::Ordering::Relaxed;

/// The cells of a leaf's row that are not dead.
fn occupied_in(leaf: &[Leaf], row: usize) -> u32 {
    leaf.iter().fold(0, |any, layer| any | layer[row])
}

/// Counts of cells, which stop at the largest value.
type Count = u128;

/// Counts the cells of squares. A node keeps its own count, if that fits.
pub struct Populations<'a> {
    store: &'a Store,
    large: Option<Map<Id, Count>>,
}

impl<'a> Populations<'a> {
    pub fn new(tree: Tree<'a>) -> Self {
        Self { store: tree.store, large: None }
    }

    /// How many cells of a square are not dead.
    pub fn of(&mut self, id: Id, level: u32) -> Result<Count> {
        if id == EMPTY {
            return Ok(0);
        }
        if level == LEAF_LEVEL {
            let leaf = self.store.leaf(id);
            let any = leaf[1..]
                .iter()
                .fold(leaf[0], |any, layer| core::array::from_fn(|row| any[row] | layer[row]));
            return Ok(any.iter().map(|row| row.count_ones()).sum::<u32>().into());
        }
        let node = self.store.node(id);
        match (node.population.load(Relaxed), self.large.as_ref().and_then(|large| large.get(&id)))
        {
            (known @ 1.., _) if known < u32::MAX => return Ok(known.into()),
            (_, Some(&known)) => return Ok(known),
            _ => {}
        }
        let mut count: Count = 0;
        for quadrant in node.quadrants {
            count = count.saturating_add(self.of(quadrant, level - 1)?);
        }
        node.population.store(count.min(u32::MAX.into()) as u32, Relaxed);
        if count >= u32::MAX.into() {
            insert(self.large.get_or_insert_default(), id, count)?;
        }
        Ok(count)
    }
}

impl Tree<'_> {
    /// How many cells are not dead.
    pub fn population(&self) -> Result<Count> {
        Populations::new(*self).of(self.root.id, self.root.level)
    }

    /// Combines what `of_block` says of each block in a square, as often as it occurs there.
    fn fold(
        &self,
        (id, level): (Id, u32),
        of_block: &dyn Fn(Id) -> u64,
        combine: fn(u64, u64) -> u64,
        known: &mut Map<Id, u64>,
        spend: Spend,
    ) -> Result<u64> {
        if let Some(&value) = known.get(&id).or((id == EMPTY).then_some(&0)) {
            return Ok(value);
        }
        spend(VISIT_COST)?;
        if level == BLOCK_LEVEL {
            return Ok(of_block(id));
        }
        let mut value = 0;
        for quadrant in self.children(id) {
            value =
                combine(value, self.fold((quadrant, level - 1), of_block, combine, known, spend)?);
        }
        insert_within(self.spare_memory, known, id, value).map(|()| value)
    }

    /// How many stored squares of a block's size are not empty, or the largest value if more.
    pub fn count_blocks(&self, spend: Spend) -> Result<u64> {
        let root = (self.root.id, self.root.level);
        self.fold(root, &|_| 1, u64::saturating_add, &mut Map::default(), spend)
    }

    /// The highest state of any cell.
    pub fn highest_state(&self, spend: Spend) -> Result<u8> {
        let of_block = |id| {
            let mut buffer = BlockBuffer::new();
            let block = buffer.block(self.layers());
            self.read_stored(id, block);
            block::highest_state(block).into()
        };
        let root = (self.root.id, self.root.level);
        self.fold(root, &of_block, u64::max, &mut Map::default(), spend).map(|state| state as u8)
    }

    /// The smallest rectangle around the cells that are not dead.
    pub fn extent(&self) -> Result<Region> {
        let root = self.root;
        if root.id == EMPTY {
            return Ok(Region::default());
        }
        let span = |of_rows, centre: i64| -> Result<_> {
            let half = 1i128 << (root.level - 1);
            let [first, last] =
                [self.margin(root, of_rows, false)?, self.margin(root, of_rows, true)?];
            // Only a pattern that has left the range of coordinates reaches these bounds.
            let bounded =
                |place: i128| (place + i128::from(centre)).clamp(-(3 << 60), 3 << 60) as i64;
            let start = bounded(i128::from(first) - half).min((3 << 60) - 1);
            Ok(start..bounded(half - i128::from(last)).max(start + 1))
        };
        Ok(Region::spanning(span(true, root.centre().0)?, span(false, root.centre().1)?))
    }

    /// The empty rows, or columns, at the start or the end of a root that is not empty.
    fn margin(&self, root: Root, of_rows: bool, at_end: bool) -> Result<u64> {
        let halves = if of_rows { [[0, 1], [2, 3]] } else { [[0, 2], [1, 3]] };
        let [outer, inner] = if at_end { [halves[1], halves[0]] } else { halves };
        // The distinct squares that are nearest that side, level by level.
        let (mut nearest, mut next, mut margin) = (collect([root.id])?, Vec::new(), 0);
        for level in (LEAF_LEVEL..root.level).rev() {
            reserve(&mut next, 2 * nearest.len())?;
            for (half, skipped) in [(outer, 0), (inner, 1 << level)] {
                if next.is_empty() {
                    let squares =
                        nearest.iter().flat_map(|&id| half.map(|at| self.store.quadrants(id)[at]));
                    next.extend(squares.filter(|&id| id != EMPTY));
                    margin += skipped;
                }
            }
            next.sort_unstable();
            next.dedup();
            core::mem::swap(&mut nearest, &mut next);
            next.clear();
        }
        let mut any = 0;
        for (leaf, row) in nearest.iter().flat_map(|&id| (0..32).map(move |row| (id, row))) {
            let cells = occupied_in(self.store.leaf(leaf), row);
            any |= if of_rows { u32::from(cells != 0) << row } else { cells };
        }
        Ok(margin + u64::from(if at_end { any.leading_zeros() } else { any.trailing_zeros() }))
    }
}
