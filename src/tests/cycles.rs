//! Skipping and settling, against the reference's whole history.

use super::*;
use crate::batch;
use crate::grid::{Cycle, Grid};

struct History {
    boards: Vec<Reference>,
    cycle: Cycle,
}

impl History {
    /// Draws small boards until one repeats soon enough.
    fn find(rng: &mut Rng, (m, n): (usize, usize), game: Game) -> Option<Self> {
        let (boards, start) = (0..3).find_map(|_| soup(rng, m, n).history(game, 1500))?;
        let cycle = Cycle { start: start as u64, period: (boards.len() - start) as u64 };
        Some(Self { boards, cycle })
    }

    fn any(rng: &mut Rng) -> (Self, Game) {
        loop {
            let (game, size) = (any_game(rng), (rng.usize(1..8), pick(rng, &[3, 6, 9, 20, 66])));
            if let Some(history) = Self::find(rng, size, game) {
                return (history, game);
            }
        }
    }

    fn at(&self, generation: u64) -> &Reference {
        let Cycle { start, period } = self.cycle;
        &self.boards[generation.checked_sub(start).map_or(generation, |past| start + past % period)
            as usize]
    }

    fn grid(&self, rng: &mut Rng, cpu: Cpu, game: Game) -> Grid {
        let mut grid = Grid::from(any_board(rng, cpu, (self.at(0).m, self.at(0).n), game));
        grid.set_cells(0, 0, &Buffer::new(rng, &self.boards[..1]).view()).unwrap();
        grid
    }
}

#[test]
fn grids_reach_the_far_future_in_slices() {
    seeds(300, |rng, cpu| {
        let (history, game) = History::any(rng);
        let mut grid = history.grid(rng, cpu, game);
        for _ in 0..6 {
            let most = pick(rng, &[3, 200, 1 << 60]);
            grid.run(rng.u64(..most)).unwrap();
            assert!(&cells_of(&grid.board) == history.at(grid.generation()));
        }
    });
}

#[test]
fn batches_reach_the_far_future() {
    seeds(100, |rng, cpu| {
        let (first, game) = History::any(rng);
        let size = (first.at(0).m, first.at(0).n);
        let others = (0..pick(rng, &[0, 10])).filter_map(|_| History::find(rng, size, game));
        let histories: Vec<_> = others.chain([first]).collect();
        let at = |generation| {
            Vec::from_iter(histories.iter().map(|history| history.at(generation).clone()))
        };
        for generations in [rng.u64(..300), u64::MAX - rng.u64(..1000)] {
            let mut buffer = Buffer::new(rng, &at(0));
            batch::run(cpu, &buffer.batch(), game, generations, &mut any_threads(rng)).unwrap();
            assert!(buffer == buffer.holding(&at(generations)), "{generations} of {game:?}");
        }
    });
}

#[test]
fn settling_is_exact_however_it_is_sliced() {
    seeds(400, |rng, cpu| {
        let (history, game) = History::any(rng);
        let Cycle { start, period } = history.cycle;
        let mut grid = history.grid(rng, cpu, game);
        grid.run(pick(rng, &[0, 0, 1, 2, start + 1, 1 << 40])).unwrap();
        let limit = pick(rng, &[1, 7, start.max(period), u64::MAX]);
        loop {
            if rng.u8(..8) == 0 {
                grid = grid.try_clone().unwrap();
            }
            let (began, end) = (grid.generation(), grid.generation().saturating_add(limit));
            let found = grid.settle(limit).unwrap();
            assert!(&cells_of(&grid.board) == history.at(grid.generation()));
            assert_eq!(
                grid.generation(),
                (start + period).clamp(began, end).max(if found.is_some() { 0 } else { end })
            );
            if found.is_some() || (start <= end && period <= limit) {
                return assert_eq!(found, Some(history.cycle));
            }
        }
    });
}

#[test]
fn an_edit_forgets_the_cycle() {
    seeds(200, |rng, cpu| {
        let (before, game) = History::any(rng);
        let Some(after) = History::find(rng, (before.at(0).m, before.at(0).n), game) else {
            return;
        };
        let mut grid = before.grid(rng, cpu, game);
        grid.settle(u64::MAX).unwrap();
        grid.run(rng.u64(..1000)).unwrap();
        let edited = grid.generation();
        grid.set_cells(0, 0, &Buffer::new(rng, &after.boards[..1]).view()).unwrap();
        grid.run(rng.u64(..4)).unwrap();
        assert_eq!(
            grid.settle(u64::MAX),
            Ok(Some(Cycle { start: edited + after.cycle.start, ..after.cycle }))
        );
        assert!(&cells_of(&grid.board) == after.at(grid.generation() - edited));
    });
}

/// Most of this board sleeps, so most of its snapshots are never copied.
#[test]
fn a_glider_among_sleepers_on_a_torus() {
    seeds(10, |rng, cpu| {
        let mut grid = Grid::from(any_board(
            rng,
            cpu,
            (600, 600),
            Game { edges: Edges::Torus, ..Game::DEFAULT },
        ));
        for (row, column, object) in [(0, 0, ".O./..O/OOO"), (100, 400, "OOO"), (400, 100, "OO/O.")]
        {
            grid.set_cells(row, column, &Buffer::new(rng, &[picture(object)]).view()).unwrap();
        }
        grid.run(1).unwrap();
        let first = cells_of(&grid.board);
        grid.run(2400 << 40).unwrap();
        assert!(cells_of(&grid.board) == first);
        assert_eq!(grid.settle(0), Ok(Some(Cycle { start: 1, period: 2400 })));
    });
}
