//! A plane as blocks of cells, each of which is one node of four leaves, and as whole trees.

use super::pool::Full;
use super::room::Garbage;
use super::step::WINDOW_LEVEL;
use super::store::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Quarters};
use super::{HIGHEST_ROOT, Kept, Plane, Root};
use crate::cells::Region;
use crate::cells::block::{Corner, Layer, MOST_LAYERS, Room, SIDE};
use crate::error::{Error, Result, require};
use crate::rule::Rule;
use crate::sys::memory::{Map, insert};
use crate::sys::simd::Cpu;
use core::ops::Range;

/// Which quarter of a node of `level` holds the cell at `corner`. Only a root is not aligned to its
/// own size, but to half of it.
#[inline]
fn quarter_of((row, column): Corner, level: u32, is_root: bool) -> usize {
    let half = |place: i64| {
        if is_root { usize::from(place >= 0) } else { (place >> (level - 1)) as usize & 1 }
    };
    2 * half(row) + half(column)
}

fn is_in_middle((row, column): Corner, root: Root) -> bool {
    let inside = |place: i64| matches!(place >> (root.level - 2), -1 | 0);
    root.level > WINDOW_LEVEL + 1 && inside(row) && inside(column)
}

/// A square and where it lies.
#[derive(Clone, Copy)]
pub struct Square {
    pub id: Id,
    pub level: u32,
    pub corner: Corner,
}

impl Plane {
    /// Fills all of `block`.
    pub fn read(&self, corner: Corner, block: &mut [Layer]) {
        let Root { mut id, level: top, .. } = self.root();
        let inside = |place: i64| matches!(place >> (top - 1), -1 | 0);
        if !(inside(corner.0) && inside(corner.1)) {
            id = EMPTY;
        }
        for level in (WINDOW_LEVEL + 1..=top).rev() {
            id = self.store.quarters(id)[quarter_of(corner, level, level == top)];
        }
        self.read_node(id, block);
    }

    pub fn read_node(&self, id: Id, block: &mut [Layer]) {
        for (half, &[west, east]) in self.store.quarters(id).as_chunks().0.iter().enumerate() {
            let (west, east) = (self.store.leaf(west), self.store.leaf(east));
            for (layer, (west, east)) in block.iter_mut().zip(west.iter().zip(east)) {
                // Copies, which the compiler can see that no store changes.
                let (west, east) = (*west, *east);
                for row in 0..LEAF_SIDE {
                    layer[half * LEAF_SIDE + row] =
                        u64::from(west[row]) | u64::from(east[row]) << LEAF_SIDE;
                }
            }
        }
    }

    /// Replaces some `rows` of a block. [`Self::end_edit`] must follow a series of these.
    pub fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result {
        let mut room = Room::new();
        let whole = room.block(self.layers());
        self.read(corner, whole);
        if whole.iter().zip(block).all(|(old, new)| old[rows.clone()] == new[rows.clone()]) {
            return Ok(());
        }
        for (whole, block) in whole.iter_mut().zip(block) {
            whole[rows.clone()].copy_from_slice(&block[rows.clone()]);
        }
        self.with_room(Garbage::Stale, |plane| {
            let mut root = plane.root();
            while !is_in_middle(corner, root) {
                root = plane.expanded(root)?;
            }
            let node = plane.node_of(whole)?;
            root.id = plane.replaced(root.id, root.level, true, corner, node)?;
            plane.roots[Kept::Now as usize] = root;
            Ok(())
        })
    }

    pub fn end_edit(&mut self) -> Result {
        self.roots[Kept::Now as usize] =
            self.with_room(Garbage::Stale, |plane| plane.fitted(plane.root()))?;
        Ok(())
    }

    fn node_of(&mut self, block: &[Layer]) -> Result<Id, Full> {
        let (mut leaves, mut layers) = ([EMPTY; 4], [[0; LEAF_SIDE]; MOST_LAYERS]);
        for (quarter, id) in leaves.iter_mut().enumerate() {
            for (leaf, rows) in layers.iter_mut().zip(block) {
                let rows = &rows[quarter / 2 * LEAF_SIDE..];
                *leaf = core::array::from_fn(|row| (rows[row] >> (quarter % 2 * LEAF_SIDE)) as u32);
            }
            *id = self.store.leaves.name(&layers[..block.len()])?;
        }
        self.store.join(leaves)
    }

    /// The node `id` with `block` in place of the one at `corner`.
    fn replaced(
        &mut self,
        id: Id,
        level: u32,
        is_root: bool,
        corner: Corner,
        block: Id,
    ) -> Result<Id, Full> {
        if level == WINDOW_LEVEL {
            return Ok(block);
        }
        let (mut quarters, quarter) = (self.store.quarters(id), quarter_of(corner, level, is_root));
        quarters[quarter] = self.replaced(quarters[quarter], level - 1, false, corner, block)?;
        self.store.join(quarters)
    }

    /// Visits each square of `level` that meets `region` and is not empty. Where the whole pattern is
    /// smaller, they are of a lower level, but never less than a block.
    pub fn for_squares(
        &self,
        region: Region,
        level: u32,
        visit: &mut dyn FnMut(Square) -> Result,
    ) -> Result {
        let root = self.root();
        let quarters = self.store.quarters(root.id);
        // The root's own quarters may be too large for a `Region`.
        let (quarters, top) = match root.level - 2 {
            top @ WINDOW_LEVEL.. => (self.inner(quarters).ok_or(Error::Internal)?, top),
            _ => (quarters, WINDOW_LEVEL),
        };
        self.visit_quarters(
            quarters,
            top,
            (-1 << top, -1 << top),
            &mut Visit { region, level, visit },
        )
    }

    fn visit_quarters(
        &self,
        quarters: Quarters,
        level: u32,
        (top, left): Corner,
        visit: &mut Visit,
    ) -> Result {
        for (quarter, &id) in (0..).zip(&quarters) {
            let corner = (top + ((quarter / 2) << level), left + ((quarter % 2) << level));
            let near = |start: i64, all: Range<i64>| {
                start < all.end && all.start <= start + ((1 << level) - 1)
            };
            if id == EMPTY
                || !near(corner.0, visit.region.rows())
                || !near(corner.1, visit.region.columns())
            {
                continue;
            }
            match level <= visit.level.max(WINDOW_LEVEL) {
                true => (visit.visit)(Square { id, level, corner })?,
                false => self.visit_quarters(self.store.quarters(id), level - 1, corner, visit)?,
            }
        }
        Ok(())
    }

    /// Takes the cells that `other` has `kept`. Layers that only one of the two has must be empty.
    pub fn import(&mut self, other: &Self, kept: Kept, copies: &mut Map<Id, Id>) -> Result {
        let root = other.roots[kept as usize];
        self.roots[kept as usize] =
            Root { id: self.imported(other, root.id, root.level, copies)?, ..root };
        Ok(())
    }

    /// Whether `other`, under the same `rule`, has the same cells in the same places.
    pub fn has_same_cells(&self, other: &Self, cpu: Cpu, rule: &Rule) -> Result<bool> {
        // In one store, equal cells are one node.
        let mut both = Self::new(cpu, rule, 0)?;
        for plane in [self, other] {
            both.copy(Kept::Now, Kept::Before);
            both.import(plane, Kept::Now, &mut Map::default())?;
            both.align()?;
        }
        Ok(both.is_same_as(Kept::Before))
    }

    fn imported(
        &mut self,
        other: &Self,
        id: Id,
        level: u32,
        copies: &mut Map<Id, Id>,
    ) -> Result<Id> {
        if let Some(&copy) = copies.get(&id).or((id == EMPTY).then_some(&EMPTY)) {
            return Ok(copy);
        }
        let copy = if level == LEAF_LEVEL {
            self.add_leaf(other.store.leaf(id))?
        } else {
            let mut quarters = other.store.quarters(id);
            for quarter in &mut quarters {
                *quarter = self.imported(other, *quarter, level - 1, copies)?;
            }
            self.add_node(quarters)?
        };
        insert(copies, id, copy).map(|()| copy)
    }

    /// The name of a leaf, for building a tree from the bottom up. Names last until the plane is run
    /// or written. Missing layers are empty.
    #[inline(never)]
    pub fn add_leaf(&mut self, layers: &[Leaf]) -> Result<Id> {
        let (mut all, count) = ([[0; LEAF_SIDE]; MOST_LAYERS], self.layers());
        all[..layers.len()].copy_from_slice(layers);
        self.with_room(Garbage::Untouchable, |plane| plane.store.leaves.name(&all[..count]))
    }

    /// As [`Self::add_leaf`].
    pub fn add_node(&mut self, quarters: Quarters) -> Result<Id> {
        self.with_room(Garbage::Untouchable, |plane| plane.store.join(quarters))
    }

    /// As [`Self::add_leaf`].
    pub fn add_block(&mut self, block: &[Layer]) -> Result<Id> {
        self.with_room(Garbage::Untouchable, |plane| plane.node_of(block))
    }

    /// Replaces all the cells with a node of `level`, centred on row 0 and column 0.
    pub fn set_tree(&mut self, id: Id, level: u32) -> Result {
        assert!(1 << level.min(HIGHEST_ROOT / 2) >= SIDE as u64);
        let root = if id == EMPTY { Root::EMPTY } else { Root { id, level, is_shifted: false } };
        let root = self.with_room(Garbage::Untouchable, |plane| plane.fitted(root))?;
        require(root.level < HIGHEST_ROOT, Error::OutOfBounds)?;
        self.roots[Kept::Now as usize] = root;
        Ok(())
    }

    /// The whole tree, as its root and level. It must have been aligned.
    pub fn tree(&self) -> (Id, u32) {
        assert!(!self.root().is_shifted);
        (self.root().id, self.root().level)
    }

    pub fn quarters(&self, id: Id) -> Quarters {
        self.store.quarters(id)
    }

    pub fn leaf(&self, id: Id) -> &[Leaf] {
        self.store.leaf(id)
    }
}

struct Visit<'a> {
    region: Region,
    level: u32,
    visit: &'a mut dyn FnMut(Square) -> Result,
}
