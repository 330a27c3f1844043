//! Boards in the caller's memory.

use super::*;
use crate::BatchMut;
use crate::arrays::{Boards, Generations, Stop};
use crate::cells::check_span;
use crate::plan::{self, Path, Work};

/// Runs `boards` by a plan that suits them, though it may not be the best.
pub fn run_anyhow(
    rng: &mut Rng,
    cpu: Cpu,
    boards: Boards,
    options: &Options,
    progress: Option<Stop>,
) -> Result<(), Error> {
    let choose = |work: Work| {
        let mut plan = plan::choose(cpu, options, work);
        let is_long = work.generations > 1000;
        if rng.u8(..3) == 0 && !is_long {
            plan.path = pick(
                rng,
                &[Path::Cycles, Path::Sleep, if work.traced { Path::Sleep } else { Path::Tiles }],
            );
            plan.dense_generations = (work.size.0 > 64 && work.size.1 >= cpu.lanes()).then_some(1);
        }
        if !work.traced {
            plan.window_generations = pick(rng, &[10, 50, plan.window_generations]);
        }
        shake(rng, &mut plan);
        plan.workers = pick(rng, &[1, 1, 2, 5]).min(work.boards);
        plan
    };
    boards.run_as(choose, options, progress)
}

fn check(
    rng: &mut Rng,
    cpu: Cpu,
    options: &Options,
    size: (usize, usize),
    count: usize,
    most: u64,
) {
    let (has_each, is_traced) =
        pick(rng, &[(false, false), (false, false), (true, false), (false, true)]);
    let each: Vec<_> = (0..count).map(|_| if has_each { rng.u64(..=most) } else { most }).collect();
    let generations = if has_each { Generations::Each(&each) } else { Generations::All(most) };
    let mut boards: Vec<_> = (0..count).map(|_| soup(rng, size, &options.rule)).collect();
    let (mut buffer, mut populations) = (Buffer::new(rng, &boards), Vec::new());
    for (board, &generations) in boards.iter_mut().zip(&each) {
        populations.push(board.population());
        for _ in 0..generations {
            *board = board.step(options);
            populations.push(board.population());
        }
    }
    populations.truncate(if is_traced { usize::MAX } else { 0 });
    let mut trace = vec![0; populations.len()];
    let mut run = |rng: &mut Rng, buffer: &mut Buffer| {
        run_anyhow(rng, cpu, Boards::new(buffer.batch(), generations, &mut trace)?, options, None)
    };
    let mut spoiled = buffer.clone();
    if spoiled.spoil(rng, &options.rule) {
        let before = spoiled.clone();
        assert_eq!(run(rng, &mut spoiled), Err(Error::BadCell));
        assert!(spoiled == before);
    }
    run(rng, &mut buffer).unwrap();
    assert!(buffer == buffer.holding(&boards), "{count} of {size:?}, {most} of {}", options.rule);
    assert_eq!(trace, populations);
}

#[test]
fn every_small_size() {
    for size in (1..=18).flat_map(|m| (1..=18).map(move |n| (m, n))) {
        seeds(5, |rng, cpu| {
            let rng = &mut Rng::with_seed(rng.u64(..) ^ (size.0 * 32 + size.1) as u64);
            let (options, count, generations) =
                (any_options(rng), pick(rng, &[1, 1, 9]), pick(rng, &[1, 2, 3, 60]));
            check(rng, cpu, &options, size, count, generations);
        });
    }
}

#[test]
fn single_boards() {
    seeds(600, |rng, cpu| {
        let (options, size) = (any_options(rng), any_size(rng, 30_000));
        let generations = pick(rng, &[0, 1, 1, 2, 3, 9, 26]);
        check(rng, cpu, &options, size, 1, generations);
    });
}

#[test]
fn boards_of_many_tiles() {
    seeds(24, |rng, cpu| {
        let size = pick(
            rng,
            &[(700, 600), (70, 5000), (3, 70_000), (70_000, 3), (1, 140_000), (5000, 70)],
        );
        let options = any_options(rng);
        check(rng, cpu, &options, size, 1, 12);
    });
}

/// With and without parts that share a row or column, and a narrow or short tile at the end.
#[test]
fn dense_boards() {
    seeds(60, |rng, cpu| {
        let size = match rng.u8(..3) {
            0 => (pick(rng, &[65, 79, 128]), pick(rng, &[256, 449, 512, 1087])),
            1 => (pick(rng, &[256, 257, 272, 300, 515]), pick(rng, &[128, 129, 200])),
            _ => (pick(rng, &[1300, 2048, 3001]), pick(rng, &[8, 21, 40])),
        };
        let options = any_options(rng);
        check(rng, cpu, &options, size, 1, 45);
    });
}

#[test]
fn batches() {
    seeds(400, |rng, cpu| {
        let (options, size) = (any_options(rng), (side(rng, 70), side(rng, 70)));
        let (count, generations) = (rng.usize(2..20), pick(rng, &[0, 1, 2, 5, 13]));
        check(rng, cpu, &options, size, count, generations);
    });
    seeds(10, |rng, cpu| check(rng, cpu, &Options::DEFAULT, (9, 11), 1000, 30));
}

#[test]
fn an_interrupted_run_changes_nothing() {
    seeds(60, |rng, cpu| {
        let (options, size) = (any_options(rng), pick(rng, &[(20, 20), (100, 60), (100, 100)]));
        let boards: Vec<_> =
            (0..pick(rng, &[1, 30])).map(|_| soup(rng, size, &options.rule)).collect();
        let mut buffer = Buffer::new(rng, &boards);
        let batch = Boards::new(buffer.batch(), Generations::All(50), &mut []).unwrap();
        // The last chance comes when all has been run.
        let outcome = run_anyhow(rng, cpu, batch, &options, Some(&mut |done| done == 50));
        assert_eq!(outcome, Err(Error::Interrupted));
        assert!(buffer == buffer.holding(&boards));
    });
}

#[test]
fn a_type_must_hold_the_states() {
    let brain = Options { rule: rule("/2/3"), ..Options::DEFAULT };
    assert_eq!(
        crate::run(ViewMut::new(&mut [false], 1, 1).unwrap(), 1, &brain),
        Err(Error::TooFewStates)
    );
    assert_eq!(
        crate::run(ViewMut::new(&mut [0u8], 1, 1).unwrap(), 1, &open(Rule::LIFE)),
        Err(Error::OpenArray)
    );
}

#[test]
fn overlap_is_refused_exactly() {
    let mut memory = [0u8; 256];
    for shape in 0..3 * 3 * 9 * 20 * 4 {
        let (m, n, row) = (1 + shape % 3, 1 + shape / 3 % 3, 1 + shape / 9 % 9);
        let (board, count) = (1 + shape / 81 % 20, 1 + shape / 1620);
        let cells = (0..count * m * n).map(|at| at / (m * n) * board + at / n % m * row + at % n);
        let distinct = cells.collect::<std::collections::HashSet<_>>().len() == count * m * n;
        // SAFETY: no cell is touched.
        let batch = unsafe {
            ViewMut::from_raw_parts(memory.as_mut_ptr(), 1, m, n, row)
                .and_then(|first| BatchMut::from_raw_parts(first, count, board))
        };
        assert_eq!(
            batch.err(),
            (!distinct).then_some(Error::Overlap),
            "{count} of {m} x {n}: {row}, {board}"
        );
    }
}

#[test]
fn spans_are_refused_exactly_when_they_overflow() {
    let (low, most) = (core::ptr::without_provenance(8), isize::MAX as usize);
    assert_eq!(check_span(low, 3, most / 2, 1), Ok(()));
    assert_eq!(check_span(low, 3, most / 2, 2), Err(Error::SizeOverflow));
    let high = core::ptr::without_provenance(usize::MAX - 25);
    assert_eq!(check_span(high, 3, 10, 5), Ok(()));
    assert_eq!(check_span(high, 3, 10, 6), Err(Error::SizeOverflow));
}
