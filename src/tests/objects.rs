//! Lifespans and censuses.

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
    assert_eq!(ring.census(), Err(Error::Unnamed));
}

#[test]
fn only_the_symmetries_of_the_rule_are_used() {
    // Under this rule a cell only ever stays, and NE is no neighbour.
    let grid = Grid::parse("x = 9, y = 2, rule = B/S0123456H\no4bo2b2o$bo2bo!").unwrap();
    assert_eq!(census(&grid), [("xs1_1".into(), 2), ("xs2_12".into(), 1), ("xs2_3".into(), 1)]);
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
