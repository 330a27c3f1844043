//! From a file's text to a grid: which format it is, what board it needs and where it goes.

use super::failure::{Failure, Quoted};
use super::header::Header;
use super::span::Span;
use super::text::{after, lines};
use super::{plain, rle};
use crate::engine::low_bits;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::memory::reserved;
use crate::simd::Cpu;
use core::array::from_fn;

/// The largest board that a file may ask for by itself.
const MOST_CELLS: i128 = 1 << 32;

#[derive(Clone, Copy)]
enum Format {
    Rle,
    Cells,
    Lif,
}

/// A rectangle in the file's coordinates, `[x, y]`. `end` is just past it.
#[derive(Clone, Copy)]
struct Extent {
    start: [i64; 2],
    end: [i64; 2],
}

impl Extent {
    fn size(self) -> [i64; 2] {
        from_fn(|axis| self.end[axis] - self.start[axis])
    }

    fn union(self, other: Option<Self>) -> Self {
        let other = other.unwrap_or(self);
        Self {
            start: from_fn(|axis| self.start[axis].min(other.start[axis])),
            end: from_fn(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// What to add to coordinates to centre this on `board`. Halves round down, as in Golly.
    fn centring(self, board: [i64; 2]) -> [i64; 2] {
        from_fn(|axis| board[axis] / 2 - self.size()[axis] / 2 - self.start[axis])
    }

    fn fits(self, shift: [i64; 2], board: [i64; 2]) -> bool {
        (0..2).all(|axis| {
            self.start[axis] + shift[axis] >= 0 && self.end[axis] + shift[axis] <= board[axis]
        })
    }
}

/// Reads a pattern onto a board of `size` rows and columns, or of the size that it gives.
pub fn read(cpu: Cpu, file: &[u8], size: Option<(usize, usize)>) -> Result<Grid, Failure> {
    let narrowed;
    let mut text = match file {
        [0xef, 0xbb, 0xbf, text @ ..] => text,
        // UTF-16, as Windows saves it. Only comments can hold anything but ASCII.
        [0xff, 0xfe, units @ ..] | [0xfe, 0xff, units @ ..] => {
            let unit = if file[0] == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
            let mut bytes = reserved(units.len() / 2)?;
            bytes.extend(units.as_chunks().0.iter().map(|&pair| unit(pair).min(0xff) as u8));
            narrowed = bytes;
            &narrowed
        }
        text => text,
    };
    // A C string's own end, or DOS's mark for the end of a file.
    while let [rest @ .., 0 | 0x1a] = text {
        text = rest;
    }
    read_text(cpu, text, size).map_err(|failure| failure.locate(text))
}

fn read_text(cpu: Cpu, text: &[u8], size: Option<(usize, usize)>) -> Result<Grid, Failure> {
    let format = detect(text)?;
    let mut live = None;
    let header = scan(format, text, &mut |Span { x, y, length, .. }| {
        live = Some(Extent { start: [x, y], end: [x + length, y + 1] }.union(live));
    })?;
    let ([n, m], shift) = place(&header, live, size.map(|(m, n)| [n as i64, m as i64]))?;

    let mut grid = Grid::new(cpu, m as usize, n as usize, header.game)?;
    grid.set_generation(header.generation);
    scan(format, text, &mut |Span { x, y, length, bits }| {
        let (row, column, length) =
            ((y + shift[1]) as usize, (x + shift[0]) as usize, length as usize);
        for done in (0..length).step_by(64) {
            grid.board.add_cells(row, column + done, bits & low_bits((length - done).min(64)));
        }
    })?;
    Ok(grid)
}

fn scan(format: Format, text: &[u8], live: &mut impl FnMut(Span)) -> Result<Header, Failure> {
    match format {
        Format::Rle => rle::scan(text, live),
        Format::Cells => plain::scan_cells(text, live),
        Format::Lif => plain::scan_lif(text, live),
    }
}

fn detect(text: &[u8]) -> Result<Format, Failure> {
    let refuse = |kind: &str| Err(Failure::new(Error::UnsupportedFormat, kind));
    let content = || lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let is_comment = |line: &&[u8]| b"#!".contains(&line[0]);
    let opens_with =
        |word| content().take_while(is_comment).any(|line| after(word, line).is_some());
    let data = || content().filter(|line| !is_comment(line));
    match text {
        [0x1f, 0x8b, ..] => return refuse("this is a gzip file: decompress it first"),
        [b'P', b'K', 3, 4, ..] => {
            return refuse("this is a zip archive: extract the pattern first");
        }
        _ if after("[M2]", text).is_some() => {
            return refuse("this is a macrocell file: save it from Golly as RLE");
        }
        _ if opens_with("#MCell") => {
            return refuse("this is an MCell file: save it from Golly as RLE");
        }
        _ => {}
    }
    let Some(first) = data().next() else {
        return match (opens_with("#Life"), opens_with("!")) {
            (true, _) => Ok(Format::Lif),
            (_, true) => Ok(Format::Cells),
            _ => Err(Failure::new(
                Error::BadPattern,
                "the text holds no pattern: it is empty or all comments",
            )),
        };
    };
    let made_of = |line: &[u8], bytes: &[u8]| line.iter().all(|byte| bytes.contains(byte));
    let has_rle_marks =
        || data().flatten().any(|byte| byte.is_ascii_digit() || b"$!".contains(byte));
    if rle::field("x", first).is_some() {
        Ok(Format::Rle)
    } else if opens_with("#Life") || opens_with("#P") && data().all(|line| made_of(line, b".*")) {
        Ok(Format::Lif)
    } else if b"0123456789bo.Axyz$".contains(&first[0])
        && !data().flatten().take_while(|&&byte| byte != b'!').any(|byte| b"O*".contains(byte))
        && has_rle_marks()
    {
        Ok(Format::Rle)
    } else if made_of(&first[..1], b".O*o") {
        Ok(Format::Cells)
    } else {
        let found = Quoted(first);
        let cause = format_args!(
            "this is not a pattern in RLE, .cells, Life 1.05 or Life 1.06: found {found}"
        );
        Err(Failure::at(first, Error::BadPattern, cause))
    }
}

/// The board's size, and what to add to the file's coordinates to put the cells on it.
fn place(
    header: &Header,
    live: Option<Extent>,
    asked: Option<[i64; 2]>,
) -> Result<([i64; 2], [i64; 2]), Failure> {
    let claimed = header.frame.map(|end| Extent { start: [0, 0], end });
    let pattern = claimed.or(live).unwrap_or(Extent { start: [0, 0], end: [0, 0] }).union(live);
    let board @ [n, m] = asked.or(header.board).unwrap_or(pattern.size());
    if asked.is_none() && (i128::from(m) * i128::from(n) > MOST_CELLS || m.max(n) > i32::MAX.into())
    {
        let cause = format_args!(
            "the file needs a board of {m} rows by {n} columns, but may itself ask for only 2^32 cells; \
             pass m and n, up to 2^31 - 1 each, to allow more"
        );
        return Err(Failure::new(Error::PatternTooLarge, cause));
    }
    let Some(live) = live else {
        return Ok((board, [0, 0]));
    };
    let shift = match header.position.filter(|_| header.board == Some(board)) {
        Some(position) => from_fn(|axis| board[axis] / 2 + position[axis]),
        None if pattern.fits(pattern.centring(board), board) => pattern.centring(board),
        // Only the empty margin of the file's frame may be too large.
        None => live.centring(board),
    };
    if !live.fits(shift, board) {
        let [columns, rows] = live.size();
        let place =
            if rows <= m && columns <= n { " at the position that the file gives" } else { "" };
        let cause = format_args!(
            "the pattern's {rows} rows by {columns} columns do not fit a board of {m} by {n}{place}"
        );
        return Err(Failure::new(Error::DoesNotFit, cause));
    }
    Ok((board, shift))
}
