//! The garbage collector: it drops the squares of the lowest priority, and renumbers the rest.
//!
//! Each node has a *priority* of one byte, which it hands on to its results and to all that they are
//! made of. Highest is that of a node that is needed. Next come those that have had a cache hit, the
//! latest first, and then the newest. All is done in passes along the store, with few branches.

use super::Quadtree;
use super::pool::{Item, Pool};
use super::store::{EMPTY, Id, LEAF, Node, Store, UNKNOWN};
use crate::cells::set_bits;
use crate::error::Result;
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::simd::vectorize;
use core::hint::select_unpredictable;

/// The priority of a square that a root or the stack has.
const NEEDED: u8 = u8::MAX;
/// The highest that a node has for being new.
const NEWEST: u8 = 31;
/// What a cache hit adds to that, and how much of that it loses at each collection.
pub const HIT: u8 = NEEDED - NEWEST - 1;
const DECAY: u8 = 16;

impl Quadtree {
    /// Keeps the squares that are needed, and returns their bytes. Others are kept too, until all come
    /// to so many bytes.
    pub(super) fn collect(&mut self, target: usize) -> Result<usize> {
        let (priorities, store) = (self.priorities()?, &mut self.store);
        let (of_nodes, of_leaves) = priorities.all.split_at(priorities.nodes);
        let mut bytes = [0; 256];
        of_nodes
            .iter()
            .for_each(|&priority| bytes[usize::from(priority)] += store.nodes.bytes_each());
        of_leaves
            .iter()
            .for_each(|&priority| bytes[usize::from(priority)] += store.leaves.bytes_each());
        let needed = bytes[usize::from(NEEDED)];
        let (mut least, mut kept) = (NEEDED, needed);
        while least > 0 && kept + bytes[usize::from(least) - 1] <= target {
            least -= 1;
            kept += bytes[usize::from(least)];
        }

        let marks = [Marks::new(of_nodes, least)?, Marks::new(of_leaves, least)?];
        drop(priorities);
        let mut hits = Zeroed::new(store.nodes.capacity, Usage::Dense)?;
        marks[0].numbers().enumerate().for_each(|(new, old)| {
            hits[new] = self.hits.get(old).map_or(0, |priority| priority.saturating_sub(DECAY));
        });
        self.hits = hits;
        marks[0].compact(&mut store.nodes);
        marks[1].compact(&mut store.leaves);
        // This is for the instruction that counts bits.
        vectorize!(
            self.windows.cpu,
            |_zero| for node in &mut store.nodes.items[1..store.nodes.used] {
                for id in &mut node.quadrants {
                    *id = renumbered(&marks, *id);
                }
                (node.full, node.partial) =
                    (renumbered(&marks, node.full), renumbered(&marks, node.partial));
            }
        );
        for root in self.snapshots.held().chain([&mut self.root]) {
            root.id = renumbered(&marks, root.id);
        }
        self.stack.clear();
        store.nodes.invalidate();
        store.leaves.invalidate();
        Ok(needed)
    }

    fn priorities(&mut self) -> Result<Priorities> {
        let mut priorities = Priorities::new(&self.store)?;
        let nodes = &self.store.nodes.items[..self.store.nodes.used];
        let newness = (u64::from(NEWEST + 1) << 32) / nodes.len() as u64;
        for (id, node) in (0..).zip(nodes) {
            let hit = self.hits.get(id as usize).copied().unwrap_or(0);
            priorities.raise_with_results(id, node, hit + ((u64::from(id) * newness) >> 32) as u8);
        }
        let roots = self.snapshots.held().map(|root| root.id).chain([self.root.id]);
        for id in roots.chain(self.stack.iter().copied()) {
            priorities.raise_with_results(
                id,
                &nodes[if id < LEAF { id as usize } else { 0 }],
                NEEDED,
            );
        }
        // A node is newer than its quadrants, so one pass hands each priority all the way down.
        for (number, node) in nodes.iter().enumerate().rev() {
            let priority = priorities.all[number];
            node.quadrants.iter().for_each(|&id| priorities.raise(id, priority));
        }
        Ok(priorities)
    }
}

/// The priority of each square: the nodes, then the leaves.
struct Priorities {
    all: Zeroed<u8>,
    nodes: usize,
}

impl Priorities {
    fn new(store: &Store) -> Result<Self> {
        let nodes = store.nodes.used;
        Ok(Self { all: Zeroed::new(nodes + store.leaves.used, Usage::Dense)?, nodes })
    }

    #[inline(always)]
    fn raise(&mut self, id: Id, priority: u8) {
        let id = select_unpredictable(id == UNKNOWN, EMPTY, id);
        let old =
            &mut self.all[(id & !LEAF) as usize + select_unpredictable(id >= LEAF, self.nodes, 0)];
        *old = priority.max(*old);
    }

    #[inline(always)]
    fn raise_with_results(&mut self, id: Id, node: &Node, priority: u8) {
        self.raise(id, priority);
        self.raise(node.full, priority);
        self.raise(node.partial, priority);
    }
}

/// A square's id once those that are not marked are gone: [`UNKNOWN`] if it is one of them.
#[inline(always)]
fn renumbered(marks: &[Marks; 2], id: Id) -> Id {
    let (number, kind) = (select_unpredictable(id == UNKNOWN, 0, id & !LEAF), id & LEAF);
    let ([bits, earlier], bit) =
        (marks[usize::from(kind != 0)].0[number as usize / 32], 1 << (number % 32));
    let new = (earlier + (bits & (bit - 1)).count_ones()) | kind;
    select_unpredictable((bits & bit != 0) & (id != UNKNOWN), new, UNKNOWN)
}

/// For each 32 squares: a bit for each that is marked, and how many earlier squares are.
struct Marks(Zeroed<[u32; 2]>);

impl Marks {
    /// Marks the empty square, and each whose priority is at `least` so much.
    fn new(priorities: &[u8], least: u8) -> Result<Self> {
        let mut all = Zeroed::<[u32; 2]>::new(priorities.len().div_ceil(32), Usage::Dense)?;
        let mut total = 0;
        for (marks, priorities) in all.iter_mut().zip(priorities.chunks(32)) {
            let bits = priorities
                .iter()
                .rfold(0, |bits, &priority| 2 * bits + u32::from(priority >= least));
            *marks = [bits | u32::from(total == 0), total];
            total += marks[0].count_ones();
        }
        Ok(Self(all))
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        let numbers = |(group, &[bits, _]): (usize, &[u32; 2])| {
            set_bits(bits.into()).map(move |bit| 32 * group + bit)
        };
        self.0.iter().enumerate().flat_map(numbers)
    }

    fn compact<T: Item<N>, const N: usize>(&self, pool: &mut Pool<T, N>) {
        let width = pool.width();
        pool.used = 0;
        self.numbers().for_each(|number| {
            (0..width)
                .for_each(|item| pool.items.swap(pool.used * width + item, number * width + item));
            pool.used += 1;
        });
    }
}
