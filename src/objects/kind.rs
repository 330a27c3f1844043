//! What a group of cells does when it is alone on the plane.

use crate::cells::Region;
use crate::cells::block::Corner;
use crate::error::{Error, Result, require};
use crate::grid::{Grid, Painter, Progress};
use crate::rule::{Edges, Options};
use crate::sys::memory::{Map, collect, insert, push, reserve};
use crate::sys::pace::Spend;

/// The most cells that are looked at one by one: in a grid, and in all the phases of a kind.
pub const MOST_LISTED_CELLS: usize = 1 << 22;
/// In word steps: about what it costs to list a cell and look it up.
pub const CELL_COST: u64 = 64;

/// About the bytes that are needed for each cell of a grid: it is in several lists, which grow by
/// doubling.
pub const BYTES_PER_CELL: usize = 5 * size_of::<LiveCell>();

/// About the bytes of a kind's phase, besides its cells.
const PHASE_BYTES: usize = 192;

/// Where a group's first cell is put to be run alone. Small objects then lie in the middle of one
/// leaf, where they are quickest to run.
const START: Corner = (11, 16);

/// The row, column and state of a cell that is not dead.
pub type LiveCell = (i64, i64, u8);

/// The cost of handling `cells` for one generation.
pub fn cost(cells: &[LiveCell]) -> u64 {
    CELL_COST * (cells.len() as u64 + 64)
}

/// Shows `look` the grid's cells that are unlike the background, which under B0 may be alive.
pub fn against_background<T>(grid: &Grid, look: impl FnOnce(&Grid) -> Result<T>) -> Result<T> {
    let inverse = grid.unlike_background(&mut |_| Ok(()))?;
    let grid = inverse.as_ref().unwrap_or(grid);
    require(grid.wide_population()? <= MOST_LISTED_CELLS as u128, Error::PatternTooLarge)?;
    look(grid)
}

/// Replaces `cells` with those, in reading order.
pub fn list_cells(grid: &Grid, cells: &mut Vec<LiveCell>) -> Result {
    against_background(grid, |grid| {
        cells.clear();
        reserve(cells, grid.population()? as usize)?;
        grid.for_live_cells(|row, column, state| cells.push((row, column, state)))
    })
}

pub fn extent(cells: &[LiveCell]) -> Region {
    cells
        .iter()
        .fold(Region::default(), |extent, cell| extent.union(Region::new(cell.0, cell.1, 1, 1)))
}

pub fn moved(cells: &[LiveCell], (down, right): Corner) -> impl Iterator<Item = LiveCell> + Clone {
    cells.iter().map(move |&(row, column, state)| (row + down, column + right, state))
}

/// A still life, oscillator or spaceship, in one phase and orientation.
pub struct Kind {
    /// Its cells in each generation of a period, or only in the first if they are too many.
    /// They are in reading order, and the very first cell is at row 0 and column 0.
    pub phases: Vec<Vec<LiveCell>>,
    pub period: u64,
    /// The rows and columns that it moves in a period.
    pub motion: Corner,
    /// A box around it that moves at its average speed, in units of one `period`th of a cell.
    pub hull: Region,
    /// Whether its first phase is of an odd generation, which matters under some B0 rules.
    pub starts_odd: bool,
}

/// The kinds that have been found, and an empty plane on which to try more.
pub struct Kinds {
    pub all: Vec<Kind>,
    by_cells: Map<(Vec<LiveCell>, bool), usize>,
    alone: Grid,
    /// The bytes that are left for kinds, and for whatever else is listed cell by cell.
    spare_memory: usize,
    /// 2 if odd and even generations have backgrounds of their own, and otherwise 1.
    pub least_period: u64,
}

impl Kinds {
    /// Kinds under the rule of `grid`, within a memory `limit`. 0 is none.
    pub fn new(grid: &Grid, limit: usize) -> Result<Self> {
        let rule = grid.options().rule;
        let alone = Grid::on(
            grid.plan.cpu,
            (0, 0),
            &Options { rule, edges: Edges::Open, threads: 1 },
            limit / 4,
        )?;
        let spare_memory = if limit == 0 { usize::MAX } else { limit - limit / 4 };
        let least_period = if rule.background(0) == rule.background(1) { 1 } else { 2 };
        Ok(Self { all: Vec::new(), by_cells: Map::default(), alone, spare_memory, least_period })
    }

    /// Fails unless so many `bytes` more fit the memory limit.
    pub fn afford(&self, bytes: usize) -> Result {
        require(bytes <= self.spare_memory, Error::NoMemory)
    }

    /// The index of the kind of `cells`, which are in reading order and of `generation`, if they
    /// repeat within the `longest` period.
    pub fn find(
        &mut self,
        cells: &[LiveCell],
        generation: u64,
        longest: u64,
        spend: Spend,
    ) -> Result<Option<usize>> {
        let starts_odd = generation % self.least_period == 1;
        let key = (collect(moved(cells, (-cells[0].0, -cells[0].1)))?, starts_odd);
        if let Some(&index) = self.by_cells.get(&key) {
            return Ok(Some(index).filter(|&index| self.all[index].period <= longest));
        }
        let Some((period, motion)) = self.first_return(&key.0, starts_odd, longest, spend)? else {
            return Ok(None);
        };
        self.start(&key.0, starts_odd)?;
        let (mut phases, mut extents, mut kept) = (Vec::new(), Vec::new(), 0);
        for _ in 0..period {
            let mut now = Vec::new();
            self.list(&mut now)?;
            spend(cost(&now))?;
            push(&mut extents, extent(&now))?;
            kept += now.len();
            if kept <= MOST_LISTED_CELLS {
                self.afford(kept * size_of::<LiveCell>() + (phases.len() + 1) * PHASE_BYTES)?;
                push(&mut phases, now)?;
            }
            self.alone.run(1)?;
        }
        phases.truncate(if kept <= MOST_LISTED_CELLS { usize::MAX } else { 1 });
        let bytes =
            phases.iter().chain([&key.0]).map(|cells| size_of_val(&cells[..]) + PHASE_BYTES);
        self.spare_memory = self.spare_memory.saturating_sub(bytes.sum());
        push(
            &mut self.all,
            Kind { phases, period, motion, hull: hull(&extents, motion), starts_odd },
        )?;
        insert(&mut self.by_cells, key, self.all.len() - 1)?;
        Ok(Some(self.all.len() - 1))
    }

    /// After how many generations, up to `longest`, the `first` cells come again, and how far moved.
    fn first_return(
        &mut self,
        first: &[LiveCell],
        is_odd: bool,
        longest: u64,
        spend: Spend,
    ) -> Result<Option<(u64, Corner)>> {
        self.start(first, is_odd)?;
        let mut now = Vec::new();
        for period in 1..=longest {
            self.alone.run(1)?;
            let population = self.alone.population()?;
            spend(CELL_COST * (population + 64))?;
            match population as usize {
                population if population == 0 || population > MOST_LISTED_CELLS => break,
                population if population != first.len() || period % self.least_period != 0 => {
                    continue;
                }
                _ => self.list(&mut now)?,
            }
            let (down, right, _) = now[0];
            if moved(first, (down, right)).eq(now.iter().copied()) {
                return Ok(Some((period, (down, right))));
            }
        }
        Ok(None)
    }

    /// Adds to `cells` those of a kind whose first cell is at `place`, after any number of
    /// `generations`, which may be negative.
    pub fn draw(
        &mut self,
        index: usize,
        place: Corner,
        generations: i128,
        cells: &mut Vec<LiveCell>,
    ) -> Result {
        let Kind { period, motion, starts_odd, .. } = self.all[index];
        let (periods, phase) =
            (generations.div_euclid(period.into()), generations.rem_euclid(period.into()));
        // Far outside the range of coordinates, one place is as good as another.
        let onward = |place: i64, motion: i64| {
            (i128::from(place) + periods * i128::from(motion)).clamp(-1 << 62, 1 << 62) as i64
        };
        let mut computed = Vec::new();
        if phase as usize >= self.all[index].phases.len() {
            let first = collect(moved(&self.all[index].phases[0], (0, 0)))?;
            self.start(&first, starts_odd)?;
            self.alone.run(phase as u64)?;
            self.list(&mut computed)?;
        }
        let phase = self.all[index].phases.get(phase as usize).unwrap_or(&computed);
        reserve(cells, phase.len())?;
        cells.extend(moved(phase, (onward(place.0, motion.0), onward(place.1, motion.1))));
        Ok(())
    }

    /// Replaces `cells` with those that are being run alone.
    fn list(&self, cells: &mut Vec<LiveCell>) -> Result {
        list_cells(&self.alone, cells)?;
        cells.iter_mut().for_each(|cell| (cell.0, cell.1) = (cell.0 - START.0, cell.1 - START.1));
        Ok(())
    }

    fn start(&mut self, cells: &[LiveCell], is_odd: bool) -> Result {
        self.alone.clear();
        self.alone.start_at(is_odd.into(), (0, 0));
        let mut painter = Painter::new(&self.alone, extent(cells).n)?;
        self.alone.edit(false, &mut Progress::none(), |grid| {
            moved(cells, START)
                .try_for_each(|(row, column, state)| painter.paint(grid, row, column, 1, state))?;
            painter.finish(grid)
        })
    }
}

/// See [`Kind::hull`]. There is an extent for each phase.
fn hull(extents: &[Region], motion: Corner) -> Region {
    let period = extents.len() as i64;
    (0..).zip(extents).fold(Region::default(), |hull, (phase, extent)| {
        let scaled = Region::new(
            extent.row * period,
            extent.column * period,
            extent.m * period,
            extent.n * period,
        );
        hull.union(scaled.moved((-phase * motion.0, -phase * motion.1)))
    })
}
