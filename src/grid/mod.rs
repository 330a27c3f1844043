//! A pattern that the library holds, with its options and generation count.
//!
//! A grid is one of two engines. `blocks` is all that reading and writing cells needs of them, and
//! `run` and `cycle` all that time does. Everything else is written once, for both.

mod blocks;
mod copy;
mod cycle;
mod painter;
mod random;
mod render;
mod run;
mod stamp;

pub use cycle::Cycle;
pub use stamp::Stamp;
pub(crate) use {painter::Painter, run::Progress, run::Timeline};

use crate::board::{Board, Memory};
use crate::cells::block::{Corner, layers};
use crate::cells::{Orientation, Region};
use crate::error::{Error, Result, require};
use crate::plan::{self, Plan, Work};
use crate::plane::{Kept, Plane};
use crate::rule::{Edges, Options};
use crate::sys::memory::{Map, Usage};
use crate::sys::simd::Cpu;
use core::fmt;

/// How far an open grid's rows and columns go, either way.
pub(crate) const FARTHEST: i64 = 1 << 60;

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
    engine: Engine,
    options: Options,
    size: (usize, usize),
    pub(crate) plan: Plan,
    memory_limit: usize,
    /// A pattern file's coordinates for row 0 and column 0.
    origin: Corner,
    generation: u64,
    history: History,
}

#[expect(clippy::large_enum_variant, reason = "a box could not report a lack of memory")]
enum Engine {
    Board(Board),
    Plane(Plane),
}

/// What is known of the time since the last edit.
#[derive(Clone, Copy, Default)]
struct History {
    /// The generation of that edit.
    edited: u64,
    /// What `settle` has found.
    cycle: Option<Cycle>,
    /// For an open grid: the generations that it keeps to compare with, and what that has shown.
    recent: u64,
    distant: u64,
    known_period: Option<u64>,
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
        let (engine, origin) = match options.edges {
            Edges::Open => (Engine::Plane(Plane::new(cpu, &options.rule, memory_limit)?), (0, 0)),
            // Golly counts from the middle of a board.
            _ => (
                Engine::Board(Board::new(&plan, size, options, Memory::Origin, Usage::Sparse)?),
                (-(size.0 as i64 / 2), -(size.1 as i64 / 2)),
            ),
        };
        let (options, history) = (*options, History::default());
        Ok(Self { engine, options, size, plan, memory_limit, origin, generation: 0, history })
    }

    fn plan_for(cpu: Cpu, size: (usize, usize), options: &Options) -> Plan {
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

    /// An empty grid with other `options`, but the same size, position and generation.
    pub(crate) fn blank(&self, options: &Options) -> Result<Self> {
        let mut blank = Self::on(self.plan.cpu, self.size, options, self.memory_limit)?;
        blank.start_at(self.generation, self.origin);
        Ok(blank)
    }

    /// Sets a new grid's generation and, if it is open, a file's coordinates for its frame.
    pub(crate) fn start_at(&mut self, generation: u64, origin: Corner) {
        self.generation = generation;
        if self.is_open() {
            self.origin = origin;
        }
        self.forget_history();
    }

    /// Gives an open grid another frame. Its cells keep their coordinates in a file.
    pub(crate) fn reframe(&mut self, size: (usize, usize), origin: Corner) {
        assert!(self.is_open());
        (self.size, self.origin) = (size, origin);
    }

    /// An independent copy. This is not `Clone`, which could not report a lack of memory.
    pub fn try_clone(&self) -> Result<Self> {
        let engine = match &self.engine {
            Engine::Board(board) => Engine::Board(board.try_clone(&self.plan)?),
            Engine::Plane(plane) => {
                let mut copy = Plane::new(self.plan.cpu, &self.options.rule, self.memory_limit)?;
                let copies = &mut Map::default();
                for kept in [Kept::Now, Kept::Origin, Kept::Recent, Kept::Distant] {
                    copy.import(plane, kept, copies)?;
                }
                Engine::Plane(copy)
            }
        };
        Ok(Self { engine, ..*self })
    }

    /// Kills every cell and goes back to generation 0. The options stay.
    pub fn clear(&mut self) {
        self.generation = 0;
        self.kill_all();
        self.forget_history();
    }

    /// The rows and columns of the board, or of an open grid's frame.
    pub fn size(&self) -> (usize, usize) {
        self.size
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
        self.check_states(options.rule.states())?;
        let same_layers = layers(options.rule.states()) == self.layers();
        match (&mut self.engine, options.edges == Edges::Open) {
            (Engine::Board(board), false) if same_layers => board.set_options(options),
            (Engine::Plane(_), true) if options.rule.acts_like(&self.options.rule) => {}
            (Engine::Plane(plane), true) if same_layers => {
                plane.set_rule(self.plan.cpu, &options.rule)?;
                self.forget_history();
            }
            _ => *self = self.converted(options)?,
        }
        (self.options, self.plan) = (*options, Self::plan_for(self.plan.cpu, self.size, options));
        Ok(())
    }

    /// The same cells under other `options`, whose rule must have their states.
    pub(crate) fn converted(&self, options: &Options) -> Result<Self> {
        if options.edges != Edges::Open {
            require(self.frame().contains(self.extent()?), Error::DoesNotFit)?;
            self.check_spelling_out(self.frame())?;
        }
        let mut grid = self.blank(options)?;
        match (&mut grid.engine, &self.engine) {
            (Engine::Plane(plane), Engine::Plane(old)) => {
                plane.import(old, Kept::Now, &mut Map::default())?
            }
            _ => grid.stamp(0, 0, self, Orientation::default(), Stamp::Or)?,
        }
        grid.forget_history();
        Ok(grid)
    }

    /// Sets about the most bytes that an open grid may use. At the limit it forgets results and goes
    /// on. 0 is the default: half of the memory that the process may use.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
        if let Engine::Plane(plane) = &mut self.engine {
            plane.set_limit(bytes);
        }
    }

    /// What [`Self::set_memory_limit`] last set.
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// How many cells are not dead. An open grid may have more than a `u64` can count.
    pub fn population(&self) -> Result<u64> {
        u64::try_from(self.wide_population()?).map_err(|_| Error::SizeOverflow)
    }

    pub(crate) fn wide_population(&self) -> Result<u128> {
        match &self.engine {
            Engine::Board(board) => Ok(board.population().into()),
            Engine::Plane(plane) => plane.population(),
        }
    }

    /// The smallest rectangle around the cells that are not dead: all zeroes if there are none.
    pub fn extent(&self) -> Result<Region> {
        let extent = match &self.engine {
            Engine::Board(board) => board.extent(),
            Engine::Plane(plane) => plane.extent()?,
        };
        let (down, right) = self.offset();
        Ok(if extent.is_empty() { Region::default() } else { extent.moved((-down, -right)) })
    }

    pub(crate) fn is_open(&self) -> bool {
        self.options.edges == Edges::Open
    }

    pub(crate) fn frame(&self) -> Region {
        Region::sized(self.size)
    }

    /// The places that a cell may have.
    pub(crate) fn range(&self) -> Region {
        if self.is_open() { Region::new(0, 0, 1, 1).grown(FARTHEST) } else { self.frame() }
    }

    pub(crate) fn origin(&self) -> Corner {
        self.origin
    }

    pub(crate) fn layers(&self) -> usize {
        layers(self.options.rule.states())
    }

    /// Starts the history again from here: the grid has been edited.
    fn forget_history(&mut self) {
        let now = self.generation;
        self.history = History { edited: now, recent: now, distant: now, ..History::default() };
        if let Engine::Plane(plane) = &mut self.engine {
            [Kept::Origin, Kept::Recent, Kept::Distant]
                .into_iter()
                .for_each(|kept| plane.copy(Kept::Now, kept));
        }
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
