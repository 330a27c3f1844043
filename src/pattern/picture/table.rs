//! Rows whose cells have commas, semicolons, tabs or spaces between them, and perhaps brackets
//! around them: CSV, JSON, array literals and what NumPy prints.

use super::super::Parsed;
use super::super::text::{bad, content, expected, is_comment, lines, split_at_part, take_while};

const OPEN: &[u8] = b"[{(";
const CLOSE: &[u8] = b"]})";

pub fn is_word(cell: &[u8]) -> bool {
    cell.eq_ignore_ascii_case(b"true") || cell.eq_ignore_ascii_case(b"false")
}

/// The state that a cell of several characters stands for, such as `1.0`, `0.000e+00` or `True`.
pub fn number(cell: &[u8]) -> Option<u8> {
    if is_word(cell) {
        return Some((cell.len() == 4).into());
    }
    // 01 is not a number, but two cells that have run together.
    let value: f64 = str::from_utf8(cell)
        .ok()
        .filter(|_| !matches!(cell, [b'0', b'0'..=b'9', ..]))?
        .parse()
        .ok()?;
    (f64::from(value as u8) == value).then_some(value as u8)
}

/// Visits the cells of a row. The same thing must lie between each two, or some might be ends of rows.
pub fn for_cells<'a>(row: &'a [u8], visit: &mut dyn FnMut(&'a [u8]) -> Parsed) -> Parsed {
    let mut row = row.trim_ascii();
    // A spreadsheet pads a short or empty row with separators.
    while let [rest @ .., b',' | b';'] = row {
        row = rest.trim_ascii_end();
    }
    let separator = b",;\t".iter().find(|&&separator| memchr::memchr(separator, row).is_some());
    let is_separator =
        |byte: &u8| separator.map_or(byte.is_ascii_whitespace(), |separator| separator == byte);
    for cell in row.split(is_separator).map(<[u8]>::trim_ascii) {
        let ([b'"', cell @ .., b'"'] | [b'\'', cell @ .., b'\''] | cell) = cell;
        match cell {
            [] if separator.is_none() => {}
            [] => return bad(cell, "a cell of the table is empty: write 0 for a dead one"),
            b"..." => {
                return bad(
                    cell,
                    "NumPy has left out part of this array: save it with numpy.savetxt",
                );
            }
            _ if cell.iter().any(|byte| b";, \t\r\n|".contains(byte)) => {
                return bad(
                    cell,
                    "this row has two kinds of separator, of which one could end a row: put each row on a line of its own",
                );
            }
            _ => visit(cell)?,
        }
    }
    Ok(())
}

/// The rows of a table that has brackets around each, without what is outside them all, such as
/// `board = numpy.array(` and `)`.
pub fn bracketed(text: &[u8]) -> Parsed<Option<&[u8]>> {
    let Some(line) = content(text).find(|line| !is_comment(line)) else { return Ok(None) };
    let value = line
        .iter()
        .position(|byte| *byte == b'=')
        .filter(|&at| !line[..at].contains(&b'('))
        .map_or(line, |at| &line[at + 1..]);
    let value = split_at_part(text, value).1.trim_ascii_start();
    let (name, rest) = take_while(value, |byte| byte.is_ascii_alphabetic() || b"._".contains(byte));
    let start = if name.is_empty() {
        value
    } else {
        rest.strip_prefix(b"(").unwrap_or(value).trim_ascii_start()
    };
    if !start.first().is_some_and(|byte| OPEN.contains(byte)) {
        return Ok(None);
    }
    let mut depth = 0;
    for (at, byte) in start.iter().enumerate() {
        depth += i32::from(OPEN.contains(byte)) - i32::from(CLOSE.contains(byte));
        if depth > 2 {
            return bad(
                &start[at..],
                "the brackets are three deep, so this is several boards and not one",
            );
        }
        // After the last bracket, only the end of a call or a statement may come.
        let next = || {
            take_while(&start[at + 1..], |byte| byte.is_ascii_whitespace() || b",;".contains(byte))
                .1
        };
        if depth == 0
            && CLOSE.contains(byte)
            && !next().first().is_some_and(|byte| OPEN.contains(byte))
        {
            let is_end = next().is_empty() || !name.is_empty() && content(next()).count() == 1;
            return if is_end {
                Ok(Some(&start[..=at]))
            } else {
                expected("the end of the table", next())
            };
        }
    }
    bad(&start[start.len()..], "a bracket is not closed: is the table cut short?")
}

/// Visits what is inside each innermost pair of brackets. If there is only one pair, each of its
/// lines is a row.
pub fn for_bracketed_rows<'a>(
    table: &'a [u8],
    visit: &mut dyn FnMut(&'a [u8]) -> Parsed,
) -> Parsed {
    let is_bracket = |byte: &u8| OPEN.contains(byte) || CLOSE.contains(byte);
    let inside = &table[1..table.len() - 1];
    if !inside.iter().any(is_bracket) {
        return lines(inside).try_for_each(visit);
    }
    let (mut rest, mut depth, mut boards) = (table, 0, 0);
    while let [bracket, after @ ..] = rest {
        let between;
        (between, rest) = take_while(after, |byte| !is_bracket(byte));
        let opens = OPEN.contains(bracket);
        depth += if opens { 1 } else { -1 };
        let is_row = opens && rest.first().is_some_and(|next| CLOSE.contains(next));
        boards += i32::from(opens && depth == 1 && !is_row);
        match take_while(between, |byte| byte.is_ascii_whitespace() || b",;".contains(byte)).1 {
            _ if boards > 1 => {
                return bad(between, "this is a second board, but a file has only one");
            }
            _ if is_row => visit(between)?,
            [] => {}
            stray @ [b'.', b'.', b'.', ..] => for_cells(&stray[..3], &mut |_| Ok(()))?,
            stray => return expected("a bracket around each row", stray),
        }
    }
    Ok(())
}
