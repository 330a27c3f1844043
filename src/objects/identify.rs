//! Finding what a whole pattern is.

use super::board::survey_board;
use super::catalogue::{self, MOST_NAMED_CELLS};
use super::cells::{CELL_COST, changes, cost, list_cells};
use super::growth;
use super::identity::{Identity, Kind};
use super::look::{self, Settled};
use super::orbit::{Orbits, Part, Patience, Velocity};
use super::periods::least_sum;
use super::split::split;
use super::survey::Survey;
use crate::engine::quadtree::Sample;
use crate::error::{Error, Result, require};
use crate::grid::{Cycle, Grid, Progress, Transaction};
use crate::sys::memory::{Map, collect, insert, push};
use crate::sys::pace::Spend;
use core::ops::ControlFlow;

/// The most cells of a small pattern. It is given the square of that in all its generations.
const SMALL: u64 = 512;

impl Grid {
    /// What the whole pattern is, or becomes within `limit` generations. The grid does not change.
    ///
    /// [`Self::default_settle_limit`] is a good limit. A gun or a puffer is observed until then.
    ///
    /// ```
    /// let found = life::Grid::parse("bo$2bo$3o!")?.identify(1000)?;
    /// assert_eq!(found.to_string(), "c/4 diagonal spaceship of period 4 (glider)");
    /// assert_eq!((found.motion, found.heat), (Some((1, 1)), Some(4.0)));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn identify(&self, limit: u64) -> Result<Identity> {
        self.identify_watched(limit, &mut Progress::none())
    }

    /// [`Self::identify`], with `progress` as for [`Self::run_with`]. It is shown a copy of the grid.
    pub fn identify_with(
        &self,
        limit: u64,
        mut progress: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<Identity> {
        self.identify_watched(limit, &mut Progress::new(&mut progress))
    }

    pub(crate) fn identify_watched(&self, limit: u64, progress: &mut Progress) -> Result<Identity> {
        let (spare, end) = (self.spare_limit(), self.generation().saturating_add(limit));
        let orbits = &mut Orbits::new(&self.options().rule, spare / 2);
        if let Some(found) = self.identify_small(orbits, &mut progress.showing(self))? {
            return Ok(found);
        }
        let mut copy = self.try_clone_watched(&mut progress.showing(self))?;
        copy.set_memory_limit(spare / 2);
        if self.is_open() {
            return copy.evolve(false, progress, |copy| identify_plane(copy, orbits, end));
        }
        match copy.settle_watched(limit, progress)? {
            Some(cycle) => copy.evolve(false, progress, |copy| identify_board(copy, orbits, cycle)),
            None => Ok(Identity::UNKNOWN),
        }
    }

    /// Most patterns that people ask about are small, and repeat as they are given. Running their
    /// cells one by one is over sooner than a copy of the grid is made.
    fn identify_small(&self, orbits: &mut Orbits, spend: Spend) -> Result<Option<Identity>> {
        if !self.is_open() || self.time() > 0 || self.wide_population()? > SMALL.into() {
            return Ok(None);
        }
        let cells = list_cells(self, orbits.spare_memory)?;
        let patience = Patience::around(&cells, SMALL * SMALL / (cells.len() as u64 + 1));
        let Some(whole) = orbits.find(&cells, self.generation(), patience, spend)? else {
            return Ok(None);
        };
        let mut found = repeating(orbits[whole].period(), Some(orbits[whole].velocity))?;
        found.measure(&collect(orbits[whole].samples())?)?;
        found.label(orbits, &[whole], spend)?;
        Ok(Some(Identity { start: self.generation(), ..found }))
    }
}

fn identify_plane(grid: &mut Transaction, orbits: &mut Orbits, end: u64) -> Result<Identity> {
    let limit = end - grid.generation();
    let is_known = grid.cycle().is_some_and(|cycle| cycle.start <= end);
    grid.last_shown = end;
    let Some(settled) = look::find(grid, orbits, if is_known { u64::MAX } else { limit })? else {
        return growth::observe(grid, orbits, end);
    };
    let (period, velocity) = settled.period(grid, orbits)?;
    let mut found = repeating(period, velocity)?;
    match &settled {
        Settled::Whole { samples, .. } => {
            found.measure(samples)?;
            let size: u128 = samples.iter().map(|sample| u128::from(sample.population)).sum();
            if size <= MOST_NAMED_CELLS as u128 {
                let (cells, generation) =
                    (list_cells(grid, orbits.spare_memory)?, grid.generation());
                let spend: Spend = &mut |work| grid.spend(work);
                let whole = orbits.find(&cells, generation, Patience::until(period), spend)?;
                found.label(orbits, whole.as_slice(), spend)?;
            }
        }
        Settled::Parts(survey) => found.add_up(orbits, survey, &mut |work| grid.spend(work))?,
    }
    let start = settled.start(grid, orbits)?.filter(|&start| start <= end);
    Ok(start.map_or(Identity::UNKNOWN, |start| Identity { start, ..found }))
}

/// The board is somewhere in its `cycle`.
fn identify_board(grid: &mut Transaction, orbits: &mut Orbits, cycle: Cycle) -> Result<Identity> {
    let in_place = Some(Velocity::ZERO);
    let (survey, unnamed) = survey_board(grid, orbits, cycle.period)?;
    let mut found = repeating(cycle.period, in_place)?;
    if unnamed.is_empty() {
        let spend: Spend = &mut |work| grid.spend(work);
        // A spaceship on a torus is a spaceship, though the board is back in the end.
        if survey.velocity(orbits) != in_place {
            found = repeating(survey.period(orbits, spend)?, survey.velocity(orbits))?;
        }
        found.add_up(orbits, &survey, spend)?;
    } else {
        let (mut samples, mut cells) = (Vec::new(), list_cells(grid, orbits.spare_memory)?);
        for _ in 0..cycle.period {
            grid.advance(1).and_then(|()| grid.spend(cost(&cells)))?;
            let next = list_cells(grid, orbits.spare_memory)?;
            let changes = changes(&cells, &next, (0, 0));
            push(&mut samples, Sample { population: cells.len() as u64, changes })?;
            cells = next;
        }
        found.measure(&samples)?;
    }
    Ok(Identity { start: cycle.start, ..found })
}

/// A pattern that has settled, with one `velocity` or several.
fn repeating(period: u64, velocity: Option<Velocity>) -> Result<Identity> {
    let motion = velocity.map(|velocity| velocity.after(period)).transpose()?;
    let kind = match motion {
        None => Kind::Mixed,
        Some((0, 0)) if period == 1 => Kind::StillLife,
        Some((0, 0)) => Kind::Oscillator,
        Some(_) => Kind::Spaceship,
    };
    Ok(Identity { kind, period, motion, ..Identity::UNKNOWN })
}

impl Identity {
    /// Fills in the population and heat from a period's `samples`.
    fn measure(&mut self, samples: &[Sample]) -> Result {
        let populations = samples.iter().map(|sample| sample.population);
        let (least, greatest) = (populations.clone().min(), populations.max());
        require(greatest != Some(u64::MAX), Error::SizeOverflow)?;
        let changes: f64 = samples.iter().map(|sample| sample.changes as f64).sum();
        self.set_figures(least.unwrap_or(0), greatest.unwrap_or(0), changes / samples.len() as f64);
        Ok(())
    }

    fn set_figures(&mut self, least: u64, greatest: u64, heat: f64) {
        (self.population, self.heat) = (Some((least, greatest)), Some(heat));
        if greatest == 0 {
            self.kind = Kind::Empty;
        }
    }

    /// Fills in the population, heat and label from the parts of a `survey`.
    fn add_up(&mut self, orbits: &mut Orbits, survey: &Survey, spend: Spend) -> Result {
        let clusters = catalogue::clusters(orbits, survey, spend)?;
        let counts = orbits.counts(&clusters)?;
        // For each period, the population and the changes of all the clusters that have it.
        let mut totals: Map<u64, (Vec<i64>, u64)> = Map::default();
        for (orbit, count) in orbits.all.iter().zip(counts).filter(|&(_, count)| count > 0) {
            let zeroes = || collect(orbit.phases.iter().map(|_| 0)).map(|zeroes| (zeroes, 0));
            let (mut populations, mut changed) =
                totals.remove(&orbit.period()).map_or_else(zeroes, Ok)?;
            for (total, Sample { population, changes }) in
                populations.iter_mut().zip(orbit.samples())
            {
                *total += (count * population) as i64;
                changed += count * changes;
                spend(CELL_COST * population)?;
            }
            insert(&mut totals, orbit.period(), (populations, changed))?;
        }
        let mut totals = collect(totals)?;
        // A fixed order, so that rounding gives the same heat every time.
        totals.sort_unstable_by_key(|total| total.0);
        let heat =
            totals.iter().fold(0.0, |heat, (period, total)| heat + total.1 as f64 / *period as f64);
        let mut extreme = |sign: i64| {
            let mut series = Vec::new();
            for (_, (populations, _)) in &totals {
                push(
                    &mut series,
                    collect(populations.iter().map(|population| sign * population))?,
                )?;
            }
            least_sum(series, spend).map(i64::unsigned_abs)
        };
        self.set_figures(extreme(1)?, extreme(-1)?, heat);
        self.label(orbits, &clusters, spend)
    }

    /// Fills in the apgcode and name, if the `clusters` are one object.
    fn label(&mut self, orbits: &Orbits, clusters: &[Part], spend: Spend) -> Result {
        if let [object] = *clusters
            && split(orbits, object, spend)?.len() == 1
            && let Some(label) =
                catalogue::labels(orbits, &[object], spend)?.swap_remove(object.orbit)
        {
            (self.apgcode, self.name) = (Some(label.apgcode), label.name);
        }
        Ok(())
    }
}
