//! A grid seen from afar: each pixel is the population of a square of cells.

use super::picture::{BlockCounter, Picture, Place};
use super::{Engine, FARTHEST, Grid, patches};
use crate::cells::block::{self, Corner, Room, SIDE};
use crate::cells::pack::Unsigned;
use crate::cells::{Region, ViewMut, set_bits, with_cell_type};
use crate::error::{Error, Result, require};
use crate::sys::memory::{Usage, Zeroed, collect};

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
        let mut picture = Picture { pixels: to, largest };
        with_cell_type!(picture.pixels.as_view(), T => picture.pixels.reborrow().rows::<T>().for_each(|row| row.fill(0)));
        let Region { m: height, n: width, .. } = self.frame();
        if !self.options.wraps() || self.frame().is_empty() {
            return self.draw(&mut picture, [row.into(), column.into()], sides, shift);
        }
        let (row, column) = (row.rem_euclid(height), column.rem_euclid(width));
        // Unless each pixel is a single cell, drawing many copies of the torus might never end.
        if shift > 0 && (sides[0] > 2 * i128::from(height) || sides[1] > 2 * i128::from(width)) {
            return self.draw_many_copies(&mut picture, (row, column), shift);
        }
        for down in (-row..sides[0] as i64).step_by(height as usize) {
            for right in (-column..sides[1] as i64).step_by(width as usize) {
                self.draw(&mut picture, [(-down).into(), (-right).into()], sides, shift)?;
            }
        }
        Ok(())
    }

    /// Adds the cells from `start` on, for so many `sides` of rows and columns.
    fn draw(
        &self,
        picture: &mut Picture,
        start: [i128; 2],
        sides: [i128; 2],
        shift: u32,
    ) -> Result {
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
        with_cell_type!(picture.pixels.as_view(), T => match (&self.engine, shift) {
            (Engine::Plane(plane), 1..) => {
                patches::draw::<T>(plane, self.plan.cpu, picture, visible.moved(offset), start, shift)
            }
            _ => self.draw_blocks::<T>(picture, visible, start, shift),
        })
    }

    /// Adds the blocks that are `visible`. The picture's `start` is in the engine's rows and columns.
    #[inline(never)]
    fn draw_blocks<T: Unsigned>(
        &self,
        picture: &mut Picture,
        visible: Region,
        start: [i128; 2],
        shift: u32,
    ) -> Result {
        let (cpu, offset) = (self.plan.cpu, self.offset());
        let (mut room, mut counter) = (Room::new(), BlockCounter::<T>::new(cpu));
        let cells = room.block(self.layers());
        self.for_blocks(visible, &mut |corner| {
            self.read(corner, 0..SIDE, cells);
            let (cells, place) = (block::flatten(cells), Place::new(corner, start, shift));
            match shift {
                0 => picture.copy_block(cpu, cells, corner, visible.moved(offset), place.pixel),
                _ => counter.add(cells, place, picture),
            }
            Ok(())
        })
    }

    /// Draws a torus of which the picture holds many copies.
    ///
    /// The pixels' edges, taken round the torus, cut it into rectangles. Their running totals give
    /// the cells above and to the left of any corner of a pixel, and four such give the pixel.
    fn draw_many_copies(&self, picture: &mut Picture, (row, column): Corner, shift: u32) -> Result {
        let pixels = picture.pixels.as_view().size();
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
                with_cell_type!(picture.pixels.as_view(), T => picture.set::<T>(row, column, count));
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
