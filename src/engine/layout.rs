//! Where each cell of a board lies in a plane of 64-bit words.
//!
//! A board is cut into *strips* 64 columns wide, and strips into *slices* of 16 rows, one word a
//! row. A slice is the unit that sleeps. Sixteen slices make a *tile*, which is contiguous and the
//! unit of work; tiles side by side make a *band*. Within a slice the rows are dealt across its
//! vectors like cards, so that the row below is nearly always the same lane of the next vector.
//!
//! Strips would pad a thin board to many times its size. So it is a *ribbon* instead: a single
//! strip that runs along the long side, whose slices are 1,024 cells long and hold 16 words for
//! each line across the short side.

use crate::error::{Error, Result};
use crate::rect::Rect;
use core::ops::Range;

pub const TILE_SLICES: usize = 16;
/// The words of a strip's slice, and of each line of a ribbon's.
pub const SLICE_WORDS: usize = 16;
/// Between the tiles of strips, so that neighbours fall into different cache sets.
const PADDING: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Strips,
    /// A ribbon whose lines are the board's rows.
    Wide,
    /// A ribbon whose lines are the board's columns.
    Tall,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile {
    pub band: u32,
    pub strip: u32,
}

/// Where the words of one line lie.
#[derive(Clone, Copy)]
pub struct Line {
    start: usize,
    step: usize,
    /// The distance after every [`SLICE_WORDS`] words.
    leap: usize,
}

impl Line {
    #[inline(always)]
    pub fn word(self, index: usize) -> usize {
        self.start + index / SLICE_WORDS * self.leap + index % SLICE_WORDS * self.step
    }

    /// Visits `items`, each with the place of its word, from word `first` on.
    #[inline(always)]
    pub fn zip<T>(
        self,
        first: usize,
        items: impl Iterator<Item = T>,
        mut visit: impl FnMut(usize, T),
    ) {
        if self.leap == SLICE_WORDS * self.step {
            let mut place = self.start + first * self.step;
            for item in items {
                visit(place, item);
                place += self.step;
            }
        } else {
            for (index, item) in items.enumerate() {
                visit(self.word(first + index), item);
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub m: usize,
    pub n: usize,
    pub shape: Shape,
    /// Cells along a strip.
    pub length: usize,
    /// Cells across all the strips.
    pub breadth: usize,
    pub strips: usize,
    pub bands: usize,
    /// Slices in a strip.
    pub slices: usize,
    pub slice_words: usize,
    /// Words in a plane.
    pub words: usize,
    /// The words at the start of a plane that stay zero: what lies beyond a strip's dead edge.
    frame: usize,
    /// log2 of the cells along a slice.
    slice_shift: u32,
    /// The place of each row in a strip's slice.
    pub slots: [u8; SLICE_WORDS],
}

impl Layout {
    /// The layout that suits `m` x `n` cells in as many `planes`, for vectors of `lanes` words.
    pub fn new(m: usize, n: usize, planes: usize, lanes: usize) -> Result<Self> {
        let (rows, columns) = (m as u64, n as u64);
        let strips = rows.next_multiple_of(16) * columns.next_multiple_of(64);
        let ribbon = rows.min(columns) * rows.max(columns).next_multiple_of(1024);
        // Measured: each tile costs about 20 rows more, a ribbon's words a quarter more than a
        // strip's, and a tall ribbon must be transposed on its way in and out.
        let ribbon_is_faster = match m <= n {
            true => (rows + 1) * columns.next_multiple_of(512) / 4 * 5 < strips + 20 * columns,
            false => 2 * ribbon < strips,
        };
        // All the planes together must stay near 3 bits a cell.
        let allowed = rows * columns / 16 * if planes > 2 { 17 } else { 24 } + (1 << 21);
        let shape = match ribbon_is_faster || strips > allowed.max(ribbon) {
            false => Shape::Strips,
            true if m <= n => Shape::Wide,
            true => Shape::Tall,
        };
        Self::with_shape(m, n, lanes, shape)
    }

    pub fn with_shape(m: usize, n: usize, lanes: usize, shape: Shape) -> Result<Self> {
        let (length, breadth) = match shape {
            _ if m == 0 || n == 0 => (0, 0),
            Shape::Wide => (n, m),
            Shape::Strips | Shape::Tall => (m, n),
        };
        let (strips, slice_shift, slice_words, padding) = match shape {
            Shape::Strips => (breadth.div_ceil(64), 4, SLICE_WORDS, PADDING),
            Shape::Wide | Shape::Tall => (1, 10, SLICE_WORDS * breadth, 0),
        };
        let slices = length.div_ceil(1 << slice_shift);
        let bands = slices.div_ceil(TILE_SLICES);
        let frame = slices.min(TILE_SLICES) * SLICE_WORDS;
        let strip_words = slices as u64 * slice_words as u64 + (bands * padding) as u64;
        let words = usize::try_from(frame as u64 + strip_words * strips as u64)
            .map_err(|_| Error::NoMemory)?;
        let vectors = SLICE_WORDS / lanes;
        let slots = core::array::from_fn(|row| {
            ((row & (vectors - 1)) * lanes + (row >> vectors.ilog2())) as u8
        });
        Ok(Self {
            m,
            n,
            shape,
            length,
            breadth,
            strips,
            bands,
            slices,
            slice_words,
            words,
            frame,
            slice_shift,
            slots,
        })
    }

    pub fn whole(&self) -> Rect {
        Rect::sized(self.m, self.n)
    }

    /// Whether there are strips to bundle, and rows enough to deal, as `woven` does.
    pub fn suits_weaving(&self) -> bool {
        self.shape == Shape::Strips && self.n >= 128 && self.m >= 64
    }

    pub fn tiles(&self) -> usize {
        self.bands * self.strips
    }

    #[inline(always)]
    pub fn index(&self, tile: Tile) -> usize {
        tile.band as usize * self.strips + tile.strip as usize
    }

    /// The slices in each tile of `band`: only the last band may be short.
    #[inline(always)]
    pub fn band_slices(&self, band: usize) -> usize {
        TILE_SLICES.min(self.slices - band * TILE_SLICES)
    }

    /// The rows of strips that are in `band`.
    #[inline(always)]
    pub fn band_rows(&self, band: usize) -> usize {
        (TILE_SLICES * SLICE_WORDS).min(self.m - band * TILE_SLICES * SLICE_WORDS)
    }

    /// The word of a strip's tile that holds its `row`.
    #[inline(always)]
    pub fn slot(&self, row: usize) -> usize {
        row - row % SLICE_WORDS + usize::from(self.slots[row % SLICE_WORDS])
    }

    /// The columns in the strip to the west of `strip`, and in `strip` itself.
    #[inline(always)]
    pub fn widths(&self, strip: usize, wraps: bool) -> [u32; 2] {
        [strip == 0 && wraps, strip == self.strips - 1]
            .map(|last| if last { self.last_width() as u32 } else { 64 })
    }

    /// The columns in the last strip.
    #[inline(always)]
    pub fn last_width(&self) -> usize {
        self.breadth - (self.strips - 1) * 64
    }

    /// The cells along the last slice.
    #[inline(always)]
    pub fn last_length(&self) -> usize {
        self.length - ((self.slices - 1) << self.slice_shift)
    }

    /// Where `band` starts, and the distance between its tiles.
    #[inline(always)]
    pub fn band(&self, band: usize) -> (usize, usize) {
        let padding = if self.shape == Shape::Strips { PADDING } else { 0 };
        let start = self.frame + band * self.strips * (TILE_SLICES * self.slice_words + padding);
        (start, self.band_slices(band) * self.slice_words + padding)
    }

    #[inline(always)]
    pub fn tile_words(&self, tile: Tile) -> Range<usize> {
        let (band, pitch) = self.band(tile.band as usize);
        let start = band + tile.strip as usize * pitch;
        start..start + self.band_slices(tile.band as usize) * self.slice_words
    }

    /// A row of the board, or a column of a tall ribbon.
    #[inline(always)]
    pub fn line(&self, line: usize) -> Line {
        if self.shape != Shape::Strips {
            return Line {
                start: self.frame + line * SLICE_WORDS,
                step: 1,
                leap: self.slice_words,
            };
        }
        let (slice, row) = (line / SLICE_WORDS, line % SLICE_WORDS);
        let (band, pitch) = self.band(slice / TILE_SLICES);
        let start = band + slice % TILE_SLICES * SLICE_WORDS + usize::from(self.slots[row]);
        Line { start, step: pitch, leap: SLICE_WORDS * pitch }
    }

    /// Visits `lines` in order, each with its number among them. Faster than calling `line` for each.
    #[inline(always)]
    pub fn for_lines(&self, lines: Range<usize>, mut visit: impl FnMut(usize, Line)) {
        let offsets = match self.shape {
            Shape::Strips => self.slots,
            _ => core::array::from_fn(|line| (line * SLICE_WORDS) as u8),
        };
        for first in (lines.start / SLICE_WORDS..lines.end.div_ceil(SLICE_WORDS))
            .map(|slice| slice * SLICE_WORDS)
        {
            let top = self.line(first);
            for line in first.max(lines.start)..lines.end.min(first + SLICE_WORDS) {
                visit(
                    line - lines.start,
                    Line { start: top.start + usize::from(offsets[line % SLICE_WORDS]), ..top },
                );
            }
        }
    }

    /// Turns the board's rows and columns into cells along and across the strips, and back.
    #[inline(always)]
    fn orient(&self, rect: Rect) -> Rect {
        match self.shape {
            Shape::Wide => rect.transposed(),
            _ => rect,
        }
    }

    #[inline(always)]
    fn strip_shift(&self) -> u32 {
        if self.shape == Shape::Strips { 6 } else { 31 }
    }

    pub fn tile_rect(&self, tile: Tile) -> Rect {
        let (m, n) = (TILE_SLICES << self.slice_shift, 1 << self.strip_shift());
        let full = Rect { row: tile.band as usize * m, column: tile.strip as usize * n, m, n };
        self.orient(full).intersection(self.whole())
    }

    /// Visits each tile that `rect` touches, with a bit for each of its slices that is touched.
    #[inline]
    pub fn for_tiles(&self, rect: Rect, mut visit: impl FnMut(Tile, u16)) {
        if rect.is_empty() {
            return;
        }
        let rect = self.orient(rect);
        let (first, last) =
            (rect.row >> self.slice_shift, (rect.rows().end - 1) >> self.slice_shift);
        let strips =
            rect.column >> self.strip_shift()..((rect.columns().end - 1) >> self.strip_shift()) + 1;
        for band in first / TILE_SLICES..last / TILE_SLICES + 1 {
            let start = band * TILE_SLICES;
            let from_first = u16::MAX << first.saturating_sub(start);
            let to_last = u16::MAX >> (start + TILE_SLICES - 1).saturating_sub(last);
            for strip in strips.clone() {
                visit(Tile { band: band as u32, strip: strip as u32 }, from_first & to_last);
            }
        }
    }
}

/// The lowest `count` bits, for `count` from 1 to 64.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// The place before `index`, itself and the place after, in a row or ring of `count`.
#[inline(always)]
pub fn neighbours(index: usize, count: usize, wraps: bool) -> [Option<usize>; 3] {
    let before = index.checked_sub(1).or(wraps.then_some(count - 1));
    let after = if index + 1 < count { Some(index + 1) } else { wraps.then_some(0) };
    [before, Some(index), after]
}
