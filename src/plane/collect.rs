//! Collection: dropping the squares that are least worth keeping, and renumbering the rest.
//!
//! Each node has a *worth* of one byte, which it hands on to its results and to all that they are
//! made of. Most is that of a node that is needed. Next come those whose results have been recalled,
//! the latest first, and then the newest. All is done in passes along the store, with few branches.

use super::Plane;
use super::pool::{Item, Pool};
use super::store::{EMPTY, Id, LEAF, Node, Store, UNKNOWN};
use crate::cells::set_bits;
use crate::error::Result;
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::simd::vectorize;
use core::hint::select_unpredictable;

/// The worth of a square that a root or the stack has.
const NEEDED: u8 = u8::MAX;
/// The most that a node is worth for being new.
const NEWEST: u8 = 31;
/// What it is worth besides for a recall, and how much of that it loses at each collection.
pub const RECALLED: u8 = NEEDED - NEWEST - 1;
const FORGOTTEN: u8 = 16;

impl Plane {
    /// Keeps the squares that are needed, and returns their bytes. Others are kept too, until all come
    /// to so many bytes.
    pub(super) fn collect(&mut self, worth_keeping: usize) -> Result<usize> {
        let (worths, store) = (self.worths()?, &mut self.store);
        let (of_nodes, of_leaves) = worths.all.split_at(worths.nodes);
        let mut bytes = [0; 256];
        of_nodes.iter().for_each(|&worth| bytes[usize::from(worth)] += store.nodes.bytes_each());
        of_leaves.iter().for_each(|&worth| bytes[usize::from(worth)] += store.leaves.bytes_each());
        let needed = bytes[usize::from(NEEDED)];
        let (mut least, mut kept) = (NEEDED, needed);
        while least > 0 && kept + bytes[usize::from(least) - 1] <= worth_keeping {
            least -= 1;
            kept += bytes[usize::from(least)];
        }

        let marks = [Marks::new(of_nodes, least)?, Marks::new(of_leaves, least)?];
        let mut recalls = Zeroed::new(store.nodes.capacity, Usage::Dense)?;
        marks[0].numbers().enumerate().for_each(|(new, old)| {
            recalls[new] = self.recalls.get(old).map_or(0, |worth| worth.saturating_sub(FORGOTTEN));
        });
        self.recalls = recalls;
        marks[0].compact(&mut store.nodes);
        marks[1].compact(&mut store.leaves);
        // This is for the instruction that counts bits.
        vectorize!(
            self.window.cpu,
            |_zero| for node in &mut store.nodes.items[1..store.nodes.used] {
                for id in &mut node.quarters {
                    *id = renamed(&marks, *id);
                }
                (node.full, node.partial) =
                    (renamed(&marks, node.full), renamed(&marks, node.partial));
            }
        );
        self.roots.iter_mut().for_each(|root| root.id = renamed(&marks, root.id));
        self.stack.clear();
        store.nodes.rebuild();
        store.leaves.rebuild();
        Ok(needed)
    }

    fn worths(&self) -> Result<Worths> {
        let mut worths = Worths::new(&self.store)?;
        let nodes = &self.store.nodes.items[..self.store.nodes.used];
        let newness = (u64::from(NEWEST + 1) << 32) / nodes.len() as u64;
        for (id, node) in (0..).zip(nodes) {
            let recalled = self.recalls.get(id as usize).copied().unwrap_or(0);
            worths.raise_with_results(id, node, recalled + ((u64::from(id) * newness) >> 32) as u8);
        }
        for &id in self.roots.iter().map(|root| &root.id).chain(&self.stack) {
            worths.raise_with_results(id, &nodes[if id < LEAF { id as usize } else { 0 }], NEEDED);
        }
        // A node is newer than its quarters, so one pass hands each worth all the way down.
        for (number, node) in nodes.iter().enumerate().rev() {
            let worth = worths.all[number];
            node.quarters.iter().for_each(|&id| worths.raise(id, worth));
        }
        Ok(worths)
    }
}

/// How much each square is worth keeping: the nodes, then the leaves.
struct Worths {
    all: Zeroed<u8>,
    nodes: usize,
}

impl Worths {
    fn new(store: &Store) -> Result<Self> {
        let nodes = store.nodes.used;
        Ok(Self { all: Zeroed::new(nodes + store.leaves.used, Usage::Dense)?, nodes })
    }

    #[inline(always)]
    fn raise(&mut self, id: Id, worth: u8) {
        let id = select_unpredictable(id == UNKNOWN, EMPTY, id);
        let old =
            &mut self.all[(id & !LEAF) as usize + select_unpredictable(id >= LEAF, self.nodes, 0)];
        *old = worth.max(*old);
    }

    #[inline(always)]
    fn raise_with_results(&mut self, id: Id, node: &Node, worth: u8) {
        self.raise(id, worth);
        self.raise(node.full, worth);
        self.raise(node.partial, worth);
    }
}

/// A square's name once those that are not marked are gone: [`UNKNOWN`] if it is one of them.
#[inline(always)]
fn renamed(marks: &[Marks; 2], id: Id) -> Id {
    let (number, kind) = (select_unpredictable(id == UNKNOWN, 0, id & !LEAF), id & LEAF);
    let ([bits, earlier], bit) =
        (marks[usize::from(kind != 0)].0[number as usize / 32], 1 << (number % 32));
    let name = (earlier + (bits & (bit - 1)).count_ones()) | kind;
    select_unpredictable((bits & bit != 0) & (id != UNKNOWN), name, UNKNOWN)
}

/// For each 32 squares: a bit for each that is marked, and how many earlier squares are.
struct Marks(Zeroed<[u32; 2]>);

impl Marks {
    /// Marks the empty square, and each whose worth is at `least` so much.
    fn new(worths: &[u8], least: u8) -> Result<Self> {
        let mut all = Zeroed::<[u32; 2]>::new(worths.len().div_ceil(32), Usage::Dense)?;
        let mut total = 0;
        for (marks, worths) in all.iter_mut().zip(worths.chunks(32)) {
            let bits = worths.iter().rfold(0, |bits, &worth| 2 * bits + u32::from(worth >= least));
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
