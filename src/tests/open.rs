//! Open grids.

use super::reference::step_plane;
use super::*;
use crate::grid::Progress;
use crate::sys::pace::Pace;
use core::ops::ControlFlow;

pub const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

#[test]
fn a_forecast_is_what_the_generations_then_are() {
    seeds(40, |rng, cpu| {
        let (rule, side) = (any_rule(rng), pick(rng, &[9, 70, 70, 70, 1100]));
        let mut grid = any_grid(rng, cpu, (side, side), &open(rule));
        grid.randomize(if side > 70 { 0.004 } else { 0.3 }, rng.u64(..)).unwrap();
        // A short step shifts the tree, and an odd one matters under B0.
        grid.run(rng.u64(..3)).unwrap();
        let forecast =
            grid.evolve(false, &mut crate::grid::Progress::none(), |grid| grid.forecast());
        let mut old = live_cells(&grid);
        for sample in &forecast.unwrap()[..if side > 70 { 2 } else { 16 }] {
            let new = grid.run(1).map(|()| live_cells(&grid)).unwrap();
            assert_eq!(
                (sample.population, sample.changes),
                (old.len() as u64, changes(&old, &new))
            );
            old = new;
        }
    });
}

#[test]
fn edits_and_runs_anywhere() {
    seeds(100, |rng, cpu| {
        let mut rule = any_rule(rng);
        let limit = pick(rng, &[0, 60_000 * crate::cells::block::layers(rule.states())]);
        let (mut grid, mut expected) =
            (Grid::on(cpu, (5, 5), &open(rule), limit).unwrap(), Cells::new());
        let far = pick(rng, &[0, 0, 1 << 20, (1 << 60) - 500]);
        for _ in 0..4 {
            let (row, column) = (rng.i64(-40..40) + far, rng.i64(-40..40) - far);
            let patch = soup(rng, (9, 9), &rule);
            put(&mut grid, row, column, &patch);
            expected.extend(
                (0..).zip(patch.cells).map(|(at, state)| ((row + at / 9, column + at % 9), state)),
            );
            expected.retain(|_, state| *state != 0);
            match rng.u8(..8) {
                0 => grid = grid.try_clone().unwrap(),
                1 if rule.states() == 2 => rule = Rule::LIFE,
                _ => {}
            }
            grid.set_options(&open(rule)).unwrap();
            let generations =
                pick(rng, if rule.is_life() { &[1, 16, 17, 64, 150] } else { &[1, 1, 2, 5, 19] });
            for generation in grid.generation()..grid.generation() + generations {
                expected = step_plane(&expected, &rule, generation);
            }
            grid.run(generations).unwrap();
            assert!(live_cells(&grid) == expected, "{grid:?}");
            assert_eq!(grid.extent(), Ok(extent_of(&expected)));
        }
    });
}

/// The board is checked against the reference elsewhere, and is quick enough to follow long runs.
#[test]
fn long_runs_agree_with_a_board_however_little_memory_there_is() {
    seeds(60, |rng, cpu| {
        let rule = Some(any_rule(rng)).filter(|rule| !rule.fills_space()).unwrap_or(Rule::LIFE);
        let (generations, start) =
            (rng.u64(20..if rule.is_life() { 1500 } else { 150 }), soup(rng, (40, 40), &rule));
        let side = 2 * generations as usize + 40;
        let mut board =
            Grid::on(cpu, (side, side), &Options { rule, ..Options::DEFAULT }, 0).unwrap();
        let limit = pick(rng, &[0, 100_000 * crate::cells::block::layers(rule.states())]);
        let mut grid = Grid::on(cpu, (side, side), &open(rule), limit).unwrap();
        for grid in [&mut board, &mut grid] {
            put(grid, generations as i64, generations as i64, &start);
            let first = rng.u64(..generations);
            grid.run(first).unwrap();
            grid.run(generations - first).unwrap();
        }
        assert!(live_cells(&grid) == live_cells(&board), "{grid:?}");
    });
}

#[test]
fn the_gun_in_one_call_or_many() {
    for limit in [0, 600_000] {
        let mut grid = Grid::parse(GUN).unwrap();
        grid.set_memory_limit(limit);
        grid.run(10_000).unwrap();
        assert_eq!(grid.population(), Ok(1713));
        for generations in [999_999_999_999, 1, (1 << 40) - 1_000_000_010_000] {
            grid.run(generations).unwrap();
        }
        assert_eq!(grid.population(), Ok(183_251_938_004));
    }
}

#[test]
fn a_call_that_fails_leaves_the_grid_as_it_was() {
    let mut glider = Grid::parse("bo$2bo$3o!").unwrap();
    glider.run((1 << 62) - 12).unwrap();
    let before = live_cells(&glider);
    assert_eq!(glider.run(100), Err(Error::OutOfBounds));
    assert_eq!(glider.run(1 << 63), Err(Error::OutOfBounds));
    assert_eq!((glider.generation(), live_cells(&glider)), ((1 << 62) - 12, before));

    let mut seeds = Grid::parse("x = 4, y = 2, rule = Seeds\n2obo$b3o!").unwrap();
    seeds.set_memory_limit(200_000);
    assert_eq!(seeds.run(1 << 20), Err(Error::NoMemory));
    assert_eq!((seeds.generation(), seeds.population()), (0, Ok(6)));
    assert_eq!(Grid::parse("3o!").unwrap().run(u64::MAX), Ok(()));
}

#[test]
fn an_interruption_leaves_the_generation_that_was_shown() {
    seeds(40, |rng, cpu| {
        let edges = pick(rng, &Edges::ALL);
        let mut grid = any_grid(rng, cpu, (200, 200), &Options { edges, ..Options::DEFAULT });
        grid.randomize(0.37, rng.u64(..)).unwrap();
        let (mut unbroken, mut shown, calls) =
            (grid.try_clone().unwrap(), Vec::new(), rng.usize(1..12));
        let mut callback = |grid: &Grid| {
            shown.push((grid.generation(), grid.population()));
            if shown.len() == calls { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut progress = Progress::new(&mut callback);
        progress.pace = Pace::fixed(50_000);
        let outcome = match rng.bool() {
            true => grid.run_watched(1 << 20, &mut progress),
            false => grid.settle_watched(1 << 20, &mut progress).map(drop),
        };
        assert_eq!(outcome, Err(Error::Interrupted));
        for (generation, population) in shown {
            unbroken.run(generation - unbroken.generation()).unwrap();
            assert_eq!(unbroken.population(), population);
        }
        assert_eq!(
            (grid.generation(), grid.is_same_as(&unbroken)),
            (unbroken.generation(), Ok(true))
        );
    });
}

#[test]
fn a_return_in_place_is_noticed() {
    let (mut pulsing, mut moving) = (Grid::parse("10o!").unwrap(), Grid::parse("xq4_153").unwrap());
    for grid in [&mut pulsing, &mut moving] {
        (0..1100).for_each(|_| grid.run(1).unwrap());
    }
    assert_eq!(
        (pulsing.known_period().map(|period| period % 15), moving.known_period()),
        (Some(0), None)
    );
}

#[test]
fn cells_at_the_ends_of_the_plane_are_saved_from_any_origin() {
    const FAR: i64 = 1 << 60;
    for (x, y) in [(FAR, FAR), (-FAR, -FAR), (FAR, -FAR), (0, 0)] {
        for corners in [&[FAR - 1][..], &[-FAR], &[-FAR, FAR - 1]] {
            let mut grid =
                Grid::parse(format!("#CXRLE Pos={x},{y}\nx = 2, y = 2\n2o$2o!")).unwrap();
            corners.iter().for_each(|&at| put(&mut grid, at, at, &picture("OO/OO")));
            for format in [Format::Rle, Format::Macrocell, Format::Macrocell] {
                let saved = Grid::parse(grid.format(format).unwrap()).unwrap();
                assert!(live_cells(&saved) == live_cells(&grid) && saved.origin() == (y, x));
                assert_eq!(saved.is_same_as(&grid), Ok(true));
                grid = saved;
                grid.run(1).unwrap();
            }
        }
    }
}

#[test]
fn a_few_lines_of_macrocell_hold_a_vast_pattern() {
    let mut text = String::from("[M2]\n**$**$\n");
    text.extend((4..=32).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)));
    let mut grid = Grid::parse(&text).unwrap();
    grid.run(1 << 50).unwrap();
    assert_eq!(grid.population(), Ok(1 << 60));
    assert_eq!(grid.extent().map(|extent| extent.m), Ok((1 << 32) - 6));
    assert_eq!(
        Grid::parse(grid.format(Format::Macrocell).unwrap()).unwrap().is_same_as(&grid),
        Ok(true)
    );
    assert_eq!(grid.format(Format::Rle), Err(Error::PatternTooLarge));
    assert_eq!(grid.format(Format::Cells), Err(Error::PatternTooLarge));
    assert_eq!(grid.set_options(&Options::DEFAULT), Err(Error::DoesNotFit));
    let mut pixels = [0u64; 2];
    grid.render(3, 3, 20, ViewMut::new(&mut pixels, 1, 2).unwrap()).unwrap();
    assert_eq!(pixels, [1 << 36; 2]);
    for shift in 3..7 {
        let mut pixels = [0u16; 70 * 100];
        grid.render(1003, 77, shift, ViewMut::new(&mut pixels, 70, 100).unwrap()).unwrap();
        assert!(pixels.iter().all(|&count| count == 1 << (2 * shift - 4)));
    }

    text.extend((33..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)));
    assert_eq!(Grid::parse(&text).unwrap().population(), Err(Error::SizeOverflow));
}
