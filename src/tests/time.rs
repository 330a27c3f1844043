//! Long runs. They are paced by their work, so no clock has a say.

use super::*;
use crate::grid::{Progress, Stamping};
use crate::sys::pace::{Pace, Spend};
use core::ops::ControlFlow;
use core::time::Duration;

/// In word steps: about 10 ms.
const INTERVAL: u64 = 1 << 24;

fn explosion(limit: usize) -> Grid {
    let mut grid = Grid::on(Cpu::detect(), (64, 64), &open(rule("B34/S34")), limit).unwrap();
    grid.randomize(0.37, 1).unwrap();
    grid
}

/// The word steps of a run.
fn work(grid: &mut Grid, generations: u64) -> u64 {
    let mut progress = Progress::none();
    grid.run_watched(generations, &mut progress).unwrap();
    progress.pace.spent()
}

#[test]
fn a_long_run_keeps_moving_and_keeps_its_work() {
    for (generations, limit, pauses) in
        [(1_000_000, 0, 10), (1 << 60, 0, 30), (u64::MAX, 3 << 20, 30)]
    {
        let (mut grid, mut shown) = (explosion(limit), Vec::new());
        let mut callback = |grid: &Grid| {
            shown.push(grid.generation());
            if shown.len() == pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut progress = Progress::new(&mut callback);
        progress.pace = Pace::fixed(INTERVAL);
        assert_eq!(grid.run_watched(generations, &mut progress), Err(Error::Interrupted));
        let (spent, mut unbroken) = (progress.pace.spent(), explosion(limit));
        assert!(work(&mut unbroken, grid.generation()) >= spent / 4, "{shown:?}");
        assert_eq!(grid.is_same_as(&unbroken), Ok(true));
        assert!(shown.windows(8).all(|shown| shown[0] < shown[7]), "{shown:?}");
    }
}

#[test]
fn a_regular_pattern_still_leaps() {
    let [near, far] = [30, 60].map(|power| work(&mut Grid::parse(open::GUN).unwrap(), 1 << power));
    assert!(near < INTERVAL && far < 3 * near, "{near} and {far}");
}

type Edit<'a> = &'a dyn Fn(&mut Grid, &mut Progress) -> crate::Result;

/// Does `call` until it has paused so many times, and checks that the callback always sees `expected`.
fn interrupted(pauses: usize, expected: &Grid, call: impl FnOnce(&mut Progress) -> crate::Result) {
    let mut count = 0;
    let mut callback = |shown: &Grid| {
        count += 1;
        assert_eq!(
            (shown.is_same_as(expected), shown.generation()),
            (Ok(true), expected.generation())
        );
        assert_eq!(shown.try_clone().unwrap().is_same_as(expected), Ok(true));
        if count == pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut progress = Progress::new(&mut callback);
    progress.pace = Pace::fixed(2000);
    assert_eq!(call(&mut progress), Err(Error::Interrupted));
}

#[test]
fn any_other_call_can_be_interrupted_and_then_has_changed_nothing() {
    seeds(12, |rng, cpu| {
        let options = Options { edges: pick(rng, &Edges::ALL), ..Options::DEFAULT };
        let [mut grid, stamp] = [(); 2].map(|()| {
            let mut grid = any_grid(rng, cpu, (200, 300), &options);
            grid.randomize(0.3, rng.u64(..)).and(grid.run(rng.u64(1..4))).map(|()| grid).unwrap()
        });
        let (expected, pauses) = (grid.try_clone().unwrap(), rng.usize(1..4));
        let (ones, mut cells) = (vec![1u8; 200 * 300], vec![0u8; 200 * 300]);
        let xor = Stamping { mode: crate::Stamp::Xor, ..Stamping::paste((0, 0)) };
        let generations = open(rule("/2/5"));
        let edits: [Edit; 5] = [
            &|grid, progress| grid.stamp_watched(&stamp, xor, progress),
            &|grid, progress| grid.stamp_itself(xor, progress),
            &|grid, progress| grid.randomize_watched(0.5, 1, progress),
            &|grid, progress| grid.set_cells_watched((0, 0), View::new(&ones, 200, 300)?, progress),
            &|grid, progress| grid.set_options_watched(&generations, progress),
        ];
        for edit in edits {
            interrupted(pauses, &expected, |progress| edit(&mut grid, progress));
            assert!(live_cells(&grid) == live_cells(&expected));
        }
        // Its history is whole too.
        assert_eq!(grid.settle(20_000), expected.try_clone().unwrap().settle(20_000));

        let (grid, twin) = (&grid, grid.try_clone().unwrap());
        interrupted(1, grid, |progress| grid.is_same_as_watched(&twin, progress).map(drop));
        let reads: [&mut dyn FnMut(Spend) -> crate::Result; 6] = [
            &mut |spend| grid.try_clone_watched(spend).map(drop),
            &mut |spend| grid.format_watched(Format::Rle, spend).map(drop),
            &mut |spend| grid.format_watched(Format::Macrocell, spend).map(drop),
            &mut |spend| grid.for_live_cells_watched(spend, |_, _, _| {}),
            &mut |spend| {
                grid.render_watched((0, 0), 1, ViewMut::new(&mut ones.clone(), 200, 300)?, spend)
            },
            &mut |spend| grid.get_cells_watched((0, 0), ViewMut::new(&mut cells, 200, 300)?, spend),
        ];
        for read in reads {
            interrupted(1, grid, |progress| read(&mut progress.showing(grid)));
        }
    });
}

#[test]
fn runs_with_a_budget_add_up_to_one_without() {
    let mut whole = explosion(0);
    let (mut grid, mut spent, all) = (explosion(0), 0, work(&mut whole, 3000));
    while grid.generation() < 3000 {
        let mut progress = Progress::none();
        progress.pace = Pace::fixed(INTERVAL);
        progress.pace.set_deadline(Duration::from_nanos(INTERVAL / 8));
        grid.run_watched(3000 - grid.generation(), &mut progress).unwrap();
        assert!(progress.pace.spent() < INTERVAL / 4);
        spent += progress.pace.spent();
    }
    assert!(spent < 2 * all && grid.is_same_as(&whole) == Ok(true), "{spent} and {all}");
}

#[test]
fn rewinding_reaches_any_generation_since_the_last_edit() {
    seeds(100, |rng, cpu| {
        let rule = if rng.bool() { Rule::LIFE } else { any_rule(rng) };
        let options = Options { rule, edges: pick(rng, &Edges::ALL), threads: 0 };
        let size = pick(rng, &[(9, 9), (9, 70), (40, 40)]);
        let mut grid = any_grid(rng, cpu, size, &options);
        let edited = pick(rng, &[0, 3, 32_700]);
        grid.run(edited).unwrap();
        put(&mut grid, 0, 0, &soup(rng, size, &rule));
        let first = grid.try_clone().unwrap();
        let most = if rule.is_life() { pick(rng, &[70, 3000, 1 << 40]) } else { 90 };
        grid.run(most).unwrap();
        for _ in 0..8 {
            let now = grid.generation();
            let earliest = pick(rng, &[edited, now.saturating_sub(40).max(edited)]);
            match rng.u8(..8) {
                0 => grid = grid.try_clone().unwrap(),
                1 => grid.run(rng.u64(..50)).unwrap(),
                2 if rule.is_life() => assert_eq!(
                    grid.settle(20_000).unwrap(),
                    first.try_clone().unwrap().settle(20_000).unwrap()
                ),
                _ => grid.rewind(rng.u64(earliest..=now)).unwrap(),
            }
            let mut unbroken = first.try_clone().unwrap();
            unbroken.run(grid.generation() - edited).unwrap();
            assert_eq!(grid.is_same_as(&unbroken), Ok(true));
            if let Some(period) = grid.known_period() {
                assert_eq!(unbroken.run(period).and(grid.is_same_as(&unbroken)), Ok(true));
            }
        }
        for generation in [edited.wrapping_sub(1), grid.generation() + 1] {
            assert_eq!(grid.rewind(generation), Err(Error::NotInPast));
        }
    });
}

#[test]
fn stepping_backwards_seldom_starts_again() {
    let options = Options { rule: rule("B25/S4"), edges: Edges::Torus, threads: 1 };
    let mut grid = Grid::new(64, 64, &options).unwrap();
    grid.randomize(0.3, 1).unwrap();
    let (forwards, mut progress) = (work(&mut grid, 3000), Progress::none());
    let expected = grid.try_clone().unwrap();
    interrupted(2, &expected, |progress| grid.rewind_watched(2999, progress));
    assert_eq!((grid.generation(), grid.is_same_as(&expected)), (3000, Ok(true)));
    (0..3000).rev().for_each(|generation| grid.rewind_watched(generation, &mut progress).unwrap());
    assert!(progress.pace.spent() < 50 * forwards);
}
