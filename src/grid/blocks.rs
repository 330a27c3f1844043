//! Either engine as blocks of cells.
//!
//! Blocks lie where the engine has them, which on an open grid need not line up with row 0 and
//! column 0. So a block's corner is in the engine's rows and columns: the grid's plus its `offset`.

use super::{Engine, Grid};
use crate::cells::block::{self, Corner, Layer, Room, SIDE, corner_of, corners, region_of};
use crate::cells::{Region, set_bits};
use crate::error::{Error, Result, require};
use crate::plane::{Kept, Plane};
use crate::sys::memory::{Usage, Zeroed, push};
use core::ops::Range;

/// The most blocks with cells in them that an open grid will spell out one by one.
const MOST_BLOCKS: u64 = 1 << 22;

/// Is given a row, a column and the word of each layer that starts there.
pub type WordVisitor<'a> = &'a mut dyn FnMut(i64, i64, &[u64]);

impl Grid {
    /// What to add to the grid's rows and columns to get the engine's.
    #[inline]
    pub(crate) fn offset(&self) -> Corner {
        match &self.engine {
            Engine::Board(_) => (0, 0),
            Engine::Plane(plane) => {
                let (down, right) = self.plane_offset();
                (down + plane.shift(), right + plane.shift())
            }
        }
    }

    /// The same before the plane's own shift. It makes the plane's squares those of a macrocell
    /// file, whose centre is a row below the file's origin.
    pub(super) fn plane_offset(&self) -> Corner {
        (self.origin.0 - 1, self.origin.1)
    }

    /// An open grid's tree, which only macrocell files see.
    pub(crate) fn plane(&self) -> Option<&Plane> {
        match &self.engine {
            Engine::Board(_) => None,
            Engine::Plane(plane) => Some(plane),
        }
    }

    pub(crate) fn plane_mut(&mut self) -> Option<&mut Plane> {
        match &mut self.engine {
            Engine::Board(_) => None,
            Engine::Plane(plane) => Some(plane),
        }
    }

    /// Fills at least some `rows` of `block`. Beyond a board's edges all is dead.
    #[inline]
    pub(crate) fn read(&self, corner: Corner, rows: Range<usize>, block: &mut [Layer]) {
        match &self.engine {
            Engine::Plane(plane) => plane.read(corner, block),
            Engine::Board(board) if self.frame().meets(region_of(corner)) => {
                board.read(corner, rows, block)
            }
            Engine::Board(_) => block.fill([0; SIDE]),
        }
    }

    /// Fills `block` with the cells from any `row` and `column` on, which are the grid's own.
    pub(crate) fn read_anywhere(&self, (row, column): Corner, block: &mut [Layer]) {
        let (down, right) = self.offset();
        let (wanted, mut room) = (region_of((row + down, column + right)), Room::new());
        if corner_of(wanted.row, wanted.column) == (wanted.row, wanted.column) {
            return self.read((wanted.row, wanted.column), 0..SIDE, block);
        }
        let part = room.block(block.len());
        block.fill([0; SIDE]);
        for corner in corners(wanted) {
            let (rows, _) = block::overlap(corner, wanted);
            let (first, right) =
                ((corner.0 - wanted.row).max(0) as usize, corner.1 - wanted.column);
            self.read(corner, rows.clone(), part);
            for (layer, part) in block.iter_mut().zip(&*part) {
                for (cells, part) in layer[first..].iter_mut().zip(&part[rows.clone()]) {
                    *cells |= part << right.max(0) >> (-right).max(0);
                }
            }
        }
    }

    /// Replaces some `rows` of a block, inside an [`Self::edit`]. No cell may be off a board.
    #[inline]
    pub(crate) fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result {
        match &mut self.engine {
            Engine::Board(board) => board.write(corner, rows, block),
            Engine::Plane(plane) => plane.write(corner, rows, block)?,
        }
        Ok(())
    }

    /// Replaces each word of some `rows` of a block with `combine(old, new)`, in the columns of `mask`.
    #[inline]
    pub(crate) fn merge(
        &mut self,
        corner: Corner,
        (rows, mask): (Range<usize>, u64),
        new: &[Layer],
        combine: impl Fn(u64, u64) -> u64,
    ) -> Result {
        let mut room = Room::new();
        let block = room.block(new.len());
        self.read(corner, rows.clone(), block);
        for (old, new) in block.iter_mut().zip(new) {
            for (old, &new) in old[rows.clone()].iter_mut().zip(&new[rows.clone()]) {
                *old = *old & !mask | combine(*old, new) & mask;
            }
        }
        self.write(corner, rows, block)
    }

    /// Makes a series of writes, all or none. Only an open grid's can fail.
    pub(crate) fn edit(&mut self, writes: impl FnOnce(&mut Self) -> Result) -> Result {
        self.plane_mut().into_iter().for_each(|plane| plane.copy(Kept::Now, Kept::Before));
        let written = writes(self);
        let Some(plane) = self.plane_mut() else { return written };
        let written = written.and_then(|()| plane.end_edit());
        if written.is_err() {
            plane.copy(Kept::Before, Kept::Now);
        }
        let is_changed = !plane.is_same_as(Kept::Before);
        plane.forget(Kept::Before);
        if is_changed {
            self.forget_history();
        }
        written
    }

    pub(super) fn kill_all(&mut self) {
        match &mut self.engine {
            Engine::Board(board) => board.clear(),
            Engine::Plane(plane) => plane.forget(Kept::Now),
        }
    }

    /// Visits the corner of each block that meets `region` and is not empty, in no particular order.
    /// The region is of the grid's own rows and columns.
    pub(crate) fn for_blocks(
        &self,
        region: Region,
        visit: &mut dyn FnMut(Corner) -> Result,
    ) -> Result {
        let region = region.intersection(self.range()).moved(self.offset());
        match &self.engine {
            _ if region.is_empty() => Ok(()),
            Engine::Board(board) => board.for_blocks(region, visit),
            Engine::Plane(plane) => {
                plane.for_squares(region, 0, &mut |square| visit(square.corner))
            }
        }
    }

    /// Fails at once if visiting the blocks of `region` might take all but for ever.
    pub(crate) fn check_spelling_out(&self, region: Region) -> Result {
        let Engine::Plane(plane) = &self.engine else { return Ok(()) };
        let is_small =
            region.grown(SIDE as i64).area() / (SIDE * SIDE) as u128 <= MOST_BLOCKS.into();
        let fits = is_small
            || plane.population()? <= MOST_BLOCKS.into()
            || plane.count_blocks()? <= MOST_BLOCKS;
        require(fits, Error::PatternTooLarge)
    }

    /// Fails unless each cell is one of so many `states`.
    pub(crate) fn check_states(&self, states: usize) -> Result {
        let highest = match &self.engine {
            _ if states >= self.options.rule.states() => 0,
            Engine::Plane(plane) => plane.highest_state()?,
            Engine::Board(_) => {
                let (mut highest, mut room) = (0, Room::new());
                let block = room.block(self.layers());
                self.for_blocks(self.range(), &mut |corner| {
                    self.read(corner, 0..SIDE, block);
                    highest = highest.max(block::highest_state(block));
                    Ok(())
                })?;
                highest
            }
        };
        require(usize::from(highest) < states, Error::TooFewStates)
    }

    /// Visits, in reading order, each word of cells that are not all dead.
    pub(crate) fn for_words(&self, visit: WordVisitor) -> Result {
        self.check_spelling_out(self.range())?;
        let (mut all, layers, (down, right)) = (Vec::new(), self.layers(), self.offset());
        self.for_blocks(self.range(), &mut |corner| push(&mut all, corner))?;
        all.sort_unstable();
        let bands = all.chunk_by(|a, b| a.0 == b.0);
        let widest = bands.clone().map(<[_]>::len).max().unwrap_or(0);
        let mut blocks = Zeroed::<Layer>::new(widest * layers, Usage::Dense)?;
        let mut words = [0; block::MOST_LAYERS];
        for band in bands {
            for (&corner, block) in band.iter().zip(blocks.chunks_exact_mut(layers)) {
                self.read(corner, 0..SIDE, block);
            }
            for row in 0..SIDE {
                for (corner, block) in band.iter().zip(blocks.chunks_exact(layers)) {
                    if block::occupied(block, row) != 0 {
                        words.iter_mut().zip(block).for_each(|(word, layer)| *word = layer[row]);
                        visit(corner.0 + row as i64 - down, corner.1 - right, &words[..layers]);
                    }
                }
            }
        }
        Ok(())
    }

    /// Visits the row, column and state of each cell that is not dead, in reading order.
    ///
    /// An open grid refuses at once if its cells lie in more than 2^22 squares of 64 x 64.
    pub fn for_live_cells(&self, mut visit: impl FnMut(i64, i64, u8)) -> Result {
        self.for_words(&mut |row, column, words| {
            for bit in set_bits(words.iter().fold(0, |any, word| any | word)) {
                visit(row, column + bit as i64, block::state_of(words.iter().copied(), bit));
            }
        })
    }

    /// Turns each dead cell of a board of two states into a live one, and each live one dead.
    pub(crate) fn invert(&mut self) -> Result {
        let frame = self.frame();
        corners(frame).try_for_each(|corner| {
            self.merge(corner, block::overlap(corner, frame), &[[0; SIDE]], |old, _| !old)
        })
    }

    /// If the background is alive, as under B0 it may be: a board with the cells that differ from it.
    /// An open grid holds those already.
    pub(crate) fn unlike_background(&self) -> Result<Option<Self>> {
        let mut inverse = None;
        if !self.is_open() && self.options.rule.background(self.generation) {
            inverse.insert(self.try_clone()?).invert()?;
        }
        Ok(inverse)
    }

    /// Whether both have the same size, rule, edges and cells. Their generations may differ.
    pub fn is_same_as(&self, other: &Self) -> Result<bool> {
        let (mine, theirs) = (&self.options, &other.options);
        let same_setting = self.size == other.size
            && mine.edges == theirs.edges
            && mine.rule.acts_like(&theirs.rule);
        if !same_setting || self.wide_population()? != other.wide_population()? {
            return Ok(false);
        }
        if let (Engine::Plane(plane), Engine::Plane(other_plane)) = (&self.engine, &other.engine)
            && self.origin == other.origin
        {
            return plane.has_same_cells(other_plane, self.plan.cpu, &mine.rule);
        }
        self.check_spelling_out(self.range())?;
        let (mut rooms, mut same, (down, right)) =
            ([Room::new(), Room::new()], true, self.offset());
        let [own, others] = rooms.each_mut().map(|room| room.block(self.layers()));
        self.for_blocks(self.range(), &mut |corner| {
            self.read(corner, 0..SIDE, own);
            other.read_anywhere((corner.0 - down, corner.1 - right), others);
            same &= own == others;
            Ok(())
        })?;
        Ok(same)
    }
}
