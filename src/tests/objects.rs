//! Lifespans and censuses.

use super::identify::{RULES, from_code, grid_of};
use super::*;
use crate::{Orientation, Stamp};

fn census(grid: &Grid) -> Vec<(String, u64)> {
    grid.census().unwrap().into_iter().map(|object| (object.apgcode, object.count)).collect()
}

#[track_caller]
fn assert_becomes(text: &str, start: u64, period: u64, objects: &[(&str, u64)]) {
    let mut grid = Grid::parse(text).unwrap();
    assert_eq!(grid.settle(grid.default_settle_limit()), Ok(Some(Cycle { start, period })));
    assert_eq!(grid.generation(), start + period);
    assert_eq!(
        census(&grid),
        Vec::from_iter(objects.iter().map(|&(code, count)| (code.into(), count)))
    );
}

#[test]
fn published_lifespans_and_objects() {
    let r_pentomino = [
        ("xs4_33", 8),
        ("xq4_153", 6),
        ("xp2_7", 4),
        ("xs6_696", 4),
        ("xs5_253", 1),
        ("xs6_356", 1),
        ("xs7_2596", 1),
    ];
    assert_becomes("b2o$2o$bo!", 1103, 4, &r_pentomino);
    #[rustfmt::skip]
    let acorn = [
        ("xp2_7", 41), ("xs4_33", 34), ("xs6_696", 30), ("xq4_153", 13), ("xs5_253", 8), ("xs7_2596", 5),
        ("xs6_356", 3), ("xs6_25a4", 2), ("xs8_6996", 2), ("xs8_69ic", 1),
    ];
    assert_becomes("bo$3bo$2o2b3o!", 5206, 4, &acorn);
    assert_becomes("6bo$2o$bo3b3o!", 130, 1, &[]);
    assert_becomes("3o$obo$obo!", 173, 2, &[("xs4_33", 6), ("xp2_7", 5), ("xs8_6996", 2)]);
}

#[test]
fn objects_are_as_small_as_they_can_be() {
    const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
    for (code, period) in
        [(PULSAR, 3), ("xp15_4r4z4r4", 15), ("xq4_6frc", 4), ("xp2_318c", 2), ("xs8_rr", 1)]
    {
        let objects = if code == "xs8_rr" { ("xs4_33", 2) } else { (code, 1) };
        assert_becomes(code, 0, period, &[objects]);
    }
}

#[test]
fn what_will_meet_has_not_settled() {
    let mut grid = Grid::parse("bo$2bo$3o4998$5000b2o$5000b2o!").unwrap();
    assert_eq!(grid.settle(10_000), Ok(None));
    assert_eq!((grid.generation(), grid.census()), (10_000, Err(Error::NotSettled)));
    assert!(grid.settle(100_000).unwrap().unwrap().start > 19_900);

    let mut gun = Grid::parse(open::GUN).unwrap();
    assert_eq!(gun.settle(gun.default_settle_limit()), Ok(None));
}

#[test]
fn boards_and_tori() {
    assert_becomes("x = 3, y = 3, rule = B3/S23:T10,12\nbo$2bo$3o!", 0, 240, &[("xq4_153", 1)]);
    assert_becomes(
        "#CXRLE Pos=-4,-4\nx = 3, y = 3, rule = B3/S23:P8,8\nbo$2bo$3o!",
        23,
        1,
        &[("xs4_33", 1)],
    );
    let mut ring = Grid::parse("x = 6, y = 1, rule = B3/S23:T6,2\n6o!").unwrap();
    ring.settle(100).unwrap();
    assert_eq!(census(&ring), [("unnamed".into(), 1)]);
}

#[test]
fn only_the_symmetries_of_the_rule_are_used() {
    // Under this rule a cell only ever stays, and NE is no neighbour.
    let grid = Grid::parse("x = 9, y = 2, rule = B/S0123456H\no4bo2b2o$bo2bo!").unwrap();
    assert_eq!(census(&grid), [("xs1_1".into(), 2), ("xs2_3".into(), 2)]);
}

/// The lifespan is the first generation that running the final objects backwards gives.
#[test]
fn soups_are_their_census_from_the_lifespan_on() {
    seeds(60, |rng, cpu| {
        let rule = rule(pick(
            rng,
            &["Life", "Life", "Life", "B36/S125", "tlife", "AntiLife", "Day & Night"],
        ));
        let mut first = Grid::on(cpu, (16, 16), &open(rule), 0).unwrap();
        first.randomize(0.5, rng.u64(..)).unwrap();
        let at = |generation: u64| {
            let mut grid = first.try_clone().unwrap();
            grid.run(generation).map(|()| grid).unwrap()
        };
        let mut grid = at(pick(rng, &[0, 0, 7, 100_000]));
        let Cycle { start, period } = grid.settle(100_000).unwrap().unwrap();
        let objects = grid.census().unwrap();
        assert_eq!(at(start).census().as_ref(), Ok(&objects));
        assert_eq!(at(start + (period << 20)).census().as_ref(), Ok(&objects));
        assert!(start == 0 || at(start - 1).census() == Err(Error::NotSettled));

        // Over a whole period, the objects alone have as many cells as the grid.
        let cells_in_a_period = |mut grid: Grid| {
            let mut trace = vec![0; period as usize];
            grid.trace(&mut trace).map(|()| trace.iter().sum::<u64>()).unwrap()
        };
        let alone = objects.iter().map(|object| {
            let mut alone = Grid::new(0, 0, &open(rule)).unwrap();
            alone
                .stamp(
                    0,
                    0,
                    &Grid::parse(&object.apgcode).unwrap(),
                    Orientation::default(),
                    Stamp::Or,
                )
                .unwrap();
            let extent = alone.extent().unwrap();
            alone.run(object.period).unwrap();
            assert_eq!(alone.extent(), Ok(extent.moved(object.motion)));
            object.count * cells_in_a_period(alone)
        });
        assert_eq!(alone.sum::<u64>(), cells_in_a_period(at(start)));
    });
}

/// The apgcodes of a census are those of the objects, whose cells are the grid's.
#[track_caller]
fn assert_adds_up(grid: &Grid) -> Option<Vec<(String, u64)>> {
    let objects = grid.objects().unwrap();
    let inverse = grid.unlike_background(&mut |_| Ok(())).unwrap();
    let cells = live_cells(inverse.as_ref().unwrap_or(grid));
    assert_eq!(objects.iter().map(|object| object.population).sum::<u64>(), cells.len() as u64);
    let (m, n) = if grid.options().wraps() { grid.size() } else { (0, 0) };
    for &(row, column) in cells.keys() {
        let copies = [(0, 0), (m, 0), (0, n), (m, n)]
            .map(|(m, n)| Region::new(row + m as i64, column + n as i64, 1, 1));
        assert!(
            objects.iter().any(|object| copies.iter().any(|&cell| object.bounds.contains(cell)))
        );
    }
    let counted = grid.census().is_ok().then(|| census(grid))?;
    for (code, count) in counted.iter().filter(|(code, _)| code != "unnamed") {
        let listed = objects.iter().filter(|object| object.apgcode.as_ref() == Some(code));
        assert_eq!(listed.count() as u64, *count);
    }
    Some(counted)
}

#[test]
fn a_census_is_the_same_in_every_phase_and_orientation() {
    let settled = core::cell::Cell::new(0);
    seeds(300, |rng, _| {
        let rule = rule(pick(rng, RULES));
        let mut grid = Grid::new(0, 0, &open(rule)).unwrap();
        let side = rng.usize(4..14);
        put(&mut grid, 0, 0, &soup(rng, (side, side), &rule));
        grid.run(10).unwrap();
        assert_adds_up(&grid);
        // Under some of these rules a soup explodes.
        if !(0..10).all(|_| grid.run(50).is_ok() && grid.population().unwrap() < 300) {
            return;
        }
        let Some(cycle) = grid.settle(2000).unwrap() else { return };
        let counted = assert_adds_up(&grid);
        for _ in 0..cycle.period.min(12) {
            grid.run(1).unwrap();
            assert_eq!(assert_adds_up(&grid), counted);
        }
        grid.run(grid.generation() % 2).unwrap();
        // A sixth of a turn or a quarter, and a reflection.
        let is_hexagonal = rule.to_string().ends_with('H');
        let turn = |(row, column): (i64, i64)| {
            if is_hexagonal { (column, column - row) } else { (column, -row) }
        };
        let mut cells = live_cells(&grid);
        for count in 0..12 {
            let map = |(row, column)| if count == 6 { (column, row) } else { turn((row, column)) };
            cells = cells.into_iter().map(|(place, state)| (map(place), state)).collect();
            assert_eq!(Some(census(&grid_of(&cells, rule))), counted);
        }
        for (code, _) in counted.unwrap() {
            assert_eq!(from_code(&code, rule).identify(0).unwrap().apgcode, Some(code));
        }
        settled.set(settled.get() + 1);
    });
    assert!(settled.get() > 200, "{settled:?}");
}

#[test]
fn a_settled_board_always_has_a_census() {
    seeds(400, |rng, cpu| {
        let rule = if rng.bool() { any_rule(rng) } else { rule(pick(rng, RULES)) };
        let (options, size) = (any_edges(rng, rule), (rng.usize(1..30), rng.usize(1..30)));
        let mut grid = any_grid(rng, cpu, size, &options);
        put(&mut grid, 0, 0, &soup(rng, size, &rule));
        assert_adds_up(&grid);
        let cycle = grid.settle(500).unwrap();
        let counted = assert_adds_up(&grid);
        assert!(counted.is_some() || cycle.is_none());
        for _ in 0..cycle.map_or(0, |cycle| cycle.period.min(5)) {
            grid.run(1).unwrap();
            assert_eq!(assert_adds_up(&grid), counted);
        }
    });
}

#[test]
fn an_object_with_a_tie_is_one_in_any_orientation() {
    let (rule, code) = (rule("B2/S013V"), "xp2_0akakadz85b");
    let mut censuses = Orientation::all().map(|orientation| {
        let mut grid = Grid::new(0, 0, &open(rule)).unwrap();
        grid.stamp(0, 0, &from_code(code, rule), orientation, Stamp::Or).unwrap();
        census(&grid)
    });
    let first = censuses.next().unwrap();
    assert!(censuses.all(|census| census == first));
}

#[test]
fn what_leans_on_a_wall_is_unnamed() {
    let mut grid = Grid::new(10, 20, &Options::default()).unwrap();
    put(&mut grid, 0, 3, &picture("OO.OO/OO.OO"));
    put(&mut grid, 5, 12, &picture("OOO"));
    // On the plane this table would grow a row below it.
    put(&mut grid, 8, 3, &picture("O..O/OOOO"));
    assert_eq!(census(&grid), [("xs4_33".into(), 2), ("unnamed".into(), 1), ("xp2_7".into(), 1)]);
    let table = grid.objects().unwrap().pop().unwrap();
    assert_eq!(
        (table.apgcode, table.period, table.bounds),
        (None, Some(1), Region::new(8, 3, 2, 4))
    );
}

#[test]
fn an_unsettled_grid_has_objects_and_leftovers() {
    let mut gun = Grid::parse(open::GUN).unwrap();
    gun.run(300).unwrap();
    let objects = gun.objects().unwrap();
    let gliders =
        objects.iter().filter(|object| object.name == Some("glider") && object.motion == (1, 1));
    assert!(gliders.count() >= 10 && objects.iter().any(|object| object.period.is_none()));
    assert_eq!(assert_adds_up(&gun), None);
}
