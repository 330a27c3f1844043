//! Advancing a grid, and asking the caller now and then whether to go on.

use super::{Engine, Grid};
use crate::arrays;
use crate::error::{Error, Result, require};
use crate::plane::{Kept, Run};
use crate::sys::pace::Pace;
use core::ops::ControlFlow;

/// The generations after which an open grid takes a new recent one to compare with.
const RECENT: u64 = 512;

pub type Callback<'a> = &'a mut dyn FnMut(&Grid) -> ControlFlow<()>;

/// The caller's progress callback, if there is one, and when to call it.
pub struct Progress<'a> {
    pub pace: Pace,
    callback: Option<Callback<'a>>,
}

impl<'a> Progress<'a> {
    #[inline]
    pub fn new(callback: Option<Callback<'a>>) -> Self {
        Self { pace: Pace::new(callback.is_some()), callback }
    }

    /// Fails if it is time to ask, and the answer is to stop.
    #[inline]
    pub fn check(&mut self, grid: &Grid) -> Result {
        if self.pace.is_due() { self.ask(grid) } else { Ok(()) }
    }

    fn ask(&mut self, grid: &Grid) -> Result {
        require(
            self.callback.as_mut().is_none_or(|callback| callback(grid).is_continue()),
            Error::Interrupted,
        )
    }
}

impl Grid {
    /// Advances by any number of generations.
    ///
    /// If an open grid's pattern outgrows its memory limit or the range of coordinates, the call
    /// fails and the grid is as it was.
    pub fn run(&mut self, generations: u64) -> Result {
        self.run_watched(generations, &mut Progress::new(None))
    }

    /// [`Self::run`], calling `progress` about every 50 ms. If that breaks, the call fails with
    /// [`Error::Interrupted`] and leaves the generation that `progress` was shown.
    ///
    /// ```
    /// use core::ops::ControlFlow;
    ///
    /// let mut grid = life::Grid::parse("x = 2, y = 2, rule = Seeds\n2o$o!")?;
    /// let stopped = grid.run_with(u64::MAX, |_| ControlFlow::Break(()));
    /// assert_eq!(stopped, Err(life::Error::Interrupted));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn run_with(
        &mut self,
        generations: u64,
        mut progress: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result {
        self.run_watched(generations, &mut Progress::new(Some(&mut progress)))
    }

    pub(crate) fn run_watched(&mut self, generations: u64, progress: &mut Progress) -> Result {
        self.generation.checked_add(generations).ok_or(Error::GenerationOverflow)?;
        self.all_or_nothing(|grid| grid.advance(generations, progress))
    }

    /// Runs one generation fewer than there are `populations`, and fills those in. The first is the
    /// grid's as it is.
    pub fn trace(&mut self, populations: &mut [u64]) -> Result {
        self.trace_watched(populations, &mut Progress::new(None))
    }

    pub(crate) fn trace_watched(
        &mut self,
        populations: &mut [u64],
        progress: &mut Progress,
    ) -> Result {
        let last = populations.len().checked_sub(1).ok_or(Error::WrongLength)?;
        self.generation.checked_add(last as u64).ok_or(Error::GenerationOverflow)?;
        self.all_or_nothing(|grid| {
            for done in 0..=last {
                populations[done] = grid.population()?;
                if let Some(period) = grid.known_period().filter(|&period| period <= done as u64) {
                    arrays::repeat(populations, done + 1, period as usize);
                    return grid.advance((last - done) as u64, progress);
                }
                grid.advance((done < last).into(), progress)?;
            }
            Ok(())
        })
    }

    /// A multiple of the period, once running has shown the whole grid to repeat in place.
    ///
    /// A board shows that within about three periods and a thousand generations. It is looked at less
    /// often while nearly all of it keeps changing and each call runs 40 generations or more. An open
    /// grid is compared only as each call ends.
    pub fn known_period(&self) -> Option<u64> {
        match &self.engine {
            Engine::Board(board) => board.known_period(),
            Engine::Plane(_) => self.history.known_period,
        }
    }

    /// Does `work`, and puts an open grid back if that fails for any reason but an interruption.
    pub(crate) fn all_or_nothing<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if let Engine::Board(board) = &mut self.engine {
            if board.is_edited() {
                board.absorb_edits();
                self.forget_history();
            }
            return work(self);
        }
        let generation = self.generation;
        self.keep(Kept::Now, Kept::Before);
        let outcome = work(self);
        if outcome.as_ref().is_err_and(|&error| error != Error::Interrupted) {
            self.generation = generation;
            self.keep(Kept::Before, Kept::Now);
        }
        if let Some(plane) = self.plane_mut() {
            [Kept::Before, Kept::Bookmark, Kept::Shown, Kept::Hidden]
                .into_iter()
                .for_each(|kept| plane.forget(kept));
        }
        self.look_for_return();
        outcome
    }

    pub(super) fn advance(&mut self, generations: u64, progress: &mut Progress) -> Result {
        self.advance_asking(generations, progress, &mut |grid, progress| progress.ask(grid))
    }

    fn advance_asking(
        &mut self,
        generations: u64,
        progress: &mut Progress,
        ask: &mut dyn FnMut(&mut Self, &mut Progress) -> Result,
    ) -> Result {
        let mut plan =
            self.plan.for_call(generations, self.generation.wrapping_sub(self.history.edited));
        let (mut run, mut left) = (Run::new(generations), generations);
        let range = self.range().moved(self.plane_offset());
        while left > 0 {
            let pace = &mut progress.pace;
            let done = match &mut self.engine {
                Engine::Board(board) => board.advance(left, &mut plan, pace),
                Engine::Plane(plane) => {
                    plane.advance(&mut run, left, self.generation, range, pace)?
                }
            };
            // A search may look past the last generation, where only odd and even matter.
            (self.generation, left) = (self.generation.wrapping_add(done), left - done);
            if pace.is_due() {
                ask(self, progress)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, from: Kept, to: Kept) {
        self.plane_mut().into_iter().for_each(|plane| plane.copy(from, to));
    }

    /// Compares an open grid with two earlier generations: one that is never old, to notice a short
    /// period soon, and one that is kept ever longer, to notice any.
    fn look_for_return(&mut self) {
        let (Engine::Plane(plane), history) = (&mut self.engine, &mut self.history) else { return };
        let distant_stay = (history.distant - history.edited).max(RECENT);
        for (kept, then, stay) in [
            (Kept::Distant, &mut history.distant, distant_stay),
            (Kept::Recent, &mut history.recent, RECENT),
        ] {
            let since = self.generation.saturating_sub(*then);
            let in_phase = self.options.rule.background(since) == self.options.rule.background(0);
            if since > 0 && in_phase && plane.is_same_as(kept) {
                history.known_period.get_or_insert(since);
            }
            if since >= stay {
                plane.copy(Kept::Now, kept);
                *then = self.generation;
            }
        }
    }
}

/// A grid that is moved back and forth in time, while its caller sees it only go forward, and no
/// further than a limit. Only an open grid can go back. This must be used in an `all_or_nothing`.
pub struct Timeline<'a, 'b> {
    grid: &'a mut Grid,
    progress: &'a mut Progress<'b>,
    /// The generation that the caller is shown, and the last that it may be.
    shown: u64,
    last_shown: u64,
    bookmark: u64,
}

impl<'a, 'b> Timeline<'a, 'b> {
    pub fn new(grid: &'a mut Grid, progress: &'a mut Progress<'b>, last_shown: u64) -> Self {
        grid.keep(Kept::Now, Kept::Shown);
        Self { shown: grid.generation, bookmark: grid.generation, last_shown, grid, progress }
    }

    pub fn grid(&self) -> &Grid {
        self.grid
    }

    pub fn advance(&mut self, generations: u64) -> Result {
        let (shown, before) = (self.shown, self.grid.generation);
        self.grid.advance_asking(generations, self.progress, &mut |grid, progress| {
            show(grid, shown, progress)
        })?;
        if before
            .checked_add(generations)
            .is_some_and(|now| before >= shown && now > shown && now <= self.last_shown)
        {
            self.shown = self.grid.generation;
            self.grid.keep(Kept::Now, Kept::Shown);
        }
        Ok(())
    }

    /// Does `work` without showing the caller any of the generations that it reaches.
    pub fn unseen<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let last_shown = core::mem::replace(&mut self.last_shown, self.shown);
        let outcome = work(self);
        self.last_shown = last_shown;
        outcome
    }

    /// Counts work that was done on the side, and asks the caller if it is time to.
    pub fn spend(&mut self, word_steps: u64) -> Result {
        self.progress.pace.spend(word_steps);
        if self.progress.pace.is_due() {
            show(self.grid, self.shown, self.progress)
        } else {
            Ok(())
        }
    }

    pub fn set_bookmark(&mut self) {
        self.bookmark = self.grid.generation;
        self.grid.keep(Kept::Now, Kept::Bookmark);
    }

    pub fn back_to_bookmark(&mut self) {
        self.back_to(Kept::Bookmark, self.bookmark);
    }

    pub fn back_to_shown(&mut self) {
        self.back_to(Kept::Shown, self.shown);
    }

    pub fn back_to_last_edit(&mut self) {
        self.back_to(Kept::Origin, self.grid.history.edited);
    }

    /// Leaves the grid at `generation`. That may be no earlier than `began`, where the call began.
    pub fn finish(mut self, began: u64, generation: u64) -> Result {
        match generation {
            _ if generation >= self.shown => self.back_to_shown(),
            _ if (began..=generation).contains(&self.bookmark) => self.back_to_bookmark(),
            _ => self.back_to(Kept::Before, began),
        }
        self.advance(generation - self.grid.generation)
    }

    fn back_to(&mut self, kept: Kept, generation: u64) {
        self.grid.keep(kept, Kept::Now);
        self.grid.generation = generation;
    }
}

/// Asks the caller, with the grid at the generation that is `shown`. It stays there if told to stop.
fn show(grid: &mut Grid, shown: u64, progress: &mut Progress) -> Result {
    if !grid.is_open() {
        return progress.ask(grid);
    }
    let hidden = core::mem::replace(&mut grid.generation, shown);
    grid.keep(Kept::Now, Kept::Hidden);
    grid.keep(Kept::Shown, Kept::Now);
    progress.ask(grid)?;
    grid.keep(Kept::Hidden, Kept::Now);
    grid.generation = hidden;
    Ok(())
}
