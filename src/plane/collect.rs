//! Making room: growing the store within its limit, and dropping the squares that are not needed.
//!
//! Nothing is freed while a step is in progress. The step gives up instead, and leaves the squares
//! that it was working on in its stack. Those keep their results through the collection, so that starting the step
//! again soon comes back to where it was.

use super::Plane;
use super::pool::{Full, Item, Pool};
use super::step::LARGEST_BATCH;
use super::store::{EMPTY, Id, LEAF, Store, UNKNOWN};
use crate::cells::set_bits;
use crate::error::{Error, Result, require};
use crate::sys;
use crate::sys::memory::{Usage, Zeroed};

/// In bytes, as all sizes here are.
const FIRST_SIZE: usize = 64 << 10;
/// Below this the store grows fourfold, and the process's limits are not worth asking for.
const SMALL_SIZE: usize = 4 << 20;
/// The default limit is this part of the memory that the process may use.
const DEFAULT_SHARE: usize = 2;
/// Of the limit. A step has some squares in hand for each node of a batch, at every level.
const BYTES_PER_BATCHED_NODE: usize = 32 << 10;
/// How often room is made, with nothing gained in between, before giving up.
const MOST_FUTILE: u32 = 3;

/// What is known of the squares that no root needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Garbage {
    /// Most of what is stored may well be wanted again.
    Precious,
    /// Most of it belongs to generations that have passed, so it is dropped while the store is small.
    Stale,
    /// The caller holds the names of squares, which a collection would change.
    Untouchable,
}

impl Plane {
    /// Calls `attempt` until it finds room enough.
    pub(super) fn with_room<T>(
        &mut self,
        garbage: Garbage,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Full>,
    ) -> Result<T> {
        self.futile = 0;
        loop {
            match attempt(self) {
                Ok(result) => return Ok(result),
                Err(Full) => self.make_room(garbage)?,
            }
        }
    }

    /// Sets the most bytes to use. 0 is the default.
    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        if bytes > 0 && self.store.size() > bytes {
            // If this fails, so will the next call that needs more room.
            let _ = self.make_room(Garbage::Precious);
        }
    }

    /// Fails if the cells in use leave too little of the limit, or if making room has stopped helping.
    pub(super) fn make_room(&mut self, garbage: Garbage) -> Result {
        let size = self.store.size();
        let made = self.grow_or_collect(garbage, size);
        self.stack.clear();
        self.futile = if self.store.size() > size + size / 8 { 0 } else { self.futile + 1 };
        if self.futile > MOST_FUTILE {
            self.futile = 0;
            return Err(Error::NoMemory);
        }
        made
    }

    fn grow_or_collect(&mut self, garbage: Garbage, size: usize) -> Result {
        let larger = (size * if size < SMALL_SIZE { 4 } else { 2 }).max(FIRST_SIZE);
        let limit = match self.limit {
            0 if larger <= SMALL_SIZE => SMALL_SIZE,
            0 => sys::process_memory() / DEFAULT_SHARE,
            limit => limit,
        };
        self.batch = (limit / BYTES_PER_BATCHED_NODE).clamp(1, LARGEST_BATCH);
        let (larger, demand) = (larger.min(limit), self.store.bytes_used());
        if garbage == Garbage::Untouchable {
            return self.store.divide(larger, demand);
        }
        let grows = |plane: &mut Self| {
            larger >= size + size / 4 && plane.store.divide(larger, demand).is_ok()
        };
        if (garbage == Garbage::Precious || size < SMALL_SIZE) && grows(self) {
            return Ok(());
        }
        let worth_keeping = size.min(limit) / 8 * if garbage == Garbage::Precious { 5 } else { 1 };
        if self.collect(worth_keeping)? > size / 4 && grows(self) {
            return Ok(());
        }
        self.store.divide(size.min(limit), demand)
    }

    /// Keeps the squares that the roots and the stack need, and returns their bytes. Others are
    /// kept too, with their results, until all come to so many bytes: those that have been recalled,
    /// and then the newest.
    fn collect(&mut self, worth_keeping: usize) -> Result<usize> {
        let store = &mut self.store;
        let mut marks = [Marks::new(store.nodes.used)?, Marks::new(store.leaves.used)?];
        let mut with_results = |id: Id| -> usize {
            let node = store.node(if id < LEAF { id } else { EMPTY });
            [id, node.full, node.partial].into_iter().map(|id| mark(store, &mut marks, id)).sum()
        };
        let in_hand = self.roots.iter().map(|root| root.id).chain(self.stack.iter().copied());
        let needed = in_hand.map(&mut with_results).sum();
        let recalled = (0..)
            .zip(self.recalled.iter())
            .flat_map(|(word, &bits)| set_bits(bits.into()).map(move |bit| 32 * word + bit as Id));
        let (mut kept, mut others) = (needed, recalled.chain((1..store.nodes.used as Id).rev()));
        while let Some(id) = others.next().filter(|_| kept < worth_keeping) {
            kept += with_results(id);
        }

        self.recalled = Zeroed::new(store.nodes.capacity.div_ceil(32), Usage::Dense)?;
        marks.iter_mut().for_each(Marks::count);
        let renamed = |id: Id| match id {
            EMPTY => Some(EMPTY),
            UNKNOWN => None,
            _ => marks[usize::from(id >= LEAF)].rank(id & !LEAF).map(|number| number | id & LEAF),
        };
        marks[0].compact(&mut store.nodes);
        marks[1].compact(&mut store.leaves);
        for node in &mut store.nodes.items[1..store.nodes.used] {
            node.quarters = node.quarters.map(|id| renamed(id).unwrap_or(EMPTY));
            node.full = renamed(node.full).unwrap_or(UNKNOWN);
            node.partial = renamed(node.partial).unwrap_or(UNKNOWN);
        }
        self.roots.iter_mut().for_each(|root| root.id = renamed(root.id).unwrap_or(EMPTY));
        self.stack.clear();
        store.nodes.rebuild();
        store.leaves.rebuild();
        Ok(needed)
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

/// Marks `id` and the squares that it is made of, and returns the bytes of those that were not yet.
#[inline]
fn mark(store: &Store, marks: &mut [Marks; 2], id: Id) -> usize {
    match id {
        UNKNOWN => 0,
        _ if !marks[usize::from(id >= LEAF)].set(id & !LEAF) => 0,
        LEAF.. => store.leaves.bytes_each(),
        _ => mark_quarters(store, marks, id) + store.nodes.bytes_each(),
    }
}

fn mark_quarters(store: &Store, marks: &mut [Marks; 2], id: Id) -> usize {
    store.quarters(id).into_iter().map(|id| mark(store, marks, id)).sum()
}

/// For each 32 squares: a bit for each that is marked, and how many earlier squares are.
struct Marks(Zeroed<[u32; 2]>);

impl Marks {
    fn new(squares: usize) -> Result<Self> {
        let mut marks = Self(Zeroed::new(squares.div_ceil(32), Usage::Dense)?);
        marks.set(EMPTY);
        Ok(marks)
    }

    /// Marks a square, and says whether it was not yet.
    #[inline]
    fn set(&mut self, number: u32) -> bool {
        let (bits, bit) = (&mut self.0[number as usize / 32][0], 1 << (number % 32));
        core::mem::replace(bits, *bits | bit) & bit == 0
    }

    fn count(&mut self) {
        let mut total = 0;
        for [bits, earlier] in self.0.iter_mut() {
            (*earlier, total) = (total, total + bits.count_ones());
        }
    }

    /// A square's number once those that are not marked are gone, if it is not one of them.
    #[inline]
    fn rank(&self, number: u32) -> Option<u32> {
        let ([bits, earlier], bit) = (self.0[number as usize / 32], 1 << (number % 32));
        (bits & bit != 0).then(|| earlier + (bits & (bit - 1)).count_ones())
    }

    fn compact<T: Item<N>, const N: usize>(&self, pool: &mut Pool<T, N>) {
        let width = pool.width();
        pool.used = 0;
        for (group, &[bits, _]) in self.0.iter().enumerate() {
            for number in set_bits(bits.into()).map(|bit| 32 * group + bit) {
                let (from, to) = (number * width, pool.used * width);
                (0..width).for_each(|item| pool.items.swap(to + item, from + item));
                pool.used += 1;
            }
        }
    }
}
