//! Copying one grid onto another.

use super::{FARTHEST, Grid};
use crate::cells::block::{self, Corner, Layer, Room, SIDE, corners, region_of};
use crate::cells::{Orientation, Region};
use crate::error::{Error, Result, require};
use crate::sys::memory::push;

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

impl Grid {
    /// [`Self::stamp`] as it is, with [`Stamp::Copy`]. It must fit even on a torus.
    pub fn paste(&mut self, row: i64, column: i64, from: &Self) -> Result {
        self.stamp_wrapping(row, column, from, Orientation::default(), Stamp::Copy, false)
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
        self.stamp_wrapping(row, column, from, orientation, mode, self.options.wraps())
    }

    fn stamp_wrapping(
        &mut self,
        row: i64,
        column: i64,
        from: &Self,
        orientation: Orientation,
        mode: Stamp,
        wraps: bool,
    ) -> Result {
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
        from.check_states(self.options.rule.states())?;
        from.check_spelling_out(source)?;
        if mode == Stamp::Copy {
            self.check_spelling_out(target)?;
        }

        // What crosses a torus's seams comes back in up to three more places.
        let places = [(row, column), (row - m, column), (row, column - n), (row - m, column - n)];
        let part_at = |place: Corner| turned.moved(place).intersection(self.range());
        let (mut work, offset, from_offset) = (Vec::new(), self.offset(), from.offset());
        for place in
            places.into_iter().take(if wraps { 4 } else { 1 }).filter(|&at| !part_at(at).is_empty())
        {
            let part = part_at(place);
            from.for_blocks(source, &mut |(row, column)| {
                let block = region_of((row - from_offset.0, column - from_offset.1));
                let covered = turn.forward(block).moved(place).intersection(part);
                corners(covered.moved(offset))
                    .try_for_each(|corner| push(&mut work, (place, corner)))
            })?;
            if mode == Stamp::Copy {
                self.for_blocks(part, &mut |corner| push(&mut work, (place, corner)))?;
            }
        }
        work.sort_unstable();
        work.dedup();

        let (range, mut room) = (self.range(), Room::new());
        let block = room.block(self.layers().max(from.layers()));
        self.edit(|grid| {
            for (place, corner) in work {
                let wanted = region_of(corner).moved((-offset.0 - place.0, -offset.1 - place.1));
                let Region { row, column, .. } = turn.back(wanted);
                from.read_anywhere((row, column), &mut block[..from.layers()]);
                block[..from.layers()]
                    .iter_mut()
                    .for_each(|layer| block::orient(layer, orientation));
                let part = turned.moved(place).intersection(range).moved(offset);
                grid.combine(corner, block::overlap(corner, part), &block[..grid.layers()], mode)?;
            }
            Ok(())
        })
    }

    fn combine(
        &mut self,
        corner: Corner,
        (rows, mask): (core::ops::Range<usize>, u64),
        new: &[Layer],
        mode: Stamp,
    ) -> Result {
        let mut room = Room::new();
        let block = room.block(new.len());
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
