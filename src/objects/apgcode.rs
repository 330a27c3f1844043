//! Catagolue's codes for objects, such as `xq4_153` for the glider.
//!
//! After the prefix, the cells are cut into strips of five rows, which `z` separates. Each column of
//! a strip is one digit of base 32, with the top cell lowest. `w` is two empty columns, `x` three,
//! and `y` with a digit from 4 to 39.
//!
//! Under a Generations rule there are several such *layers*, which `_` separates. Each has one bit of
//! what [`layer_bits`] gives for each cell.

use super::cells::{LiveCell, cost};
use super::orbit::Orbit;
use super::symmetry::Symmetry;
use crate::cells::block::Corner;
use crate::cells::set_bits;
use crate::error::Result;
use crate::sys::memory::{extend, push, reserve, reserved};
use crate::sys::pace::Spend;
use std::io::Write;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: u64 = 5;

/// The most layers, which 256 states need.
pub const MOST_CODE_LAYERS: usize = 10;

/// The layers that lifelib puts a cell in, under a rule of so many `states`: the first if it is alive,
/// and if it is dying the second, with the generations that it has left in those after.
pub fn layer_bits(state: u8, states: usize) -> usize {
    if state <= 1 { state.into() } else { 4 * (states - usize::from(state)) - 2 }
}

/// The canonical code of an `orbit` among its phases and `symmetries`, and how the one drawn moves.
/// Only every `step`th phase is drawn, from an even generation on.
pub(super) fn encode(
    orbit: &Orbit,
    symmetries: &[Symmetry],
    (states, step): (usize, usize),
    spend: Spend,
) -> Result<(String, Corner)> {
    let (mut best, mut drawing, mut motion) = (Vec::new(), Drawing::default(), (0, 0));
    for phase in orbit.phases.iter().skip(orbit.starts_odd.into()).step_by(step) {
        for &symmetry in symmetries {
            drawing.draw(&phase.cells, symmetry, states)?;
            spend(cost(&phase.cells) / 4)?;
            if best.is_empty() || (drawing.code.len(), &drawing.code) < (best.len(), &best) {
                core::mem::swap(&mut best, &mut drawing.code);
                motion = symmetry.apply(orbit.motion);
            }
        }
    }
    let (letter, number) = match orbit.period() {
        period if orbit.motion != (0, 0) => ('q', period),
        1 => ('s', orbit.size() as u64),
        period => ('p', period),
    };
    // The prefix, and a NUL for C.
    let mut code = reserved(best.len() + 25)?;
    let _ = write!(code, "x{letter}{number}_");
    code.extend(best);
    Ok((String::from_utf8(code).unwrap_or_default(), motion))
}

/// Draws one code after another, in the same memory.
#[derive(Default)]
struct Drawing {
    code: Vec<u8>,
    /// The row and column of each cell under a symmetry, and its layers.
    places: Vec<(i32, i32, u32)>,
    /// Each digit of a layer that is not 0: its index in reading order, times 32, plus its value.
    digits: Vec<u64>,
    /// Every digit of a layer.
    table: Vec<u8>,
}

impl Drawing {
    /// Replaces the code with that of some `cells`.
    fn draw(&mut self, cells: &[LiveCell], symmetry: Symmetry, states: usize) -> Result {
        let Self { code, places, digits, table } = self;
        let (mut top, mut bottom, mut left, mut right) = (i32::MAX, i32::MIN, i32::MAX, i32::MIN);
        let mut layers = 0;
        places.clear();
        extend(
            places,
            cells.iter().map(|&(row, column, state)| {
                let (row, column) = symmetry.apply((row, column));
                (row as i32, column as i32, layer_bits(state, states) as u32)
            }),
        )?;
        for &(row, column, bits) in &*places {
            (top, bottom, layers) = (top.min(row), bottom.max(row), layers | bits);
            (left, right) = (left.min(column), right.max(column));
        }
        // A power of two, so that an index is soon taken apart again.
        let width = ((right - left) as u64 + 1).next_power_of_two().max(8);
        let area = width * ((bottom - top) as u64 / STRIP + 1);
        code.clear();
        for layer in 0..layers.bit_width() {
            let bits = places.iter().filter(|place| place.2 >> layer & 1 == 1).map(|place| {
                let (row, column) = ((place.0 - top) as u64, (place.1 - left) as u64);
                (row / STRIP * width + column, 1u8 << (row % STRIP))
            });
            digits.clear();
            reserve(digits, cells.len())?;
            if area <= 256 * cells.len() as u64 {
                table.clear();
                reserve(table, area as usize)?;
                table.resize(area as usize, 0);
                bits.for_each(|(index, bit)| table[index as usize] |= bit);
                for (first, &eight) in (0..).step_by(8).zip(table.as_chunks().0) {
                    // The top bit of each byte that is not 0.
                    let used =
                        (u64::from_le_bytes(eight) + 0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080;
                    let digit =
                        |bit: usize| (first + bit as u64 / 8) << 5 | u64::from(eight[bit / 8]);
                    set_bits(used).for_each(|bit| digits.push(digit(bit)));
                }
            } else {
                // The table of so sparse an object could be vast.
                digits.extend(bits.map(|(index, bit)| index << 5 | u64::from(bit)));
                digits.sort_unstable();
                digits.dedup_by(|later, first| {
                    let is_same = *later >> 5 == *first >> 5;
                    *first |= if is_same { *later } else { 0 };
                    is_same
                });
            }
            if layer > 0 {
                push(code, b'_')?;
            }
            spell(if digits.is_empty() { &[0] } else { digits }, width, code)?;
        }
        Ok(())
    }
}

/// Adds to `code` the [`Drawing::digits`] of a layer, whose strips have this `width`.
fn spell(digits: &[u64], width: u64, code: &mut Vec<u8>) -> Result {
    // The index of the next digit, if there is no gap, and of the first in the next strip.
    let (mut next, mut next_strip) = (0, width);
    for &digit in digits {
        let index = digit >> 5;
        while next_strip <= index {
            push(code, b'z')?;
            (next, next_strip) = (next_strip, next_strip + width);
        }
        let mut gap = (index - next) as usize;
        reserve(code, gap / 16 + 3)?;
        while gap > 39 {
            code.extend(b"yz");
            gap -= 39;
        }
        // Gaps are too irregular to branch on. So both bytes are written, and those not needed dropped.
        code.extend([b"00wxy"[gap.min(4)], DIGITS[gap.saturating_sub(4)]]);
        code.truncate(code.len() - usize::from(gap < 1) - usize::from(gap < 4));
        code.push(DIGITS[digit as usize % 32]);
        next = index + 1;
    }
    Ok(())
}

/// What follows the prefix, if `text` starts with that of a still life, oscillator or spaceship.
pub fn after_prefix(text: &[u8]) -> Option<&[u8]> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = text else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    rest[digits..].strip_prefix(b"_").filter(|_| digits > 0)
}

/// Visits the row and column of each cell of one layer of a code. Fails with the rest of the layer,
/// from where it makes no sense.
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
            b'z' => (top, column) = (top + STRIP as i64, 0),
            _ => {
                (0..STRIP as i64)
                    .filter(|row| cells >> row & 1 == 1)
                    .for_each(|row| visit(top + row, column));
                column += 1;
            }
        }
        code = rest;
    }
    Ok(())
}
