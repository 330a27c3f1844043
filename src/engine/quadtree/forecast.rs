//! The population and heat of the next generations, without making them.
//!
//! The middles of the windows that start at each leaf tile the plane. So each distinct window is run
//! once, its middle is counted in every generation, and the counts are multiplied by how often it
//! occurs. Nothing is interned, which is most of what a step of one generation costs.

use super::Quadtree;
use super::store::{EMPTY, LEAF_LEVEL, Quadrants};
use super::window::MOST_GENERATIONS;
use crate::error::{Error, Result, require};
use crate::sys::memory::{collect, reserve};
use crate::sys::pace::Pace;
use core::array::from_fn;

/// The generations of one forecast.
pub const FORECAST: usize = MOST_GENERATIONS;

/// The figures of one generation. They stop at the largest value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sample {
    pub population: u64,
    /// How many cells have another state in the next.
    pub changes: u64,
}

impl Quadtree {
    /// The figures of the current cells, which are of `generation`, and of those after.
    pub fn forecast(&mut self, generation: u64, pace: &mut Pace) -> Result<[Sample; FORECAST]> {
        let (windows, mut samples) = (self.distinct_windows()?, [Sample::default(); FORECAST]);
        for batch in windows.chunks(self.windows.cpu.lanes()) {
            let window = |lane: usize| batch.get(lane).map_or([EMPTY; 4], |window| window.0);
            self.windows.trace(&self.store, window, generation % 2 == 1, |time, counts| {
                let Sample { population, changes } = &mut samples[time];
                for (total, counts) in [population, changes].into_iter().zip(counts) {
                    for (window, &count) in batch.iter().zip(counts) {
                        *total = total.saturating_add(window.1.saturating_mul(count));
                    }
                }
            });
        }
        pace.spend((windows.len() * FORECAST) as u64 * super::WINDOW_ROWS * 2);
        Ok(samples)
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
