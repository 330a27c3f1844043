//! A grid seen from afar: each pixel is the population of a square of cells.

use super::picture::{BLOCK_SHIFT, Picture};
use super::{Engine, FARTHEST, Grid};
use crate::cells::block::{Corner, Room, SIDE};
use crate::cells::pack::Unsigned;
use crate::cells::{Cell, Region, ViewMut, set_bits, with_cell_type};
use crate::error::{Error, Result, require};
use crate::plane::{Plane, Square};
use crate::sys::memory::{Usage, Zeroed, collect, push};
use crate::sys::simd::vectorize;

/// log2 of the pixels on a side of the squares in which an open grid is drawn.
const SQUARE_SHIFT: u32 = 5;

impl Grid {
    /// Makes each cell of `to` the population of a square of side 2^`shift`, the first of which starts
    /// at `row` and `column`. `shift` may be up to 62.
    ///
    /// A count stops at the largest value of the cells' type, taken as signed. Beyond dead edges is
    /// 0, and a torus repeats. If memory runs out, `to` may have been written.
    ///
    /// ```
    /// let (grid, mut pixels) = (life::Grid::parse("bo$2bo$3o!")?, [0u8; 4]);
    /// grid.render(0, 0, 1, life::ViewMut::new(&mut pixels, 2, 2)?)?;
    /// assert_eq!(pixels, [1, 1, 2, 1]);
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn render(&self, row: i64, column: i64, shift: u32, to: ViewMut) -> Result {
        require(shift <= 62, Error::SizeOverflow)?;
        let (m, n) = to.as_view().size();
        let sides = [m, n].map(|pixels| (pixels as i128) << shift);
        let largest = to.as_view().largest();
        let mut picture = Picture { pixels: to, shift, largest };
        with_cell_type!(picture.pixels.as_view(), T => picture.pixels.reborrow().rows::<T>().for_each(|row| row.fill(0)));
        let Region { m: height, n: width, .. } = self.frame();
        if !self.options.wraps() || self.frame().is_empty() {
            return self.draw(&mut picture, [row.into(), column.into()], sides);
        }
        let (row, column) = (row.rem_euclid(height), column.rem_euclid(width));
        // Unless each pixel is a single cell, drawing many copies of the torus might never end.
        if shift > 0 && (sides[0] > 2 * i128::from(height) || sides[1] > 2 * i128::from(width)) {
            return self.draw_many_copies(&mut picture, (row, column));
        }
        for down in (-row..sides[0] as i64).step_by(height as usize) {
            for right in (-column..sides[1] as i64).step_by(width as usize) {
                self.draw(&mut picture, [(-down).into(), (-right).into()], sides)?;
            }
        }
        Ok(())
    }

    /// Adds the cells from `start` on, for so many `sides` of rows and columns.
    fn draw(&self, picture: &mut Picture, start: [i128; 2], sides: [i128; 2]) -> Result {
        // What is visible is near enough for the rest to be done in 64 bits.
        let near = |axis: usize| {
            let bounded =
                |place: i128| place.clamp((-FARTHEST).into(), (FARTHEST + 1).into()) as i64;
            bounded(start[axis])..bounded(start[axis] + sides[axis])
        };
        let (visible, offset) =
            (Region::spanning(near(0), near(1)).intersection(self.range()), self.offset());
        let start = [start[0] + i128::from(offset.0), start[1] + i128::from(offset.1)];
        if visible.is_empty() {
            return Ok(());
        }
        match (&self.engine, picture.shift) {
            (Engine::Plane(plane), shift @ BLOCK_SHIFT..) => {
                let mut add = |row, column, count| picture.add(row, column, &[count]);
                plane.count_squares(visible.moved(offset), start, shift, &mut add)
            }
            (Engine::Plane(plane), 2..) => {
                with_cell_type!(picture.pixels.as_view(), T => self.draw_squares::<T>(plane, picture, visible, start))
            }
            _ => self.draw_blocks(picture, visible, start),
        }
    }

    /// [`Self::draw_blocks`] for an open grid. A square that occurs again is drawn only once.
    fn draw_squares<T: Unsigned + Cell>(
        &self,
        plane: &Plane,
        picture: &mut Picture,
        visible: Region,
        start: [i128; 2],
    ) -> Result {
        // A square need not line up with the pixels, so it may touch one more each way.
        const PIXELS: usize = (1 << SQUARE_SHIFT) + 1;
        let (mut squares, (down, right)) = (Vec::new(), self.offset());
        let Picture { shift, largest, .. } = *picture;
        plane.for_squares(visible.moved((down, right)), shift + SQUARE_SHIFT, &mut |square| {
            push(&mut squares, square)
        })?;
        squares.sort_unstable_by_key(|square| square.id);
        let first_pixel = |square: &Square| {
            [(square.corner.0, start[0]), (square.corner.1, start[1])]
                .map(|(cell, start)| (i128::from(cell) - start) >> shift)
        };
        for same in squares.chunk_by(|a, b| a.id == b.id) {
            let (Square { corner, level, .. }, first) = (same[0], first_pixel(&same[0]));
            let cells = Region::new(corner.0 - down, corner.1 - right, 1 << level, 1 << level);
            if same.len() == 1 {
                self.draw_blocks(picture, cells.intersection(visible), start)?;
                continue;
            }
            let mut counts = [T::default(); PIXELS * PIXELS];
            let mut alone =
                Picture { pixels: ViewMut::new(&mut counts, PIXELS, PIXELS)?, shift, largest };
            self.draw_blocks(
                &mut alone,
                cells,
                [0, 1].map(|axis| start[axis] + (first[axis] << shift)),
            )?;
            for [row, column] in same.iter().map(first_pixel) {
                picture.add_all(
                    Region::new(row as i64, column as i64, PIXELS as i64, PIXELS as i64),
                    &counts,
                );
            }
        }
        Ok(())
    }

    /// Adds the blocks that are `visible`. The picture's `start` is in the engine's rows and columns.
    fn draw_blocks(&self, picture: &mut Picture, visible: Region, start: [i128; 2]) -> Result {
        let offset = self.offset();
        let mut room = Room::new();
        let block = room.block(self.layers());
        self.for_blocks(visible, &mut |corner| {
            self.read(corner, 0..SIDE, block);
            let (cells, others) = block.split_at_mut(1);
            others.iter().for_each(|layer| {
                cells[0].iter_mut().zip(layer).for_each(|(cells, more)| *cells |= more)
            });
            let place = [i128::from(corner.0) - start[0], i128::from(corner.1) - start[1]];
            match picture.shift {
                0 => picture.copy_block(
                    self.plan.cpu,
                    &mut cells[0],
                    corner,
                    visible.moved(offset),
                    place,
                ),
                _ => vectorize!(self.plan.cpu, |_zero| picture.add_block(&cells[0], place)),
            }
            Ok(())
        })
    }

    /// Draws a torus of which the picture holds many copies.
    ///
    /// The pixels' edges, taken round the torus, cut it into rectangles. Their running totals give
    /// the cells above and to the left of any corner of a pixel, and four such give the pixel.
    fn draw_many_copies(&self, picture: &mut Picture, (row, column): Corner) -> Result {
        let (pixels, shift) = (picture.pixels.as_view().size(), picture.shift);
        let rows = Cuts::new(row, shift, pixels.0, self.frame().m)?;
        let columns = Cuts::new(column, shift, pixels.1, self.frame().n)?;
        let (height, width) = (rows.sorted.len(), columns.sorted.len());
        let mut totals =
            Zeroed::<u64>::new(height.checked_mul(width).ok_or(Error::NoMemory)?, Usage::Dense)?;
        self.for_words(&mut |row, column, words| {
            let (below, mut after) = (rows.after(row), columns.after(column));
            for bit in set_bits(words.iter().fold(0, |any, word| any | word)) {
                while columns.sorted[after] <= column + bit as i64 {
                    after += 1;
                }
                totals[below * width + after] += 1;
            }
        })?;
        for at in 0..height * width {
            let before = |up: usize, left: usize| match at >= up * width && at % width >= left {
                true => totals[at - up * width - left],
                false => 0,
            };
            totals[at] = totals[at] + before(1, 0) + before(0, 1) - before(1, 1);
        }
        // Sums may wrap, but a pixel's own count is right: it is at most 2^124.
        let up_to = |(laps, row): (u128, usize), (more_laps, column): (u128, usize)| {
            let total = |row: usize, column: usize| u128::from(totals[row * width + column]);
            let across = |row| {
                more_laps.wrapping_mul(total(row, width - 1)).wrapping_add(total(row, column))
            };
            laps.wrapping_mul(across(height - 1)).wrapping_add(across(row))
        };
        for (row, ends) in rows.edges.windows(2).enumerate() {
            for (column, sides) in columns.edges.windows(2).enumerate() {
                let strip = |end| up_to(end, sides[1]).wrapping_sub(up_to(end, sides[0]));
                let count = strip(ends[1]).wrapping_sub(strip(ends[0]));
                picture.add(row as i64, column as i64, &[count.min(u64::MAX.into()) as u64]);
            }
        }
        Ok(())
    }
}

/// Where the edges of a row or column of pixels fall on a torus.
struct Cuts {
    /// The distinct places, and the torus's end.
    sorted: Vec<i64>,
    /// For each edge, the whole laps before it and its index in `sorted`.
    edges: Vec<(u128, usize)>,
}

impl Cuts {
    fn new(start: i64, shift: u32, pixels: usize, side: i64) -> Result<Self> {
        let places = (0..=pixels as u128).map(|pixel| start as u128 + (pixel << shift));
        let mut sorted =
            collect(places.clone().map(|place| (place % side as u128) as i64).chain([side]))?;
        sorted.sort_unstable();
        sorted.dedup();
        let index =
            |place: u128| sorted.partition_point(|&cut| cut < (place % side as u128) as i64);
        let edges = collect(places.map(|place| (place / side as u128, index(place))))?;
        Ok(Self { sorted, edges })
    }

    /// The index of the first cut that is past `place`.
    fn after(&self, place: i64) -> usize {
        self.sorted.partition_point(|&cut| cut <= place)
    }
}
