//! Runs boards that lie in the caller's memory, by whichever path is fastest for them.

use crate::engine::{Board, Memory, WORDS_PER_NANOSECOND, lanes};
use crate::memory::reserved;
use crate::rule::Game;
use crate::simd::Cpu;
use crate::status::{LIFE_ERR_BAD_CELL, Result, require};
use crate::threads::{self, Threads, Tickets};
use crate::two_bit;
use crate::view::{BYTES_PER_NANOSECOND, Batch, View};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::Mutex;

/// Boards of more cells than this are run one after another, each on all the threads.
const LARGE_BOARD: usize = 1 << 22;
/// About how many bytes of small boards a thread takes from the queue at once.
const HELPING: usize = 1 << 17;

#[inline(always)]
pub fn run(cpu: Cpu, batch: &Batch, game: Game, generations: u64, threads: &mut Threads) -> Result {
    let first = batch.first();
    let (m, n) = first.size();
    let ints = first
        .flattened()
        .filter(|_| first.cell_size() == size_of::<u32>());
    match (batch.count(), generations, ints) {
        (0, ..) => Ok(()),
        // SAFETY: no other copy of the view is in use.
        (1, 1, Some(mut ints)) if game == Game::DEFAULT => {
            two_bit::step(cpu, unsafe { ints.row_mut(0) }, m, n)
        }
        _ => run_packed(cpu, batch, game, generations, threads),
    }
}

fn run_packed(
    cpu: Cpu,
    batch: &Batch,
    game: Game,
    generations: u64,
    threads: &mut Threads,
) -> Result {
    let first = batch.first();
    let (m, n) = first.size();
    let fits_lane = m.max(n) <= lanes::LONGEST_SIDE;
    if batch.count() == 1 && generations > 0 {
        // Alone, a board fills only one lane, which pays just while it saves the engine's set-up.
        if !fits_lane || generations.saturating_add(3).saturating_mul(m as u64) > 80 {
            return run_board(
                &mut engine(cpu, first, game, generations)?,
                first,
                generations,
                threads,
            );
        }
        require(batch.is_valid(cpu), LIFE_ERR_BAD_CELL)?;
        lanes::run(cpu, batch, game, generations);
        return Ok(());
    }

    let bytes = first.area() * first.cell_size();
    let helping = (HELPING / bytes + 1).next_multiple_of(if fits_lane { 8 } else { 1 });
    let helpings = batch.count().div_ceil(helping);
    let copying = batch.count() * bytes / BYTES_PER_NANOSECOND;
    let valid = AtomicBool::new(true);
    threads::for_each(threads.for_work(copying), helpings, |index| {
        if !batch.part(index * helping, helping).is_valid(cpu) {
            valid.store(false, Relaxed);
        }
    });
    require(valid.into_inner(), LIFE_ERR_BAD_CELL)?;
    if generations == 0 {
        return Ok(());
    }

    let words = batch.count() * m * n.div_ceil(64);
    let stepping = words.saturating_mul(generations.min(1 << 10) as usize) / WORDS_PER_NANOSECOND;
    let workers = threads.for_work(stepping + 2 * copying).min(batch.count());
    // Long runs need fewer boards to make a helping worth its while.
    let helping = helping
        .min((batch.count() / (8 * workers) + 1).next_multiple_of(if fits_lane { 8 } else { 1 }));
    let helpings = batch.count().div_ceil(helping);
    if fits_lane {
        threads::for_each(workers, helpings, |index| {
            lanes::run(
                cpu,
                &batch.part(index * helping, helping),
                game,
                generations,
            );
        });
        return Ok(());
    }
    let workers = if first.area() > LARGE_BOARD {
        1
    } else {
        workers
    };
    let mut engines = reserved(workers)?;
    for _ in 0..workers {
        engines.push(engine(cpu, first, game, generations)?);
    }
    let (engines, tickets) = (Mutex::new(engines), Tickets::new(helpings));
    let each = if workers == 1 {
        *threads
    } else {
        Threads::new(1)
    };
    threads::fork_join(workers, &|| {
        let Some(mut engine) = engines.lock().ok().and_then(|mut engines| engines.pop()) else {
            return;
        };
        let mut threads = each;
        for part in (&tickets).map(|index| batch.part(index * helping, helping)) {
            for board in (0..part.count()).map(|index| part.board(index)) {
                // The cells have been checked, so this cannot fail.
                let _ = run_board(&mut engine, &board, generations, &mut threads);
            }
        }
    });
    Ok(())
}

fn engine(cpu: Cpu, view: &View, game: Game, generations: u64) -> Result<Board> {
    let (m, n) = view.size();
    let memory = match generations {
        ..=16 => Memory::None,
        // These end before a cycle could be confirmed.
        17..128 => Memory::Short,
        128.. => Memory::Cycles,
    };
    Board::new(cpu, m, n, game, memory)
}

fn run_board(engine: &mut Board, view: &View, generations: u64, threads: &mut Threads) -> Result {
    require(engine.load(0, 0, view, threads), LIFE_ERR_BAD_CELL)?;
    engine.run(generations, threads);
    engine.store(0, 0, view, threads);
    Ok(())
}
