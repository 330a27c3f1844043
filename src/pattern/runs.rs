//! The counts and letters in which RLE and MCell files give their cells.

use super::header::Header;
use super::text::{LARGEST, bad, expected, split_at_part, too_far};
use super::{Parsed, Sink, Span};
use crate::error::{Error, ParseError, Quoted};
use core::hint::select_unpredictable;

/// Whether a byte could be part of RLE's cells, before their end.
pub fn is_run_byte(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'b' | b'o'..=b'z' | b'.' | b'$')
}

/// A reader of counts and states, which may go on from line to line.
pub struct Runs<'a> {
    states: usize,
    marks: Option<u8>,
    /// The first of the letters that go before a capital, for states past 24.
    first_prefix: u8,
    pub row: i64,
    pub column: i64,
    widest: i64,
    /// The count so far, and where it began.
    count: Option<(i64, &'a [u8])>,
    /// The first live cell that has a letter which few files use.
    pub unusual: Option<&'a [u8]>,
}

impl<'a> Runs<'a> {
    pub fn new(header: &Header, first_prefix: u8) -> Self {
        let (states, marks) = (header.rule.states(), header.marks);
        Self {
            states,
            marks,
            first_prefix,
            row: 0,
            column: 0,
            widest: 0,
            count: None,
            unusual: None,
        }
    }

    /// Reads a line, and says whether it had the final `!`.
    pub fn scan(&mut self, mut rest: &'a [u8], sink: Sink) -> Parsed<bool> {
        loop {
            if self.count.is_none() && self.first_prefix > b'b' {
                let (bits, width) = short_runs(&mut rest);
                Span::report(self.row, self.column, bits, sink);
                self.column += width;
            }
            let here = rest;
            let Some(&byte) = rest.split_off_first() else { return Ok(false) };
            let state = match byte {
                b'0'..=b'9' => {
                    let (count, start) = self.count.unwrap_or((0, here));
                    if count > LARGEST / 10 {
                        return too_far(start);
                    }
                    self.count = Some((10 * count + i64::from(byte - b'0'), start));
                    continue;
                }
                b' ' | b'\t' => match (self.count, rest) {
                    (Some((_, start)), [b'0'..=b'9', ..]) => {
                        return bad(
                            start,
                            "a count has a space in it: it could be one count, or the end of a header",
                        );
                    }
                    _ => continue,
                },
                // A count before the end does no harm, and real files have one.
                b'!' => return Ok(true),
                b'b' if self.first_prefix > b'b' => 0,
                b'.' | b'$' => 0,
                b'o' => 1,
                _ => self.other_state(here, &mut rest)?,
            };
            let length = match self.count.take() {
                Some((0, start)) => return bad(start, "a count is 0"),
                count => count.map_or(1, |(count, _)| count),
            };
            Span::report_run(self.row, self.column, length, state, sink);
            self.widest = self.widest.max(self.column);
            (self.row, self.column) = if byte == b'$' {
                (self.row + length, 0)
            } else {
                (self.row, self.column + length)
            };
            if self.row.max(self.column) > LARGEST {
                return too_far(here);
            }
        }
    }

    /// The state of the letter that starts `here`. If that is a prefix, its capital is taken from
    /// `rest`.
    fn other_state(&mut self, here: &'a [u8], rest: &mut &'a [u8]) -> Parsed<u8> {
        let (prefixes, states) = (
            self.first_prefix..self.first_prefix + 10,
            self.marks.map_or(self.states, usize::from),
        );
        let state = match *here {
            [prefix, capital @ b'A'..=b'X', ..] if prefixes.contains(&prefix) => {
                *rest = &here[2..];
                24 * usize::from(prefix - prefixes.start + 1) + usize::from(capital - b'A' + 1)
            }
            [b'x'..=b'z', ..] => 1,
            [letter, ..]
                if letter.is_ascii_lowercase() || states == 2 && b"OXYZ".contains(&letter) =>
            {
                self.unusual.get_or_insert(here);
                1
            }
            [capital @ b'A'..=b'X', ..] => usize::from(capital - b'A' + 1),
            _ => return expected("RLE's b, o, $, ! or a count", here),
        };
        let letter = Quoted(split_at_part(here, rest).0);
        match (state, self.marks) {
            _ if state >= states => bad(
                here,
                format_args!(
                    "{letter} is state {state}, but the rule has only {states}: RLE has b for dead and o for alive"
                ),
            ),
            (6, Some(7 | 26)) => {
                let cause = "state 6 ('F') of a History or Super rule kills its neighbours, which is not supported";
                Err(ParseError::at(here, Error::UnsupportedRule, cause))
            }
            (_, Some(7 | 26)) => Ok(state as u8 % 2),
            (_, Some(_)) => Ok(1),
            (_, None) => Ok(state as u8),
        }
    }

    /// Unusual letters are taken for live cells only in a pattern that is no wider than it says.
    pub fn check_letters(&self, header: &Header) -> Parsed {
        match self.unusual.zip(header.claimed) {
            Some((letter, (_, width @ 1..))) if self.widest.max(self.column) > width => {
                expected("RLE's b, o, $, ! or a count", letter)
            }
            _ => Ok(()),
        }
    }

    pub fn finish(&self) -> Parsed {
        self.count.map_or(Ok(()), |(_, start)| {
            bad(start, "a count has nothing after it: is the file cut short?")
        })
    }
}

/// Takes up to a word's worth of `b` and `o` items with one-digit counts, as bits and their number.
/// Dense files are little else, and which comes next cannot be predicted, so this does not branch
/// on it.
#[inline]
fn short_runs(text: &mut &[u8]) -> (u64, i64) {
    let (mut bits, mut width) = (0, 0);
    while let [first, second, ..] = **text {
        let has_count = matches!(first, b'1'..=b'9');
        let (length, tag) = select_unpredictable(has_count, (first & 15, second), (1, first));
        if (tag != b'o') & (tag != b'b') | (width + length > 64) {
            break;
        }
        bits |= select_unpredictable(tag == b'o', (1 << length) - 1, 0) << width;
        (width, *text) = (width + length, &text[1 + usize::from(has_count)..]);
    }
    (bits, width.into())
}
