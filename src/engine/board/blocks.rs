//! A board as blocks of cells. Whatever visits them all looks only at tiles that have been used.

use super::Board;
use super::layout::{TILE_ROWS, Tile};
use crate::cells::Region;
use crate::cells::block::{self, BlockBuffer, Corner, Layer, SIDE, region_of};
use crate::engine::{At, BlockVisitor};
use crate::error::Result;
use crate::kernel::slices::{self, ROWS};
use crate::sys::simd::{MOST_LANES, prefetch, vectorize, vectors};
use core::ops::Range;
use fearless_simd::SimdBase;

/// The tile of a block that is on the board, and the block's first row in it.
fn locate((row, column): Corner) -> (Tile, usize) {
    let (row, column) = (row as usize, column as usize);
    (Tile { band: (row / TILE_ROWS) as u32, column: (column / SIDE) as u32 }, row % TILE_ROWS)
}

impl Board {
    fn whole(&self) -> Region {
        Region::sized((self.tiles.layout.m, self.tiles.layout.n))
    }

    pub(super) fn read_block(
        &self,
        at: At,
        corner: Corner,
        rows: Range<usize>,
        block: &mut [Layer],
    ) {
        let ((tile, top), layout) = (locate(corner), &self.tiles.layout);
        if corner.0 as u64 >= layout.m as u64 || corner.1 as u64 >= layout.n as u64 {
            return block.fill([0; SIDE]);
        }
        let height = layout.band_slices(tile.band as usize) * ROWS;
        // Reading an unused tile's pages would make the system map them.
        let held = if self.sleep.state(tile).used { height - top } else { 0 };
        let (first, end) = (rows.start / ROWS, rows.end.div_ceil(ROWS));
        let (words, filled) = (self.tile_at(at, tile), (held / ROWS).clamp(first, end));
        for (index, layer) in block.iter_mut().enumerate() {
            let (rows, beyond) = layer.as_chunks_mut().0[first..end].split_at_mut(filled - first);
            let slices = words[index * height + top..].as_chunks().0.get(first..filled);
            slices::put_in_order(self.tiles.cpu, slices.unwrap_or_default(), rows);
            if !beyond.is_empty() {
                beyond.fill([0; ROWS]);
            }
        }
    }

    pub(super) fn write_block(
        &mut self,
        corner: Corner,
        rows: Range<usize>,
        block: &[Layer],
    ) -> bool {
        let ((tile, top), layout) = (locate(corner), self.tiles.layout);
        let height = layout.band_slices(tile.band as usize) * ROWS;
        let rows = rows.start..rows.end.min(height - top);
        if !self.sleep.state(tile).used && block.iter().all(|layer| is_zero(&layer[rows.clone()])) {
            return false;
        }
        self.save(tile);
        let mut edited = 0;
        for (layer, words) in block.iter().zip(self.tiles.tile_mut(tile).chunks_exact_mut(height)) {
            for row in rows.clone() {
                let old = core::mem::replace(&mut words[layout.word_of_row(top + row)], layer[row]);
                edited |= u16::from(old != layer[row]) << ((top + row) / ROWS);
            }
        }
        if edited != 0 {
            self.sleep.edit(tile, edited);
        }
        edited != 0
    }

    pub(super) fn visit_blocks(&self, at: At, region: Region, visit: BlockVisitor) -> Result {
        let mut buffer = BlockBuffer::new();
        let block = buffer.block(self.tiles.layout.layers);
        self.for_corners(at, region, |corner| {
            self.read_block(at, corner, 0..SIDE, block);
            visit(corner, block)
        })
    }

    /// Visits the corner of each block that meets `region` and is not empty.
    fn for_corners(
        &self,
        at: At,
        region: Region,
        mut visit: impl FnMut(Corner) -> Result,
    ) -> Result {
        let (layout, region) = (&self.tiles.layout, region.intersection(self.whole()));
        let mut look = |corner: Corner| {
            let (tile, top) = locate(corner);
            let words = self.tile_at(at, tile);
            // A visitor that is quick would otherwise wait for each block to come from memory.
            let ahead = words.as_ptr_range().end.wrapping_add(MOST_LANES + top);
            (0..SIDE).step_by(MOST_LANES).for_each(|row| prefetch(ahead.wrapping_add(row)));
            let layers = words.chunks_exact(layout.band_slices(tile.band as usize) * ROWS);
            let mut rows = layers.map(|words| &words[top..words.len().min(top + SIDE)]);
            if self.sleep.state(tile).used && !rows.all(is_zero) { visit(corner) } else { Ok(()) }
        };
        if region.area() < self.sleep.used.len() as u128 * (TILE_ROWS * SIDE) as u128 {
            return block::corners(region).try_for_each(look);
        }
        for tile in &self.sleep.used {
            let (top, left) = (tile.band as usize * TILE_ROWS, tile.column as usize * SIDE);
            let rows = (top..top + layout.band_rows(tile.band as usize)).step_by(SIDE);
            let corners = rows.map(|row| (row as i64, left as i64));
            corners.filter(|&corner| region.meets(region_of(corner))).try_for_each(&mut look)?;
        }
        Ok(())
    }

    /// How many cells are not dead.
    pub fn count(&self, at: At) -> u64 {
        vectorize!(self.tiles.cpu, |zero| {
            let mut counts = zero;
            for &tile in &self.sleep.used {
                let tile = vectors(zero, self.tile_at(at, tile));
                counts += block::count_by_lane(zero, tile, self.tiles.layout.layers, !zero);
            }
            counts.reduce_sum()
        })
    }

    /// The smallest rectangle around the cells that are not dead.
    pub(super) fn bound(&self, at: At) -> Result<Region> {
        let (mut extent, mut buffer) = (Region::default(), BlockBuffer::new());
        let block = buffer.block(self.tiles.layout.layers);
        self.for_corners(at, self.whole(), |corner| {
            if !extent.contains(region_of(corner)) {
                self.read_block(at, corner, 0..SIDE, block);
                extent = extent.union(block::extent(block).moved(corner));
            }
            Ok(())
        })?;
        Ok(extent)
    }
}

fn is_zero(words: &[u64]) -> bool {
    let (runs, rest) = words.as_chunks::<16>();
    runs.iter().all(|words| words.iter().fold(0, |any, word| any | word) == 0)
        && rest.iter().all(|&word| word == 0)
}
