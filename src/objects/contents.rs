//! What is on a grid now, whether it is open or a board, and settled or not.

use super::board::{Unnamed, survey_board};
use super::catalogue;
use super::cells::{MOST_LISTED_CELLS, list_cells};
use super::envelope::Envelope;
use super::guess::{Guess, Setting};
use super::look::{self, Settled};
use super::neighbours::NEAR;
use super::orbit::{Orbits, Part, Patience};
use super::pieces::{Torus, for_pieces};
use super::survey::{COMMON_PERIOD, Survey, Verdict};
use crate::error::Result;
use crate::grid::{Grid, Progress, Transaction};
use crate::sys::memory::{collect, push};
use crate::sys::pace::Spend;

/// The generations for which a grid is watched if nothing is known of it.
const BRIEF_LOOK: u64 = 1024;
/// The most cells, in all the generations of its period, of a repeating pattern that is cut up.
const MOST_SURVEYED_CELLS: u64 = 1 << 30;

/// The cells, in all generations, for which the pieces of an unsettled grid are run.
const UNSETTLED_CELLS: u64 = 1 << 18;

/// A way to find whether an open grid has settled.
type Search = fn(&mut Transaction, &mut Orbits) -> Result<Option<Settled>>;
const THOROUGH: Search = |grid, orbits| look::find(grid, orbits, 0);
const ENDLESS: Search = |grid, orbits| look::find(grid, orbits, u64::MAX);

/// What is on a grid.
pub struct Contents {
    /// Each is split into objects by itself.
    pub clusters: Vec<Part>,
    /// The time of those at which they are the grid.
    pub time: i128,
    pub unnamed: Vec<Unnamed>,
}

impl Contents {
    /// Those of a `grid` that has settled by now, and their orbits.
    pub fn if_settled(grid: &Grid, progress: &mut Progress) -> Result<Option<(Self, Orbits)>> {
        let (mut copy, mut orbits) = grid.workbench(progress)?;
        let found = grid.settled_contents(&mut copy, &mut orbits, THOROUGH, progress)?;
        Ok(found.map(|contents| (contents, orbits)))
    }

    /// Those of any `grid`. Little is lost if it is not seen to have settled, so that gets only a glance.
    pub fn of(grid: &Grid, progress: &mut Progress) -> Result<(Self, Orbits)> {
        let (mut copy, mut orbits) = grid.workbench(progress)?;
        if let Some(contents) =
            grid.settled_contents(&mut copy, &mut orbits, look::glance, progress)?
        {
            return Ok((contents, orbits));
        }
        let contents = copy.evolve(false, progress, |copy| {
            copy.hide().and_then(|_| copy.seek(grid.generation()))?;
            unsettled_contents(copy, &mut orbits)
        })?;
        Ok((contents, orbits))
    }
}

impl Grid {
    /// A copy to experiment on, and somewhere to keep orbits. They share the memory that is spare.
    fn workbench(&self, progress: &mut Progress) -> Result<(Self, Orbits)> {
        let spare = self.spare_limit();
        let copy = self.scratch_copy(spare / 4, &mut progress.showing(self))?;
        Ok((copy, Orbits::new(&self.options().rule, spare - spare / 4)))
    }

    /// None unless the grid has settled by now. Its `copy` may be left anywhere.
    fn settled_contents(
        &self,
        copy: &mut Self,
        orbits: &mut Orbits,
        search: Search,
        progress: &mut Progress,
    ) -> Result<Option<Contents>> {
        let now = self.generation();
        let is_known =
            self.known_period().is_some() || self.cycle().is_some_and(|cycle| cycle.start <= now);
        let found = if self.is_open() {
            copy.evolve(false, progress, |copy| {
                survey_plane(copy, orbits, (!is_known).then_some(search))
            })?
        } else {
            let cycle =
                copy.settle_watched(if is_known { u64::MAX } else { BRIEF_LOOK }, progress)?;
            let Some(cycle) = cycle.filter(|cycle| cycle.start <= now) else { return Ok(None) };
            Some(copy.evolve(false, progress, |copy| {
                copy.seek(now).and_then(|()| survey_board(copy, orbits, cycle.period))
            })?)
        };
        let Some((survey, unnamed)) = found else { return Ok(None) };
        let clusters = catalogue::clusters(orbits, &survey, &mut progress.showing(self))?;
        Ok(Some(Contents {
            clusters,
            time: -i128::from(survey.generation.wrapping_sub(now)),
            unnamed,
        }))
    }
}

/// What is on an open grid that has just been copied, if a `search` shows it to have settled. None is
/// needed if that is known.
fn survey_plane(
    grid: &mut Transaction,
    orbits: &mut Orbits,
    search: Option<Search>,
) -> Result<Option<(Survey, Vec<Unnamed>)>> {
    let first = grid.hide()?;
    // Most patterns are cut up sooner than they are searched.
    if search.is_none()
        && grid.wide_population()? <= MOST_LISTED_CELLS as u128 / 2
        && let Verdict::Settled(survey) = Survey::take(grid, orbits, 0)?
    {
        return Ok(Some((survey, Vec::new())));
    }
    let Some(settled) = search.unwrap_or(ENDLESS)(grid, orbits)? else {
        return Ok(None);
    };
    if search.is_some() && settled.start(grid, orbits)? != Some(first.generation) {
        return Ok(None);
    }
    let (samples, motion) = match settled {
        Settled::Parts(survey) => return Ok(Some((survey, Vec::new()))),
        Settled::Whole { samples, motion, .. } => (samples, motion),
    };
    grid.go_on_from(&first, 0)?;
    let (generation, period) = (first.generation, samples.len() as u64);
    let size = samples.iter().fold(0u64, |size, sample| size.saturating_add(sample.population));
    let (bounds, population) = (grid.extent()?, grid.population()?);
    if size <= MOST_LISTED_CELLS as u64 {
        let (cells, patience) = (list_cells(grid, orbits.spare_memory)?, Patience::until(period));
        let parts =
            collect(orbits.find(&cells, generation, patience, &mut |work| grid.spend(work))?)?;
        return Ok(Some((Survey { generation, parts }, Vec::new())));
    }
    for generations in [0, period].into_iter().filter(|_| size <= MOST_SURVEYED_CELLS) {
        if let Verdict::Settled(survey) = Survey::take(grid, orbits, generations)? {
            return Ok(Some((survey, Vec::new())));
        }
    }
    let unnamed = collect([Unnamed { bounds, population, period: Some((period, motion)) }])?;
    Ok(Some((Survey { generation, parts: Vec::new() }, unnamed)))
}

/// The pieces of any grid that repeat alone, and those that do not.
fn unsettled_contents(grid: &mut Transaction, orbits: &mut Orbits) -> Result<Contents> {
    let (first, cells) = (grid.hide()?, list_cells(grid, orbits.spare_memory)?);
    let (generation, torus) = (first.generation, Torus::of(grid));
    // It may be about to explode.
    grid.advance(4 * COMMON_PERIOD)?;
    let population = grid.population()?.max(cells.len() as u64).max(1);
    let longest_period = (UNSETTLED_CELLS / population).clamp(COMMON_PERIOD, BRIEF_LOOK);
    grid.go_on_from(&first, 0)?;
    let places = Envelope::watch(grid, longest_period, orbits)?.with(&cells, orbits)?;
    let spend: Spend = &mut |work| grid.spend(work);
    let guess = Guess::new(orbits, &places, Setting { generation, longest_period, torus }, spend)?;
    let mut unnamed = Vec::new();
    for_pieces(&guess.leftover, NEAR, torus, spend, &mut |piece, _| {
        push(&mut unnamed, Unnamed::new(piece, None))
    })?;
    Ok(Contents { clusters: guess.parts, time: 0, unnamed })
}
