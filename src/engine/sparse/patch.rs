//! Reading a field's cells one by one, and counting them.

use super::field::Field;
use super::step::with_halo;
use super::tile::{HALO, Patch, QUADS, Quad, SECTOR};
use crate::cells::block::state_of;
use crate::cells::{Region, set_bits};
use crate::error::Result;
use crate::sys::simd::baseline;

impl Field {
    #[inline]
    pub fn area(&self, patch: Patch) -> Region {
        self.tiles[patch.tile as usize].area(patch.quads.into())
    }

    /// One `layer` of a `sector`.
    #[inline(always)]
    fn quads(&self, sector: Patch, layer: usize) -> &[Quad] {
        &self.layer(sector.tile, layer)[sector.quads.start as usize..][..SECTOR as usize]
    }

    /// A bit for each cell of a `sector` that is not dead.
    #[inline(always)]
    fn occupied(&self, sector: Patch) -> [Quad; SECTOR as usize] {
        let mut all = [Quad::default(); _];
        for layer in 0..self.layers {
            add(&mut all, self.quads(sector, layer));
        }
        all
    }

    /// That of the tile at `index`.
    #[inline(always)]
    pub fn population(&self, index: u32) -> u32 {
        let mut all = 0;
        for sector in self.sectors(index) {
            // Counting them where they lie is twice as quick.
            all += match self.layers {
                1 => count(self.quads(sector, 0)),
                _ => count(&self.occupied(sector)),
            };
        }
        all
    }

    /// Visits the row, column and state of each of its cells that is not dead, in reading order.
    #[inline]
    pub fn for_cells(&self, index: u32, mut visit: impl FnMut((i64, i64, u8)) -> Result) -> Result {
        self.sectors(index)
            .try_for_each(|sector| self.for_cells_of(sector, 0, &self.occupied(sector), &mut visit))
    }

    /// The cells that are not dead in the window of a `patch`, which is no larger than a sector.
    #[inline(always)]
    fn window(&self, patch: Patch) -> [Quad; SECTOR as usize + 2] {
        let mut window = [Quad::default(); _];
        for layer in 0..self.layers {
            for (all, quad) in
                window.iter_mut().zip(patch.quads.start as i32 - 1..patch.quads.end as i32 + 1)
            {
                add(core::slice::from_mut(all), &[self.quad(patch.tile, quad, layer)]);
            }
        }
        window
    }

    #[inline(always)]
    pub fn window_population(&self, patch: Patch) -> u32 {
        count(&self.window(patch))
    }

    /// [`Self::for_cells`] for the window of a `patch`.
    pub fn for_cells_in_window(
        &self,
        patch: Patch,
        visit: impl FnMut((i64, i64, u8)) -> Result,
    ) -> Result {
        self.for_cells_of(patch, 1, &self.window(patch), visit)
    }

    /// One `layer` of a `quad` of a `tile`, with its halo columns. It may be just above or below the tile.
    #[inline(always)]
    fn quad(&self, tile: u32, quad: i32, layer: usize) -> Quad {
        let [north, _, south, _] = self.tiles[tile as usize].neighbours;
        let own = if quad < 0 {
            north
        } else if quad as u32 == QUADS {
            south
        } else {
            tile
        };
        let [_, east, _, west] = self.tiles[own as usize].neighbours;
        let cells = |index: u32| &self.layer(index, layer)[quad as usize % QUADS as usize];
        *with_halo(baseline(), [cells(own), cells(west), cells(east)])
    }

    /// Visits the cells that are `occupied`, in quads that start so many `above` a `patch`.
    #[inline(always)]
    fn for_cells_of(
        &self,
        patch: Patch,
        above: i32,
        occupied: &[Quad],
        mut visit: impl FnMut((i64, i64, u8)) -> Result,
    ) -> Result {
        let (rows, first) = (occupied.as_flattened(), patch.quads.start as i32 - above);
        let (top, left) = self.tiles[patch.tile as usize].corner;
        let (top, left) = (top + i64::from(first) * HALO as i64, left - HALO as i64);
        for row in set_bits((0..rows.len()).map(|row| u64::from(rows[row] != 0) << row).sum()) {
            for column in set_bits(rows[row].into()) {
                let word = |layer| {
                    self.quad(patch.tile, first + (row / HALO) as i32, layer)[row % HALO].into()
                };
                let state =
                    if self.layers == 1 { 1 } else { state_of((0..self.layers).map(word), column) };
                visit((top + row as i64, left + column as i64, state))?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn add(all: &mut [Quad], more: &[Quad]) {
    all.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(all, row)| *all |= row);
}

#[inline(always)]
fn count(quads: &[Quad]) -> u32 {
    let pairs = quads.as_flattened().as_chunks().0;
    pairs
        .iter()
        .map(|&[upper, lower]| (u64::from(upper) | u64::from(lower) << 32).count_ones())
        .sum()
}
