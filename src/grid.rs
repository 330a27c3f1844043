//! A board that the library holds, with its generation count.

use crate::check::is_valid;
use crate::engine::{Board, Memory, spans};
use crate::error::{Error, Result, require};
use crate::rect::Rect;
use crate::rule::Game;
use crate::simd::Cpu;
use crate::threads::Threads;
use crate::view::View;

/// A cycle, in the grid's count of generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    pub start: u64,
    pub period: u64,
}

pub struct Grid {
    pub board: Board,
    generation: u64,
    /// The most threads to use; 0 is no limit.
    pub thread_limit: usize,
    /// The generation of the last edit, and what `settle` has found since, as of the last run.
    origin: u64,
    cycle: Option<Cycle>,
}

impl From<Board> for Grid {
    fn from(board: Board) -> Self {
        Self { board, generation: 0, thread_limit: 0, origin: 0, cycle: None }
    }
}

impl Grid {
    pub fn new(cpu: Cpu, m: usize, n: usize, game: Game) -> Result<Self> {
        Ok(Board::new(cpu, m, n, game, Memory::Origin)?.into())
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { board: self.board.try_clone()?, ..*self })
    }

    /// Starts again, and gives the old board's pages back.
    pub fn clear(&mut self) -> Result {
        *self =
            Self { thread_limit: self.thread_limit, ..self.board.blank(Memory::Origin)?.into() };
        Ok(())
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Starts the count of a new grid somewhere other than 0.
    pub fn set_generation(&mut self, generation: u64) {
        (self.generation, self.origin) = (generation, generation);
    }

    fn threads(&self) -> Threads {
        Threads::new(self.thread_limit)
    }

    fn place(&self, row: usize, column: usize, (m, n): (usize, usize)) -> Result<Rect> {
        let (rect, whole) = (Rect { row, column, m, n }, self.board.whole());
        require(rect.rows().end <= whole.m && rect.columns().end <= whole.n, Error::OutOfBounds)?;
        Ok(rect)
    }

    pub fn cell(&self, row: usize, column: usize) -> Result<bool> {
        self.place(row, column, (1, 1))?;
        Ok(self.board.word(row, column / 64, 1 << (column % 64)) != 0)
    }

    pub fn set_cell(&mut self, row: usize, column: usize, alive: bool) -> Result {
        self.place(row, column, (1, 1))?;
        self.board.set_word(
            row,
            column / 64,
            1 << (column % 64),
            u64::from(alive) << (column % 64),
        );
        Ok(())
    }

    pub fn get_cells(&self, row: usize, column: usize, view: &View) -> Result {
        self.place(row, column, view.size())?;
        self.board.store(row, column, view, &mut self.threads());
        Ok(())
    }

    pub fn set_cells(&mut self, row: usize, column: usize, view: &View) -> Result {
        self.place(row, column, view.size())?;
        require(is_valid(self.board.cpu(), view), Error::BadCell)?;
        self.board.load(row, column, view, &mut self.threads());
        Ok(())
    }

    pub fn paste(&mut self, row: usize, column: usize, from: &Self) -> Result {
        let Rect { m, n, .. } = from.board.whole();
        self.board.clear(self.place(row, column, (m, n))?);
        from.board.for_live_words(|down, word, bits| {
            self.board.add_cells(row + down, column + 64 * word, bits)
        });
        Ok(())
    }

    /// Makes each cell alive with the chance `density`.
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result {
        require((0.0..=1.0).contains(&density), Error::BadDensity)?;
        let threshold = (density * 2f64.powi(64)) as u64;
        let whole = self.board.whole();
        let mut random = SplitMix(seed);
        for row in whole.rows().take_while(|_| whole.n > 0) {
            for (word, mask) in spans(whole.columns()) {
                // Each cell draws a number, a bit at a time from the top, until it is known to be
                // below the threshold or not. That takes about eight draws for 64 cells.
                let (mut alive, mut undecided, mut rest) = (0, mask, threshold);
                while undecided != 0 && rest != 0 {
                    let (draw, limit) = (random.next(), (rest as i64 >> 63) as u64);
                    alive |= undecided & limit & !draw;
                    undecided &= !(draw ^ limit);
                    rest <<= 1;
                }
                self.board.set_word(row, word, mask, if density == 1.0 { mask } else { alive });
            }
        }
        Ok(())
    }

    fn notice_edits(&mut self) {
        if self.board.is_edited() {
            (self.origin, self.cycle) = (self.generation, None);
        }
    }

    pub fn run(&mut self, generations: u64) -> Result {
        let end = self.generation.checked_add(generations).ok_or(Error::GenerationOverflow)?;
        self.notice_edits();
        self.board.run(generations, &mut self.threads());
        self.generation = end;
        Ok(())
    }

    /// Runs until the board first repeats, but `limit` generations at most.
    pub fn settle(&mut self, limit: u64) -> Result<Option<Cycle>> {
        let (began, end) = (self.generation, self.generation.saturating_add(limit));
        self.notice_edits();
        let threads = &mut self.threads();
        let mut reached = began;
        if self.cycle.is_none() {
            let mut copies = [self.board.blank(Memory::Short)?, self.board.blank(Memory::Short)?];
            reached += self.board.run_until_cycle(end - began, threads);
            let longest = self.board.known_period().unwrap_or(limit);
            self.cycle =
                smallest_period(&self.board, &mut copies[0], longest, threads).map(|period| {
                    Cycle {
                        start: self.origin + lead_in(&self.board, &mut copies, period, threads),
                        period,
                    }
                });
        }
        self.generation = reached;
        if let Some(Cycle { start, period }) = self.cycle {
            // Noticing a cycle takes a while. Going on round it undoes the overshoot.
            self.generation = start.saturating_add(period).clamp(began, end);
            let onward =
                (i128::from(self.generation) - i128::from(reached)).rem_euclid(period.into());
            self.board.run(onward as u64, threads);
        }
        Ok(self.cycle)
    }
}

/// The generations after which `board` first returns, if that is `longest` or fewer.
fn smallest_period(
    board: &Board,
    copy: &mut Board,
    longest: u64,
    threads: &mut Threads,
) -> Option<u64> {
    let mut same = Board::comparer();
    copy.copy_cells(board, false);
    (1..=longest).find(|_| {
        copy.run(1, threads);
        same(copy, board)
    })
}

/// The generations from `board`'s last edit to its cycle: two copies run a period apart meet there.
fn lead_in(
    board: &Board,
    [behind, ahead]: &mut [Board; 2],
    period: u64,
    threads: &mut Threads,
) -> u64 {
    let (mut same, mut generations) = (Board::comparer(), 0);
    behind.copy_cells(board, true);
    ahead.copy_cells(board, true);
    ahead.run(period, threads);
    while !same(behind, ahead) {
        behind.run(1, threads);
        ahead.run(1, threads);
        generations += 1;
    }
    generations
}

/// Steele, Lea and Flood's SplitMix64. A seed must give the same soup in every release, which no
/// crate's default generator promises.
struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
