//! The lines of a picture that are not rows: comments, and headings before the rows.

use super::super::text::{content, lines, number, split_at_part, take_while};
use super::symbols::{self, characters};
use super::table;
use crate::error::{Error, ParseError, Quoted};

/// Tells comments from rows. A comment starts with `!` or `#`, but so may a row with `#`.
#[derive(Clone, Copy)]
pub struct Comments {
    /// Whether `#` is drawn in other rows, or those have no live cells at all.
    hash_is_alive: bool,
}

impl Comments {
    pub fn of(text: &[u8]) -> Self {
        let is_size = |line: &[u8]| {
            line.iter().any(|byte| matches!(byte, b'2'..=b'9')) && table::cut(line).count() <= 2
        };
        let rows = content(text)
            .filter(|line| !b"#!".contains(&line[0]) && !is_size(line) && !is_heading(line));
        let is_blank = |(symbol, _)| symbols::is_dead(symbol) || "0,; \t".contains(symbol);
        let hash_is_alive = memchr::memchr(b'#', text).is_some()
            && (rows.clone().any(|row| row.contains(&b'#'))
                || rows.flat_map(characters).all(is_blank));
        Self { hash_is_alive }
    }

    /// The `line` must have no spaces around it.
    pub fn has(self, line: &[u8]) -> bool {
        match line {
            [b'!', ..] => true,
            [b'#', ..] if table::cut(line).next().is_some_and(table::is_missing) => false,
            [b'#', b'A'..=b'Z' | b'r', b' ', ..] => true,
            [b'#', ..] => !self.hash_is_alive || is_title(line),
            _ => false,
        }
    }

    /// The last heading of `text`, and the rows, without a `!` that marks their end. A blank line
    /// before the first row is a dead row only if it comes straight after a `!` comment, as .cells
    /// files have it, or has spaces in it.
    pub fn body(self, text: &[u8], states: usize) -> (&[u8], &[u8]) {
        let (mut heading, mut start, mut follows_comment) = (&text[..0], None, false);
        for line in lines(text) {
            match line.trim_ascii() {
                [] if line.is_empty() && !follows_comment => {}
                [] => _ = start.get_or_insert(line),
                row if self.has(row) => (start, follows_comment) = (None, row[0] == b'!'),
                // A spreadsheet pads an empty line with separators.
                row if table::cut(row).next().is_none() => start = None,
                row if is_heading(row)
                    || table::numbers_columns(line, states)
                    || is_over_index(text, line) =>
                {
                    (heading, start, follows_comment) = (line, None, false)
                }
                _ => {
                    let body = split_at_part(text, start.unwrap_or(line)).1;
                    let last = content(body).last().filter(|last| !self.has(last));
                    let unmarked = last.and_then(|_| body.trim_ascii_end().strip_suffix(b"!"));
                    return (heading, unmarked.unwrap_or(body));
                }
            }
        }
        (heading, &text[text.len()..])
    }
}

/// Whether a line has three different letters, which no row of a drawing does.
fn is_title(line: &[u8]) -> bool {
    let letters = line.iter().filter(|byte| byte.is_ascii_alphabetic());
    letters.fold(0u32, |seen, byte| seen | 1 << (byte & 31)).count_ones() >= 3
}

/// Whether a line is a title or the names of columns. It is not if any of it could be a cell, since
/// it might then be a row with a mistake in it. A title may have one number among its words.
fn is_heading(line: &[u8]) -> bool {
    let mut cells = table::cut(line).filter(|cell| !cell.is_empty());
    let Some(first) = cells.clone().next() else { return false };
    let values = cells.clone().filter(|cell| table::is_value(cell)).count();
    let is_words = table::separator(line).is_none() && is_title(line);
    let is_symbol = |symbol| symbols::is_dead(symbol) || symbols::is_alive(symbol) || symbol == 'b';
    let is_name = |cell: &[u8]| {
        characters(cell).any(|pair| pair.0.is_alphabetic())
            && !characters(cell).all(|pair| is_symbol(pair.0))
    };
    let is_dead = |cell: &[u8]| characters(cell).all(|pair| symbols::is_dead(pair.0));
    match is_words {
        _ if table::opening_bracket(line).is_some() || line.starts_with(b".") => false,
        true => values <= usize::from(!table::is_value(first)),
        false => {
            values == 0
                && !cells.clone().any(is_dead)
                && cells.clone().any(is_name)
                && (is_title(line) || cells.any(|cell| cell != first))
        }
    }
}

/// Whether a `line` of `text` numbers the columns after an empty cell, above rows that are numbered
/// too. That is no row, even if all those numbers could be states.
fn is_over_index(text: &[u8], line: &[u8]) -> bool {
    let firsts = lines(split_at_part(text, line).1).map(|line| table::cut(line).next());
    table::numbers_columns(line, 0)
        && [&b""[..], b"0", b"1"].map(Some).into_iter().eq(firsts.take(3))
}

/// The two sides that the first line or two of `body` seem to give, that line, and what follows them.
/// One number alone is the side of a square.
pub fn size(body: &[u8]) -> Option<([i64; 2], &[u8], &[u8])> {
    let numbers = |line| {
        let (first, rest) = number(line).ok()?;
        // The last two bytes are those of a multiplication sign.
        match take_while(rest, |byte| b" ,;x\t\xc3\x97".contains(byte)).1 {
            [] => Some((first, None)),
            rest => Some((first, Some(number(rest).ok().filter(|end| end.1.is_empty())?.0))),
        }
    };
    let mut lines = content(body);
    let (line, next) = (lines.next()?, lines.next()?);
    let (size, last) = match (numbers(line)?, numbers(next)) {
        ((m, Some(n)), _) => ([m, n], line),
        ((m, _), Some((n, None))) if next.iter().any(|&digit| digit > b'1') => ([m, n], next),
        ((m, _), _) => ([m, m], line),
    };
    Some((size, line, split_at_part(body, &last[last.len()..]).1))
}

pub fn not_a_pattern(line: &[u8]) -> ParseError {
    let found = Quoted(line);
    let cause = format_args!("this is not a pattern in any format that is read: found {found}");
    ParseError::at(line, Error::BadPattern, cause)
}
