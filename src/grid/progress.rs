//! Asking the caller now and then whether a long call should go on.

use super::Grid;
use crate::error::{Error, Result, require};
use crate::sys::pace::Pace;
use core::ops::ControlFlow;

type Callback<'a> = &'a mut dyn FnMut(&Grid) -> ControlFlow<()>;

/// The caller's progress callback, if there is one, and when to call it.
pub struct Progress<'a> {
    pub pace: Pace,
    callback: Option<Callback<'a>>,
}

impl<'a> Progress<'a> {
    #[inline]
    pub fn new(callback: Callback<'a>) -> Self {
        Self { pace: Pace::new(true), callback: Some(callback) }
    }

    /// For a call that nobody watches.
    #[inline]
    pub fn none() -> Self {
        Self { pace: Pace::new(false), callback: None }
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.callback.is_some()
    }

    /// Shows the callback `grid` if that is due, and fails if the answer is to stop.
    #[inline]
    pub fn report(&mut self, grid: &Grid) -> Result {
        let stop = || self.callback.as_mut().is_some_and(|callback| callback(grid).is_break());
        require(!self.pace.pause(stop), Error::Interrupted)
    }

    /// The [`crate::sys::pace::Spend`] of a call that only reads `grid`.
    pub fn showing(&mut self, grid: &Grid) -> impl FnMut(u64) -> Result {
        move |word_steps| {
            self.pace.spend(word_steps);
            self.report(grid)
        }
    }
}
