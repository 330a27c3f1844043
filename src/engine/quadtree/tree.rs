//! One generation of a quadtree, and reading it in the grid's own rows and columns.
//!
//! The stored squares need not line up with the grid's blocks: a macrocell file has an origin of its
//! own, and a short step moves the tree by 16 cells. A square at any place lies within 2 x 2 stored
//! ones of its own level, which are its [`Cover`]. Its quadrants' covers are among their 4 x 4
//! quadrants, so a walk down the tree can follow any alignment at all:
//!
//! ```text
//!     +-------+-------+
//!     |  +-------+    |     the square, and the four that cover it
//!     +--|----+--|----+
//!     |  +-------+    |
//!     +-------+-------+
//! ```

use super::pool::Full;
use super::store::{BLOCK_LEVEL, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Quadrants, Store};
use super::window::MOST_GENERATIONS;
use crate::cells::Region;
use crate::cells::block::{BlockBuffer, Corner, Layer};
use crate::engine::BlockVisitor;
use crate::error::Result;
use crate::sys::memory::{Map, insert_within};
use crate::sys::pace::Spend;
use core::array::from_fn;
use core::ops::Range;

/// The lowest level of a root. Its margin has room for a short step and for the shift of one.
const LOWEST_ROOT: u32 = BLOCK_LEVEL + 1;
/// The highest, whose middle reaches 2^62 each way.
pub const HIGHEST_ROOT: u32 = 64;
/// Four squares of this level around any origin hold every cell.
pub const HIGHEST_COVER: u32 = 62;
/// In word steps: about what it costs to visit a square and remember that.
pub const VISIT_COST: u64 = 256;

/// A whole plane of cells, which all lie in the middle of one node.
#[derive(Clone, Copy, PartialEq)]
pub struct Root {
    pub id: Id,
    pub level: u32,
    /// The row and column at which the node's south-east quadrant starts, unless it `is_shifted`.
    pub home: Corner,
    /// Whether a short step has left it 16 rows and columns further on.
    pub is_shifted: bool,
    /// Whether no lower level would do.
    pub is_fitted: bool,
    /// Whether the last step ended with the background alive, as under B0 it may be.
    pub background: bool,
}

impl Root {
    pub const EMPTY: Self = Self {
        id: EMPTY,
        level: LOWEST_ROOT,
        home: (0, 0),
        is_shifted: false,
        is_fitted: true,
        background: false,
    };

    #[inline]
    pub fn centre(self) -> Corner {
        let shift = if self.is_shifted { MOST_GENERATIONS as i64 } else { 0 };
        (self.home.0 + shift, self.home.1 + shift)
    }

    /// Where cells may be without a higher root. For the highest it is only as large as the plane
    /// needs.
    pub fn middle(self) -> Region {
        let reach = (1u64 << (self.level - 2)).min(5 << 59) as i64;
        Region::default().moved(self.centre()).grown(reach)
    }

    /// Whether the two would be equal if their cells were. They must be of one store.
    pub fn is_comparable_with(self, other: Self) -> bool {
        self.is_fitted && other.is_fitted && self.centre() == other.centre()
    }
}

impl Store {
    /// The same cells in a root of twice the side.
    pub fn expanded(&mut self, root: Root) -> Result<Root, Full> {
        let [nw, ne, sw, se] = self.quadrants(root.id);
        let (keys, mut quadrants) =
            ([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]], [EMPTY; 4]);
        self.nodes.intern_all(&keys, &mut quadrants)?;
        Ok(Root { id: self.join(quadrants)?, level: root.level + 1, is_fitted: false, ..root })
    }

    /// The four squares around the centre of four `quadrants`, if no cell lies outside those.
    fn inner(&self, quadrants: Quadrants) -> Option<Quadrants> {
        let mut inner = [EMPTY; 4];
        for (corner, &id) in quadrants.iter().enumerate() {
            let mut quadrants = self.quadrants(id);
            inner[corner] = core::mem::take(&mut quadrants[3 - corner]);
            (quadrants == [EMPTY; 4]).then_some(())?;
        }
        Some(inner)
    }

    /// The lowest root that has the same cells in its middle.
    pub fn fitted(&mut self, mut root: Root) -> Result<Root, Full> {
        while root.level < LOWEST_ROOT || self.inner(self.quadrants(root.id)).is_none() {
            root = self.expanded(root)?;
        }
        let mut quadrants = self.quadrants(root.id);
        while root.level > LOWEST_ROOT
            && let Some(inner) = self.inner(quadrants).filter(|&inner| self.inner(inner).is_some())
        {
            (quadrants, root.level) = (inner, root.level - 1);
        }
        Ok(Root { id: self.join(quadrants)?, is_fitted: true, ..root })
    }
}

/// One generation, to read.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub(super) store: &'a Store,
    pub(super) root: Root,
    /// The most bytes that a walk may take to remember the squares that it has seen.
    pub spare_memory: usize,
}

/// A stored square and where it lies.
#[derive(Clone, Copy)]
pub struct Placed {
    pub id: Id,
    pub level: u32,
    pub corner: Corner,
}

/// A square at any place.
#[derive(Clone, Copy)]
pub struct Cover {
    pub corner: Corner,
    pub level: u32,
    /// The stored squares that it overlaps, and [`EMPTY`] for any of the four that it does not. With
    /// its alignment they decide its cells.
    squares: Quadrants,
}

impl Cover {
    /// True only if it has no live cell. It may have none even so.
    pub fn is_empty(&self) -> bool {
        self.squares == [EMPTY; 4]
    }
}

/// The corner of a `quadrant` of a square, given the quadrant's own `level`.
#[inline(always)]
fn corner_of_quadrant((row, column): Corner, quadrant: usize, level: u32) -> Corner {
    (row + ((quadrant as i64 / 2) << level), column + ((quadrant as i64 % 2) << level))
}

/// Whether the square of `level` at `corner` meets `region`.
#[inline(always)]
fn meets((row, column): Corner, level: u32, region: Region) -> bool {
    let meets = |start: i64, all: Range<i64>| start < all.end && all.start - (1 << level) < start;
    meets(row, region.rows()) && meets(column, region.columns())
}

impl<'a> Tree<'a> {
    pub fn layers(&self) -> usize {
        self.store.layers()
    }

    /// The same cells, so many rows and columns further on.
    pub fn moved(self, (down, right): Corner) -> Self {
        let home = (self.root.home.0 + down, self.root.home.1 + right);
        Self { root: Root { home, ..self.root }, ..self }
    }

    /// The quadrants of a stored node.
    pub fn children(&self, id: Id) -> Quadrants {
        self.store.quadrants(id)
    }

    /// The stored square of `level` that has the cell so many rows and columns from the centre.
    #[inline]
    fn stored_at(&self, (row, column): Corner, level: u32) -> Id {
        let Root { id, level: top, .. } = self.root;
        if !(matches!(row >> (top - 1), -1 | 0) && matches!(column >> (top - 1), -1 | 0)) {
            return EMPTY;
        }
        let mut id = self.children(id)[2 * usize::from(row >= 0) + usize::from(column >= 0)];
        for bit in (level..top - 1).rev() {
            id = self.children(id)[(2 * (row >> bit & 1) + (column >> bit & 1)) as usize];
        }
        id
    }

    /// The rows and columns by which a square is past the stored one that has its first cell.
    #[inline(always)]
    fn skew(&self, (row, column): Corner, level: u32) -> Corner {
        let (centre, within) = (self.root.centre(), (1 << level) - 1);
        ((row - centre.0) & within, (column - centre.1) & within)
    }

    fn cover(&self, corner: Corner, level: u32) -> Cover {
        let ((down, right), centre) = (self.skew(corner, level), self.root.centre());
        let square = |quadrant: usize| match quadrant {
            // A square that is as large as the root has no stored ones, so the root stands in.
            0 if level >= self.root.level && meets(corner, level, self.root.middle()) => {
                self.root.id
            }
            _ if level >= self.root.level => EMPTY,
            1 | 3 if right == 0 => EMPTY,
            2 | 3 if down == 0 => EMPTY,
            _ => {
                let (row, column) = corner_of_quadrant(corner, quadrant, level);
                self.stored_at((row - centre.0, column - centre.1), level)
            }
        };
        Cover { corner, level, squares: from_fn(square) }
    }

    /// The four squares of `level` that meet at `origin`.
    pub fn around(&self, (row, column): Corner, level: u32) -> [Cover; 4] {
        let first = (row - (1 << level), column - (1 << level));
        from_fn(|quadrant| self.cover(corner_of_quadrant(first, quadrant, level), level))
    }

    /// A low level at which the squares around `origin` hold every cell.
    fn level_around(&self, (row, column): Corner) -> u32 {
        let centre = self.root.centre();
        let distance = row.abs_diff(centre.0).max(column.abs_diff(centre.1));
        let reach = (distance + (1 << (self.root.level - 2))).next_power_of_two();
        reach.ilog2().clamp(BLOCK_LEVEL, HIGHEST_COVER)
    }

    /// The quadrants of a square that is larger than a leaf.
    #[inline]
    pub fn quadrants(&self, cover: &Cover) -> [Cover; 4] {
        let level = cover.level - 1;
        let corner = |quadrant| corner_of_quadrant(cover.corner, quadrant, level);
        if cover.level >= self.root.level {
            return from_fn(|quadrant| self.cover(corner(quadrant), level));
        }
        let (children, (down, right)) =
            (cover.squares.map(|id| self.children(id)), self.skew(cover.corner, cover.level));
        let mut all = [[EMPTY; 4]; 4];
        for (row, all) in all.iter_mut().enumerate() {
            let [west, east] = [0, 1].map(|side| &children[row / 2 * 2 + side][row % 2 * 2..]);
            *all = [west[0], west[1], east[0], east[1]];
        }
        let (top, left) = ((down >> level) as usize & 1, (right >> level) as usize & 1);
        let [south, east] =
            [down, right].map(|skew| Id::from(skew << (64 - level) != 0).wrapping_neg());
        from_fn(|quadrant| {
            let (row, column) = (top + quadrant / 2, left + quadrant % 2);
            let squares = [
                all[row][column],
                all[row][column + 1] & east,
                all[row + 1][column] & south,
                all[row + 1][column + 1] & south & east,
            ];
            Cover { corner: corner(quadrant), level, squares }
        })
    }

    /// What a square has in common only with equal ones, among all that are aligned as it is. None
    /// if it is too large for that.
    pub fn identity(&self, cover: &Cover) -> Option<Quadrants> {
        (cover.level < self.root.level).then_some(cover.squares)
    }

    /// Whether a square is itself a stored one. Then all equal squares have the same identity.
    pub fn is_stored(&self, cover: &Cover) -> bool {
        cover.level < self.root.level && self.skew(cover.corner, cover.level) == (0, 0)
    }

    /// One `layer` of a square of a leaf's size.
    #[inline]
    pub fn leaf(&self, cover: &Cover, layer: usize) -> Leaf {
        let (down, right) = self.skew(cover.corner, LEAF_LEVEL);
        let mut rows = [0; 2 * LEAF_SIDE];
        let halves = rows.as_chunks_mut::<LEAF_SIDE>().0.iter_mut();
        for (rows, &pair) in halves.zip(cover.squares.as_chunks::<2>().0) {
            if pair != [EMPTY; 2] {
                let [west, east] = [0, 1].map(|side| &self.store.leaf(pair[side])[layer]);
                for row in 0..LEAF_SIDE {
                    rows[row] = west[row] >> right | east[row] << 1 << (31 - right);
                }
            }
        }
        from_fn(|row| rows[down as usize % LEAF_SIDE + row])
    }

    /// Fills all of the block at `corner`.
    pub fn read(&self, corner: Corner, block: &mut [Layer]) {
        self.read_cover(&self.cover(corner, BLOCK_LEVEL), block);
    }

    #[inline(never)]
    fn read_cover(&self, cover: &Cover, block: &mut [Layer]) {
        if self.is_stored(cover) {
            return self.read_stored(cover.squares[0], block);
        }
        // The block lies across 3 x 3 stored leaves.
        let [nw, ne, sw, se] = self.quadrants(cover).map(|leaf| leaf.squares);
        let leaves = [[nw[0], ne[0], ne[1]], [sw[0], se[0], se[1]], [sw[2], se[2], se[3]]];
        let (down, right) = self.skew(cover.corner, LEAF_LEVEL);
        let (down, right) = (down as usize % LEAF_SIDE, right as usize % LEAF_SIDE);
        for (layer, mut rest) in block.iter_mut().map(|rows| &mut rows[..]).enumerate() {
            for (abreast, rows) in leaves.iter().zip([down..LEAF_SIDE, 0..LEAF_SIDE, 0..down]) {
                let to = rest.split_off_mut(..rows.len()).unwrap_or_default();
                let [west, middle, east] =
                    abreast.map(|id| &self.store.leaf(id)[layer][rows.clone()]);
                for (to, ((&west, &middle), &east)) in
                    to.iter_mut().zip(west.iter().zip(middle).zip(east))
                {
                    *to = (u64::from(west) | u64::from(middle) << 32) >> right
                        | u64::from(east) << 1 << (63 - right);
                }
            }
        }
    }

    /// Fills `block` from a stored node of four leaves.
    pub fn read_stored(&self, id: Id, block: &mut [Layer]) {
        for (half, &[west, east]) in self.children(id).as_chunks().0.iter().enumerate() {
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

    /// As [`crate::engine::Engine::for_blocks`].
    pub fn for_blocks(&self, region: Region, visit: BlockVisitor) -> Result {
        let mut buffer = BlockBuffer::new();
        let block = buffer.block(self.layers());
        self.for_covers(&self.around((0, 0), self.level_around((0, 0))), region, &mut |cover| {
            self.read_cover(cover, block);
            let any = block.as_flattened().iter().fold(0, |any, row| any | row);
            if any != 0 { visit(cover.corner, block) } else { Ok(()) }
        })
    }

    fn for_covers(
        &self,
        covers: &[Cover; 4],
        region: Region,
        visit: &mut dyn FnMut(&Cover) -> Result,
    ) -> Result {
        let wanted = |cover: &&Cover| !cover.is_empty() && meets(cover.corner, cover.level, region);
        covers.iter().filter(wanted).try_for_each(|cover| match cover.level {
            BLOCK_LEVEL => visit(cover),
            _ => self.for_covers(&self.quadrants(cover), region, visit),
        })
    }

    /// Visits each stored square of `level` that meets `region` and is not empty. Where the whole
    /// pattern is smaller, they are of a lower level, but never less than a block.
    pub fn for_stored(
        &self,
        region: Region,
        level: u32,
        visit: &mut dyn FnMut(Placed) -> Result,
    ) -> Result {
        let placed = |cover: Cover| Placed {
            id: cover.squares[0],
            level: cover.level,
            corner: cover.corner,
        };
        let centre = self.root.centre();
        let mut quadrants = self.around(centre, self.level_around(centre)).into_iter().map(placed);
        quadrants
            .try_for_each(|square| self.visit_stored(square, region, level.max(BLOCK_LEVEL), visit))
    }

    fn visit_stored(
        &self,
        square: Placed,
        region: Region,
        wanted: u32,
        visit: &mut dyn FnMut(Placed) -> Result,
    ) -> Result {
        if square.id == EMPTY || !meets(square.corner, square.level, region) {
            return Ok(());
        }
        if square.level <= wanted {
            return visit(square);
        }
        let level = square.level - 1;
        self.children(square.id).into_iter().enumerate().try_for_each(|(quadrant, id)| {
            let corner = corner_of_quadrant(square.corner, quadrant, level);
            self.visit_stored(Placed { id, level, corner }, region, wanted, visit)
        })
    }

    /// Whether `other`, which has as many layers, has the same cells in the same places.
    pub fn has_same_cells(&self, other: Tree, spend: Spend) -> Result<bool> {
        let (mut equal, centre) = (Map::default(), self.root.centre());
        let level = self.level_around(centre).max(other.level_around(centre));
        for pair in self.around(centre, level).into_iter().zip(other.around(centre, level)) {
            if !self.is_same(&other, pair.into(), &mut equal, spend)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `equal` has the identities of the pairs of squares that have been found to be the same.
    fn is_same(
        &self,
        other: &Tree,
        [mine, theirs]: [Cover; 2],
        equal: &mut Map<[Quadrants; 2], ()>,
        spend: Spend,
    ) -> Result<bool> {
        let key = self.identity(&mine).zip(other.identity(&theirs)).map(<[_; 2]>::from);
        if mine.is_empty() && theirs.is_empty() || key.is_some_and(|key| equal.contains_key(&key)) {
            return Ok(true);
        }
        spend(VISIT_COST)?;
        if mine.level == LEAF_LEVEL {
            return Ok(self.is_same_leaf(other, &mine, &theirs));
        }
        for pair in self.quadrants(&mine).into_iter().zip(other.quadrants(&theirs)) {
            if !self.is_same(other, pair.into(), equal, spend)? {
                return Ok(false);
            }
        }
        key.map_or(Ok(()), |key| insert_within(self.spare_memory, equal, key, ())).map(|()| true)
    }

    /// Out of line, so that the recursion has no leaves on the stack at each level.
    #[inline(never)]
    fn is_same_leaf(&self, other: &Tree, mine: &Cover, theirs: &Cover) -> bool {
        (0..self.layers()).all(|layer| self.leaf(mine, layer) == other.leaf(theirs, layer))
    }
}
