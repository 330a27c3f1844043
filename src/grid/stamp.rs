//! Copying one grid onto another.

use super::blocks::Strips;
use super::{Grid, Progress, Transaction};
use crate::cells::block::{self, BlockBuffer, Corner, Layer, SIDE, corners, region_of};
use crate::cells::{Orientation, Region};
use crate::engine::FARTHEST;
use crate::error::{Error, Result, require};
use core::ops::Range;

/// How a stamp's cells are combined with those under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stamp {
    /// Every cell of the stamp replaces the one under it, the dead ones too.
    #[default]
    Copy,
    /// Only those that are not dead do.
    Or,
    /// As `Or`, but two cells that are both not dead make a dead one.
    Xor,
}

/// How and where a stamp is put down.
#[derive(Clone, Copy)]
pub struct Stamping {
    pub place: Corner,
    pub orientation: Orientation,
    pub mode: Stamp,
    /// Whether it may cross a torus's seams.
    pub may_wrap: bool,
}

impl Stamping {
    /// That of [`Grid::paste`].
    pub fn paste(place: Corner) -> Self {
        Self { place, orientation: Orientation::default(), mode: Stamp::Copy, may_wrap: false }
    }
}

impl Grid {
    /// [`Self::stamp`] as it is, with [`Stamp::Copy`]. It must fit even on a torus.
    pub fn paste(&mut self, row: i64, column: i64, from: &Self) -> Result {
        self.stamp_watched(from, Stamping::paste((row, column)), &mut Progress::none())
    }

    /// Copies `from` onto the grid, turned by `orientation`, with the top-left cell of its turned
    /// frame at `row` and `column`. Cells outside an open grid's frame come too.
    ///
    /// On a torus it wraps round, but may not be larger. With dead edges it must fit.
    pub fn stamp(
        &mut self,
        row: i64,
        column: i64,
        from: &Self,
        orientation: Orientation,
        mode: Stamp,
    ) -> Result {
        let how = Stamping { place: (row, column), orientation, mode, may_wrap: true };
        self.stamp_watched(from, how, &mut Progress::none())
    }

    /// Stamps the grid with a copy of itself.
    pub(crate) fn stamp_itself(&mut self, how: Stamping, progress: &mut Progress) -> Result {
        let copy = self.scratch_copy(self.spare_limit(), &mut progress.showing(self))?;
        self.stamp_watched(&copy, how, progress)
    }

    pub(crate) fn stamp_watched(
        &mut self,
        from: &Self,
        how: Stamping,
        progress: &mut Progress,
    ) -> Result {
        let Stamping { place: (row, column), orientation, mode, may_wrap } = how;
        let wraps = may_wrap && self.options.wraps();
        let (frame, (m, n)) = (from.frame(), (self.frame().m, self.frame().n));
        let source = if from.is_open() { frame.union(from.extent()?) } else { frame };
        let turn = Turn { orientation, frame: (frame.m, frame.n) };
        let turned = turn.forward(source);
        let (row, column) = match wraps && m > 0 && n > 0 {
            true => (
                (row.rem_euclid(m) + turned.row).rem_euclid(m) - turned.row,
                (column.rem_euclid(n) + turned.column).rem_euclid(n) - turned.column,
            ),
            false => (row, column),
        };
        require(
            row.unsigned_abs().max(column.unsigned_abs()) <= 3 * FARTHEST as u64,
            Error::OutOfBounds,
        )?;
        let target = turned.moved((row, column));
        require(
            if wraps { target.m <= m && target.n <= n } else { self.range().contains(target) },
            Error::OutOfBounds,
        )?;
        from.check_states(self.options.rule.states(), &mut progress.showing(self))?;
        from.check_spelling_out(source, &mut progress.showing(self))?;
        if mode == Stamp::Copy {
            self.check_spelling_out(target, &mut progress.showing(self))?;
        }

        // What crosses a torus's seams comes back in up to three more places.
        let places = [(row, column), (row - m, column), (row, column - n), (row - m, column - n)];
        self.edit(true, progress, |grid| {
            places[..if wraps { 4 } else { 1 }].iter().try_for_each(|&place| {
                let part = turned.moved(place).intersection(grid.range());
                grid.stamp_part(from, (turn, place), part, mode)
            })
        })
    }
}

impl Transaction<'_, '_> {
    /// Stamps a `part` of the grid with `from`, whose turned frame starts at `place`.
    fn stamp_part(
        &mut self,
        from: &Grid,
        (turn, place): (Turn, Corner),
        part: Region,
        mode: Stamp,
    ) -> Result {
        let in_stamp = |region: Region| turn.back(region.moved((-place.0, -place.1)));
        let (mut strips, mut buffer) = (Strips::new(part), BlockBuffer::new());
        let block = buffer.block(self.layers().max(from.layers()));
        // Only blocks in which the stamp has cells can change, and those in which it may erase some.
        while let Some(changing) = strips.next(|strip, list| {
            let strip = strip.intersection(part);
            from.for_blocks(in_stamp(strip), &mut |corner, _| {
                let covered = turn.forward(region_of(corner)).moved(place);
                corners(covered.intersection(strip)).try_for_each(&mut *list)
            })?;
            let erased = if mode == Stamp::Copy { strip } else { Region::default() };
            self.for_blocks(erased, &mut |corner, _| list(corner))
        })? {
            for &corner in changing {
                let Region { row, column, .. } = in_stamp(region_of(corner));
                let layers = &mut block[..from.layers()];
                from.read_anywhere((row, column), layers);
                layers.iter_mut().for_each(|layer| block::orient(layer, turn.orientation));
                self.combine(corner, block::overlap(corner, part), &block[..self.layers()], mode)?;
            }
        }
        Ok(())
    }

    fn combine(
        &mut self,
        corner: Corner,
        (rows, mask): (Range<usize>, u64),
        new: &[Layer],
        mode: Stamp,
    ) -> Result {
        let mut buffer = BlockBuffer::new();
        let block = buffer.block(new.len());
        self.read(corner, rows.clone(), block);
        let (mut replaced, mut taken) = ([0; SIDE], [0; SIDE]);
        for row in rows.clone() {
            let (under, over) = (block::occupied(block, row), block::occupied(new, row));
            replaced[row] = mask & if mode == Stamp::Copy { u64::MAX } else { over };
            taken[row] = replaced[row] & if mode == Stamp::Xor { !under } else { u64::MAX };
        }
        for (old, new) in block.iter_mut().zip(new) {
            (0..SIDE).for_each(|row| old[row] = old[row] & !replaced[row] | new[row] & taken[row]);
        }
        self.write(corner, rows, block)
    }
}

/// Turning a frame so that its top-left cell is again at row 0 and column 0.
#[derive(Clone, Copy)]
struct Turn {
    orientation: Orientation,
    frame: (i64, i64),
}

impl Turn {
    fn forward(self, part: Region) -> Region {
        self.orientation.part(part, self.frame)
    }

    fn back(self, part: Region) -> Region {
        self.orientation.inverse().part(part, self.orientation.size(self.frame))
    }
}
