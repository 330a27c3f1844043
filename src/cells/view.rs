//! Boards in the caller's memory.
//!
//! A view is a pointer and sizes, not a slice, since the bytes between its rows may be someone
//! else's. All `unsafe` access to the caller's cells is here, apart from the two-bit step's.

use crate::error::{Error, Result, require};
use core::marker::PhantomData;
use core::ops::Range;
use core::slice;
use fearless_simd::SimdIntElement;

/// A type that holds one cell: `bool`, or an integer of up to 64 bits.
pub trait Cell: sealed::Sealed {}

mod sealed {
    pub trait Sealed: Copy {
        /// How many of the 256 states it can hold.
        const STATES: u16;
    }
}

macro_rules! cells {
    ($states:literal: $($type:ty),*) => {$(
        impl Cell for $type {}
        impl sealed::Sealed for $type {
            const STATES: u16 = $states;
        }
    )*};
}
cells!(2: bool);
cells!(128: i8);
cells!(256: u8, i16, u16, i32, u32, i64, u64, isize, usize);

/// Evaluates `$body` with `$cell` naming the unsigned type of `$view`'s cells.
macro_rules! with_cell_type {
    ($view:expr, $cell:ident => $body:expr) => {
        match $view.cell_size() {
            1 => with_cell_type!(@ $cell = u8, $body),
            2 => with_cell_type!(@ $cell = u16, $body),
            4 => with_cell_type!(@ $cell = u32, $body),
            _ => with_cell_type!(@ $cell = u64, $body),
        }
    };
    (@ $cell:ident = $type:ty, $body:expr) => {{
        type $cell = $type;
        $body
    }};
}
pub(crate) use with_cell_type;

/// A board to read: `m` rows of `n` cells, of any [`Cell`] type and row stride.
///
/// ```
/// let image = [0u8, 1, 9, 1, 1, 9];
/// let left = life::View::with_stride(&image, 2, 2, 3)?;
/// assert_eq!(left.size(), (2, 2));
/// # Ok::<(), life::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    cells: *mut u8,
    m: usize,
    n: usize,
    /// In bytes.
    stride: usize,
    cell_size: u32,
    /// How many states the cells' type can hold.
    states: u32,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: it is a shared borrow of integers.
unsafe impl Send for View<'_> {}
// SAFETY: as above.
unsafe impl Sync for View<'_> {}

/// A board to write: a [`View`] that borrows its cells exclusively.
#[derive(Debug)]
pub struct ViewMut<'a>(View<'a>);

/// Boards of one shape to write, a fixed distance apart.
#[derive(Debug)]
pub struct BatchMut<'a> {
    first: View<'a>,
    count: usize,
    /// In bytes.
    stride: usize,
}

impl<'a> View<'a> {
    /// A view of `cells`, which are exactly `m` rows of `n`.
    pub fn new<T: Cell>(cells: &'a [T], m: usize, n: usize) -> Result<Self> {
        require(m.checked_mul(n) == Some(cells.len()), Error::WrongLength)?;
        Self::with_stride(cells, m, n, n)
    }

    /// A view whose rows start `stride` cells apart, from the first of `cells` on.
    pub fn with_stride<T: Cell>(cells: &'a [T], m: usize, n: usize, stride: usize) -> Result<Self> {
        Self::inside(cells, m, n, stride)
    }

    /// `cells` must be borrowed for `'a`.
    fn inside<T: Cell>(cells: *const [T], m: usize, n: usize, stride: usize) -> Result<Self> {
        require(stride >= n || m <= 1, Error::Overlap)?;
        let span = m.saturating_sub(1).saturating_mul(stride).saturating_add(n);
        require(m == 0 || n == 0 || span <= cells.len(), Error::WrongLength)?;
        let stride = if m > 1 && n > 0 { stride * size_of::<T>() } else { 0 };
        // SAFETY: every row lies in `cells`.
        let view = unsafe { Self::from_raw_parts(cells.cast(), size_of::<T>(), m, n, stride) }?;
        Ok(Self { states: T::STATES.into(), ..view })
    }

    /// A view of unsigned cells of 1, 2, 4 or 8 bytes, whose rows start `stride` bytes apart.
    /// A `stride` of 0 means that rows follow each other.
    ///
    /// # Safety
    /// If this succeeds, the cells must be readable for `'a`, and nobody may write them.
    #[inline]
    pub unsafe fn from_raw_parts(
        cells: *const u8,
        cell_size: usize,
        m: usize,
        n: usize,
        stride: usize,
    ) -> Result<Self> {
        require(matches!(cell_size, 1 | 2 | 4 | 8), Error::UnknownConstant)?;
        let (cells, borrow) = (cells.cast_mut(), PhantomData);
        let view =
            Self { cells, m, n, stride: 0, cell_size: cell_size as u32, states: 256, borrow };
        if view.is_empty() {
            return Ok(view);
        }
        require(!cells.is_null(), Error::NullPointer)?;
        require((cells.addr() | stride) & (cell_size - 1) == 0, Error::Misaligned)?;
        let row_bytes = n.checked_mul(cell_size).ok_or(Error::SizeOverflow)?;
        let stride = if stride == 0 { row_bytes } else { stride };
        require(stride >= row_bytes || m == 1, Error::Overlap)?;
        check_span(cells, m, stride, row_bytes)?;
        Ok(Self { stride, ..view })
    }

    /// Rows and columns.
    #[inline]
    pub fn size(&self) -> (usize, usize) {
        (self.m, self.n)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.m == 0 || self.n == 0
    }

    #[inline]
    pub(crate) fn cell_size(&self) -> usize {
        self.cell_size as usize
    }

    /// The bytes of the cells, without padding.
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.m * self.row_bytes()
    }

    #[inline]
    fn row_bytes(&self) -> usize {
        self.n * self.cell_size()
    }

    /// Fails unless the cells' type can hold so many `states`.
    #[inline]
    pub(crate) fn check_states(&self, states: usize) -> Result {
        require(states <= self.states as usize, Error::TooFewStates)
    }

    /// The largest count that a cell holds, whether its type is signed or not.
    pub(crate) fn largest(&self) -> u64 {
        if self.states == 2 { 1 } else { u64::MAX >> (65 - 8 * self.cell_size) }
    }

    /// The same cells as one row, if no padding lies between them.
    #[inline]
    pub(crate) fn flattened(self) -> Option<Self> {
        let contiguous = self.m == 1 || self.stride == self.row_bytes();
        contiguous.then_some(Self { m: 1, n: self.m * self.n, ..self })
    }

    #[inline]
    pub(crate) fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.m && columns.end <= self.n);
        let offset = rows.start * self.stride + columns.start * self.cell_size();
        Self { cells: self.cells.wrapping_add(offset), m: rows.len(), n: columns.len(), ..self }
    }

    /// The start of each row. There are none if the view is empty.
    #[inline(always)]
    fn starts<T>(self) -> impl Iterator<Item = *mut T> + use<T> {
        assert!(size_of::<T>() == self.cell_size());
        let Self { cells, m, n, stride, .. } = self;
        (0..if n == 0 { 0 } else { m }).map(move |row| cells.wrapping_add(row * stride).cast())
    }

    #[inline(always)]
    pub(crate) fn rows<T: SimdIntElement + 'a>(self) -> impl Iterator<Item = &'a [T]> {
        // SAFETY: a row of the view, as integers of the right size.
        self.starts().map(move |start| unsafe { slice::from_raw_parts(start, self.n) })
    }
}

impl<'a> ViewMut<'a> {
    /// A view of `cells`, which are exactly `m` rows of `n`.
    pub fn new<T: Cell>(cells: &'a mut [T], m: usize, n: usize) -> Result<Self> {
        require(m.checked_mul(n) == Some(cells.len()), Error::WrongLength)?;
        Self::with_stride(cells, m, n, n)
    }

    /// A view whose rows start `stride` cells apart, from the first of `cells` on.
    pub fn with_stride<T: Cell>(
        cells: &'a mut [T],
        m: usize,
        n: usize,
        stride: usize,
    ) -> Result<Self> {
        View::inside(&raw mut *cells, m, n, stride).map(Self)
    }

    /// As [`View::from_raw_parts`].
    ///
    /// # Safety
    /// If this succeeds, the cells must be writable for `'a`, and nobody else may use them.
    #[inline]
    pub unsafe fn from_raw_parts(
        cells: *mut u8,
        cell_size: usize,
        m: usize,
        n: usize,
        stride: usize,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { View::from_raw_parts(cells, cell_size, m, n, stride) }.map(Self)
    }

    /// The same cells, to read.
    #[inline]
    pub fn as_view(&self) -> View<'_> {
        self.0
    }

    /// The same cells, borrowed for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

    #[inline]
    pub(crate) fn flattened(&mut self) -> Option<ViewMut<'_>> {
        self.0.flattened().map(ViewMut)
    }

    #[inline]
    pub(crate) fn part(&mut self, rows: Range<usize>, columns: Range<usize>) -> ViewMut<'_> {
        ViewMut(self.0.part(rows, columns))
    }

    /// Cuts it into parts of `height` rows, each with the number of its first. The first part is
    /// `skipped` rows short.
    #[inline]
    pub(crate) fn bands(
        self,
        height: usize,
        skipped: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, Self)> {
        let Self(view @ View { m, n, .. }) = self;
        (0..if view.is_empty() { 0 } else { (m + skipped).div_ceil(height) }).map(move |band| {
            let [top, end] = [band, band + 1].map(|band| (band * height).saturating_sub(skipped));
            (top, Self(view.part(top..end.min(m), 0..n)))
        })
    }

    pub(crate) fn fill_with_zeroes(&mut self) {
        // SAFETY: zero is a value of every type of cell.
        with_cell_type!(self.0, T => unsafe { self.reborrow().rows::<T>() }.for_each(|row| row.fill(0)));
    }

    /// # Safety
    /// Cells of one byte might be `bool`. So none may be given a value that the view's `check_states`
    /// or `largest` would not allow.
    #[inline(always)]
    pub(crate) unsafe fn rows<T: SimdIntElement + 'a>(self) -> impl Iterator<Item = &'a mut [T]> {
        // SAFETY: a row of the view, as integers of the right size. Rows do not overlap.
        self.0.starts().map(move |start| unsafe { slice::from_raw_parts_mut(start, self.0.n) })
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

impl<'a> From<ViewMut<'a>> for BatchMut<'a> {
    #[inline]
    fn from(ViewMut(first): ViewMut<'a>) -> Self {
        Self { first, count: 1, stride: first.bytes() }
    }
}

impl<'a> BatchMut<'a> {
    /// A batch of `cells`, which are exactly `count` boards of `m` rows of `n`.
    pub fn new<T: Cell>(cells: &'a mut [T], count: usize, m: usize, n: usize) -> Result<Self> {
        let ViewMut(all) = ViewMut::new(cells, count.checked_mul(m).ok_or(Error::WrongLength)?, n)?;
        let stride = if all.is_empty() { 0 } else { m * all.stride };
        Ok(Self { first: View { m, ..all }, count, stride })
    }

    /// `count` boards like `first`, which start `stride` bytes apart. They may lie side by side in
    /// a larger image. A `stride` of 0 means that boards follow each other.
    ///
    /// # Safety
    /// As for [`ViewMut::from_raw_parts`], for every board, through the pointer that made `first`.
    #[inline]
    pub unsafe fn from_raw_parts(first: ViewMut<'a>, count: usize, stride: usize) -> Result<Self> {
        let ViewMut(first) = first;
        if count == 0 || first.is_empty() {
            return Ok(Self { first, count, stride: 0 });
        }
        require(stride & (first.cell_size() - 1) == 0, Error::Misaligned)?;
        let stride = if stride == 0 { first.m * first.stride } else { stride };
        let (row_bytes, last_row) = (first.row_bytes(), (first.m - 1) * first.stride);
        check_span(first.cells, count, stride, last_row + row_bytes)?;
        // Boards overlap only if one starts less than a row's length from the start of some row of
        // the first.
        let starts = (1..count).map(|board| board * stride);
        for start in starts.take_while(|&start| start < last_row + row_bytes) {
            let past_row = start % first.stride;
            let clear =
                start < last_row && past_row >= row_bytes && first.stride - past_row >= row_bytes;
            require(clear, Error::Overlap)?;
        }
        Ok(Self { first, count, stride })
    }

    /// The number of boards.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The rows and columns of each.
    #[inline]
    pub fn size(&self) -> (usize, usize) {
        self.first.size()
    }

    /// Notes that the cells' type holds only so many `states`.
    #[cfg(feature = "python")]
    pub(crate) fn limit_states(&mut self, states: u32) {
        self.first.states = self.first.states.min(states);
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> BatchMut<'_> {
        BatchMut { ..*self }
    }

    #[inline]
    pub(crate) fn board(&mut self, index: usize) -> ViewMut<'_> {
        self.reborrow().into_board(index)
    }

    #[inline]
    pub(crate) fn into_board(self, index: usize) -> ViewMut<'a> {
        assert!(index < self.count);
        ViewMut(View { cells: self.first.cells.wrapping_add(index * self.stride), ..self.first })
    }

    /// Takes away the first boards, `most` of them at the most.
    #[inline]
    pub(crate) fn split_off(&mut self, most: usize) -> Self {
        let front = Self { count: most.min(self.count), ..*self };
        self.first.cells = self.first.cells.wrapping_add(front.count * self.stride);
        self.count -= front.count;
        front
    }

    /// The memory that as many boards again would have, if these are many and close together.
    #[inline]
    pub(crate) fn following(&self) -> Range<*const u8> {
        let is_dense = self.count > 1 && self.stride <= 2 * self.first.bytes();
        let bytes = if is_dense { self.count * self.stride } else { 0 };
        let start = self.first.cells.cast_const().wrapping_add(bytes);
        start..start.wrapping_add(bytes)
    }

    /// A view with a row for each board, if no padding lies between their rows.
    #[inline]
    pub(crate) fn flattened(&mut self) -> Option<ViewMut<'_>> {
        Some(ViewMut(View { m: self.count, stride: self.stride, ..self.first.flattened()? }))
    }

    /// Visits all the cells, in as few views as their padding allows.
    pub(crate) fn for_views(&mut self, mut visit: impl FnMut(ViewMut)) {
        match self.flattened() {
            Some(boards) => visit(boards),
            None => (0..self.count).for_each(|index| visit(self.board(index))),
        }
    }
}
