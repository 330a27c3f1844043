//! Scanning the formats that draw or list their cells: .cells, Life 1.05 and Life 1.06.

use super::failure::Failure;
use super::header::Header;
use super::span::Span;
use super::text::{after, expected, line_end, lines, point};
use crate::error::Error;

/// Hands the live cells of a .cells file to `live`.
pub fn scan_cells(text: &[u8], live: &mut impl FnMut(Span)) -> Result<Header, Failure> {
    let (mut frame, mut y) = ([0, 0], 0);
    let mut indent = None;
    for line in lines(text) {
        let row = line.trim_ascii();
        match row.first() {
            // A blank line is a row, unless it is among the opening comments or ends the file.
            Some(b'!' | b'#') if indent.is_none() => y = 0,
            Some(b'!' | b'#') => {}
            None => y += 1,
            Some(_) => {
                let spaces = line.len() - line.trim_ascii_start().len();
                if *indent.get_or_insert(spaces) != spaces {
                    let cause = "rows are indented unequally, so the spaces may mean dead cells: write those as '.'";
                    return Err(Failure::at(line, Error::BadPattern, cause));
                }
                drawn_row(row, 0, y, live)?;
                y += 1;
                frame = [frame[0].max(row.len() as i64), y];
            }
        }
    }
    Ok(Header { frame: Some(frame), ..Header::DEFAULT })
}

/// The same for Life 1.05 and 1.06. No line of one could be mistaken for a line of the other, and
/// files are sometimes mislabelled, so both kinds are taken.
pub fn scan_lif(text: &[u8], live: &mut impl FnMut(Span)) -> Result<Header, Failure> {
    let mut header = Header { position: Some([0, 0]), ..Header::DEFAULT };
    let whole_point = |text| point(text).and_then(|(point, rest)| line_end(rest).map(|()| point));
    let [mut x, mut y] = [0, 0];
    for line in lines(text).map(<[u8]>::trim_ascii) {
        if let Some(corner) = after("#P", line) {
            [x, y] = if corner.is_empty() { [0, 0] } else { whole_point(corner)? };
        } else if let Some(rule) = after("#R", line) {
            header.set_rule(rule)?;
        } else if line.first().is_some_and(|byte| byte.is_ascii_digit() || b"+-".contains(byte)) {
            let [x, y] = whole_point(line)?;
            Span::report(x, y, 1, live);
        } else if !line.is_empty() && !line.starts_with(b"#") {
            drawn_row(line, x, y, live)?;
            y += 1;
        }
    }
    Ok(header)
}

fn drawn_row(row: &[u8], x: i64, y: i64, live: &mut impl FnMut(Span)) -> Result<(), Failure> {
    for (start, cells) in (0..).step_by(64).zip(row.chunks(64)) {
        let (mut alive, mut unknown) = (0, 0u64);
        for &byte in cells.iter().rev() {
            let is_alive = (byte == b'O') | (byte == b'*') | (byte == b'o');
            alive = alive << 1 | u64::from(is_alive);
            unknown = unknown << 1 | u64::from(!is_alive & (byte != b'.'));
        }
        if unknown != 0 {
            let wanted = "'.' for a dead cell, or 'O' or '*' for a live one,";
            return Err(expected(wanted, &row[start + unknown.trailing_zeros() as usize..]));
        }
        Span::report(x + start as i64, y, alive, live);
    }
    Ok(())
}
