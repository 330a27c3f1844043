//! Boards as a caller might hold them: any cell type, with or without padding.

use super::*;
use crate::BatchMut;

#[derive(Clone, PartialEq)]
pub struct Buffer {
    words: Vec<u64>,
    cell_size: usize,
    size: (usize, usize),
    count: usize,
    /// In bytes: to the first cell, between rows and between boards.
    strides: [usize; 3],
}

impl Buffer {
    pub fn new(rng: &mut Rng, boards: &[Reference]) -> Self {
        let (m, n, cell_size) = (boards[0].m, boards[0].n, pick(rng, &[1, 2, 4, 8]));
        let row = (n + pick(rng, &[0, 0, 1, 7])) * cell_size;
        let board = m * row + pick(rng, &[0, 0, 3]) * cell_size;
        let strides = [rng.usize(..16) * cell_size, row, board];
        let words = vec![0xa5a5_a5a5_a5a5_a5a5; (strides[0] + boards.len() * board) / 8 + 2];
        Self { words, cell_size, size: (m, n), count: boards.len(), strides }.holding(boards)
    }

    /// The same layout and padding, with other cells.
    pub fn holding(&self, boards: &[Reference]) -> Self {
        let mut buffer = self.clone();
        for (index, board) in boards.iter().enumerate() {
            for (at, &cell) in board.cells.iter().enumerate() {
                buffer.set(index, at, cell.into());
            }
        }
        buffer
    }

    pub fn set(&mut self, board: usize, at: usize, value: u64) {
        let [start, row, stride] = self.strides;
        let byte =
            start + board * stride + at / self.size.1 * row + at % self.size.1 * self.cell_size;
        let (mask, shift) = (u64::MAX >> (64 - 8 * self.cell_size), byte % 8 * 8);
        self.words[byte / 8] = self.words[byte / 8] & !(mask << shift) | (value & mask) << shift;
    }

    /// Makes one cell none of the `rule`'s states, in any of its bits. False if there is no such value.
    pub fn spoil(&mut self, rng: &mut Rng, rule: &Rule) -> bool {
        let value =
            (1 << rng.usize(1..8 * self.cell_size) | rng.u64(..2)).max(rule.states() as u64);
        self.set(rng.usize(..self.count), rng.usize(..self.size.0 * self.size.1), value);
        value < 256 || self.cell_size > 1
    }

    pub fn view(&mut self) -> ViewMut<'_> {
        let cells = self.words.as_mut_ptr().cast::<u8>().wrapping_add(self.strides[0]);
        let (m, n) = self.size;
        // SAFETY: `new` made room for every board, and the view borrows the buffer.
        unsafe { ViewMut::from_raw_parts(cells, self.cell_size, m, n, self.strides[1]) }.unwrap()
    }

    pub fn batch(&mut self) -> BatchMut<'_> {
        let (count, stride) = (self.count, self.strides[2]);
        // SAFETY: as in `view`.
        unsafe { BatchMut::from_raw_parts(self.view(), count, stride) }.unwrap()
    }
}
