//! Where a quadtree's squares are kept. Each distinct square is stored once, and known by its id.

use super::pool::{Full, Item, Pool};
use crate::error::Result;
use crate::sys::memory::Zeroable;
use crate::sys::pace::Pace;
use core::sync::atomic::AtomicU32;

/// A square: [`EMPTY`] at any level, a leaf's number with [`LEAF`] set, or a node's.
pub type Id = u32;

pub const EMPTY: Id = 0;
pub const LEAF: Id = 1 << 31;
/// In place of a result that has not been computed.
pub const UNKNOWN: Id = Id::MAX;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// That of a node of four leaves, which is a block's size, and the lowest that has a result.
pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;

/// One layer of a leaf: a word for each row, with the first column in bit 0.
pub type Leaf = [u32; LEAF_SIDE];

/// Four squares of one level: north-west, north-east, south-west and south-east.
pub type Quadrants = [Id; 4];

#[repr(C, align(32))]
pub struct Node {
    pub quadrants: Quadrants,
    /// Its result after the most generations that it can run, or [`UNKNOWN`].
    pub full: Id,
    /// The same after some other step, whose tag is `tag`.
    pub partial: Id,
    pub tag: u32,
    /// The cells that are not dead, once counted: 0 until then, and the largest value for too many.
    pub population: AtomicU32,
}

// SAFETY: integers, aligned to half a cache line.
unsafe impl Zeroable for Node {}

impl Item<4> for Node {
    const ID_BIT: u32 = 0;
    const IS_LAYER: bool = false;

    #[inline(always)]
    fn new(&quadrants: &Quadrants) -> Self {
        Self { quadrants, full: UNKNOWN, partial: UNKNOWN, tag: 0, population: AtomicU32::new(0) }
    }

    #[inline(always)]
    fn key(&self) -> &Quadrants {
        &self.quadrants
    }
}

impl Item<LEAF_SIDE> for Leaf {
    const ID_BIT: u32 = LEAF;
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
    pub fn quadrants(&self, id: Id) -> Quadrants {
        self.node(id).quadrants
    }

    #[inline(always)]
    pub fn leaf(&self, id: Id) -> &[Leaf] {
        self.leaves.get(id)
    }

    /// As [`Pool::rehash`].
    #[inline]
    pub fn rehash(&mut self, pace: &mut Pace) -> bool {
        self.nodes.rehash(pace) && self.leaves.rehash(pace)
    }

    /// The node that has these `quadrants`.
    pub fn join(&mut self, quadrants: Quadrants) -> Result<Id, Full> {
        self.nodes.intern(&[quadrants])
    }
}
