//! Making one grid from another.

use super::{Grid, Progress};
use crate::cells::block::{self, SIDE, corners};
use crate::engine::cycle::Repeat;
use crate::error::{Error, Result, require};
use crate::rule::{Edges, Options};
use crate::sys::pace::{BLOCK_COST, Spend};

impl Grid {
    /// An independent copy. This is not `Clone`, which could not report a lack of memory.
    pub fn try_clone(&self) -> Result<Self> {
        self.try_clone_watched(&mut |_| Ok(()))
    }

    pub(crate) fn try_clone_watched(&self, spend: Spend) -> Result<Self> {
        let mut copy = self.blank(&self.options, self.memory_limit)?;
        copy.history = self.history.try_clone(|snapshot| {
            copy.engine.load(&*self.engine, Some(snapshot), spend)?;
            copy.engine.snapshot()
        })?;
        copy.engine.load(&*self.engine, self.at(), spend)?;
        Ok(Self { plan: self.plan, ..copy })
    }

    /// An empty grid with other `options`, but the same size, position and generation.
    fn blank(&self, options: &Options, memory_limit: usize) -> Result<Self> {
        let mut blank = Self::on(self.plan.cpu, self.size, options, memory_limit)?;
        blank.start_at(self.generation, self.origin);
        Ok(blank)
    }

    /// The same cells, as if they had just been edited, under other `options` whose rule has their
    /// states.
    pub(crate) fn converted(&self, options: &Options, limit: usize, spend: Spend) -> Result<Self> {
        if options.edges != Edges::Open {
            require(self.frame().contains(self.extent()?), Error::DoesNotFit)?;
            self.check_spelling_out(self.frame(), spend)?;
        }
        let mut grid = self.blank(options, limit)?;
        grid.engine.load(&*self.engine, self.at(), spend).map(|()| grid)
    }

    /// A copy to experiment on, within a memory `limit`. It has no past, but knows its period.
    pub(crate) fn scratch_copy(&self, limit: usize, spend: Spend) -> Result<Self> {
        let mut copy = self.converted(&self.options, limit, spend)?;
        if let Some(period) = self.known_period() {
            copy.history.detector.found(Repeat { period, from: 0 });
        }
        Ok(copy)
    }

    /// If the background is alive, as under B0 it may be: a board with the cells that differ from it.
    /// An open grid holds those already.
    pub(crate) fn unlike_background(&self, spend: Spend) -> Result<Option<Self>> {
        if self.is_open() || !self.options.rule.background(self.generation) {
            return Ok(None);
        }
        let mut inverse = self.converted(&self.options, 0, spend)?;
        inverse.invert(spend).map(|()| Some(inverse))
    }

    /// Turns each dead cell of a new board of two states into a live one, and each live one dead.
    pub(crate) fn invert(&mut self, spend: Spend) -> Result {
        let frame = self.frame();
        self.edit(false, &mut Progress::none(), |grid| {
            corners(frame).try_for_each(|corner| {
                grid.merge(corner, block::overlap(corner, frame), &[[0; SIDE]], |old, _| !old)?;
                spend(BLOCK_COST)
            })
        })
    }
}
