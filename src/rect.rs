//! A rectangle of cells.

use core::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub row: usize,
    pub column: usize,
    pub m: usize,
    pub n: usize,
}

impl Rect {
    pub fn sized(m: usize, n: usize) -> Self {
        Self { row: 0, column: 0, m, n }
    }

    pub fn is_empty(self) -> bool {
        self.m == 0 || self.n == 0
    }

    pub fn rows(self) -> Range<usize> {
        self.row..self.row + self.m
    }

    pub fn columns(self) -> Range<usize> {
        self.column..self.column + self.n
    }

    pub fn transposed(self) -> Self {
        Self { row: self.column, column: self.row, m: self.n, n: self.m }
    }

    pub fn intersection(self, other: Self) -> Self {
        let (row, column) = (self.row.max(other.row), self.column.max(other.column));
        let m = self.rows().end.min(other.rows().end).saturating_sub(row);
        let n = self.columns().end.min(other.columns().end).saturating_sub(column);
        Self { row, column, m, n }
    }
}
