//! Snapshots as values: the user holds a counted reference, and the engine holds the cells.

use crate::error::{Error, Result};
use crate::sys::memory::push;
use triomphe::Arc;

/// The cells that an engine had at some time. It keeps them for as long as any clone of this lasts.
#[derive(Clone)]
pub struct Snapshot(Arc<()>);

/// An engine's record of its snapshots, as a `T` for each. A slot whose snapshot has been dropped is
/// used again, so taking one seldom allocates.
pub struct Slots<T>(Vec<(Snapshot, T)>);

impl<T> Slots<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds a free slot.
    pub fn add(&mut self, contents: T) -> Result {
        let count = Arc::try_new(()).map_err(|_| Error::NoMemory)?;
        push(&mut self.0, (Snapshot(count), contents))
    }

    /// A new snapshot, and its slot to fill in. If none is free, `make` makes one.
    pub fn take(&mut self, make: impl FnOnce() -> Result<T>) -> Result<(Snapshot, &mut T)> {
        let free = self.0.iter().position(is_free).unwrap_or(self.0.len());
        if free == self.0.len() {
            self.add(make()?)?;
        }
        let (snapshot, contents) = &mut self.0[free];
        Ok((snapshot.clone(), contents))
    }

    /// The slot of a `snapshot`, which must have been taken from these.
    #[inline]
    pub fn get(&self, snapshot: &Snapshot) -> &T {
        let slot = self.0.iter().find(|slot| Arc::ptr_eq(&slot.0.0, &snapshot.0));
        &slot.expect("the snapshot is another engine's").1
    }

    /// The slots whose snapshots are still held.
    #[inline]
    pub fn held(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().filter(|slot| !is_free(slot)).map(|slot| &mut slot.1)
    }

    /// Every slot, held or free.
    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|slot| &mut slot.1)
    }

    /// Drops free slots, until only `count` slots are left or none is free.
    #[inline]
    pub fn shrink_to(&mut self, count: usize) {
        while self.0.len() > count
            && let Some(free) = self.0.iter().rposition(is_free)
        {
            self.0.remove(free);
        }
    }
}

fn is_free<T>((snapshot, _): &(Snapshot, T)) -> bool {
    snapshot.0.is_unique()
}
