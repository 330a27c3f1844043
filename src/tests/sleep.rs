//! Sleeping never changes a result.

use super::*;

const GLIDER: &str = ".O./..O/OOO";
const OBJECTS: [&str; 7] = [
    GLIDER,
    GLIDER,
    "OOO",
    ".OO/OO./.O.",
    ".O..O/O..../O...O/OOOO.",
    "..O....O../OO.OOOO.OO/..O....O..",
    // It becomes a pulsar, of period 3.
    "..O../OOOOO/O...O/OOOOO/..O..",
];

/// Draws an object, turned any way, near an edge or the border of a slice or tile.
fn drop_object(rng: &mut Rng, grid: &mut Grid, expected: &mut Reference) {
    let (object, (m, n)) = (picture(pick(rng, &OBJECTS)), (expected.m, expected.n));
    let mut place = |size: usize| {
        let border = pick(rng, &[16, 64, 256, 1024, 16384, size]);
        (rng.usize(..=size / border) * border + 24 * size + rng.usize(..24) - 16) % size
    };
    let (top, left, turn) = (place(m), place(n), rng.u8(..8));
    for at in 0..object.cells.len() {
        let (y, x) = (at / object.n, at % object.n);
        let (y, x) = (if turn & 1 == 0 { y } else { 9 - y }, if turn & 2 == 0 { x } else { 9 - x });
        let (y, x) = if turn & 4 == 0 { (y, x) } else { (x, y) };
        let (row, column) = ((top + y) % m, (left + x) % n);
        grid.set_cell(row as i64, column as i64, object.cells[at]).unwrap();
        expected.cells[row * n + column] = object.cells[at];
    }
}

fn interleave(rng: &mut Rng, cpu: Cpu, size: (usize, usize), rule: Rule, rounds: usize) {
    let mut options = any_edges(rng, rule);
    let mut grid = any_grid(rng, cpu, size, &options);
    let mut expected = Reference::from_fn(size.0, size.1, |_, _| false);
    for round in 0..rounds {
        for _ in 0..if round == 0 { 4 } else { pick(rng, &[0, 0, 1, 2]) } {
            drop_object(rng, &mut grid, &mut expected);
        }
        match rng.u8(..16) {
            0 => options = any_edges(rng, rule),
            1 if rule.states() == 2 => options.rule = pick(rng, &[rule, Rule::LIFE]),
            2 => grid = grid.try_clone().unwrap(),
            _ => {}
        }
        grid.set_options(&options).unwrap();
        shake(rng, &mut grid.plan);
        let generations = pick(rng, &[1, 1, 2, 3, 7, 8, 15, 24, 41]);
        grid.run(generations).unwrap();
        expected = expected.run(&options, generations);
        assert!(cells_of(&grid) == expected, "{size:?}, round {round} of {options:?}");
    }
}

#[test]
fn objects_on_borders_and_seams() {
    seeds(30, |rng, cpu| {
        let size = (pick(rng, &[97, 112, 257, 259, 290]), pick(rng, &[129, 131, 192, 210]));
        interleave(rng, cpu, size, Rule::LIFE, 12);
    });
}

#[test]
fn objects_on_thin_boards() {
    seeds(30, |rng, cpu| {
        let (long, short) = (pick(rng, &[9217, 10240, 16387]), rng.usize(5..9));
        let size = pick(rng, &[(long, short), (short, long)]);
        interleave(rng, cpu, size, Rule::LIFE, 6);
    });
}

/// Under B1 and B2 rules changes travel a cell a generation; under B0 rules empty space is not still.
#[test]
fn other_rules() {
    seeds(80, |rng, cpu| {
        let rule = any_rule(rng);
        let size = (pick(rng, &[161, 175, 257]), pick(rng, &[129, 140, 193, 256]));
        interleave(rng, cpu, size, rule, 4);
    });
}

/// A single cell under B1/S grows at full speed. Each place and delay meets a lease's end differently.
#[test]
fn the_fastest_change_never_outruns_a_lease() {
    seeds(150, |rng, cpu| {
        let (m, n) = (pick(rng, &[129, 135, 160]), pick(rng, &[20, 129, 150, 257, 263]));
        let options = any_edges(rng, rule("B1/S"));
        let mut grid = any_grid(rng, cpu, (m, n), &options);
        let (row, column) = (rng.usize(..m), rng.usize(..n));
        grid.set_cell(row as i64, column as i64, 1).unwrap();
        grid.run(42).unwrap();
        let start = Reference::from_fn(m, n, |y, x| (y, x) == (row, column));
        assert!(cells_of(&grid) == start.run(&options, 42));
    });
}

fn awake_slices(grid: &Grid) -> usize {
    let crate::engine::AnyEngine::Board(board) = &grid.engine else { panic!("the grid is open") };
    board.awake_slices()
}

#[test]
fn a_glider_keeps_only_its_surroundings_awake() {
    for cpu in Cpu::all() {
        let mut grid = Grid::on(cpu, (4000, 4000), &Options::DEFAULT, 0).unwrap();
        put(&mut grid, 10, 10, &picture(GLIDER));
        for _ in 0..100 {
            grid.run(100).unwrap();
            assert!((1..=6).contains(&awake_slices(&grid)));
        }
        assert_eq!(grid.extent().unwrap().row, 2510);
    }
}

#[test]
fn still_lifes_and_blinkers_sleep() {
    seeds(20, |rng, cpu| {
        let size = pick(rng, &[(300, 300), (9, 9000), (9000, 9)]);
        let mut grid = any_grid(rng, cpu, size, &Options::DEFAULT);
        put(&mut grid, 1, 1, &picture("OO...O/OO...O/.....O"));
        grid.run(200).unwrap();
        assert_eq!((awake_slices(&grid), grid.population()), (0, Ok(7)), "{size:?}");
    });
}
