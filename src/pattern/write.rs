//! Writing pattern files.

use super::header::OUR_COMMENT;
use super::macrocell;
use super::output::Output;
use super::rle::MOST_RLE_CELLS;
use crate::cells::block::state_of;
use crate::cells::{Region, set_bits};
use crate::engine::At;
use crate::error::{Error, Result, require};
use crate::grid::Grid;
use crate::rule::{Edges, Options};
use crate::sys::memory::reserved;
use crate::sys::pace::Spend;
use core::fmt::{self, Write};

/// The most cells, dead or alive, in the .cells file of an open grid.
const LARGEST_PICTURE: u128 = 1 << 32;

/// A kind of file. Each keeps the size, position, rule, edges and generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Run-length encoding, as Golly and LifeWiki use it.
    #[default]
    Rle,
    /// A `.` or `O` for every cell. It cannot hold dying cells.
    Cells,
    /// Golly's quadtree, for patterns that are huge but regular.
    Macrocell,
}

impl Grid {
    /// The grid as the text of a file, which [`Self::parse`] reads back whole.
    ///
    /// ```
    /// let text = life::Grid::parse("xq4_153")?.format(life::Format::Rle)?;
    /// assert!(text.ends_with("x = 3, y = 3, rule = B3/S23\n3o$2bo$bo!\n"));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn format(&self, format: Format) -> Result<String> {
        self.format_watched(format, &mut |_| Ok(()))
    }

    pub(crate) fn format_watched(&self, format: Format, spend: Spend) -> Result<String> {
        String::from_utf8(Writer::new(self, format, spend)?.into_text(spend)?)
            .map_err(|_| Error::Internal)
    }
}

/// A grid's text, which can be measured before it is written.
pub struct Writer<'a> {
    grid: &'a Grid,
    format: Format,
    /// The cells as the file holds them, if the grid's own will not do.
    copy: Option<Grid>,
    /// The rectangle that the file draws.
    drawn: Region,
    lines: macrocell::Lines,
    /// The generation of the grid's own cells that a macrocell file holds.
    at: At<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(grid: &'a Grid, format: Format, spend: Spend) -> Result<Self> {
        let (options, at) = (grid.options(), grid.at());
        let is_relative = format != Format::Cells && options.wraps();
        let mut copy = if is_relative { grid.unlike_background(spend)? } else { None };
        let (cells, lines) = (copy.as_ref().unwrap_or(grid), macrocell::Lines::default());
        if format == Format::Macrocell {
            if cells.tree().is_none() {
                copy =
                    Some(cells.converted(&Options { edges: Edges::Open, ..*options }, 0, spend)?);
            }
            return Ok(Self { grid, format, copy, drawn: Region::default(), lines, at });
        }
        cells.check_spelling_out(cells.range(), spend)?;
        let drawn = match format {
            Format::Cells => grid.check_states(2, spend).and(grid.extent())?.union(grid.frame()),
            _ => cells.extent()?,
        };
        let fits = match format {
            Format::Cells => drawn.area() <= LARGEST_PICTURE,
            _ => cells.wide_population()? <= MOST_RLE_CELLS,
        };
        require(fits || !grid.is_open(), Error::PatternTooLarge)?;
        let drawn = if drawn.is_empty() { Region::default() } else { drawn };
        Ok(Self { grid, format, copy, drawn, lines, at })
    }

    /// The same writer of an open grid's macrocell file, but for the cells `at` another time.
    #[cfg(feature = "python")]
    pub fn at(self, at: At<'a>) -> Self {
        Self { at, ..self }
    }

    pub fn into_text(mut self, spend: Spend) -> Result<Vec<u8>> {
        let length = self.measure(spend)?;
        let mut text = reserved(length)?;
        while text.len() < length {
            text.resize(length.min(text.len() + (1 << 20)), 0);
            spend(1 << 18)?;
        }
        self.write(&mut text, spend).map(|_| text)
    }

    /// The length of the text.
    pub fn measure(&mut self, spend: Spend) -> Result<usize> {
        self.write(&mut [], spend)
    }

    /// Writes as much as fits `text`, and returns the whole length.
    pub fn write(&mut self, text: &mut [u8], spend: Spend) -> Result<usize> {
        let (mut header, cells) = (Output::at(&mut [], 0), self.copy.as_ref().unwrap_or(self.grid));
        // `Output` never fails.
        let _ = self.header(&mut header);
        let (mut out, has_two_states) =
            (Output::at(text, header.length), self.grid.options().rule.states() == 2);
        match (self.format, cells.engine.tree(self.at.filter(|_| self.copy.is_none()))) {
            (Format::Macrocell, Some(tree)) => macrocell::write(
                tree,
                cells.origin(),
                !self.grid.options().rule.is_generations(),
                &mut self.lines,
                &mut out,
                spend,
            )?,
            (Format::Cells, _) => self.picture(&mut out, spend)?,
            _ if has_two_states => self.two_state_runs(cells, &mut out, spend)?,
            _ => self.runs_of_states(cells, &mut out, spend)?,
        }
        let _ = self.header(&mut Output::at(out.text, 0));
        Ok(out.length)
    }

    fn header(&self, out: &mut Output) -> fmt::Result {
        let (grid, Region { m, n, .. }) = (self.grid, self.grid.frame());
        let (Options { rule, edges, .. }, generation, (top, left)) =
            (grid.options(), grid.generation(), grid.origin());
        let (x, y) = (left + self.drawn.column, top + self.drawn.row);
        // A size of 0 in a rule's suffix would mean no board at all.
        let has_suffix = !grid.is_open() && !grid.frame().is_empty();
        let write_rule = |out: &mut Output| match has_suffix {
            true => {
                writeln!(out, "{rule}:{}{n},{m}", if *edges == Edges::Torus { 'T' } else { 'P' })
            }
            false => writeln!(out, "{rule}"),
        };
        let start_comment = |out: &mut Output, mark: &str| {
            write!(out, "{mark}{OUR_COMMENT} edges={} size={n},{m}", edges.name())?;
            if grid.is_open() { write!(out, " origin={left},{top}") } else { Ok(()) }
        };
        // The comment also says what the cells and edges of a B0 rule's board mean.
        let comment = |out: &mut Output| match has_suffix && !rule.fills_space() {
            true => Ok(()),
            false => start_comment(out, "#C ").and_then(|()| writeln!(out)),
        };
        match self.format {
            Format::Rle => {
                write!(out, "#CXRLE Pos={x},{y}")?;
                if generation > 0 { writeln!(out, " Gen={generation}") } else { writeln!(out) }?;
                comment(out)?;
                write!(out, "x = {}, y = {}, rule = ", self.drawn.n, self.drawn.m)?;
                write_rule(out)
            }
            Format::Cells => {
                start_comment(out, "!")?;
                if grid.is_open() {
                    write!(out, " position={x},{y}")?;
                }
                writeln!(out, " rule={rule} generation={generation}")
            }
            Format::Macrocell => {
                write!(out, "[M2] (liblife {})\n#R ", env!("CARGO_PKG_VERSION"))?;
                write_rule(out)?;
                if generation > 0 {
                    writeln!(out, "#G {generation}")?;
                }
                comment(out)
            }
        }
    }

    fn picture(&self, out: &mut Output, spend: Spend) -> Result {
        let pitch = usize::try_from(self.drawn.n + 1).map_err(|_| Error::SizeOverflow)?;
        let end = (self.drawn.m as usize)
            .checked_mul(pitch)
            .and_then(|length| length.checked_add(out.length));
        let start = core::mem::replace(&mut out.length, end.ok_or(Error::SizeOverflow)?);
        let Some(rows) = out.text.get_mut(start..out.length) else { return Ok(()) };
        // Rows are filled with dots only as the cells come, by when the memory has been found.
        let mut blank = 0;
        let mut fill_to = |rows: &mut [u8], end: usize| {
            for row in rows[blank..end].chunks_exact_mut(pitch) {
                row.fill(b'.');
                row[pitch - 1] = b'\n';
            }
            blank = end;
        };
        self.grid.for_live_cells_watched(spend, |row, column, _| {
            let start = (row - self.drawn.row) as usize * pitch;
            fill_to(rows, start + pitch);
            rows[start + (column - self.drawn.column) as usize] = b'O';
        })?;
        fill_to(rows, self.drawn.m as usize * pitch);
        Ok(())
    }

    fn two_state_runs(&self, cells: &Grid, out: &mut Output, spend: Spend) -> Result {
        let mut runs = RunEncoder::new(self.drawn, out);
        cells.for_words(spend, &mut |row, left, words| {
            let (mut starts, mut lasts) =
                (words[0] & !(words[0] << 1), words[0] & !(words[0] >> 1));
            while starts != 0 {
                let [first, last] =
                    [starts, lasts].map(|bits| left + i64::from(bits.trailing_zeros()));
                runs.add(row, first..last + 1, b"o", b"b");
                (starts, lasts) = (starts & (starts - 1), lasts & (lasts - 1));
            }
        })?;
        runs.finish();
        Ok(())
    }

    fn runs_of_states(&self, cells: &Grid, out: &mut Output, spend: Spend) -> Result {
        /// The letters of states 1 to 255, of which the first 24 have no prefix.
        static LETTERS: [[u8; 2]; 255] = {
            let (mut letters, mut at) = ([[0; 2]; 255], 0);
            while at < 255 {
                letters[at] = [b'o' + at as u8 / 24, b'A' + at as u8 % 24];
                at += 1;
            }
            letters
        };
        let mut runs = RunEncoder::new(self.drawn, out);
        cells.for_words(spend, &mut |row, left, words| {
            for bit in set_bits(words.iter().fold(0, |any, word| any | word)) {
                let (state, column) =
                    (usize::from(state_of(words.iter().copied(), bit)), left + bit as i64);
                runs.add(
                    row,
                    column..column + 1,
                    &LETTERS[state - 1][usize::from(state <= 24)..],
                    b".",
                );
            }
        })?;
        runs.finish();
        Ok(())
    }
}

/// Turns cells into RLE's items. It holds back the last run, which the next cells may continue.
struct RunEncoder<'a, 'b> {
    out: &'a mut Output<'b>,
    left: i64,
    row: i64,
    columns: core::ops::Range<i64>,
    tag: &'static [u8],
}

impl<'a, 'b> RunEncoder<'a, 'b> {
    fn new(drawn: Region, out: &'a mut Output<'b>) -> Self {
        Self {
            out,
            left: drawn.column,
            row: drawn.row,
            columns: drawn.column..drawn.column,
            tag: b"",
        }
    }

    #[inline(always)]
    fn add(&mut self, row: i64, columns: core::ops::Range<i64>, tag: &'static [u8], dead: &[u8]) {
        if (row, columns.start) != (self.row, self.columns.end) || tag != self.tag {
            self.out.item(self.columns.end - self.columns.start, self.tag);
            self.out.item(row - self.row, b"$");
            self.out.item(
                columns.start - if row == self.row { self.columns.end } else { self.left },
                dead,
            );
            (self.row, self.columns.start, self.tag) = (row, columns.start, tag);
        }
        self.columns.end = columns.end;
    }

    fn finish(self) {
        self.out.item(self.columns.end - self.columns.start, self.tag);
        self.out.item(1, b"!");
        self.out.push(b'\n');
    }
}
