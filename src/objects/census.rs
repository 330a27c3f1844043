//! Listing the objects of a settled grid.

use super::envelope::wrapped;
use super::kind::{Kinds, cost, list_cells};
use super::search;
use super::survey::Survey;
use super::{apgcode, split};
use crate::cells::Orientation;
use crate::error::{Error, Result, require};
use crate::grid::{Grid, Progress, Transaction};
use crate::sys::memory::{collect, push};

/// The generations that a board is given to show that it has settled, if nothing is known of it.
const BRIEF_LOOK: u64 = 1024;

/// One kind of object in a census.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its name in Catagolue, such as `xs4_33` for the block. [`Grid::parse`] reads it.
    pub apgcode: String,
    /// How many there are, in any phase and orientation.
    pub count: u64,
    /// 1 for a still life.
    pub period: u64,
    /// The rows and columns that it moves in a period, as its apgcode draws it.
    pub motion: (i64, i64),
}

impl Grid {
    /// The smallest objects that evolve alone as they do in this grid, the commonest first.
    ///
    /// The grid must have settled, and its rule must have two states.
    ///
    /// ```
    /// let mut grid = life::Grid::parse("b2o$2o$bo!")?;
    /// grid.settle(2000)?;
    /// let commonest = &grid.census()?[0];
    /// assert_eq!((commonest.apgcode.as_str(), commonest.count), ("xs4_33", 8));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn census(&self) -> Result<Vec<Object>> {
        self.census_watched(&mut Progress::none())
    }

    pub(crate) fn census_watched(&self, progress: &mut Progress) -> Result<Vec<Object>> {
        let rule = &self.options().rule;
        require(rule.states() == 2, Error::Unnamed)?;
        let spare = self.spare_limit();
        let mut copy = self.scratch_copy(spare / 4, &mut progress.showing(self))?;
        let (mut kinds, now) = (Kinds::new(self, spare - spare / 4)?, self.generation());
        let is_known = self.cycle().is_some_and(|cycle| cycle.start <= now);
        let survey = match self.is_open() {
            true => {
                copy.evolve(false, progress, |copy| survey_plane(copy, &mut kinds, is_known))?
            }
            false => survey_board(&mut copy, &mut kinds, progress)?,
        };
        let mut counts = collect(kinds.all.iter().map(|_| 0))?;
        survey.groups.iter().for_each(|group| counts[group.kind] += 1);

        let symmetries =
            collect(Orientation::all().filter(|&turn| rule.oriented(turn).acts_like(rule)))?;
        let mut objects = Vec::new();
        for (index, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
            let (period, generation) =
                (kinds.all[index].period, kinds.all[index].starts_odd.into());
            require(kinds.all[index].phases.len() as u64 == period, Error::Unnamed)?;
            let spend = &mut progress.showing(self);
            kinds.afford(split::bytes(&kinds.all[index]))?;
            for cells in split::split(&kinds.all[index], rule, spend)? {
                let kind = kinds.find(&cells, generation, period, spend)?.ok_or(Error::Unnamed)?;
                let (apgcode, motion) = apgcode::name(
                    &kinds.all[kind],
                    &symmetries,
                    kinds.least_period as usize,
                    spend,
                )?;
                push(
                    &mut objects,
                    Object { apgcode, count, period: kinds.all[kind].period, motion },
                )?;
            }
        }
        objects.sort_unstable_by(|a, b| a.apgcode.cmp(&b.apgcode));
        objects.dedup_by(|later, first| {
            first.count += if later.apgcode == first.apgcode { later.count } else { 0 };
            later.apgcode == first.apgcode
        });
        objects.sort_unstable_by(|a, b| (b.count, &a.apgcode).cmp(&(a.count, &b.apgcode)));
        Ok(objects)
    }
}

/// It may be that the grid `is_known` to have settled.
fn survey_plane(grid: &mut Transaction, kinds: &mut Kinds, is_known: bool) -> Result<Survey> {
    if let Some(settled) = search::try_surveys(grid, kinds, 4)? {
        return Ok(settled.survey);
    }
    let first = grid.last_edit()?;
    let (now, limit) = (first.generation, if is_known { u64::MAX } else { 0 });
    let settled = search::find(grid, kinds, limit)?.ok_or(Error::NotSettled)?;
    require(is_known || settled.start(first, grid, kinds)? == Some(now), Error::NotSettled)?;
    Ok(settled.survey)
}

/// On a board, a survey is held to the whole cycle: a glider may be part of a larger oscillator, and
/// an object at a dead edge may need that edge.
fn survey_board(grid: &mut Grid, kinds: &mut Kinds, progress: &mut Progress) -> Result<Survey> {
    let (now, is_known) = (grid.generation(), grid.known_period().is_some());
    let cycle = grid.settle_watched(if is_known { u64::MAX } else { BRIEF_LOOK }, progress)?;
    let period = cycle.filter(|cycle| cycle.start <= now).ok_or(Error::NotSettled)?.period;
    // A spaceship on a torus needs a short survey, at a time when it is passing nothing.
    let longer = core::iter::successors(Some(256), |&last| {
        (last < period).then(|| last.saturating_mul(8).min(period))
    });
    grid.evolve(false, progress, |grid| {
        for generations in [4, 32, 4, 32, 4, 32].into_iter().chain(longer) {
            if let Some(survey) = Survey::take(grid, kinds, generations)?
                && holds_for(period, &survey, grid, kinds)?
            {
                return Ok(survey);
            }
        }
        Err(Error::Unnamed)
    })
}

/// Whether the board is just the survey's groups for a whole `period`, and they are then back.
fn holds_for(
    period: u64,
    survey: &Survey,
    grid: &mut Transaction,
    kinds: &mut Kinds,
) -> Result<bool> {
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for _ in 0..=period {
        survey.draw(
            kinds,
            grid.generation().wrapping_sub(survey.generation).into(),
            &mut expected,
        )?;
        expected.iter_mut().for_each(|cell| (cell.0, cell.1) = wrapped(grid, (cell.0, cell.1)));
        expected.sort_unstable();
        list_cells(grid, &mut found)?;
        if expected != found {
            return Ok(false);
        }
        grid.spend(cost(&found))?;
        grid.advance(1)?;
    }
    Ok(true)
}
