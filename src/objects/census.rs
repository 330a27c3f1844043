//! Listing a grid's objects: counted by kind, or one by one with their places.

use super::board::{Unnamed, survey_board};
use super::catalogue::{self, Label};
use super::cells::{MOST_LISTED_CELLS, list_cells};
use super::envelope::Envelope;
use super::guess::{Guess, Setting};
use super::neighbours::NEAR;
use super::orbit::{Orbits, Part, Patience};
use super::pieces::{Torus, for_pieces};
use super::search::{self, Settled};
use super::survey::{COMMON_PERIOD, Survey, Verdict};
use crate::cells::Region;
use crate::error::{Error, Result};
use crate::grid::{Grid, Progress, Transaction};
use crate::sys::memory::{collect, push, text};
use crate::sys::pace::Spend;

/// The generations for which a grid is watched if nothing is known of it.
const BRIEF_LOOK: u64 = 1024;
/// The most cells, in all the generations of its period, of a repeating pattern that is cut up.
const MOST_SURVEYED_CELLS: u64 = 1 << 30;

/// The cells, in all generations, for which the pieces of an unsettled grid are run.
const UNSETTLED_CELLS: u64 = 1 << 18;

/// What a census has in place of an apgcode for all that has none.
const UNNAMED: &str = "unnamed";

/// A way to find whether an open grid has settled.
type Search = fn(&mut Transaction, &mut Orbits) -> Result<Option<Settled>>;
const THOROUGH: Search = |grid, orbits| search::find(grid, orbits, 0);
const ENDLESS: Search = |grid, orbits| search::find(grid, orbits, u64::MAX);

/// One kind of object in a census.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its code in Catagolue, such as `xs4_33` for the block, which [`Grid::parse`] reads. Or else
    /// `unnamed`, for all that need a board's edges or are too large for a code.
    pub apgcode: String,
    /// How many there are, in any phase and orientation.
    pub count: u64,
    /// 1 for a still life, and 0 for `unnamed`.
    pub period: u64,
    /// The rows and columns that it moves in a period, as its apgcode draws it.
    pub motion: (i64, i64),
}

/// One object on a grid, or a piece of what is left over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedObject {
    /// Its code in Catagolue. None if it does not repeat alone, or is too large for one.
    pub apgcode: Option<String>,
    /// What people call it, such as `beehive`.
    pub name: Option<&'static str>,
    /// None unless it is known to repeat.
    pub period: Option<u64>,
    /// The rows and columns that it moves in a period.
    pub motion: (i64, i64),
    /// The smallest rectangle around its cells. On a torus it starts on the board, and may end past it.
    pub bounds: Region,
    /// How many cells it has.
    pub population: u64,
}

/// What is on a grid.
struct Contents {
    /// Each is split into objects by itself.
    clusters: Vec<Part>,
    /// The time of those at which they are the grid.
    time: i128,
    unnamed: Vec<Unnamed>,
}

impl Grid {
    /// The smallest objects that evolve alone as they do in this grid, the commonest first.
    ///
    /// The grid must have settled.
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
        let (mut copy, mut orbits) = self.workbench(progress)?;
        let contents = self.settled_contents(&mut copy, &mut orbits, THOROUGH, progress)?;
        let (contents, spend) = (contents.ok_or(Error::NotSettled)?, &mut progress.showing(self));
        let objects = catalogue::objects(&mut orbits, &contents.clusters, spend)?;
        let mut counts = collect(orbits.all.iter().map(|_| 0))?;
        objects.iter().for_each(|object| counts[object.orbit] += 1);

        let (mut census, mut unnamed) = (Vec::new(), contents.unnamed.len() as u64);
        let labels = catalogue::labels(&orbits, &objects, spend)?;
        for ((label, count), orbit) in labels.into_iter().zip(counts).zip(&orbits.all) {
            match label {
                Some(Label { apgcode, motion, .. }) => {
                    push(&mut census, Object { apgcode, count, period: orbit.period(), motion })?
                }
                None => unnamed += count,
            }
        }
        if unnamed > 0 {
            let apgcode = text(UNNAMED)?;
            push(&mut census, Object { apgcode, count: unnamed, period: 0, motion: (0, 0) })?;
        }
        census.sort_unstable_by(|a, b| (&a.apgcode, a.motion).cmp(&(&b.apgcode, b.motion)));
        census.dedup_by(|later, first| {
            first.count += if later.apgcode == first.apgcode { later.count } else { 0 };
            later.apgcode == first.apgcode
        });
        census.sort_unstable_by(|a, b| (b.count, &a.apgcode).cmp(&(a.count, &b.apgcode)));
        Ok(census)
    }

    /// What is on the grid now, in reading order. Every live cell is in exactly one entry.
    ///
    /// On a settled grid these are the objects of the census. On any other they are the pieces that
    /// stand clear of the rest and repeat when run alone, and then what is left over.
    ///
    /// ```
    /// let objects = life::Grid::parse("2o8b3o$2o8bo$11bo!")?.objects()?;
    /// assert_eq!((objects[1].name, objects[1].motion), (Some("glider"), (-1, -1)));
    /// assert_eq!(objects[1].bounds, life::Region::new(0, 10, 3, 3));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn objects(&self) -> Result<Vec<PlacedObject>> {
        self.objects_watched(&mut Progress::none())
    }

    pub(crate) fn objects_watched(&self, progress: &mut Progress) -> Result<Vec<PlacedObject>> {
        let (mut copy, mut orbits) = self.workbench(progress)?;
        let contents =
            match self.settled_contents(&mut copy, &mut orbits, search::glance, progress)? {
                Some(contents) => contents,
                None => {
                    (copy, orbits) = self.workbench(progress)?;
                    copy.evolve(false, progress, |copy| unsettled_contents(copy, &mut orbits))?
                }
            };
        let (torus, spend) = (Torus::of(self), &mut progress.showing(self));
        let objects = catalogue::objects(&mut orbits, &contents.clusters, spend)?;
        let (labels, mut all) = (catalogue::labels(&orbits, &objects, spend)?, Vec::new());
        for object in objects {
            let (phase, offset) = object.seen_from([0, 0], &orbits, contents.time);
            let (label, orbit) = (labels[object.orbit].as_ref(), &orbits[object]);
            let placed = PlacedObject {
                apgcode: label.map(|label| text(&label.apgcode)).transpose()?,
                name: label.and_then(|label| label.name),
                period: Some(orbit.period()),
                motion: orbit.motion,
                bounds: phase.extent.moved(offset),
                population: phase.cells.len() as u64,
            };
            push(&mut all, placed)?;
        }
        for Unnamed { bounds, population, period } in contents.unnamed {
            let (period, motion) = (period.map(|known| known.0), period.unwrap_or_default().1);
            push(
                &mut all,
                PlacedObject { apgcode: None, name: None, period, motion, bounds, population },
            )?;
        }
        // Under B0, what flickers along a wall may have no cells just now.
        all.retain(|object| object.population > 0);
        for PlacedObject { bounds, .. } in &mut all {
            (bounds.row, bounds.column) = torus.wrap((bounds.row, bounds.column));
        }
        all.sort_unstable_by_key(|object| (object.bounds.row, object.bounds.column));
        Ok(all)
    }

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
