//! Where a plane's squares are kept. Each distinct square is stored once, and named by a number.

use crate::cells::block::MOST_LAYERS;
use crate::error::{Error, Result};
use crate::sys::hash::{Seed, mix};
use crate::sys::memory::{Usage, Zeroable, Zeroed};
use crate::sys::simd::prefetch;
use core::sync::atomic::AtomicU32;

/// The name of a square: [`EMPTY`] at any level, a leaf's number with [`LEAF`] set, or a node's.
pub type Id = u32;

pub const EMPTY: Id = 0;
pub const LEAF: Id = 1 << 31;
/// In place of a result that has not been computed.
pub const UNKNOWN: Id = Id::MAX;

/// A square of level `k` is 2^k cells on a side.
pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// One layer of a leaf: a word for each row, with the first column in bit 0.
pub type Leaf = [u32; LEAF_SIDE];

/// Four squares of one level: north-west, north-east, south-west and south-east.
pub type Quarters = [Id; 4];

#[repr(C, align(32))]
pub struct Node {
    pub quarters: Quarters,
    /// Its result after the most generations that it can run, or [`UNKNOWN`].
    pub full: Id,
    /// Its result after some other step, which `step` names. 0 names none.
    pub partial: Id,
    pub step: u32,
    /// The cells that are not dead, once counted: 0 until then, and the largest value for too many.
    pub population: AtomicU32,
}

// SAFETY: integers, aligned to half a cache line.
unsafe impl Zeroable for Node {}

/// There is no room for another square until some is made.
#[derive(Debug)]
pub struct Full;

/// Items of one kind, and a hash table that finds them by their contents.
pub struct Pool<T> {
    /// `width` for each square. The first square stands for the empty one.
    pub items: Zeroed<T>,
    pub width: usize,
    pub used: usize,
    pub capacity: usize,
    /// Open addressing, at most half full. A slot has 32 bits of hash, then a square's number.
    table: Zeroed<u64>,
}

impl<T: Zeroable> Pool<T> {
    fn new(width: usize) -> Result<Self> {
        let (items, table) = (Zeroed::new(width, Usage::Growing)?, Zeroed::new(2, Usage::Growing)?);
        Ok(Self { items, width, used: 1, capacity: 1, table })
    }

    /// The bytes for each square: its own, its two slots, and one of the old table's during growth.
    pub fn bytes_each(&self) -> usize {
        self.width * size_of::<T>() + 3 * size_of::<u64>()
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.table.len() as u64) >> 32) as usize
    }

    /// The square with this `hash` for which `matches` holds, or else the free slot for it.
    #[inline(always)]
    fn find(&self, hash: u32, matches: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mut slot = self.home(hash);
        loop {
            match self.table[slot] {
                0 => return Err(slot),
                entry if (entry >> 32) as u32 == hash && matches(entry as u32 as usize) => {
                    return Ok(entry as u32 as usize);
                }
                _ => slot = if slot + 1 < self.table.len() { slot + 1 } else { 0 },
            }
        }
    }

    /// Takes the next number for a square that is to have the free `slot`.
    #[inline(always)]
    fn add(&mut self, slot: usize, hash: u32) -> Result<usize, Full> {
        if self.used == self.capacity {
            return Err(Full);
        }
        self.table[slot] = u64::from(hash) << 32 | self.used as u64;
        self.used += 1;
        Ok(self.used - 1)
    }

    #[inline]
    fn enter(&mut self, hash: u32, number: usize) {
        let (Ok(slot) | Err(slot)) = self.find(hash, |_| false);
        self.table[slot] = u64::from(hash) << 32 | number as u64;
    }

    /// Makes the table anew, after the squares have been renumbered.
    pub fn rebuild(&mut self, hash: impl Fn(&[T]) -> u32) {
        const AHEAD: usize = 16;
        self.table.fill(0);
        for first in (1..self.used).step_by(AHEAD) {
            let (numbers, mut hashes) = (first..self.used.min(first + AHEAD), [0; AHEAD]);
            for (number, place) in numbers.clone().zip(&mut hashes) {
                *place = hash(&self.items[number * self.width..][..self.width]);
                prefetch(&self.table[self.home(*place)]);
            }
            numbers.zip(hashes).for_each(|(number, hash)| self.enter(hash, number));
        }
    }

    /// Changes the capacity, to no less than what is used.
    pub fn resize(&mut self, capacity: usize) -> Result {
        let capacity = capacity.clamp(self.used, LEAF as usize - 1);
        let table = Zeroed::new(2 * capacity, Usage::Growing)?;
        let length = capacity.checked_mul(self.width).ok_or(Error::NoMemory)?;
        self.items.resize(length, self.used * self.width)?;
        self.capacity = capacity;
        // The slots are in the order of their hashes, so this writes the new table in order too.
        for &entry in core::mem::replace(&mut self.table, table).iter().filter(|&&entry| entry != 0)
        {
            self.enter((entry >> 32) as u32, entry as u32 as usize);
        }
        Ok(())
    }
}

pub struct Store {
    pub nodes: Pool<Node>,
    pub leaves: Pool<Leaf>,
    pub hasher: Hasher,
}

#[derive(Clone, Copy)]
pub struct Hasher([u64; LEAF_SIDE / 2]);

impl Hasher {
    #[inline(always)]
    fn pair(&self, words: [u32; 4], index: usize) -> u64 {
        let word = |at: usize| u64::from(words[at]) | u64::from(words[at + 1]) << 32;
        mix(word(0) ^ self.0[2 * index], word(2) ^ self.0[2 * index + 1])
    }

    #[inline(always)]
    pub fn node(&self, quarters: Quarters) -> u32 {
        self.pair(quarters, 0) as u32
    }

    #[inline(always)]
    pub fn leaf(&self, layers: &[Leaf]) -> u32 {
        let mut hash = 0u64;
        for rows in layers {
            for (index, &rows) in rows.as_chunks().0.iter().enumerate() {
                hash = hash.wrapping_add(self.pair(rows, index));
            }
            hash = mix(hash, 0);
        }
        hash as u32
    }
}

impl Store {
    /// A store with no room yet, for leaves of so many `layers`.
    pub fn new(layers: usize) -> Result<Self> {
        assert!(layers <= MOST_LAYERS);
        let Seed(seed) = Seed::default();
        let hasher = Hasher(core::array::from_fn(|index| mix(seed, index as u64)));
        Ok(Self { nodes: Pool::new(1)?, leaves: Pool::new(layers)?, hasher })
    }

    pub fn layers(&self) -> usize {
        self.leaves.width
    }

    #[inline(always)]
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes.items[id as usize]
    }

    #[inline(always)]
    pub fn quarters(&self, id: Id) -> Quarters {
        self.node(id).quarters
    }

    #[inline(always)]
    pub fn leaf(&self, id: Id) -> &[Leaf] {
        &self.leaves.items[(id & !LEAF) as usize * self.leaves.width..][..self.leaves.width]
    }

    /// Starts to fetch a node.
    #[inline(always)]
    pub fn expect_node(&self, id: Id) {
        prefetch(self.nodes.items.as_ptr().wrapping_add(id as usize));
    }

    /// Starts to fetch the first layer of each of a node's leaves.
    #[inline(always)]
    pub fn expect_leaves(&self, id: Id) {
        for leaf in self.quarters(id) {
            let rows = self
                .leaves
                .items
                .as_ptr()
                .wrapping_add((leaf & !LEAF) as usize * self.leaves.width);
            prefetch(rows);
            prefetch(rows.wrapping_byte_add(size_of::<Leaf>() / 2));
        }
    }

    /// The node that has these `quarters`.
    #[inline(always)]
    pub fn join(&mut self, quarters: Quarters) -> Result<Id, Full> {
        self.join_hashed(quarters, self.hasher.node(quarters))
    }

    /// [`Self::join`] for several nodes, whose cache misses then overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, all: [Quarters; N]) -> Result<[Id; N], Full> {
        let mut hashes = [0; N];
        for (hash, quarters) in hashes.iter_mut().zip(all) {
            *hash = self.hasher.node(quarters);
            prefetch(self.nodes.table.as_ptr().wrapping_add(self.nodes.home(*hash)));
        }
        for hash in hashes {
            self.expect_node(self.nodes.table[self.nodes.home(hash)] as Id);
        }
        let mut ids = [EMPTY; N];
        for index in 0..N {
            ids[index] = self.join_hashed(all[index], hashes[index])?;
        }
        Ok(ids)
    }

    #[inline(always)]
    fn join_hashed(&mut self, quarters: Quarters, hash: u32) -> Result<Id, Full> {
        if quarters == [EMPTY; 4] {
            return Ok(EMPTY);
        }
        let nodes = &mut self.nodes;
        let number = nodes.find(hash, |number| nodes.items[number].quarters == quarters).or_else(
            |slot| {
                let number = nodes.add(slot, hash)?;
                let population = AtomicU32::new(0);
                nodes.items[number] =
                    Node { quarters, full: UNKNOWN, partial: EMPTY, step: 0, population };
                Ok(number)
            },
        )?;
        Ok(number as Id)
    }

    /// The leaf that has these `layers`.
    pub fn add_leaf(&mut self, layers: &[Leaf]) -> Result<Id, Full> {
        self.expect_leaf(layers).map_or(Ok(EMPTY), |hash| self.add_hashed_leaf(layers, hash))
    }

    /// Starts to fetch what adding a leaf will need, and returns its hash. None if it is empty.
    #[inline(always)]
    pub fn expect_leaf(&self, layers: &[Leaf]) -> Option<u32> {
        let mut any = 0;
        for layer in layers {
            any |= layer.iter().fold(
                0,
                #[inline(always)]
                |any, row| any | row,
            );
        }
        let hash = (any != 0).then(
            #[inline(always)]
            || self.hasher.leaf(layers),
        )?;
        prefetch(self.leaves.table.as_ptr().wrapping_add(self.leaves.home(hash)));
        Some(hash)
    }

    #[inline(always)]
    pub fn add_hashed_leaf(&mut self, layers: &[Leaf], hash: u32) -> Result<Id, Full> {
        let leaves = &mut self.leaves;
        let place = |number: usize| number * layers.len()..(number + 1) * layers.len();
        let number =
            leaves.find(hash, |number| leaves.items[place(number)] == *layers).or_else(|slot| {
                let number = leaves.add(slot, hash)?;
                leaves.items[place(number)].copy_from_slice(layers);
                Ok(number)
            })?;
        Ok(number as Id | LEAF)
    }
}
