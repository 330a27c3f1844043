//! Which way a board is run, and on how many threads. Every threshold of that choice is here.
//!
//! Work is counted in *word steps*. One is a generation of 64 cells under B3/S23, and takes about
//! 0.4 ns on AVX2. No choice changes a result, so tests may fill in a [`Plan`] as they like.

use crate::cells::block::layers;
use crate::kernel::slices;
use crate::rule::{Counts, Options, Outcomes};
use crate::sys::simd::Cpu;
use crate::sys::threads::Threads;

/// Words in each of the four buffers of a window, which together must leave most of a 64 KiB stack.
pub const WINDOW_WORDS: usize = 768;
/// Rows of one board in a window. A taller board gains more from sleep.
const WINDOW_ROWS: usize = 256;
/// Generations in a window. Boards that still change by then go on where long cycles are noticed.
const WINDOW_GENERATIONS: u64 = 4096;
/// Generations that are over before keeping track of what sleeps would pay.
const FEW_GENERATIONS: u64 = 16;
/// Generations that are over before a cycle could be confirmed.
const GENERATIONS_FOR_A_CYCLE: u64 = 128;
/// Generations that repay converting a board to the dense layout and back, which costs about 20.
const DENSE_GENERATIONS: u64 = 40;
/// Words of a grid whose period matters more than its speed.
const TINY_GRID_WORDS: u64 = 12 * slices::ROWS as u64;
/// Word steps that repay starting a thread.
const THREAD_STEPS: u64 = 500_000;
/// Word steps that repay a trip to the threads' queue, and the wait that may follow it.
const TASK_STEPS: u64 = 32_000;
/// Words of one generation that can be expected to stay in the last-level cache, beside the next.
const CACHED_WORDS: usize = 1 << 19;
/// Bytes of the caller's cells that are read or written in the time of a word step.
const BYTES_PER_STEP: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Path {
    /// One generation of ints. Converting them to bits would cost more than the step.
    TwoBit,
    /// One narrow board at a time on the stack, its rows interleaved across the lanes.
    Window,
    /// Narrow boards on the stack, one or more in each lane.
    Lanes,
    /// Tiles that are all stepped, with no record of what changes.
    Tiles,
    /// Tiles that sleep when they can.
    Sleep,
    /// That, and cycles are skipped.
    Cycles,
}

impl Path {
    #[inline]
    pub fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Lanes)
    }
}

/// What is to be run.
#[derive(Clone, Copy)]
pub struct Work {
    pub size: (usize, usize),
    pub boards: usize,
    /// The most for any board.
    pub generations: u64,
    /// The bytes of one of the caller's cells, or 0 for a grid.
    pub cell_size: usize,
    /// Whether a board's rows follow each other in memory.
    pub contiguous: bool,
    /// Whether each generation's population is wanted.
    pub traced: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub cpu: Cpu,
    pub path: Path,
    /// How many threads take boards of their own.
    pub workers: usize,
    /// The threads that one board may use.
    pub threads: Threads,
    /// The generations after which a window hands its boards on.
    pub window_generations: u64,
    /// The fewest generations to run in the dense layout, if that suits the board at all.
    pub dense_generations: Option<u64>,
    /// The longest lease of a board that is all awake.
    pub longest_lease: usize,
    /// The word steps that one generation of one word takes under this rule.
    pub weight: u64,
    pub thread_steps: u64,
    pub task_steps: u64,
    pub cached_words: usize,
}

/// How the generations of one board are ordered and shared out: see `board::schedule`.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub threads: usize,
    /// How many parts the board is cut into.
    pub parts: usize,
    /// The generations that a part runs on its own.
    pub depth: usize,
    /// The strips that go through all those generations together.
    pub stride: usize,
}

#[inline]
pub fn choose(cpu: Cpu, options: &Options, work: Work) -> Plan {
    let Work { size: (m, n), boards, generations, cell_size, .. } = work;
    let (lanes, layers) = (cpu.lanes(), layers(options.rule.states()));
    let fits = |rows: usize| n <= 64 && (rows + 2) * lanes * layers <= WINDOW_WORDS;
    let is_one_step = (boards, generations, cell_size) == (1, 1, 4) && !work.traced;
    let path = match generations {
        _ if cell_size == 0 => Path::Cycles,
        _ if is_one_step && work.contiguous && options.rule.is_life() && !options.wraps() => {
            Path::TwoBit
        }
        // Two boards would leave most lanes empty.
        _ if (boards > 2 || m < lanes) && fits(m) => Path::Lanes,
        _ if (lanes..=WINDOW_ROWS).contains(&m) && fits(m.div_ceil(lanes)) => Path::Window,
        ..=FEW_GENERATIONS if !work.traced => Path::Tiles,
        ..GENERATIONS_FOR_A_CYCLE => Path::Sleep,
        _ => Path::Cycles,
    };

    // The dense layout pads rows to 64 where tiles pad columns, and steps a word in 3/4 of the time.
    let words = (m as u64).next_multiple_of(16) * n.div_ceil(64) as u64;
    let dense_words = m.div_ceil(64) as u64 * (n + 2 * lanes) as u64;
    let suits_dense = path != Path::Tiles && m > 64 && n >= lanes && 3 * dense_words < 4 * words;

    let mut plan = Plan {
        cpu,
        path,
        workers: 1,
        threads: Threads::new(options.threads),
        window_generations: if work.traced { u64::MAX } else { WINDOW_GENERATIONS },
        dense_generations: suits_dense.then_some(DENSE_GENERATIONS),
        longest_lease: match suits_dense {
            // A lone glider keeps so small a grid all awake, and long leases would be slow to see
            // it return.
            _ if cell_size == 0 && words <= TINY_GRID_WORDS => slices::ROWS,
            true => 512,
            false => 64,
        },
        weight: match options.rule.outcomes {
            Outcomes::Counts(Counts::LIFE) => layers as u64,
            Outcomes::Counts(_) => layers as u64 + 1,
            Outcomes::Table(_) => layers as u64 + 8,
        },
        thread_steps: THREAD_STEPS,
        task_steps: TASK_STEPS,
        cached_words: CACHED_WORDS,
    };
    // Each worker needs a board's scratch memory, so large boards take turns on all the threads.
    if boards > 1 && words <= CACHED_WORDS as u64 / 4 {
        // Few boards keep changing for longer than a window runs them.
        let stepping =
            (m * n).div_ceil(64) as u64 * plan.weight * generations.min(WINDOW_GENERATIONS);
        let steps = stepping + (2 * m * n * cell_size / BYTES_PER_STEP) as u64;
        plan.workers = plan.threads_for(steps.saturating_mul(boards as u64), boards);
        if plan.workers > 1 {
            plan.threads = Threads::new(1);
        }
    }
    plan
}

impl Plan {
    /// In generations, as all leases are. `board::sleep` says what a lease is.
    pub const SHORTEST_LEASE: usize = 8;

    /// Tiles that outgrow the second-level cache, and so gain from being stepped in order.
    pub const MANY_TILES: usize = 128;

    /// Generations of a batch that take little longer than saving its cells would. They are run to
    /// the end, where more can be interrupted.
    pub const UNINTERRUPTED_GENERATIONS: u64 = 8;

    /// This plan of a grid's, for a call of so many `generations`, so long `since_edit`.
    ///
    /// A board that has not fallen asleep by the end of its first long lease may never. More of
    /// those would be slow to see a cycle, and save little unless they are run in the dense layout.
    #[inline]
    pub fn for_call(mut self, generations: u64, since_edit: u64) -> Self {
        if generations < DENSE_GENERATIONS && since_edit >= self.longest_lease as u64 {
            self.longest_lease = self.longest_lease.min(slices::ROWS);
        }
        self
    }

    /// The next lease of a board with so many of `all` its slices `awake`, if any will sleep in it.
    ///
    /// No change may cross a whole slice during one. Where most sleep, a lease of half that saves
    /// more by waking a narrower margin than its extra comparisons cost.
    #[inline]
    pub fn sleeping_lease(awake: usize, all: usize) -> usize {
        if awake > all / 2 { slices::ROWS } else { Self::SHORTEST_LEASE }
    }

    /// The next lease, if so little would sleep that it is better to wake everything.
    ///
    /// Then there are fewer comparisons, and perhaps the dense layout. Leases grow from the `last`,
    /// so a board that falls asleep early is not stepped for much longer than it was awake.
    #[inline]
    pub fn waking_lease(&self, awake: usize, all: usize, last: usize) -> Option<usize> {
        let negligible = if self.dense_generations.is_some() { all / 4 } else { all / 8 + 4 };
        (awake > 0 && all - awake <= negligible).then(|| (8 * last).min(self.longest_lease))
    }

    /// The threads that pay off for so many word `steps`, in at `most` so many tasks.
    #[inline]
    fn threads_for(&mut self, steps: u64, most: usize) -> usize {
        if steps < 2 * self.thread_steps {
            return 1;
        }
        self.threads.up_to((steps / self.thread_steps).min(most as u64) as usize)
    }

    /// The threads that pay off for reading or writing so many `bytes` of the caller's cells.
    #[inline]
    pub fn threads_to_copy(&mut self, bytes: usize) -> usize {
        self.threads_for((bytes / BYTES_PER_STEP) as u64, usize::MAX)
    }

    /// How many of the `left` boards a worker takes at once: enough to be worth the trip to the
    /// queue, but few enough for all to finish together.
    pub fn boards_at_once(&self, left: usize, bytes_each: usize) -> usize {
        let worth_the_trip = self.task_steps as usize * BYTES_PER_STEP / bytes_each;
        worth_the_trip.min(left / (4 * self.workers)) + 1
    }

    /// The schedule for `generations` of `words` words, which lie in so many `strips`.
    #[inline]
    pub fn schedule(&mut self, strips: usize, words: usize, generations: usize) -> Schedule {
        /// With fewer, a thread would often find that the next part is not yet ready.
        const PARTS_PER_THREAD: usize = 3;
        /// Generations in which a strip is read from memory once. More gain nothing.
        const DEEPEST: usize = 32;

        let (steps, cached_words) = (words as u64 * self.weight, self.cached_words);
        let cached_strips = || cached_words / words.div_ceil(strips);
        let depth = |parts: usize| {
            let cached = cached_strips().clamp(4, DEEPEST);
            (strips / parts / 2).min(cached).min(generations).max(1)
        };
        let total = steps.saturating_mul(generations as u64);
        let mut threads = self.threads_for(total, strips / PARTS_PER_THREAD);
        let parts = |threads: usize| if threads > 1 { PARTS_PER_THREAD * threads } else { 1 };
        let task = |parts: usize| steps * depth(parts) as u64 / parts as u64;
        while threads > 1 && task(parts(threads)) < self.task_steps {
            threads -= 1;
        }
        if threads == 1 && words <= self.cached_words {
            return Schedule { threads, parts: 1, depth: 1, stride: strips };
        }
        let stride = (cached_strips() / 8).max(1);
        Schedule { threads, parts: parts(threads), depth: depth(parts(threads)), stride }
    }
}
