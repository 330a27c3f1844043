//! The population and heat of the next generations, without making them.
//!
//! The middles of the windows that start at each leaf tile the plane. So each distinct window is run
//! once, its middle is counted in every generation, and the counts are multiplied by how often it
//! occurs. Nothing is interned, which is most of what a step of one generation costs.

use super::Quadtree;
use super::step::WINDOW_ROWS;
use super::store::{EMPTY, LEAF_LEVEL, Quadrants, Store};
use super::window::{MOST_GENERATIONS, Windows};
use crate::error::{Error, Result, require};
use crate::sys::memory::{collect, reserve};
use crate::sys::pace::Pace;
use crate::sys::threads::{Threads, fork_join, lock};
use core::array::from_fn;
use std::sync::Mutex;

/// The generations of one forecast.
pub const FORECAST: usize = MOST_GENERATIONS;

/// The windows that a thread takes at a time, which is about half a millisecond of work.
const TASK: usize = 512;

/// The figures of one generation. They stop at the largest value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sample {
    pub population: u64,
    /// How many cells have another state in the next.
    pub changes: u64,
}

impl Sample {
    /// Adds the figures of a part that occurs so many `times`.
    #[inline]
    fn add(&mut self, part: Self, times: u64) {
        self.population = self.population.saturating_add(part.population.saturating_mul(times));
        self.changes = self.changes.saturating_add(part.changes.saturating_mul(times));
    }
}

/// The figures of some `windows` together.
fn run(
    runner: &mut Windows,
    store: &Store,
    windows: &[(Quadrants, u64)],
    from_odd: bool,
) -> [Sample; FORECAST] {
    let mut samples = [Sample::default(); FORECAST];
    for batch in windows.chunks(runner.cpu.lanes()) {
        let window = |lane: usize| batch.get(lane).map_or([EMPTY; 4], |window| window.0);
        runner.trace(store, window, from_odd, |time, [populations, changes]| {
            for ((&(_, times), &population), &changes) in batch.iter().zip(populations).zip(changes)
            {
                samples[time].add(Sample { population, changes }, times);
            }
        });
    }
    samples
}

impl Quadtree {
    /// The figures of the current cells, which are of `generation`, and of those after.
    pub fn forecast(
        &mut self,
        generation: u64,
        threads: &mut Threads,
        pace: &mut Pace,
    ) -> Result<[Sample; FORECAST]> {
        let (windows, total) =
            (self.distinct_windows()?, Mutex::new([Sample::default(); FORECAST]));
        let (Self { store, windows: own, .. }, tasks) = (self, Mutex::new(windows.chunks(TASK)));
        let work = |runner: &mut Windows| {
            while let Some(task) = { lock(&tasks).next() } {
                let samples = run(runner, store, task, generation % 2 == 1);
                lock(&total)
                    .iter_mut()
                    .zip(samples)
                    .for_each(|(total, sample)| total.add(sample, 1));
            }
        };
        let (cpu, rule) = (own.cpu, own.rule);
        // A helper that finds no memory leaves the work to the others.
        let help =
            || _ = Windows::new(cpu, &rule, store.layers()).map(|mut runner| work(&mut runner));
        fork_join(threads.up_to(windows.len() / TASK) - 1, &help, &mut || work(own));
        pace.spend((windows.len() * FORECAST) as u64 * WINDOW_ROWS * 2);
        Ok(*lock(&total))
    }

    /// Each distinct 2 x 2 of leaves that is not empty, and how often it occurs.
    fn distinct_windows(&self) -> Result<Vec<(Quadrants, u64)>> {
        // The root's margin is so wide that no window that starts outside it has a cell in its middle.
        let (mut windows, mut smaller) =
            (collect([([self.root.id, EMPTY, EMPTY, EMPTY], 1u64)])?, Vec::new());
        for _ in LEAF_LEVEL..self.root.level {
            require(5 * size_of_val(&windows[..]) <= self.spare(), Error::NoMemory)?;
            smaller.clear();
            reserve(&mut smaller, 4 * windows.len())?;
            for &(squares, count) in &windows {
                let children = squares.map(|id| self.store.quadrants(id));
                let child = |row: usize, column: usize| {
                    children[row / 2 * 2 + column / 2][row % 2 * 2 + column % 2]
                };
                let starts = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
                let all =
                    starts.map(|(row, column)| from_fn(|at| child(row + at / 2, column + at % 2)));
                smaller.extend(
                    all.filter(|&window: &Quadrants| window != [EMPTY; 4])
                        .map(|window| (window, count)),
                );
            }
            smaller.sort_unstable_by_key(|window| {
                window.0.iter().fold(0, |key, &id| key << 32 | u128::from(id))
            });
            smaller.dedup_by(|later, first| {
                let is_same = later.0 == first.0;
                first.1 = first.1.saturating_add(if is_same { later.1 } else { 0 });
                is_same
            });
            core::mem::swap(&mut windows, &mut smaller);
        }
        Ok(windows)
    }
}
