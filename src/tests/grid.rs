//! Reading and editing a grid.

use super::*;
use crate::error::Error;
use crate::grid::Grid;
use crate::rect::Rect;

fn any_rect(rng: &mut Rng, (m, n): (usize, usize)) -> Rect {
    let (height, width) = (side(rng, m), side(rng, n));
    Rect { row: rng.usize(..=m - height), column: rng.usize(..=n - width), m: height, n: width }
}

fn part(board: &Reference, rect: Rect) -> Reference {
    Reference::from_fn(rect.m, rect.n, |row, column| {
        board.get(rect.row + row, rect.column + column)
    })
}

fn bounds(board: &Reference) -> Rect {
    let live = || (0..board.cells.len()).filter(|&at| board.cells[at] == 1);
    let (rows, columns) = (|| live().map(|at| at / board.n), || live().map(|at| at % board.n));
    let (row, column) = (rows().min().unwrap_or(0), columns().min().unwrap_or(0));
    Rect {
        row,
        column,
        m: rows().max().map_or(0, |last| last + 1 - row),
        n: columns().max().map_or(0, |last| last + 1 - column),
    }
}

#[test]
fn rectangles_go_in_and_come_out() {
    seeds(200, |rng, cpu| {
        let (size, game) = (any_size(rng, 60_000), any_game(rng));
        let mut grid = Grid::from(any_board(rng, cpu, size, game));
        let mut expected = Reference::from_fn(size.0, size.1, |_, _| false);
        for _ in 0..4 {
            let rect = any_rect(rng, size);
            let patch = [soup(rng, rect.m, rect.n)];
            let mut buffer = Buffer::new(rng, &patch);
            if rng.bool() {
                grid.set_cells(rect.row, rect.column, &buffer.view()).unwrap();
            } else {
                let mut other = Grid::from(any_board(rng, cpu, (rect.m, rect.n), game));
                other.set_cells(0, 0, &buffer.view()).unwrap();
                grid.paste(rect.row, rect.column, &other).unwrap();
            }
            for (row, cells) in rect.rows().zip(patch[0].cells.chunks(rect.n)) {
                expected.cells[row * size.1..][rect.columns()].copy_from_slice(cells);
            }
            let past = (size.0 - rect.m + 1, size.1 - rect.n + 1);
            assert_eq!(grid.set_cells(past.0, 0, &buffer.view()), Err(Error::OutOfBounds));
            assert_eq!(grid.get_cells(0, past.1, &buffer.view()), Err(Error::OutOfBounds));
            buffer.spoil(rng);
            assert_eq!(grid.set_cells(0, 0, &buffer.view()), Err(Error::BadCell));

            let generations = rng.u64(..3);
            grid.run(generations).unwrap();
            expected = expected.run(game, generations);
            let rect = any_rect(rng, size);
            let mut buffer = Buffer::new(rng, &[Reference::from_fn(rect.m, rect.n, |_, _| true)]);
            buffer.spoil(rng);
            grid.get_cells(rect.row, rect.column, &buffer.view()).unwrap();
            assert!(buffer == buffer.holding(&[part(&expected, rect)]));
            assert_eq!(grid.cell(rect.row, rect.column), Ok(expected.get(rect.row, rect.column)));
            assert_eq!(
                grid.board.population(),
                expected.cells.iter().map(|&cell| u64::from(cell)).sum::<u64>()
            );
            assert_eq!(grid.board.bounds(), bounds(&expected));
        }
        assert!(cells_of(&grid.board) == expected);
    });
}

/// Rectangles of several pieces, which start past the first.
#[test]
fn large_rectangles_keep_their_place() {
    let wide = Rect { row: 1, column: 70_001, m: 2, n: 70_000 };
    let square = Rect { row: 700, column: 5, m: 900, n: 200 };
    for rect in [wide, wide.transposed(), square] {
        seeds(5, |rng, cpu| {
            let size = (rect.rows().end + 1, rect.columns().end + 1);
            let mut board = any_board(rng, cpu, size, Game::DEFAULT);
            let patch = [soup(rng, rect.m, rect.n)];
            let mut buffer = Buffer::new(rng, &patch);
            assert!(board.load(rect.row, rect.column, &buffer.view(), &mut any_threads(rng)));
            assert!(part(&cells_of(&board), rect) == patch[0]);
            buffer = buffer.holding(&[soup(rng, rect.m, rect.n)]);
            board.store(rect.row, rect.column, &buffer.view(), &mut any_threads(rng));
            assert!(buffer == buffer.holding(&patch));
        });
    }
}

#[test]
fn a_seed_gives_one_soup_of_the_right_density() {
    seeds(10, |rng, cpu| {
        let mut grid = Grid::from(any_board(rng, cpu, (300, 1000), Game::DEFAULT));
        for (density, slack) in
            [(1.0, 0.0), (0.0, 0.0), (0.001, 70.0), (0.5, 1100.0), (0.37, 1100.0)]
        {
            grid.randomize(density, 7).unwrap();
            assert!(
                (grid.board.population() as f64 - density * 300_000.0).abs() <= slack,
                "{density}"
            );
        }
        // Users' experiments depend on this never changing.
        assert_eq!(grid.board.population(), 111_145);
    });
}

#[test]
fn no_shape_pads_a_large_board_by_much() {
    for short in 1..=600 {
        for (m, n) in [(short, 100_000_000 / short), (100_000_000 / short, short)] {
            assert!(Layout::new(m, n, 3, 4).unwrap().words * 64 < m * n / 100 * 115, "{m} x {n}");
        }
    }
}

#[test]
fn a_board_without_cells_takes_no_room() {
    for (m, n) in [(0, 1 << 30), (1 << 30, 0)] {
        let layout = Layout::new(m, n, 4, 4).unwrap();
        assert_eq!((layout.tiles(), layout.words), (0, 0));
    }
}
