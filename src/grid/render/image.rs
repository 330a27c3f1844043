//! Pixels that count cells, and where a square of cells lies among them.

use crate::cells::block::{self, Corner, Layer};
use crate::cells::pack::{Places, Unsigned, unpack};
use crate::cells::{Region, ViewMut};
use crate::sys::simd::{Cpu, baseline};
use fearless_simd::{Simd, SimdBase};

/// How many counts are added at once. The last such run of a row may reach past its end, so each
/// row of counts must be followed by one zero fewer than this.
pub const fn run<T>() -> usize {
    16 / size_of::<T>()
}

pub struct Image<'a> {
    pub pixels: ViewMut<'a>,
    /// Where a count stops. Twice that still fits a pixel.
    pub largest: u64,
}

impl<'a> Image<'a> {
    pub fn new(pixels: ViewMut<'a>) -> Self {
        Self { largest: pixels.as_view().largest(), pixels }
    }

    /// The rows and columns of cells that it shows, if a pixel has 2^`shift` of each.
    pub fn sides(&self, shift: u32) -> [i128; 2] {
        <[usize; 2]>::from(self.pixels.as_view().size()).map(|pixels| (pixels as i128) << shift)
    }

    /// Adds `counts`, whose rows start `pitch` apart, to a rectangle of pixels, as far as that is in
    /// the image. The pixels are of type `T`, and no count is more than the largest.
    #[inline(never)]
    pub fn add<T: Unsigned>(&mut self, whole: Region, counts: &[T], pitch: usize) {
        let (m, n) = self.pixels.as_view().size();
        let part = whole.intersection(Region::sized((m, n)));
        if part.is_empty() {
            return;
        }
        let (top, left) = (part.row as usize, part.column as usize);
        let first = (part.row - whole.row) as usize * pitch + (part.column - whole.column) as usize;
        let columns = left..n.min(left + (part.n as usize).next_multiple_of(run::<T>()));
        let pixels = self.pixels.part(top..top + part.m as usize, columns);
        let largest = T::try_from(self.largest).unwrap_or_default();
        add_rows(baseline(), pixels, &counts[first..], pitch, largest);
    }

    /// Sets a pixel, which is of type `T`.
    pub fn set<T: Unsigned>(&mut self, row: usize, column: usize, count: u128) {
        let count = T::try_from(count.min(self.largest.into()) as u64).unwrap_or_default();
        let pixel = self.pixels.part(row..row + 1, column..column + 1);
        // SAFETY: the count is no more than the largest.
        unsafe { pixel.rows::<T>() }.for_each(|pixel| pixel[0] = count);
    }

    /// Copies what is `visible` of the block at `corner`, which is at `place` in the image.
    pub fn copy_block(
        &mut self,
        cpu: Cpu,
        cells: &mut Layer,
        corner: Corner,
        visible: Region,
        place: Corner,
    ) {
        let (rows, columns) = block::overlap(corner, visible);
        cells.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
        let top = (place.0 + rows.start as i64) as usize;
        let left = (place.1 + i64::from(columns.trailing_zeros())) as usize;
        let pixels =
            self.pixels.part(top..top + rows.len(), left..left + columns.count_ones() as usize);
        unpack(cpu, &cells[rows], Places::in_order(1, 0, 0), 2, pixels);
    }
}

#[inline(always)]
fn add_rows<S: Simd, T: Unsigned>(
    simd: S,
    pixels: ViewMut,
    counts: &[T],
    pitch: usize,
    largest: T,
) {
    let (width, mut first) = (pixels.as_view().size().1, 0);
    // SAFETY: no sum is stored that is more than the largest.
    for pixels in unsafe { pixels.rows::<T>() } {
        let (counts, mut at) = (&counts[first..][..width], 0);
        while at + run::<T>() <= width {
            let run = at..at + run::<T>();
            let sums = T::Short::from_slice(simd, &pixels[run.clone()])
                + T::Short::from_slice(simd, &counts[run.clone()]);
            at = run.end;
            sums.min(largest).store_slice(&mut pixels[run]);
        }
        while at < width {
            (pixels[at], at) = (largest.min(pixels[at] + counts[at]), at + 1);
        }
        first += pitch;
    }
}

/// Where a square of cells lies among pixels.
#[derive(Clone, Copy)]
pub struct Place {
    /// The pixel that has its first cell.
    pub pixel: Corner,
    /// The rows and columns of that pixel which come before that cell.
    pub skew: [u64; 2],
    /// log2 of the cells on a pixel's side.
    pub shift: u32,
}

impl Place {
    /// The place of the cell at `corner`, in an image whose first cell is at `start`.
    #[inline]
    pub fn new(corner: Corner, start: [i128; 2], shift: u32) -> Self {
        let (row, column) = (i128::from(corner.0) - start[0], i128::from(corner.1) - start[1]);
        let skew = [row, column].map(|cells| cells as u64 & ((1 << shift) - 1));
        Self { pixel: ((row >> shift) as i64, (column >> shift) as i64), skew, shift }
    }

    /// The place of a `quadrant` of the square of side 2^`level` that is here.
    #[inline]
    pub fn of_quadrant(self, quadrant: usize, level: u32) -> Self {
        let row = self.skew[0] + ((quadrant as u64 / 2) << (level - 1));
        let column = self.skew[1] + ((quadrant as u64 % 2) << (level - 1));
        let (shift, within) = (self.shift, (1 << self.shift) - 1);
        let pixel = (self.pixel.0 + (row >> shift) as i64, self.pixel.1 + (column >> shift) as i64);
        Self { pixel, skew: [row & within, column & within], shift }
    }

    /// The pixels that a square of side 2^`level` touches from here.
    #[inline]
    pub fn pixels(self, level: u32) -> Region {
        let [m, n] = self.skew.map(|skew| ((skew + (1 << level) - 1) >> self.shift) as i64 + 1);
        Region::new(self.pixel.0, self.pixel.1, m, n)
    }
}
