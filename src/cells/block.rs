//! Blocks of 64 x 64 cells: the form in which everything outside the two engines sees a grid.
//!
//! A block has one *layer* for each bit of a cell. In a layer, word `r` is row `r`, and its bit `c`
//! is column `c`. Two states need one layer. Under Generations the first still marks the live cells,
//! since neighbours see nothing else, and the others hold a dying cell's age in binary:
//!
//! ```text
//!     state     0  1  2  3  4  5
//!     layer 0   .  1  .  .  .  .     alive
//!     layer 1   .  .  1  .  1  .     age = state - 1
//!     layer 2   .  .  .  1  1  .
//!     layer 3   .  .  .  .  .  1
//! ```

use super::{Orientation, Region, low_bits, set_bits};
use crate::sys::memory::zero;
use crate::sys::simd::{Words, add};
use core::mem::MaybeUninit;
use core::ops::{BitAnd, BitXor, Shl, Shr};

pub const SIDE: usize = 64;
pub const MOST_LAYERS: usize = 9;

pub type Layer = [u64; SIDE];

/// The row and column of a block's top-left cell. Both are multiples of [`SIDE`].
pub type Corner = (i64, i64);

/// The layers of a cell with so many `states`.
#[inline]
pub fn layers(states: usize) -> usize {
    1 + (usize::BITS - (states - 2).leading_zeros()) as usize
}

/// A state's bit in each layer, the first being the lowest.
#[inline]
pub fn bits_of_state(state: u8) -> u16 {
    if state < 2 { state.into() } else { u16::from(state - 1) << 1 }
}

/// The state of the cell in `column`, from its row's word of each layer.
#[inline]
pub fn state_of(words: impl DoubleEndedIterator<Item = u64>, column: usize) -> u8 {
    let bits = words.rev().fold(0, |bits, word| bits << 1 | word >> column & 1);
    (if bits < 2 { bits } else { bits / 2 + 1 }) as u8
}

#[inline]
pub fn state_at(block: &[Layer], row: usize, column: usize) -> u8 {
    state_of(block.iter().map(|layer| layer[row]), column)
}

/// The cells of a row that are not dead.
#[inline]
pub fn occupied(block: &[Layer], row: usize) -> u64 {
    block.iter().fold(0, |any, layer| any | layer[row])
}

/// Makes the first layer that of all the cells that are not dead, and returns it.
#[inline]
pub fn flatten(block: &mut [Layer]) -> &mut Layer {
    let (first, others) = block.split_at_mut(1);
    for layer in others {
        first[0].iter_mut().zip(layer).for_each(|(cells, more)| *cells |= *more);
    }
    &mut first[0]
}

/// The highest state of any cell.
pub fn highest_state(block: &[Layer]) -> u8 {
    let dying =
        (0..SIDE).flat_map(|row| set_bits(occupied(&block[1..], row)).map(move |at| (row, at)));
    let oldest = dying.map(|(row, column)| state_at(block, row, column)).max();
    oldest.unwrap_or(block[0].iter().any(|&row| row != 0).into())
}

/// Room on the stack for a block of any number of layers.
pub struct BlockBuffer([MaybeUninit<u64>; MOST_LAYERS * SIDE]);

impl BlockBuffer {
    #[inline]
    pub fn new() -> Self {
        Self([MaybeUninit::uninit(); _])
    }

    /// An empty block.
    #[inline]
    pub fn block(&mut self, layers: usize) -> &mut [Layer] {
        zero(&mut self.0[..layers * SIDE]).as_chunks_mut().0
    }
}

pub fn corner_of(row: i64, column: i64) -> Corner {
    (row & -(SIDE as i64), column & -(SIDE as i64))
}

pub fn region_of((row, column): Corner) -> Region {
    Region::new(row, column, SIDE as i64, SIDE as i64)
}

/// The blocks that `region` touches, in reading order.
pub fn corners(region: Region) -> impl Iterator<Item = Corner> {
    let (top, left) = corner_of(region.row, region.column);
    let rows = top..if region.is_empty() { top } else { region.rows().end };
    let columns = (left..region.columns().end).step_by(SIDE);
    rows.step_by(SIDE).flat_map(move |row| columns.clone().map(move |column| (row, column)))
}

/// The rows of the block at `corner` that are in `region`, and a mask of the columns that are.
pub fn overlap(corner: Corner, region: Region) -> (core::ops::Range<usize>, u64) {
    let part = region_of(corner).intersection(region).moved((-corner.0, -corner.1));
    match part.is_empty() {
        true => (0..0, 0),
        false => {
            (part.row as usize..part.rows().end as usize, low_bits(part.n as usize) << part.column)
        }
    }
}

/// The smallest rectangle around the cells that are not dead, counted from the block's corner.
pub fn extent(block: &[Layer]) -> Region {
    let (mut rows, mut columns) = (0u64, 0);
    for row in 0..SIDE {
        let cells = occupied(block, row);
        (rows, columns) = (rows | u64::from(cells != 0) << row, columns | cells);
    }
    let span = |bits: u64| bits.trailing_zeros().into()..64 - i64::from(bits.leading_zeros());
    if rows == 0 { Region::default() } else { Region::spanning(span(rows), span(columns)) }
}

pub fn orient(layer: &mut Layer, orientation: Orientation) {
    // Upside down before transposing is mirrored after it, and reversing rows is the cheaper.
    match (orientation.transposes, orientation.reverses_columns) {
        (true, true) => layer.reverse(),
        (false, true) => layer.iter_mut().for_each(|row| *row = row.reverse_bits()),
        (_, false) => {}
    }
    if orientation.transposes {
        transpose(layer);
    }
    if orientation.reverses_rows {
        layer.reverse();
    }
}

/// A word, or a vector of them.
pub trait Bits:
    Copy
    + BitXor<Output = Self>
    + BitAnd<u64, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}
impl<T> Bits for T where
    T: Copy
        + BitXor<Output = T>
        + BitAnd<u64, Output = T>
        + Shl<u32, Output = T>
        + Shr<u32, Output = T>
{
}

/// Mirrors 64 x 64 bits in their diagonal: in each lane apart, if the words are vectors.
#[inline(always)]
pub fn transpose<T: Bits>(rows: &mut [T; SIDE]) {
    // Each of six steps swaps one bit of a cell's row with the same bit of its column. Eight rows
    // fit the registers, and are enough for three steps.
    for first in 0..8 {
        swap_three_bits(rows, first, 8);
    }
    for first in 0..8 {
        swap_three_bits(rows, 8 * first, 1);
    }
}

#[inline(always)]
fn swap_three_bits<T: Bits>(rows: &mut [T; SIDE], first: usize, apart: usize) {
    let mut eight = [rows[first]; 8];
    for (index, row) in eight.iter_mut().enumerate() {
        *row = rows[first + index * apart];
    }
    for step in [4, 2, 1] {
        let shift = (step * apart) as u32;
        let low_halves = u64::MAX / ((1 << shift) + 1);
        for pair in 0..4 {
            let upper = pair / step * 2 * step + pair % step;
            let difference = (eight[upper] >> shift ^ eight[upper + step]) & low_halves;
            eight[upper] = eight[upper] ^ difference << shift;
            eight[upper + step] = eight[upper + step] ^ difference;
        }
    }
    for (index, &row) in eight.iter().enumerate() {
        rows[first + index * apart] = row;
    }
}

/// How many of the cells in `mask` are not dead, in each lane of `rows`. Those are so many `layers`,
/// one after another.
#[inline(always)]
pub fn count_by_lane<V: Words>(zero: V, rows: &[V], layers: usize, mask: V) -> V {
    let mut counts = zero;
    if layers > 1 {
        let height = rows.len() / layers;
        for row in 0..height {
            let mut any = zero;
            (0..layers).for_each(
                #[inline(always)]
                |layer| any |= rows[layer * height + row],
            );
            counts += (any & mask).count_ones();
        }
        return counts;
    }
    // Harley and Seal's method: adders are cheaper than counting bits, so only the fours are counted.
    let ((fours, rest), mut ones, mut twos) = (rows.as_chunks::<4>(), zero, zero);
    for &[a, b, c, d] in fours {
        let [odd, first_carry] = add(ones, a, b);
        let [one, second_carry] = add(odd, c, d);
        let [two, four] = add(twos, first_carry, second_carry);
        (ones, twos, counts) = (one, two, counts + (four & mask).count_ones());
    }
    counts = (counts << 2) + ((twos & mask).count_ones() << 1) + (ones & mask).count_ones();
    for &row in rest {
        counts += (row & mask).count_ones();
    }
    counts
}
