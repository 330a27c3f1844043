//! What a grid knows of the time since its last edit.

use crate::engine::Snapshot;
use crate::engine::cycle::Detector;
use crate::error::Result;

/// What [`super::Grid::settle`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The smallest period: 1 for a still or empty grid.
    pub period: u64,
    /// The first generation, since the last edit, that is part of the cycle.
    pub start: u64,
}

/// A generation that a grid can go back to.
#[derive(Clone)]
pub struct Moment {
    pub(super) snapshot: Snapshot,
    pub generation: u64,
}

pub struct History {
    /// The generation of the last edit.
    pub edited: u64,
    /// The cells as that left them. None until the grid is next run.
    pub start: Option<Snapshot>,
    pub detector: Detector,
    pub cycle: Option<Cycle>,
    /// Generations that a rewind has passed, at ever shorter distances before where it ended.
    pub checkpoints: [Option<Moment>; 3],
}

impl History {
    /// The snapshots that it holds while a grid is run: `start`, and the detector's candidate.
    pub const SNAPSHOTS: usize = 2;

    pub fn new(uses_fingerprints: bool) -> Result<Self> {
        Ok(Self {
            edited: 0,
            start: None,
            detector: Detector::new(uses_fingerprints)?,
            cycle: None,
            checkpoints: Default::default(),
        })
    }

    /// A copy for another engine. `copy` gives that engine a snapshot's cells, and returns its own.
    pub fn try_clone(&self, mut copy: impl FnMut(&Snapshot) -> Result<Snapshot>) -> Result<Self> {
        let start = self.start.as_ref().map(&mut copy).transpose()?;
        Ok(Self {
            start,
            detector: self.detector.try_clone(copy)?,
            checkpoints: Default::default(),
            ..*self
        })
    }

    /// Forgets everything: the grid has been edited at `generation`.
    #[inline]
    pub fn restart(&mut self, generation: u64) {
        (self.edited, self.start, self.cycle) = (generation, None, None);
        self.checkpoints = Default::default();
        self.detector.reset();
    }

    /// Each moment that it has a snapshot of. The first is the last edit.
    pub fn moments(&self) -> impl Iterator<Item = Moment> {
        let start = self.start.clone().map(|snapshot| Moment { snapshot, generation: self.edited });
        let candidate = self.detector.candidate.as_ref().map(|candidate| Moment {
            snapshot: candidate.snapshot.clone(),
            generation: self.edited.wrapping_add(candidate.time),
        });
        start.into_iter().chain(candidate).chain(self.checkpoints.iter().flatten().cloned())
    }
}
