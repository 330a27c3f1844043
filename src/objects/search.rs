//! Finding when an open grid has settled, and from which generation.
//!
//! A survey takes one generation at a time, so it costs far more than running does. It is tried
//! briefly whenever the population is what it was a common multiple of periods before, which catches
//! nearly every soup. It is tried for longer at each doubling of the time run, unless the
//! population is plainly growing. Those are only ways to choose the moment: the survey is the proof.

use super::kind::{Kinds, LiveCell, MOST_LISTED_CELLS, cost, list_cells};
use super::least_common_multiple;
use super::survey::{Encounter, NEAR, Survey};
use crate::error::{Error, Result};
use crate::grid::{Cycle, Moment, Transaction, first_match};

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

/// Looks for the open grid's cycle, a little past generation `end`. The grid may be left anywhere.
pub fn find_cycle(grid: &mut Transaction, end: u64) -> Result {
    let kinds = &mut Kinds::new(grid, grid.memory_limit() / 2)?;
    let Some(settled) = find(grid, kinds, end - grid.generation())? else { return Ok(()) };
    let of_groups = || settled.survey.groups.iter().map(|group| &kinds.all[group.kind]);
    let period = of_groups()
        .try_fold(kinds.least_period, |all, kind| least_common_multiple(all, kind.period))
        .ok_or(Error::SizeOverflow)?;
    let in_place = of_groups().all(|kind| kind.motion == (0, 0));
    if let Some(start) = settled.start(grid.last_edit()?, grid, kinds)? {
        grid.set_cycle(Cycle { period, start }, in_place);
    }
    Ok(())
}

/// Runs the grid until a survey shows it to have settled. It looks somewhat past the `limit`, since
/// spaceships take a while to get clear.
pub fn find(grid: &mut Transaction, kinds: &mut Kinds, limit: u64) -> Result<Option<Settled>> {
    let horizon = limit.saturating_add(limit / 4).saturating_add(2 * COMMON_MULTIPLE);
    let mut doublings = (horizon / (PART_OF_TIME * BRIEF)).checked_ilog2().unwrap_or(0);
    // The population at the last look, and at the last four doublings.
    let (mut last, mut trend) = (grid.wide_population()?, [0; 4]);
    let mut elapsed = 0u64;
    loop {
        let leap =
            COMMON_MULTIPLE << (elapsed / (8 * COMMON_MULTIPLE)).checked_ilog2().unwrap_or(0);
        // Staying in step keeps the phases of common objects out of the trend.
        let to_doubling = (horizon >> doublings).saturating_sub(elapsed).min(leap);
        let leap = to_doubling.next_multiple_of(COMMON_MULTIPLE).min(u64::MAX - elapsed);
        grid.advance(leap)?;
        elapsed += leap;
        let population = grid.wide_population()?;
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
            if population > MOST_LISTED_CELLS as u128 && population == last {
                return Err(Error::PatternTooLarge);
            }
            if let Some(settled) = try_surveys(grid, kinds, longest)? {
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
    grid: &mut Transaction,
    kinds: &mut Kinds,
    longest: u64,
) -> Result<Option<Settled>> {
    let mut generations = 4;
    loop {
        let began = grid.hide()?;
        let survey = match Survey::take(grid, kinds, generations) {
            Err(Error::PatternTooLarge) => None,
            survey => survey?,
        };
        grid.go_to(&began)?;
        if let Some(survey) = survey {
            // If two groups may yet meet, watching for longer rarely helps as much as running on.
            match survey.past_encounters(kinds, grid)? {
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

impl Settled {
    /// The first generation, from `first` on, from which the grid is just the survey's groups run
    /// backwards. None if that is past the last generation.
    pub fn start(
        &self,
        first: Moment,
        grid: &mut Transaction,
        kinds: &mut Kinds,
    ) -> Result<Option<u64>> {
        let time = -i128::from(self.survey.generation.wrapping_sub(first.generation));
        let zero = i128::from(first.generation) - time;
        let mut past =
            Past { grid, kinds, settled: self, low: (time, first), cells: Default::default() };
        let mut start = if past.agrees(time)? { time } else { past.first_agreement()? };
        // Once the two agree they go on agreeing, unless groups come near enough to disturb each other.
        while let Some(disturbed) = past.disturbance(start)? {
            past.low = (disturbed, past.grid.moment()?);
            start = past.first_agreement()?;
        }
        Ok(u64::try_from(zero + start).ok())
    }
}

/// A search through the time before a survey. Times are counted from that, so they are not positive.
struct Past<'a, 'b, 'c> {
    grid: &'a mut Transaction<'b, 'c>,
    kinds: &'a mut Kinds,
    settled: &'a Settled,
    /// The earliest time that is still of interest, from which later ones are reached.
    low: (i128, Moment),
    cells: [Vec<LiveCell>; 2],
}

impl Past<'_, '_, '_> {
    /// Binary search for a time at which the grid starts to agree with the groups. It does not at
    /// `low`.
    fn first_agreement(&mut self) -> Result<i128> {
        first_match(self.low.0.unsigned_abs() as u64, |skip| {
            let time = self.low.0 + i128::from(skip);
            let agrees = self.agrees(time)?;
            if !agrees {
                self.low = (time, self.grid.moment()?);
            }
            Ok(agrees)
        })?;
        Ok(self.low.0 + 1)
    }

    /// A time after `start` at which the grid and the groups differ again. The grid is left there.
    fn disturbance(&mut self, start: i128) -> Result<Option<i128>> {
        for Encounter { groups, when } in &self.settled.encounters {
            for time in (start.max(*when.start())..=(-1).min(*when.end())).rev() {
                for (group, cells) in groups.iter().zip(&mut self.cells) {
                    cells.clear();
                    self.kinds.draw(group.kind, group.place, time, cells)?;
                }
                let [some, others] = &self.cells;
                self.grid.spend(cost(some) + cost(others))?;
                let is_near =
                    |a: &LiveCell, b: &LiveCell| (a.0 - b.0).abs().max((a.1 - b.1).abs()) <= NEAR;
                if some.iter().any(|a| others.iter().any(|b| is_near(a, b)))
                    && !self.agrees(time + 1)?
                {
                    return Ok(Some(time + 1));
                }
            }
        }
        Ok(None)
    }

    /// Whether the grid is just the groups at `time`. It is left there.
    fn agrees(&mut self, time: i128) -> Result<bool> {
        self.grid.go_on_from(&self.low.1, (time - self.low.0) as u64)?;
        let [expected, found] = &mut self.cells;
        self.settled.survey.draw(self.kinds, time, expected)?;
        self.grid.spend(cost(expected))?;
        if self.grid.wide_population()? != expected.len() as u128 {
            return Ok(false);
        }
        expected.sort_unstable();
        list_cells(self.grid, found)?;
        Ok(expected == found)
    }
}
