//! Boards in the caller's memory.

use crate::cells::Cell;
use crate::error::{Error, Result, require};
use crate::rect::Rect;
use crate::simd::prefetch;
use core::slice;

/// Evaluates `$body` with `$cell` naming the integer type of `$view`'s cells.
macro_rules! with_cell_type {
    ($view:expr, $cell:ident => $body:expr) => {
        match $view.cell_size() {
            1 => {
                type $cell = u8;
                $body
            }
            2 => {
                type $cell = u16;
                $body
            }
            4 => {
                type $cell = u32;
                $body
            }
            _ => {
                type $cell = u64;
                $body
            }
        }
    };
}
pub(crate) use with_cell_type;

/// Roughly how many bytes of cells one thread reads or writes in a nanosecond.
pub const BYTES_PER_NANOSECOND: usize = 32;

/// `m` rows of `n` aligned integers, which do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct View {
    cells: *mut u8,
    cell_size: usize,
    m: usize,
    n: usize,
    stride: usize,
    /// How many bytes ahead of a row to prefetch, or 0 for not at all.
    lead: usize,
}

// SAFETY: a view is only an address; writing through it is an unsafe call of its own.
unsafe impl Sync for View {}

impl View {
    /// Checks a view of cells of 1, 2, 4 or 8 bytes. A `stride` of 0 means that rows follow each other.
    ///
    /// # Safety
    /// If this succeeds, the cells must stay valid, and unused by others, while the view is in use.
    #[inline]
    pub unsafe fn new(
        cells: *mut u8,
        cell_size: usize,
        m: usize,
        n: usize,
        stride: usize,
    ) -> Result<Self> {
        if m == 0 || n == 0 {
            return Ok(Self { cells, cell_size, m, n, stride: 0, lead: 0 });
        }
        require(!cells.is_null(), Error::NullPointer)?;
        require((cells.addr() | stride) & (cell_size - 1) == 0, Error::Misaligned)?;
        let row_bytes = n.checked_mul(cell_size).ok_or(Error::SizeOverflow)?;
        let stride = if stride == 0 { row_bytes } else { stride };
        require(stride >= row_bytes || m == 1, Error::Overlap)?;
        check_span(cells, m, stride, row_bytes)?;
        Ok(Self { cells, cell_size, m, n, stride, lead: 0 }.among(m * row_bytes))
    }

    /// Notes that the call will go through so many `bytes` of cells. If they are too many to be
    /// cached, padded rows are prefetched: the hardware follows only long runs well.
    #[inline]
    fn among(self, bytes: usize) -> Self {
        if bytes < 4 << 20 || self.stride == self.row_bytes() || self.row_bytes() > 16 << 10 {
            return self;
        }
        Self { lead: self.stride.wrapping_mul(6000usize.div_ceil(self.row_bytes())), ..self }
    }

    pub fn cell_size(&self) -> usize {
        self.cell_size
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        (self.m, self.n)
    }

    pub fn area(&self) -> usize {
        self.m * self.n
    }

    /// The bytes of the cells, without padding.
    pub fn bytes(&self) -> usize {
        self.area() * self.cell_size
    }

    fn row_bytes(&self) -> usize {
        self.n * self.cell_size
    }

    /// The same cells as one row, if no padding lies between them.
    #[inline]
    pub fn flattened(&self) -> Option<Self> {
        let contiguous = self.m == 1 || self.stride == self.row_bytes();
        contiguous.then_some(Self { m: 1, n: self.area(), ..*self })
    }

    /// A rectangle of this view.
    #[inline]
    pub fn part(&self, rect: Rect) -> Self {
        assert!(rect.rows().end <= self.m && rect.columns().end <= self.n);
        let cells = self.cells.wrapping_add(rect.row * self.stride + rect.column * self.cell_size);
        Self { cells, m: rect.m, n: rect.n, ..*self }
    }

    #[inline(always)]
    fn row_start<T: Cell>(&self, row: usize) -> *mut T {
        assert!(row < self.m && size_of::<T>() == self.cell_size);
        self.cells.wrapping_add(row * self.stride).cast()
    }

    #[inline(always)]
    pub fn row<T: Cell>(&self, row: usize) -> &[T] {
        // SAFETY: the row and type are checked, and `new`'s caller vouched for the memory.
        unsafe { slice::from_raw_parts(self.row_start(row), self.n) }
    }

    /// # Safety
    /// No copy of this view may use the same cells meanwhile.
    #[inline(always)]
    pub unsafe fn row_mut<T: Cell>(&mut self, row: usize) -> &mut [T] {
        // SAFETY: as in `row`, and the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.row_start(row), self.n) }
    }

    /// Hints that the rows after `row` will soon be needed.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        if self.lead > 0 {
            let start = self.cells.wrapping_add(row * self.stride).wrapping_add(self.lead);
            (0..self.row_bytes()).step_by(64).for_each(|byte| prefetch(start.wrapping_add(byte)));
        }
    }

    /// The cells of a column, from the top.
    #[inline(always)]
    pub fn column<T: Cell>(&self, column: usize) -> impl Iterator<Item = *mut T> {
        assert!(column < self.n);
        let (top, stride) = (self.row_start::<T>(0).wrapping_add(column), self.stride);
        (0..self.m).map(move |row| top.wrapping_byte_add(row * stride))
    }
}

/// Checks that `count` items of `bytes` each, `stride` apart from `start` on, could be in memory.
#[inline]
pub fn check_span(start: *const u8, count: usize, stride: usize, bytes: usize) -> Result {
    let span = (count - 1).checked_mul(stride).and_then(|span| span.checked_add(bytes));
    let fits = |span: usize| {
        span.max(stride) <= isize::MAX as usize && start.addr().checked_add(span).is_some()
    };
    require(span.is_some_and(fits), Error::SizeOverflow)
}

/// Boards of one shape at a fixed distance from each other, which do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    first: View,
    count: usize,
    stride: usize,
}

impl Batch {
    /// Checks a batch. A `stride` of 0 means that boards follow each other.
    ///
    /// # Safety
    /// As for [`View::new`], for every board.
    #[inline]
    pub unsafe fn new(first: View, count: usize, stride: usize) -> Result<Self> {
        if count == 0 || first.area() == 0 {
            return Ok(Self { first, count: 0, stride: 0 });
        }
        require(stride & (first.cell_size - 1) == 0, Error::Misaligned)?;
        let stride = if stride == 0 { first.m * first.stride } else { stride };
        let (row_bytes, last_row) = (first.row_bytes(), (first.m - 1) * first.stride);
        check_span(first.cells, count, stride, last_row + row_bytes)?;
        // Boards may interleave, as those side by side in one image do. They overlap only if one
        // starts less than a row's length from the start of some row of the first.
        let starts = (1..count).map(|board| board * stride);
        for start in starts.take_while(|&start| start < last_row + row_bytes) {
            let past_row = start % first.stride;
            let clear =
                start < last_row && past_row >= row_bytes && first.stride - past_row >= row_bytes;
            require(clear, Error::Overlap)?;
        }
        Ok(Self { first: first.among(count * first.bytes()), count, stride })
    }

    /// The number of boards: 0 if they have no cells.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Where as many boards again would lie, as a hint for prefetching. Empty if there are gaps.
    pub fn following(&self) -> core::ops::Range<*const u8> {
        let packed = self.stride == self.first.m * self.first.row_bytes();
        let (start, bytes) =
            (self.first.cells.cast_const(), if packed { self.count * self.stride } else { 0 });
        start.wrapping_add(bytes)..start.wrapping_add(2 * bytes)
    }

    /// The first board, for its shape and cell type.
    pub fn first(&self) -> &View {
        &self.first
    }

    #[inline(always)]
    pub fn board(&self, index: usize) -> View {
        assert!(index < self.count);
        View { cells: self.first.cells.wrapping_add(index * self.stride), ..self.first }
    }

    /// The boards from `start` on, `most` of them at the most.
    pub fn part(&self, start: usize, most: usize) -> Self {
        Self { first: self.board(start), count: most.min(self.count - start), ..*self }
    }

    /// A view of the same `row` of each board.
    #[inline(always)]
    pub fn across(&self, row: usize) -> View {
        let row = self.first.part(Rect { row, column: 0, m: 1, n: self.first.n });
        View { m: self.count, stride: self.stride, ..row }
    }

    /// A view of all the boards' rows, if they are evenly spaced.
    pub fn stacked(&self) -> Option<View> {
        let even = self.stride == self.first.m * self.first.stride;
        even.then_some(View { m: self.count * self.first.m, ..self.first })
    }

    /// A view with a row for each board, if no padding lies between their rows.
    #[inline(always)]
    pub fn flattened(&self) -> Option<View> {
        Some(View { m: self.count, stride: self.stride, ..self.first.flattened()? })
    }
}
