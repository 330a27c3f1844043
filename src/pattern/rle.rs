//! RLE: its comments and header, and whether it is whole.

use super::header::{Header, Landing, rule_in_comment};
use super::runs::{Runs, is_run_byte};
use super::text::{
    after, after_word, bad, content, expected, field, generation, is_comment, lines,
};
use super::text::{number, point, split_at_part, take_while, whole_point};
use super::{Parsed, Sink};
use crate::rule::Edges;
use core::fmt::Arguments;
use std::io::{Cursor, Write};

/// The most cells that a file's long runs, which are a few bytes each, may draw on an open grid.
pub const MOST_RLE_CELLS: u128 = 1 << 28;

pub struct Rle<'a> {
    pub data: &'a [u8],
    /// Whether it has `#CXRLE`, which only programs write.
    is_from_program: bool,
}

impl<'a> Rle<'a> {
    /// Reads all but the cells. `start` is the end of `text` from its header on, or from its data.
    pub fn new(text: &'a [u8], start: &'a [u8], header: &mut Header) -> Parsed<Self> {
        let opening = split_at_part(text, start).0;
        let mut rle = Self { data: start, is_from_program: false };
        let mut rule = rle.read_header(header)?;
        let end = lines(rle.data).find(|line| {
            !line.trim_ascii().starts_with(b"#") && memchr::memchr(b'!', line).is_some()
        });
        let within = end.map_or(rle.data, |end| split_at_part(rle.data, end).0);
        let comments = content(opening).chain(content(within)).filter(|line| is_comment(line));
        let has_rule = rule.is_some();
        for comment in comments.clone() {
            if let Some(fields) = after_word("#CXRLE", comment) {
                rle.is_from_program = true;
                extended_fields(fields, header)?;
            } else if let Some(Ok(position)) =
                after_word("#P", comment).or(after_word("#R", comment)).map(whole_point)
            {
                header.position.get_or_insert(position);
            } else if !has_rule {
                rule = rule_in_comment(comment).or(rule);
            }
        }
        header.landing = Landing::Rle;
        header.set_rule(rule.unwrap_or_default())?;
        // Only Golly's own comment counts from the middle of a board.
        header.position = header.position.filter(|_| rle.is_from_program || header.board.is_none());
        comments.into_iter().try_for_each(|comment| header.read_our_comment(comment))?;
        let could_be_version_1 = is_version_1(text, header);
        header.check_background(start, could_be_version_1)?;
        // Format version 1 gave a board with no cells no suffix.
        if (could_be_version_1 || header.version == Some(1))
            && let (Some(size @ ((0, 1..) | (1.., 0))), None) = (header.claimed, header.edges)
        {
            (header.board, header.edges) = (Some(size), Some(Edges::Dead));
        }
        Ok(rle)
    }

    /// Takes `x = W, y = H, rule = R` and any other fields from the start of the data, and returns `R`.
    fn read_header(&mut self, header: &mut Header) -> Parsed<Option<&'a [u8]>> {
        let (mut width, mut height, mut rule) = (None, None, None);
        let first = lines(self.data).next().unwrap_or_default();
        // The rest of the line that has the field in hand, and whether there are cells in it.
        let (mut line, mut has_cells) = (&self.data[..0], false);
        loop {
            let (name, rest) = take_while(self.data.trim_ascii_start(), u8::is_ascii_alphabetic);
            let Some(value) =
                rest.trim_ascii_start().strip_prefix(b"=").filter(|_| !name.is_empty())
            else {
                break;
            };
            let value = take_while(value, |byte| b" \t".contains(byte)).1;
            let is = |word: &str| name.eq_ignore_ascii_case(word.as_bytes());
            let rest = if is("x") || is("y") {
                // Some programs write a negative size, which says nothing.
                let negative = after("-", value);
                let (side, rest) = number(negative.unwrap_or(value))?;
                *(if is("x") { &mut width } else { &mut height }) =
                    Some(negative.map_or(side, |_| 0));
                rest
            } else {
                if value.as_ptr() > line.as_ptr_range().end {
                    line = lines(value).next().unwrap_or(value);
                    has_cells = line.iter().any(|byte| b"$!".contains(byte));
                }
                line = split_at_part(line, value).1;
                let (value, rest) = value.split_at(value_length(line, has_cells));
                rule = if is("rule") || is("r") { Some(value.trim_ascii()) } else { rule };
                rest
            };
            self.data = after(",", rest).or(after(";", rest)).unwrap_or(rest);
        }
        header.claimed = match (height, width) {
            (Some(m), Some(n)) => Some((m, n)),
            (None, None) => Some((0, 0)),
            (None, _) => return expected("'y = ' and the height", &first[first.len()..]),
            (_, None) => return expected("'x = ' and the width", &first[first.len()..]),
        };
        Ok(rule.filter(|rule| !rule.is_empty()))
    }

    /// Whether what follows the header is a picture instead: rows on lines of their own, with no
    /// counts and no `$`, where the header has more rows than one.
    pub fn is_picture(&self, header: &Header) -> bool {
        // What follows the `!` that ends RLE is free text. A picture's comments start with one.
        let end = content(self.data).find(|line| !is_comment(line) && line.contains(&b'!'));
        let data = end.map_or(self.data, |end| split_at_part(self.data, &end[end.len()..]).0);
        let rows = content(data)
            .filter(|line| !is_comment(line) || line.starts_with(b"#.") || line.starts_with(b"##"));
        let has_runs = content(data).filter(|line| !is_comment(line)).any(|line| {
            line.contains(&b'$')
                || line.windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b'b' | b'o']))
        });
        header.claimed.is_some_and(|(m, _)| m > 1) && !has_runs && rows.count() > 1
    }

    pub fn scan(&self, header: &Header, sink: Sink) -> Parsed {
        let mut runs = Runs::new(header, b'p');
        for line in content(self.data).filter(|line| !line.starts_with(b"#")) {
            if runs.scan(line, sink)? {
                return runs.check_letters(header);
            }
        }
        runs.finish()?;
        let (rows, end) = (runs.row + i64::from(runs.column > 0), self.data.trim_ascii_end());
        match (header.claimed.unwrap_or_default().0, runs.unusual) {
            (_, Some(letter)) => expected("RLE's b, o, $, ! or a count", letter),
            (m, _) if rows < m => bad(
                &end[end.len()..],
                format_args!(
                    "the file is cut short: it has no '!', and only {rows} of its {m} rows"
                ),
            ),
            _ if self.is_from_program => {
                bad(&end[end.len()..], "the file is cut short: it has no '!' at its end")
            }
            _ => Ok(()),
        }
    }
}

/// The length of a field's value at the start of `line`. A rule may have commas and spaces of its
/// own, so it ends only at the next field, or where the cells begin on the same line.
fn value_length(line: &[u8], has_cells: bool) -> usize {
    let ends_at = |&at: &usize| {
        let rest = line[at + 1..].trim_ascii_start();
        let (name, after_name) = take_while(rest, u8::is_ascii_alphabetic);
        let starts_cells = || match take_while(rest, |&byte| is_run_byte(byte) || byte == b'!') {
            ([.., last], [] | [b' ' | b'\t', ..]) => !last.is_ascii_digit(),
            _ => false,
        };
        rest.is_empty()
            || !name.is_empty() && after("=", after_name).is_some()
            || has_cells && starts_cells()
    };
    let breaks = (0..line.len().min(LONGEST_VALUE)).filter(|&at| b",; \t".contains(&line[at]));
    breaks.into_iter().find(ends_at).unwrap_or(line.len())
}

/// In bytes. No rule is longer.
const LONGEST_VALUE: usize = 256;

/// Reads Golly's `Pos=x,y` and `Gen=n`. Other fields are skipped, as its specification asks.
fn extended_fields(mut rest: &[u8], header: &mut Header) -> Parsed {
    while !rest.is_empty() {
        if let Some(value) = field("Pos", rest) {
            (header.position, rest) =
                point(value).map(|(position, rest)| (Some(position), rest))?;
        } else if let Some(value) = field("Gen", rest) {
            (header.generation, rest) = generation(value)?;
        } else {
            rest = take_while(rest, |byte| !byte.is_ascii_whitespace()).1.trim_ascii_start();
        }
    }
    Ok(())
}

/// Whether `text` starts exactly as format version 1 wrote it. Golly's own saves do too.
fn is_version_1(text: &[u8], header: &Header) -> bool {
    let (Some((row, column)), Some((m, n))) = (header.position, header.claimed) else {
        return false;
    };
    let mut lines = content(text);
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let rule = past(second, format_args!("x = {n}, y = {m}, rule = B")).unwrap_or_default();
    let (birth, rest) = take_while(rule, u8::is_ascii_digit);
    let (survival, board) =
        take_while(rest.strip_prefix(b"/S").unwrap_or(b"?"), u8::is_ascii_digit);
    let generation = past(first, format_args!("#CXRLE Pos={column},{row}"));
    let is_all = |rest: &[u8], words: Arguments| past(rest, words).is_some_and(<[u8]>::is_empty);
    generation.is_some_and(|rest| {
        rest.is_empty() || is_all(rest, format_args!(" Gen={}", header.generation))
    }) && birth.is_sorted()
        && survival.is_sorted()
        && header.board.map_or(board.is_empty(), |(m, n)| is_all(board, format_args!(":T{n},{m}")))
        && !lines.any(|line| line.starts_with(b"#"))
}

/// What follows exactly these `words` at the start of `line`.
fn past<'a>(line: &'a [u8], words: Arguments) -> Option<&'a [u8]> {
    let mut start = Cursor::new([0; 80]);
    start.write_fmt(words).ok()?;
    line.strip_prefix(&start.get_ref()[..start.position() as usize])
}
