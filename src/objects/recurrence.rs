//! Whether a whole open pattern comes back, in place or moved.
//!
//! Its population and heat are traced, which the quadtree can do without making each generation. The
//! cells are compared only when those figures come again. No cell is ever listed, so this answers
//! for the largest spaceships too.

use crate::cells::Region;
use crate::cells::block::Corner;
use crate::engine::quadtree::{FORECAST, Sample};
use crate::error::Result;
use crate::grid::{Moment, Transaction};
use crate::sys::memory::{collect, extend};

/// The figures of each generation from a first one on. All that it runs is hidden.
pub struct Trace {
    pub first: Moment,
    extent: Region,
    pub samples: Vec<Sample>,
    /// Where the last forecast was made.
    last: Moment,
    /// The pattern is known not to come back within so many generations.
    tested: u64,
}

impl Trace {
    pub fn new(grid: &mut Transaction) -> Result<Self> {
        let (first, samples) = (grid.hide()?, collect(grid.forecast()?)?);
        Ok(Self { last: first.clone(), first, extent: grid.extent()?, samples, tested: 0 })
    }

    /// Traces some more generations.
    pub fn extend(&mut self, grid: &mut Transaction) -> Result {
        grid.go_on_from(&self.last, FORECAST as u64)?;
        self.last = grid.moment()?;
        extend(&mut self.samples, grid.forecast()?.into_iter())
    }

    /// The period and motion with which the pattern comes back, if that is the `longest` or less.
    /// It must be a multiple of the `least_period`.
    pub fn find_return(
        &mut self,
        grid: &mut Transaction,
        (least_period, longest): (u64, u64),
    ) -> Result<Option<(u64, Corner)>> {
        for period in self.tested + 1..=longest {
            if period as usize == self.samples.len() {
                self.extend(grid)?;
            }
            self.tested = period;
            if period % least_period == 0
                && self.samples.starts_with(&self.samples[period as usize..])
            {
                grid.go_on_from(&self.last, period % FORECAST as u64)?;
                let extent = grid.extent()?;
                let motion = (extent.row - self.extent.row, extent.column - self.extent.column);
                if extent == self.extent.moved(motion) && grid.is_moved(&self.first, motion)? {
                    return Ok(Some((period, motion)));
                }
            }
        }
        Ok(None)
    }

    /// Whether the figures so far are one series twice or more, as those of settled objects are.
    pub fn looks_periodic(&self) -> bool {
        (1..=self.samples.len() / 2).any(|period| self.samples.starts_with(&self.samples[period..]))
    }
}
