//! What a `life_grid *` leads to, and its progress callback.

use super::checked;
use crate::grid::{Handle, Progress, Reading};
use crate::sys::cancel::without_cancellation;
use crate::sys::memory::reserved;
use crate::{Grid, Result, Rule};
use core::cell::Cell;
use core::ffi::{c_char, c_int, c_void};
use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering};
use std::io::Write;
use std::sync::RwLockWriteGuard;

/// Is called on the caller's thread about every 50 ms of any long call on a grid, or after each
/// generation if those take longer. It may read the grid, but not change or free it. It never runs
/// twice at once: while it does run, other calls, its own among them, go on without it.
///
/// Not 0 means stop, and the call returns LIFE_ERR_INTERRUPTED. One that runs the grid leaves the
/// generation that the callback was given. Any other leaves the grid as it was.
pub type life_progress = Option<unsafe extern "C" fn(user: *mut c_void, generation: u64) -> c_int>;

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
    grid: Handle,
    /// Whether the progress callback is running, on any thread.
    is_calling_back: AtomicBool,
    progress: Cell<(life_progress, *mut c_void)>,
    /// The rule as a C string, for `life_grid_get_options`.
    rule: Cell<[u8; Rule::LONGEST_SPELLING]>,
}

impl life_grid {
    /// Moves `grid` to the heap, for `life_grid_free` to release.
    pub(super) fn export(grid: Grid) -> Result<*mut Self> {
        let (mut heap, rule) = (reserved(1)?, grid.options().rule);
        heap.push(Self {
            grid: Handle::new(grid),
            is_calling_back: false.into(),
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

    /// Does `work` with the grid's progress callback.
    #[inline]
    unsafe fn watched<T>(&self, work: impl FnOnce(&mut Progress) -> T) -> T {
        let (Some(callback), user) = self.progress.get() else {
            return work(&mut Progress::none());
        };
        let stop = |generation| {
            // A call that the callback makes must not call it again, and nor may another thread's.
            !self.is_calling_back.swap(true, Ordering::Acquire) && {
                let stop = without_cancellation(|| callback(user, generation));
                self.is_calling_back.store(false, Ordering::Release);
                stop != 0
            }
        };
        self.grid.watch(stop, work)
    }
}

#[inline]
pub(super) unsafe fn shared<'a>(handle: *const life_grid) -> Result<Reading<'a>> {
    life_grid::get(handle)?.grid.read()
}

#[inline]
pub(super) unsafe fn exclusive<'a>(handle: *mut life_grid) -> Result<RwLockWriteGuard<'a, Grid>> {
    life_grid::get(handle)?.grid.write()
}

/// The body of a call that reads a grid, and may take long.
#[inline]
pub(super) unsafe fn reading<T>(
    handle: *const life_grid,
    work: impl FnOnce(&Grid, &mut Progress) -> Result<T>,
) -> Result<T> {
    life_grid::get(handle)?.watched(|progress| work(&*shared(handle)?, progress))
}

/// The body of a call that changes a grid, and may take long.
#[inline]
pub(super) unsafe fn changing<T>(
    handle: *mut life_grid,
    work: impl FnOnce(&mut Grid, &mut Progress) -> Result<T>,
) -> Result<T> {
    life_grid::get(handle)?.watched(|progress| work(&mut *exclusive(handle)?, progress))
}
