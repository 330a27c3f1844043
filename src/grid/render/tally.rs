//! Counting a block's cells, pixel by pixel.
//!
//! Pixels need not line up with a block, so it may touch one more each way than its side holds.
//! Shifting a row by the block's *skew* makes each pixel's columns an aligned *field* of the word,
//! and the cells of all the fields are then counted at once. With pixels of 16, and a skew of 3:
//!
//! ```text
//!     columns     0-12       13-28      29-44      45-60      61-63
//!     shifted   [ field 0  | field 1  | field 2  | field 3 ]  pushed out
//! ```

use super::image::{Image, Place, run};
use crate::cells::block::{self, Layer, SIDE};
use crate::cells::low_bits;
use crate::cells::pack::Unsigned;
use crate::sys::simd::{Cpu, vectorize};
use fearless_simd::{Bytes, ExtractToken, Simd, SimdBase, SimdInt, u64x4};

/// log2 of a block's side.
pub const BLOCK_SHIFT: u32 = SIDE.ilog2();

/// The counts from one row to the next, for a block in pixels of `width` cells on a side.
const fn pitch(width: usize) -> usize {
    SIDE / width + run::<u8>()
}

/// Room for the counts of any block.
const MOST_COUNTS: usize = (SIDE / 2 + 1) * pitch(2);

type PixelCounts<T> = [T; MOST_COUNTS];

/// Adds blocks to pictures whose pixels are of type `T`. All must be of one size, at least 2 x 2.
pub struct Tally<T> {
    cpu: Cpu,
    wide: PixelCounts<u16>,
    counts: PixelCounts<T>,
}

impl<T: Unsigned> Tally<T> {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, wide: [0; _], counts: [T::default(); _] }
    }

    #[inline(always)]
    pub fn add(&mut self, cells: &Layer, place: Place, image: &mut Image) {
        count(self.cpu, cells, place.skew[0], place.skew[1], place.shift, &mut self.wide);
        let (pixels, pitch) = (place.pixels(BLOCK_SHIFT), pitch(1 << place.shift.min(BLOCK_SHIFT)));
        // A block has at most 4,096 cells, and SSE2 has a minimum only for signed shorts.
        let largest = image.largest.min(i16::MAX as u64) as i16;
        let runs =
            self.wide[..(pixels.m as usize * pitch).next_multiple_of(16)].as_chunks::<16>().0;
        for (counts, wide) in self.counts.as_chunks_mut::<16>().0.iter_mut().zip(runs) {
            *counts = wide.map(|count| {
                T::try_from(u64::from(largest.min(count as i16) as u16)).unwrap_or_default()
            });
        }
        image.add(pixels, &self.counts, pitch);
    }
}

/// Counts a block whose skew is `down` and `right`, in pixels of side 2^`shift`.
#[inline(never)]
fn count(
    cpu: Cpu,
    cells: &Layer,
    down: u64,
    right: u64,
    shift: u32,
    counts: &mut PixelCounts<u16>,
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

/// A row shifted by `skew`, and the cells that this pushes out.
#[inline(always)]
fn align<T: block::Bits>(row: T, skew: usize) -> (T, T) {
    (row << skew as u32, row >> 1 >> (63 - skew) as u32)
}

/// Counts a block in pixels of `WIDTH` cells on a side, which is less than 8.
#[inline(always)]
fn count_small<const WIDTH: usize>(cells: &Layer, skew: [usize; 2], counts: &mut PixelCounts<u16>) {
    let mut padded = [0; SIDE + 8];
    padded[skew[0]..][..SIDE].copy_from_slice(cells);
    let pixel_rows = &padded.as_chunks::<WIDTH>().0[..=SIDE / WIDTH];
    for (rows, counts) in pixel_rows.iter().zip(counts.chunks_exact_mut(pitch(WIDTH))) {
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
    counts: &mut PixelCounts<u16>,
) {
    let zero = u64x4::splat(simd, 0);
    let ones_by_byte = |words: u64x4<S>| u64x4::from_bytes(words.to_bytes().count_ones());
    // For each row from 64 before a pixel's first on: all ones if it is the pixel's.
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
