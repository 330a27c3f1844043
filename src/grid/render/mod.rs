//! A grid seen from afar: each pixel is the population of a square of cells.
//!
//! - `image`: the pixels, and `tally`: adding one block to them
//! - `patches`: an open grid, and `torus`: many copies of a torus

mod image;
mod patches;
mod tally;
mod torus;

use super::Grid;
use crate::cells::block::{self, Corner};
use crate::cells::pack::Unsigned;
use crate::cells::{Region, ViewMut, with_cell_type};
use crate::engine::FARTHEST;
use crate::error::{Error, Result, require};
use crate::sys::pace::{BLOCK_COST, Spend};
use image::{Image, Place};
use tally::Tally;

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
        self.render_watched((row, column), shift, to, &mut |_| Ok(()))
    }

    pub(crate) fn render_watched(
        &self,
        (row, column): Corner,
        shift: u32,
        mut to: ViewMut,
        spend: Spend,
    ) -> Result {
        require(shift <= 62, Error::SizeOverflow)?;
        if to.as_view().is_empty() {
            return Ok(());
        }
        to.fill_with_zeroes();
        if shift == 0 {
            return self.for_laps((row, column), to, |(row, column), to| {
                self.draw(&mut Image::new(to), [row.into(), column.into()], 0, spend)
            });
        }
        let (mut image, Region { m: height, n: width, .. }) = (Image::new(to), self.frame());
        if !self.options.wraps() || self.frame().is_empty() {
            return self.draw(&mut image, [row.into(), column.into()], shift, spend);
        }
        let ((row, column), sides) =
            ((row.rem_euclid(height), column.rem_euclid(width)), image.sides(shift));
        // Drawing many copies of the torus one by one might never end.
        if sides[0] > 2 * i128::from(height) || sides[1] > 2 * i128::from(width) {
            return self.draw_many_copies(&mut image, (row, column), shift, spend);
        }
        for down in (-row..sides[0] as i64).step_by(height as usize) {
            for right in (-column..sides[1] as i64).step_by(width as usize) {
                self.draw(&mut image, [(-down).into(), (-right).into()], shift, spend)?;
            }
        }
        Ok(())
    }

    /// Adds the cells to an image whose first is at `start`.
    fn draw(&self, image: &mut Image, start: [i128; 2], shift: u32, spend: Spend) -> Result {
        // What is visible is near enough for the rest to be done in 64 bits.
        let near = |axis: usize| {
            let bounded =
                |place: i128| place.clamp((-FARTHEST).into(), (FARTHEST + 1).into()) as i64;
            bounded(start[axis])..bounded(start[axis] + image.sides(shift)[axis])
        };
        let (cpu, visible) =
            (self.plan.cpu, Region::spanning(near(0), near(1)).intersection(self.range()));
        if visible.is_empty() {
            return Ok(());
        }
        if shift == 0 {
            return self.for_blocks(visible, &mut |corner, cells| {
                let pixel = Place::new(corner, start, 0).pixel;
                image.copy_block(cpu, block::flatten(cells), corner, visible, pixel);
                spend(BLOCK_COST)
            });
        }
        with_cell_type!(image.pixels.as_view(), T => match self.tree() {
            Some(tree) => patches::draw::<T>(tree, cpu, image, visible, (start, shift), spend),
            None => self.draw_blocks::<T>(image, visible, (start, shift), spend),
        })
    }

    /// Adds the blocks that are `visible` to an image of `T`.
    #[inline(never)]
    fn draw_blocks<T: Unsigned>(
        &self,
        image: &mut Image,
        visible: Region,
        (start, shift): ([i128; 2], u32),
        spend: Spend,
    ) -> Result {
        let mut tally = Tally::<T>::new(self.plan.cpu);
        self.for_blocks(visible, &mut |corner, cells| {
            tally.add(block::flatten(cells), Place::new(corner, start, shift), image);
            spend(BLOCK_COST)
        })
    }
}
