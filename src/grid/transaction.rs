//! Every change to a grid is a transaction: it succeeds, or the grid is rolled back.
//!
//! The progress callback may read the grid meanwhile, and must only ever see a whole generation of
//! its true history. So work that it should not see is *hidden*: the callback is then shown a
//! snapshot, and that is where an interruption leaves the grid.

use super::{Grid, Moment, Progress};
use crate::cells::block::{BlockBuffer, Corner, Layer, SIDE, corners};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::sys::pace::BLOCK_COST;
use core::ops::{Deref, Range};

/// A grid that is being changed. It reads as the grid does.
pub struct Transaction<'a, 'b> {
    pub(super) grid: &'a mut Grid,
    pub(super) progress: &'a mut Progress<'b>,
    /// What a failure goes back to.
    before: Option<Moment>,
    /// What the callback is shown while work is hidden.
    shown: Option<Moment>,
    /// Running past this generation is hidden.
    pub last_shown: u64,
    /// Whether a cell has been changed by writing.
    is_edited: bool,
}

impl Grid {
    /// Does `work`. Unless it is said that it `can_fail`, only the engine may make it fail.
    #[inline]
    fn transaction<T>(
        &mut self,
        can_fail: bool,
        progress: &mut Progress,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let before = (can_fail || self.engine.can_fail()).then(|| self.moment()).transpose()?;
        let (shown, last_shown, is_edited) = (None, u64::MAX, false);
        let mut this = Transaction { grid: self, progress, before, shown, last_shown, is_edited };
        let outcome = work(&mut this);
        match outcome {
            Ok(_) => this.shown = None,
            Err(Error::Interrupted) => {}
            Err(_) => this.shown = this.before.take(),
        }
        outcome
    }

    /// A transaction that moves through time.
    #[inline]
    pub(crate) fn evolve<T>(
        &mut self,
        can_fail: bool,
        progress: &mut Progress,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        // This waits until now so that a series of edits takes only one snapshot.
        if self.history.start.is_none() {
            self.history.start = Some(self.engine.snapshot()?);
        }
        self.transaction(can_fail, progress, work)
    }

    /// A transaction that writes cells. All of it is hidden.
    pub(crate) fn edit(
        &mut self,
        can_fail: bool,
        progress: &mut Progress,
        writes: impl FnOnce(&mut Transaction) -> Result,
    ) -> Result {
        let is_edited = self.transaction(can_fail || progress.is_watched(), progress, |this| {
            this.shown.clone_from(&this.before);
            writes(this).map(|()| this.is_edited)
        })?;
        if is_edited {
            self.forget_history();
        }
        Ok(())
    }

    fn moment(&mut self) -> Result<Moment> {
        Ok(Moment { snapshot: self.engine.snapshot()?, generation: self.generation })
    }

    fn restore(&mut self, moment: &Moment) {
        self.engine.restore(&moment.snapshot);
        self.generation = moment.generation;
    }
}

/// This ends the transaction even if the callback panics.
impl Drop for Transaction<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        (self.grid.shown, self.before) = (None, None);
        if let Some(shown) = self.shown.take() {
            self.grid.restore(&shown);
        }
        self.grid.engine.release();
    }
}

impl Deref for Transaction<'_, '_> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        self.grid
    }
}

impl Transaction<'_, '_> {
    /// Counts work done, and calls the callback if that is due. Fails if it says to stop.
    #[inline]
    pub fn spend(&mut self, word_steps: u64) -> Result {
        self.progress.pace.spend(word_steps);
        if self.progress.pace.is_due() { self.report() } else { Ok(()) }
    }

    /// The word steps that the call has done.
    pub fn spent(&self) -> u64 {
        self.progress.pace.spent()
    }

    #[cold]
    fn report(&mut self) -> Result {
        let generation = self.grid.generation;
        if let Some(Moment { snapshot, generation }) = self.shown.clone() {
            (self.grid.shown, self.grid.generation) = (Some(snapshot), generation);
        }
        let outcome = self.progress.report(self.grid);
        (self.grid.shown, self.grid.generation) = (None, generation);
        outcome
    }

    /// The present, to come back to.
    pub fn moment(&mut self) -> Result<Moment> {
        let same = self.held().find(|moment| moment.generation == self.generation);
        same.map_or_else(|| self.grid.moment(), Ok)
    }

    /// Hides what is done from now on, until [`Self::go_to`] comes back to what is being shown.
    /// Returns the present.
    pub fn hide(&mut self) -> Result<Moment> {
        let now = self.moment()?;
        self.shown.get_or_insert_with(|| now.clone());
        Ok(now)
    }

    pub fn go_to(&mut self, moment: &Moment) -> Result {
        if moment.generation != self.generation {
            if self.shown.is_none() {
                self.hide()?;
            }
            self.grid.restore(moment);
        }
        self.shown.take_if(|shown| shown.generation == moment.generation);
        Ok(())
    }

    /// Each moment that there is a snapshot of.
    pub(super) fn held(&self) -> impl Iterator<Item = Moment> {
        self.history.moments().chain(self.before.clone()).chain(self.shown.clone())
    }

    /// Runs so many `generations`, or until the call's deadline. They may pass `u64::MAX`, where
    /// only odd and even matter.
    pub fn advance(&mut self, mut generations: u64) -> Result {
        let mut plan = self.plan.for_call(generations, self.time());
        while generations > 0 {
            generations -= self.advance_some(generations, &mut plan)?;
            if self.progress.pace.is_due() {
                if self.progress.pace.is_out_of_time() {
                    break;
                }
                self.report()?;
            }
        }
        Ok(())
    }

    /// Runs at `most` so many generations, as far as the engine goes at once, and returns how many.
    #[inline]
    pub(super) fn advance_some(&mut self, mut most: u64, plan: &mut Plan) -> Result<u64> {
        if self.shown.is_none() {
            match self.last_shown.saturating_sub(self.generation) {
                0 => drop(self.hide()?),
                visible => most = most.min(visible),
            }
        }
        let (now, pace) = ((self.generation, self.time()), &mut self.progress.pace);
        let Grid { engine, history, generation, .. } = &mut *self.grid;
        let done = history.detector.advance(&mut **engine, now, most, plan, pace)?;
        *generation = generation.wrapping_add(done);
        Ok(done)
    }

    /// Replaces some `rows` of a block. No cell may be off a board.
    #[inline]
    pub fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result {
        self.is_edited |= self.grid.engine.write(corner, rows, block)?;
        self.spend(BLOCK_COST)
    }

    /// Replaces each word of some `rows` of a block with `combine(old, new)`, in the columns of `mask`.
    #[inline]
    pub fn merge(
        &mut self,
        corner: Corner,
        (rows, mask): (Range<usize>, u64),
        new: &[Layer],
        combine: impl Fn(u64, u64) -> u64,
    ) -> Result {
        let mut buffer = BlockBuffer::new();
        let block = buffer.block(new.len());
        self.read(corner, rows.clone(), block);
        for (old, new) in block.iter_mut().zip(new) {
            for (old, &new) in old[rows.clone()].iter_mut().zip(&new[rows.clone()]) {
                *old = *old & !mask | combine(*old, new) & mask;
            }
        }
        self.write(corner, rows, block)
    }

    /// Kills every cell. On a board that takes time by its area.
    pub fn kill_all(&mut self) -> Result {
        if self.is_open() {
            self.is_edited |= !self.extent()?.is_empty();
            self.grid.engine.clear();
            return Ok(());
        }
        let mut buffer = BlockBuffer::new();
        let empty = buffer.block(self.layers());
        corners(self.frame()).try_for_each(|corner| self.write(corner, 0..SIDE, empty))
    }
}
