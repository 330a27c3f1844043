//! A grid that another language holds, where no borrow checker can keep calls apart.
//!
//! A call that would conflict with one in progress fails with [`Error::Busy`]. In practice that is a
//! call from a progress callback. Such a callback may read its grid even while that is being changed:
//! the call that has the grid lends it for as long as the callback runs.

use super::{Grid, Progress};
use crate::error::{Error, Result};
use core::ops::{ControlFlow, Deref};
use core::ptr::NonNull;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

pub struct Handle {
    grid: RwLock<Grid>,
    lent: RwLock<Option<Lent>>,
}

struct Lent(NonNull<Grid>);

// SAFETY: it stands for a `&Grid`, and a grid is Sync.
unsafe impl Send for Lent {}
// SAFETY: as above.
unsafe impl Sync for Lent {}

/// A grid to read.
pub struct Reading<'a>(Source<'a>);

enum Source<'a> {
    Own(RwLockReadGuard<'a, Grid>),
    /// The lock keeps the loan from ending.
    Lent(NonNull<Grid>, #[expect(dead_code)] RwLockReadGuard<'a, Option<Lent>>),
}

impl Deref for Reading<'_> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        match &self.0 {
            Source::Own(grid) => grid,
            // SAFETY: `Handle::lend` holds a reference to it until it has had the lock to itself.
            Source::Lent(grid, _) => unsafe { grid.as_ref() },
        }
    }
}

impl Handle {
    pub fn new(grid: Grid) -> Self {
        Self { grid: RwLock::new(grid), lent: RwLock::new(None) }
    }

    #[inline]
    pub fn read(&self) -> Result<Reading<'_>> {
        acquired(self.grid.try_read()).map(Source::Own).or_else(|_| self.borrowed()).map(Reading)
    }

    #[cold]
    fn borrowed(&self) -> Result<Source<'_>> {
        let lent = acquired(self.lent.try_read())?;
        Ok(Source::Lent(lent.as_ref().ok_or(Error::Busy)?.0, lent))
    }

    #[inline]
    pub fn write(&self) -> Result<RwLockWriteGuard<'_, Grid>> {
        acquired(self.grid.try_write())
    }

    /// Does `work` on this grid. At each of its pauses `stop` is given the generation, may read the
    /// grid, and says whether to stop.
    #[inline]
    pub fn watch<T>(
        &self,
        mut stop: impl FnMut(u64) -> bool,
        work: impl FnOnce(&mut Progress) -> T,
    ) -> T {
        work(&mut Progress::new(&mut |shown: &Grid| {
            let stops = match self.read() {
                Ok(grid) => stop(grid.generation()),
                Err(_) => self.lend(shown, &mut || stop(shown.generation())),
            };
            if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }))
    }

    fn lend(&self, grid: &Grid, callback: &mut dyn FnMut() -> bool) -> bool {
        struct Loan<'a>(&'a RwLock<Option<Lent>>);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
            }
        }
        let _loan = Loan(&self.lent);
        *self.lent.write().unwrap_or_else(PoisonError::into_inner) = Some(Lent(grid.into()));
        callback()
    }
}

/// A panic that poisoned the lock has been reported already, so the grid can still be used and freed.
#[inline]
fn acquired<T>(attempt: Result<T, TryLockError<T>>) -> Result<T> {
    match attempt {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Error::Busy),
    }
}
