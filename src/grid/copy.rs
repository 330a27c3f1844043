//! Copying cells between a grid and the caller's memory.

use super::Grid;
use crate::cells::block::{self, Corner, Layer, MOST_LAYERS, Room, SIDE, corner_of};
use crate::cells::pack::{Places, is_valid, pack, unpack};
use crate::cells::{Region, View, ViewMut};
use crate::error::{Error, Result, require};
use crate::sys::{memory, threads};
use core::mem::MaybeUninit;
use core::ops::Range;

/// The layers of blocks that are converted at once: enough for long runs of each row.
const LAYERS_AT_ONCE: usize = 2 * MOST_LAYERS;

/// Some rows and columns of a view that lie in blocks side by side, and start in the first.
struct Piece {
    corner: Corner,
    /// The rows of the blocks, and the columns of the view.
    rows: Range<usize>,
    columns: Range<usize>,
    /// The column of the first block at which it starts. If that is not 0, there is only one block.
    shift: usize,
}

impl Piece {
    /// The pieces of up to 64 rows, which lie at `band` in the engine's rows and columns.
    fn all(band: Region, layers: usize) -> impl Iterator<Item = Self> {
        let mut done = 0;
        core::iter::from_fn(move || {
            let (column, left) = (band.column + done as i64, band.n as usize - done);
            let corner = corner_of(band.row, column);
            let (top, shift) = ((band.row - corner.0) as usize, (column - corner.1) as usize);
            let width =
                left.min(if shift > 0 { SIDE - shift } else { LAYERS_AT_ONCE / layers * SIDE });
            done += width;
            (width > 0).then_some(Self {
                corner,
                rows: top..top + band.m as usize,
                columns: done - width..done,
                shift,
            })
        })
    }

    fn blocks<'a>(&self, room: &'a mut [MaybeUninit<u64>], layers: usize) -> &'a mut [Layer] {
        memory::zero(&mut room[..self.columns.len().div_ceil(SIDE) * layers * SIDE])
            .as_chunks_mut()
            .0
    }

    fn corners(&self) -> impl Iterator<Item = Corner> + use<> {
        let (row, column) = self.corner;
        (column..).step_by(SIDE).map(move |column| (row, column))
    }

    fn places(layers: usize) -> Places<'static> {
        Places::in_order(1, layers * SIDE, SIDE)
    }
}

impl Grid {
    /// The engine's rows and columns for a rectangle of `size`, which must lie on the grid.
    fn place(&self, row: i64, column: i64, (m, n): (usize, usize)) -> Result<Region> {
        let side = |length: usize| i64::try_from(length).map_err(|_| Error::OutOfBounds);
        let region = Region::new(row, column, side(m)?, side(n)?);
        require(self.range().contains(region), Error::OutOfBounds)?;
        Ok(region.moved(self.offset()))
    }

    /// The state of one cell: 0 if it is dead, 1 if alive, and more if dying.
    pub fn cell(&self, row: i64, column: i64) -> Result<u8> {
        let (Region { row, column, .. }, mut room) =
            (self.place(row, column, (1, 1))?, Room::new());
        let (block, at) = (room.block(self.layers()), row as usize % SIDE);
        self.read(corner_of(row, column), at..at + 1, block);
        Ok(block::state_at(block, at, column as usize % SIDE))
    }

    /// Sets the state of one cell.
    pub fn set_cell(&mut self, row: i64, column: i64, state: u8) -> Result {
        let (place, mut room) = (self.place(row, column, (1, 1))?, Room::new());
        require(usize::from(state) < self.options.rule.states(), Error::BadCell)?;
        let (block, corner) = (room.block(self.layers()), corner_of(place.row, place.column));
        for (index, layer) in block.iter_mut().enumerate() {
            layer[place.row as usize % SIDE] =
                u64::from(block::bits_of_state(state) >> index & 1).wrapping_neg();
        }
        self.edit(|grid| grid.merge(corner, block::overlap(corner, place), block, |_, new| new))
    }

    /// Fills `to` from the grid, with its top-left cell at `row` and `column`. On a board it must fit.
    ///
    /// ```
    /// let (grid, mut cells) = (life::Grid::parse("bo$2bo$3o!")?, [0i32; 4]);
    /// grid.get_cells(2, -1, life::ViewMut::new(&mut cells, 1, 4)?)?;
    /// assert_eq!(cells, [0, 1, 1, 1]);
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn get_cells(&self, row: i64, column: i64, to: ViewMut) -> Result {
        let (states, layers) = (self.options.rule.states(), self.layers());
        let region = self.place(row, column, to.as_view().size())?;
        to.as_view().check_states(states)?;
        let threads = { self.plan }.threads_to_copy(to.as_view().bytes());
        threads::for_each(
            threads,
            to.bands(SIDE, region.row as usize % SIDE),
            |(top, mut cells)| {
                let (height, mut room) =
                    (cells.as_view().size().0, [MaybeUninit::uninit(); LAYERS_AT_ONCE * SIDE]);
                for piece in Piece::all(
                    Region { row: region.row + top as i64, m: height as i64, ..region },
                    layers,
                ) {
                    let blocks = piece.blocks(&mut room, layers);
                    for (block, corner) in blocks.chunks_exact_mut(layers).zip(piece.corners()) {
                        self.read(corner, piece.rows.clone(), block);
                    }
                    let words = &mut blocks.as_flattened_mut()[piece.rows.start..];
                    if piece.shift > 0 {
                        words.iter_mut().for_each(|word| *word >>= piece.shift);
                    }
                    unpack(
                        self.plan.cpu,
                        words,
                        Piece::places(layers),
                        states,
                        cells.part(0..height, piece.columns),
                    );
                }
            },
        );
        Ok(())
    }

    /// Copies `from` onto the grid, with its top-left cell at `row` and `column`. On a board it must fit.
    pub fn set_cells(&mut self, row: i64, column: i64, from: View) -> Result {
        let (cpu, states, layers) = (self.plan.cpu, self.options.rule.states(), self.layers());
        let region = self.place(row, column, from.size())?;
        from.check_states(states)?;
        require(is_valid(cpu, from, states), Error::BadCell)?;
        let mut room = [MaybeUninit::uninit(); LAYERS_AT_ONCE * SIDE];
        let bands = block::corners(Region { n: region.n.min(1), ..region });
        let bands =
            bands.map(|(row, _)| region.intersection(Region { row, m: SIDE as i64, ..region }));
        self.edit(|grid| {
            for (band, piece) in
                bands.flat_map(|band| Piece::all(band, layers).map(move |piece| (band, piece)))
            {
                let (top, blocks) =
                    ((band.row - region.row) as usize, piece.blocks(&mut room, layers));
                let words = &mut blocks.as_flattened_mut()[piece.rows.start..];
                let cells = from.part(top..top + piece.rows.len(), piece.columns.clone());
                pack(cpu, cells, states, words, Piece::places(layers));
                if piece.shift > 0 {
                    words.iter_mut().for_each(|word| *word <<= piece.shift);
                }
                for (block, corner) in blocks.chunks_exact(layers).zip(piece.corners()) {
                    match block::overlap(corner, band) {
                        (rows, u64::MAX) => grid.write(corner, rows, block)?,
                        part => grid.merge(corner, part, block, |_, new| new)?,
                    }
                }
            }
            Ok(())
        })
    }
}
