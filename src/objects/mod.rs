//! What a pattern becomes: when it settles, and into which objects.
//!
//! An open grid has *settled* when it is a set of objects that each repeat, in place or moving, and
//! of which no two can ever meet. That is shown, not guessed, in three steps:
//!
//! - `survey` watches the grid for a while, and groups the cells by their `envelope`. Each
//!   group must repeat when it is run alone, as a `kind`, and no two may be on course to meet.
//! - `search` chooses when to survey, and then finds the generation from which the grid was so.
//! - `census` lists the objects. `split` cuts the groups into the smallest, and `apgcode` names them.

pub mod apgcode;
mod census;
mod envelope;
mod kind;
mod search;
mod split;
mod survey;

pub use census::Object;

use crate::error::Result;
use crate::grid::{Cycle, Grid, Progress};
use core::ops::ControlFlow;

/// See [`Grid::default_settle_limit`].
pub const OPEN_SETTLE_LIMIT: u64 = 250_000;

impl Grid {
    /// The limit of [`Self::settle`] that suits this grid if the caller has no other in mind: none
    /// for a board, which must repeat in the end, and 250,000 generations for an open grid.
    pub fn default_settle_limit(&self) -> u64 {
        if self.is_open() { OPEN_SETTLE_LIMIT } else { u64::MAX }
    }

    /// Runs until the grid has settled, but for `limit` generations at most. None if it has not.
    ///
    /// A board has settled when it first repeats. An open grid has when it is a set of objects that
    /// each repeat, in place or moving, and can never meet. Then the period is the least common
    /// multiple of theirs, and the start is the pattern's lifespan.
    ///
    /// The grid is left at generation `start + period`, or where it was if that is later, or at the
    /// limit if that is sooner. `life_grid_settle` in `life.h` says which cycles are sure to be found.
    ///
    /// ```
    /// let mut acorn = life::Grid::parse("bo$3bo$2o2b3o!")?;
    /// assert_eq!(acorn.settle(10_000)?, Some(life::Cycle { period: 4, start: 5206 }));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn settle(&mut self, limit: u64) -> Result<Option<Cycle>> {
        self.settle_watched(limit, &mut Progress::none())
    }

    /// [`Self::settle`], with `progress` as for [`Self::run_with`].
    pub fn settle_with(
        &mut self,
        limit: u64,
        mut progress: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<Option<Cycle>> {
        self.settle_watched(limit, &mut Progress::new(&mut progress))
    }

    pub(crate) fn settle_watched(
        &mut self,
        limit: u64,
        progress: &mut Progress,
    ) -> Result<Option<Cycle>> {
        let (began, end) = (self.generation(), self.generation().saturating_add(limit));
        HalfLimit::new(self).0.evolve(true, progress, |grid| {
            grid.last_shown = end;
            match grid.cycle() {
                Some(_) => {}
                None if grid.is_open() => search::find_cycle(grid, end)?,
                None => grid.find_cycle(end)?,
            }
            let cycle = grid.cycle().filter(|cycle| cycle.start <= end);
            let stop = cycle.map_or(end, |cycle| cycle.start.saturating_add(cycle.period));
            grid.seek(stop.clamp(began, end)).map(|()| cycle)
        })
    }
}

/// Holds an open grid to half of its memory limit, which leaves the rest for the objects. The whole
/// limit comes back even if the callback panics.
struct HalfLimit<'a>(&'a mut Grid);

impl<'a> HalfLimit<'a> {
    fn new(grid: &'a mut Grid) -> Self {
        let half = grid.memory_limit().div_ceil(2);
        grid.engine.set_memory_limit(half);
        Self(grid)
    }
}

impl Drop for HalfLimit<'_> {
    fn drop(&mut self) {
        self.0.set_memory_limit(self.0.memory_limit());
    }
}

fn least_common_multiple(a: u64, b: u64) -> Option<u64> {
    let (mut divisor, mut rest) = (a, b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).checked_mul(b)
}
