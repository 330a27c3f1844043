//! The geometry of tiles, and of their parts.
//!
//! A tile is 128 rows of 24 columns. Each row is stored in the middle of 32 bits, which leaves room for
//! a halo of four columns on each side. Four rows are a *quad*, which is what sleeps or wakes. Eight
//! quads are a *sector*, which is what is in use or not.
//!
//! The *window* of any of these is its cells with a halo of four all round. That decides the cells four
//! generations later.

use crate::cells::Region;
use crate::cells::block::Corner;
use core::ops::Range;

/// The width of a halo, the rows of a quad, and the generations of a step.
pub const HALO: usize = 4;
pub const COLUMNS: i64 = 24;
pub const ROWS: i64 = (QUADS as usize * HALO) as i64;
/// Those of a tile, and of a sector.
pub const QUADS: u32 = Quads::BITS;
pub const SECTOR: u32 = 8;

/// The bits of a row that are not halo.
pub const OWN_COLUMNS: u32 = ((1 << COLUMNS) - 1) << HALO;

/// One layer of four rows. Bit `c` of a row is column `c` of its window.
pub type Quad = [u32; HALO];

/// A bit for each quad of a tile, from the top.
pub type Quads = u32;

#[derive(Clone, Copy)]
pub enum Side {
    North,
    East,
    South,
    West,
}

/// How far the corner of the neighbour on each [`Side`] is.
pub const OFFSETS: [Corner; 4] = [(-ROWS, 0), (0, COLUMNS), (ROWS, 0), (0, -COLUMNS)];

#[derive(Clone, Copy, Default)]
pub struct SparseTile {
    /// Its top-left cell.
    pub corner: Corner,
    /// Their indices, by [`Side`].
    pub neighbours: [u32; 4],
    /// Whole sectors. The window of any other has no cell.
    pub used: Quads,
    /// Those that may change in the next step.
    pub awake: Quads,
}

/// Some quads of the tile at an index.
#[derive(Clone, Copy)]
pub struct Patch {
    pub tile: u32,
    pub quads: core::range::Range<u32>,
}

impl Patch {
    pub fn new(tile: u32, quads: Range<u32>) -> Self {
        Self { tile, quads: quads.into() }
    }

    /// Each sector that has one of some `quads` of a `tile`.
    #[inline]
    pub fn sectors(tile: u32, mut quads: Quads) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let first = quads.lowest_one()? / SECTOR * SECTOR;
            let sector = Self::new(tile, first..first + SECTOR);
            quads &= !sector.mask();
            Some(sector)
        })
    }

    #[inline]
    pub fn mask(self) -> Quads {
        Quads::MAX >> (QUADS - (self.quads.end - self.quads.start)) << self.quads.start
    }
}

impl SparseTile {
    /// The cells of some of its `quads`.
    #[inline]
    pub fn area(&self, quads: Range<u32>) -> Region {
        let [top, bottom] =
            [quads.start, quads.end].map(|quad| self.corner.0 + i64::from(quad) * HALO as i64);
        Region::new(top, self.corner.1, bottom - top, COLUMNS)
    }
}

/// The corners of the tiles that meet a `region`. Row 0 is halfway down one, since that is where most
/// patterns start.
pub fn corners_meeting(region: Region) -> impl Iterator<Item = Corner> {
    let top = region.row - (region.row + ROWS / 2).rem_euclid(ROWS);
    let columns = region.column - region.column.rem_euclid(COLUMNS)..region.columns().end;
    let rows = (top..region.rows().end).step_by(ROWS as usize);
    rows.flat_map(move |row| {
        columns.clone().step_by(COLUMNS as usize).map(move |column| (row, column))
    })
}
