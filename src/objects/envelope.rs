//! A pattern's *envelope*: every place where a cell has lived during some generations.
//!
//! Cells that are three or more apart have no neighbour in common. So the pieces of an envelope that
//! lie so far apart have evolved as they would alone, for as long as they were watched.

use super::cells::{CELL_COST, LiveCell, MOST_LISTED_CELLS, against_background};
use super::orbit::Orbits;
use crate::cells::block::{self, Corner, Layer, SIDE};
use crate::cells::set_bits;
use crate::error::{Error, Result, require};
use crate::grid::Transaction;
use crate::sys::memory::{Map, reserved};

/// A bit for each place, in blocks.
pub struct Envelope(Map<Corner, Layer>);

impl Envelope {
    /// Runs a grid for so many `generations`. The envelope has the first and the last too.
    pub fn watch(grid: &mut Transaction, generations: u64, orbits: &Orbits) -> Result<Self> {
        let mut blocks = Map::default();
        for generation in 0..=generations {
            grid.advance((generation > 0).into())?;
            against_background(grid, |grid| {
                grid.for_blocks(grid.range(), &mut |corner, cells| {
                    blocks.try_reserve(1).map_err(|_| Error::NoMemory)?;
                    let rows: &mut Layer = blocks.entry(corner).or_insert_with(|| [0; SIDE]);
                    rows.iter_mut().zip(block::flatten(cells)).for_each(|(all, now)| *all |= *now);
                    Ok(())
                })
            })?;
            // While the map grows, it has its old table as well.
            orbits.afford(blocks.len() * size_of::<(Corner, Layer)>() * 4)?;
            grid.spend(CELL_COST * (grid.population()? + 64))?;
        }
        Ok(Self(blocks))
    }

    /// Lists its places with the states that some `cells` in it give them. The rest have state 0.
    pub fn with(&self, cells: &[LiveCell], orbits: &Orbits) -> Result<Vec<LiveCell>> {
        let count = self.0.values().flatten().map(|row| row.count_ones() as usize).sum::<usize>();
        require(count <= 2 * MOST_LISTED_CELLS, Error::PatternTooLarge)?;
        orbits.afford(count * 3 * size_of::<LiveCell>())?;
        let mut places = reserved(count)?;
        for (&(top, left), rows) in &self.0 {
            for (row, &bits) in (top..).zip(rows) {
                places.extend(set_bits(bits).map(|bit| (row, left + bit as i64, 0)));
            }
        }
        places.sort_unstable();
        let mut cells = cells.iter().peekable();
        for place in &mut places {
            *place = *cells.next_if(|cell| (cell.0, cell.1) == (place.0, place.1)).unwrap_or(place);
        }
        Ok(places)
    }
}
