//! Moving a grid through time.

use super::{Grid, Progress, Transaction};
use crate::arrays;
use crate::error::{Error, Result, require};
use core::ops::ControlFlow;
use core::time::Duration;

/// A rewind keeps a checkpoint at the last multiple of each of these generations before its target.
/// So going back a little further, as a viewer does again and again, seldom starts from the last edit.
const CHECKPOINT_SPACINGS: [u64; 3] = [1 << 15, 1 << 10, 1 << 5];

impl Grid {
    /// Advances by any number of generations.
    ///
    /// If an open grid's pattern outgrows its memory limit or the range of coordinates, the call
    /// fails and the grid is as it was.
    pub fn run(&mut self, generations: u64) -> Result {
        self.run_watched(generations, &mut Progress::none())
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
        self.run_watched(generations, &mut Progress::new(&mut progress))
    }

    /// [`Self::run`] that returns after about so much `time`, at whichever generation it has reached.
    /// Work on an unfinished step is kept for the next call.
    ///
    /// ```
    /// let mut grid = life::Grid::parse("bo$3bo$2o2b3o!")?;
    /// while grid.generation() < 5206 {
    ///     grid.run_for(5206 - grid.generation(), core::time::Duration::from_millis(1))?;
    /// }
    /// assert_eq!(grid.population()?, 633);
    /// grid.rewind(0)?;
    /// assert_eq!(grid.population()?, 7);
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn run_for(&mut self, generations: u64, time: Duration) -> Result {
        let mut progress = Progress::none();
        progress.pace.set_deadline(time);
        self.run_watched(generations, &mut progress)
    }

    pub(crate) fn run_watched(&mut self, generations: u64, progress: &mut Progress) -> Result {
        self.generation.checked_add(generations).ok_or(Error::GenerationOverflow)?;
        self.evolve(false, progress, |grid| grid.advance(generations))
    }

    /// Goes back to any `generation` since the last edit, by running again from an earlier one.
    pub fn rewind(&mut self, generation: u64) -> Result {
        self.rewind_watched(generation, &mut Progress::none())
    }

    pub(crate) fn rewind_watched(&mut self, generation: u64, progress: &mut Progress) -> Result {
        require((self.history.edited..=self.generation).contains(&generation), Error::NotInPast)?;
        // Checkpoints could be what makes a later run pass a memory limit.
        let keeps_checkpoints = generation < self.generation && self.spare_limit() == 0;
        self.evolve(true, progress, |grid| {
            grid.hide()?;
            for (index, spacing) in CHECKPOINT_SPACINGS.into_iter().enumerate() {
                let at = generation - generation % spacing;
                let is_covered =
                    grid.held().any(|held| (at..=generation).contains(&held.generation));
                if keeps_checkpoints && !is_covered {
                    grid.seek(at)?;
                    grid.grid.history.checkpoints[index] = None;
                    grid.grid.history.checkpoints[index] = grid.moment().ok();
                }
            }
            grid.seek(generation)
        })
    }

    /// Runs one generation fewer than there are `populations`, and fills those in. The first is the
    /// grid's as it is.
    pub fn trace(&mut self, populations: &mut [u64]) -> Result {
        self.trace_watched(populations, &mut Progress::none())
    }

    pub(crate) fn trace_watched(
        &mut self,
        populations: &mut [u64],
        progress: &mut Progress,
    ) -> Result {
        let last = populations.len().checked_sub(1).ok_or(Error::WrongLength)?;
        self.generation.checked_add(last as u64).ok_or(Error::GenerationOverflow)?;
        self.evolve(false, progress, |grid| {
            for done in 0..=last {
                populations[done] = grid.population()?;
                let period = grid.history.detector.period_behind(grid.time());
                if let Some(period) = period.filter(|&period| period <= done as u64) {
                    arrays::repeat(populations, done + 1, period as usize);
                    return grid.advance((last - done) as u64);
                }
                grid.advance((done < last).into())?;
            }
            Ok(())
        })
    }

    /// A multiple of the period, once running has shown the whole grid to repeat in place.
    ///
    /// A board shows that within about three periods and a thousand generations. It is looked at less
    /// often while nearly all of it keeps changing and each call runs 40 generations or more. An open
    /// grid is compared only as each call ends, and now and then in a slow one.
    pub fn known_period(&self) -> Option<u64> {
        self.history.detector.period_at(self.time())
    }
}

impl Transaction<'_, '_> {
    /// Goes to any `generation` since the last edit, by the shortest way that is known.
    pub fn seek(&mut self, generation: u64) -> Result {
        let (edited, now) = (self.history.edited, self.time());
        let target = generation - edited;
        let way_from = |time: u64| target.checked_sub(time);
        let ways = self.held().filter_map(|moment| {
            way_from(moment.generation.wrapping_sub(edited)).map(|way| (way, moment))
        });
        let (way, moment) = ways.min_by_key(|way| way.0).ok_or(Error::Internal)?;
        // An earlier generation of a cycle comes round again.
        let period = self.history.detector.period_at(target).filter(|_| target < now);
        let round = period.map(|period| (period - (now - target) % period) % period);
        match (way_from(now), round) {
            (Some(onward), _) if onward <= way => self.advance(onward),
            (_, Some(round)) if round < way => {
                self.hide()?;
                self.advance(round).map(|()| self.grid.generation = generation)
            }
            _ => self.go_to(&moment).and_then(|()| self.advance(way)),
        }
    }
}
