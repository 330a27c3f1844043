//! A board's cells as *words*: word `k` of a row is columns `64 k` on, with the first in bit 0.
//! Whatever visits the live cells looks only at the tiles that have ever been used.

use super::Board;
use super::layout::{Shape, Tile, low_bits};
use crate::error::Result;
use crate::memory::reserved;
use crate::rect::Rect;
use crate::simd::{Words, vectorize};
use core::ops::Range;
use fearless_simd::Simd;

/// The words that `columns` touch, each with the bits of it that they cover.
#[inline(always)]
pub fn spans(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let words = columns.start / 64..if columns.is_empty() { 0 } else { columns.end.div_ceil(64) };
    words.map(move |word| {
        let from_start = u64::MAX << columns.start.saturating_sub(64 * word);
        (word, from_start & low_bits((columns.end - 64 * word).min(64)))
    })
}

/// The positions of the set bits, lowest first.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl Board {
    /// The bits of a word that are in `mask`, which must lie on the board.
    #[inline]
    pub fn word(&self, row: usize, word: usize, mask: u64) -> u64 {
        let plane = self.planes.get(self.current());
        if self.layout.shape != Shape::Tall {
            return plane[self.layout.line(row).word(word)] & mask;
        }
        let cell = |bit| {
            (plane[self.layout.line(64 * word + bit).word(row / 64)] >> (row % 64) & 1) << bit
        };
        set_bits(mask).map(cell).sum()
    }

    /// Inverts the cells of a word that are in `bits`, which must lie on the board.
    #[inline]
    pub fn flip(&mut self, row: usize, word: usize, bits: u64) {
        if bits == 0 {
            return;
        }
        self.edit(Rect { row, column: 64 * word, m: 1, n: 1 });
        let plane = self.planes.get_mut(self.current());
        if self.layout.shape != Shape::Tall {
            return plane[self.layout.line(row).word(word)] ^= bits;
        }
        for bit in set_bits(bits) {
            plane[self.layout.line(64 * word + bit).word(row / 64)] ^= 1 << (row % 64);
        }
    }

    /// Sets the cells of a word that are in `mask`. Only a real change counts as an edit.
    #[inline]
    pub fn set_word(&mut self, row: usize, word: usize, mask: u64, bits: u64) {
        self.flip(row, word, self.word(row, word, mask) ^ (bits & mask));
    }

    /// Brings to life the cells in `bits`, whose bit 0 is at `column`. They must lie on the board.
    #[inline]
    pub fn add_cells(&mut self, row: usize, column: usize, bits: u64) {
        let wide = u128::from(bits) << (column % 64);
        for (word, bits) in [(column / 64, wide as u64), (column / 64 + 1, (wide >> 64) as u64)] {
            if bits != 0 {
                self.set_word(row, word, bits, bits);
            }
        }
    }

    pub fn clear(&mut self, rect: Rect) {
        let layout = self.layout;
        layout.for_tiles(rect, |tile, _| {
            if self.activity.states[layout.index(tile)].used {
                let part = layout.tile_rect(tile).intersection(rect);
                for (word, mask) in spans(part.columns()) {
                    part.rows().for_each(|row| self.set_word(row, word, mask, 0));
                }
            }
        });
    }

    /// Visits the row, index and bits of each word that has live cells, in no particular order.
    pub fn for_live_words(&self, mut visit: impl FnMut(usize, usize, u64)) {
        for tile in self.activity.used.iter().filter(|&&tile| !self.is_empty(tile)) {
            self.visit_abreast(core::slice::from_ref(tile), &mut visit);
        }
    }

    /// Prepares to visit the live words in reading order.
    pub fn in_reading_order(&self) -> Result<ReadingOrder<'_>> {
        let mut tiles = reserved(self.activity.used.len())?;
        tiles.extend(self.activity.used.iter().filter(|&&tile| !self.is_empty(tile)));
        tiles.sort_unstable();
        Ok(ReadingOrder { board: self, tiles })
    }

    fn is_empty(&self, tile: Tile) -> bool {
        self.tile(tile).chunks(64).all(|words| words.iter().fold(0, |any, word| any | word) == 0)
    }

    /// Visits the live words of tiles that cover the same rows.
    #[inline]
    fn visit_abreast(&self, tiles: &[Tile], visit: &mut impl FnMut(usize, usize, u64)) {
        for row in self.layout.tile_rect(tiles[0]).rows() {
            for &tile in tiles {
                for (word, mask) in spans(self.layout.tile_rect(tile).columns()) {
                    let bits = self.word(row, word, mask);
                    if bits != 0 {
                        visit(row, word, bits);
                    }
                }
            }
        }
    }

    pub fn population(&self) -> u64 {
        vectorize!(self.cpu, count_cells(self))
    }

    /// The smallest rectangle around the live cells; all zeroes if there are none.
    pub fn bounds(&self) -> Rect {
        let (mut top, mut left, mut bottom, mut right) = (usize::MAX, usize::MAX, 0, 0);
        for tile in &self.activity.used {
            let (rect, so_far) = (self.layout.tile_rect(*tile), (top..bottom, left..right));
            let inside = |part: Range<usize>, all: Range<usize>| {
                all.start <= part.start && part.end <= all.end
            };
            if inside(rect.rows(), so_far.0) && inside(rect.columns(), so_far.1)
                || self.is_empty(*tile)
            {
                continue;
            }
            self.visit_abreast(core::slice::from_ref(tile), &mut |row, word, bits: u64| {
                (top, bottom) = (top.min(row), bottom.max(row + 1));
                left = left.min(64 * word + bits.trailing_zeros() as usize);
                right = right.max(64 * word + 64 - bits.leading_zeros() as usize);
            });
        }
        match bottom {
            0 => Rect::default(),
            _ => Rect { row: top, column: left, m: bottom - top, n: right - left },
        }
    }
}

pub struct ReadingOrder<'a> {
    board: &'a Board,
    tiles: Vec<Tile>,
}

impl ReadingOrder<'_> {
    /// As [`Board::for_live_words`].
    pub fn for_live_words(&self, mut visit: impl FnMut(usize, usize, u64)) {
        let same_rows =
            |a: &Tile, b: &Tile| self.board.layout.shape == Shape::Wide || a.band == b.band;
        self.tiles
            .chunk_by(same_rows)
            .for_each(|tiles| self.board.visit_abreast(tiles, &mut visit));
    }
}

#[inline(always)]
fn count_cells<S: Simd, V: Words<S>>(simd: S, zero: V, board: &Board) -> u64 {
    let mut counts = zero;
    let mut add = {
        #[inline(always)]
        |words: &[u64]| {
            for words in words.chunks_exact(V::LEN) {
                counts += V::from_slice(simd, words).count_ones();
            }
        }
    };
    if board.activity.used.len() == board.layout.tiles() {
        add(board.planes.get(board.current()));
    } else {
        for &tile in &board.activity.used {
            add(board.tile(tile));
        }
    }
    counts.reduce_sum()
}
