//! Rows whose cells have commas, semicolons, tabs or spaces between them, and perhaps brackets
//! around them: CSV, JSON, array literals, and what NumPy, pandas and R write.

use super::super::Parsed;
use super::super::text::{bad, content, expected, lines, take_while};

pub const EMPTY_CELL: &str = "a cell of the table is empty: write 0 for a dead one";

/// The state that a cell of several characters stands for, such as `1.0`, `0.000e+00` or `True`.
pub fn number(cell: &[u8]) -> Option<u8> {
    match cell {
        _ if cell.eq_ignore_ascii_case(b"true") => Some(1),
        _ if cell.eq_ignore_ascii_case(b"false") => Some(0),
        // 01 is not a number, but two cells that have run together.
        [b'0', b'0'..=b'9', ..] => None,
        _ => float(cell).filter(|&value| f64::from(value as u8) == value).map(|value| value as u8),
    }
}

fn float(cell: &[u8]) -> Option<f64> {
    str::from_utf8(cell).ok()?.parse().ok()
}

/// Whether a cell is what a program writes for a value that it lacks, such as `NA` or `#DIV/0!`.
pub fn is_missing(cell: &[u8]) -> bool {
    let words: [&[u8]; 6] = [b"NA", b"N/A", b"#N/A", b"<NA>", b"null", b"None"];
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
        || matches!(cell, [b'#', name @ .., b'!' | b'?'] if name.iter().all(|byte| matches!(byte, b'/'..=b'Z')))
}

/// Whether a cell is a value of any kind, even one that is no state.
pub fn is_value(cell: &[u8]) -> bool {
    float(cell).is_some() || number(cell).is_some() || is_missing(cell)
}

/// Whether a row is one value, such as `1.0e+00` or `True`, which could not be a row of a drawing.
pub fn is_long_value(row: &[u8]) -> bool {
    is_value(row.trim_ascii()) && row.iter().any(u8::is_ascii_alphabetic)
}

/// What lies between the cells of a row, unless that is only spaces.
pub fn separator(row: &[u8]) -> Option<u8> {
    let has = |byte: u8| memchr::memchr(byte, row).is_some();
    let is_tabbed =
        || row.trim_ascii().contains(&b'\t') || has(b'\t') && !row.trim_ascii().contains(&b' ');
    b",;".iter().copied().find(|&byte| has(byte)).or_else(|| is_tabbed().then_some(b'\t'))
}

/// Whether a row starts or ends with an empty cell.
pub fn is_padded(row: &[u8]) -> bool {
    let mut bytes = row.iter().filter(|&&byte| byte != b' ');
    [bytes.next(), bytes.next_back()].into_iter().flatten().any(|&end| Some(end) == separator(row))
}

/// The cells of a row, without quotes, and without the empty ones with which a spreadsheet pads it.
pub fn cut(row: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let separator = separator(row);
    let end = row.iter().rposition(|byte| !b",; \t".contains(byte));
    let cells = end.into_iter().flat_map(move |end| {
        row[..=end]
            .split(move |&byte| separator.map_or(byte.is_ascii_whitespace(), |it| it == byte))
    });
    cells.filter(move |cell| separator.is_some() || !cell.is_empty()).map(|cell| {
        let ([b'"', cell @ .., b'"'] | [b'\'', cell @ .., b'\''] | cell) = cell.trim_ascii();
        cell
    })
}

/// Visits the cells of a row, after so many empty columns that are `skipped` and any index.
#[inline]
pub fn for_cells<'a>(
    row: &'a [u8],
    skipped: usize,
    has_index: bool,
    mut visit: impl FnMut(&'a [u8]) -> Parsed,
) -> Parsed {
    // A loop, since `try_for_each` would copy the room for an error's message at every cell.
    for (column, cell) in cut(row).enumerate() {
        let cause = match cell {
            [] if column < skipped => continue,
            _ if column < skipped => "this cell is under an empty one: write 0 for a dead cell",
            _ if column == skipped && has_index => continue,
            [] => EMPTY_CELL,
            b"..." => "part of this array has been left out: save it with numpy.savetxt",
            [_, _, ..] if cell.iter().any(|byte| b";, \t\r\n|".contains(byte)) => {
                "this row has two kinds of separator, of which one could end a row: put each row on a line of its own"
            }
            _ => {
                visit(cell)?;
                continue;
            }
        };
        return bad(cell, cause);
    }
    Ok(())
}

/// Whether a line numbers the columns from 0 or 1, as pandas does, and so cannot be a row of so many
/// `states`. An index has an empty cell above it, or a name.
pub fn numbers_columns(line: &[u8], states: usize) -> bool {
    let over_index = cut(line).next().is_some_and(|cell| !is_value(cell));
    let mut numbers = cut(line).skip(over_index.into()).map(float);
    let Some(Some(first @ (0.0 | 1.0))) = numbers.next() else { return false };
    let last = numbers.try_fold(first, |last, number| number.filter(|&it| it == last + 1.0));
    // Two numbers alone could be a size, or the first of a list of coordinates.
    let least = first + if over_index || states == 0 { 1.0 } else { 2.0 };
    last.is_some_and(|last| last >= least.max(states as f64))
}

/// Whether the first column names the rows. The `heading` shows that with an empty cell above it, or
/// with one cell too few, or with a name before the columns' numbers.
pub fn has_index(heading: &[u8], first_row: &[u8]) -> Parsed<bool> {
    let (mut names, columns) = (cut(heading), cut(first_row).count());
    let (count, first) = (names.clone().count(), names.next().unwrap_or_default());
    let are = |wanted: [&str; 2]| {
        cut(heading)
            .zip(wanted)
            .filter(|(name, it)| name.eq_ignore_ascii_case(it.as_bytes()))
            .count()
            == 2
    };
    if columns <= 3
        && [["x", "y"], ["y", "x"], ["row", "col"], ["row", "column"]].into_iter().any(are)
    {
        return bad(
            heading,
            "these are coordinates: give x and y alone on each line, under '#Life 1.06'",
        );
    }
    let are_numbers = numbers_columns(heading, 0);
    Ok(match columns.checked_sub(count) {
        Some(0) if first.is_empty() => cut(first_row).next().is_some_and(|cell| !cell.is_empty()),
        Some(0) => are_numbers && !is_value(first),
        // A title could have so many words, but neither in quotes nor as numbers.
        Some(1) => are_numbers || heading.starts_with(b"\"") && first_row.starts_with(b"\""),
        _ => false,
    })
}

/// `text` from the bracket that starts an array, after any `board = numpy.array(`. Also says whether
/// there is such a call.
pub fn opening_bracket(text: &[u8]) -> Option<(&[u8], bool)> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    let line = lines(text.trim_ascii_start()).next()?;
    let assigned =
        line.iter().position(|&byte| byte == b'=').filter(|&at| !line[..at].contains(&b'('));
    let value = text.trim_ascii_start()[assigned.map_or(0, |at| at + 1)..].trim_ascii_start();
    let (start, is_call) = match take_while(value, is_name) {
        ([_, ..], [b'(', arguments @ ..]) => (arguments.trim_ascii_start(), true),
        _ => (value, false),
    };
    matches!(start, [b'[' | b'{' | b'(', ..]).then_some((start, is_call))
}

/// Visits what is inside each innermost pair of brackets. If there is only one pair, each of its
/// lines is a row.
pub fn for_bracketed_rows<'a>(text: &'a [u8], visit: &mut dyn FnMut(&'a [u8]) -> Parsed) -> Parsed {
    let (mut rest, is_call) = opening_bracket(text).unwrap_or((text, false));
    let (mut depth, mut deepest) = (0, 0);
    while let [bracket, after @ ..] = rest {
        let between;
        (between, rest) = take_while(after, |byte| !b"[{(]})".contains(byte));
        let opens = b"[{(".contains(bracket);
        let is_row = opens && matches!(rest, [b']' | b'}' | b')', ..]);
        depth += if opens { 1 } else { -1 };
        if depth > 2 || opens && depth == 1 && deepest == 2 {
            return bad(between, "these brackets hold several boards, but a file has only one");
        }
        deepest = deepest.max(depth);
        let stray = take_while(after, |byte| byte.is_ascii_whitespace() || b",;".contains(byte)).1;
        match stray {
            _ if is_row && depth == 1 => lines(between).try_for_each(&mut *visit)?,
            _ if is_row => visit(between)?,
            _ if depth == 0 && is_call && content(stray).count() == 1 => return Ok(()),
            [] | [b'[' | b'{' | b'(', ..] => {}
            [b']' | b'}' | b')', ..] if depth > 0 => {}
            [b'.', b'.', b'.', ..] => visit(&stray[..3])?,
            _ if depth == 0 => return expected("the end of the table", stray),
            _ if rest.is_empty() => break,
            _ => return expected("a bracket around each row", stray),
        }
    }
    if depth == 0 { Ok(()) } else { bad(rest, "a bracket is not closed: is the table cut short?") }
}
