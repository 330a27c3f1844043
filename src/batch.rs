//! Runs boards that lie in the caller's memory, by whichever path is fastest for them.

use crate::check::batch_is_valid;
use crate::engine::{Board, Memory, WORDS_PER_NANOSECOND, lanes, small};
use crate::error::{Error, Result, require};
use crate::memory::reserved;
use crate::rule::Game;
use crate::simd::Cpu;
use crate::threads::{self, Threads, Tickets};
use crate::two_bit;
use crate::view::{BYTES_PER_NANOSECOND, Batch, View};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::Mutex;

/// Boards of more cells than this are run one after another, each on all the threads.
const LARGE_BOARD: usize = 1 << 22;
/// About how many bytes of boards a thread takes from the queue at once.
const HELPING_BYTES: usize = 1 << 17;

#[inline(always)]
pub fn run(cpu: Cpu, batch: &Batch, game: Game, generations: u64, threads: &mut Threads) -> Result {
    let first = batch.first();
    let (m, n) = first.size();
    let ints = first.flattened().filter(|_| first.cell_size() == size_of::<u32>());
    match (batch.count(), generations, ints) {
        (0, ..) => Ok(()),
        (1, 1, Some(mut ints)) if game == Game::DEFAULT => {
            // SAFETY: no other copy of the view is in use.
            two_bit::step(cpu, unsafe { ints.row_mut(0) }, m, n)
        }
        _ => Run { cpu, batch, game, generations }.packed(threads),
    }
}

struct Run<'a> {
    cpu: Cpu,
    batch: &'a Batch,
    game: Game,
    generations: u64,
}

impl Run<'_> {
    fn packed(&self, threads: &mut Threads) -> Result {
        let Self { cpu, batch, game, generations } = *self;
        let (first, count) = (batch.first(), batch.count());
        let (m, n) = first.size();
        let is_small = small::suits(m, n, generations);
        if count == 1 && generations > 0 {
            return match is_small {
                true => require(small::run(cpu, batch, game, generations), Error::BadCell),
                false => self.one_board(&mut self.engine()?, first, threads),
            };
        }

        // No board may change before all have been checked.
        let copying = count * first.bytes() / BYTES_PER_NANOSECOND;
        let valid = AtomicBool::new(true);
        self.in_helpings(threads.for_work(copying), |boards| {
            if !batch_is_valid(cpu, boards) {
                valid.store(false, Relaxed);
            }
        });
        require(valid.into_inner(), Error::BadCell)?;
        if generations == 0 {
            return Ok(());
        }

        // Few boards stay awake for longer than this.
        let stepping =
            (count * m * n.div_ceil(64)).saturating_mul(generations.min(1 << 10) as usize);
        let workers = threads.for_work(stepping / WORDS_PER_NANOSECOND + 2 * copying).min(count);
        // Two boards would leave most lanes empty.
        if m.max(n) <= lanes::LONGEST_SIDE && (count > 2 || !is_small) {
            self.in_helpings(workers, |boards| lanes::run(cpu, boards, game, generations));
            Ok(())
        } else if is_small {
            self.in_helpings(workers, |boards| _ = small::run(cpu, boards, game, generations));
            Ok(())
        } else if workers == 1 || count < 8 || first.area() > LARGE_BOARD {
            self.on_engines(1, *threads)
        } else {
            // An engine costs as much to make as a few boards take to run.
            self.on_engines(workers.min(count / 4), Threads::new(1))
        }
    }

    /// The boards that one of `workers` takes at once: enough to be worth the trip to the queue, but
    /// few enough for all to finish together.
    fn helping(&self, workers: usize) -> usize {
        (HELPING_BYTES / self.batch.first().bytes()).min(self.batch.count() / (8 * workers)) + 1
    }

    fn in_helpings(&self, workers: usize, task: impl Fn(&Batch) + Sync) {
        if workers == 1 {
            return task(self.batch);
        }
        // A multiple of any vector's lanes.
        let helping = self
            .helping(workers)
            .next_multiple_of(if self.batch.first().area() > LARGE_BOARD { 1 } else { 8 });
        threads::for_each(workers, self.batch.count().div_ceil(helping), |index| {
            task(&self.batch.part(index * helping, helping))
        });
    }

    /// Runs the checked boards on `workers` engines, each of which may use `threads`.
    fn on_engines(&self, workers: usize, threads: Threads) -> Result {
        let mut engines = reserved(workers)?;
        for _ in 0..workers {
            engines.push(self.engine()?);
        }
        let (engines, helping) = (Mutex::new(engines), self.helping(workers));
        let tickets = Tickets::new(self.batch.count().div_ceil(helping));
        threads::fork_join(workers, &|| {
            let Some(mut engine) = engines.lock().ok().and_then(|mut all| all.pop()) else {
                return;
            };
            let mut threads = threads;
            for boards in (&tickets).map(|index| self.batch.part(index * helping, helping)) {
                for index in 0..boards.count() {
                    // It fails only for a bad cell.
                    let _ = self.one_board(&mut engine, &boards.board(index), &mut threads);
                }
            }
        });
        Ok(())
    }

    fn engine(&self) -> Result<Board> {
        let (m, n) = self.batch.first().size();
        let memory = match self.generations {
            ..=16 => Memory::None,
            // These end before a cycle could be confirmed.
            17..128 => Memory::Short,
            128.. => Memory::Cycles,
        };
        Board::new(self.cpu, m, n, self.game, memory)
    }

    fn one_board(&self, engine: &mut Board, view: &View, threads: &mut Threads) -> Result {
        require(engine.load(0, 0, view, threads), Error::BadCell)?;
        engine.run(self.generations, threads);
        engine.store(0, 0, view, threads);
        Ok(())
    }
}
