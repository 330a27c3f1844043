//! Running boards that lie in the caller's memory.

mod batch;
mod window;

use crate::cells::{BatchMut, ViewMut};
use crate::engine::board::{Board, Tiles};
use crate::engine::cycle::Detector;
use crate::error::{Error, Result, require};
use crate::plan::{self, Path, Plan, Work};
use crate::rule::{Edges, Options};
use crate::sys::memory::Usage;
use crate::sys::pace::Pace;
use crate::sys::simd::Cpu;
use crate::two_bit;

/// Advances `board` by any number of generations, in place.
///
/// Regions that are empty, still or blinking cost no time, and once the whole board has repeated
/// the remaining generations are skipped exactly.
///
/// ```
/// use life::{Edges, Options, ViewMut};
///
/// let mut cells = [false; 5 * 5];
/// cells[11..14].fill(true);
/// let torus = Options { edges: Edges::Torus, ..Options::default() };
/// life::run(ViewMut::new(&mut cells, 5, 5)?, 1_000_000_000_001, &torus)?;
/// assert!(cells[7] && cells[12] && cells[17] && !cells[11]);
/// # Ok::<(), life::Error>(())
/// ```
#[inline]
pub fn run(board: ViewMut, generations: u64, options: &Options) -> Result {
    run_batch(board.into(), generations, options)
}

/// [`run`] for many boards of one shape, much faster than a call for each. If any cell is bad, no
/// board changes.
pub fn run_batch(boards: BatchMut, generations: u64, options: &Options) -> Result {
    Boards::new(boards, Generations::All(generations), &mut [])?.run(options, None)
}

/// [`run_batch`] with a number of generations for each board.
pub fn run_each(boards: BatchMut, generations: &[u64], options: &Options) -> Result {
    Boards::new(boards, Generations::Each(generations), &mut [])?.run(options, None)
}

/// [`run_batch`] that also fills a row of `generations + 1` populations for each board, the first
/// being the board's as given.
///
/// ```
/// let (mut boards, mut populations) = ([1u8, 1, 1, 0, 1, 1, 0, 0], [0; 2 * 3]);
/// let batch = life::BatchMut::new(&mut boards, 2, 2, 2)?;
/// life::trace_batch(batch, 2, &mut populations, &Default::default())?;
/// assert_eq!(populations, [3, 4, 4, 2, 0, 0]);
/// # Ok::<(), life::Error>(())
/// ```
pub fn trace_batch(
    boards: BatchMut,
    generations: usize,
    populations: &mut [u64],
    options: &Options,
) -> Result {
    require(boards.count() == 0 || !populations.is_empty(), Error::WrongLength)?;
    Boards::new(boards, Generations::All(generations as u64), populations)?.run(options, None)
}

#[derive(Clone, Copy)]
pub enum Generations<'a> {
    All(u64),
    Each(&'a [u64]),
}

impl Generations<'_> {
    #[inline]
    fn of(self, board: usize) -> u64 {
        match self {
            Self::All(generations) => generations,
            Self::Each(generations) => generations[board],
        }
    }

    #[inline]
    pub fn most(self) -> u64 {
        match self {
            Self::All(generations) => generations,
            Self::Each(generations) => generations.iter().copied().max().unwrap_or(0),
        }
    }
}

/// Is told how many generations the average board has had, and returns whether to stop. The call
/// then fails with [`Error::Interrupted`], and the boards are as they were.
pub type Stop<'a> = &'a mut dyn FnMut(u64) -> bool;

/// Boards, and what is to be done with them.
pub struct Boards<'a> {
    cells: BatchMut<'a>,
    generations: Generations<'a>,
    /// A row of populations for each board, or nothing.
    trace: &'a mut [u64],
}

impl<'a> Boards<'a> {
    #[inline]
    pub fn new(
        cells: BatchMut<'a>,
        generations: Generations<'a>,
        trace: &'a mut [u64],
    ) -> Result<Self> {
        let (count, row) = (cells.count() as u128, u128::from(generations.most()) + 1);
        require(trace.is_empty() || trace.len() as u128 == count * row, Error::WrongLength)?;
        let fits = !matches!(generations, Generations::Each(each) if each.len() != cells.count());
        require(fits, Error::WrongLength).map(|()| Self { cells, generations, trace })
    }

    pub fn run(self, options: &Options, progress: Option<Stop>) -> Result {
        self.run_as(|work| plan::choose(Cpu::detect(), options, work), options, progress)
    }

    /// Runs them by the plan that `choose` gives.
    #[inline]
    pub fn run_as(
        mut self,
        choose: impl FnOnce(Work) -> Plan,
        options: &Options,
        progress: Option<Stop>,
    ) -> Result {
        require(options.edges != Edges::Open, Error::OpenArray)?;
        let (size @ (m, n), boards) = (self.cells.size(), self.cells.count());
        if boards == 0 || m == 0 || n == 0 {
            self.trace.fill(0);
            return Ok(());
        }
        let (generations, traced) = (self.generations.most(), !self.trace.is_empty());
        let mut first = self.cells.board(0);
        first.as_view().check_states(options.rule.states())?;
        let (cell_size, contiguous) = (first.as_view().cell_size(), first.flattened().is_some());
        let mut plan = choose(Work { size, boards, generations, cell_size, contiguous, traced });
        match plan.path {
            Path::TwoBit => two_bit::step(plan.cpu, first),
            // A window stores its board before handing it on, so that too may have to be put back.
            _ if boards > 1 || progress.is_some() && plan.path.is_window() => {
                batch::run(self, &mut plan, options, progress)
            }
            _ => {
                let mut pace = Pace::new(progress.is_some());
                let mut runner = Runner::new(&plan, options, size, generations)?;
                runner.asks_before_storing = true;
                runner.run(self, &mut pace, progress.unwrap_or(&mut |_| false))
            }
        }
    }

    /// The length of each board's row of populations: 0 if there are none.
    #[inline]
    fn trace_length(&self) -> usize {
        if self.trace.is_empty() { 0 } else { self.generations.of(0) as usize + 1 }
    }

    /// Takes away the first boards, `most` of them at the most.
    #[inline]
    fn split_off(&mut self, most: usize) -> Self {
        let (row, cells) = (self.trace_length(), self.cells.split_off(most));
        let trace = self.trace.split_off_mut(..row * cells.count()).unwrap_or_default();
        let generations = match &mut self.generations {
            Generations::Each(each) => {
                Generations::Each(each.split_off(..cells.count()).unwrap_or(&[]))
            }
            all => *all,
        };
        Self { cells, generations, trace }
    }
}

/// Fills `trace` from `known` on, given that it repeats with `period`.
pub fn repeat(trace: &mut [u64], known: usize, period: usize) {
    (known..trace.len()).for_each(|generation| trace[generation] = trace[generation - period]);
}

/// What one thread needs to run boards. It has all its memory before any board changes.
struct Runner<'a> {
    plan: Plan,
    options: &'a Options,
    /// For boards that are not run in a window, or not to the end.
    scratch: Option<Scratch>,
    /// Whether this is the last chance to stop: nobody else can put the boards back.
    asks_before_storing: bool,
}

#[expect(clippy::large_enum_variant, reason = "a box could not report a lack of memory")]
enum Scratch {
    Tiles(Tiles),
    Board(Board, Detector),
}

impl<'a> Runner<'a> {
    #[inline]
    fn new(
        plan: &Plan,
        options: &'a Options,
        size: (usize, usize),
        generations: u64,
    ) -> Result<Self> {
        let scratch = match plan.path {
            path if path.is_window() && generations <= plan.window_generations => None,
            Path::Tiles => {
                let mut tiles = Tiles::new(plan, size, options, Usage::Dense)?;
                tiles.step_everything();
                Some(Scratch::Tiles(tiles))
            }
            path => {
                // Without a table and a snapshot, only periods of 1 and 2 are noticed.
                let any_period = path != Path::Sleep;
                let board = Board::new(plan, size, options, any_period.into(), Usage::Dense)?;
                Some(Scratch::Board(board, Detector::new(any_period)?))
            }
        };
        Ok(Self { plan: *plan, options, scratch, asks_before_storing: false })
    }

    /// How many boards of `n` columns [`Self::run`] takes at once.
    fn capacity(&self, n: usize) -> usize {
        window::capacity(&self.plan, n)
    }

    /// `stop` is told how many generations the board in hand has had. A single board that fails, for
    /// a bad cell or because of that, is left as it was.
    fn run(&mut self, mut boards: Boards, pace: &mut Pace, stop: Stop) -> Result {
        if !self.plan.path.is_window() {
            let generations = boards.generations.of(0);
            return self.run_engine(
                boards.cells.into_board(0),
                generations,
                boards.trace,
                pace,
                stop,
            );
        }
        let mut left = [0; window::MOST_BOARDS];
        let left = &mut left[..boards.cells.count()];
        require(window::run(&self.plan, self.options, &mut boards, left), Error::BadCell)?;
        for (board, &left) in left.iter().enumerate().filter(|&(_, &left)| left > 0) {
            self.run_engine(boards.cells.board(board), left, &mut [], pace, stop)?;
        }
        Ok(())
    }

    fn run_engine(
        &mut self,
        cells: ViewMut,
        generations: u64,
        trace: &mut [u64],
        pace: &mut Pace,
        stop: Stop,
    ) -> Result {
        let (plan, mut done) = (&mut self.plan, 0);
        let mut go_on = |done: u64, pace: &mut Pace| {
            let is_last_chance = done == generations && self.asks_before_storing;
            let stops = pace.pause(|| stop(done)) || is_last_chance && stop(done);
            require(!stops, Error::Interrupted)
        };
        match self.scratch.as_mut().ok_or(Error::Internal)? {
            Scratch::Tiles(tiles) => {
                require(tiles.pack(cells.as_view(), plan), Error::BadCell)?;
                while done < generations {
                    let more = pace.take(generations - done, tiles.word_steps());
                    tiles.step(more as usize, None, plan);
                    done += more;
                    go_on(done, pace)?;
                }
                tiles.unpack(cells, plan);
            }
            Scratch::Board(board, detector) => {
                detector.reset();
                require(board.pack(cells.as_view(), plan), Error::BadCell)?;
                let mut known = 0;
                loop {
                    if known < trace.len() {
                        (trace[known], known) = (board.count(None), known + 1);
                        if let Some(period) =
                            detector.period_behind(done).filter(|&period| period < known as u64)
                        {
                            repeat(trace, known, period as usize);
                            known = trace.len();
                        }
                    }
                    if done == generations {
                        break;
                    }
                    let most = if known < trace.len() { 1 } else { generations - done };
                    done += detector.advance(board, (done, done), most, plan, pace)?;
                    go_on(done, pace)?;
                }
                board.unpack(cells, plan);
            }
        }
        Ok(())
    }
}
