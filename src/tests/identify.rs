//! What whole patterns are, against brute force: going through every generation.

use super::*;
use crate::{Identity, Kind, ParseOptions};

/// Rules with small oscillators and spaceships, of every family.
pub const RULES: &[&str] = &[
    "Life", "Life", "B36/S125", "tlife", "B2/S013V", "B2/S34H", "345/2/4", "23/3/3", "AntiLife",
    "B017/S01",
];

pub fn grid_of(cells: &Cells, rule: Rule) -> Grid {
    let mut grid = Grid::new(0, 0, &open(rule)).unwrap();
    cells.iter().for_each(|(&(row, column), &state)| grid.set_cell(row, column, state).unwrap());
    grid
}

pub fn from_code(apgcode: &str, rule: Rule) -> Grid {
    Grid::parse_with(apgcode, &ParseOptions { rule: Some(rule), ..Default::default() }).unwrap()
}

fn moved(cells: &Cells, (down, right): (i64, i64)) -> Cells {
    cells.iter().map(|(&(row, column), &state)| ((row + down, column + right), state)).collect()
}

/// The cells of so many `generations`, from the first on.
fn history(cells: &Cells, rule: Rule, generations: u64) -> Vec<Cells> {
    let mut grid = grid_of(cells, rule);
    (0..generations).map(|_| (live_cells(&grid), grid.run(1).unwrap()).0).collect()
}

/// The apgcodes of objects that small soups make under a `rule`.
fn zoo(rule: Rule) -> Vec<String> {
    let (mut rng, mut codes) = (Rng::with_seed(0), Vec::new());
    for _ in 0..25 {
        let mut grid = Grid::new(0, 0, &open(rule)).unwrap();
        (0..4).for_each(|at| put(&mut grid, 0, 200 * at, &soup(&mut rng, (5, 5), &rule)));
        grid.run(20).unwrap();
        codes.extend(grid.objects().unwrap().into_iter().filter_map(|object| object.apgcode));
    }
    if rule == Rule::LIFE {
        let rarer =
            ["glider", "LWSS", "HWSS", "loafer", "pentadecathlon", "figure eight", "unix", "mold"];
        codes.extend(rarer.repeat(3).into_iter().map(String::from));
    }
    // Still lifes are the commonest by far, and the dullest.
    codes.sort_by_key(|code| code.starts_with("xs"));
    codes.truncate(codes.iter().filter(|code| !code.starts_with("xs")).count() * 5 / 4 + 2);
    codes
}

/// Holds a settled answer to the generations themselves. Late on, what moves at each velocity has
/// parted from the rest. Each such fleet is run backwards, by its period, until they are not the grid.
fn assert_is_right(cells: &Cells, rule: Rule, found: &Identity) {
    let (period, late) = (found.period, (found.start + 600).next_multiple_of(2));
    let all = history(cells, rule, late + period + 1);
    let mut fleets = std::collections::BTreeMap::<_, Cells>::new();
    for object in grid_of(&all[late as usize], rule).objects().unwrap() {
        let times = (period / object.period.unwrap()) as i64;
        let is_inside = |&(&(row, column), _): &(&(i64, i64), &u8)| {
            object.bounds.contains(Region::new(row, column, 1, 1))
        };
        let motion = (object.motion.0 * times, object.motion.1 * times);
        fleets.entry(motion).or_default().extend(all[late as usize].iter().filter(is_inside));
    }
    let phases = Vec::from_iter(
        fleets.iter().map(|(&motion, cells)| (motion, history(cells, rule, period))),
    );
    let expected = |generation: u64| -> Cells {
        let time = generation as i64 - late as i64;
        let (times, phase) = (time.div_euclid(period as i64), time.rem_euclid(period as i64));
        let fleet = |((down, right), phases): &((i64, i64), Vec<Cells>)| {
            moved(&phases[phase as usize], (down * times, right * times))
        };
        phases.iter().flat_map(fleet).collect()
    };
    // Fleets that overlap would have more cells than they seem to.
    let population = |generation: u64| -> usize {
        let phase = (generation + period * late - late) % period;
        phases.iter().map(|(_, phases)| phases[phase as usize].len()).sum()
    };
    let differs =
        |&at: &u64| all[at as usize] != expected(at) || all[at as usize].len() != population(at);
    assert_eq!((0..all.len() as u64).rfind(differs).map_or(0, |last| last + 1), found.start);
    let (mut grid, far) = (grid_of(cells, rule), late + (period << 30));
    grid.run(far).unwrap();
    assert_eq!(live_cells(&grid), expected(far));

    let motions = Vec::from_iter(fleets.keys().copied());
    let kind = match motions[..] {
        [] => Kind::Empty,
        [(0, 0)] => {
            if period == 1 {
                Kind::StillLife
            } else {
                Kind::Oscillator
            }
        }
        [_] => Kind::Spaceship,
        _ => Kind::Mixed,
    };
    let motion = (kind != Kind::Mixed).then(|| motions.first().copied().unwrap_or_default());
    assert_eq!((found.kind, found.motion), (kind, motion));
    let cycle = &all[late as usize..];
    let populations = cycle.iter().map(|cells| cells.len() as u64);
    assert_eq!(found.population, populations.clone().min().zip(populations.max()));
    let changes = cycle.array_windows().map(|[old, new]| changes(old, new));
    assert!((found.heat.unwrap() - changes.sum::<u64>() as f64 / period as f64).abs() < 1e-9);
    let is_period = |&shorter: &u64| {
        rule.background(shorter) == rule.background(0)
            && phases.iter().all(|(_, phases)| {
                let corners = [0, shorter as usize].map(|at| extent_of(&phases[at]));
                let shift =
                    (corners[1].row - corners[0].row, corners[1].column - corners[0].column);
                moved(&phases[0], shift) == phases[shorter as usize]
            })
    };
    assert_eq!((1..period).find(is_period), None);
}

/// Two or three objects are placed so that they are, or will be, or have been, all but touching.
#[test]
fn near_misses_and_hits() {
    let zoos = Vec::from_iter(RULES.iter().map(|name| (rule(name), zoo(rule(name)))));
    let tally = core::cell::Cell::new([0; 2]);
    seeds(400, |rng, _| {
        let (rule, codes) = &zoos[rng.usize(..zoos.len())];
        let (rule, meeting) = (*rule, pick(rng, &[0, 0, 6, 40]));
        let mut parts: Vec<Vec<Cells>> = Vec::new();
        let mut taken = Region::default();
        for _ in 0..pick(rng, &[2, 2, 3]) {
            let object = live_cells(&from_code(&codes[rng.usize(..codes.len())], rule));
            let turn = if rng.bool() { 1 } else { -1 };
            let object =
                object.iter().map(|(&(row, column), &state)| ((turn * row, turn * column), state));
            let phases = history(&object.collect(), rule, 300).split_off(2 * rng.usize(..20));
            // At the meeting, it lies below or beside the others.
            let (at, gap, slide) = (extent_of(&phases[meeting]), rng.i64(0..4), rng.i64(-3..6));
            let (row, column) =
                pick(rng, &[(taken.rows().end + gap, slide), (slide, taken.columns().end + gap)]);
            let shift = (row - at.row, column - at.column);
            taken = taken.union(at.moved(shift));
            parts.push(phases[..260].iter().map(|cells| moved(cells, shift)).collect());
        }
        let apart =
            |time: usize| Vec::from_iter(parts.iter().flat_map(|phases| phases[time].clone()));
        let cells = Cells::from_iter(apart(0));
        let (grid, mut copy) = (grid_of(&cells, rule), grid_of(&cells, rule));
        let is_miss = (0..260).all(|time| {
            let (mut apart, together) = (apart(time), live_cells(&copy));
            apart.sort_unstable();
            copy.run(1).is_ok() && apart == Vec::from_iter(together)
        });
        // Under some of these rules a hit explodes.
        let is_tame = (0..8).all(|_| copy.run(40).is_ok() && copy.population().unwrap() < 200);
        if !is_miss && !is_tame {
            return assert_eq!(grid.census(), Err(Error::NotSettled));
        }
        let found = grid.identify(2000).unwrap();
        assert!(!is_miss || found.start == 0 && found.population.is_some(), "{found}");
        if found.population.is_some() {
            assert_is_right(&cells, rule, &found);
            for limit in [0, found.start.saturating_sub(1), found.start] {
                let cycle = Cycle { start: found.start, period: found.period };
                assert_eq!(
                    grid_of(&cells, rule).settle(limit),
                    Ok((limit == found.start).then_some(cycle))
                );
            }
            assert_eq!(grid.census().is_ok(), found.start == 0);
            let [misses, hits] = tally.get();
            tally.set([misses + u32::from(is_miss), hits + u32::from(!is_miss)]);
        }
    });
    assert!(tally.get().iter().all(|&count| count > 80), "{tally:?}");
}

#[test]
fn a_far_block_is_decided_by_its_cells() {
    let mut hits = 0;
    for lane in -8..8 {
        let mut grid = Grid::parse("bo$2bo$3o!").unwrap();
        put(&mut grid, 1 << 40, (1 << 40) + lane, &picture("OO/OO"));
        let mut later = grid.try_clone().unwrap();
        later.run(1 << 43).unwrap();
        let is_miss = later.extent().unwrap().m > 1 << 40 && later.population() == Ok(9);
        assert_eq!(
            grid.identify(0).unwrap().kind,
            if is_miss { Kind::Mixed } else { Kind::Unknown }
        );
        hits += u32::from(!is_miss);
    }
    assert_eq!(hits, 12);
}

#[test]
fn guns_and_puffers() {
    for (text, said) in [
        (open::GUN, "gun of period 30"),
        // Its engine has period 96, but what that leaves takes three times as long.
        ("6bo$4bob2o$4bobo$4bo$2bo$obo!", "c/12 diagonal puffer of period 288"),
        (
            "3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!",
            "c/2 orthogonal puffer of period 140",
        ),
    ] {
        let mut grid = Grid::parse(text).unwrap();
        let found = grid.identify(100_000).unwrap();
        assert!(found.to_string().starts_with(said), "{found}");
        assert_eq!((found.population, found.heat, grid.generation()), (None, None, 0));
        grid.run(5000).unwrap();
        assert_eq!(grid.identify(95_000), Ok(found));
    }
}

#[test]
fn a_gun_beside_a_puffer_is_neither() {
    let mut grid = Grid::parse(open::GUN).unwrap();
    let puffer = Grid::parse("6bo$4bob2o$4bobo$4bo$2bo$obo!").unwrap();
    grid.stamp(-3000, 3000, &puffer, Default::default(), crate::Stamp::Or).unwrap();
    assert_eq!(grid.identify(10_000).unwrap().kind, Kind::Unknown);
}

/// The gun's stream reaches a far eater, and from then on it only oscillates.
#[test]
fn a_gun_is_observed_only_until_the_limit() {
    let mut grid = Grid::parse(open::GUN).unwrap();
    put(&mut grid, 5020, 5034, &picture("OO../O.O./..O./..OO"));
    assert_eq!(grid.identify(5000).unwrap().kind, Kind::Gun);
    let found = grid.identify(100_000).unwrap();
    assert_eq!((found.kind, found.period), (Kind::Oscillator, 30));
}

#[test]
fn what_people_would_say() {
    for (text, said) in [
        ("!", "empty"),
        ("Bee-Hive", "still life (beehive)"),
        ("2ob2o$2ob2o!", "still life"),
        ("4o!", "still life (beehive) from generation 2"),
        ("10o!", "oscillator of period 15 (pentadecathlon) from generation 2"),
        ("lwss", "c/2 orthogonal spaceship of period 4 (lightweight spaceship)"),
        ("b2o$2o$bo!", "mixed objects of period 4 from generation 1103"),
        ("x = 2, y = 2, rule = /2/3\n2A$2B!", "c orthogonal spaceship of period 1"),
        (
            "x = 3, y = 3, rule = B3/S23:T10,12\nbo$2bo$3o!",
            "c/4 diagonal spaceship of period 4 (glider)",
        ),
        ("x = 6, y = 1, rule = B3/S23:T6,2\n6o!", "still life"),
        ("bo$3bo$2o2b3o!", "unknown"),
    ] {
        assert_eq!(Grid::parse(text).unwrap().identify(2000).unwrap().to_string(), said);
    }
    let knight = Identity {
        period: 12,
        motion: Some((-2, 4)),
        name: None,
        ..Grid::parse("glider").unwrap().identify(0).unwrap()
    };
    assert_eq!(knight.to_string(), "(2,1)c/6 oblique spaceship of period 12");
}

/// Oscillators of periods 3, 4, 5, 7, 8, 14, 15 and 30 are seldom all at their least.
#[test]
fn the_population_of_many_periods() {
    seeds(5, |rng, _| {
        let mut cells = Cells::new();
        let names = [
            "jam",
            "mold",
            "octagon 2",
            "figure eight",
            "tumbler",
            "pentadecathlon",
            "unix",
            "loafer",
        ];
        for (at, name) in (0..).zip(names) {
            let phases = history(&live_cells(&Grid::parse(name).unwrap()), Rule::LIFE, 15);
            cells.extend(moved(&phases[rng.usize(..15)], (40 * at, 40 * at)));
        }
        let found = grid_of(&cells, Rule::LIFE).identify(0).unwrap();
        assert_eq!(found.period, 840);
        assert_is_right(&cells, Rule::LIFE, &found);
    });
}

#[test]
fn boards_are_what_the_reference_goes_through() {
    seeds(300, |rng, cpu| {
        let (options, size) = (any_options(rng), (rng.usize(1..7), rng.usize(1..7)));
        let (cells, mut grid) =
            (soup(rng, size, &options.rule), any_grid(rng, cpu, size, &options));
        put(&mut grid, 0, 0, &cells);
        let found = grid.identify(300).unwrap();
        let Some((boards, start)) = cells.history(&options, 300) else {
            return assert!(
                found.kind == Kind::Unknown
                    || found.start + found.period >= 300
                    || found.motion != Some((0, 0))
            );
        };
        assert_eq!(found.start, start as u64);
        assert!(found.motion != Some((0, 0)) || found.period == (boards.len() - start) as u64);
        if !options.rule.fills_space() && found.kind != Kind::Mixed {
            let populations = boards[start..].iter().map(Reference::population);
            assert_eq!(found.population, populations.clone().min().zip(populations.max()));
        }
    });
}
