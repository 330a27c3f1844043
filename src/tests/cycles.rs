//! Skipping and settling, against the reference's whole history.

use super::*;
use crate::arrays::{Boards, Generations};
use core::ops::ControlFlow;

struct Evolution {
    boards: Vec<Reference>,
    cycle: Cycle,
}

impl Evolution {
    /// Draws small boards until one repeats soon enough.
    fn find(rng: &mut Rng, size: (usize, usize), options: &Options) -> Option<Self> {
        let (boards, start) =
            (0..3).find_map(|_| soup(rng, size, &options.rule).history(options, 1500))?;
        let cycle = Cycle { start: start as u64, period: (boards.len() - start) as u64 };
        Some(Self { boards, cycle })
    }

    fn any(rng: &mut Rng) -> (Self, Options) {
        loop {
            let (options, size) =
                (any_options(rng), (rng.usize(1..8), pick(rng, &[3, 6, 9, 20, 66])));
            if let Some(history) = Self::find(rng, size, &options) {
                return (history, options);
            }
        }
    }

    fn at(&self, generation: u64) -> &Reference {
        let Cycle { start, period } = self.cycle;
        &self.boards[generation.checked_sub(start).map_or(generation, |past| start + past % period)
            as usize]
    }

    fn grid(&self, rng: &mut Rng, cpu: Cpu, options: &Options) -> Grid {
        let mut grid = any_grid(rng, cpu, (self.at(0).m, self.at(0).n), options);
        put(&mut grid, 0, 0, self.at(0));
        if rng.bool() && self.cycle.period < 50 {
            grid.history.detector.mask = 1;
        }
        grid
    }
}

#[test]
fn grids_reach_the_far_future_in_slices() {
    seeds(300, |rng, cpu| {
        let (history, options) = Evolution::any(rng);
        let mut grid = history.grid(rng, cpu, &options);
        for _ in 0..6 {
            let most = pick(rng, &[3, 200, 1 << 60]);
            grid.run(rng.u64(..most)).unwrap();
            assert!(&cells_of(&grid) == history.at(grid.generation()));
        }
    });
}

#[test]
fn batches_reach_the_far_future() {
    seeds(100, |rng, cpu| {
        let (first, options) = Evolution::any(rng);
        let size = (first.at(0).m, first.at(0).n);
        let others = (0..pick(rng, &[0, 10])).filter_map(|_| Evolution::find(rng, size, &options));
        let histories: Vec<_> = others.chain([first]).collect();
        let at = |generation| {
            Vec::from_iter(histories.iter().map(|history| history.at(generation).clone()))
        };
        for generations in [rng.u64(..300), u64::MAX - rng.u64(..1000)] {
            let mut buffer = Buffer::new(rng, &at(0));
            let boards =
                Boards::new(buffer.batch(), Generations::All(generations), &mut []).unwrap();
            arrays::run_anyhow(rng, cpu, boards, &options, None).unwrap();
            assert!(buffer == buffer.holding(&at(generations)), "{generations} of {options:?}");
        }
    });
}

#[test]
fn settling_is_exact_however_it_is_sliced() {
    seeds(400, |rng, cpu| {
        let (history, options) = Evolution::any(rng);
        let Cycle { start, period } = history.cycle;
        let mut grid = history.grid(rng, cpu, &options);
        grid.run(pick(rng, &[0, 0, 1, 2, start + 1, 1 << 40])).unwrap();
        let limit = pick(rng, &[1, 7, start.max(period), u64::MAX]);
        loop {
            if rng.u8(..8) == 0 {
                grid = grid.try_clone().unwrap();
            }
            let (began, end) = (grid.generation(), grid.generation().saturating_add(limit));
            let found = grid.settle(limit).unwrap();
            assert!(&cells_of(&grid) == history.at(grid.generation()));
            assert_eq!(
                grid.generation(),
                (start + period).clamp(began, end).max(if found.is_some() { 0 } else { end })
            );
            if found.is_some() || (start <= end && period <= limit) {
                assert_eq!(grid.known_period(), Some(period));
                return assert_eq!(found, Some(history.cycle));
            }
        }
    });
}

#[test]
fn an_edit_forgets_the_cycle() {
    seeds(200, |rng, cpu| {
        let (before, options) = Evolution::any(rng);
        let Some(after) = Evolution::find(rng, (before.at(0).m, before.at(0).n), &options) else {
            return;
        };
        let mut grid = before.grid(rng, cpu, &options);
        grid.settle(u64::MAX).unwrap();
        grid.run(rng.u64(..1000)).unwrap();
        let edited = grid.generation();
        if &cells_of(&grid) == after.at(0) {
            return;
        }
        put(&mut grid, 0, 0, after.at(0));
        grid.run(rng.u64(..4)).unwrap();
        assert_eq!(
            grid.settle(u64::MAX),
            Ok(Some(Cycle { start: edited + after.cycle.start, ..after.cycle }))
        );
        assert!(&cells_of(&grid) == after.at(grid.generation() - edited));
    });
}

/// Most of this board sleeps, so most of its snapshots are never copied.
#[test]
fn a_glider_among_sleepers_on_a_torus() {
    seeds(10, |rng, cpu| {
        let mut grid =
            any_grid(rng, cpu, (600, 600), &Options { edges: Edges::Torus, ..Options::DEFAULT });
        for (row, column, object) in [(0, 0, ".O./..O/OOO"), (100, 400, "OOO"), (400, 100, "OO/O.")]
        {
            put(&mut grid, row, column, &picture(object));
        }
        grid.run(1).unwrap();
        let first = cells_of(&grid);
        grid.run(2400 << 40).unwrap();
        assert!(cells_of(&grid) == first);
        assert_eq!(grid.settle(0), Ok(Some(Cycle { start: 1, period: 2400 })));
    });
}

#[test]
fn writing_the_same_cells_is_no_edit() {
    let mut grid = Grid::parse("x = 3, y = 3, rule = B3/S23:P8,8\nbo$2bo$3o!").unwrap();
    let cycle = grid.try_clone().unwrap().settle(100).unwrap();
    grid.run(1000).unwrap();
    let cells = cells_of(&grid);
    put(&mut grid, 0, 0, &cells);
    assert_eq!((grid.settle(100), cycle.is_some()), (Ok(cycle), true));
}

#[test]
fn settling_stops_at_the_last_generation() {
    for board in [":T9,9", ""] {
        let text =
            format!("#CXRLE Gen={}\nx = 3, y = 3, rule = B3/S23{board}\nb2o$2o$bo!", u64::MAX - 5);
        let mut grid = Grid::parse(text).unwrap();
        assert_eq!((grid.settle(u64::MAX), grid.generation()), (Ok(None), u64::MAX));
        assert_eq!(grid.run(1), Err(Error::GenerationOverflow));
    }
}

#[test]
fn a_long_period_is_found_however_often_the_caller_is_asked() {
    let mut grid = Grid::parse("x = 2, y = 4, rule = B2/S:T4001,256\no$bo$bo$o!").unwrap();
    let found = grid.settle_with(80_020, |_| ControlFlow::Continue(()));
    assert_eq!(found, Ok(Some(Cycle { period: 4001, start: 0 })));
}

#[test]
fn a_period_is_known_within_three_and_a_thousand_generations() {
    seeds(40, |rng, cpu| {
        let size = (rng.usize(20..90), rng.usize(20..140));
        let mut grid =
            any_grid(rng, cpu, size, &Options { edges: Edges::Torus, ..Options::DEFAULT });
        match rng.bool() {
            true => put(&mut grid, 0, 0, &picture(".O./..O/OOO")),
            false => grid.randomize(0.37, rng.u64(..)).unwrap(),
        }
        let Cycle { start, period } = grid.try_clone().unwrap().settle(u64::MAX).unwrap().unwrap();
        let at_once = pick(rng, &[1, 10, 100]);
        while grid.known_period().is_none() {
            assert!(grid.generation() < start + 3 * period + 1100, "{start} and {period}");
            grid.run(at_once).unwrap();
        }
        assert!(grid.known_period().unwrap().is_multiple_of(period) && grid.generation() >= start);
    });
}

#[test]
fn a_board_that_never_sleeps_tells_its_period_as_soon() {
    let mut grid = Grid::new(256, 320, &Options::DEFAULT).unwrap();
    for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
        put(&mut grid, 16 * row + 7, 20 * column + 5, &picture("OOOOOOOOOO"));
    }
    (0..1045).for_each(|_| grid.run(1).unwrap());
    assert!(grid.known_period().is_some_and(|period| period % 15 == 0));
}

#[test]
fn a_trace_is_each_population() {
    seeds(100, |rng, cpu| {
        let (history, options) = Evolution::any(rng);
        let (mut grid, mut trace) = (history.grid(rng, cpu, &options), vec![0; rng.usize(1..2000)]);
        grid.trace(&mut trace).unwrap();
        assert!(
            (0..)
                .zip(&trace)
                .all(|(generation, &cells)| history.at(generation).population() == cells)
        );
        assert!(&cells_of(&grid) == history.at(trace.len() as u64 - 1));
    });
}
