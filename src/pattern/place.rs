//! Which grid a pattern needs, and where on it the cells go.

use super::Parsed;
use super::header::{Header, Landing};
use crate::cells::Region;
use crate::cells::block::Corner;
use crate::engine::PLANE;
use crate::error::{Error, ParseError};
use crate::rule::{Edges, Rule};

/// The largest board that a file may ask for by itself.
const LARGEST_BOARD: u128 = 1 << 32;

/// What to use in place of what a file says.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions {
    /// The rows and columns on which the pattern is centred. If those are the size of the file's own
    /// board, it keeps its position. Unless `edges` says otherwise, this makes a board.
    pub size: Option<(usize, usize)>,
    /// The rule.
    pub rule: Option<Rule>,
    /// The edges.
    pub edges: Option<Edges>,
}

pub struct Placement {
    pub edges: Edges,
    pub size: (usize, usize),
    /// The file's coordinates for an open grid's row 0 and column 0.
    pub origin: Corner,
    /// What to add to places in the file's data to get the grid's.
    pub shift: Corner,
}

/// `live` is the smallest rectangle around the cells, counted from the start of the data.
pub fn place(header: &Header, live: Region, asked: &ParseOptions) -> Parsed<Placement> {
    let size = asked.size.map(|(m, n)| (m as i64, n as i64));
    let own = header.edges.filter(|&edges| edges != Edges::Open);
    let edges =
        asked.edges.or(own).unwrap_or(if size.is_some() { Edges::Dead } else { Edges::Open });
    let pattern = match header.claimed {
        // A size of 0 still says where the data starts.
        Some((m, n)) if !live.is_empty() => {
            Region::spanning(0..m.max(live.rows().end), 0..n.max(live.columns().end))
        }
        Some((m, n)) => Region::new(0, 0, m, n),
        None => live,
    };
    match edges {
        Edges::Open => on_plane(header, pattern, live, size),
        _ => on_board(header, pattern, live, size, edges),
    }
}

/// What to add to places to centre `part` on a board of `size`. Halves round down, as in Golly.
fn centring(part: Region, (m, n): (i64, i64)) -> Corner {
    (m / 2 - part.m / 2 - part.row, n / 2 - part.n / 2 - part.column)
}

/// The same for where the file says that it lies on its own `board`.
fn landing(header: &Header, pattern: Region, live: Region, board @ (m, n): (i64, i64)) -> Corner {
    let (rows, columns) = header.claimed.unwrap_or_default();
    match (header.position, header.landing) {
        (Some((row, column)), _) => (m / 2 + row, n / 2 + column),
        (_, Landing::Rle) if (1..=m).contains(&rows) && (1..=n).contains(&columns) => {
            centring(Region::new(0, 0, rows, columns), board)
        }
        (_, Landing::Rle) => (0, 0),
        (_, Landing::MCell) => (
            (m + 1 - live.m).div_euclid(2) - live.row,
            (n + 1 - live.n).div_euclid(2) - live.column,
        ),
        (_, Landing::Centre) => centring(pattern, board),
    }
}

fn on_plane(
    header: &Header,
    pattern: Region,
    live: Region,
    asked: Option<(i64, i64)>,
) -> Parsed<Placement> {
    let board = header.board.map(|(m, n)| Region::new(-(m / 2), -(n / 2), m, n));
    let position = board.map_or(header.position.unwrap_or_default(), |board| {
        let (down, right) = landing(header, pattern, live, (board.m, board.n));
        (board.row + down, board.column + right)
    });
    let mut frame = header.frame.or(board).unwrap_or(pattern.moved(position));
    if let Some(size @ (m, n)) = asked.filter(|&size| size != (frame.m, frame.n)) {
        let (down, right) = centring(pattern, size);
        frame = Region::new(position.0 - down, position.1 - right, m, n);
    }
    let size = if frame.m.max(frame.n) > i32::MAX.into() {
        (0, 0)
    } else {
        (frame.m as usize, frame.n as usize)
    };
    let placed = |origin @ (row, column): Corner| {
        let shift = (position.0 - row, position.1 - column);
        let fits = PLANE.contains(Region::new(row, column, 1, 1))
            && (live.is_empty() || PLANE.contains(live.moved(shift)));
        fits.then_some(Placement { edges: Edges::Open, size, origin, shift })
    };
    let too_far = || {
        ParseError::new(
            Error::PatternTooLarge,
            "the pattern reaches more than 2^60 cells from its origin, which no grid does",
        )
    };
    placed((frame.row, frame.column))
        .or_else(|| placed((0, 0)).filter(|_| size == (0, 0)))
        .ok_or_else(too_far)
}

fn on_board(
    header: &Header,
    pattern: Region,
    live: Region,
    asked: Option<(i64, i64)>,
    edges: Edges,
) -> Parsed<Placement> {
    let framed = header.frame.map(|frame| (frame.m, frame.n));
    let size @ (m, n) = asked.or(header.board).or(framed).unwrap_or((pattern.m, pattern.n));
    let board = Region::new(0, 0, m, n);
    if m.max(n) > i32::MAX.into() || asked.is_none() && board.area() > LARGEST_BOARD {
        let advice = if m.max(n) > i32::MAX.into() {
            "no side may pass 2^31 - 1"
        } else {
            "give that size to allow more than 2^32 cells"
        };
        let cause = format_args!("the file needs a board of {m} rows by {n} columns: {advice}");
        return Err(ParseError::new(Error::PatternTooLarge, cause));
    }
    let stated = match (header.frame, header.position) {
        (Some(frame), Some((row, column))) if framed == Some(size) => {
            Some((row - frame.row, column - frame.column))
        }
        _ if header.board == Some(size) => Some(landing(header, pattern, live, size)),
        _ => None,
    };
    let fits = |part: Region, shift: &Corner| part.is_empty() || board.contains(part.moved(*shift));
    // A position is kept or refused. Without one, only the empty margin may be too large.
    let shift = stated.filter(|shift| header.position.is_some() || fits(live, shift));
    let shift = shift
        .or(Some(centring(pattern, size)).filter(|shift| fits(pattern, shift)))
        .unwrap_or(centring(live, size));
    if !fits(live, &shift) {
        let place =
            if live.m <= m && live.n <= n { " at the position that the file gives" } else { "" };
        let cause = format_args!(
            "the pattern's {} rows by {} columns do not fit a board of {m} by {n}{place}",
            live.m, live.n
        );
        return Err(ParseError::new(Error::DoesNotFit, cause));
    }
    Ok(Placement { edges, size: (m as usize, n as usize), origin: (0, 0), shift })
}
