//! The engine for an endless plane: Gosper's HashLife, with large leaves.
//!
//! The plane is a quadtree. A *leaf* is 32 x 32 cells, and a *node* is four squares of half its
//! side. Equal squares are stored once, so a pattern costs what is distinct in it, not its area.
//!
//! A node's cells decide its middle, half as wide, for as many generations as a quarter of its side.
//! That middle is its *result*, and is remembered with it. So whatever recurs, in another place or
//! at another time, is computed once, and a regular pattern leaps ahead by ever larger steps. A
//! chaotic one gains nothing from that, but spends most of its time in the same kernel as a board.
//!
//! - `store`: the squares, and `pool`: finding one by its contents
//! - `room`: making room for more, and `collect`: dropping some
//! - `step`: the recursion that finds results, and `window`: its base case
//! - `blocks`: reading and writing cells, and `measure`: counting them
//!
//! The tree is centred on row 0 and column 0, and all its cells lie in its middle.

mod blocks;
mod collect;
mod measure;
mod pool;
mod room;
mod step;
mod store;
mod window;

pub use blocks::Square;
pub use measure::Populations;
pub use store::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf};

use crate::cells::Region;
use crate::cells::block::layers;
use crate::error::{Error, Result, require};
use crate::rule::Rule;
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::pace::Pace;
use crate::sys::simd::Cpu;
use pool::Full;
use room::Garbage;
use step::{LARGEST_BATCH, Step, Stop, Toward, WINDOW_LEVEL, full_step};
use store::{Quarters, Store, UNKNOWN};
use window::{MOST_GENERATIONS, Window};

/// The lowest level of a root. Its margin has room for a short step and for the shift of one.
const LOWEST_ROOT: u32 = WINDOW_LEVEL + 1;
/// The highest, whose middle reaches 2^62 each way.
const HIGHEST_ROOT: u32 = 64;
/// In generations. A longer step would need a level whose own steps overflow.
const LONGEST_STEP: u64 = 1 << 60;
/// The first of the names of long steps, which is above those of all short ones.
const FIRST_LONG_STEP: u32 = 1 << 31;

/// A whole plane of cells.
#[derive(Clone, Copy, PartialEq)]
struct Root {
    id: Id,
    level: u32,
    /// Whether a short step has left the tree's centre 16 rows and columns past the plane's.
    is_shifted: bool,
}

impl Root {
    const EMPTY: Self = Self { id: EMPTY, level: LOWEST_ROOT, is_shifted: false };
}

/// A place in which a plane keeps a whole generation. That costs only the squares that differ.
#[derive(Clone, Copy)]
pub enum Kept {
    /// The cells that are read, written and run.
    Now,
    /// As they were before the call in progress, in case that fails.
    Before,
    /// As the last edit left them.
    Origin,
    /// Earlier generations to compare with.
    Recent,
    Distant,
    /// For a search through time: a generation to come back to, the one that the caller is shown
    /// meanwhile, and the search's own while that is so.
    Bookmark,
    Shown,
    Hidden,
}

pub struct Plane {
    store: Store,
    window: Window,
    roots: [Root; Kept::Hidden as usize + 1],
    /// The squares that a step is working on, or was when it gave up.
    stack: Vec<Id>,
    /// The quarters of nodes that are about to be looked up.
    keys: Vec<Quarters>,
    /// The most nodes that a step computes together.
    batch: usize,
    /// How lately each node's result was recalled, as a worth. Empty until the first collection.
    recalls: Zeroed<u8>,
    /// The most bytes to use, or 0 for the default.
    limit: usize,
    /// How often room has been made since the last new result.
    futile: u32,
    /// Whether the step in progress starts at an odd generation, if that makes a difference.
    from_odd: bool,
    /// The generations of the last long step, and its name.
    long_step: (u64, u32),
    /// In word steps: what the step in progress has done, and what it may.
    work: u64,
    allowance: u64,
}

/// How a run is cut into steps, in generations.
pub struct Run {
    longest: u64,
    /// What `longest` becomes if the run turns out to be slow enough to pause.
    watched: u64,
}

impl Run {
    #[inline]
    pub fn new(generations: u64) -> Self {
        /// A slow run is taken in at least this many steps, so that it has progress to show.
        const FEWEST_STEPS: u64 = 16;
        let watched = 1 << (generations / FEWEST_STEPS).max(2 * MOST_GENERATIONS as u64).ilog2();
        Self { longest: LONGEST_STEP, watched }
    }
}

impl Plane {
    /// An empty plane. A B0 rule is run against its background.
    pub fn new(cpu: Cpu, rule: &Rule, limit: usize) -> Result<Self> {
        let layers = layers(rule.states());
        Ok(Self {
            store: Store::new(layers)?,
            window: Window::new(cpu, rule, layers)?,
            roots: [Root::EMPTY; _],
            stack: Vec::new(),
            keys: Vec::new(),
            batch: LARGEST_BATCH,
            recalls: Zeroed::new(0, Usage::Dense)?,
            limit,
            futile: 0,
            from_odd: false,
            long_step: (0, FIRST_LONG_STEP),
            work: 0,
            allowance: 0,
        })
    }

    pub fn layers(&self) -> usize {
        self.store.layers()
    }

    #[inline]
    fn root(&self) -> Root {
        self.roots[Kept::Now as usize]
    }

    /// What to add to the plane's rows and columns to get those of its blocks.
    #[inline]
    pub fn shift(&self) -> i64 {
        if self.root().is_shifted { -(MOST_GENERATIONS as i64) } else { 0 }
    }

    pub fn copy(&mut self, from: Kept, to: Kept) {
        self.roots[to as usize] = self.roots[from as usize];
    }

    pub fn forget(&mut self, kept: Kept) {
        self.roots[kept as usize] = Root::EMPTY;
    }

    /// True only if the cells are those that were `kept`. It may miss that after short steps.
    pub fn is_same_as(&self, kept: Kept) -> bool {
        self.root() == self.roots[kept as usize]
    }

    /// Takes the next step of `run`, of at `most` so many generations from `generation`, and returns
    /// how many: 0 if the `pace` has it pause first. The cells must stay within `range`, which is of the plane's own places.
    pub fn advance(
        &mut self,
        run: &mut Run,
        most: u64,
        generation: u64,
        range: Region,
        pace: &mut Pace,
    ) -> Result<u64> {
        let from_odd = self.window.alternates() && generation % 2 == 1;
        loop {
            let generations = if from_odd { 1 } else { most.min(run.longest) };
            // Some work is always allowed: more than finding the way back to where it last paused.
            (self.work, self.allowance) = (0, pace.left().max(1 << 16));
            let stepped = self.step(generations, from_odd);
            pace.spend(self.work);
            let garbage = if generations <= MOST_GENERATIONS as u64 {
                Garbage::Stale
            } else {
                Garbage::Precious
            };
            match stepped {
                Ok(root) => {
                    self.futile = 0;
                    self.check_range(root, range)?;
                    self.roots[Kept::Now as usize] = root;
                    return Ok(generations);
                }
                Err(Stop::Paused) => {
                    self.stack.clear();
                    run.longest = run.longest.min(run.watched);
                    return Ok(0);
                }
                // A shorter step has fewer generations in hand at once.
                Err(Stop::Full) => match self.make_room(garbage) {
                    Err(_) if generations > 1 => run.longest = 1 << (generations - 1).ilog2(),
                    made => made?,
                },
            }
        }
    }

    /// The root after `generations`. It may change the form of the present one, but not its cells.
    fn step(&mut self, generations: u64, from_odd: bool) -> Result<Root, Stop> {
        self.from_odd = from_odd;
        if generations <= MOST_GENERATIONS as u64 {
            return self.short_step(generations);
        }
        self.unshift()?;
        if generations != self.long_step.0 {
            self.name_long_step(generations);
        }
        // The cells then have a margin of at least the generations inside the result.
        let mut root = self.expanded(self.root())?;
        while full_step(root.level) / 2 < generations {
            root = self.expanded(root)?;
        }
        let step = Step { level: root.level, generations, toward: Toward::Middle };
        let id = self.result(root.id, step)?;
        Ok(self.fitted(Root { id, level: root.level - 1, is_shifted: false })?)
    }

    fn short_step(&mut self, generations: u64) -> Result<Root, Stop> {
        let Root { id, level, is_shifted } = self.root();
        let (quarters, toward) = match is_shifted {
            false => ([id, EMPTY, EMPTY, EMPTY], Toward::NorthWest),
            true => ([EMPTY, EMPTY, EMPTY, id], Toward::SouthEast),
        };
        let around = self.store.join(quarters)?;
        let id = self.result(around, Step { level: level + 1, generations, toward })?;
        Ok(self.fitted(Root { id, level, is_shifted: !is_shifted })?)
    }

    /// Puts the tree's centre back on the plane's, where long steps find their earlier results.
    fn unshift(&mut self) -> Result<(), Stop> {
        if self.root().is_shifted {
            self.roots[Kept::Now as usize] = self.short_step(0)?;
        }
        Ok(())
    }

    /// [`Self::unshift`], to the end.
    pub fn align(&mut self) -> Result {
        self.allowance = u64::MAX;
        self.with_room(Garbage::Precious, |plane| plane.unshift().map_err(|_| Full))
    }

    fn name_long_step(&mut self, generations: u64) {
        let name = self.long_step.1.checked_add(1).unwrap_or_else(|| {
            self.forget_results();
            FIRST_LONG_STEP
        });
        self.long_step = (generations, name);
    }

    /// Changes to a rule with as many layers.
    pub fn set_rule(&mut self, cpu: Cpu, rule: &Rule) -> Result {
        self.window = Window::new(cpu, rule, self.layers())?;
        self.forget_results();
        Ok(())
    }

    fn forget_results(&mut self) {
        for node in &mut self.store.nodes.items[1..self.store.nodes.used] {
            (node.full, node.partial) = (UNKNOWN, UNKNOWN);
        }
    }

    /// The same cells in a root of twice the side.
    fn expanded(&mut self, root: Root) -> Result<Root, Full> {
        let [nw, ne, sw, se] = self.store.quarters(root.id);
        let (keys, mut quarters) =
            ([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]], [EMPTY; 4]);
        self.store.nodes.name_all(&keys, &mut quarters)?;
        Ok(Root { id: self.store.join(quarters)?, level: root.level + 1, ..root })
    }

    /// The four squares around the centre of four `quarters`, if no cell lies outside those.
    fn inner(&self, quarters: Quarters) -> Option<Quarters> {
        let mut inner = [EMPTY; 4];
        for (corner, &id) in quarters.iter().enumerate() {
            let mut quarters = self.store.quarters(id);
            inner[corner] = core::mem::take(&mut quarters[3 - corner]);
            (quarters == [EMPTY; 4]).then_some(())?;
        }
        Some(inner)
    }

    /// The lowest root that has the same cells in its middle. Equal planes thus have equal roots.
    fn fitted(&mut self, mut root: Root) -> Result<Root, Full> {
        while root.level < LOWEST_ROOT || self.inner(self.store.quarters(root.id)).is_none() {
            root = self.expanded(root)?;
        }
        let mut quarters = self.store.quarters(root.id);
        while root.level > LOWEST_ROOT
            && let Some(inner) = self.inner(quarters).filter(|&inner| self.inner(inner).is_some())
        {
            (quarters, root.level) = (inner, root.level - 1);
        }
        Ok(Root { id: self.store.join(quarters)?, ..root })
    }

    fn check_range(&self, root: Root, range: Region) -> Result {
        require(root.level <= HIGHEST_ROOT, Error::OutOfBounds)?;
        let shift = if root.is_shifted { -(MOST_GENERATIONS as i64) } else { 0 };
        let (range, reach) = (range.moved((shift, shift)), 1 << (root.level - 2).min(61));
        let middle = Region::new(-reach, -reach, 2 * reach, 2 * reach);
        require(
            root.id == EMPTY || range.contains(middle) || range.contains(self.extent_of(root)?),
            Error::OutOfBounds,
        )
    }
}
