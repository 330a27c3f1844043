//! When to look whether an open grid has settled, and for how long.
//!
//! A *look* takes one generation at a time, so it costs far more than running does. There is one at the
//! start. There is a brief one whenever the population is what it was a common multiple of periods
//! before, which catches nearly every soup. And there is a longer one at each doubling of the time run,
//! unless the population is plainly growing. All that only chooses the moment, and proves nothing.

use super::cells::MOST_LISTED_CELLS;
use super::orbit::{Orbits, Velocity};
use super::recurrence::Trace;
use super::survey::{COMMON_PERIOD, Survey, Verdict};
use crate::cells::block::Corner;
use crate::engine::quadtree::Sample;
use crate::error::{Error, Result};
use crate::grid::Transaction;

/// In generations, as all these are. The periods of nearly all objects of soups divide it.
const COMMON_MULTIPLE: u64 = 240;
/// The first look lasts a generation for each cell, up to this. Large spaceships have long periods.
const LONGEST_FIRST_LOOK: u64 = 1024;
/// Until then only the brief looks are taken. Most soups have settled by that time.
const FIRST_LONG_LOOK: u64 = 8192;
/// The last look lasts at least for the limit, within these.
const LAST_LOOK: (u64, u64) = (1024, 16_384);
const LONGEST_LOOK: u64 = 1 << 22;
/// Few oscillators have so many cells that their phases could look like growth.
const LARGE_POPULATION: u128 = 1000;
/// How many times as many cells a trace may go through as a survey. It is about so much quicker.
const TRACE_SPEED: u128 = 32;

/// Is told the generation and the population after each leap.
pub type Advisor<'a> = &'a mut dyn FnMut(u64, u128) -> Advice;

#[derive(Clone, Copy, PartialEq)]
pub enum Advice {
    Usual,
    /// It is growing, so no long look is worth taking now.
    Growing,
    GiveUp,
}

/// How an open grid has been shown to end.
pub enum Settled {
    /// The whole pattern came back. There is a sample for each generation of its period.
    Whole {
        generation: u64,
        samples: Vec<Sample>,
        motion: Corner,
    },
    Parts(Survey),
}

/// The longest periods that a look is to find.
#[derive(Clone, Copy)]
struct Effort {
    of_whole: u64,
    of_parts: u64,
    /// Whether to survey the grid even if its figures show no period.
    insists: bool,
}

impl Settled {
    /// The smallest period, and the velocity unless there are several.
    pub fn period(
        &self,
        grid: &mut Transaction,
        orbits: &Orbits,
    ) -> Result<(u64, Option<Velocity>)> {
        Ok(match self {
            Self::Whole { samples, motion, .. } => {
                (samples.len() as u64, Some(Velocity::new(*motion, samples.len() as u64)))
            }
            Self::Parts(survey) => {
                (survey.period(orbits, &mut |work| grid.spend(work))?, survey.velocity(orbits))
            }
        })
    }

    /// The first generation, since the last edit, from which the grid is so. None if that is past the
    /// last generation. The grid may be left anywhere.
    pub fn start(&self, grid: &mut Transaction, orbits: &Orbits) -> Result<Option<u64>> {
        match self {
            Self::Whole { generation, samples, motion } => {
                let edited = grid.last_edit()?.generation;
                let (period, most) = (samples.len() as u64, generation.wrapping_sub(edited));
                Ok(edited.checked_add(grid.lead_in((period, *motion), most)?))
            }
            Self::Parts(survey) => survey.start(grid, orbits),
        }
    }
}

/// Runs the grid until it is shown to have settled, and leaves it at a generation when it has. It looks
/// somewhat past the `limit`, since spaceships take a while to get clear.
pub fn find(grid: &mut Transaction, orbits: &mut Orbits, limit: u64) -> Result<Option<Settled>> {
    find_advised(grid, orbits, limit, &mut |_, _| Advice::Usual)
}

/// [`find`], with an `advisor`.
pub fn find_advised(
    grid: &mut Transaction,
    orbits: &mut Orbits,
    limit: u64,
    advisor: Advisor,
) -> Result<Option<Settled>> {
    let horizon = limit.saturating_add(limit / 4).saturating_add(2 * COMMON_MULTIPLE);
    let mut doublings = (horizon / LAST_LOOK.0).checked_ilog2().unwrap_or(0);
    // The population at the last leap, and at the last four doublings.
    let (mut last, mut trend) = (grid.wide_population()?, [0; 4]);
    let of_whole = last.clamp(COMMON_PERIOD.into(), LONGEST_FIRST_LOOK.into()) as u64;
    let mut effort = Some(Effort { of_whole, of_parts: COMMON_PERIOD, insists: false });
    let (mut elapsed, mut is_last) = (0u64, false);
    loop {
        if let Some(effort) = effort
            && let Some(settled) = look(grid, orbits, effort)?
        {
            return Ok(Some(settled));
        }
        if is_last {
            // It may well have settled, but it cannot be listed to show that.
            let is_too_large = last > MOST_LISTED_CELLS as u128 && trend[2] == last;
            return if is_too_large { Err(Error::PatternTooLarge) } else { Ok(None) };
        }
        let leap =
            COMMON_MULTIPLE << (elapsed / (8 * COMMON_MULTIPLE)).checked_ilog2().unwrap_or(0);
        // Staying in step keeps the phases of common objects out of the trend.
        let to_doubling = (horizon >> doublings).saturating_sub(elapsed).min(leap);
        let leap = to_doubling.next_multiple_of(COMMON_MULTIPLE).min(u64::MAX - elapsed);
        grid.advance(leap)?;
        elapsed += leap;
        let population = grid.wide_population()?;
        let advice = advisor(grid.generation(), population);
        if advice == Advice::GiveUp {
            return Ok(None);
        }
        let brief = Effort { of_whole: COMMON_PERIOD, of_parts: COMMON_PERIOD, insists: true };
        effort = (population == last).then_some(brief);
        if elapsed >= horizon >> doublings {
            (is_last, doublings) = (doublings == 0, doublings.saturating_sub(1));
            trend = [trend[1], trend[2], trend[3], population];
            // A short search has no trend to go by, but an explosion shows in one leap.
            let is_exploding = population / 3 > (last / 2).max(LARGE_POPULATION);
            let is_growing = is_growing(trend) || is_exploding || advice == Advice::Growing;
            if !is_growing && (elapsed >= FIRST_LONG_LOOK || is_last) {
                effort = Some(long_effort(elapsed, is_last.then_some(limit), population));
            }
        }
        last = population;
    }
}

/// One look at the grid as it is, which soon ends unless its figures show a period.
pub fn glance(grid: &mut Transaction, orbits: &mut Orbits) -> Result<Option<Settled>> {
    let population = grid.wide_population()?;
    let of_whole = population.clamp(256, LONGEST_FIRST_LOOK.into()) as u64;
    let of_parts = long_effort(0, Some(0), population).of_parts.min(of_whole);
    look(grid, orbits, Effort { of_whole, of_parts, insists: false })
}

/// What may be spent on so large a `population` once so much time has `elapsed`. The last look is
/// given the `limit`.
fn long_effort(elapsed: u64, limit: Option<u64>, population: u128) -> Effort {
    // Generations, and cells in all of them.
    let usual = (elapsed / 32, u128::from(elapsed) * 16);
    let last =
        limit.map(|limit| (limit.clamp(LAST_LOOK.0, LAST_LOOK.1), MOST_LISTED_CELLS as u128));
    let within = |(generations, cells): (u64, u128)| {
        (cells / population.max(1)).min(generations.min(LONGEST_LOOK).into()) as u64
    };
    let of_parts = within(usual).max(last.map_or(0, within)).max(COMMON_PERIOD);
    let traced = |(generations, cells): (u64, u128)| within((8 * generations, TRACE_SPEED * cells));
    let of_whole = traced(usual).max(last.map_or(0, |last| traced((last.0 / 8, last.1))));
    Effort { of_whole: of_whole.max(of_parts), of_parts, insists: true }
}

/// Whether the population is plainly growing, as under a gun or a puffer: each doubling of time has
/// added more cells than the last, or it is too large for its phases to explain its having doubled.
fn is_growing(trend: [u128; 4]) -> bool {
    let [a, b, c] = [1, 2, 3].map(|at| trend[at].saturating_sub(trend[at - 1]));
    let is_steady = a > 0 && b > a.saturating_add(a / 4) && c > b.saturating_add(b / 4);
    trend[0] > 0 && (is_steady || c > 0 && trend[3] / 2 > trend[0].max(LARGE_POPULATION))
}

/// Looks for ever longer periods: first of the whole pattern, and then of its parts. The grid ends
/// where it began.
fn look(grid: &mut Transaction, orbits: &mut Orbits, effort: Effort) -> Result<Option<Settled>> {
    let mut trace = Trace::new(grid)?;
    // How long the next survey is to watch. None once no survey can help.
    let (mut longest, mut watch) = (4, Some(0));
    let settled = 'look: loop {
        if let Some((period, motion)) = trace.find_return(grid, (orbits.least_period, longest))? {
            let mut samples = core::mem::take(&mut trace.samples);
            samples.truncate(period as usize);
            break Some(Settled::Whole { generation: trace.first.generation, samples, motion });
        }
        let is_last = longest >= effort.of_whole;
        let is_promising = trace.looks_periodic() || is_last && effort.insists;
        while let Some(generations) = watch.filter(|&watch| is_promising && watch <= longest) {
            grid.go_on_from(&trace.first, 0)?;
            watch = (generations < effort.of_parts).then(|| longer(generations, effort.of_parts));
            match Survey::take(grid, orbits, generations)? {
                Verdict::Settled(survey) => break 'look Some(Settled::Parts(survey)),
                // That is too late to be a step of an oscillator that could be found.
                Verdict::Clash(time) if time > effort.of_parts.into() => watch = None,
                Verdict::Clash(_) | Verdict::Unexplained => {}
            }
        }
        if is_last {
            break None;
        }
        longest = longer(longest, effort.of_whole);
    };
    grid.go_to(&trace.first).map(|()| settled)
}

/// The next of some ever longer times, which end at `most`.
fn longer(generations: u64, most: u64) -> u64 {
    let next = (8 * generations).max(COMMON_PERIOD);
    if 2 * next > most { most } else { next }
}
