//! A pattern that the library holds, with its options and generation count.
//!
//! A grid is an engine, and what is written once for any engine:
//!
//! - Time: `transaction` and `progress` for every change, `history` for what is remembered, `run` for
//!   moving through it, and `cycle` for when it first repeats
//! - Reading: `blocks`, `copy`, `render` and `clone`
//! - Writing: `copy`, `stamp`, `painter` and `random`
//! - `handle`: a grid as C and Python hold it

mod blocks;
mod clone;
mod copy;
mod cycle;
mod handle;
mod history;
mod painter;
mod progress;
mod random;
mod render;
mod run;
mod stamp;
mod transaction;

pub(crate) use cycle::first_match;
pub(crate) use handle::{Handle, Reading};
pub use history::Cycle;
pub use stamp::Stamp;
pub(crate) use stamp::Stamping;
pub(crate) use {history::Moment, painter::Painter, progress::Progress, transaction::Transaction};

use crate::cells::Region;
use crate::cells::block::{Corner, layers};
use crate::engine::quadtree::{Quadtree, Tree};
use crate::engine::{AnyEngine, At, PLANE, Snapshot};
use crate::error::{Error, Result, require};
use crate::plan::{self, Plan, Work};
use crate::rule::{Edges, Options};
use crate::sys::simd::Cpu;
use core::fmt;
use history::History;

/// A pattern that the library holds: on a board of `m` rows and `n` columns, or on an endless plane.
///
/// With [`Edges::Open`], `m` x `n` is only a *frame* whose top-left cell is row 0, column 0. Cells
/// may lie anywhere out to 2^60 either way.
///
/// A grid remembers what it has learned from call to call, so running it in many calls costs little
/// more than in one. An *edit* is any real change of cells, rule or edges.
///
/// ```
/// let gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$\
///            10bo5bo7bo$11bo3bo$12b2o!";
/// let mut grid = life::Grid::parse(gun)?;
/// grid.run(1 << 40)?;
/// assert_eq!(grid.population()?, 183_251_938_004);
/// # Ok::<(), life::Error>(())
/// ```
pub struct Grid {
    pub(crate) engine: AnyEngine,
    options: Options,
    size: (usize, usize),
    pub(crate) plan: Plan,
    memory_limit: usize,
    pub(crate) origin: Corner,
    pub(crate) generation: u64,
    pub(crate) history: History,
    /// While a progress callback runs: the cells that it sees, if not the engine's current ones.
    shown: Option<Snapshot>,
}

impl Grid {
    /// An empty grid at generation 0. Each side may be up to `i32::MAX`.
    pub fn new(m: usize, n: usize, options: &Options) -> Result<Self> {
        Self::on(Cpu::detect(), (m, n), options, 0)
    }

    pub(crate) fn on(
        cpu: Cpu,
        size: (usize, usize),
        options: &Options,
        memory_limit: usize,
    ) -> Result<Self> {
        require(size.0.max(size.1) <= i32::MAX as usize, Error::SizeOverflow)?;
        let plan = Self::plan_for(cpu, size, options);
        let is_open = options.edges == Edges::Open;
        let mut engine = AnyEngine::new(&plan, size, options, History::SNAPSHOTS)?;
        engine.set_memory_limit(memory_limit);
        Ok(Self {
            engine,
            options: *options,
            size,
            plan,
            memory_limit,
            // Golly counts from the middle of a board.
            origin: if is_open { (0, 0) } else { (-(size.0 as i64 / 2), -(size.1 as i64 / 2)) },
            generation: 0,
            history: History::new(!is_open)?,
            shown: None,
        })
    }

    pub(crate) fn plan_for(cpu: Cpu, size: (usize, usize), options: &Options) -> Plan {
        let work = Work {
            size,
            boards: 1,
            generations: u64::MAX,
            cell_size: 0,
            contiguous: true,
            traced: false,
        };
        plan::choose(cpu, options, work)
    }

    /// Sets a new grid's generation and, if it is open, a file's coordinates for its frame.
    pub(crate) fn start_at(&mut self, generation: u64, origin: Corner) {
        self.generation = generation;
        if self.is_open() {
            self.origin = origin;
        }
        self.forget_history();
    }

    /// Gives a new open grid another frame. Its cells keep their coordinates in a file.
    pub(crate) fn reframe(&mut self, size: (usize, usize), origin: Corner) -> Result {
        let moved = (self.origin.0 - origin.0, self.origin.1 - origin.1);
        self.quadtree()?.translate(moved);
        (self.size, self.origin) = (size, origin);
        Ok(())
    }

    /// Kills every cell and goes back to generation 0. The options stay.
    pub fn clear(&mut self) {
        self.generation = 0;
        self.forget_history();
        self.engine.clear();
    }

    /// The rows and columns of the board, or of an open grid's frame.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// The row and column that row 0 and column 0 have in the grid's file, as Golly shows them.
    pub fn origin(&self) -> (i64, i64) {
        self.origin
    }

    /// How many generations have passed. Edits do not change it.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule, edges and thread limit.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Replaces the options, and keeps the cells.
    ///
    /// Closing an open grid's edges turns its frame into the board, and fails if a cell lies outside
    /// it. A rule that lacks a state in use is refused too.
    pub fn set_options(&mut self, options: &Options) -> Result {
        self.set_options_watched(options, &mut Progress::none())
    }

    pub(crate) fn set_options_watched(&mut self, new: &Options, progress: &mut Progress) -> Result {
        self.check_states(new.rule.states(), &mut progress.showing(self))?;
        if (new.edges == Edges::Open, layers(new.rule.states())) != (self.is_open(), self.layers())
        {
            let converted = self.converted(new, self.memory_limit, &mut progress.showing(self))?;
            *self = converted;
        } else if new.edges != self.options.edges || !new.rule.acts_like(&self.options.rule) {
            self.engine.set_options(new)?;
            self.forget_history();
        }
        (self.options, self.plan) = (*new, Self::plan_for(self.plan.cpu, self.size, new));
        Ok(())
    }

    /// Sets about the most bytes that an open grid, and a call on it, may use. At the limit it forgets
    /// results and goes on. 0 is the default: half of the memory that the process may use.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
        self.engine.set_memory_limit(bytes);
    }

    /// What [`Self::set_memory_limit`] last set.
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// The memory limit for what a call makes for its own use. 0 is the default.
    pub(crate) fn spare_limit(&self) -> usize {
        Some(self.engine.spare_memory()).filter(|&spare| spare < usize::MAX).unwrap_or(0)
    }

    /// How many cells are not dead. An open grid may have more than a `u64` can count.
    pub fn population(&self) -> Result<u64> {
        u64::try_from(self.wide_population()?).map_err(|_| Error::SizeOverflow)
    }

    pub(crate) fn wide_population(&self) -> Result<u128> {
        self.engine.population(self.at())
    }

    /// The smallest rectangle around the cells that are not dead: all zeroes if there are none.
    pub fn extent(&self) -> Result<Region> {
        self.engine.extent(self.at())
    }

    pub(crate) fn is_open(&self) -> bool {
        self.options.edges == Edges::Open
    }

    pub(crate) fn frame(&self) -> Region {
        Region::sized(self.size)
    }

    /// The places that a cell may have.
    pub(crate) fn range(&self) -> Region {
        if self.is_open() { PLANE } else { self.frame() }
    }

    pub(crate) fn layers(&self) -> usize {
        layers(self.options.rule.states())
    }

    /// The cells as a tree of distinct squares, if the engine holds them so.
    pub(crate) fn tree(&self) -> Option<Tree<'_>> {
        self.engine.tree(self.at())
    }

    /// A new open grid's engine, for a macrocell file to build its tree in.
    pub(crate) fn quadtree(&mut self) -> Result<&mut Quadtree> {
        let AnyEngine::Quadtree(quadtree) = &mut self.engine else { return Err(Error::Internal) };
        Ok(quadtree)
    }

    /// The cells that reading the grid gives.
    #[inline]
    pub(crate) fn at(&self) -> At<'_> {
        self.shown.as_ref()
    }

    /// The generations since the last edit.
    #[inline]
    pub(crate) fn time(&self) -> u64 {
        self.generation.wrapping_sub(self.history.edited)
    }

    /// Starts the history again from here: the grid has been edited.
    fn forget_history(&mut self) {
        self.history.restart(self.generation);
        self.engine.release();
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Grid")
            .field("size", &self.size)
            .field("rule", &format_args!("{}", self.options.rule))
            .field("edges", &self.options.edges)
            .field("generation", &self.generation)
            .finish_non_exhaustive()
    }
}
