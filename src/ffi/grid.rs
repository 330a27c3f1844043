//! Making grids, and their options and measurements.

use super::handle::{changing, exclusive, life_grid, reading, shared};
use super::run::{life_options, read_options};
use super::status::life_status;
use super::{answer, checked, guard, sizes};
use crate::{Error, Grid, Region};
use core::ffi::c_int;

/// A rectangle of m rows and n columns whose top-left cell is at `row` and `column`.
#[repr(C)]
pub struct life_rect {
    pub row: c_int,
    pub column: c_int,
    pub m: c_int,
    pub n: c_int,
}

/// A life_rect in 64 bits.
#[repr(C)]
pub struct life_region {
    pub row: i64,
    pub column: i64,
    pub m: i64,
    pub n: i64,
}

impl From<Region> for life_region {
    fn from(Region { row, column, m, n }: Region) -> Self {
        Self { row, column, m, n }
    }
}

/// Makes an empty grid of m rows and n columns, at generation 0. `options` may be NULL; it is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_new(
    m: c_int,
    n: c_int,
    options: *const life_options,
    grid: *mut *mut life_grid,
) -> life_status {
    answer(grid, || {
        sizes(m, n).and_then(|(m, n)| life_grid::export(Grid::new(m, n, &read_options(options)?)?))
    })
}

/// Makes an independent copy of a grid, with its options, its generation and its memory limit, but
/// not its progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_clone(
    grid: *const life_grid,
    copy: *mut *mut life_grid,
) -> life_status {
    answer(copy, || {
        life_grid::export(reading(grid, |grid, progress| {
            grid.try_clone_watched(&mut progress.showing(grid))
        })?)
    })
}

/// Makes a new open grid of a region's cells, with this one's rule, generation and memory limit. The
/// region is its frame, so its sides must fit an int. Its cells keep their coordinates in a file.
///
/// On a torus the region wraps round, but may not be larger. With dead edges it must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_crop(
    grid: *const life_grid,
    region: *const life_region,
    copy: *mut *mut life_grid,
) -> life_status {
    answer(copy, || {
        let life_region { row, column, m, n } = checked(region)?.read();
        let region = Region { row, column, m, n };
        life_grid::export(reading(grid, |grid, progress| grid.crop_watched(region, progress))?)
    })
}

/// Frees a grid. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_free(grid: *mut life_grid) {
    if exclusive(grid).is_ok() {
        drop(Box::from_raw(grid));
    }
}

/// Kills every cell and goes back to generation 0. The options stay, and a large grid gives its
/// memory back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_clear(grid: *mut life_grid) -> life_status {
    guard(|| exclusive(grid).map(|mut grid| grid.clear()))
}

/// Reads the rows and columns of a board, or of an open grid's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_size(
    grid: *const life_grid,
    m: *mut c_int,
    n: *mut c_int,
) -> life_status {
    guard(|| {
        let ((rows, columns), m, n) = (shared(grid)?.size(), checked(m)?, checked(n)?);
        m.write(rows as c_int);
        n.write(columns as c_int);
        Ok(())
    })
}

/// Reads where row 0, column 0 lies in the coordinates of the grid's file, as Golly shows them. Its x
/// is a column and its y a row. On a board they count from the middle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_origin(
    grid: *const life_grid,
    row: *mut i64,
    column: *mut i64,
) -> life_status {
    guard(|| {
        let (origin, row, column) = (shared(grid)?.origin(), checked(row)?, checked(column)?);
        row.write(origin.0);
        column.write(origin.1);
        Ok(())
    })
}

/// Counts the cells that are not dead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_population(
    grid: *const life_grid,
    population: *mut u64,
) -> life_status {
    answer(population, || shared(grid)?.population())
}

/// Finds the smallest rectangle around the cells that are not dead: all zeroes if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_extent(
    grid: *const life_grid,
    extent: *mut life_region,
) -> life_status {
    answer(extent, || shared(grid)?.extent().map(life_region::from))
}

/// life_grid_extent() in ints, which an open grid may overflow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_bounds(
    grid: *const life_grid,
    bounds: *mut life_rect,
) -> life_status {
    answer(bounds, || {
        let Region { row, column, m, n } = shared(grid)?.extent()?;
        let int = |value: i64| c_int::try_from(value).map_err(|_| Error::SizeOverflow);
        Ok(life_rect { row: int(row)?, column: int(column)?, m: int(m)?, n: int(n)? })
    })
}

/// Reads the generation count. Edits do not change it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_generation(
    grid: *const life_grid,
    generation: *mut u64,
) -> life_status {
    answer(generation, || Ok(shared(grid)?.generation()))
}

/// Reads the options. The rule is spelled as Golly spells it; that string belongs to the grid, and
/// lasts until its options are set or it is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_options(
    grid: *const life_grid,
    options: *mut life_options,
) -> life_status {
    answer(options, || {
        let (rule, options) = (life_grid::get(grid)?.rule(), *shared(grid)?.options());
        Ok(life_options { rule, edges: options.edges as c_int, threads: options.threads as c_int })
    })
}

/// Replaces all of the options; NULL restores the defaults. To change one, read them first.
///
/// Closing an open grid's edges turns its frame into the board, and is refused if a cell lies outside
/// it. So is a rule that lacks a state in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_options(
    grid: *mut life_grid,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let options = read_options(options)?;
        changing(grid, |grid, progress| grid.set_options_watched(&options, progress))?;
        life_grid::get(grid).map(|handle| handle.spell(&options.rule))
    })
}

/// Sets about the most memory that an open grid may use, with all that a call on it takes besides its
/// results. 0 is the default: half of what the machine, the process's limits and its cgroup allow. It
/// takes more than a few dozen MB only while that makes it faster.
///
/// At the limit it forgets results and goes on: a little more slowly if the pattern is chaotic, but
/// far more if it is regular and its recurring parts no longer fit. A call fails with
/// LIFE_ERR_NO_MEMORY only if the pattern itself does not fit, with the generations that the grid
/// keeps to go back to, or if that call's own work does not. A call that only reads has what the grid
/// leaves free, but at least a quarter of the limit and 1 MB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_memory_limit(
    grid: *mut life_grid,
    bytes: usize,
) -> life_status {
    guard(|| exclusive(grid).map(|mut grid| grid.set_memory_limit(bytes)))
}
