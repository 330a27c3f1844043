//! Scanning Life 1.05 and 1.06. No line of one could be mistaken for a line of the other, and files
//! are sometimes mislabelled, so both kinds are taken.

use super::header::{Header, rule_in_comment};
use super::text::{after_word, content, expected, whole_point};
use super::{Parsed, Sink, Span};

pub fn read_header(text: &[u8], header: &mut Header) -> Parsed {
    header.position = Some((0, 0));
    content(text)
        .filter(|line| line.starts_with(b"#"))
        .filter_map(rule_in_comment)
        .try_for_each(|rule| header.set_rule(rule))
}

pub fn scan(text: &[u8], sink: Sink) -> Parsed {
    let (mut row, mut left) = (0, 0);
    for line in content(text) {
        match (line, after_word("#P", line)) {
            (_, Some([])) => (row, left) = (0, 0),
            (_, Some(corner @ [b'0'..=b'9' | b'+' | b'-', ..])) => {
                (row, left) = whole_point(corner)?
            }
            ([b'#', ..], _) => {}
            (
                [b'(', point @ .., b')']
                | [b'[', point @ .., b']']
                | point @ [b'0'..=b'9' | b'+' | b'-', ..],
                _,
            ) => {
                let (row, column) = whole_point(point)?;
                Span::report(row, column, 1, sink);
            }
            _ => {
                for (column, at) in (left..).zip(0..line.len()).filter(|&(_, at)| line[at] != b'.')
                {
                    if !b"*Oo".contains(&line[at]) {
                        return expected("'.' for a dead cell or '*' for a live one", &line[at..]);
                    }
                    Span::report(row, column, 1, sink);
                }
                row += 1;
            }
        }
    }
    Ok(())
}
