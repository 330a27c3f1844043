//! A pattern's *envelope*, which is every place where a cell has lived, and cutting that into
//! groups that lie apart.

use super::kind::{CELL_COST, LiveCell};
use crate::cells::block::{self, Corner, Layer, SIDE, corner_of};
use crate::cells::{low_bits, set_bits};
use crate::error::{Error, Result};
use crate::grid::{Grid, Transaction};
use crate::sys::memory::{Map, push};

/// Takes a place round a torus. Elsewhere it stays.
pub fn wrapped(grid: &Grid, (row, column): Corner) -> Corner {
    let frame = grid.frame();
    if grid.options().wraps() {
        (row.rem_euclid(frame.m), column.rem_euclid(frame.n))
    } else {
        (row, column)
    }
}

/// A bit for each place, in blocks.
#[derive(Default)]
pub struct Envelope(Map<Corner, Layer>);

impl Envelope {
    fn block(&mut self, corner: Corner) -> Result<&mut Layer> {
        self.0.try_reserve(1).map_err(|_| Error::NoMemory)?;
        Ok(self.0.entry(corner).or_insert_with(|| [0; SIDE]))
    }

    pub fn add_cell(&mut self, &(row, column, _): &LiveCell) -> Result {
        self.block(corner_of(row, column))?[row as usize % SIDE] |= 1 << (column as usize % SIDE);
        Ok(())
    }

    /// Adds the cells that are not dead.
    pub fn add_grid(&mut self, grid: &Grid) -> Result {
        grid.for_blocks(grid.range(), &mut |corner, cells| {
            let rows = self.block(corner)?.iter_mut().zip(block::flatten(cells));
            rows.for_each(|(envelope, cells)| *envelope |= *cells);
            Ok(())
        })
    }

    /// The most bytes that it and an envelope of the first generation take while they grow.
    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<(Corner, Layer)>() * 5
    }

    pub fn count(&self) -> usize {
        self.0.values().flatten().map(|row| row.count_ones() as usize).sum()
    }
}

/// An envelope that is being cut into groups.
pub struct Groups<'a> {
    left: Envelope,
    /// The cells that are to be grouped, in reading order, and their places.
    cells: &'a [LiveCell],
    places: Envelope,
    /// How near two places must be to be joined, in rows and in columns.
    reach: i64,
    waiting: Vec<Corner>,
}

impl<'a> Groups<'a> {
    pub fn new(mut envelope: Envelope, cells: &'a [LiveCell], reach: i64) -> Result<Self> {
        let mut places = Envelope::default();
        cells.iter().try_for_each(|cell| envelope.add_cell(cell).and(places.add_cell(cell)))?;
        Ok(Self { left: envelope, cells, places, reach, waiting: Vec::new() })
    }

    /// Replaces `group` with the cells that are joined to `start`, in reading order: none if they
    /// have been taken. Across a torus's seam they keep their distances, and so may lie off the board.
    pub fn take(
        &mut self,
        grid: &mut Transaction,
        start: Corner,
        group: &mut Vec<LiveCell>,
    ) -> Result {
        group.clear();
        self.take_run(grid, start, 1, group)?;
        while let Some((row, column)) = self.waiting.pop() {
            for row in row - self.reach..=row + self.reach {
                self.take_run(grid, (row, column - self.reach), 2 * self.reach + 1, group)?;
            }
            grid.spend(self.reach as u64 * CELL_COST)?;
        }
        group.sort_unstable();
        Ok(())
    }

    /// Takes the places that are left among so many `columns` of one row.
    fn take_run(
        &mut self,
        grid: &Grid,
        (row, first): Corner,
        columns: i64,
        group: &mut Vec<LiveCell>,
    ) -> Result {
        let mut column = first;
        while column < first + columns {
            let (y, x) = wrapped(grid, (row, column));
            let (corner, at, shift) = (corner_of(y, x), y as usize % SIDE, x as usize % SIDE);
            let to_seam = if grid.options().wraps() { grid.frame().n - x } else { columns };
            let width = (first + columns - column).min((SIDE - shift) as i64).min(to_seam);
            if let Some(rows) = self.left.0.get_mut(&corner) {
                let taken = rows[at] >> shift & low_bits(width as usize);
                rows[at] ^= taken << shift;
                for bit in set_bits(taken) {
                    let along = bit as i64;
                    push(&mut self.waiting, (row, column + along))?;
                    if self
                        .places
                        .0
                        .get(&corner)
                        .is_some_and(|rows| rows[at] >> (shift + bit) & 1 != 0)
                    {
                        let index =
                            self.cells.partition_point(|cell| (cell.0, cell.1) < (y, x + along));
                        push(group, (row, column + along, self.cells[index].2))?;
                    }
                }
            }
            column += width;
        }
        Ok(())
    }
}
