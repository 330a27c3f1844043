//! Long runs. They are paced by their work, so no clock has a say.

use super::*;
use crate::grid::{Progress, Stamping};
use crate::sys::pace::{Pace, Spend};
use core::ops::ControlFlow;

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
        let edits: [&dyn Fn(&mut Grid, &mut Progress) -> crate::Result; 5] = [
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
