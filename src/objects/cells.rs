//! A pattern as a list of cells in reading order: by row, and then by column.

use crate::cells::block::{self, Corner};
use crate::cells::{Region, set_bits};
use crate::error::{Error, Result, require};
use crate::grid::Grid;
use crate::sys::memory::{push, reserve, reserved};

/// The row, column and state of a cell that is not dead.
pub type LiveCell = (i64, i64, u8);

/// The most cells that are looked at one by one: in a grid, and in all the phases of an orbit.
pub const MOST_LISTED_CELLS: usize = 1 << 24;
/// In word steps: about what it costs to list a cell and do something with it.
pub const CELL_COST: u64 = 64;

/// The cost of handling `cells` for one generation.
pub fn cost(cells: &[LiveCell]) -> u64 {
    CELL_COST * (cells.len() as u64 + 16)
}

/// Shows `look` the grid's cells that are unlike the background, which under B0 may be alive.
pub fn against_background<T>(grid: &Grid, look: impl FnOnce(&Grid) -> Result<T>) -> Result<T> {
    let inverse = grid.unlike_background(&mut |_| Ok(()))?;
    let grid = inverse.as_ref().unwrap_or(grid);
    require(grid.wide_population()? <= MOST_LISTED_CELLS as u128, Error::PatternTooLarge)?;
    look(grid)
}

/// A cell's place in reading order. One wide number is compared without a branch, which a pair is not.
#[inline]
pub fn order((row, column, _): LiveCell) -> i128 {
    (i128::from(row) << 64) + i128::from(column)
}

pub fn sort(cells: &mut [LiveCell]) {
    cells.sort_unstable_by_key(|&cell| order(cell));
}

pub fn extent(cells: &[LiveCell]) -> Region {
    let (Some(first), Some(last)) = (cells.first(), cells.last()) else { return Region::default() };
    let (left, right) = cells
        .iter()
        .fold((first.1, first.1), |(left, right), cell| (left.min(cell.1), right.max(cell.1)));
    Region::spanning(first.0..last.0 + 1, left..right + 1)
}

pub fn moved(cells: &[LiveCell], (down, right): Corner) -> impl ExactSizeIterator<Item = LiveCell> {
    cells.iter().map(move |&(row, column, state)| (row + down, column + right, state))
}

/// The rows and columns by which some cells must be moved to be the `others`, if any will do.
pub fn shift(cells: &[LiveCell], others: &[LiveCell]) -> Option<Corner> {
    let (from, to) = (cells.first()?, others.first().filter(|_| cells.len() == others.len())?);
    let shift = (to.0 - from.0, to.1 - from.1);
    moved(cells, shift).eq(others.iter().copied()).then_some(shift)
}

/// Adds to `list` those of some `cells` that lie in `region` once they are moved by `offset`.
pub fn add_within(
    list: &mut Vec<LiveCell>,
    cells: &[LiveCell],
    offset: Corner,
    region: Region,
) -> Result {
    let [top, bottom] = [region.row, region.rows().end]
        .map(|row| cells.partition_point(|cell| cell.0 + offset.0 < row));
    reserve(list, bottom - top)?;
    let columns = region.columns();
    list.extend(moved(&cells[top..bottom], offset).filter(|cell| columns.contains(&cell.1)));
    Ok(())
}

/// In how many places the states differ, once the cells `after` are moved by `offset`.
pub fn changes(before: &[LiveCell], after: &[LiveCell], offset: Corner) -> u64 {
    let (mut count, mut before) = (0, before.iter().peekable());
    for new in moved(after, offset) {
        while before.next_if(|old| (old.0, old.1) < (new.0, new.1)).is_some() {
            count += 1;
        }
        count += u64::from(before.next_if(|old| (old.0, old.1) == (new.0, new.1)) != Some(&new));
    }
    count + before.count() as u64
}

/// Lists a grid's cells that are unlike the background. They may take so many `bytes` at most,
/// together with the lists that will be made from them.
pub fn list_cells(grid: &Grid, bytes: usize) -> Result<Vec<LiveCell>> {
    against_background(grid, |grid| {
        let population = grid.population()? as usize;
        require(population * 5 * size_of::<LiveCell>() <= bytes, Error::NoMemory)?;
        let mut cells = reserved(population)?;
        grid.for_live_cells(|row, column, state| cells.push((row, column, state)))?;
        Ok(cells)
    })
}

/// Lists the cells of an open grid that lie in a `region`.
pub fn list_within(grid: &Grid, region: Region) -> Result<Vec<LiveCell>> {
    let mut cells = Vec::new();
    grid.for_blocks(region, &mut |(top, left), block| {
        let (rows, columns) = block::overlap((top, left), region);
        require(cells.len() <= MOST_LISTED_CELLS, Error::PatternTooLarge)?;
        for row in rows {
            for bit in set_bits(block::occupied(block, row) & columns) {
                let state = block::state_at(block, row, bit);
                push(&mut cells, (top + row as i64, left + bit as i64, state))?;
            }
        }
        Ok(())
    })?;
    sort(&mut cells);
    Ok(cells)
}
