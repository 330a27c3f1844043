//! Making room: growing the store within its limit, and choosing when to collect instead.
//!
//! A larger store pays only if what it keeps is wanted again. Under chaos nearly every window gives a
//! leaf that has never been seen, and never will be again. Then the store stays small, and grows only
//! if the pattern does or if dropped leaves turn out to recur.
//!
//! Nothing is freed while a step is in progress. The step gives up, and leaves the squares that it
//! was working on in its stack. Those keep their results through the collection, so that starting
//! the step again soon comes back to where it was.

use super::Quadtree;
use super::ghosts::Ghosts;
use super::pool::{Full, Item, Pool};
use super::step::LARGEST_BATCH;
use super::store::Store;
use crate::error::{Error, Result, require};
use crate::sys;
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::pace::Pace;

/// In bytes, as all sizes here are.
const FIRST_SIZE: usize = 64 << 10;
/// Below this the store grows fourfold, and the process's limits are not worth asking for.
const SMALL_SIZE: usize = 4 << 20;
/// Up to about this it grows whether that pays or not.
const MODEST_SIZE: usize = 24 << 20;
/// What a call may allocate for its own use under any limit.
const LEAST_SPARE: usize = 1 << 20;
/// The default limit is this part of the memory that the process may use.
const DEFAULT_SHARE: usize = 2;
/// Of the limit. A step has some squares in hand for each node of a batch, at every level.
const BYTES_PER_BATCHED_NODE: usize = 32 << 10;
/// How often room is made, with nothing gained in between, before giving up.
const MOST_STALLS: u32 = 3;

/// What decides the store's size.
#[derive(Default)]
pub struct Capacity {
    /// The most bytes to use, or 0 for the default.
    limit: usize,
    /// How often the store has been full since the last new result.
    pub stalls: u32,
    /// The windows that have been run since it was last full, and the leaves that it had after that.
    pub windows: usize,
    old_leaves: usize,
    ghosts: Option<Ghosts>,
}

/// What to do when the store is full.
#[derive(Clone, Copy, PartialEq)]
pub enum WhenFull {
    /// Grow up to the limit unless the pattern is chaotic, since most of what is stored may well be
    /// wanted again.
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
        self.capacity.stalls = 0;
        loop {
            self.store.rehash(&mut Pace::new(false));
            match attempt(self) {
                Ok(result) => return Ok(result),
                Err(Full) => self.make_room(policy)?,
            }
        }
    }

    /// Sets the most bytes to use. 0 is the default.
    pub fn set_limit(&mut self, bytes: usize) {
        self.capacity.limit = bytes;
        if bytes > 0 && self.store.size() > for_store(bytes) {
            // If this fails, so will the next call that needs more room.
            let _ = self.make_room(WhenFull::Grow);
        }
    }

    /// As [`crate::engine::Engine::spare_memory`]. A call that only reads cannot collect, so it may
    /// have a quarter of the limit however full the store is.
    #[inline]
    pub(super) fn spare(&self) -> usize {
        match self.capacity.limit {
            0 => usize::MAX,
            limit => limit.saturating_sub(self.store.size()).max(limit / 4).max(LEAST_SPARE),
        }
    }

    /// Replaces a large store with an empty one. No root may have any cells.
    pub(super) fn give_back(&mut self) {
        if self.store.size() > SMALL_SIZE + SMALL_SIZE / 2
            && let (Ok(store), Ok(hits)) =
                (Store::new(self.store.layers()), Zeroed::new(0, Usage::Dense))
        {
            (self.store, self.hits) = (store, hits);
            self.capacity = Capacity { limit: self.capacity.limit, ..Capacity::default() };
        }
    }

    /// Fails if the cells in use leave too little of the limit, or if making room has stopped helping.
    pub(super) fn make_room(&mut self, policy: WhenFull) -> Result {
        let size = self.store.size();
        let made = self.grow_or_collect(policy, size);
        (self.capacity.windows, self.capacity.old_leaves) = (0, self.store.leaves.used);
        self.stack.clear();
        self.capacity.stalls =
            if self.store.size() > size + size / 8 { 0 } else { self.capacity.stalls + 1 };
        if self.capacity.stalls > MOST_STALLS {
            self.capacity.stalls = 0;
            return Err(Error::NoMemory);
        }
        made
    }

    fn grow_or_collect(&mut self, policy: WhenFull, size: usize) -> Result {
        let larger = (size * if size < SMALL_SIZE { 4 } else { 2 }).max(FIRST_SIZE);
        let limit = match self.capacity.limit {
            0 if larger <= SMALL_SIZE => SMALL_SIZE,
            0 => sys::process_memory() / DEFAULT_SHARE,
            limit => for_store(limit),
        };
        self.batch = (limit / BYTES_PER_BATCHED_NODE).clamp(1, LARGEST_BATCH);
        let (larger, demand) = (larger.min(limit), self.store.bytes_used());
        if policy == WhenFull::NeverCollect {
            return self.store.divide(larger, demand);
        }
        let grows = |tree: &mut Self| {
            larger >= size + size / 4 && tree.store.divide(larger, demand).is_ok()
        };
        let is_chaotic = policy == WhenFull::Grow && size >= MODEST_SIZE && self.is_chaotic();
        let is_wanted = policy == WhenFull::Grow && !is_chaotic;
        if (is_wanted || size < SMALL_SIZE) && grows(self) {
            return Ok(());
        }
        let needed = self.collect(size.min(limit) / 16 * if is_wanted { 11 } else { 2 })?;
        if needed > size / 8 * if is_chaotic { 3 } else { 2 } && grows(self) {
            return Ok(());
        }
        let shrinks = is_chaotic && size >= 2 * MODEST_SIZE && needed < size / 8;
        self.store.divide(if shrinks { size / 2 } else { size }.min(limit), demand)
    }

    /// Whether nearly all windows since the store was last full have given leaves that were never seen.
    fn is_chaotic(&mut self) -> bool {
        let (Capacity { windows, old_leaves, ghosts, .. }, leaves) =
            (&mut self.capacity, &self.store.leaves);
        let new = (*old_leaves..leaves.used).map(|number| &leaves.get(number as u32)[0]);
        if new.len() <= *windows / 4 * 3 {
            return false;
        }
        if ghosts.is_none() {
            *ghosts = Ghosts::new().ok();
        }
        ghosts.as_mut().is_none_or(|ghosts| !ghosts.are_many(new))
    }
}

/// The store's share of a `limit`. The rest is for the collector's tables, which take a little over
/// two bytes for each node.
fn for_store(limit: usize) -> usize {
    limit - limit / 16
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
