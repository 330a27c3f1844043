//! What a `life_grid *` leads to, and how a progress callback may read it in the middle of a call.

use super::checked;
use super::time::life_progress;
use crate::error::require;
use crate::grid::Progress;
use crate::sys::memory::reserved;
use crate::sys::threads::without_cancellation;
use crate::{Error, Grid, Result, Rule};
use core::cell::{Cell, UnsafeCell};
use core::ffi::{c_char, c_void};
use core::ops::ControlFlow;
use core::ptr;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::io::Write;

/// A pattern that the library holds, with its options and generation count.
///
/// With dead edges or on a torus, it is a board of m rows and n columns. That reserves 4 bits of
/// address space a cell, but only regions where something has lived become resident.
///
/// With LIFE_EDGES_OPEN it is an endless plane, and m x n is only a frame whose top-left cell is row
/// 0, column 0. Rows and columns may be negative or beyond it, out to 2^60 either way. Under a B0
/// rule, an open grid's cells are those that differ from the background, as Golly shows them.
///
/// A grid remembers what it has learned from call to call, so running it in many calls costs little
/// more than in one. An edit is any real change of cells, rule or edges.
pub struct life_grid {
    grid: UnsafeCell<Grid>,
    /// The grid, as a call that is changing it has lent it to the progress callback.
    lent: Cell<*const Grid>,
    /// How many progress callbacks are running.
    callbacks: AtomicUsize,
    progress: Cell<(life_progress, *mut c_void)>,
    /// The rule as a C string, for `life_grid_get_options`.
    rule: Cell<[u8; Rule::LONGEST_SPELLING]>,
}

impl life_grid {
    /// Moves `grid` to the heap, for `life_grid_free` to release.
    pub(super) fn export(grid: Grid) -> Result<*mut Self> {
        let (mut heap, rule) = (reserved(1)?, grid.options().rule);
        heap.push(Self {
            grid: grid.into(),
            lent: Cell::new(ptr::null()),
            callbacks: 0.into(),
            progress: Cell::new((None, ptr::null_mut())),
            rule: Cell::new([0; _]),
        });
        heap[0].spell(&rule);
        Ok(Box::into_raw(heap.into_boxed_slice()).cast())
    }

    pub(super) unsafe fn get<'a>(handle: *const Self) -> Result<&'a Self> {
        Ok(&*checked(handle)?)
    }

    pub(super) fn spell(&self, rule: &Rule) {
        let mut text = [0; _];
        // It always fits, and leaves a NUL.
        let _ = write!(&mut text[..], "{rule}");
        self.rule.set(text);
    }

    pub(super) fn rule(&self) -> *const c_char {
        self.rule.as_ptr().cast()
    }

    pub(super) fn set_progress(&self, callback: life_progress, user: *mut c_void) {
        self.progress.set((callback, user));
    }

    /// Does `work` with the grid's progress callback. If that work `changes` the grid, the callback
    /// must read it through the reference that it is shown.
    pub(super) unsafe fn watched<T>(
        &self,
        changes: bool,
        work: impl FnOnce(&mut Progress) -> T,
    ) -> T {
        let (Some(callback), user) = self.progress.get() else {
            return work(&mut Progress::new(None));
        };
        work(&mut Progress::new(Some(&mut |shown: &Grid| {
            let lend = |grid| changes.then(|| self.lent.set(grid));
            lend(shown);
            self.callbacks.fetch_add(1, Relaxed);
            let generation = shared(self).map_or(0, Grid::generation);
            let stop = without_cancellation(|| callback(user, generation));
            self.callbacks.fetch_sub(1, Relaxed);
            lend(ptr::null());
            if stop == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })))
    }
}

pub(super) unsafe fn shared<'a>(handle: *const life_grid) -> Result<&'a Grid> {
    let handle = life_grid::get(handle)?;
    Ok(handle.lent.get().as_ref().unwrap_or_else(|| &*handle.grid.get()))
}

pub(super) unsafe fn exclusive<'a>(handle: *mut life_grid) -> Result<&'a mut Grid> {
    let handle = life_grid::get(handle)?;
    require(handle.callbacks.load(Relaxed) == 0, Error::Busy)?;
    Ok(&mut *handle.grid.get())
}
