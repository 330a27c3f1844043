//! Counting and bounding a plane's cells, at the cost of its distinct squares and not of its area.

use super::step::WINDOW_LEVEL;
use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, Store};
use super::{Plane, Root};
use crate::cells::Region;
use crate::cells::block::{self, Room};
use crate::error::Result;
use crate::sys::memory::{Map, collect, insert, make_room};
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
    pub fn new(plane: &'a Plane) -> Self {
        Self { store: &plane.store, large: None }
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
        for quarter in node.quarters {
            count = count.saturating_add(self.of(quarter, level - 1)?);
        }
        node.population.store(count.min(u32::MAX.into()) as u32, Relaxed);
        if count >= u32::MAX.into() {
            insert(self.large.get_or_insert_default(), id, count)?;
        }
        Ok(count)
    }
}

impl Plane {
    /// How many cells are not dead.
    pub fn population(&self) -> Result<Count> {
        Populations::new(self).of(self.root().id, self.root().level)
    }

    /// Combines what `of_block` says of each block that is not empty, as often as it occurs.
    fn fold(&self, of_block: &dyn Fn(Id) -> u64, combine: fn(u64, u64) -> u64) -> Result<u64> {
        fn fold(
            plane: &Plane,
            id: Id,
            level: u32,
            known: &mut Map<Id, u64>,
            of_block: &dyn Fn(Id) -> u64,
            combine: fn(u64, u64) -> u64,
        ) -> Result<u64> {
            if let Some(&value) = known.get(&id).or((id == EMPTY).then_some(&0)) {
                return Ok(value);
            }
            let mut value = if level == WINDOW_LEVEL { of_block(id) } else { 0 };
            for quarter in plane.store.quarters(id).into_iter().filter(|_| level > WINDOW_LEVEL) {
                value = combine(value, fold(plane, quarter, level - 1, known, of_block, combine)?);
            }
            insert(known, id, value).map(|()| value)
        }
        fold(self, self.root().id, self.root().level, &mut Map::default(), of_block, combine)
    }

    /// How many blocks are not empty, or the largest value if more.
    pub fn count_blocks(&self) -> Result<u64> {
        self.fold(&|_| 1, u64::saturating_add)
    }

    /// The highest state of any cell.
    pub fn highest_state(&self) -> Result<u8> {
        let of_block = |id| {
            let mut room = Room::new();
            let block = room.block(self.layers());
            self.read_node(id, block);
            block::highest_state(block).into()
        };
        self.fold(&of_block, u64::max).map(|state| state as u8)
    }

    /// The smallest rectangle around the cells that are not dead, in the rows and columns of blocks.
    pub fn extent(&self) -> Result<Region> {
        self.extent_of(self.root())
    }

    pub(super) fn extent_of(&self, root: Root) -> Result<Region> {
        if root.id == EMPTY {
            return Ok(Region::default());
        }
        let span = |of_rows| -> Result<_> {
            let half = 1i128 << (root.level - 1);
            let [first, last] =
                [self.margin(root, of_rows, false)?, self.margin(root, of_rows, true)?];
            // Only a pattern that has left the range of coordinates reaches these bounds.
            let bounded = |place: i128| place.clamp(-(3 << 60), 3 << 60) as i64;
            let start = bounded(i128::from(first) - half).min((3 << 60) - 1);
            Ok(start..bounded(half - i128::from(last)).max(start + 1))
        };
        Ok(Region::spanning(span(true)?, span(false)?))
    }

    /// The empty rows, or columns, at the start or the end of a root that is not empty.
    fn margin(&self, root: Root, of_rows: bool, at_end: bool) -> Result<u64> {
        let halves = if of_rows { [[0, 1], [2, 3]] } else { [[0, 2], [1, 3]] };
        let [outer, inner] = if at_end { [halves[1], halves[0]] } else { halves };
        // The distinct squares that are nearest that side, level by level.
        let (mut nearest, mut next, mut margin) = (collect([root.id])?, Vec::new(), 0);
        for level in (LEAF_LEVEL..root.level).rev() {
            make_room(&mut next, 2 * nearest.len())?;
            for (half, skipped) in [(outer, 0), (inner, 1 << level)] {
                if next.is_empty() {
                    let squares =
                        nearest.iter().flat_map(|&id| half.map(|at| self.store.quarters(id)[at]));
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
