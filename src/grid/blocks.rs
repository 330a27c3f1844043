//! Reading a grid as blocks of cells, and as words and single cells in reading order.

use super::{Grid, Progress};
use crate::cells::block::{self, BlockBuffer, Corner, Layer, SIDE, corner_of, corners, region_of};
use crate::cells::{Region, set_bits};
use crate::engine::BlockVisitor;
use crate::error::{Error, Result, require};
use crate::sys::memory::{Usage, Zeroed, push};
use crate::sys::pace::{BLOCK_COST, Spend};
use core::ops::Range;

/// The most blocks with cells in them that an open grid will spell out one by one.
const MOST_BLOCKS: u64 = 1 << 22;
/// The most corners in one strip of [`Strips`], unless that is only one block high.
const MOST_LISTED: usize = 1 << 16;

/// Is given a row, a column and the word of each layer that starts there.
pub type WordVisitor<'a> = &'a mut dyn FnMut(i64, i64, &[u64]);

/// Is given the corner of a block.
pub type CornerVisitor<'a> = &'a mut dyn FnMut(Corner) -> Result;

/// Puts blocks in reading order in little memory, by sorting one strip of rows at a time.
pub struct Strips {
    /// What is still to be listed. It starts on a block's first row.
    rest: Region,
    height: i64,
    corners: Vec<Corner>,
}

impl Strips {
    pub fn new(region: Region) -> Self {
        let (top, _) = corner_of(region.row, 0);
        let rest = Region::spanning(top..region.rows().end, region.columns());
        let height = (rest.m as u64).next_power_of_two().max(SIDE as u64) as i64;
        Self { rest: if region.is_empty() { region } else { rest }, height, corners: Vec::new() }
    }

    /// The distinct corners that `list` gives for the next strip, sorted. None after the last.
    pub fn next(
        &mut self,
        mut list: impl FnMut(Region, CornerVisitor) -> Result,
    ) -> Result<Option<&[Corner]>> {
        while !self.rest.is_empty() {
            let (strip, mut is_full) =
                (Region { m: self.height.min(self.rest.m), ..self.rest }, false);
            self.corners.clear();
            let listed = list(strip, &mut |corner| {
                is_full = self.corners.len() >= MOST_LISTED && self.height > SIDE as i64;
                require(!is_full, Error::Internal).and_then(|()| push(&mut self.corners, corner))
            });
            if is_full {
                self.height /= 2;
                continue;
            }
            listed?;
            self.rest = Region { row: strip.rows().end, m: self.rest.m - strip.m, ..strip };
            if self.corners.len() < MOST_LISTED / 4 && self.height < self.rest.m {
                self.height *= 2;
            }
            self.corners.sort_unstable();
            self.corners.dedup();
            return Ok(Some(&self.corners));
        }
        Ok(None)
    }
}

impl Grid {
    /// Fills at least some `rows` of `block`. Beyond a board's edges all is dead.
    #[inline]
    pub(crate) fn read(&self, corner: Corner, rows: Range<usize>, block: &mut [Layer]) {
        self.engine.read(self.at(), corner, rows, block);
    }

    /// Fills `block` with the cells from any row and column on.
    pub(crate) fn read_anywhere(&self, start: Corner, block: &mut [Layer]) {
        if corner_of(start.0, start.1) == start {
            return self.read(start, 0..SIDE, block);
        }
        let (wanted, mut buffer) = (region_of(start), BlockBuffer::new());
        let part = buffer.block(block.len());
        block.fill([0; SIDE]);
        for corner in corners(wanted) {
            let (rows, _) = block::overlap(corner, wanted);
            let (first, right) = ((corner.0 - start.0).max(0) as usize, corner.1 - start.1);
            self.read(corner, rows.clone(), part);
            for (layer, part) in block.iter_mut().zip(&*part) {
                for (cells, part) in layer[first..].iter_mut().zip(&part[rows.clone()]) {
                    *cells |= part << right.max(0) >> (-right).max(0);
                }
            }
        }
    }

    /// Visits each block that meets `region` and is not empty, in no particular order.
    pub(crate) fn for_blocks(&self, region: Region, visit: BlockVisitor) -> Result {
        match region.intersection(self.range()) {
            region if region.is_empty() => Ok(()),
            region => self.engine.for_blocks(self.at(), region, visit),
        }
    }

    /// Fails at once if visiting the blocks of `region` might take all but for ever.
    pub(crate) fn check_spelling_out(&self, region: Region, spend: Spend) -> Result {
        let Some(tree) = self.tree() else { return Ok(()) };
        let is_small =
            region.grown(SIDE as i64).area() / (SIDE * SIDE) as u128 <= MOST_BLOCKS.into();
        let fits = is_small
            || tree.population()? <= MOST_BLOCKS.into()
            || tree.count_blocks(spend)? <= MOST_BLOCKS;
        require(fits, Error::PatternTooLarge)
    }

    /// Fails unless each cell is one of so many `states`.
    pub(crate) fn check_states(&self, states: usize, spend: Spend) -> Result {
        let mut highest = 0;
        match self.tree() {
            _ if states >= self.options.rule.states() => {}
            Some(tree) => highest = tree.highest_state(spend)?,
            None => self.for_blocks(self.range(), &mut |_, block| {
                highest = highest.max(block::highest_state(block));
                spend(BLOCK_COST)
            })?,
        }
        require(usize::from(highest) < states, Error::TooFewStates)
    }

    /// Visits, in reading order, each word of cells that are not all dead.
    pub(crate) fn for_words(&self, spend: Spend, visit: WordVisitor) -> Result {
        self.check_spelling_out(self.range(), spend)?;
        // Finding the extent pays only if there may be more than one strip.
        let is_large = self.is_open() && self.wide_population()? > MOST_LISTED as u128;
        let region = if is_large { self.extent()? } else { self.range() };
        let (mut strips, layers) = (Strips::new(region), self.layers());
        let mut words = [0; block::MOST_LAYERS];
        while let Some(corners) =
            strips.next(|strip, list| self.for_blocks(strip, &mut |corner, _| list(corner)))?
        {
            let abreast = corners.chunk_by(|a, b| a.0 == b.0);
            let widest = abreast.clone().map(<[_]>::len).max().unwrap_or(0) * layers;
            require(widest * size_of::<Layer>() <= self.engine.spare_memory(), Error::NoMemory)?;
            let mut blocks = Zeroed::<Layer>::new(widest, Usage::Dense)?;
            for corners in abreast {
                for (&corner, block) in corners.iter().zip(blocks.chunks_exact_mut(layers)) {
                    self.read(corner, 0..SIDE, block);
                }
                for row in 0..SIDE {
                    for (corner, block) in corners.iter().zip(blocks.chunks_exact(layers)) {
                        if block::occupied(block, row) != 0 {
                            words.iter_mut().zip(block).for_each(|(to, layer)| *to = layer[row]);
                            visit(corner.0 + row as i64, corner.1, &words[..layers]);
                        }
                    }
                    spend(corners.len() as u64 * BLOCK_COST / 16)?;
                }
            }
        }
        Ok(())
    }

    /// Visits the row, column and state of each cell that is not dead, in reading order.
    ///
    /// An open grid refuses at once if its cells lie in more than 2^22 squares of 64 x 64.
    pub fn for_live_cells(&self, visit: impl FnMut(i64, i64, u8)) -> Result {
        self.for_live_cells_watched(&mut |_| Ok(()), visit)
    }

    pub(crate) fn for_live_cells_watched(
        &self,
        spend: Spend,
        mut visit: impl FnMut(i64, i64, u8),
    ) -> Result {
        self.for_words(spend, &mut |row, column, words| {
            for bit in set_bits(words.iter().fold(0, |any, word| any | word)) {
                visit(row, column + bit as i64, block::state_of(words.iter().copied(), bit));
            }
        })
    }

    /// Whether both have the same rule, edges and cells, and as boards the same size. Their
    /// generations and origins may differ.
    pub fn is_same_as(&self, other: &Self) -> Result<bool> {
        self.is_same_as_watched(other, &mut Progress::none())
    }

    pub(crate) fn is_same_as_watched(&self, other: &Self, progress: &mut Progress) -> Result<bool> {
        let (mine, theirs, spend) = (&self.options, &other.options, &mut progress.showing(self));
        let same_setting = (self.size == other.size || self.is_open())
            && mine.edges == theirs.edges
            && mine.rule.acts_like(&theirs.rule);
        if !same_setting || self.wide_population()? != other.wide_population()? {
            return Ok(false);
        }
        if let Some((mine, theirs)) = self.tree().zip(other.tree()) {
            return mine.has_same_cells(theirs, spend);
        }
        let (mut buffer, mut same) = (BlockBuffer::new(), true);
        let theirs = buffer.block(self.layers());
        self.for_blocks(self.range(), &mut |corner, mine| {
            other.read(corner, 0..SIDE, theirs);
            same &= mine == theirs;
            spend(BLOCK_COST)
        })?;
        Ok(same)
    }
}
