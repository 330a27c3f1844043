//! The two-bit step.

use super::*;
use crate::two_bit;

fn step(cpu: Cpu, cells: &mut [i32], m: usize, n: usize) -> Result<(), Error> {
    two_bit::step(cpu, ViewMut::new(cells, m, n)?)
}

fn check(board: &Reference, offset: usize) {
    let expected = board.step(&Options::DEFAULT);
    let padded = |board: &Reference| -> Vec<i32> {
        let cells = board.cells.iter().map(|&cell| cell.into());
        std::iter::repeat_n(9, offset).chain(cells).chain([9]).collect()
    };
    let (start, expected) = (padded(board), padded(&expected));
    for cpu in Cpu::all() {
        let mut cells = start.clone();
        step(cpu, &mut cells[offset..start.len() - 1], board.m, board.n).unwrap();
        assert!(cells == expected, "{} x {} on {cpu:?}", board.m, board.n);
    }
}

#[test]
fn every_board_of_up_to_16_cells() {
    for m in 1..=16 {
        for n in 1..=16 / m {
            for bits in 0..1u32 << (m * n) {
                check(
                    &Reference::from_fn(m, n, |row, column| bits >> (row * n + column) & 1 != 0),
                    1,
                );
            }
        }
    }
}

#[test]
fn every_shape_up_to_50_by_50() {
    let rng = &mut Rng::with_seed(1);
    for m in 1..=50 {
        for n in 1..=50 {
            check(&soup(rng, (m, n), &Rule::LIFE), rng.usize(..16));
        }
    }
}

#[test]
fn sizes_around_each_boundary() {
    let rng = &mut Rng::with_seed(2);
    let tall = [60, 61, 62, 90, 91, 300].map(|m| (m, 1..=4));
    let medium = [31, 32, 33, 61, 62, 126, 127, 128, 129].map(|m| (m, 55..=66));
    let wide = (1..=29).flat_map(|m| [(m, 1015..=1016), (m, 1024..=1024), (m, 1032..=1033)]);
    let long = [(1, 8200..=8200), (2, 4200..=4200), (7, 1200..=1200), (2050, 2049..=2049)];
    for (m, widths) in tall.into_iter().chain(medium).chain(wide).chain(long) {
        for n in widths {
            check(&soup(rng, (m, n), &Rule::LIFE), rng.usize(..16));
        }
    }
}

#[test]
fn a_bad_cell_anywhere_changes_nothing() {
    let rng = &mut Rng::with_seed(3);
    for cpu in Cpu::all() {
        for length in 1..=160 {
            for bad in 0..length {
                let mut memory = vec![1; 16 + length];
                let cells = &mut memory[rng.usize(..16)..][..length];
                cells[bad] = 1 << rng.u32(1..32);
                let before = cells.to_vec();
                assert_eq!(step(cpu, cells, 1, length), Err(Error::BadCell));
                assert_eq!(cells, before);
            }
        }
    }
}

#[test]
fn a_bad_cell_in_any_band_changes_nothing() {
    seeds(3000, |rng, cpu| {
        let (m, n) = (rng.usize(1..70), rng.usize(1..70));
        let mut cells = vec![1; m * n];
        cells[rng.usize(..m * n)] = 1 << rng.u32(1..32);
        let before = cells.clone();
        assert_eq!(step(cpu, &mut cells, m, n), Err(Error::BadCell));
        assert_eq!(cells, before);
    });
}

#[test]
fn bad_cells_do_not_cancel_out() {
    for (cpu, length) in Cpu::all().into_iter().flat_map(|cpu| [(cpu, 3), (cpu, 200)]) {
        for (first, second) in (0..length).flat_map(|at| (0..at).map(move |before| (before, at))) {
            let mut cells = vec![0; length];
            (cells[first], cells[second]) = (2, 2);
            assert_eq!(step(cpu, &mut cells, 1, length), Err(Error::BadCell));
        }
    }
}

#[test]
fn rows_that_lie_anywhere() {
    seeds(300, |rng, cpu| {
        let size = any_size(rng, 20_000);
        let board = soup(rng, size, &Rule::LIFE);
        let rows = |board: &Reference| -> Vec<Vec<i32>> {
            board
                .cells
                .chunks(board.n)
                .map(|row| row.iter().map(|&cell| cell.into()).collect())
                .collect()
        };
        let mut stepped = rows(&board);
        two_bit::step_borrowed_rows(cpu, &mut stepped, board.n).unwrap();
        assert!(stepped == rows(&board.step(&Options::DEFAULT)));

        stepped[rng.usize(..board.m)][rng.usize(..board.n)] = -1;
        let before = stepped.clone();
        assert_eq!(two_bit::step_borrowed_rows(cpu, &mut stepped, board.n), Err(Error::BadCell));
        assert!(stepped == before);
    });
    assert_eq!(crate::step_rows(&mut [vec![0, 1], vec![1]]), Err(Error::WrongLength));
}
