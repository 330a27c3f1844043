//! Running a few soups on the sparse tiles, until each is proved to have settled or is let go.
//!
//! They share one plane, far apart, since a lone soup keeps too little awake to fill the vectors. Once a
//! soup's tiles are asleep, or its population repeats, its cells and parked ships go to the checker.

use super::SearchJob;
use super::parking::Parking;
use super::slots::{BATCH, SPACING, TileLists, slot_of};
use super::watch::Watch;
use crate::cells::block::SIDE;
use crate::engine::Engine;
use crate::engine::sparse::{HALO, QUAD_COST, Sparse};
use crate::error::Result;
use crate::grid::Grid;
use crate::objects::{Classifier, LiveCell, OPEN_SETTLE_LIMIT, Survey, Verdict, sort};
use crate::plan::Plan;
use crate::sys::memory::{collect, push};
use crate::sys::pace::Pace;
use core::ops::Range;

/// In generations: how often each soup is looked at. Most periods divide it.
const INTERVAL: u64 = 120;
/// In intervals: the longest period of the population that is noticed.
const LONGEST_LAG: usize = 8;
/// The longest period that each survey looks for. A soup is let go when all have failed.
const SURVEYS: [u64; 4] = [32, 256, 256, 1024];

/// When a soup is let go.
#[derive(Clone, Copy)]
pub struct Limits {
    pub cells: u64,
    /// In word steps under B3/S23.
    pub work: u64,
}

pub struct SoupBatch {
    pub classifier: Classifier,
    tiles: Sparse,
    lists: TileLists,
    plan: Plan,
    parking: Parking,
    /// By their slots.
    soups: [Soup; BATCH],
    now: u64,
    cells: Vec<LiveCell>,
}

#[derive(Default)]
struct Soup {
    is_running: bool,
    /// That of each interval so far.
    populations: Vec<u64>,
    /// About what it has taken, as in [`Limits`].
    work: u64,
    failed_surveys: usize,
    /// The first generation at which another is worth taking.
    next_survey: u64,
}

impl SoupBatch {
    pub fn new(job: &SearchJob) -> Result<Self> {
        Ok(Self {
            classifier: Classifier::new(&job.options.rule)?,
            tiles: Sparse::new(job.cpu, &job.options.rule)?,
            lists: TileLists::default(),
            plan: Grid::plan_for(job.cpu, (0, 0), &job.options),
            parking: Parking::default(),
            soups: Default::default(),
            now: 0,
            cells: Vec::new(),
        })
    }

    /// Starts afresh, with the soups of these `numbers`.
    pub fn load(&mut self, job: &SearchJob, numbers: Range<u64>) -> Result {
        self.tiles.clear();
        self.lists.clear();
        self.parking.clear();
        (self.soups, self.now) = Default::default();
        for (number, (slot, soup)) in numbers.zip((0..).zip(&mut self.soups)) {
            // In the middle of a tile's columns, a small soup is slower to wake the next tile.
            let cells = job.symmetry.soup(job.seed(number)?.as_bytes()).map(|row| row << HALO);
            self.tiles.write((0, slot * SPACING), 0..SIDE / 2, &[cells])?;
            soup.is_running = true;
        }
        Ok(())
    }

    /// Runs each soup until it has settled or is let go. Returns a generation by which each had settled.
    /// `visit` is given each object of one soup after another: its slot, and the number of its apgcode.
    pub fn run(
        &mut self,
        limits: Limits,
        watch: &mut Watch,
        mut visit: impl FnMut(usize, u32) -> Result,
    ) -> Result<[Option<u64>; BATCH]> {
        let mut settled = [None; BATCH];
        while self.now + INTERVAL <= OPEN_SETTLE_LIMIT
            && self.soups.iter().any(|soup| soup.is_running)
        {
            self.run_to(self.now + INTERVAL, watch)?;
            let mut awake = [0; BATCH];
            for (column, quads) in self.tiles.field.awake_quads() {
                awake[slot_of(column)] += u64::from(quads);
            }
            for (slot, awake) in awake.into_iter().enumerate() {
                if self.looks_settled(slot, awake, limits)?
                    && let Some(survey) = self.survey(slot, watch)?
                {
                    let spend = &mut |work| watch.spend(work);
                    self.classifier.for_objects(&survey, spend, |apgcode| visit(slot, apgcode))?;
                    settled[slot] = Some(self.now);
                }
                if !self.soups[slot].is_running && awake > 0 {
                    let field = &mut self.tiles.field;
                    let indices = self.lists.of(field, slot)?.iter();
                    field.remove(&collect(indices.flat_map(|&index| field.sectors(index)))?);
                }
            }
        }
        Ok(settled)
    }

    /// Whether the first soup, just loaded, is proved to have settled by a `generation`.
    pub fn settles_by(&mut self, generation: u64, watch: &mut Watch) -> Result<bool> {
        self.run_to(generation, watch)?;
        // It is known to settle, so long periods are worth looking for at once.
        self.soups[0].failed_surveys = 1;
        Ok(self.survey(0, watch)?.is_some())
    }

    /// The first soup, just loaded, at a `generation`. No ship is parked on the way.
    pub fn grid_at(&mut self, job: &SearchJob, generation: u64) -> Result<Grid> {
        let Self { tiles, now, plan, .. } = self;
        while *now < generation {
            *now += tiles.advance(*now, generation - *now, plan, &mut Pace::new(false))?;
        }
        let mut grid = Grid::on(job.cpu, (0, 0), &job.options, 0)?;
        grid.start_at(generation, (0, 0));
        grid.engine.load(tiles, None, &mut |_| Ok(())).map(|()| grid)
    }

    fn run_to(&mut self, generation: u64, watch: &mut Watch) -> Result {
        let Self { tiles, now, plan, .. } = self;
        while *now < generation {
            *now += tiles.advance(*now, generation - *now, plan, &mut watch.pace)?;
            self.parking.update(tiles, &mut self.lists, &mut self.classifier.orbits, *now)?;
            watch.spend(0)?;
        }
        Ok(())
    }

    /// Looks at the soup in a `slot`, which has so many quads `awake`, and lets it go if it is past a limit.
    fn looks_settled(&mut self, slot: usize, awake: u64, limits: Limits) -> Result<bool> {
        let soup = &mut self.soups[slot];
        if !soup.is_running {
            return Ok(false);
        }
        let parked = self.parking.population(slot, &self.classifier.orbits, self.now);
        let indices = self.lists.of(&self.tiles.field, slot)?.iter().copied();
        let population = self.tiles.population_of(&self.tiles.field, indices) + parked;
        push(&mut soup.populations, population)?;
        soup.work += awake * QUAD_COST * INTERVAL / HALO as u64;
        soup.is_running = population <= limits.cells && soup.work <= limits.work;
        let is_due = soup.is_running && self.now >= soup.next_survey;
        Ok(is_due && (awake == 0 || repeats(&soup.populations)))
    }

    /// The proof that the soup in a `slot` has settled, if there is one.
    fn survey(&mut self, slot: usize, watch: &mut Watch) -> Result<Option<Survey>> {
        let Self { classifier, tiles, parking, now, cells, .. } = self;
        cells.clear();
        for &index in self.lists.of(&tiles.field, slot)? {
            tiles.field.for_cells(index, |cell| push(cells, cell))?;
        }
        parking.add_cells(slot, cells, &classifier.orbits, *now)?;
        sort(cells);
        let (soup, spend) = (&mut self.soups[slot], &mut |work| watch.spend(work));
        match classifier.survey(cells, *now, SURVEYS[soup.failed_surveys], spend)? {
            Verdict::Settled(survey) => {
                parking.learn(&classifier.orbits, &survey.parts);
                soup.is_running = false;
                return Ok(Some(survey));
            }
            // A ship is on its way to something.
            Verdict::Clash(time) if time >= INTERVAL.into() => {
                soup.next_survey = u64::try_from(time + i128::from(*now)).unwrap_or(u64::MAX);
            }
            _ => soup.failed_surveys += 1,
        }
        soup.is_running = soup.failed_surveys < SURVEYS.len();
        Ok(None)
    }
}

/// Whether some `populations` end with one series three times over.
fn repeats(populations: &[u64]) -> bool {
    (1..=LONGEST_LAG.min(populations.len() / 3)).any(|lag| {
        let last = &populations[populations.len() - 3 * lag..];
        last.iter().zip(&last[lag..]).all(|(before, after)| before == after)
    })
}
