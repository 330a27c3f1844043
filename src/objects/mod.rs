//! What a pattern is: when it settles, and into which objects.
//!
//! An open grid has *settled* when the whole of it repeats, in place or moved, or when it is *parts*
//! that each repeat alone and together evolve as they do apart. The code that guesses such parts may be
//! as bold as it likes, because it vouches for nothing. Every guess goes through one checker.
//!
//! - The proof: `stepper` runs a list of `cells`, and an `orbit` is such a list that came back. `check`
//!   shows that orbits never disturb each other, where `neighbours` says that they come near.
//!   `recurrence` shows that a whole pattern comes back.
//! - The guesses: `look` chooses when to look. `guess` cuts the cells, or their `envelope`, into
//!   `pieces`. A `survey` is one guess with its check, and `board` allows for edges. `split` cuts an
//!   orbit into its smallest objects.
//! - The answers: `catalogue` labels objects with an `apgcode`, chosen among their `symmetry`, and with
//!   `names`. `census` lists those of a grid's `contents`. `identify` gives the whole pattern an
//!   `identity`, and asks `growth` about guns and puffers. A `classifier` names the objects of one soup
//!   after another.

pub mod apgcode;
mod board;
mod catalogue;
mod cells;
mod census;
mod check;
mod classifier;
mod contents;
mod envelope;
mod growth;
mod guess;
mod identify;
mod identity;
mod look;
pub mod names;
mod neighbours;
mod orbit;
mod periods;
mod pieces;
mod recurrence;
mod sets;
mod split;
mod stepper;
mod survey;
mod symmetry;

pub use census::{Object, PlacedObject};
pub use identity::{Identity, Kind};
pub(crate) use {
    cells::LiveCell, cells::moved, cells::sort, classifier::Classifier, neighbours::Track,
    survey::Survey, survey::Verdict,
};
pub(crate) use {look::Advice, neighbours::NEAR, orbit::Orbits, orbit::Part};

use crate::error::Result;
use crate::grid::{Cycle, Grid, Progress, Transaction};
use core::ops::ControlFlow;
use look::Advisor;
use orbit::Velocity;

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
    /// each repeat, in place or moving, and never disturb each other. Then the period is the least common
    /// multiple of theirs, and the start is the pattern's lifespan.
    ///
    /// The grid is left at generation `start + period`, or where it was if that is later, or at the
    /// limit if that is sooner. `docs/objects.md` says which cycles are looked for.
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
        self.settle_advised(limit, progress, &mut |_, _| Advice::Usual)
    }

    /// The same, with an `advisor` if the grid is open. If that gives up, the grid is left anywhere.
    pub(crate) fn settle_advised(
        &mut self,
        limit: u64,
        progress: &mut Progress,
        advisor: Advisor,
    ) -> Result<Option<Cycle>> {
        let (began, end) = (self.generation(), self.generation().saturating_add(limit));
        HalfLimit::new(self).0.evolve(true, progress, |grid| {
            grid.last_shown = end;
            match grid.cycle() {
                Some(_) => {}
                None if grid.is_open() => {
                    let mut advice = Advice::Usual;
                    find_open_cycle(grid, end, &mut |generation, population| {
                        advice = advisor(generation, population);
                        advice
                    })?;
                    if advice == Advice::GiveUp {
                        return Ok(None);
                    }
                }
                None => grid.find_cycle(end)?,
            }
            let cycle = grid.cycle().filter(|cycle| cycle.start <= end);
            let stop = cycle.map_or(end, |cycle| cycle.start.saturating_add(cycle.period));
            grid.seek(stop.clamp(began, end)).map(|()| cycle)
        })
    }
}

/// Looks for an open grid's cycle, a little past generation `end`. The grid may be left anywhere.
fn find_open_cycle(grid: &mut Transaction, end: u64, advisor: Advisor) -> Result {
    let orbits = &mut Orbits::new(&grid.options().rule, grid.memory_limit() / 2);
    if let Some(settled) = look::find_advised(grid, orbits, end - grid.generation(), advisor)? {
        let (period, velocity) = settled.period(grid, orbits)?;
        if let Some(start) = settled.start(grid, orbits)? {
            grid.set_cycle(Cycle { period, start }, velocity.is_some_and(Velocity::is_zero));
        }
    }
    Ok(())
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
