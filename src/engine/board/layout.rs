//! Where each cell of a board lies in a buffer of 64-bit words.
//!
//! A *slice* is 16 rows of 64 columns, and is the unit that sleeps. Sixteen slices, one above the
//! other, make a *tile*, which is contiguous in memory and the unit of work. Tiles side by side make
//! a *band*. Only the last band may be short, and only the last column of tiles narrow.
//!
//! ```text
//!              64 columns                     in memory:
//!             +----------+----------+----+
//!     band 0  | slice 0  |          |    |    zeroes, which stand for what is past a dead edge
//!             | slice 1  |  tile    |    |    band 0: tile, tile, tile
//!             | ...      |          |    |    band 1: tile, tile, tile
//!             | slice 15 |          |    |
//!             +----------+----------+----+    a tile: layer 0's slices, layer 1's slices, ...
//!     band 1  |          |          |    |
//!             +----------+----------+----+
//! ```
//!
//! Bits that are not on the board are always zero.

use crate::cells::pack::Places;
use crate::error::{Error, Result};
use crate::kernel::slices::{self, ROWS};
use crate::sys::simd::MOST_LANES;
use core::ops::Range;

pub const TILE_SLICES: usize = 16;
pub const TILE_ROWS: usize = TILE_SLICES * ROWS;
/// A cache line between tiles, so that neighbours fall into different cache sets.
const PADDING: usize = MOST_LANES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile {
    pub band: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub m: usize,
    pub n: usize,
    pub layers: usize,
    pub bands: usize,
    /// The tiles in a band.
    pub columns: usize,
    /// The slices from the top of the board to the bottom.
    slices: usize,
    /// The words of zeroes that start a buffer.
    pub zeroes: usize,
    /// The words of a buffer.
    pub words: usize,
    order: &'static [u8; ROWS],
}

impl Layout {
    /// The layout of `m` x `n` cells of so many `layers`, for vectors of `lanes` words.
    #[inline]
    pub fn new((m, n): (usize, usize), layers: usize, lanes: usize) -> Result<Self> {
        let (slices, columns) =
            if m.min(n) == 0 { (0, 0) } else { (m.div_ceil(ROWS), n.div_ceil(64)) };
        let (bands, zeroes) = (slices.div_ceil(TILE_SLICES), slices.min(TILE_SLICES) * ROWS);
        let column_words = slices as u128 * (ROWS * layers) as u128 + (bands * PADDING) as u128;
        let words = isize::try_from(zeroes as u128 + column_words * columns as u128);
        let words = words.map_err(|_| Error::NoMemory)? as usize;
        Ok(Self {
            m,
            n,
            layers,
            bands,
            columns,
            slices,
            zeroes,
            words,
            order: slices::order(lanes),
        })
    }

    pub fn tile_count(&self) -> usize {
        self.bands * self.columns
    }

    pub fn slice_count(&self) -> usize {
        self.slices * self.columns
    }

    /// Every tile, in reading order.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        let columns = self.columns as u32;
        (0..self.bands as u32)
            .flat_map(move |band| (0..columns).map(move |column| Tile { band, column }))
    }

    #[inline(always)]
    pub fn index(&self, tile: Tile) -> usize {
        tile.band as usize * self.columns + tile.column as usize
    }

    /// The slices in each tile of `band`.
    #[inline(always)]
    pub fn band_slices(&self, band: usize) -> usize {
        TILE_SLICES.min(self.slices - band * TILE_SLICES)
    }

    /// A bit for each slice of `tile`.
    #[inline(always)]
    pub fn all_slices(&self, tile: Tile) -> u16 {
        u16::MAX >> (TILE_SLICES - self.band_slices(tile.band as usize))
    }

    #[inline(always)]
    pub fn band_rows(&self, band: usize) -> usize {
        TILE_ROWS.min(self.m - band * TILE_ROWS)
    }

    /// The columns in the last tile of a band.
    #[inline(always)]
    pub fn last_width(&self) -> usize {
        self.n - (self.columns - 1) * 64
    }

    /// The rows in the board's last slice.
    #[inline(always)]
    pub fn last_height(&self) -> usize {
        self.m - (self.slices - 1) * ROWS
    }

    /// The word of a tile's layer that holds its `row`.
    #[inline(always)]
    pub fn word_of_row(&self, row: usize) -> usize {
        row - row % ROWS + usize::from(self.order[row % ROWS])
    }

    /// Where `band` starts, and where its packed rows lie from there.
    #[inline(always)]
    pub fn band(&self, band: usize) -> (usize, Places<'static>) {
        let (start, layer) =
            (self.zeroes + band * self.band_words(), self.band_slices(band) * ROWS);
        (start, Places { row: 1, word: self.layers * layer + PADDING, layer, order: self.order })
    }

    /// The words of a band that is not short.
    #[inline(always)]
    pub fn band_words(&self) -> usize {
        self.columns * (self.layers * TILE_ROWS + PADDING)
    }

    /// The words of all of a tile's layers.
    #[inline(always)]
    pub fn tile_words(&self, tile: Tile) -> Range<usize> {
        let (band, places) = self.band(tile.band as usize);
        let start = band + tile.column as usize * places.word;
        start..start + self.layers * places.layer
    }
}

/// The place before `index`, itself and the place after, in a row or ring of `count`.
#[inline(always)]
pub fn neighbours(index: usize, count: usize, wraps: bool) -> [Option<usize>; 3] {
    let before = index.checked_sub(1).or(wraps.then_some(count - 1));
    let after = if index + 1 < count { Some(index + 1) } else { wraps.then_some(0) };
    [before, Some(index), after]
}
