//! Boards in the caller's memory.

use super::*;
use crate::batch;
use crate::error::Error;
use crate::view::check_span;

fn check(rng: &mut Rng, cpu: Cpu, (m, n): (usize, usize), count: usize, generations: u64) {
    let game = any_game(rng);
    let boards: Vec<_> = (0..count).map(|_| soup(rng, m, n)).collect();
    let after: Vec<_> = boards.iter().map(|board| board.run(game, generations)).collect();
    let mut buffer = Buffer::new(rng, &boards);
    let expected = buffer.holding(&after);
    let threads = &mut any_threads(rng);
    batch::run(cpu, &buffer.batch(), game, generations, threads).unwrap();
    assert!(buffer == expected, "{count} of {m} x {n}, {generations} of {game:?}");

    buffer.spoil(rng);
    let spoiled = buffer.clone();
    assert_eq!(batch::run(cpu, &buffer.batch(), game, generations, threads), Err(Error::BadCell));
    assert!(buffer == spoiled);
}

#[test]
fn every_small_size() {
    for size in (1..=18).flat_map(|m| (1..=18).map(move |n| (m, n))) {
        seeds(5, |rng, cpu| {
            let rng = &mut Rng::with_seed(rng.u64(..) ^ (size.0 * 32 + size.1) as u64);
            let (count, generations) = (pick(rng, &[1, 1, 9]), pick(rng, &[1, 2, 3, 40]));
            check(rng, cpu, size, count, generations);
        });
    }
}

#[test]
fn single_boards() {
    seeds(600, |rng, cpu| {
        let (size, generations) = (any_size(rng, 30_000), pick(rng, &[0, 1, 1, 2, 3, 9, 26]));
        check(rng, cpu, size, 1, generations);
    });
}

#[test]
fn boards_of_many_tiles_and_pieces() {
    seeds(20, |rng, cpu| {
        let size = pick(
            rng,
            &[(700, 600), (70, 9000), (3, 70_000), (70_000, 3), (1, 140_000), (140_000, 1)],
        );
        check(rng, cpu, size, 1, 10);
    });
}

#[test]
fn boards_at_the_limits_of_the_stack() {
    let sizes = [(256, 128), (256, 129), (257, 64), (64, 512), (65, 512), (256, 512), (8, 513)];
    for size in sizes {
        seeds(5, |rng, cpu| check(rng, cpu, size, 1, 2));
    }
}

#[test]
fn batches() {
    seeds(400, |rng, cpu| {
        let size = (side(rng, 70), side(rng, 70));
        let (count, generations) = (rng.usize(2..20), pick(rng, &[0, 1, 2, 5, 13]));
        check(rng, cpu, size, count, generations);
    });
    seeds(10, |rng, cpu| check(rng, cpu, (9, 11), 3000, 2));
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
            View::new(memory.as_mut_ptr(), 1, m, n, row)
                .and_then(|first| Batch::new(first, count, board))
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
