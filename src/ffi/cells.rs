//! Reading and writing a grid's cells.

use super::handle::{changing, exclusive, life_grid, reading, shared};
use super::run::{life_view, read_view, read_view_mut};
use super::status::life_status;
use super::{answer, checked, guard, items_mut};
use crate::error::require;
use crate::grid::Stamping;
use crate::{Error, Orientation, Result, Stamp};
use core::ffi::c_int;

/// Every cell of the stamp replaces the one under it, the dead ones too.
pub const LIFE_STAMP_COPY: c_int = 0;
/// Only the cells that are not dead do.
pub const LIFE_STAMP_OR: c_int = 1;
/// As LIFE_STAMP_OR, but two cells that are both not dead make a dead one.
pub const LIFE_STAMP_XOR: c_int = 2;
/// Under the stamp's frame, a cell lives on only if the stamp's is not dead.
pub const LIFE_STAMP_AND: c_int = 3;
/// The stamp's cells that are not dead kill those under them.
pub const LIFE_STAMP_ERASE: c_int = 4;

/// Copies a view onto the grid, with its top-left cell at `row` and `column`. On a board it must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_cells(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    from: *const life_view,
) -> life_status {
    guard(|| {
        changing(grid, |grid, progress| {
            grid.set_cells_watched((row.into(), column.into()), read_view(from)?, progress)
        })
    })
}

/// Fills a view from the grid, with its top-left cell at `row` and `column`. On a board it must fit.
/// If it is interrupted, part of the view has been written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_cells(
    grid: *const life_grid,
    row: c_int,
    column: c_int,
    to: *const life_view,
) -> life_status {
    guard(|| {
        reading(grid, |grid, progress| {
            grid.get_cells_watched(
                (row.into(), column.into()),
                read_view_mut(to)?,
                &mut progress.showing(grid),
            )
        })
    })
}

/// Sets the state of one cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_cell(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    state: c_int,
) -> life_status {
    guard(|| {
        exclusive(grid)?.set_cell(
            row.into(),
            column.into(),
            u8::try_from(state).map_err(|_| Error::BadCell)?,
        )
    })
}

/// Reads the state of one cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_cell(
    grid: *const life_grid,
    row: c_int,
    column: c_int,
    state: *mut c_int,
) -> life_status {
    answer(state, || shared(grid)?.cell(row.into(), column.into()).map(c_int::from))
}

/// Lists the cells that are not dead, in reading order: a row and then a column for each.
///
/// `places` has room for `capacity` cells, so twice as many numbers. `*count` is set to the
/// population, even if that is too little. Ask for it with NULL and a capacity of 0, which succeeds.
/// If it is interrupted or memory runs out, some places may have been written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_live_cells(
    grid: *const life_grid,
    places: *mut i64,
    capacity: usize,
    count: *mut usize,
) -> life_status {
    guard(|| {
        reading(grid, |grid, progress| {
            let (count, spend) = (checked(count)?, &mut progress.showing(grid));
            grid.check_spelling_out(grid.range(), spend)?;
            let population =
                usize::try_from(grid.population()?).map_err(|_| Error::SizeOverflow)?;
            count.write(population);
            if places.is_null() && capacity == 0 {
                return Ok(());
            }
            require(population <= capacity, Error::BufferTooSmall)?;
            let mut places = items_mut(places.cast::<[i64; 2]>(), population)?.iter_mut();
            grid.for_live_cells_watched(spend, |row, column, _| {
                places.next().into_iter().for_each(|place| *place = [row, column])
            })
        })
    })
}

/// Makes each cell of `to` the population of a square of side 2^shift, the first of which starts at
/// `row` and `column`. `shift` is from 0 to 62.
///
/// A count stops at the cell type's largest signed value. Beyond dead edges is 0; a torus repeats.
/// If it is interrupted or memory runs out, `to` may have been written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_render(
    grid: *const life_grid,
    row: i64,
    column: i64,
    shift: c_int,
    to: *const life_view,
) -> life_status {
    guard(|| {
        reading(grid, |grid, progress| {
            let shift = u32::try_from(shift).map_err(|_| Error::NegativeSize)?;
            grid.render_watched(
                (row, column),
                shift,
                read_view_mut(to)?,
                &mut progress.showing(grid),
            )
        })
    })
}

/// Copies all the cells of `from`, the dead ones too, onto the grid, with its top-left cell at `row`
/// and `column`. Those outside an open grid's frame come too. On a board they must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_paste(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    from: *const life_grid,
) -> life_status {
    guard(|| stamp(grid, from, Stamping::paste((row.into(), column.into()))))
}

/// life_grid_paste() with `from` turned, and combined by one of LIFE_STAMP_*.
///
/// An `orientation` of 0 to 3 is that many quarter turns clockwise, and 4 to 7 are the same after
/// mirroring left to right. `row` and `column` are those of the turned frame's top-left cell. On a
/// torus it wraps round, but may not be larger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_stamp(
    grid: *mut life_grid,
    row: i64,
    column: i64,
    from: *const life_grid,
    orientation: c_int,
    mode: c_int,
) -> life_status {
    guard(|| {
        let orientation =
            Orientation::all().nth(orientation as usize).ok_or(Error::UnknownConstant)?;
        let mode = *Stamp::ALL.get(mode as usize).ok_or(Error::UnknownConstant)?;
        stamp(grid, from, Stamping { place: (row, column), orientation, mode, may_wrap: true })
    })
}

unsafe fn stamp(grid: *mut life_grid, from: *const life_grid, how: Stamping) -> Result {
    let is_itself = grid.cast_const() == from;
    changing(grid, |grid, progress| match is_itself {
        true => grid.stamp_itself(how, progress),
        false => grid.stamp_watched(&*shared(from)?, how, progress),
    })
}

/// Replaces every cell. Each in the board or frame is alive with the chance `density`, from 0 to 1.
/// The same size, density and seed give the same cells on every machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_randomize(
    grid: *mut life_grid,
    density: f64,
    seed: u64,
) -> life_status {
    guard(|| changing(grid, |grid, progress| grid.randomize_watched(density, seed, progress)))
}
