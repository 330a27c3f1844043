//! Pictures: rows of two symbols, of which one is plainly the dead one.
//!
//! That covers .cells files, what people draw by hand, and tables of numbers. `symbols` decides which
//! symbol is which, and `table` cuts rows whose cells have something between them.

mod symbols;
mod table;

use super::header::{Header, rule_in_comment};
use super::text::{bad, content, is_comment, lines, number, split_at_part, take_while};
use super::{Parsed, Sink, Span};
use crate::error::{Error, ParseError, Quoted};
use crate::rule::Edges;
use symbols::{Symbols, characters};

#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// From the first row on, or from the blank lines that count as rows before it.
    body: &'a [u8],
    form: Form,
    symbols: Symbols,
    states: usize,
    /// Whether lines that start with `#` may be rows.
    has_hashes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A character for each cell.
    Drawn,
    /// The same, but dead cells are spaces. So many at the start of each row are only its indent.
    /// Those at the end count only if `is_framed`.
    Spaces { indent: usize, is_framed: bool },
    /// A line for each row, with something between the cells.
    Separated,
    /// Brackets around each row, wherever the lines end.
    Bracketed,
}

impl<'a> Picture<'a> {
    /// Works out how `text` is drawn, and fills in what it says besides its cells.
    pub fn new(text: &'a [u8], header: &mut Header) -> Parsed<Self> {
        for comment in content(text).filter(|line| is_comment(line)) {
            rule_in_comment(comment).map_or(Ok(()), |rule| header.set_rule(rule))?;
            header.read_our_comment(comment)?;
        }
        header.is_against_background = false;
        let (body, states) = (body(text), header.rule.states());
        let measured = |body| {
            Self::of_rows(body, states)
                .and_then(|picture| Ok((picture, picture.scan(&mut |_| {})?)))
        };
        let (picture, size) = match (measured(body), size_lines(body)) {
            // A first line of only 0s and 1s is a row if it can be one.
            (whole @ Ok((Self { symbols: Symbols::Numbers, .. }, _)), _) | (whole, None) => whole,
            (whole, Some((said, line, rest))) => match measured(rest) {
                // Rows of words have no need to give their size, and neither has a table whose first row would fit.
                Ok((picture, (_, n))) if picture.has_words() || picture.is_like(line, n) => whole,
                Ok(sized @ (_, (m, n))) if said == [m, n] || said == [n, m] => Ok(sized),
                Ok((_, (m, n))) if whole.is_err() => {
                    let [first, second] = said;
                    bad(
                        line,
                        format_args!(
                            "this is not a row, nor the size of the {m} x {n} picture below it, which would be {first} x {second}"
                        ),
                    )
                }
                Err(error) if !error.message().contains("0 and 1") => whole.or(Err(error)),
                _ => whole,
            },
        }?;
        if size == (0, 0)
            && header.edges.is_none()
            && !content(text).any(|line| line.starts_with(b"!"))
        {
            return Err(match content(text).find(|line| !is_comment(line)) {
                Some(line) => not_a_pattern(line),
                None => ParseError::new(
                    Error::BadPattern,
                    "the text holds no pattern: it is empty or all comments",
                ),
            });
        }
        if let Some(said) =
            header.claimed.replace(size).filter(|said| said.0 < size.0 || said.1 < size.1)
        {
            return bad(
                body,
                format_args!(
                    "the picture is {} rows by {}, but the header says {} by {}",
                    size.0, size.1, said.0, said.1
                ),
            );
        }
        if picture.symbols == Symbols::Numbers && header.edges.is_none() {
            (header.board, header.edges) = (Some(size), Some(Edges::Dead));
        }
        Ok(picture)
    }

    fn of_rows(body: &'a [u8], states: usize) -> Parsed<Self> {
        let mut picture =
            Self { body, form: Form::Drawn, symbols: Symbols::NONE, states, has_hashes: false };
        if let Some(table) = table::bracketed(body)? {
            (picture.body, picture.form) = (table, Form::Bracketed);
        } else {
            picture.has_hashes = symbols::hash_is_alive(body)?;
            picture.form = picture.form_of_lines()?;
        }
        let mut found = symbols::Found::default();
        picture.for_rows(&mut |row| match picture.form {
            Form::Separated | Form::Bracketed => {
                table::for_cells(row, &mut |cell| found.add_cell(cell))
            }
            _ => found.add_characters(row),
        })?;
        picture.symbols = found.decide(matches!(picture.form, Form::Spaces { .. }))?;
        Ok(picture)
    }

    fn is_row(&self, line: &[u8]) -> bool {
        !is_comment(line.trim_ascii())
            || self.has_hashes && symbols::could_be_row(line.trim_ascii())
    }

    fn form_of_lines(&self) -> Parsed<Form> {
        let all = lines(self.body).filter(|line| self.is_row(line) && !line.is_empty());
        let rows = all.clone().filter(|line| !line.trim_ascii().is_empty());
        let has = |bytes: &[u8]| {
            rows.clone().any(|row| {
                bytes.iter().any(|&byte| memchr::memchr(byte, row.trim_ascii()).is_some())
            })
        };
        let mut drawn = rows
            .clone()
            .flat_map(characters)
            .map(|(symbol, _)| symbol)
            .filter(|symbol| !symbol.is_whitespace());
        let is_all_alive = drawn.next().is_some_and(|first| {
            symbols::is_plainly_alive(first) && drawn.all(|other| other == first)
        });
        if has(b",;\t") || !is_all_alive {
            let is_number = rows.clone().next().is_some_and(|row| {
                row.windows(2).any(|pair| pair == b"e+") || table::is_word(row.trim_ascii())
            });
            return Ok(if is_number || has(b",;\t ") { Form::Separated } else { Form::Drawn });
        }
        let first = rows.clone().next().unwrap_or_default();
        let is_spaced = |row: &[u8]| {
            characters(row.trim_ascii())
                .enumerate()
                .all(|(at, (symbol, _))| (symbol == ' ') == (at % 2 == 1))
        };
        if first.trim_ascii().contains(&b' ')
            && rows
                .clone()
                .all(|row| is_spaced(row) && row.trim_ascii_end() == first.trim_ascii_end())
        {
            return bad(
                first,
                "the spaces could be dead cells, or only the gaps between live ones: draw dead cells as '.'",
            );
        }
        let width = |line| characters(line).count();
        let is_framed = all.clone().all(|line| width(line) == width(first))
            && all
                .clone()
                .any(|line| width(line.trim_ascii_end()) != width(first.trim_ascii_end()));
        let indent =
            rows.map(|row| row.len() - row.trim_ascii_start().len()).min().filter(|_| !is_framed);
        Ok(Form::Spaces { indent: indent.unwrap_or(0), is_framed })
    }

    /// Visits each row, of which some may be blank.
    fn for_rows(&self, visit: &mut dyn FnMut(&'a [u8]) -> Parsed) -> Parsed {
        if self.form == Form::Bracketed {
            return table::for_bracketed_rows(self.body, visit);
        }
        let mut first_indent = None;
        for line in lines(self.body).filter(|line| self.is_row(line)) {
            let (row, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
            match self.form {
                Form::Spaces { is_framed: true, .. } => visit(line)?,
                Form::Spaces { indent, .. } => {
                    visit(line.trim_ascii_end().get(indent..).unwrap_or(row))?
                }
                Form::Drawn if !row.is_empty() && *first_indent.get_or_insert(indent) != indent => {
                    return bad(
                        line,
                        "rows are indented unequally, so the spaces could be dead cells or nothing",
                    );
                }
                _ => visit(row)?,
            }
        }
        Ok(())
    }

    /// Hands over the live cells, and returns the rows and columns.
    pub fn scan(&self, sink: Sink) -> Parsed<(i64, i64)> {
        let is_table = self.symbols == Symbols::Numbers
            || matches!(self.form, Form::Separated | Form::Bracketed);
        let ((mut m, mut n), mut row, mut blank) = ((0, 0), 0, None);
        self.for_rows(&mut |text| {
            let width = self.scan_row(text, row, sink)?;
            match blank {
                // In a drawing a blank line is a dead row, unless it ends the file.
                _ if width == 0 => (row, blank) = (row + i64::from(!is_table), Some(text).filter(|_| m > 0)),
                Some(blank) if is_table => return bad(blank, "a table has a blank line: that could be a dead row, or the start of another board"),
                _ if is_table && m > 0 && width != n => {
                    return bad(text, format_args!("this row of the table has {width} cells, but the first has {n}"));
                }
                _ => (row, m, n) = (row + 1, row + 1, n.max(width)),
            }
            Ok(())
        })?;
        Ok((m, n))
    }

    /// Returns the row's width.
    fn scan_row(&self, text: &[u8], row: i64, sink: Sink) -> Parsed<i64> {
        let (mut column, mut alive) = (0, 0);
        let mut add = |cell: &[u8], state: Option<u8>| {
            match state.filter(|&state| usize::from(state) < self.states) {
                Some(state @ 0..=1) => alive |= u64::from(state) << (column % 64),
                Some(state) => Span::report_run(row, column, 1, state, sink),
                None => return not_a_state(cell, text, self.states),
            }
            column += 1;
            if column % 64 == 0 {
                Span::report(row, column - 64, core::mem::take(&mut alive), sink);
            }
            Ok(())
        };
        match self.form {
            Form::Separated | Form::Bracketed => {
                table::for_cells(text, &mut |cell| add(cell, self.symbols.state_of_cell(cell)))?
            }
            _ => characters(text)
                .try_for_each(|(symbol, bytes)| add(bytes, self.symbols.state_of(symbol)))?,
        }
        Span::report(row, column - column % 64, alive, sink);
        Ok(column)
    }

    fn has_words(&self) -> bool {
        self.form == Form::Separated
            && table::is_word(take_while(self.body.trim_ascii_start(), u8::is_ascii_alphabetic).0)
    }

    /// Whether `line` is written as the rows of this table of `n` columns are.
    fn is_like(&self, line: &[u8], n: i64) -> bool {
        let mut cells = 0;
        let counted = table::for_cells(line, &mut |_| {
            cells += 1;
            Ok(())
        });
        self.symbols == Symbols::Numbers
            && self.form == Form::Separated
            && counted.is_ok()
            && cells == n
    }
}

#[cold]
fn not_a_state(cell: &[u8], row: &[u8], states: usize) -> Parsed {
    let (cell_text, last) = (Quoted(cell), states - 1);
    let is_pair =
        row.split(|byte| b" ,\t".contains(byte)).filter(|word| !word.is_empty()).count() == 2;
    match (states, is_pair) {
        (2, true) => bad(
            cell,
            format_args!(
                "a table of 0 and 1 has {cell_text} in it; if these are coordinates, make '#Life 1.06' the first line"
            ),
        ),
        (2, false) => bad(cell, format_args!("a table of 0 and 1 has {cell_text} in it")),
        _ => bad(cell, format_args!("a table of states from 0 to {last} has {cell_text} in it")),
    }
}

fn not_a_pattern(line: &[u8]) -> ParseError {
    let found = Quoted(line);
    let cause = format_args!("this is not a pattern in any format that is read: found {found}");
    ParseError::at(line, Error::BadPattern, cause)
}

/// `text` without a title before its rows, or an end mark after them. A blank line before the first
/// row is a dead row only if it comes straight after a comment, as .cells files have it.
fn body(text: &[u8]) -> &[u8] {
    let is_title = |line: &[u8]| {
        let letters = line
            .iter()
            .filter(|byte| byte.is_ascii_alphabetic())
            .fold(0u32, |seen, byte| seen | 1 << (byte & 31));
        let first_word = take_while(line, u8::is_ascii_alphabetic).0;
        // A row of a table with one bad cell is no title.
        let digits = |separators: &[u8]| {
            line.split(|byte| separators.contains(byte))
                .filter(|cell| matches!(cell.trim_ascii(), b"0" | b"1"))
                .count()
        };
        letters.count_ones() >= 3
            && digits(b",;\t") == 0
            && digits(b" ") < 2
            && !table::is_word(first_word)
            && !line.iter().any(|byte| b"[{".contains(byte))
    };
    let (mut start, mut follows_comment) = (None, false);
    for line in lines(text) {
        match line.trim_ascii() {
            [] if line.is_empty() && !follows_comment => {}
            [] => _ = start.get_or_insert(line),
            row if is_comment(row) && !symbols::could_be_row(row) => {
                (start, follows_comment) = (None, row[0] == b'!')
            }
            row if is_title(row) => (start, follows_comment) = (None, false),
            _ => {
                let body = split_at_part(text, start.unwrap_or(line)).1;
                let is_marked = content(body)
                    .last()
                    .is_some_and(|last| !is_comment(last) && last.ends_with(b"!"));
                return if is_marked { &body[..body.trim_ascii_end().len() - 1] } else { body };
            }
        }
    }
    &text[text.len()..]
}

/// The two sides that the first line or two of `body` seem to give, that line, and what follows them.
/// One number alone is the side of a square.
fn size_lines(body: &[u8]) -> Option<([i64; 2], &[u8], &[u8])> {
    let numbers = |line| {
        let (first, rest) = number(line).ok()?;
        let (_, rest) = take_while(rest, |byte| b" ,;x\t\xc3\x97".contains(byte));
        let second = if rest.is_empty() {
            None
        } else {
            Some(number(rest).ok().filter(|end| end.1.is_empty())?.0)
        };
        Some((first, second))
    };
    let mut lines = content(body);
    let line = lines.next()?;
    let (size, last) = match (numbers(line)?, lines.next()?) {
        ((m, Some(n)), _) => ((m, n), line),
        ((m, None), next) => match numbers(next) {
            Some((n, None)) if next.len() < 5 && next.iter().any(|&digit| digit > b'1') => {
                ((m, n), next)
            }
            _ => ((m, m), line),
        },
    };
    Some((size.into(), line, self::body(split_at_part(body, &last[last.len()..]).1)))
}
