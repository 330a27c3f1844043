//! `life_grid`: a board that the library holds.

use super::run::{
    LIFE_EDGES_DEAD, LIFE_EDGES_TORUS, life_options, life_view, read_options, read_view,
};
use super::status::life_status;
use super::{checked, guard, sizes};
use crate::error::{Error, Result, require};
use crate::grid::Grid;
use crate::memory::reserved;
use crate::simd::Cpu;
use core::ffi::c_int;
use std::io::Write;

/// A board that the library holds, one bit a cell, with its options and generation count.
///
/// It reserves 4 bits of address space a cell, but only regions where something has lived become
/// resident, at about 3 bits a cell. Under a B0 rule, something lives everywhere.
///
/// A grid remembers from call to call which regions sleep and whether it has repeated, so running it
/// in slices, to show progress or to stop, costs little more than one call. An edit, which is any
/// change of cells, rule or edges, wakes the regions that it touches and forgets the repeat.
pub struct life_grid {
    pub(super) grid: Grid,
    /// The rule as a C string, for `life_grid_get_options`.
    rule: [u8; 24],
}

/// A rectangle of m rows and n columns whose top-left cell is at `row` and `column`.
#[repr(C)]
pub struct life_rect {
    pub row: c_int,
    pub column: c_int,
    pub m: c_int,
    pub n: c_int,
}

/// What life_grid_settle() found.
#[repr(C)]
pub struct life_cycle {
    /// The smallest period: 1 for a still or empty board. 0 if no repeat was found.
    pub period: u64,
    /// The first generation, since the last edit, whose board comes again. 0 if none was found.
    pub start: u64,
}

impl life_grid {
    /// Moves `grid` to the heap, for `life_grid_free` to release.
    pub(super) fn export(grid: Grid) -> Result<*mut Self> {
        let mut heap = reserved(1)?;
        heap.push(Self { grid, rule: [0; 24] });
        heap[0].spell_rule();
        Ok(Box::into_raw(heap.into_boxed_slice()).cast())
    }

    fn spell_rule(&mut self) {
        // The longest rule has 21 characters.
        let _ = write!(&mut self.rule[..], "{}\0", self.grid.board.game().rule);
    }
}

pub(super) unsafe fn shared<'a>(grid: *const life_grid) -> Result<&'a Grid> {
    Ok(&(*checked(grid)?).grid)
}

unsafe fn exclusive<'a>(grid: *mut life_grid) -> Result<&'a mut Grid> {
    Ok(&mut (*checked(grid)?).grid)
}

/// The body of a call that has one result. Its place is checked before `body` changes anything.
unsafe fn answer<T>(place: *mut T, body: impl FnOnce() -> Result<T>) -> life_status {
    guard(|| {
        checked(place)?.write(body()?);
        Ok(())
    })
}

fn position(row: c_int, column: c_int) -> Result<(usize, usize)> {
    sizes(row, column).map_err(|_| Error::OutOfBounds)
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
        let ((m, n), (game, thread_limit)) = (sizes(m, n)?, read_options(options)?);
        let mut grid = Grid::new(Cpu::detect(), m, n, game)?;
        grid.thread_limit = thread_limit;
        life_grid::export(grid)
    })
}

/// Makes an independent copy of a grid, with its options, its generation and what it has learned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_clone(
    grid: *const life_grid,
    copy: *mut *mut life_grid,
) -> life_status {
    answer(copy, || life_grid::export(shared(grid)?.try_clone()?))
}

/// Frees a grid. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_free(grid: *mut life_grid) {
    if let Ok(grid) = checked(grid) {
        drop(Box::from_raw(grid));
    }
}

/// Advances a grid, as life_run() does a board.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_run(grid: *mut life_grid, generations: u64) -> life_status {
    guard(|| exclusive(grid)?.run(generations))
}

/// Runs a grid until its board first repeats, but for `limit` generations at most.
///
/// This answers "is it finished?" (`period` is not 0) and "how long did it live?" (`start`). Both
/// are exact, even if earlier calls ran the grid past `start`. The grid is left at generation
/// `start + period`, or where it was if that is later, or at the limit if that is sooner. Reaching
/// the limit is no error.
///
/// A cycle is always found if it has begun by the limit and its period is at most `limit`. Further
/// calls find longer ones. To be exact the call replays the board from its last edit, so it takes
/// a few times as long as running it, and up to 4 more bits a cell until it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_settle(
    grid: *mut life_grid,
    limit: u64,
    cycle: *mut life_cycle,
) -> life_status {
    answer(cycle, || {
        let (period, start) =
            exclusive(grid)?.settle(limit)?.map_or((0, 0), |found| (found.period, found.start));
        Ok(life_cycle { period, start })
    })
}

/// Reads a multiple of the period if running has shown the board to repeat, and 0 until then.
///
/// Running any multiple of it takes no time, so a caller who runs in slices can finish at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_known_period(
    grid: *const life_grid,
    multiple: *mut u64,
) -> life_status {
    answer(multiple, || Ok(shared(grid)?.board.known_period().unwrap_or(0)))
}

/// Copies a view onto the grid, with its top-left cell at `row` and `column`. It must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_cells(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    from: *const life_view,
) -> life_status {
    guard(|| {
        let (grid, view, (row, column)) =
            (exclusive(grid)?, read_view(from)?, position(row, column)?);
        grid.set_cells(row, column, &view)
    })
}

/// Fills a view from the grid, with its top-left cell at `row` and `column`. It must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_cells(
    grid: *const life_grid,
    row: c_int,
    column: c_int,
    to: *const life_view,
) -> life_status {
    guard(|| {
        let (grid, view, (row, column)) = (shared(grid)?, read_view(to)?, position(row, column)?);
        grid.get_cells(row, column, &view)
    })
}

/// Sets one cell to 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_cell(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    alive: c_int,
) -> life_status {
    guard(|| {
        let (grid, (row, column)) = (exclusive(grid)?, position(row, column)?);
        require(matches!(alive, 0 | 1), Error::BadCell)?;
        grid.set_cell(row, column, alive == 1)
    })
}

/// Reads one cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_cell(
    grid: *const life_grid,
    row: c_int,
    column: c_int,
    alive: *mut c_int,
) -> life_status {
    answer(alive, || {
        let (grid, (row, column)) = (shared(grid)?, position(row, column)?);
        grid.cell(row, column).map(c_int::from)
    })
}

/// Copies all the cells of `from`, the dead ones too, onto the grid, with its top-left cell at `row`
/// and `column`. It must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_paste(
    grid: *mut life_grid,
    row: c_int,
    column: c_int,
    from: *const life_grid,
) -> life_status {
    guard(|| {
        let (grid, from, (row, column)) = (checked(grid)?, checked(from)?, position(row, column)?);
        if grid == from {
            return require((row, column) == (0, 0), Error::OutOfBounds);
        }
        exclusive(grid)?.paste(row, column, shared(from)?)
    })
}

/// Replaces every cell with one that is alive with the chance `density`, from 0 to 1. The same size,
/// density and seed give the same cells on every machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_randomize(
    grid: *mut life_grid,
    density: f64,
    seed: u64,
) -> life_status {
    guard(|| exclusive(grid)?.randomize(density, seed))
}

/// Kills every cell and goes back to generation 0. The options stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_clear(grid: *mut life_grid) -> life_status {
    guard(|| exclusive(grid)?.clear())
}

/// Reads a grid's rows and columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_size(
    grid: *const life_grid,
    m: *mut c_int,
    n: *mut c_int,
) -> life_status {
    guard(|| {
        let (whole, m, n) = (shared(grid)?.board.whole(), checked(m)?, checked(n)?);
        m.write(whole.m as c_int);
        n.write(whole.n as c_int);
        Ok(())
    })
}

/// Counts the live cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_population(
    grid: *const life_grid,
    population: *mut u64,
) -> life_status {
    answer(population, || Ok(shared(grid)?.board.population()))
}

/// Finds the smallest rectangle around the live cells: all zeroes if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_bounds(
    grid: *const life_grid,
    bounds: *mut life_rect,
) -> life_status {
    answer(bounds, || {
        let live = shared(grid)?.board.bounds();
        let [row, column, m, n] =
            [live.row, live.column, live.m, live.n].map(|value| value as c_int);
        Ok(life_rect { row, column, m, n })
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

/// Reads the options. The rule is spelled like "B36/S23"; that string belongs to the grid, and lasts
/// until its options are set or it is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_get_options(
    grid: *const life_grid,
    options: *mut life_options,
) -> life_status {
    answer(options, || {
        let life_grid { grid, rule } = &*checked(grid)?;
        let edges = if grid.board.game().wraps() { LIFE_EDGES_TORUS } else { LIFE_EDGES_DEAD };
        Ok(life_options { rule: rule.as_ptr().cast(), edges, threads: grid.thread_limit as c_int })
    })
}

/// Replaces all of the options; NULL restores the defaults. To change one, read them first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_options(
    grid: *mut life_grid,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let (game, thread_limit) = read_options(options)?;
        let held = &mut *checked(grid)?;
        held.grid.board.set_game(game);
        held.grid.thread_limit = thread_limit;
        held.spell_rule();
        Ok(())
    })
}
