//! When a soup that has not settled is given up, and whether it is then said to be growing.
//!
//! These limits count cells for each copy that the soup's symmetry makes.

use super::SoupSymmetry;
use crate::objects::{Advice, OPEN_SETTLE_LIMIT};

/// A soup that is seen with more is given up.
const MOST_CELLS: u64 = 1 << 14;
/// A population that rises and falls by more is taken for a replicator's, and not an oscillator's.
const GREATEST_SWING: u128 = 1 << 9;

pub fn most_cells(symmetry: SoupSymmetry) -> u64 {
    MOST_CELLS * u64::from(symmetry.order())
}

/// What has been seen of a soup's population.
pub struct Trend {
    symmetry: SoupSymmetry,
    /// The last few, the newest first. They span about a doubling of the time run.
    recent: [u128; 8],
    seen: usize,
    /// The greatest: in the second eighth of the longest run, and in its second half.
    early: u128,
    late: u128,
}

impl Trend {
    pub fn new(symmetry: SoupSymmetry) -> Self {
        Self { symmetry, recent: [0; _], seen: 0, early: 0, late: 0 }
    }

    /// Notes the `population` at a `generation`.
    pub fn add(&mut self, generation: u64, population: u128) -> Advice {
        self.recent.rotate_right(1);
        (self.recent[0], self.seen) = (population, self.seen + 1);
        match generation / (OPEN_SETTLE_LIMIT / 8) {
            1 => self.early = self.early.max(population),
            4.. => self.late = self.late.max(population),
            _ => {}
        }
        self.advice()
    }

    fn advice(&self) -> Advice {
        let recent = self.recent.iter().take(self.seen);
        let swing = recent.clone().max().zip(recent.min()).map_or(0, |(most, least)| most - least);
        match self.recent[0] > most_cells(self.symmetry).into() {
            true => Advice::GiveUp,
            false if swing > GREATEST_SWING * u128::from(self.symmetry.order()) => Advice::Growing,
            false => Advice::Usual,
        }
    }

    /// Once the run is over.
    pub fn is_growing(&self) -> bool {
        self.advice() != Advice::Usual || self.late > self.early + self.early / 4
    }
}
