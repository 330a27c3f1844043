//! What a pickle holds of a grid, besides its shape and options.
//!
//! A grid's answers depend on its past, so the cells are saved as the last edit left them as well as
//! now. An open grid's are macrocell text. A board's are its blocks that are not empty, each as
//! little-endian words: its row, its column, and then its layers.

use crate::cells::block::{self, BlockBuffer, corner_of};
use crate::engine::At;
use crate::engine::cycle::Repeat;
use crate::error::require;
use crate::pattern::Writer;
use crate::sys::memory::reserve;
use crate::sys::pace::{BLOCK_COST, Spend};
use crate::{Cycle, Edges, Error, Format, Grid, ParseOptions, Region, Result};

/// A generation's number, and its cells.
pub type Generation<Cells> = (u64, Cells);

/// The period and start that `settle` has found, and a period that is known with the time from which
/// it holds.
pub type Findings = [Option<(u64, u64)>; 2];

/// The last edit if the grid has been run since, the present, and what is known of its cycle.
pub type State<Cells> = (Option<Generation<Cells>>, Generation<Cells>, Findings);

pub fn dump(grid: &Grid, spend: Spend) -> Result<State<Vec<u8>>> {
    let history = &grid.history;
    let start = history.start.as_ref().filter(|_| history.edited < grid.generation());
    let past = start.map(|start| cells(grid, Some(start), spend)).transpose()?;
    let findings = [
        history.cycle.map(|cycle| (cycle.period, cycle.start)),
        history.detector.repeat().map(|repeat| (repeat.period, repeat.from)),
    ];
    let present = (grid.generation(), cells(grid, grid.at(), spend)?);
    Ok((past.map(|cells| (history.edited, cells)), present, findings))
}

fn cells(grid: &Grid, at: At, spend: Spend) -> Result<Vec<u8>> {
    if grid.is_open() {
        return Writer::new(grid, Format::Macrocell, spend)?.at(at).into_text(spend);
    }
    let mut bytes = Vec::new();
    grid.engine.for_blocks(at, grid.frame(), &mut |(row, column), block| {
        reserve(&mut bytes, 16 + size_of_val(block))?;
        bytes.extend([row, column].into_iter().flat_map(i64::to_le_bytes));
        bytes.extend(block.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
        spend(BLOCK_COST)
    })?;
    Ok(bytes)
}

/// Gives a new, empty `grid` the state of one like it.
pub fn load(grid: &mut Grid, (past, (generation, cells), [cycle, repeat]): State<&[u8]>) -> Result {
    let (edited, first) = past.unwrap_or((generation, cells));
    let has_periods = cycle.iter().chain(&repeat).all(|&(period, _)| period > 0);
    require(edited <= generation && has_periods, Error::BadPattern)?;
    require(cycle.is_none_or(|(_, start)| start >= edited), Error::BadPattern)?;
    put(grid, first)?;
    grid.start_at(edited, grid.origin());
    if past.is_some() {
        grid.history.start = Some(grid.engine.snapshot()?);
        put(grid, cells)?;
        grid.generation = generation;
    }
    grid.history.cycle = cycle.map(|(period, start)| Cycle { period, start });
    if let Some((period, from)) = repeat {
        grid.history.detector.found(Repeat { period, from });
    }
    Ok(())
}

/// Replaces the engine's cells, without that counting as an edit.
fn put(grid: &mut Grid, cells: &[u8]) -> Result {
    if grid.is_open() {
        let options =
            ParseOptions { size: Some(grid.size()), edges: Some(Edges::Open), rule: None };
        let parsed = Grid::parse_with(cells, &options)?;
        grid.origin = parsed.origin();
        return grid.engine.load(&*parsed.engine, None, &mut |_| Ok(()));
    }
    grid.engine.clear();
    let mut buffer = BlockBuffer::new();
    let block = buffer.block(grid.layers());
    let records = cells.chunks_exact(16 + size_of_val(block));
    require(records.remainder().is_empty(), Error::BadPattern)?;
    for record in records {
        let mut words = record.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        let [row, column] = [(); 2].map(|()| words.next().unwrap_or_default() as i64);
        let is_on_board = grid.frame().contains(Region::new(row, column, 1, 1));
        require(is_on_board && corner_of(row, column) == (row, column), Error::BadPattern)?;
        let (rows, mask) = block::overlap((row, column), grid.frame());
        block.as_flattened_mut().iter_mut().zip(words).for_each(|(to, word)| *to = word & mask);
        grid.engine.write((row, column), rows, block)?;
    }
    Ok(())
}
