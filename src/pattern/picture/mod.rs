//! Pictures: .cells files, what people draw by hand, and tables of numbers.
//!
//! Every line is accounted for. It is a comment, or a heading before the rows, or a row. A row that
//! cannot be read is refused, never skipped.
//!
//! - `lines`: which of those a line is
//! - `table`: cutting rows whose cells have something between them
//! - `symbols`: which cells are dead and which alive

mod lines;
mod symbols;
mod table;

use super::header::{Header, rule_in_comment};
use super::text::{self, bad, content, split_at_part};
use super::{Parsed, Sink, Span};
use crate::error::{Error, ParseError};
use crate::rule::Edges;
use lines::{Comments, not_a_pattern};
use symbols::{Symbols, characters};

#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// From the first row on, or from the blank lines that count as rows before it.
    body: &'a [u8],
    comments: Comments,
    form: Form,
    symbols: Symbols,
    states: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A character for each cell, after so many spaces in every row.
    Drawn { indent: usize },
    /// The same, but dead cells are spaces. Those at the end of a row count only if `is_framed`.
    Spaces { indent: usize, is_framed: bool },
    /// A line for each row, with something between the cells. So many columns come before those.
    Separated { skipped: usize, has_index: bool },
    /// Brackets around each row, wherever the lines end.
    Bracketed,
}

impl<'a> Picture<'a> {
    /// Works out how `text` is drawn, and fills in what it says besides its cells.
    pub fn new(text: &'a [u8], header: &mut Header) -> Parsed<Self> {
        let comments = Comments::of(text);
        for comment in content(text).filter(|line| comments.has(line)) {
            rule_in_comment(comment).map_or(Ok(()), |rule| header.set_rule(rule))?;
            header.read_our_comment(comment)?;
        }
        header.is_against_background = false;
        let states = header.rule.states();
        let measured = |text| -> Parsed<(Self, (i64, i64))> {
            let picture = Self::of_rows(text, comments, states)?;
            let mut alive = 0;
            let (m, n) = picture
                .scan(&mut |span| alive += span.bits.count_ones().min(span.length as u32) as i64)?;
            // If no cell is written as dead, then the empty ones around the rest could be.
            match picture.lines().find(|line| alive == m * n && table::is_padded(line)) {
                Some(line) if matches!(picture.form, Form::Separated { .. }) => {
                    bad(line, table::EMPTY_CELL)
                }
                _ => Ok((picture, (m, n))),
            }
        };
        // A line that cannot be a row may give the size of the rest.
        let (picture, size @ (m, n)) = measured(text).or_else(|error| {
            let (said, line, rest) =
                lines::size(comments.body(text, states).1).ok_or(error.clone())?;
            let is_blamed = error.address.is_some_and(|at| at < rest.as_ptr().addr());
            match measured(rest) {
                // In a table of numbers, a line that is as long as a row could be one.
                Ok((picture, (_, n))) if picture.could_have(line, n) => Err(error),
                Ok(sized @ (_, (m, n))) if said == [m, n] || said == [n, m] => Ok(sized),
                _ if !is_blamed => Err(error),
                Ok((_, (m, n))) => bad(
                    line,
                    format_args!(
                        "this is not a row, nor the size of the {m} x {n} picture below it"
                    ),
                ),
                Err(_)
                    if table::cut(line).count()
                        == table::cut(content(rest).next().unwrap_or_default()).count() =>
                {
                    Err(error)
                }
                Err(later) => Err(later),
            }
        })?;
        match content(text).find(|line| !comments.has(line)) {
            Some(line) if m == 0 => return Err(not_a_pattern(line)),
            None if header.edges.is_none() && !content(text).any(|line| line[0] == b'!') => {
                let cause = "the text holds no pattern: it is empty or all comments";
                return Err(ParseError::new(Error::BadPattern, cause));
            }
            _ => {}
        }
        if let Some((rows, columns)) =
            header.claimed.replace(size).filter(|said| said.0 < m || said.1 < n)
        {
            let cause = format_args!(
                "the picture is {m} rows by {n}, but the header says {rows} by {columns}"
            );
            return bad(picture.body, cause);
        }
        if picture.symbols == Symbols::Numbers && header.edges.is_none() {
            (header.board, header.edges) = (Some(size), Some(Edges::Dead));
        }
        Ok(picture)
    }

    fn of_rows(text: &'a [u8], comments: Comments, states: usize) -> Parsed<Self> {
        let (heading, body) = comments.body(text, states);
        let mut picture =
            Self { body, comments, form: Form::Bracketed, symbols: Symbols::Spaces, states };
        if table::opening_bracket(body).is_none() {
            picture.form = picture.form_of_lines(heading)?;
        }
        if !matches!(picture.form, Form::Spaces { .. }) {
            let mut seen = symbols::Seen::default();
            // Whatever is wrong with a row is reported in its turn, by `scan`.
            let _ = picture.for_rows(&mut |row| match picture.form {
                Form::Drawn { .. } if seen.has_all(row) => Ok(()),
                _ => picture.for_cells(row, |cell| seen.add(cell)),
            });
            picture.symbols = seen.decide()?;
        }
        Ok(picture)
    }

    fn lines(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        text::lines(self.body).filter(|line| !self.comments.has(line.trim_ascii()))
    }

    /// The `heading` is the last line before the rows, which may name the columns.
    fn form_of_lines(&self, heading: &[u8]) -> Parsed<Form> {
        let rows = self.lines().filter(|line| !line.trim_ascii().is_empty());
        let Some(first) = rows.clone().next() else { return Ok(Form::Drawn { indent: 0 }) };
        let indent = |row: &[u8]| row.len() - row.trim_ascii_start().len();
        let has = |byte| rows.clone().any(|row| memchr::memchr(byte, row.trim_ascii()).is_some());
        let mut drawn =
            rows.clone().flat_map(characters).map(|pair| pair.0).filter(|c| !c.is_whitespace());
        let is_all_alive =
            drawn.next().is_some_and(|live| symbols::is_alive(live) && drawn.all(|c| c == live));
        if b",;\t".iter().any(|&byte| has(byte))
            || !is_all_alive && (has(b' ') || table::is_long_value(first))
        {
            let has_index = table::has_index(heading, first)?;
            let skipped = table::cut(first).take_while(|cell| cell.is_empty()).count();
            return Ok(Form::Separated { skipped, has_index });
        }
        if !is_all_alive {
            return Ok(Form::Drawn { indent: indent(first) });
        }
        let is_spaced = first
            .trim_ascii()
            .split(|&byte| byte == b' ')
            .all(|cell| characters(cell).count() == 1);
        if has(b' ')
            && is_spaced
            && rows.clone().all(|row| row.trim_ascii_end() == first.trim_ascii_end())
        {
            return bad(
                first,
                "the spaces could be dead cells, or only the gaps between live ones: draw dead cells as '.'",
            );
        }
        // Spaces around the cells are part of the picture if they pad its rows to one width.
        let (mut all, width) =
            (self.lines().filter(|line| !line.is_empty()), |line| characters(line).count());
        let is_framed = all.clone().all(|line| width(line) == width(first))
            && all.any(|line| width(line.trim_ascii_end()) != width(first.trim_ascii_end()));
        let indent = rows.map(indent).min().filter(|_| !is_framed).unwrap_or(0);
        Ok(Form::Spaces { indent, is_framed })
    }

    /// Visits each row, of which some may be blank.
    fn for_rows(&self, visit: &mut dyn FnMut(&'a [u8]) -> Parsed) -> Parsed {
        if self.form == Form::Bracketed {
            return table::for_bracketed_rows(self.body, visit);
        }
        self.lines().try_for_each(|line| match (self.form, line.trim_ascii()) {
            (Form::Drawn { indent }, row @ [_, ..])
                if split_at_part(line, row).0.len() != indent =>
            {
                bad(
                    line,
                    "rows are indented unequally, so the spaces could be dead cells or nothing",
                )
            }
            (Form::Spaces { is_framed: true, .. } | Form::Separated { .. }, _) => visit(line),
            (Form::Spaces { indent, .. }, row) => {
                visit(line.trim_ascii_end().get(indent..).unwrap_or(row))
            }
            (_, row) => visit(row),
        })
    }

    #[inline]
    fn for_cells(&self, row: &'a [u8], mut visit: impl FnMut(&'a [u8]) -> Parsed) -> Parsed {
        match self.form {
            Form::Separated { skipped, has_index } => {
                table::for_cells(row, skipped, has_index, visit)
            }
            Form::Bracketed => table::for_cells(row.trim_ascii(), 0, false, visit),
            _ => characters(row).try_for_each(|(_, bytes)| visit(bytes)),
        }
    }

    /// Hands over the live cells, and returns the rows and columns.
    pub fn scan(&self, sink: Sink) -> Parsed<(i64, i64)> {
        let is_table = self.symbols == Symbols::Numbers
            || matches!(self.form, Form::Separated { .. } | Form::Bracketed);
        let ((mut m, mut n), mut row, mut blank) = ((0, 0), 0, None);
        let of_byte = core::array::from_fn(|byte| self.state_of(&[byte as u8]));
        self.for_rows(&mut |text| {
            let width = self.scan_row(text, row, &of_byte, sink)?;
            match blank {
                // In a drawing a blank line is a dead row, unless it ends the file.
                _ if width == 0 => (row, blank) = (row + i64::from(!is_table), (m > 0).then_some(text)),
                Some(blank) if is_table => return bad(blank, "a table has an empty line: that could be a dead row, or the start of another board"),
                _ if is_table && m > 0 && width != n => {
                    return bad(text, format_args!("this row of the table has {width} cells that are not empty, but the first has {n}"));
                }
                _ => (row, m, n) = (row + 1, row + 1, n.max(width)),
            }
            Ok(())
        })?;
        Ok((m, n))
    }

    fn state_of(&self, cell: &[u8]) -> Option<u8> {
        self.symbols.state_of(cell).filter(|&state| usize::from(state) < self.states)
    }

    /// Returns the row's width. Most cells are one byte, and `of_byte` has the state of each of those.
    fn scan_row(
        &self,
        text: &'a [u8],
        row: i64,
        of_byte: &[Option<u8>; 256],
        sink: Sink,
    ) -> Parsed<i64> {
        let (mut column, mut alive) = (0, 0);
        self.for_cells(
            text,
            #[inline(always)]
            |cell| {
                let state = match *cell {
                    [byte] => of_byte[usize::from(byte)],
                    _ => self.state_of(cell),
                };
                match state {
                    Some(state @ 0..=1) => alive |= u64::from(state) << (column % 64),
                    Some(state) => Span::report_run(row, column, 1, state, sink),
                    None if (row, column) == (0, 0) && !table::is_value(cell) => {
                        return Err(not_a_pattern(cell));
                    }
                    None => {
                        return self.symbols.refuse(cell, table::cut(text).count(), self.states);
                    }
                }
                column += 1;
                if column % 64 == 0 {
                    Span::report(row, column - 64, core::mem::take(&mut alive), sink);
                }
                Ok(())
            },
        )?;
        Span::report(row, column - column % 64, alive, sink);
        Ok(column)
    }

    /// Whether a `line` of numbers could be one more row of this table of `n` columns, or is out of
    /// place among its words.
    fn could_have(&self, line: &[u8], n: i64) -> bool {
        let is_table =
            self.symbols == Symbols::Numbers && matches!(self.form, Form::Separated { .. });
        let has_words = self.body.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic);
        is_table && (has_words || table::cut(line).count() as i64 == n)
    }
}
