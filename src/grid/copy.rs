//! Copying cells between a grid and the caller's memory.

use super::{Grid, Progress};
use crate::cells::block::{self, BlockBuffer, Corner, Layer, MOST_LAYERS, SIDE, corner_of};
use crate::cells::pack::{Places, is_valid, pack, unpack};
use crate::cells::{Region, View, ViewMut};
use crate::error::{Error, Result, require};
use crate::sys::pace::Spend;
use crate::sys::{memory, threads};
use core::mem::MaybeUninit;
use core::ops::Range;

/// The layers of blocks that are converted at once: enough for long runs of each row.
const LAYERS_AT_ONCE: usize = 2 * MOST_LAYERS;

/// The bytes of the caller's cells that are copied or checked between two chances to pause.
const BYTES_AT_ONCE: usize = 128 << 20;

/// Some rows and columns of a view that lie in blocks side by side, and start in the first.
struct Piece {
    corner: Corner,
    /// The rows of the blocks, and the columns of the view.
    rows: Range<usize>,
    columns: Range<usize>,
    /// The column of the first block at which it starts. If that is not 0, there is only one block.
    skew: usize,
}

impl Piece {
    /// The pieces of up to 64 rows, which lie at `strip` on the grid.
    fn all(strip: Region, layers: usize) -> impl Iterator<Item = Self> {
        let mut done = 0;
        core::iter::from_fn(move || {
            let (column, left) = (strip.column + done as i64, strip.n as usize - done);
            let corner = corner_of(strip.row, column);
            let (top, skew) = ((strip.row - corner.0) as usize, (column - corner.1) as usize);
            let width =
                left.min(if skew > 0 { SIDE - skew } else { LAYERS_AT_ONCE / layers * SIDE });
            done += width;
            (width > 0).then_some(Self {
                corner,
                rows: top..top + strip.m as usize,
                columns: done - width..done,
                skew,
            })
        })
    }

    fn blocks<'a>(&self, buffer: &'a mut [MaybeUninit<u64>], layers: usize) -> &'a mut [Layer] {
        memory::zero(&mut buffer[..self.columns.len().div_ceil(SIDE) * layers * SIDE])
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
    /// A rectangle of `size`, which must lie on the grid.
    fn place(&self, row: i64, column: i64, (m, n): (usize, usize)) -> Result<Region> {
        let side = |length: usize| i64::try_from(length).map_err(|_| Error::OutOfBounds);
        let region = Region::new(row, column, side(m)?, side(n)?);
        require(self.range().contains(region), Error::OutOfBounds).map(|()| region)
    }

    /// The state of one cell: 0 if it is dead, 1 if alive, and more if dying.
    pub fn cell(&self, row: i64, column: i64) -> Result<u8> {
        let (Region { row, column, .. }, mut buffer) =
            (self.place(row, column, (1, 1))?, BlockBuffer::new());
        let (block, at) = (buffer.block(self.layers()), row as usize % SIDE);
        self.read(corner_of(row, column), at..at + 1, block);
        Ok(block::state_at(block, at, column as usize % SIDE))
    }

    /// Sets the state of one cell.
    pub fn set_cell(&mut self, row: i64, column: i64, state: u8) -> Result {
        let (place, mut buffer) = (self.place(row, column, (1, 1))?, BlockBuffer::new());
        require(usize::from(state) < self.options.rule.states(), Error::BadCell)?;
        let (block, corner) = (buffer.block(self.layers()), corner_of(place.row, place.column));
        for (index, layer) in block.iter_mut().enumerate() {
            layer[place.row as usize % SIDE] =
                u64::from(block::bits_of_state(state) >> index & 1).wrapping_neg();
        }
        self.edit(false, &mut Progress::none(), |grid| {
            grid.merge(corner, block::overlap(corner, place), block, |_, new| new)
        })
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
        self.get_cells_watched((row, column), to, &mut |_| Ok(()))
    }

    pub(crate) fn get_cells_watched(
        &self,
        (row, column): Corner,
        to: ViewMut,
        spend: Spend,
    ) -> Result {
        let region = self.place(row, column, to.as_view().size())?;
        to.as_view().check_states(self.options.rule.states())?;
        let (threads, rows) =
            ({ self.plan }.threads_to_copy(to.as_view().bytes()), rows_at_once(to.as_view()));
        let mut strips = to.bands(SIDE, region.row as usize % SIDE).peekable();
        while strips.peek().is_some() {
            threads::for_each(
                threads,
                strips.by_ref().take(rows.div_ceil(SIDE)),
                |(top, cells)| {
                    self.get_strip(Region { row: region.row + top as i64, ..region }, cells)
                },
            );
            spend(rows.min(region.m as usize) as u64 * region.n as u64 / 8)?;
        }
        Ok(())
    }

    /// Fills `cells`, whose rows lie within one row of blocks, from the start of `region`.
    fn get_strip(&self, region: Region, mut cells: ViewMut) {
        let (states, layers, (height, _)) =
            (self.options.rule.states(), self.layers(), cells.as_view().size());
        let mut buffer = [MaybeUninit::uninit(); LAYERS_AT_ONCE * SIDE];
        for piece in Piece::all(Region { m: height as i64, ..region }, layers) {
            let blocks = piece.blocks(&mut buffer, layers);
            for (block, corner) in blocks.chunks_exact_mut(layers).zip(piece.corners()) {
                self.read(corner, piece.rows.clone(), block);
            }
            let words = &mut blocks.as_flattened_mut()[piece.rows.start..];
            if piece.skew > 0 {
                words.iter_mut().for_each(|word| *word >>= piece.skew);
            }
            let part = cells.part(0..height, piece.columns);
            unpack(self.plan.cpu, words, Piece::places(layers), states, part);
        }
    }

    /// Cuts `to`, which starts at `row` and `column`, at a torus's seams. Visits each part with its
    /// start on the torus. On any other grid there is one part.
    pub(crate) fn for_laps(
        &self,
        (row, column): Corner,
        mut to: ViewMut,
        mut visit: impl FnMut(Corner, ViewMut) -> Result,
    ) -> Result {
        if !self.options.wraps() || self.frame().is_empty() || to.as_view().is_empty() {
            return visit((row, column), to);
        }
        let laps = |start: i64, length: usize, side: i64| {
            let starts = (-start.rem_euclid(side)..length as i64).step_by(side as usize);
            starts
                .map(move |at| ((-at).max(0), at.max(0) as usize..length.min((at + side) as usize)))
        };
        let (m, n) = to.as_view().size();
        for (top, rows) in laps(row, m, self.frame().m) {
            for (left, columns) in laps(column, n, self.frame().n) {
                visit((top, left), to.part(rows.clone(), columns))?;
            }
        }
        Ok(())
    }

    /// Copies `from` onto the grid, with its top-left cell at `row` and `column`. On a board it
    /// must fit.
    pub fn set_cells(&mut self, row: i64, column: i64, from: View) -> Result {
        self.set_cells_watched((row, column), from, &mut Progress::none())
    }

    pub(crate) fn set_cells_watched(
        &mut self,
        (row, column): Corner,
        from: View,
        progress: &mut Progress,
    ) -> Result {
        let (cpu, states, layers) = (self.plan.cpu, self.options.rule.states(), self.layers());
        let region = self.place(row, column, from.size())?;
        from.check_states(states)?;
        let ((m, n), rows) = (from.size(), rows_at_once(from));
        for part in (0..m).step_by(rows).map(|top| from.part(top..m.min(top + rows), 0..n)) {
            require(is_valid(cpu, part, states), Error::BadCell)?;
            progress.showing(self)(part.bytes() as u64 / 16)?;
        }
        let mut buffer = [MaybeUninit::uninit(); LAYERS_AT_ONCE * SIDE];
        let strips = block::corners(Region { n: region.n.min(1), ..region });
        let strips =
            strips.map(|(row, _)| region.intersection(Region { row, m: SIDE as i64, ..region }));
        self.edit(false, progress, |grid| {
            for (strip, piece) in
                strips.flat_map(|strip| Piece::all(strip, layers).map(move |piece| (strip, piece)))
            {
                let (top, blocks) =
                    ((strip.row - region.row) as usize, piece.blocks(&mut buffer, layers));
                let words = &mut blocks.as_flattened_mut()[piece.rows.start..];
                let cells = from.part(top..top + piece.rows.len(), piece.columns.clone());
                pack(cpu, cells, states, words, Piece::places(layers));
                if piece.skew > 0 {
                    words.iter_mut().for_each(|word| *word <<= piece.skew);
                }
                for (block, corner) in blocks.chunks_exact(layers).zip(piece.corners()) {
                    match block::overlap(corner, strip) {
                        (rows, u64::MAX) => grid.write(corner, rows, block)?,
                        part => grid.merge(corner, part, block, |_, new| new)?,
                    }
                }
            }
            Ok(())
        })
    }
}

/// The rows of a view that have about [`BYTES_AT_ONCE`].
fn rows_at_once(view: View) -> usize {
    (BYTES_AT_ONCE / (view.size().1 * view.cell_size()).max(1)).max(1)
}
