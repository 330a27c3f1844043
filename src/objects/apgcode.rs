//! Catagolue's names for objects, such as `xq4_153` for the glider.
//!
//! After the prefix, the cells are cut into strips of five rows, which `z` separates. Each column of
//! a strip is one digit of base 32, with the top cell lowest. `w` is two empty columns, `x` three,
//! and `y` with a digit from 4 to 39.

use super::kind::{Kind, LiveCell, cost, extent};
use crate::cells::Orientation;
use crate::cells::block::Corner;
use crate::error::Result;
use crate::sys::memory::{push, reserve};
use crate::sys::pace::Spend;
use std::io::Write;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;

/// The canonical code of a `kind` among its phases and `orientations`, and how the one drawn moves.
/// Only every `step`th phase is drawn, from an even generation on.
pub(super) fn name(
    kind: &Kind,
    orientations: &[Orientation],
    step: usize,
    spend: Spend,
) -> Result<(String, Corner)> {
    let (mut best, mut code, mut places, mut motion) = (Vec::new(), Vec::new(), Vec::new(), (0, 0));
    for cells in kind.phases.iter().skip(kind.starts_odd.into()).step_by(step) {
        for &orientation in orientations {
            encode(cells, orientation, &mut places, &mut code)?;
            spend(cost(cells))?;
            if best.is_empty() || (code.len(), &code) < (best.len(), &best) {
                core::mem::swap(&mut best, &mut code);
                motion = orientation.place(kind.motion, (1, 1));
            }
        }
    }
    let (letter, number) = match kind.period {
        _ if kind.motion != (0, 0) => ('q', kind.period),
        1 => ('s', kind.phases[0].len() as u64),
        period => ('p', period),
    };
    code.clear();
    // The prefix, and a NUL for C.
    reserve(&mut code, best.len() + 25)?;
    let _ = write!(code, "x{letter}{number}_");
    code.extend(best);
    Ok((String::from_utf8(code).unwrap_or_default(), motion))
}

fn encode(
    cells: &[LiveCell],
    orientation: Orientation,
    places: &mut Vec<(i64, i64, u8)>,
    code: &mut Vec<u8>,
) -> Result {
    let extent = extent(cells);
    places.clear();
    reserve(places, cells.len())?;
    places.extend(cells.iter().map(|&(row, column, _)| {
        let (row, column) =
            orientation.place((row - extent.row, column - extent.column), (extent.m, extent.n));
        (row / STRIP, column, 1 << (row % STRIP))
    }));
    places.sort_unstable();
    code.clear();
    let (mut strip, mut next_column) = (0, 0);
    for cells in places.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        while strip < cells[0].0 {
            push(code, b'z')?;
            (strip, next_column) = (strip + 1, 0);
        }
        while next_column < cells[0].1 {
            let empty = (cells[0].1 - next_column).min(39) as usize;
            push(code, b"0wxy"[empty.min(4) - 1])?;
            DIGITS.get(empty.wrapping_sub(4)).map_or(Ok(()), |&digit| push(code, digit))?;
            next_column += empty as i64;
        }
        push(code, DIGITS[cells.iter().map(|cell| usize::from(cell.2)).sum::<usize>()])?;
        next_column += 1;
    }
    Ok(())
}

/// What follows the prefix, if `text` starts with that of a still life, oscillator or spaceship.
pub fn after_prefix(text: &[u8]) -> Option<&[u8]> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = text else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b"_").filter(|_| digits > 0)
}

/// Visits the row and column of each live cell of a code without its prefix. Fails with the rest of
/// the code, from where it makes no sense.
pub fn decode<'a>(mut code: &'a [u8], visit: &mut dyn FnMut(i64, i64)) -> Result<(), &'a [u8]> {
    let value = |code: &'a [u8]| {
        code.first().and_then(|digit| DIGITS.iter().position(|known| known == digit)).ok_or(code)
    };
    let (mut top, mut column) = (0, 0);
    while let [digit, rest @ ..] = code {
        let (cells, mut rest) = (value(code)?, rest);
        match digit {
            b'w' => column += 2,
            b'x' => column += 3,
            b'y' => (column, rest) = (column + 4 + value(rest)? as i64, &rest[1..]),
            b'z' => (top, column) = (top + STRIP, 0),
            _ => {
                (0..STRIP)
                    .filter(|row| cells >> row & 1 == 1)
                    .for_each(|row| visit(top + row, column));
                column += 1;
            }
        }
        code = rest;
    }
    Ok(())
}
