//! Making room: growing the store within its limit, and choosing when to collect instead.
//!
//! Nothing is freed while a step is in progress. The step gives up, and leaves the squares that it
//! was working on in its stack. Those keep their results through the collection, so that starting
//! the step again soon comes back to where it was.

use super::Quadtree;
use super::pool::{Full, Item, Pool};
use super::step::LARGEST_BATCH;
use super::store::Store;
use crate::error::{Error, Result, require};
use crate::sys;

/// In bytes, as all sizes here are.
const FIRST_SIZE: usize = 64 << 10;
/// Below this the store grows fourfold, and the process's limits are not worth asking for.
const SMALL_SIZE: usize = 4 << 20;
/// The default limit is this part of the memory that the process may use.
const DEFAULT_SHARE: usize = 2;
/// Of the limit. A step has some squares in hand for each node of a batch, at every level.
const BYTES_PER_BATCHED_NODE: usize = 32 << 10;
/// How often room is made, with nothing gained in between, before giving up.
const MOST_STALLS: u32 = 3;

/// What to do when the store is full.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenFull {
    /// Grow up to the limit, since most of what is stored may well be wanted again.
    Grow,
    /// Collect first, since most of it belongs to generations that have passed.
    Collect,
    /// Grow or fail: the caller holds ids, which a collection would change.
    NeverCollect,
}

impl Quadtree {
    /// Calls `attempt` until it finds room enough.
    pub(super) fn with_room<T>(
        &mut self,
        policy: WhenFull,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Full>,
    ) -> Result<T> {
        self.stalls = 0;
        loop {
            match attempt(self) {
                Ok(result) => return Ok(result),
                Err(Full) => self.make_room(policy)?,
            }
        }
    }

    /// Sets the most bytes to use. 0 is the default.
    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        if bytes > 0 && self.store.size() > bytes {
            // If this fails, so will the next call that needs more room.
            let _ = self.make_room(WhenFull::Grow);
        }
    }

    /// Fails if the cells in use leave too little of the limit, or if making room has stopped helping.
    pub(super) fn make_room(&mut self, policy: WhenFull) -> Result {
        let size = self.store.size();
        let made = self.grow_or_collect(policy, size);
        self.stack.clear();
        self.stalls = if self.store.size() > size + size / 8 { 0 } else { self.stalls + 1 };
        if self.stalls > MOST_STALLS {
            self.stalls = 0;
            return Err(Error::NoMemory);
        }
        made
    }

    fn grow_or_collect(&mut self, policy: WhenFull, size: usize) -> Result {
        let larger = (size * if size < SMALL_SIZE { 4 } else { 2 }).max(FIRST_SIZE);
        let limit = match self.limit {
            0 if larger <= SMALL_SIZE => SMALL_SIZE,
            0 => sys::process_memory() / DEFAULT_SHARE,
            limit => limit,
        };
        self.batch = (limit / BYTES_PER_BATCHED_NODE).clamp(1, LARGEST_BATCH);
        let (larger, demand) = (larger.min(limit), self.store.bytes_used());
        if policy == WhenFull::NeverCollect {
            return self.store.divide(larger, demand);
        }
        let grows = |tree: &mut Self| {
            larger >= size + size / 4 && tree.store.divide(larger, demand).is_ok()
        };
        if (policy == WhenFull::Grow || size < SMALL_SIZE) && grows(self) {
            return Ok(());
        }
        let target = size.min(limit) / 16 * if policy == WhenFull::Grow { 11 } else { 2 };
        if self.collect(target)? > size / 4 && grows(self) {
            return Ok(());
        }
        self.store.divide(size.min(limit), demand)
    }
}

impl Store {
    /// The bytes that it has room for.
    fn size(&self) -> usize {
        self.nodes.capacity * self.nodes.bytes_each()
            + self.leaves.capacity * self.leaves.bytes_each()
    }

    /// The bytes of its nodes, and of its leaves.
    fn bytes_used(&self) -> [usize; 2] {
        [self.nodes.used * self.nodes.bytes_each(), self.leaves.used * self.leaves.bytes_each()]
    }

    /// Resizes it to about `size`, sharing the free room between nodes and leaves by their `demand`.
    /// Fails if too little would be free for it to be worth going on.
    fn divide(&mut self, size: usize, demand: [usize; 2]) -> Result {
        /// A step's own nodes at every level fit in this.
        const LEAST_FREE: usize = 8 << 10;
        let free = size.saturating_sub(self.bytes_used().iter().sum());
        let share = (demand[0] as f64 / (demand[0] + demand[1]) as f64).clamp(0.125, 0.875);
        let for_nodes = (free as f64 * share) as usize;
        // Shrinking comes first, so that the two together never pass the size.
        for may_grow in [false, true] {
            self.nodes.set_free_bytes(for_nodes, may_grow)?;
            self.leaves.set_free_bytes(free - for_nodes, may_grow)?;
        }
        require(free >= LEAST_FREE.max(size / 8), Error::NoMemory)
    }
}

impl<T: Item<N>, const N: usize> Pool<T, N> {
    fn set_free_bytes(&mut self, bytes: usize, may_grow: bool) -> Result {
        let (wanted, free) = (bytes / self.bytes_each(), self.capacity - self.used);
        // A small change is not worth a new table.
        let shrinks = wanted + wanted / 16 < free;
        let grows = may_grow && wanted > free + free / 8;
        if shrinks || grows { self.resize(self.used + wanted) } else { Ok(()) }
    }
}
