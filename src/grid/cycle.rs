//! Exactly when a grid first repeats in place, and with what period.

use super::{Cycle, Grid, Moment, Transaction};
use crate::cells::block::Corner;
use crate::engine::cycle::Repeat;
use crate::engine::quadtree::{FORECAST, Sample};
use crate::error::{Error, Result};

/// Binary search for the first of `count` generations that matches. The one before them is known not
/// to, and the last is known to. Returns its number, from 1.
///
/// `matches(skip)` tests the generation that is `skip` after the last one that did not match.
pub fn first_match(count: u64, mut matches: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    let mut low = 0;
    // Powers of two are the quickest steps for HashLife.
    for skip in (0..=count.max(1).ilog2()).rev().map(|power| 1 << power) {
        if skip < count - low && !matches(skip)? {
            low += skip;
        }
    }
    Ok(low + 1)
}

impl Grid {
    /// What `settle` has found since the last edit. The grid may have been rewound to before it.
    pub(crate) fn cycle(&self) -> Option<Cycle> {
        self.history.cycle
    }

    /// Notes what was found. `in_place` says that no part of the pattern moves.
    pub(crate) fn set_cycle(&mut self, cycle: Cycle, in_place: bool) {
        self.history.cycle = Some(cycle);
        if in_place {
            let from = cycle.start - self.history.edited;
            self.history.detector.found(Repeat { period: cycle.period, from });
        }
    }
}

impl Transaction<'_, '_> {
    /// The grid as the last edit left it.
    pub fn last_edit(&self) -> Result<Moment> {
        self.history.moments().next().ok_or(Error::Internal)
    }

    /// As [`Grid::set_cycle`].
    pub fn set_cycle(&mut self, cycle: Cycle, in_place: bool) {
        self.grid.set_cycle(cycle, in_place);
    }

    /// Looks for a cycle in place that has begun by generation `end`. The grid may be left anywhere.
    pub fn find_cycle(&mut self, end: u64) -> Result {
        let (limit, mut plan) = (end - self.generation, self.plan);
        while self.generation < end && self.known_period().is_none() {
            self.advance_some(end - self.generation, &mut plan)?;
            self.spend(0)?;
        }
        let Some(period) = self.first_return(self.known_period().unwrap_or(limit))? else {
            return Ok(());
        };
        let known = self.history.detector.repeat().map_or(u64::MAX, |repeat| repeat.from);
        let from = known.min(self.time() - period);
        self.grid.history.detector.found(Repeat { period, from });
        let start = self.history.edited + self.lead_in((period, (0, 0)), from)?;
        self.set_cycle(Cycle { period, start }, true);
        Ok(())
    }

    /// The generations after which the present cells first return, if that is `longest` or fewer.
    fn first_return(&mut self, longest: u64) -> Result<Option<u64>> {
        let first = self.hide()?;
        for period in 1..=longest {
            self.advance(1)?;
            if self.engine.matches(&first.snapshot)? {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }

    /// The generations from the last edit to the first that returns after `period`, moved by `motion`.
    /// That is known to be at `most` so many.
    pub fn lead_in(&mut self, (period, motion): (u64, Corner), most: u64) -> Result<u64> {
        if most == 0 {
            return Ok(0);
        }
        let mut behind = self.last_edit()?;
        self.go_on_from(&behind, period)?;
        if self.is_moved(&behind, motion)? {
            return Ok(0);
        }
        let mut ahead = self.moment()?;
        first_match(most, |skip| {
            self.go_on_from(&behind, skip)?;
            let probe = self.moment()?;
            self.go_on_from(&ahead, skip)?;
            let returns = self.is_moved(&probe, motion)?;
            if !returns {
                behind = probe;
                ahead = self.moment()?;
            }
            Ok(returns)
        })
    }

    /// Whether the cells are those of a `moment`, moved by `motion`. Only an open grid's can move.
    pub fn is_moved(&self, moment: &Moment, motion: Corner) -> Result<bool> {
        match (self.tree(), self.engine.tree(Some(&moment.snapshot))) {
            (Some(now), Some(then)) if motion != (0, 0) => {
                now.has_same_cells(then.moved(motion), &mut |_| Ok(()))
            }
            _ => self.engine.matches(&moment.snapshot),
        }
    }

    /// The population and heat of an open grid, now and in the next generations.
    pub fn forecast(&mut self) -> Result<[Sample; FORECAST]> {
        let (generation, mut threads) = (self.generation, self.plan.threads);
        let samples =
            self.grid.quadtree()?.forecast(generation, &mut threads, &mut self.progress.pace)?;
        self.spend(0).map(|()| samples)
    }

    /// Goes to a `moment` and runs on from it, all of which is hidden.
    pub fn go_on_from(&mut self, moment: &Moment, generations: u64) -> Result {
        self.go_to(moment)?;
        self.hide()?;
        self.advance(generations)
    }
}
