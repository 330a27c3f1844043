//! Pixels that count cells, and the ways to add a block of cells to them.

use crate::cells::block::{self, Corner, Layer, SIDE};
use crate::cells::pack::{Places, Unsigned, unpack};
use crate::cells::{Region, ViewMut, set_bits, with_cell_type};
use crate::sys::simd::Cpu;

/// The most cells of a block that are quicker to add one by one than all at once.
const FEW_CELLS: u32 = 128;
/// log2 of a block's side.
pub const BLOCK_SHIFT: u32 = SIDE.ilog2();

pub struct Picture<'a> {
    pub pixels: ViewMut<'a>,
    /// log2 of the cells on a pixel's side.
    pub shift: u32,
    /// Where a count stops. Twice that still fits a pixel.
    pub largest: u64,
}

impl Picture<'_> {
    /// Adds `counts` to the pixels from `row` and `column` on, as far as those are in the picture.
    #[inline(always)]
    pub fn add(&mut self, row: i64, column: i64, counts: &[u64]) {
        #[inline(always)]
        fn add<T: Unsigned>(pixels: ViewMut, counts: &[u64], largest: u64) {
            for (pixel, &count) in pixels.rows::<T>().flatten().zip(counts) {
                *pixel = T::try_from(count.saturating_add((*pixel).into()).min(largest))
                    .unwrap_or_default();
            }
        }
        let part = Region::new(row, column, 1, counts.len() as i64)
            .intersection(Region::sized(self.pixels.as_view().size()));
        if !part.is_empty() {
            let (counts, largest) = (&counts[(part.column - column) as usize..], self.largest);
            let pixels = self.part(part);
            with_cell_type!(pixels.as_view(), T => add::<T>(pixels, counts, largest));
        }
    }

    /// Adds `counts` to a rectangle of pixels, as far as that is in the picture.
    pub fn add_all<T: Unsigned>(&mut self, whole: Region, counts: &[T]) {
        let part = whole.intersection(Region::sized(self.pixels.as_view().size()));
        if part.is_empty() {
            return;
        }
        let (largest, skipped) =
            (T::try_from(self.largest).unwrap_or_default(), (part.column - whole.column) as usize);
        let rows = counts.chunks_exact(whole.n as usize).skip((part.row - whole.row) as usize);
        for (pixels, counts) in self.part(part).rows::<T>().zip(rows) {
            for (pixel, &count) in pixels.iter_mut().zip(&counts[skipped..]) {
                *pixel = largest.min(*pixel + count);
            }
        }
    }

    #[inline(always)]
    fn part(&mut self, part: Region) -> ViewMut<'_> {
        let (row, column) = (part.row as usize, part.column as usize);
        self.pixels.part(row..row + part.m as usize, column..column + part.n as usize)
    }

    /// Copies what is `visible` of the block at `corner`, which is at `place` in the picture.
    pub fn copy_block(
        &mut self,
        cpu: Cpu,
        cells: &mut Layer,
        corner: Corner,
        visible: Region,
        place: [i128; 2],
    ) {
        let (rows, columns) = block::overlap(corner, visible);
        cells.iter_mut().for_each(|row| *row >>= columns.trailing_zeros());
        let part = Region::new(
            rows.start as i64,
            columns.trailing_zeros().into(),
            rows.len() as i64,
            columns.count_ones().into(),
        );
        let pixels = self.part(part.moved((place[0] as i64, place[1] as i64)));
        unpack(cpu, &cells[rows], Places::in_order(1, 0, 0), 2, pixels);
    }

    /// Adds the cells of a block whose corner is at `place`, counted in cells from the picture's.
    #[inline(always)]
    pub fn add_block(&mut self, cells: &Layer, place: [i128; 2]) {
        // Counting all the rows would become a run of shuffles that is too long for Valgrind.
        let (rows, mut population) = (live_rows(cells), 0);
        for row in set_bits(rows) {
            population += cells[row].count_ones();
        }
        let [first, last] = [0, SIDE as i128 - 1]
            .map(|cell| place.map(|place| ((place + cell) >> self.shift) as i64));
        let pixels = Region::spanning(first[0]..last[0] + 1, first[1]..last[1] + 1);
        if first == last {
            self.add(first[0], first[1], &[population.into()]);
        } else if population <= FEW_CELLS
            && Region::sized(self.pixels.as_view().size()).contains(pixels)
        {
            let (shift, largest, pixels) = (self.shift, self.largest, self.part(pixels));
            let skew = place.map(|place| (place & ((1 << shift) - 1)) as u64);
            with_cell_type!(pixels.as_view(), T => add_each::<T>(pixels, cells, rows, skew, shift, largest));
        } else {
            self.add_fields(cells, place);
        }
    }

    #[inline(always)]
    fn add_fields(&mut self, cells: &Layer, place: [i128; 2]) {
        // A *field* is the columns of a word that lie in one pixel. Moving the cells up by `skew`
        // lines the fields up with the word, and pushes the last one out into a word of its own.
        let (shift, width) = (self.shift, 1usize << self.shift.min(BLOCK_SHIFT));
        let to_next_pixel =
            |place: i128| ((1 << shift) - (place & ((1 << shift) - 1))).min(width as i128) as usize;
        let skew = (width - to_next_pixel(place[1])) as u32;
        let mut fields = [cells.map(|row| row << skew), cells.map(|row| row >> 1 >> (63 - skew))];
        for step in 0..width.ilog2() {
            let low_halves = u64::MAX / ((1 << (1 << step)) + 1);
            for row in fields.as_flattened_mut() {
                *row = (*row & low_halves) + (*row >> (1 << step) & low_halves);
            }
        }

        // Every other field is summed apart, which gives each count twice the bits to grow in.
        let (field, mut counts) = (u64::MAX >> (64 - width), [0; SIDE / 2 + 1]);
        let every_other = (0..SIDE).step_by(2 * width).fold(0, |mask, start| mask | field << start);
        let (mut rows, mut pixel_row) = (0..to_next_pixel(place[0]), (place[0] >> shift) as i64);
        while rows.start < SIDE {
            let (mut even, mut odd, mut last) = (0, 0, 0);
            for row in rows.clone() {
                even += fields[0][row] & every_other;
                odd += fields[0][row] >> 1 >> (width - 1) & every_other;
                last += fields[1][row];
            }
            if even | odd | last != 0 {
                for (pair, counts) in counts[..SIDE / width].chunks_mut(2).enumerate() {
                    for (count, sums) in counts.iter_mut().zip([even, odd]) {
                        *count = sums >> (2 * width * pair) & (field | field << 1 << (width - 1));
                    }
                }
                counts[SIDE / width] = last;
                self.add(pixel_row, (place[1] >> shift) as i64, &counts[..=SIDE / width]);
            }
            (rows, pixel_row) = (rows.end..SIDE.min(rows.end + width), pixel_row + 1);
        }
    }
}

/// Adds each cell of a block's live `rows` to `pixels`, in the first of which it starts `skew` cells in.
#[inline(always)]
fn add_each<T: Unsigned>(
    mut pixels: ViewMut,
    cells: &Layer,
    rows: u64,
    skew: [u64; 2],
    shift: u32,
    largest: u64,
) {
    let columns = 0..pixels.as_view().size().1;
    for row in set_bits(rows) {
        let at = ((skew[0] + row as u64) >> shift) as usize;
        for line in pixels.part(at..at + 1, columns.clone()).rows::<T>() {
            for column in set_bits(cells[row]) {
                let pixel = &mut line[((skew[1] + column as u64) >> shift) as usize];
                *pixel = T::try_from(largest.min((*pixel).into() + 1)).unwrap_or_default();
            }
        }
    }
}

/// A bit for each row that is not empty.
#[inline(always)]
fn live_rows(cells: &Layer) -> u64 {
    let mut rows = 0;
    for (row, &cells) in cells.iter().enumerate() {
        rows |= u64::from(cells != 0) << row;
    }
    rows
}
