//! The engine for an endless plane: Gosper's HashLife, with large leaves.
//!
//! The plane is a quadtree. A *leaf* is 32 x 32 cells, and a *node* is four *quadrants* of half its
//! side. Either is a *square*, and one of *level* k is 2^k cells on a side. Squares are interned, so
//! equal ones are stored once, and a pattern costs what is distinct in it, not its area.
//!
//! A node's cells decide its middle, half as wide, for as many generations as a quarter of its side.
//! That middle is its *result*, and is cached in the node. So whatever recurs, in another place or at
//! another time, is computed once, and a regular pattern leaps ahead by ever larger steps. A chaotic
//! one gains nothing from that, but spends most of its time in the same kernel as a board.
//!
//! - `store`: the squares, and `pool`: interning them
//! - `capacity`: when the store grows, as `ghosts` advise, and `collect`: its garbage collector
//! - `step`: the recursion that finds results, and `window`: its base case
//! - `stride`: how long a step should be
//! - `tree`: reading a generation, and `measure`: counting its cells
//! - `forecast`: counting those of the next generations
//! - `edit`: writing one

mod capacity;
mod collect;
mod edit;
mod forecast;
mod ghosts;
mod measure;
mod pool;
mod step;
mod store;
mod stride;
mod tree;
mod window;

pub use forecast::{FORECAST, Sample};
pub use measure::Populations;
pub use store::{BLOCK_LEVEL, EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Quadrants};
pub use tree::{Cover, HIGHEST_COVER, Placed, Tree};

use super::snapshot::Slots;
use super::{At, BlockVisitor, Engine, Evidence, PLANE, Snapshot};
use crate::cells::Region;
use crate::cells::block::{Corner, Layer, layers};
use crate::error::{Error, Result, require};
use crate::plan::Plan;
use crate::rule::{Options, Rule};
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::pace::{Pace, Spend};
use crate::sys::simd::Cpu;
use capacity::{Capacity, WhenFull};
use core::ops::Range;
use step::{Anchor, LARGEST_BATCH, Step, Stop, WINDOW_ROWS, full_step};
use store::{Store, UNKNOWN};
use stride::Stride;
use tree::{HIGHEST_ROOT, Root};
use window::{MOST_GENERATIONS, Windows};

/// The first of the tags of long steps, which is above those of all short ones.
const FIRST_LONG_TAG: u32 = 1 << 31;

pub struct Quadtree {
    store: Store,
    windows: Windows,
    root: Root,
    snapshots: Slots<Root>,
    /// The squares that a step is working on, or was when it gave up.
    stack: Vec<Id>,
    /// The quadrants of nodes that are about to be interned.
    keys: Vec<Quadrants>,
    /// The most nodes that a step computes together.
    batch: usize,
    /// For each node, the priority that its cache hits have earned. Empty until the first collection.
    hits: Zeroed<u8>,
    capacity: Capacity,
    /// Whether the step in progress starts at an odd generation, if that makes a difference.
    from_odd: bool,
    /// The generations of the last long step, and its tag.
    long_step: (u64, u32),
    stride: Stride,
    /// The caller's, while a step is in progress.
    pace: Pace,
    /// The word steps that a generation of a window costs under this rule.
    window_cost: u64,
}

impl Quadtree {
    /// An empty plane. A B0 rule is run against its background.
    pub fn new(cpu: Cpu, rule: &Rule) -> Result<Self> {
        let layers = layers(rule.states());
        Ok(Self {
            store: Store::new(layers)?,
            windows: Windows::new(cpu, rule, layers)?,
            root: Root::EMPTY,
            snapshots: Slots::new(),
            stack: Vec::new(),
            keys: Vec::new(),
            batch: LARGEST_BATCH,
            hits: Zeroed::new(0, Usage::Dense)?,
            capacity: Capacity::default(),
            from_odd: false,
            long_step: (0, FIRST_LONG_TAG),
            stride: Stride::new(),
            pace: Pace::new(false),
            window_cost: 0,
        })
    }

    #[inline]
    fn at(&self, at: At) -> Tree<'_> {
        self.tree_of(at.map_or(self.root, |snapshot| *self.snapshots.get(snapshot)))
    }

    #[inline]
    fn tree_of(&self, root: Root) -> Tree<'_> {
        Tree { store: &self.store, root, spare_memory: self.spare_memory() }
    }

    /// The root after `generations`. It may change the form of the present one, but not its cells.
    fn step(&mut self, generations: u64) -> Result<Root, Stop> {
        if generations <= MOST_GENERATIONS as u64 {
            return self.short_step(generations);
        }
        // Long steps find their earlier results only if the tree is always cut in the same places.
        if self.root.is_shifted {
            self.root = self.short_step(0)?;
        }
        if generations != self.long_step.0 {
            self.tag_long_step(generations);
        }
        // The cells then have a margin of at least the generations inside the result.
        let mut root = self.store.expanded(self.root)?;
        while full_step(root.level) / 2 < generations {
            root = self.store.expanded(root)?;
        }
        let id =
            self.result(root.id, Step { level: root.level, generations, anchor: Anchor::Middle })?;
        Ok(self.store.fitted(Root { id, level: root.level - 1, ..root })?)
    }

    /// A step of up to 16 generations, which moves the tree's centre by 16 cells, and back the next
    /// time.
    fn short_step(&mut self, generations: u64) -> Result<Root, Stop> {
        let Root { id, level, is_shifted, .. } = self.root;
        let (quadrants, anchor) = match is_shifted {
            false => ([id, EMPTY, EMPTY, EMPTY], Anchor::NorthWest),
            true => ([EMPTY, EMPTY, EMPTY, id], Anchor::SouthEast),
        };
        let around = self.store.join(quadrants)?;
        let id = self.result(around, Step { level: level + 1, generations, anchor })?;
        Ok(self.store.fitted(Root { id, is_shifted: !is_shifted, ..self.root })?)
    }

    fn tag_long_step(&mut self, generations: u64) {
        let tag = self.long_step.1.checked_add(1).unwrap_or_else(|| {
            self.forget_results();
            FIRST_LONG_TAG
        });
        self.long_step = (generations, tag);
    }

    fn forget_results(&mut self) {
        for node in &mut self.store.nodes.items[1..self.store.nodes.used] {
            (node.full, node.partial) = (UNKNOWN, UNKNOWN);
        }
    }

    /// Fails if a cell of `root` is off the plane.
    fn check_range(&self, root: Root) -> Result {
        require(root.level <= HIGHEST_ROOT, Error::OutOfBounds)?;
        let is_inside =
            PLANE.contains(root.middle()) || PLANE.contains(self.tree_of(root).extent()?);
        require(is_inside, Error::OutOfBounds)
    }
}

impl Engine for Quadtree {
    fn read(&self, at: At, corner: Corner, _: Range<usize>, block: &mut [Layer]) {
        self.at(at).read(corner, block);
    }

    fn for_blocks(&self, at: At, region: Region, visit: BlockVisitor) -> Result {
        self.at(at).for_blocks(region, visit)
    }

    fn population(&self, at: At) -> Result<u128> {
        self.at(at).population()
    }

    fn extent(&self, at: At) -> Result<Region> {
        self.at(at).extent()
    }

    fn tree(&self, at: At) -> Option<Tree<'_>> {
        Some(self.at(at))
    }

    fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result<bool> {
        self.write_block(corner, rows, block)
    }

    fn clear(&mut self) {
        self.root = Root { home: self.root.home, ..Root::EMPTY };
        self.stride = Stride::new();
        if self.snapshots.held().next().is_none() {
            self.give_back();
        }
    }

    fn load(&mut self, other: &dyn Engine, at: At, spend: Spend) -> Result {
        match other.tree(at) {
            Some(tree) => self.import(tree, spend),
            None => {
                self.clear();
                super::write_all(self, other, at, spend)
            }
        }
    }

    fn set_options(&mut self, options: &Options) -> Result {
        if !options.rule.acts_like(&self.windows.rule) {
            self.windows = Windows::new(self.windows.cpu, &options.rule, self.store.layers())?;
            self.forget_results();
        }
        Ok(())
    }

    /// It takes one step, which a pause leaves unfinished.
    fn advance(&mut self, from: u64, most: u64, plan: &mut Plan, pace: &mut Pace) -> Result<u64> {
        self.from_odd = self.windows.alternates() && from % 2 == 1;
        self.window_cost = WINDOW_ROWS * plan.weight;
        while self.store.rehash(pace) {
            let generations = self.stride.begin(if self.from_odd { 1 } else { most }, pace.spent());
            self.pace = *pace;
            let stepped = self.step(generations);
            *pace = self.pace;
            match stepped {
                Ok(root) => {
                    let generation = from.wrapping_add(generations);
                    self.capacity.stalls = 0;
                    self.stride.finish(generation, pace.spent());
                    self.check_range(root)?;
                    let background = self.windows.rule.background(generation);
                    self.root = Root { background, ..root };
                    return Ok(generations);
                }
                Err(Stop::Paused) => {
                    self.stack.clear();
                    if self.stride.is_too_long() {
                        self.stride.shorten();
                    }
                    return Ok(0);
                }
                Err(Stop::Full) => {
                    let is_short = generations <= MOST_GENERATIONS as u64;
                    match self.make_room(if is_short { WhenFull::Collect } else { WhenFull::Grow })
                    {
                        // A shorter step needs fewer generations in the store at once.
                        Err(_) if generations > 1 => self.stride.shorten(),
                        made => made?,
                    }
                }
            }
        }
        Ok(0)
    }

    fn can_fail(&self) -> bool {
        true
    }

    /// Equal cells have equal roots, as long as both trees are cut in the same places.
    fn evidence(&self, _: bool) -> Evidence {
        if self.root.is_shifted { Evidence::None } else { Evidence::Comparable }
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        let (snapshot, slot) = self.snapshots.take(|| Ok(Root::EMPTY))?;
        *slot = self.root;
        Ok(snapshot)
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.root = *self.snapshots.get(snapshot);
    }

    /// Under B0, the backgrounds must be the same too.
    fn matches(&self, snapshot: &Snapshot) -> Result<bool> {
        let [now, then] = [None, Some(snapshot)].map(|at| self.at(at));
        match now.root.is_comparable_with(then.root) {
            true => Ok(now.root == then.root),
            false if now.root.background != then.root.background => Ok(false),
            false => now.has_same_cells(then, &mut |_| Ok(())),
        }
    }

    fn set_memory_limit(&mut self, bytes: usize) {
        self.set_limit(bytes);
    }

    fn spare_memory(&self) -> usize {
        self.spare()
    }
}
