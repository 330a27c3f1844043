//! Long runs. They are paced by their work, so no clock has a say.

use super::*;
use crate::grid::Progress;
use crate::sys::pace::Pace;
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
