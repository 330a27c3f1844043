//! What some cells do when they are alone on the plane.
//!
//! An [`Orbit`] is only ever made by running cells until they come back. So whatever has one does
//! repeat alone, which is the first half of what `check` proves.

use super::cells::{LiveCell, MOST_LISTED_CELLS, changes, cost, extent, moved, shift, sort};
use super::periods::greatest_common_divisor;
use super::stepper::Stepper;
use crate::cells::Region;
use crate::cells::block::Corner;
use crate::engine::quadtree::Sample;
use crate::error::{Error, Result, require};
use crate::rule::Rule;
use crate::sys::memory::{Map, collect, extend, insert, push};
use crate::sys::pace::Spend;
use core::hash::{Hash, Hasher};
use core::ops::Index;

/// How many failures to find an orbit are remembered, and the most cells of one.
const MOST_FAILURES: usize = 64;
const LARGEST_FAILURE: usize = 256;

/// One period of a still life, an oscillator or a spaceship, or of several that keep pace.
pub struct Orbit {
    /// The first cell of the first phase is at row 0 and column 0.
    pub phases: Vec<Phase>,
    /// The rows and columns that it moves in a period.
    pub motion: Corner,
    pub velocity: Velocity,
    /// A box that holds every phase if it moves smoothly at that velocity.
    pub hull: Region,
    /// Whether its first phase is of an odd generation, if that matters.
    pub starts_odd: bool,
}

pub struct Phase {
    pub cells: Vec<LiveCell>,
    pub extent: Region,
}

/// So many rows and columns in so many generations, in lowest terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Velocity {
    pub motion: Corner,
    pub generations: u64,
}

impl Velocity {
    pub const ZERO: Self = Self { motion: (0, 0), generations: 1 };

    pub fn new((rows, columns): Corner, period: u64) -> Self {
        let common = [rows, columns].map(i64::unsigned_abs).into_iter();
        let common = common.fold(period, greatest_common_divisor);
        let motion = (rows / common as i64, columns / common as i64);
        Self { motion, generations: period / common }
    }

    pub fn is_zero(self) -> bool {
        self.motion == (0, 0)
    }

    /// The rows and columns moved in so many `generations`, which are a multiple of its own.
    pub fn after(self, generations: u64) -> Result<Corner> {
        let times = i128::from(generations / self.generations);
        let [rows, columns] = [self.motion.0, self.motion.1]
            .map(|motion| i64::try_from(times * i128::from(motion)).ok());
        rows.zip(columns).ok_or(Error::SizeOverflow)
    }
}

impl Orbit {
    fn new(phases: Vec<Phase>, motion: Corner, starts_odd: bool) -> Self {
        let period = phases.len() as i64;
        let hull = (0..).zip(&phases).fold(Region::default(), |hull, (time, phase)| {
            // The box has moved by a fraction of a cell, which is rounded both ways.
            let down = |motion: i64| (-time * motion).div_euclid(period);
            let up = |motion: i64| -(time * motion).div_euclid(period);
            let low = phase.extent.moved((down(motion.0), down(motion.1)));
            hull.union(low).union(phase.extent.moved((up(motion.0), up(motion.1))))
        });
        Self { phases, motion, velocity: Velocity::new(motion, period as u64), hull, starts_odd }
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    /// The cells of all its phases together.
    pub fn size(&self) -> usize {
        self.phases.iter().map(|phase| phase.cells.len()).sum()
    }

    /// The figures of each phase.
    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        self.phases.iter().enumerate().map(|(time, Phase { cells, .. })| {
            let (next, [down, right]) = self.after(time as i128 + 1);
            let changes = changes(cells, &next.cells, (down as i64, right as i64));
            Sample { population: cells.len() as u64, changes }
        })
    }

    /// The phase after so many generations, and how far it has been moved by whole periods.
    pub fn after(&self, time: i128) -> (&Phase, [i128; 2]) {
        let (periods, phase) = match usize::try_from(time) {
            Ok(time) => ((time / self.phases.len()) as i128, time % self.phases.len()),
            _ => {
                let period = self.period().into();
                (time.div_euclid(period), time.rem_euclid(period) as usize)
            }
        };
        (&self.phases[phase], [self.motion.0, self.motion.1].map(|by| periods * i128::from(by)))
    }
}

/// An orbit at a place. Its *time* is counted in generations from its first phase.
#[derive(Clone, Copy)]
pub struct Part {
    pub orbit: usize,
    pub place: Corner,
}

impl Part {
    /// Its phase at any `time`, and where that lies.
    pub fn position(self, orbits: &Orbits, time: i128) -> (&Phase, [i128; 2]) {
        let (phase, [down, right]) = orbits[self].after(time);
        (phase, [i128::from(self.place.0) + down, i128::from(self.place.1) + right])
    }

    /// The same, but counted from an `origin`. Far from that, one place is as good as another.
    pub fn seen_from(self, origin: [i128; 2], orbits: &Orbits, time: i128) -> (&Phase, Corner) {
        let (phase, position) = self.position(orbits, time);
        let along = |axis: usize| (position[axis] - origin[axis]).clamp(-3 << 60, 3 << 60) as i64;
        (phase, (along(0), along(1)))
    }
}

/// How long cells are run to see if they come back, and how large they may become meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub struct Patience {
    pub generations: u64,
    /// In rows and in columns.
    pub size: (i64, i64),
}

impl Patience {
    /// For cells that may grow only a little larger than some `places`.
    pub fn around(places: &[LiveCell], generations: u64) -> Self {
        let room = extent(places).grown(16);
        Self { generations, size: (room.m, room.n) }
    }

    /// For cells that are known to come back after so many `generations`.
    pub fn until(generations: u64) -> Self {
        Self { generations, size: (i64::MAX, i64::MAX) }
    }
}

/// The orbits that have been found under one rule.
pub struct Orbits {
    pub all: Vec<Orbit>,
    /// Each one's index by its first phase: for even generations, and for odd ones if they differ.
    by_cells: [Map<Normalised, usize>; 2],
    /// Likewise, some cells that have lately been run in vain. A pattern often has many copies of those.
    failures: [Map<Normalised, Patience>; 2],
    pub stepper: Stepper,
    /// 2 if odd and even generations have backgrounds of their own, and otherwise 1.
    pub least_period: u64,
    /// The bytes that are left for orbits, and for whatever else is listed cell by cell.
    pub spare_memory: usize,
    scratch: Normalised,
}

/// Cells whose first is at row 0 and column 0.
#[derive(Default, PartialEq, Eq)]
struct Normalised(Vec<LiveCell>);

/// A word for each cell is a third of the work of hashing its fields.
impl Hash for Normalised {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for &(row, column, state) in &self.0 {
            hasher.write_i64(row << 36 ^ column << 8 ^ i64::from(state));
        }
    }
}

impl Index<Part> for Orbits {
    type Output = Orbit;

    fn index(&self, part: Part) -> &Orbit {
        &self.all[part.orbit]
    }
}

impl Orbits {
    /// None yet, within a memory `limit`. 0 is no limit.
    pub fn new(rule: &Rule, limit: usize) -> Self {
        Self {
            all: Vec::new(),
            by_cells: Default::default(),
            failures: Default::default(),
            stepper: Stepper::new(rule),
            least_period: if rule.background(0) == rule.background(1) { 1 } else { 2 },
            spare_memory: if limit == 0 { usize::MAX } else { limit },
            scratch: Normalised::default(),
        }
    }

    /// Whether the backgrounds and a `velocity` allow something to have this `period`.
    pub fn may_repeat(&self, velocity: Velocity, period: u64) -> bool {
        period.is_multiple_of(velocity.generations) && period.is_multiple_of(self.least_period)
    }

    /// Fails unless so many `bytes` more fit the memory limit.
    pub fn afford(&self, bytes: usize) -> Result {
        require(bytes <= self.spare_memory, Error::NoMemory)
    }

    /// Some `cells` of a `generation` as a part, if they are found to repeat alone.
    pub fn find(
        &mut self,
        cells: &[LiveCell],
        generation: u64,
        patience: Patience,
        spend: Spend,
    ) -> Result<Option<Part>> {
        let Some(&(row, column, _)) = cells.first() else { return Ok(None) };
        let (place, parity) = ((row, column), (generation % self.least_period) as usize);
        spend(cost(cells))?;
        if let Some(part) = self.look_up(cells, generation)? {
            return Ok(Some(part));
        }
        if self.failures[parity].get(&self.scratch) == Some(&patience) {
            return Ok(None);
        }
        let key = collect(self.scratch.0.iter().copied())?;
        let Some(orbit) = self.run(parity == 1, patience, spend)? else {
            if self.failures[parity].len() == MOST_FAILURES {
                self.failures[parity].clear();
            }
            if key.len() <= LARGEST_FAILURE {
                insert(&mut self.failures[parity], Normalised(key), patience)?;
            }
            return Ok(None);
        };
        let taken = bytes(orbit.size() + key.len(), orbit.phases.len() + 4);
        self.spare_memory = self.spare_memory.saturating_sub(taken);
        push(&mut self.all, orbit)?;
        insert(&mut self.by_cells[parity], Normalised(key), self.all.len() - 1)?;
        Ok(Some(Part { orbit: self.all.len() - 1, place }))
    }

    /// The same, but only if they have been found before. It leaves them in `scratch`, moved to 0.
    pub fn look_up(&mut self, cells: &[LiveCell], generation: u64) -> Result<Option<Part>> {
        let place = cells.first().map_or((0, 0), |cell| (cell.0, cell.1));
        self.scratch.0.clear();
        extend(&mut self.scratch.0, moved(cells, (-place.0, -place.1)))?;
        let known = &self.by_cells[(generation % self.least_period) as usize];
        Ok(known.get(&self.scratch).map(|&orbit| Part { orbit, place }))
    }

    /// Runs the cells in `scratch` until they come back.
    fn run(&mut self, starts_odd: bool, patience: Patience, spend: Spend) -> Result<Option<Orbit>> {
        let (mut phases, mut size) = (Vec::new(), 0);
        for time in 1..=patience.generations {
            let extent = extent(&self.scratch.0);
            size += self.scratch.0.len();
            let is_too_large = extent.m > patience.size.0 || extent.n > patience.size.1;
            if extent.is_empty() || is_too_large || size > MOST_LISTED_CELLS {
                break;
            }
            self.afford(bytes(size, time as usize))?;
            push(&mut phases, Phase { cells: collect(self.scratch.0.iter().copied())?, extent })?;
            let (last, is_odd) = (&phases[phases.len() - 1].cells, starts_odd ^ (time % 2 == 0));
            self.stepper.step(last, is_odd, &mut self.scratch.0, spend)?;
            let returns_to = |earlier: u64| {
                shift(&phases[earlier as usize].cells, &self.scratch.0)
                    .filter(|_| (time - earlier).is_multiple_of(self.least_period))
            };
            if let Some(motion) = returns_to(0) {
                return Ok(Some(Orbit::new(phases, motion, starts_odd)));
            }
            // Brent's method: they may have fallen into a cycle that the first phase is not in.
            if returns_to(time.next_power_of_two() / 2).is_some() {
                break;
            }
        }
        Ok(None)
    }

    /// How many of some `parts` have each orbit, by its index.
    pub fn counts(&self, parts: &[Part]) -> Result<Vec<u64>> {
        let mut counts = collect(self.all.iter().map(|_| 0))?;
        parts.iter().for_each(|part| counts[part.orbit] += 1);
        Ok(counts)
    }

    /// The cells of some `parts` at a `time`, in reading order.
    pub fn draw(&self, parts: &[Part], time: i128, spend: Spend) -> Result<Vec<LiveCell>> {
        let mut cells = Vec::new();
        for part in parts {
            let (phase, offset) = part.seen_from([0, 0], self, time);
            extend(&mut cells, moved(&phase.cells, offset))?;
            spend(cost(&phase.cells))?;
        }
        sort(&mut cells);
        Ok(cells)
    }
}

/// About the bytes of so many `cells` in so many `phases`.
fn bytes(cells: usize, phases: usize) -> usize {
    cells * size_of::<LiveCell>() + phases * 3 * size_of::<Phase>()
}
