//! Rectangles, and the ways to turn them.

use core::ops::Range;

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// The top row.
    pub row: i64,
    /// The leftmost column.
    pub column: i64,
    /// How many rows.
    pub m: i64,
    /// How many columns.
    pub n: i64,
}

impl Region {
    /// The rectangle of `m` rows and `n` columns whose top-left cell is at `row` and `column`.
    pub const fn new(row: i64, column: i64, m: i64, n: i64) -> Self {
        Self { row, column, m, n }
    }

    /// Whether it has no cells.
    pub fn is_empty(self) -> bool {
        self.m <= 0 || self.n <= 0
    }

    pub(crate) fn sized((m, n): (usize, usize)) -> Self {
        Self::new(0, 0, m as i64, n as i64)
    }

    pub(crate) fn spanning(rows: Range<i64>, columns: Range<i64>) -> Self {
        let length = |range: &Range<i64>| (range.end - range.start).max(0);
        Self::new(rows.start, columns.start, length(&rows), length(&columns))
    }

    pub(crate) fn rows(self) -> Range<i64> {
        self.row..self.row + self.m
    }

    pub(crate) fn columns(self) -> Range<i64> {
        self.column..self.column + self.n
    }

    pub(crate) fn area(self) -> u128 {
        self.m as u128 * self.n as u128
    }

    pub(crate) fn moved(self, (down, right): (i64, i64)) -> Self {
        Self { row: self.row + down, column: self.column + right, ..self }
    }

    /// With a `margin` on every side.
    pub(crate) fn grown(self, margin: i64) -> Self {
        Self::new(self.row - margin, self.column - margin, self.m + 2 * margin, self.n + 2 * margin)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        let both = |a: Range<i64>, b: Range<i64>| a.start.max(b.start)..a.end.min(b.end);
        Self::spanning(both(self.rows(), other.rows()), both(self.columns(), other.columns()))
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        let overlap = |a: Range<i64>, b: Range<i64>| a.start.max(b.start) < a.end.min(b.end);
        overlap(self.rows(), other.rows()) & overlap(self.columns(), other.columns())
    }

    /// The smallest rectangle around the cells of both.
    pub(crate) fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if other.is_empty() { self } else { other };
        }
        let either = |a: Range<i64>, b: Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        Self::spanning(either(self.rows(), other.rows()), either(self.columns(), other.columns()))
    }

    /// Whether `other` lies inside. Any numbers at all are safe in it, and it may be empty.
    pub(crate) fn contains(self, other: Self) -> bool {
        let inside = |start: i64, length: i64, all: Range<i64>| {
            all.start <= start && start.saturating_add(length) <= all.end
        };
        inside(other.row, other.m, self.rows()) && inside(other.column, other.n, self.columns())
    }
}

/// One of the eight ways to turn and mirror a rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orientation {
    /// Whether rows become columns, which happens first.
    pub(crate) transposes: bool,
    /// Whether the result is then turned upside down, and whether mirrored left to right.
    pub(crate) reverses_rows: bool,
    pub(crate) reverses_columns: bool,
}

impl Orientation {
    pub(crate) const TRANSPOSED: Self = Self::new(3, true);

    /// So many quarter turns clockwise, after mirroring left to right if `mirrored`.
    pub const fn new(quarter_turns: u8, mirrored: bool) -> Self {
        let transposes = quarter_turns % 2 == 1;
        Self {
            transposes,
            reverses_rows: (quarter_turns % 4 >= 2) ^ (mirrored && transposes),
            reverses_columns: matches!(quarter_turns % 4, 1 | 2) ^ (mirrored && !transposes),
        }
    }

    /// All eight, in the order of their numbers in C.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|number| Self::new(number % 4, number >= 4))
    }

    /// The rows and columns that a rectangle of `size` then has.
    pub(crate) fn size<T>(self, size: (T, T)) -> (T, T) {
        if self.transposes { (size.1, size.0) } else { size }
    }

    /// The orientation that undoes this one.
    pub(crate) fn inverse(self) -> Self {
        let (reverses_rows, reverses_columns) =
            self.size((self.reverses_rows, self.reverses_columns));
        Self { reverses_rows, reverses_columns, ..self }
    }

    /// Where a `part` of a rectangle of `size` then is. It may lie outside the rectangle.
    pub(crate) fn part(self, part: Region, size: (i64, i64)) -> Region {
        let (row, column) = self.size((part.row, part.column));
        let ((m, n), (rows, columns)) = (self.size((part.m, part.n)), self.size(size));
        let row = if self.reverses_rows { rows - m - row } else { row };
        Region::new(row, if self.reverses_columns { columns - n - column } else { column }, m, n)
    }

    /// The same for one cell.
    pub(crate) fn place(self, (row, column): (i64, i64), size: (i64, i64)) -> (i64, i64) {
        let Region { row, column, .. } = self.part(Region::new(row, column, 1, 1), size);
        (row, column)
    }
}
