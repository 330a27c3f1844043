//! Counting and bounding a plane's cells, at the cost of its distinct squares and not of its area.

use super::blocks::Square;
use super::step::WINDOW_LEVEL;
use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf};
use super::{Plane, Root};
use crate::cells::Region;
use crate::cells::block::{self, Corner, Room, SIDE, occupied};
use crate::error::Result;
use crate::sys::memory::{Map, collect, insert, make_room};
use core::sync::atomic::Ordering::Relaxed;

/// The cells of a leaf's row that are not dead.
fn occupied_in(leaf: &[Leaf], row: usize) -> u32 {
    leaf.iter().fold(0, |any, layer| any | layer[row])
}

/// Counts of cells, which stop at the largest value.
type Count = u128;

impl Plane {
    /// How many cells are not dead.
    pub fn population(&self) -> Result<Count> {
        self.population_of(self.root().id, self.root().level, &mut None)
    }

    /// `large` holds the counts that do not fit a node.
    fn population_of(
        &self,
        id: Id,
        level: u32,
        large: &mut Option<Map<Id, Count>>,
    ) -> Result<Count> {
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
        match (node.population.load(Relaxed), large.as_ref().and_then(|large| large.get(&id))) {
            (known @ 1.., _) if known < u32::MAX => return Ok(known.into()),
            (_, Some(&known)) => return Ok(known),
            _ => {}
        }
        let mut count: Count = 0;
        for quarter in node.quarters {
            count = count.saturating_add(self.population_of(quarter, level - 1, large)?);
        }
        node.population.store(count.min(u32::MAX.into()) as u32, Relaxed);
        if count >= u32::MAX.into() {
            insert(large.get_or_insert_default(), id, count)?;
        }
        Ok(count)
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

    /// Counts the cells in `region` by squares of side 2^`shift`, which is at least a block's, from
    /// the cell at `start` on. `add` gets a square's row and column among them, and part of its count.
    pub fn count_squares(
        &self,
        region: Region,
        start: [i128; 2],
        shift: u32,
        add: &mut dyn FnMut(i64, i64, u64),
    ) -> Result {
        // Only the low bits of a cut matter.
        let cut = (start[0] as i64, start[1] as i64);
        let mut counter = Counter { plane: self, cut, known: Map::default(), large: None };
        self.for_squares(region, shift, &mut |Square { id, level, corner }| {
            for (piece, count) in
                counter.pieces(id, level)?.into_iter().enumerate().filter(|&(_, count)| count > 0)
            {
                // The first piece has the square's first cell, and the second its last.
                let square = |first: i64, start: i128, is_second: bool| {
                    let cell = first + if is_second { (1 << level) - 1 } else { 0 };
                    ((i128::from(cell) - start) >> shift) as i64
                };
                add(
                    square(corner.0, start[0], piece >= 2),
                    square(corner.1, start[1], piece % 2 == 1),
                    count,
                );
            }
            Ok(())
        })
    }
}

/// Counts the cells on each side of lines that need not fall between the tree's own squares.
struct Counter<'a> {
    plane: &'a Plane,
    /// A row and a column at which a line starts. Every square is cut as if they passed through it.
    cut: Corner,
    known: Map<Id, [u64; 4]>,
    large: Option<Map<Id, Count>>,
}

impl Counter<'_> {
    /// The cells of a node in each of the four pieces that the cut makes, in the order of quarters.
    fn pieces(&mut self, id: Id, level: u32) -> Result<[u64; 4]> {
        let (row, column) = (self.cut.0 & ((1 << level) - 1), self.cut.1 & ((1 << level) - 1));
        if id == EMPTY || (row, column) == (0, 0) {
            let count = self.plane.population_of(id, level, &mut self.large)?;
            return Ok([0, 0, 0, count.min(u64::MAX.into()) as u64]);
        }
        if let Some(&known) = self.known.get(&id) {
            return Ok(known);
        }
        let mut counts = [0u64; 4];
        if level == WINDOW_LEVEL {
            counts = self.pieces_of_block(id, row as usize, column as usize);
        }
        for (quarter, id) in
            (0..).zip(self.plane.store.quarters(id)).filter(|_| level > WINDOW_LEVEL)
        {
            // A quarter that the line misses lies wholly before it, or wholly after.
            let side = |half: i64, cut: i64, piece: usize| match half.cmp(&(cut >> (level - 1))) {
                core::cmp::Ordering::Equal => piece,
                order => usize::from(order.is_gt()),
            };
            for (piece, count) in self.pieces(id, level - 1)?.into_iter().enumerate() {
                let total = &mut counts
                    [2 * side(quarter / 2, row, piece / 2) + side(quarter % 2, column, piece % 2)];
                *total = total.saturating_add(count);
            }
        }
        insert(&mut self.known, id, counts).map(|()| counts)
    }

    #[inline(never)]
    fn pieces_of_block(&self, id: Id, row: usize, column: usize) -> [u64; 4] {
        let (mut room, mut counts) = (Room::new(), [0; 4]);
        let block = room.block(self.plane.layers());
        self.plane.read_node(id, block);
        for at in 0..SIDE {
            let (cells, first) = (occupied(block, at), 2 * usize::from(at >= row));
            counts[first] += u64::from((cells & !(u64::MAX << column)).count_ones());
            counts[first + 1] += u64::from((cells >> column).count_ones());
        }
        counts
    }
}
