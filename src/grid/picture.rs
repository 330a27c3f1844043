//! Pixels that count cells, and adding a block of cells to them.

use crate::cells::block::{self, Corner, Layer, SIDE};
use crate::cells::pack::{Places, Unsigned, unpack};
use crate::cells::{Region, ViewMut, low_bits};
use crate::sys::simd::{Cpu, baseline, vectorize};
use fearless_simd::{Bytes, ExtractToken, Simd, SimdBase, SimdInt, u64x4};

/// log2 of a block's side.
pub const BLOCK_SHIFT: u32 = SIDE.ilog2();
/// Counts are added so many at a time, so each row of them must be followed by one zero fewer.
pub const fn run<T>() -> usize {
    16 / size_of::<T>()
}

/// The counts from one row to the next, for a block in pixels of `width` cells on a side.
const fn pitch(width: usize) -> usize {
    SIDE / width + run::<u8>()
}

/// Room for the counts of any block.
const MOST_COUNTS: usize = (SIDE / 2 + 1) * pitch(2);

pub struct Picture<'a> {
    pub pixels: ViewMut<'a>,
    /// Where a count stops. Twice that still fits a pixel.
    pub largest: u64,
}

impl Picture<'_> {
    /// Adds `counts`, whose rows start `pitch` apart, to a rectangle of pixels, as far as that is in
    /// the picture. The pixels are of type `T`, and no count is more than the largest.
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
        self.pixels
            .part(row..row + 1, column..column + 1)
            .rows::<T>()
            .for_each(|pixel| pixel[0] = count);
    }

    /// Copies what is `visible` of the block at `corner`, which is at `place` in the picture.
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
    for pixels in pixels.rows::<T>() {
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
    /// The place of the cell at `corner`, in a picture whose first cell is at `start`.
    #[inline]
    pub fn new(corner: Corner, start: [i128; 2], shift: u32) -> Self {
        let (row, column) = (i128::from(corner.0) - start[0], i128::from(corner.1) - start[1]);
        let skew = [row, column].map(|cells| cells as u64 & ((1 << shift) - 1));
        Self { pixel: ((row >> shift) as i64, (column >> shift) as i64), skew, shift }
    }

    /// The pixels that a square of side 2^`level` touches from here.
    #[inline]
    pub fn pixels(self, level: u32) -> Region {
        let [m, n] = self.skew.map(|skew| ((skew + (1 << level) - 1) >> self.shift) as i64 + 1);
        Region::new(self.pixel.0, self.pixel.1, m, n)
    }
}

/// Adds blocks to pictures whose pixels are of type `T`. All must be of one size, at least 2 x 2.
pub struct BlockCounter<T> {
    cpu: Cpu,
    wide: [u16; MOST_COUNTS],
    counts: [T; MOST_COUNTS],
}

impl<T: Unsigned> BlockCounter<T> {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, wide: [0; _], counts: [T::default(); _] }
    }

    #[inline(always)]
    pub fn add(&mut self, cells: &Layer, place: Place, picture: &mut Picture) {
        count(self.cpu, cells, place.skew[0], place.skew[1], place.shift, &mut self.wide);
        let (pixels, pitch) = (place.pixels(BLOCK_SHIFT), pitch(1 << place.shift.min(BLOCK_SHIFT)));
        let largest = picture.largest.min(i16::MAX as u64) as i16;
        let runs =
            self.wide[..(pixels.m as usize * pitch).next_multiple_of(16)].as_chunks::<16>().0;
        for (counts, wide) in self.counts.as_chunks_mut::<16>().0.iter_mut().zip(runs) {
            *counts = wide.map(|count| {
                T::try_from(u64::from(largest.min(count as i16) as u16)).unwrap_or_default()
            });
        }
        picture.add(pixels, &self.counts, pitch);
    }
}

#[inline(never)]
fn count(
    cpu: Cpu,
    cells: &Layer,
    down: u64,
    right: u64,
    shift: u32,
    counts: &mut [u16; MOST_COUNTS],
) {
    // A larger pixel is like one of 64 x 64 that ends where it does, or with the block.
    let excess = (1u64 << shift).saturating_sub(SIDE as u64);
    let skew = [down, right].map(|skew| skew.saturating_sub(excess) as usize);
    vectorize!(cpu, |zero| match shift {
        1 => count_small::<2>(cells, skew, counts),
        2 => count_small::<4>(cells, skew, counts),
        3 => count_large::<_, 8>(zero.token(), cells, skew, counts),
        4 => count_large::<_, 16>(zero.token(), cells, skew, counts),
        5 => count_large::<_, 32>(zero.token(), cells, skew, counts),
        _ => count_large::<_, 64>(zero.token(), cells, skew, counts),
    });
}

/// Moves a row's cells up by `skew`, after which each pixel's columns are an aligned *field* of the
/// word. The second result has the cells that this pushes out, which are those of one more pixel.
#[inline(always)]
fn align<T: block::Bits>(row: T, skew: usize) -> (T, T) {
    (row << skew as u32, row >> 1 >> (63 - skew) as u32)
}

/// Counts a block in pixels of `WIDTH` cells on a side, which is less than 8.
#[inline(always)]
fn count_small<const WIDTH: usize>(
    cells: &Layer,
    skew: [usize; 2],
    counts: &mut [u16; MOST_COUNTS],
) {
    let mut padded = [0; SIDE + 8];
    padded[skew[0]..][..SIDE].copy_from_slice(cells);
    for (rows, counts) in padded
        .as_chunks::<WIDTH>()
        .0
        .iter()
        .zip(counts.chunks_exact_mut(pitch(WIDTH)))
        .take(SIDE / WIDTH + 1)
    {
        counts[..=SIDE / WIDTH].fill(0);
        if rows.iter().fold(0, |any, row| any | row) == 0 {
            continue;
        }
        let mut fields = *rows;
        for row in &mut fields {
            let (aligned, last) = align(*row, skew[1]);
            let pairs = aligned - (aligned >> 1 & 0x5555_5555_5555_5555);
            *row = if WIDTH == 2 { pairs } else { add_halves(pairs, 2) };
            counts[SIDE / WIDTH] += last.count_ones() as u16;
        }
        // A field is too small for the sum of its rows, so each of those in a byte is summed apart.
        let mut sums = [[0; 8]; 4];
        for (field, sums) in sums[..8 / WIDTH].iter_mut().enumerate() {
            let mask = u64::MAX / 255 * low_bits(WIDTH);
            *sums = fields
                .iter()
                .fold(0, |sum, row| sum + (row >> (field * WIDTH) & mask))
                .to_le_bytes();
        }
        for (pixel, count) in counts[..SIDE / WIDTH].iter_mut().enumerate() {
            *count = sums[pixel % (8 / WIDTH)][pixel / (8 / WIDTH)].into();
        }
    }
}

/// Counts a block in pixels of `WIDTH` cells on a side, from 8 to 64.
#[inline(always)]
fn count_large<S: Simd, const WIDTH: usize>(
    simd: S,
    cells: &Layer,
    skew: [usize; 2],
    counts: &mut [u16; MOST_COUNTS],
) {
    let zero = u64x4::splat(simd, 0);
    let ones_by_byte = |words: u64x4<S>| u64x4::from_bytes(words.to_bytes().count_ones());
    let masks = &const {
        let (mut masks, mut row) = ([0; 3 * SIDE], 0);
        while row < WIDTH {
            (masks[SIDE + row], row) = (u64::MAX, row + 1);
        }
        masks
    };
    let pixel_rows = (SIDE + skew[0]).div_ceil(WIDTH);
    for (pixel_row, counts) in counts.chunks_exact_mut(pitch(WIDTH)).take(pixel_rows).enumerate() {
        // The first and last rows of pixels reach past the block. They read its first or last
        // `WIDTH` rows instead, and drop those that are not theirs.
        let start = (pixel_row * WIDTH) as i64 - skew[0] as i64;
        let top = start.clamp(0, (SIDE - WIDTH) as i64);
        let (mut fields, mut last, mut pending) = (zero, zero, zero);
        for (vector, rows) in cells[top as usize..][..WIDTH].as_chunks::<4>().0.iter().enumerate() {
            let mut rows = u64x4::from_slice(simd, rows);
            if top != start {
                let first = (SIDE as i64 + top - start) as usize + 4 * vector;
                rows &= u64x4::from_slice(simd, &masks[first..][..4]);
            }
            let (aligned, pushed_out) = align(rows, skew[1]);
            fields += ones_by_byte(aligned);
            // What is pushed out is at most a field, so several are counted together.
            pending |= pushed_out << (vector * WIDTH % SIDE) as u32;
            if (vector + 1) % (SIDE / WIDTH).min(WIDTH / 4) == 0 {
                (last, pending) = (last + pending.count_ones(), zero);
            }
        }
        for step in 3..WIDTH.ilog2() {
            fields = add_halves(fields, 1 << step);
        }
        let fields = fields.reduce_sum();
        for (pixel, count) in counts[..SIDE / WIDTH].iter_mut().enumerate() {
            *count = (fields >> (pixel * WIDTH) & low_bits(WIDTH)) as u16;
        }
        counts[SIDE / WIDTH] = last.reduce_sum() as u16;
    }
}

/// Adds each pair of fields of so many `bits` into one of twice as many.
#[inline(always)]
fn add_halves<T: block::Bits + core::ops::Add<Output = T>>(fields: T, bits: usize) -> T {
    let low_halves = u64::MAX / ((1 << bits) + 1);
    (fields & low_halves) + (fields >> bits as u32 & low_halves)
}
