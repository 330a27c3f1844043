//! Writing RLE and .cells.

use crate::engine::ReadingOrder;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::rect::Rect;
use core::fmt::{self, Write};

const LONGEST_LINE: usize = 70;
/// Without cells, only a comment can show that the text is a .cells file.
const NO_CELLS: &[u8] = b"!\n";

#[derive(Clone, Copy)]
pub enum Format {
    Rle,
    Cells,
}

/// A grid's text, which can be measured before it is written.
pub struct Writer<'a> {
    grid: &'a Grid,
    format: Format,
    live: ReadingOrder<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(grid: &'a Grid, format: Format) -> Result<Self> {
        Ok(Self { grid, format, live: grid.board.in_reading_order()? })
    }

    pub fn length(&self) -> Result<usize> {
        let whole = self.grid.board.whole();
        match self.format {
            Format::Rle => Ok(self.rle(&mut [])),
            Format::Cells if whole.is_empty() => Ok(NO_CELLS.len()),
            Format::Cells => whole.m.checked_mul(whole.n + 1).ok_or(Error::SizeOverflow),
        }
    }

    /// Fills `text`, which must be of just the right length.
    pub fn write(&self, text: &mut [u8]) {
        match self.format {
            Format::Rle => _ = self.rle(text),
            Format::Cells if self.grid.board.whole().is_empty() => text.copy_from_slice(NO_CELLS),
            Format::Cells => self.cells(text),
        }
    }

    fn cells(&self, rows: &mut [u8]) {
        let n = self.grid.board.whole().n;
        for row in rows.chunks_exact_mut(n + 1) {
            row.fill(b'.');
            row[n] = b'\n';
        }
        self.live.for_live_words(|row, word, bits| {
            for (bit, cell) in rows[row * (n + 1)..][64 * word..n].iter_mut().take(64).enumerate() {
                *cell = if bits >> bit & 1 != 0 { b'O' } else { b'.' };
            }
        });
    }

    /// Writes as much as fits, and returns the whole length.
    fn rle(&self, text: &mut [u8]) -> usize {
        let mut out = Output { text, length: 0, line_start: 0 };
        let bounds = self.grid.board.bounds();
        // `Output` never fails.
        let _ = self.rle_header(&mut out, bounds);
        out.line_start = out.length;
        // The run of live cells that the next word may continue.
        let (mut row, mut start, mut end) = (bounds.row, bounds.column, bounds.column);
        self.live.for_live_words(|word_row, word, bits| {
            let (mut starts, mut lasts) = (bits & !(bits << 1), bits & !(bits >> 1));
            while starts != 0 {
                let column = 64 * word + starts.trailing_zeros() as usize;
                if (word_row, column) != (row, end) {
                    out.item(end - start, b'o');
                    out.item(word_row - row, b'$');
                    out.item(column - if word_row == row { end } else { bounds.column }, b'b');
                    (row, start) = (word_row, column);
                }
                end = 64 * word + lasts.trailing_zeros() as usize + 1;
                (starts, lasts) = (starts & (starts - 1), lasts & (lasts - 1));
            }
        });
        out.item(end - start, b'o');
        out.item(1, b'!');
        out.push(b'\n');
        out.length
    }

    /// As Golly writes it: the live cells' box, placed from the centre of a bounded board.
    fn rle_header(&self, out: &mut Output, bounds: Rect) -> fmt::Result {
        let (whole @ Rect { m, n, .. }, game) = (self.grid.board.whole(), self.grid.board.game());
        let (x, y) = (bounds.column as i64 - n as i64 / 2, bounds.row as i64 - m as i64 / 2);
        write!(out, "#CXRLE Pos={x},{y}")?;
        if self.grid.generation() > 0 {
            write!(out, " Gen={}", self.grid.generation())?;
        }
        if whole.is_empty() {
            // A size of 0 in the rule would mean an infinite board.
            return writeln!(out, "\nx = {n}, y = {m}, rule = {}", game.rule);
        }
        let edges = if game.wraps() { 'T' } else { 'P' };
        writeln!(out, "\nx = {}, y = {}, rule = {}:{edges}{n},{m}", bounds.n, bounds.m, game.rule)
    }
}

/// Counts every byte, and keeps those that fit.
struct Output<'a> {
    text: &'a mut [u8],
    length: usize,
    line_start: usize,
}

impl Output<'_> {
    #[inline]
    fn push(&mut self, byte: u8) {
        if let Some(place) = self.text.get_mut(self.length) {
            *place = byte;
        }
        self.length += 1;
    }

    /// Writes `count` of `tag`, on a new line if it would not fit this one.
    #[inline(always)]
    fn item(&mut self, count: usize, tag: u8) {
        let digits = match count {
            0 => return,
            1..10 => usize::from(count > 1),
            _ => count.ilog10() as usize + 1,
        };
        if self.length + digits + 1 - self.line_start > LONGEST_LINE {
            self.push(b'\n');
            self.line_start = self.length;
        }
        if count < 10 {
            // Whether a count is 1 cannot be predicted, so its digit is written and then taken back.
            self.push(b'0' + count as u8);
            self.length -= 1 - digits;
        } else {
            let _ = write!(self, "{count}");
        }
        self.push(tag);
    }
}

impl Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}
