//! The engines, and the one interface through which everything above them works.
//!
//! An [`Engine`] holds a pattern. It reads and writes *blocks* of 64 x 64 cells, advances, and takes
//! [`Snapshot`]s. Progress, rollback, rewinding and finding cycles are written on that, once.
//!
//! - `board`: a finite board, with dead edges or on a torus
//! - `quadtree`: an endless plane, by HashLife
//! - `sparse`: an endless plane, as tiles that sleep. Soups are searched on it.
//! - `snapshot`: how each hands out snapshots, and `cycle`: noticing that one has repeated

pub mod board;
pub mod cycle;
pub mod quadtree;
mod snapshot;
pub mod sparse;

pub use snapshot::Snapshot;

use crate::cells::Region;
use crate::cells::block::{Corner, Layer, SIDE};
use crate::error::Result;
use crate::plan::Plan;
use crate::rule::{Edges, Options};
use crate::sys::memory::Usage;
use crate::sys::pace::{BLOCK_COST, Pace, Spend};
use board::Board;
use core::ops::{Deref, DerefMut, Range};
use quadtree::{Quadtree, Tree};

/// How far the rows and columns of an endless plane go, either way.
pub const FARTHEST: i64 = 1 << 60;

/// The places that a cell may have on an endless plane.
pub const PLANE: Region = Region::new(-FARTHEST, -FARTHEST, 2 * FARTHEST + 1, 2 * FARTHEST + 1);

/// Which cells to read: those of a snapshot, or with None the current ones.
pub type At<'a> = Option<&'a Snapshot>;

/// Is given a block's corner and its cells, which it may overwrite.
pub type BlockVisitor<'a> = &'a mut dyn FnMut(Corner, &mut [Layer]) -> Result;

/// Rows and columns are the grid's own, and a block's corner is a multiple of 64 in both.
pub trait Engine {
    /// Fills at least some `rows` of `block`. Beyond a board's edges all is dead.
    fn read(&self, at: At, corner: Corner, rows: Range<usize>, block: &mut [Layer]);

    /// Visits each block that meets `region` and is not empty, in no particular order.
    fn for_blocks(&self, at: At, region: Region, visit: BlockVisitor) -> Result;

    /// How many cells are not dead.
    fn population(&self, at: At) -> Result<u128>;

    /// The smallest rectangle around the cells that are not dead: all zeroes if there are none.
    fn extent(&self, at: At) -> Result<Region>;

    /// The cells as a tree of distinct squares, if the engine holds them so. Such a pattern may have
    /// far too many blocks to visit.
    fn tree(&self, _: At) -> Option<Tree<'_>> {
        None
    }

    /// Replaces some `rows` of a block, and says whether that changed a cell. No cell may be off a
    /// board. Layers that only the engine or only `block` has must be empty.
    fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result<bool>;

    /// Kills every cell.
    fn clear(&mut self);

    /// Replaces the cells with those of `other`, which must fit.
    fn load(&mut self, other: &dyn Engine, at: At, spend: Spend) -> Result;

    /// Changes the rule and edges, to ones that need the same engine and as many layers.
    fn set_options(&mut self, options: &Options) -> Result;

    /// Runs at `most` so many generations from `generation`, and returns how many. It stops where it
    /// likes, and soon after the `pace` is due. Then it may return 0, but keeps the work it has done.
    fn advance(
        &mut self,
        generation: u64,
        most: u64,
        plan: &mut Plan,
        pace: &mut Pace,
    ) -> Result<u64>;

    /// Whether [`Self::write`] and [`Self::advance`] can fail.
    fn can_fail(&self) -> bool;

    /// What the last [`Self::advance`] has left that might show a cycle. A fingerprint takes time, so
    /// it is given only on request.
    fn evidence(&self, wants_fingerprint: bool) -> Evidence;

    /// Keeps the current cells until the snapshot is dropped. That costs only what changes meanwhile.
    fn snapshot(&mut self) -> Result<Snapshot>;

    /// Makes a snapshot's cells the current ones.
    fn restore(&mut self, snapshot: &Snapshot);

    /// Whether the current cells are a snapshot's.
    fn matches(&self, snapshot: &Snapshot) -> Result<bool>;

    /// Gives back the memory of the snapshots that have been dropped.
    fn release(&mut self) {}

    /// Sets the most bytes to use, or with 0 the default. An engine whose size is fixed has no limit.
    fn set_memory_limit(&mut self, _bytes: usize) {}

    /// The bytes that a call may allocate for its own use without passing that limit.
    fn spare_memory(&self) -> usize {
        usize::MAX
    }
}

/// Writes each block of `other` that is not empty.
fn write_all(engine: &mut dyn Engine, other: &dyn Engine, at: At, spend: Spend) -> Result {
    other.for_blocks(at, PLANE, &mut |corner, block| {
        engine.write(corner, 0..SIDE, block)?;
        spend(BLOCK_COST)
    })
}

/// See [`Engine::evidence`].
pub enum Evidence {
    /// Nothing, just now.
    None,
    /// The cells are those of two generations ago.
    PeriodTwo,
    /// A hash that will come again if the cells do.
    Fingerprint(u64),
    /// No fingerprint is needed, since comparing with a snapshot takes no time.
    Comparable,
}

/// An engine of any kind. It is used as a `dyn Engine`.
#[expect(clippy::large_enum_variant, reason = "a box could not report a lack of memory")]
pub enum AnyEngine {
    Board(Board),
    Quadtree(Quadtree),
}

impl AnyEngine {
    /// The engine that suits the edges, with no live cells. A board has memory for so many
    /// `snapshots` from the start.
    pub fn new(
        plan: &Plan,
        size: (usize, usize),
        options: &Options,
        snapshots: usize,
    ) -> Result<Self> {
        match options.edges {
            Edges::Open => Quadtree::new(plan.cpu, &options.rule).map(Self::Quadtree),
            _ => Board::new(plan, size, options, snapshots, Usage::Sparse).map(Self::Board),
        }
    }
}

impl Deref for AnyEngine {
    type Target = dyn Engine;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Board(board) => board,
            Self::Quadtree(quadtree) => quadtree,
        }
    }
}

impl DerefMut for AnyEngine {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Board(board) => board,
            Self::Quadtree(quadtree) => quadtree,
        }
    }
}
