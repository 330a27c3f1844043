//! A grid seen from afar: each pixel is the population of a square of cells.
//!
//! - `picture`: the pixels, and `tally`: adding one block to them
//! - `patches`: an open grid, and `torus`: many copies of a torus

mod patches;
mod picture;
mod tally;
mod torus;

use super::{Engine, FARTHEST, Grid};
use crate::cells::block::{self, Corner, Layer, Room, SIDE};
use crate::cells::pack::Unsigned;
use crate::cells::{Region, ViewMut, with_cell_type};
use crate::error::{Error, Result, require};
use picture::{Picture, Place};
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
    pub fn render(&self, row: i64, column: i64, shift: u32, mut to: ViewMut) -> Result {
        require(shift <= 62, Error::SizeOverflow)?;
        let (m, n) = to.as_view().size();
        let sides = [m, n].map(|pixels| (pixels as i128) << shift);
        let largest = to.as_view().largest();
        with_cell_type!(to.as_view(), T => to.reborrow().rows::<T>().for_each(|row| row.fill(0)));
        let mut picture = Picture { pixels: to, largest };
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
        let (cpu, in_engine) = (self.plan.cpu, visible.moved(offset));
        if shift == 0 {
            return self.for_flat_blocks(visible, &mut |corner, cells| {
                picture.copy_block(
                    cpu,
                    cells,
                    corner,
                    in_engine,
                    Place::new(corner, start, 0).pixel,
                )
            });
        }
        with_cell_type!(picture.pixels.as_view(), T => match &self.engine {
            Engine::Plane(plane) => patches::draw::<T>(plane, cpu, picture, in_engine, start, shift),
            Engine::Board(_) => self.draw_blocks::<T>(picture, visible, start, shift),
        })
    }

    /// Adds the blocks that are `visible` to a picture of `T`.
    #[inline(never)]
    fn draw_blocks<T: Unsigned>(
        &self,
        picture: &mut Picture,
        visible: Region,
        start: [i128; 2],
        shift: u32,
    ) -> Result {
        let mut tally = Tally::<T>::new(self.plan.cpu);
        self.for_flat_blocks(visible, &mut |corner, cells| {
            tally.add(cells, Place::new(corner, start, shift), picture)
        })
    }

    /// Visits the cells that are not dead of each block that meets `region`.
    fn for_flat_blocks(&self, region: Region, visit: &mut dyn FnMut(Corner, &mut Layer)) -> Result {
        let mut room = Room::new();
        let cells = room.block(self.layers());
        self.for_blocks(region, &mut |corner| {
            self.read(corner, 0..SIDE, cells);
            visit(corner, block::flatten(cells));
            Ok(())
        })
    }
}
