//! Running a grid, and finding when it settles.

use super::handle::{changing, exclusive, life_grid, life_progress, shared};
use super::status::life_status;
use super::{answer, guard, items_mut};
use crate::sys::pace;
use core::ffi::c_void;

/// A `limit` for life_grid_settle() that suits an open grid, if you have no other in mind.
pub const LIFE_OPEN_SETTLE_LIMIT: u64 = 250_000;
const _: () = assert!(LIFE_OPEN_SETTLE_LIMIT == crate::objects::OPEN_SETTLE_LIMIT);

/// What life_grid_settle() found.
#[repr(C)]
pub struct life_cycle {
    /// The smallest period: 1 for a still or empty grid. 0 if it has not settled.
    pub period: u64,
    /// The first generation, since the last edit, that is part of the cycle. 0 if it has not settled.
    pub start: u64,
}

/// Sets the callback of every call on this grid that can take long. NULL: none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_set_progress(
    grid: *mut life_grid,
    callback: life_progress,
    user: *mut c_void,
) -> life_status {
    guard(|| {
        exclusive(grid).and(life_grid::get(grid)).map(|handle| handle.set_progress(callback, user))
    })
}

/// Advances a grid by any number of generations.
///
/// If an open grid's pattern outgrows its memory limit or the range of coordinates, the call says so
/// and the grid is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_run(grid: *mut life_grid, generations: u64) -> life_status {
    guard(|| changing(grid, |grid, progress| grid.run_watched(generations, progress)))
}

/// life_grid_run() that returns LIFE_OK after about so many `seconds`, at whichever generation it has
/// reached. Work on an unfinished step is kept for the next call, so calling again always gets on.
///
/// It is late if one generation of a board takes longer, and now and then while an open grid collects
/// its garbage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_run_for(
    grid: *mut life_grid,
    generations: u64,
    seconds: f64,
) -> life_status {
    guard(|| {
        changing(grid, |grid, progress| {
            progress.pace.set_deadline(pace::duration(seconds)?);
            grid.run_watched(generations, progress)
        })
    })
}

/// Goes back to any generation since the last edit. That is no edit, so what is known of the grid's
/// future still holds. If it is interrupted, the grid is as it was.
///
/// It runs again from the last edit, or from one of up to three checkpoints that earlier rewinds have
/// left. So stepping backwards costs about 50 generations a call. On a board, it borrows a bit a cell,
/// and each checkpoint keeps one until the next edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_rewind(grid: *mut life_grid, generation: u64) -> life_status {
    guard(|| changing(grid, |grid, progress| grid.rewind_watched(generation, progress)))
}

/// life_grid_run() that also fills `generations + 1` populations, the first being the grid's as it
/// is. If it fails, some may have been filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_trace(
    grid: *mut life_grid,
    generations: usize,
    populations: *mut u64,
) -> life_status {
    guard(|| {
        changing(grid, |grid, progress| {
            grid.trace_watched(items_mut(populations, generations.saturating_add(1))?, progress)
        })
    })
}

/// Runs a grid until it has settled, but for `limit` generations at most.
///
/// This answers "is it finished?" (`period` is not 0) and "how long did it live?" (`start`). Both
/// are exact, even if earlier calls ran the grid past `start`: the call goes over the grid's past
/// again, from its last edit. The grid is left at generation `start + period`, or where it was if
/// that is later, or at the limit if that is sooner. Reaching the limit is no error, and the limit
/// is never past generation UINT64_MAX.
///
/// A board has settled when it first repeats. That is always found if it has begun by the limit and
/// its period is at most `limit`. The call borrows up to 4 more bits a cell.
///
/// An open grid has settled when it is a set of objects that each repeat, in place or moving, and that
/// evolve together as they do apart, for ever. `period` is the least common multiple of theirs, and
/// `start` is the pattern's lifespan. Guns and puffers never settle, so give a limit, such as
/// LIFE_OPEN_SETTLE_LIMIT. docs/objects.md says which periods and sizes are looked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_settle(
    grid: *mut life_grid,
    limit: u64,
    cycle: *mut life_cycle,
) -> life_status {
    answer(cycle, || {
        let found = changing(grid, |grid, progress| grid.settle_watched(limit, progress))?;
        let (period, start) = found.map_or((0, 0), |found| (found.period, found.start));
        Ok(life_cycle { period, start })
    })
}

/// Reads a multiple of the period if running has shown the whole grid to repeat in place, and 0
/// until then.
///
/// A board shows that within about three periods and a thousand generations. It is looked at less
/// often while nearly all of it keeps changing and each call runs 40 generations or more. An open
/// grid is compared only as each call ends, and now and then in a slow one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_known_period(
    grid: *const life_grid,
    multiple: *mut u64,
) -> life_status {
    answer(multiple, || Ok(shared(grid)?.known_period().unwrap_or(0)))
}
