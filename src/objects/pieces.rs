//! Cutting a list of cells into *pieces*, which lie apart.

use super::cells::{CELL_COST, LiveCell, order};
use super::sets::Sets;
use crate::cells::block::Corner;
use crate::error::Result;
use crate::grid::Grid;
use crate::sys::memory::collect;
use crate::sys::pace::Spend;

/// The widest reach of [`for_pieces`].
pub const WIDEST_REACH: i64 = 8;

/// The rows and columns of a torus. None for any other grid.
#[derive(Clone, Copy)]
pub struct Torus(pub Option<(i64, i64)>);

impl Torus {
    pub fn of(grid: &Grid) -> Self {
        Self(grid.options().wraps().then(|| (grid.frame().m, grid.frame().n)))
    }

    /// Takes a place round onto the board.
    pub fn wrap(self, (row, column): Corner) -> Corner {
        self.0.map_or((row, column), |(m, n)| (row.rem_euclid(m), column.rem_euclid(n)))
    }

    /// Takes `cells` round onto the board, and sorts them.
    pub fn wrap_all(self, cells: &mut [LiveCell]) {
        cells.iter_mut().for_each(|cell| (cell.0, cell.1) = self.wrap((cell.0, cell.1)));
        cells.sort_unstable();
    }
}

/// Visits each set of `cells` that are linked by steps of at most `reach` rows and columns.
///
/// A piece that lies across a torus's seam is put together, and so lies partly off the board.
pub fn for_pieces(
    cells: &[LiveCell],
    reach: i64,
    torus: Torus,
    spend: Spend,
    visit: &mut dyn FnMut(&[LiveCell], Spend) -> Result,
) -> Result {
    let mut sets = Sets::new(cells.len())?;
    // For each row above, the first cell that is not too far to the left.
    let (mut firsts, mut start) = ([0; WIDEST_REACH as usize], 0);
    for run in cells.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= reach) {
        let (row, left, right) = (run[0].0, run[0].1 - reach, run[run.len() - 1].1 + reach);
        sets.join_new(start..start + run.len());
        for (up, first) in (1..=reach).zip(&mut firsts) {
            while order(cells[*first]) < order((row - up, left, 0)) {
                *first += 1;
            }
            let near =
                (*first..start).take_while(|&at| order(cells[at]) <= order((row - up, right, 0)));
            near.for_each(|other| _ = sets.join(start, other));
        }
        start += run.len();
        spend(CELL_COST * reach as u64 * run.len() as u64)?;
    }
    for (index, &(row, column, _)) in cells.iter().enumerate().filter(|_| torus.0.is_some()) {
        if row.min(column) < reach {
            for (down, right) in
                (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (y, x)))
            {
                let wanted = torus.wrap((row + down, column + right));
                if let Ok(other) = cells.binary_search_by_key(&wanted, |cell| (cell.0, cell.1)) {
                    sets.join(index, other);
                }
            }
            spend(CELL_COST * (reach * reach) as u64)?;
        }
    }
    sets.for_each(cells, |piece| {
        if let Some((m, n)) = torus.0 {
            unwrap(piece, m, |cell| &mut cell.0)?;
            unwrap(piece, n, |cell| &mut cell.1)?;
            piece.sort_unstable();
        }
        visit(piece, spend)
    })
}

/// Moves cells on by the `length` of one axis of a torus, so that their widest gap lies outside them.
fn unwrap(piece: &mut [LiveCell], length: i64, along: fn(&mut LiveCell) -> &mut i64) -> Result {
    let mut used = collect(piece.iter_mut().map(|cell| *along(cell)))?;
    used.sort_unstable();
    let across_seam = (used[0] + length - used[used.len() - 1], 0);
    let gaps = used.array_windows().map(|[before, after]| (after - before, *after));
    let (_, first) =
        gaps.fold(across_seam, |widest, gap| if gap.0 > widest.0 { gap } else { widest });
    piece.iter_mut().map(along).filter(|at| **at < first).for_each(|at| *at += length);
    Ok(())
}
