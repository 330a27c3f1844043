//! Finding when an open grid has settled, and from which generation.
//!
//! A survey takes one generation at a time, so it costs far more than running does. It is tried
//! briefly whenever the population is what it was a common multiple of periods before, which catches
//! nearly every soup. It is tried for longer at each doubling of the time run, unless the
//! population is plainly growing. Those are only ways to choose the moment: the survey is the proof.

use super::kind::{Cell, Kinds, MOST_CELLS, cost, list_cells};
use super::least_common_multiple;
use super::survey::{Encounter, NEAR, Survey};
use crate::error::{Error, Result};
use crate::grid::{Cycle, Grid, Progress, Timeline};

/// In generations, as all these are. The periods of nearly all objects of soups divide it.
const COMMON_MULTIPLE: u64 = 240;
/// The longest brief survey, and the longest at the last try unless the limit is larger still.
const BRIEF: u64 = 32;
const LAST_TRY: u64 = 16_384;
/// Until then only the brief surveys are tried. Most soups have settled by that time.
const FIRST_LONG_TRY: u64 = 8192;
/// A survey may last for this part of the time that has been run.
const PART_OF_TIME: u64 = 32;
/// The most cells, over all its generations, that the last try looks at. That takes about a second.
const LAST_TRY_CELLS: u128 = 1 << 24;

/// What a survey has shown to be the end.
pub struct Settled {
    pub survey: Survey,
    encounters: Vec<Encounter>,
}

pub fn settle(grid: &mut Grid, end: u64, progress: &mut Progress) -> Result<Option<Cycle>> {
    let (began, mut cycle, mut in_place) =
        (grid.generation(), grid.cycle(), grid.known_period().is_some());
    let mut timeline = Timeline::new(grid, progress, end);
    if cycle.is_none() {
        let mut kinds = Kinds::new(timeline.grid())?;
        if let Some(settled) = find(&mut timeline, &mut kinds, end - began)? {
            let of_groups = || settled.survey.groups.iter().map(|group| &kinds.all[group.kind]);
            let period = of_groups()
                .try_fold(kinds.least_period, |all, kind| least_common_multiple(all, kind.period));
            in_place = of_groups().all(|kind| kind.motion == (0, 0));
            timeline.back_to_last_edit();
            let start = Past {
                timeline: &mut timeline,
                kinds: &mut kinds,
                settled: &settled,
                cells: Default::default(),
            }
            .start()?;
            let period = period.ok_or(Error::SizeOverflow)?;
            cycle = start.filter(|&start| start <= end).map(|start| Cycle { period, start });
        }
    }
    timeline.finish(began, cycle.map_or(end, |cycle| cycle.stop_between(began, end)))?;
    Ok(cycle.inspect(|&cycle| grid.set_cycle(cycle, in_place)))
}

/// Runs the grid until a survey shows it to have settled. It looks somewhat past the `limit`, since
/// spaceships take a while to get clear.
pub fn find(timeline: &mut Timeline, kinds: &mut Kinds, limit: u64) -> Result<Option<Settled>> {
    let horizon = limit.saturating_add(limit / 4).saturating_add(2 * COMMON_MULTIPLE);
    let mut doublings = (horizon / (PART_OF_TIME * BRIEF)).checked_ilog2().unwrap_or(0);
    // The population at the last look, and at the last four doublings.
    let (mut last, mut trend) = (timeline.grid().wide_population()?, [0; 4]);
    let mut elapsed = 0u64;
    loop {
        let leap =
            COMMON_MULTIPLE << (elapsed / (8 * COMMON_MULTIPLE)).checked_ilog2().unwrap_or(0);
        // Staying in step keeps the phases of common objects out of the trend.
        let to_doubling = (horizon >> doublings).saturating_sub(elapsed).min(leap);
        let leap = to_doubling.next_multiple_of(COMMON_MULTIPLE).min(u64::MAX - elapsed);
        timeline.advance(leap)?;
        elapsed += leap;
        let population = timeline.grid().wide_population()?;
        let mut longest = if population == last { BRIEF } else { 0 };
        let is_doubling = elapsed >= horizon >> doublings;
        if is_doubling {
            trend = [trend[1], trend[2], trend[3], population];
            let affordable = |cells: u128| (cells / population.max(1)).min(u64::MAX.into()) as u64;
            let usual = (elapsed / PART_OF_TIME).min(affordable(u128::from(elapsed) * 16));
            let last_try = limit.clamp(1024, LAST_TRY).min(affordable(LAST_TRY_CELLS));
            if !is_growing(trend) && (elapsed >= FIRST_LONG_TRY || doublings == 0) {
                longest = usual.max(if doublings == 0 { last_try } else { 0 }).max(BRIEF);
            }
        }
        if longest > 0 {
            if population > MOST_CELLS as u128 && population == last {
                return Err(Error::PatternTooLarge);
            }
            if let Some(settled) = try_surveys(timeline, kinds, longest)? {
                return Ok(Some(settled));
            }
        }
        match is_doubling {
            true if doublings == 0 => return Ok(None),
            true => doublings -= 1,
            false => {}
        }
        last = population;
    }
}

/// Whether the population is plainly growing, as under a gun or a puffer: each doubling of time has
/// added more cells than the last, or it is too large for its phases to explain its having doubled.
fn is_growing(trend: [u128; 4]) -> bool {
    let [a, b, c] = [1, 2, 3].map(|at| trend[at].saturating_sub(trend[at - 1]));
    let is_steady = a > 0 && b > a.saturating_add(a / 4) && c > b.saturating_add(b / 4);
    trend[0] > 0 && (is_steady || c > 0 && trend[3] / 2 > trend[0].max(1000))
}

/// Surveys the grid for ever longer, up to `longest`. It ends where it began.
pub fn try_surveys(
    timeline: &mut Timeline,
    kinds: &mut Kinds,
    longest: u64,
) -> Result<Option<Settled>> {
    timeline.set_bookmark();
    let mut generations = 4;
    loop {
        let survey = match timeline.unseen(|timeline| Survey::take(timeline, kinds, generations)) {
            Err(Error::PatternTooLarge) => None,
            survey => survey?,
        };
        timeline.back_to_bookmark();
        if let Some(survey) = survey {
            // If two groups may yet meet, watching for longer rarely helps as much as running on.
            match survey.past_encounters(kinds, timeline)? {
                Some(encounters) => return Ok(Some(Settled { survey, encounters })),
                None if generations >= BRIEF.max(survey.common_period(kinds)) => return Ok(None),
                None => {}
            }
        }
        if generations >= longest {
            return Ok(None);
        }
        generations = if 16 * generations > longest { longest } else { 8 * generations };
    }
}

/// A search backwards from a survey, for the first generation of which it is true.
pub struct Past<'a, 'b, 'c> {
    pub timeline: &'a mut Timeline<'b, 'c>,
    pub kinds: &'a mut Kinds,
    pub settled: &'a Settled,
    pub cells: [Vec<Cell>; 2],
}

impl Past<'_, '_, '_> {
    /// The first generation, from the timeline's present one on, from which the grid is just the
    /// survey's groups run backwards. None if that is past the last generation.
    pub fn start(&mut self) -> Result<Option<u64>> {
        let first = self.timeline.grid().generation();
        // Times are counted from the survey, so they are not positive.
        let mut low = -i128::from(self.settled.survey.generation.wrapping_sub(first));
        let zero = i128::from(first) - low;
        self.timeline.set_bookmark();
        let mut start = if self.agrees(low, low)? { low } else { self.first_agreement(&mut low)? };
        // Once the two agree they go on agreeing, unless groups come near enough to disturb each other.
        while let Some(disturbed) = self.disturbance(low, start)? {
            self.go_to(low, disturbed)?;
            self.timeline.set_bookmark();
            low = disturbed;
            start = self.first_agreement(&mut low)?;
        }
        Ok(u64::try_from(zero + start).ok())
    }

    /// A time of agreement that follows one without, after `low`, which is one without.
    /// The bookmark is at `low`, and moves up with it.
    fn first_agreement(&mut self, low: &mut i128) -> Result<i128> {
        for power in (0..=low.unsigned_abs().max(1).ilog2()).rev() {
            let next = *low + (1 << power);
            if next < 0 && !self.agrees(*low, next)? {
                self.timeline.set_bookmark();
                *low = next;
            }
        }
        Ok(*low + 1)
    }

    /// A time after `start` at which the grid and the groups differ again.
    fn disturbance(&mut self, low: i128, start: i128) -> Result<Option<i128>> {
        for Encounter { groups, when } in &self.settled.encounters {
            for time in (start.max(*when.start())..=(-1).min(*when.end())).rev() {
                for (group, cells) in groups.iter().zip(&mut self.cells) {
                    cells.clear();
                    self.kinds.draw(group.kind, group.place, time, cells)?;
                }
                let [some, others] = &self.cells;
                self.timeline.spend(cost(some) + cost(others))?;
                let is_near = |a: &Cell, b: &Cell| (a.0 - b.0).abs().max((a.1 - b.1).abs()) <= NEAR;
                if some.iter().any(|a| others.iter().any(|b| is_near(a, b)))
                    && !self.agrees(low, time + 1)?
                {
                    return Ok(Some(time + 1));
                }
            }
        }
        Ok(None)
    }

    fn go_to(&mut self, bookmark: i128, time: i128) -> Result {
        self.timeline.back_to_bookmark();
        self.timeline.unseen(|timeline| timeline.advance((time - bookmark) as u64))
    }

    /// Whether the grid is just the groups at `time`. It is left there.
    fn agrees(&mut self, bookmark: i128, time: i128) -> Result<bool> {
        self.go_to(bookmark, time)?;
        let [expected, found] = &mut self.cells;
        self.settled.survey.draw(self.kinds, time, expected)?;
        self.timeline.spend(cost(expected))?;
        if self.timeline.grid().wide_population()? != expected.len() as u128 {
            return Ok(false);
        }
        expected.sort_unstable();
        list_cells(self.timeline.grid(), found)?;
        Ok(expected == found)
    }
}
