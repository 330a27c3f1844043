//! Copying one grid onto another, or a part of one out.

use super::blocks::Strips;
use super::{Grid, Progress, Transaction};
use crate::cells::block::{self, BlockBuffer, Corner, Layer, SIDE, corners, region_of};
use crate::cells::{Orientation, Region};
use crate::engine::{FARTHEST, PLANE};
use crate::error::{Error, Result, require};
use crate::rule::{Edges, Options};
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
    /// Under the stamp's frame, a cell lives on only if the stamp's is not dead.
    And,
    /// The stamp's cells that are not dead kill those under them.
    Erase,
}

impl Stamp {
    /// In the order of their numbers in C.
    pub(crate) const ALL: [Self; 5] = [Self::Copy, Self::Or, Self::Xor, Self::And, Self::Erase];

    /// Whether the stamp's dead cells kill those under them.
    fn is_opaque(self) -> bool {
        matches!(self, Self::Copy | Self::And)
    }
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

    /// A new open grid of a `region`'s cells, with this one's rule, generation and memory limit. The
    /// region is its frame, and its cells keep their coordinates in a file.
    ///
    /// On a torus the region wraps round, but may not be larger. With dead edges it must fit.
    ///
    /// ```
    /// let corner = life::Grid::parse("bo$2bo$3o!")?.crop(life::Region::new(1, 1, 2, 2))?;
    /// assert_eq!((corner.population()?, corner.origin()), (3, (1, 1)));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn crop(&self, region: Region) -> Result<Self> {
        self.crop_watched(region, &mut Progress::none())
    }

    pub(crate) fn crop_watched(&self, mut region: Region, progress: &mut Progress) -> Result<Self> {
        require(region.m >= 0 && region.n >= 0, Error::NegativeSize)?;
        let Region { m, n, .. } = self.frame();
        let wraps = self.options.wraps() && m > 0 && n > 0;
        if wraps {
            (region.row, region.column) = (region.row.rem_euclid(m), region.column.rem_euclid(n));
        }
        let fits =
            if wraps { region.m <= m && region.n <= n } else { self.range().contains(region) };
        require(fits, Error::OutOfBounds)?;
        let origin = (self.origin.0 + region.row, self.origin.1 + region.column);
        require(PLANE.contains(Region::new(origin.0, origin.1, 1, 1)), Error::OutOfBounds)?;
        self.check_spelling_out(region, &mut progress.showing(self))?;

        let side = |length: i64| usize::try_from(length).unwrap_or(usize::MAX);
        let options = Options { edges: Edges::Open, ..self.options };
        let mut copy =
            Self::on(self.plan.cpu, (side(region.m), side(region.n)), &options, self.memory_limit)?;
        copy.start_at(self.generation, origin);
        let turn = Turn { orientation: Orientation::default(), frame: (m, n) };
        copy.edit(true, progress, |copy| {
            [(0, 0), (m, 0), (0, n), (m, n)][..if wraps { 4 } else { 1 }].iter().try_for_each(
                |lap| {
                    let place = (lap.0 - region.row, lap.1 - region.column);
                    let part = copy.frame().intersection(self.range().moved(place));
                    copy.stamp_part(self, (turn, place), part, Stamp::Or)
                },
            )
        })?;
        Ok(copy)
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
        let source =
            if from.is_open() && mode != Stamp::And { frame.union(from.extent()?) } else { frame };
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
        if mode.is_opaque() {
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
            let erased = if mode.is_opaque() { strip } else { Region::default() };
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
        // The mode is turned into masks first, so that the loop does not branch.
        let all = |is_so: bool| if is_so { mask } else { 0 };
        let (dead_replaces, live_replaces) = (all(mode.is_opaque()), all(mode != Stamp::And));
        let takes_on_dead = all(matches!(mode, Stamp::Copy | Stamp::Or | Stamp::Xor));
        let takes_on_live = all(matches!(mode, Stamp::Copy | Stamp::Or));
        let (mut under, mut over) = ([0; SIDE], [0; SIDE]);
        for (old, new) in block.iter().zip(new) {
            (0..SIDE).for_each(|row| {
                (under[row], over[row]) = (under[row] | old[row], over[row] | new[row])
            });
        }
        for (old, new) in block.iter_mut().zip(new) {
            for row in 0..SIDE {
                let replaced = over[row] & live_replaces | !over[row] & dead_replaces;
                let taken = under[row] & takes_on_live | !under[row] & takes_on_dead;
                old[row] = old[row] & !replaced | new[row] & replaced & taken;
            }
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
