//! A search against the slow way: each soup settled and counted on a grid of its own.

use super::*;
use crate::search::SearchJob;
use crate::{Find, Haul, SearchOptions, search, search_with};
use core::ops::{ControlFlow, Range};

fn slow_haul(options: &SearchOptions, soups: Range<u64>) -> Haul {
    let mut haul = search(0, options).unwrap();
    for seed in soups.map(|number| format!("{}{number}", options.root)) {
        let mut grid = Grid::soup(&seed, options.symmetry, &options.rule).unwrap();
        let cycle =
            grid.settle(50_000).unwrap().unwrap_or_else(|| panic!("{seed} does not settle"));
        let find = |object: crate::Object| Find {
            apgcode: object.apgcode,
            count: object.count,
            samples: vec![seed.clone()],
        };
        let finds = grid.census().unwrap().into_iter().map(find).collect();
        let one = Haul { soups: 1, finds, longest: Some((cycle.start, seed)), ..haul.clone() };
        haul = (haul + one).unwrap();
    }
    haul
}

#[test]
fn a_haul_is_what_each_soup_settles_into() {
    // Between them: common ships, long periods, short lives, hexagons, dying cells and B0.
    let searches = [
        ("B3/S23", "C1"),
        ("B3/S23", "D8_1"),
        ("B3/S23", "D2_+2"),
        ("B3/S2-i34q", "C1"),
        ("B36/S125", "C4_4"),
        ("B368/S245", "D4_x1"),
        ("B2/S34H", "C2_1"),
        ("B3/S012V", "D4_+4"),
        ("B/S", "C1"),
        ("23/3/3", "C2_2"),
        ("12/34/3", "D2_x"),
        ("B0123478/S01234678", "C1"),
        ("B0123/S0", "C1"),
    ];
    let case = core::cell::Cell::new(0);
    seeds(searches.len() as u64, |rng, cpu| {
        let (text, symmetry) = searches[case.replace(case.get() + 1)];
        let options =
            SearchOptions { root: "test_", symmetry, rule: rule(text), ..Default::default() };
        let (job, threads) =
            (SearchJob::new(cpu, &options).unwrap(), Threads::forced(rng.usize(1..4)));
        // The quick ones go on past the first round, when there is a record to break.
        let soups = if ["B/S", "B2/S34H", "23/3/3"].contains(&text) { 80..1200 } else { 80..140 };
        let haul = job.run(soups.clone(), threads, &mut |_| false).unwrap();
        assert_eq!(haul, slow_haul(&options, soups), "{text}");
    });
}

#[test]
fn hauls_add_up_however_they_are_split() {
    let from =
        |first, threads| SearchOptions { first, threads, symmetry: "C2_4", ..Default::default() };
    let whole = search(1200, &from(0, 1)).unwrap();
    let [a, b, c] = [0..7, 7..995, 995..1200]
        .map(|part| search(part.end - part.start, &from(part.start, 0)).unwrap());
    assert_eq!(((c + a.clone()).unwrap() + b).unwrap(), whole);
    assert_eq!(a + search(1, &SearchOptions::default()).unwrap(), Err(Error::DifferentHauls));
}

#[test]
fn an_interrupted_search_has_the_first_soups_whole() {
    // Under the last, a whole round may be over before the callback is due.
    for (threads, text) in [(1, "Life"), (0, "Life"), (0, "B/S")] {
        let options = SearchOptions { first: 5, threads, rule: rule(text), ..Default::default() };
        let stop =
            |done| if done > 40 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let haul = search_with(u64::MAX - 5, &options, stop).unwrap();
        assert_eq!(search(haul.soups, &options), Ok(haul));
    }
}

#[test]
fn a_soup_that_does_not_settle_is_counted_once() {
    // An explosion, a switch engine, a replicator, and chaos that cannot leave its box.
    let growing = [("Seeds", 0), ("Life", 95146), ("HighLife", 5992)].map(|soup| (soup, "growing"));
    for ((text, first), word) in growing.into_iter().chain([(("B45678/S2345", 0), "unsettled")]) {
        let haul =
            search(1, &SearchOptions { rule: rule(text), first, ..Default::default() }).unwrap();
        let find = Find { apgcode: word.into(), count: 1, samples: vec![format!("k_test{first}")] };
        assert_eq!((haul.finds, haul.longest), (vec![find], None));
    }
}
