//! Asking now and then whether a search should stop, in the middle of a soup too.

use crate::error::{Error, Result, require};
use crate::grid::{Grid, Progress};
use crate::sys::pace::Pace;
use core::ops::ControlFlow;

pub struct Watch<'a> {
    pub pace: Pace,
    stops: &'a mut dyn FnMut() -> bool,
}

impl<'a> Watch<'a> {
    pub fn new(stops: &'a mut dyn FnMut() -> bool) -> Self {
        Self { pace: Pace::new(true), stops }
    }

    /// Counts work done, and fails if it is time to ask and the answer is to stop.
    #[inline]
    pub fn spend(&mut self, word_steps: u64) -> Result {
        self.pace.spend(word_steps);
        require(!self.pace.pause(&mut self.stops), Error::Interrupted)
    }

    /// Makes a `call` on a grid, which keeps to the same pace.
    pub fn on_grid<T>(&mut self, call: impl FnOnce(&mut Progress) -> T) -> T {
        let mut callback = |_: &Grid| match (self.stops)() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let mut progress = Progress::new(&mut callback);
        progress.pace = self.pace;
        let outcome = call(&mut progress);
        self.pace = progress.pace;
        outcome
    }
}
