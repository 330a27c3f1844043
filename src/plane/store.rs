//! Where a plane's squares are kept. Each distinct square is stored once, and named by a number.

use super::pool::{Full, Item, Pool};
use crate::error::Result;
use crate::sys::memory::Zeroable;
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
    /// The same after some other step, which `step` names.
    pub partial: Id,
    pub step: u32,
    /// The cells that are not dead, once counted: 0 until then, and the largest value for too many.
    pub population: AtomicU32,
}

// SAFETY: integers, aligned to half a cache line.
unsafe impl Zeroable for Node {}

impl Item<4> for Node {
    const MARK: u32 = 0;
    const IS_LAYER: bool = false;

    #[inline(always)]
    fn new(&quarters: &Quarters) -> Self {
        Self { quarters, full: UNKNOWN, partial: UNKNOWN, step: 0, population: AtomicU32::new(0) }
    }

    #[inline(always)]
    fn key(&self) -> &Quarters {
        &self.quarters
    }
}

impl Item<LEAF_SIDE> for Leaf {
    const MARK: u32 = LEAF;
    const IS_LAYER: bool = true;

    #[inline(always)]
    fn new(rows: &Leaf) -> Self {
        *rows
    }

    #[inline(always)]
    fn key(&self) -> &Leaf {
        self
    }
}

pub struct Store {
    pub nodes: Pool<Node, 4>,
    pub leaves: Pool<Leaf, LEAF_SIDE>,
}

impl Store {
    /// A store with no room yet, for leaves of so many `layers`.
    pub fn new(layers: usize) -> Result<Self> {
        Ok(Self { nodes: Pool::new(layers)?, leaves: Pool::new(layers)? })
    }

    pub fn layers(&self) -> usize {
        self.leaves.width()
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
        self.leaves.get(id)
    }

    /// The node that has these `quarters`.
    pub fn join(&mut self, quarters: Quarters) -> Result<Id, Full> {
        self.nodes.name(&[quarters])
    }
}
