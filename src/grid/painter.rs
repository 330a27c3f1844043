//! Drawing on an empty grid a few cells at a time, as a file or a random generator gives them.

use super::{Grid, Transaction};
use crate::cells::block::{Corner, Layer, SIDE, bits_of_state, corner_of};
use crate::cells::set_bits;
use crate::error::Result;
use crate::sys::memory::{Usage, Zeroed, collect};

/// The most blocks that are held back at once.
const MOST_SLOTS: u64 = 4096;

/// Holds back a row of blocks, so that each is written to the grid once and not for every row.
/// A block's slot is chosen by its column. Cells may come in any order, but are quickest row by row.
pub struct Painter {
    corners: Vec<Option<Corner>>,
    blocks: Zeroed<Layer>,
    layers: usize,
}

impl Painter {
    /// A painter for cells that span about `width` columns of `grid`.
    pub fn new(grid: &Grid, width: i64) -> Result<Self> {
        let slots = (width as u64 / SIDE as u64 + 2).min(MOST_SLOTS).next_power_of_two() as usize;
        let (corners, layers) = (collect(core::iter::repeat_n(None, slots))?, grid.layers());
        Ok(Self { corners, blocks: Zeroed::new(slots * layers, Usage::Dense)?, layers })
    }

    /// Gives `state` to the dead cells in `bits`, whose bit 0 is at `row` and `column` of the grid.
    #[inline]
    pub fn paint(
        &mut self,
        grid: &mut Transaction,
        row: i64,
        column: i64,
        bits: u64,
        state: u8,
    ) -> Result {
        let wide = u128::from(bits) << (column as usize % SIDE);
        for (column, bits) in [(column, wide as u64), (column + SIDE as i64, (wide >> SIDE) as u64)]
        {
            if bits == 0 {
                continue;
            }
            let (corner, slot) = (
                corner_of(row, column),
                (column >> SIDE.ilog2()) as usize & (self.corners.len() - 1),
            );
            if self.corners[slot] != Some(corner) {
                self.flush(grid, slot)?;
                self.corners[slot] = Some(corner);
            }
            for layer in set_bits(bits_of_state(state).into()) {
                self.blocks[slot * self.layers + layer][row as usize % SIDE] |= bits;
            }
        }
        Ok(())
    }

    /// Writes what is still held back.
    pub fn finish(mut self, grid: &mut Transaction) -> Result {
        (0..self.corners.len()).try_for_each(|slot| self.flush(grid, slot))
    }

    fn flush(&mut self, grid: &mut Transaction, slot: usize) -> Result {
        let Some(corner) = self.corners[slot].take() else { return Ok(()) };
        let block = &mut self.blocks[slot * self.layers..][..self.layers];
        grid.merge(corner, (0..SIDE, u64::MAX), block, |old, new| old | new)?;
        block.fill([0; SIDE]);
        Ok(())
    }
}
