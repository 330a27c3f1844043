//! Drawing a torus of which the image holds many copies.
//!
//! The pixels' edges, taken round the torus, cut it into rectangles. Their running totals give the
//! cells above and to the left of any corner of a pixel, and four such give the pixel.

use super::image::Image;
use crate::cells::block::Corner;
use crate::cells::{set_bits, with_cell_type};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::sys::memory::{Usage, Zeroed, collect};
use crate::sys::pace::Spend;

impl Grid {
    pub(super) fn draw_many_copies(
        &self,
        image: &mut Image,
        (row, column): Corner,
        shift: u32,
        spend: Spend,
    ) -> Result {
        let pixels = image.pixels.as_view().size();
        let rows = Cuts::new(row, shift, pixels.0, self.frame().m)?;
        let columns = Cuts::new(column, shift, pixels.1, self.frame().n)?;
        let (height, width) = (rows.sorted.len(), columns.sorted.len());
        let mut totals =
            Zeroed::<u64>::new(height.checked_mul(width).ok_or(Error::NoMemory)?, Usage::Dense)?;
        self.for_words(spend, &mut |row, column, words| {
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
                with_cell_type!(image.pixels.as_view(), T => image.set::<T>(row, column, count));
            }
            spend(32 * pixels.1 as u64)?;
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
