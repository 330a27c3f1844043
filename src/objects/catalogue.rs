//! From parts to objects with names.
//!
//! A guess may cut the same pattern differently in each phase. So parts that ever touch are first put
//! together as a *cluster*, and it is the clusters that are split into objects.

use super::apgcode;
use super::cells::{LiveCell, add_within, cost};
use super::check::refute;
use super::names::name_of;
use super::neighbours::{NEAR, for_neighbours};
use super::orbit::{Orbits, Part, Patience};
use super::periods::least_common_multiple;
use super::sets::Sets;
use super::split::split;
use super::survey::Survey;
use super::symmetry::Symmetry;
use crate::cells::block::Corner;
use crate::error::Result;
use crate::rule::Neighbours;
use crate::sys::memory::{Map, collect, extend, insert, push};
use crate::sys::pace::Spend;
use core::ops::ControlFlow;

/// The most cells, in all its phases, of an object that is given an apgcode.
pub const MOST_NAMED_CELLS: usize = 1 << 22;

/// What a census has in place of an apgcode for all that has none.
pub const UNNAMED: &str = "unnamed";

/// What an object is called.
pub struct Label {
    pub apgcode: String,
    pub name: Option<&'static str>,
    /// In a period, as the apgcode draws it.
    pub motion: Corner,
}

/// The parts of a `survey`, with those that keep pace and ever touch put together.
pub fn clusters(orbits: &mut Orbits, survey: &Survey, spend: Spend) -> Result<Vec<Part>> {
    let velocity = |&part: &Part| orbits[part].velocity;
    let mut parts = collect(survey.parts.iter().copied())?;
    parts.sort_unstable_by_key(velocity);
    let (mut sets, mut clusters, mut first) = (Sets::new(parts.len())?, Vec::new(), 0);
    for fleet in parts.chunk_by(|a, b| velocity(a) == velocity(b)) {
        for_neighbours(orbits, fleet, 0..1, spend, &mut |index, neighbours, spend| {
            for other in neighbours.iter().map(|other| other.index).filter(|&other| index < other) {
                if touch(orbits, fleet[index], fleet[other], spend)? {
                    sets.join(first + index, first + other);
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        first += fleet.len();
    }
    sets.for_each(&parts, |members| {
        if members.len() > 1 {
            let period = least_common_multiple(members.iter().map(|&part| orbits[part].period()));
            let (cells, patience) =
                (orbits.draw(members, 0, spend)?, Patience::until(period.unwrap_or(0)));
            if let Some(cluster) = orbits.find(&cells, survey.generation, patience, spend)? {
                return push(&mut clusters, cluster);
            }
        }
        extend(&mut clusters, members.iter().copied())
    })?;
    Ok(clusters)
}

/// Whether two parts that keep pace ever have cells with a neighbour in common.
fn touch(orbits: &Orbits, a: Part, b: Part, spend: Spend) -> Result<bool> {
    let period = least_common_multiple([a, b].map(|part| orbits[part].period()));
    let (mut some, mut others) = (Vec::new(), Vec::<LiveCell>::new());
    for time in 0..period.unwrap_or(0).into() {
        let (_, origin) = a.position(orbits, time);
        let [a, b] = [a, b].map(|part| part.seen_from(origin, orbits, time));
        for (list, (phase, offset), near) in [(&mut some, a, b), (&mut others, b, a)] {
            list.clear();
            add_within(list, &phase.cells, offset, near.0.extent.moved(near.1).grown(NEAR))?;
        }
        spend(cost(&some))?;
        let has_other = |row: i64, column: i64| {
            let next = others.partition_point(|other| (other.0, other.1) < (row, column - NEAR));
            others.get(next).is_some_and(|other| (other.0, other.1) <= (row, column + NEAR))
        };
        if some.iter().any(|cell| (-NEAR..=NEAR).any(|down| has_other(cell.0 + down, cell.1))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The smallest objects of some `clusters`.
pub fn objects(orbits: &mut Orbits, clusters: &[Part], spend: Spend) -> Result<Vec<Part>> {
    let (mut by_orbit, mut objects) = (Map::default(), Vec::new());
    for &Part { orbit, place: (row, column) } in clusters {
        if !by_orbit.contains_key(&orbit) {
            insert(&mut by_orbit, orbit, objects_of(orbits, orbit, spend)?)?;
        }
        for object in &by_orbit[&orbit] {
            let place = (row + object.place.0, column + object.place.1);
            push(&mut objects, Part { place, ..*object })?;
        }
    }
    Ok(objects)
}

/// Splitting too is only a guess. If the checker refuses it, the orbit stays whole.
fn objects_of(orbits: &mut Orbits, orbit: usize, spend: Spend) -> Result<Vec<Part>> {
    let whole = Part { orbit, place: (0, 0) };
    let (pieces, mut objects) = (split(orbits, whole, spend)?, Vec::new());
    if pieces.len() > 1 {
        let (generation, period) = (orbits[whole].starts_odd.into(), orbits[whole].period());
        for cells in &pieces {
            let found = orbits.find(cells, generation, Patience::until(period), spend)?;
            found.map_or(Ok(()), |object| push(&mut objects, object))?;
        }
        if refute(orbits, &objects, &orbits[whole].phases[0].cells, spend)?.is_none() {
            return Ok(objects);
        }
    }
    collect([whole])
}

/// The label of each orbit that some `objects` have, by its index.
pub fn labels(orbits: &Orbits, objects: &[Part], spend: Spend) -> Result<Vec<Option<Label>>> {
    let mut labels = collect(orbits.all.iter().map(|_| None))?;
    let symmetries = Symmetry::all_of(&orbits.stepper.rule)?;
    for &object in objects {
        if labels[object.orbit].is_none() {
            labels[object.orbit] = label(orbits, object, &symmetries, spend)?;
        }
    }
    Ok(labels)
}

/// An `object`'s label under the rule's `symmetries`. None if it is too large.
pub fn label(
    orbits: &Orbits,
    object: Part,
    symmetries: &[Symmetry],
    spend: Spend,
) -> Result<Option<Label>> {
    let (rule, orbit) = (&orbits.stepper.rule, &orbits[object]);
    if orbit.size().max(orbit.hull.m.max(orbit.hull.n) as usize) > MOST_NAMED_CELLS {
        return Ok(None);
    }
    let drawn = (rule.states(), orbits.least_period as usize);
    let (apgcode, motion) = apgcode::encode(orbit, symmetries, drawn, spend)?;
    let is_lifelike = rule.states() == 2 && rule.neighbours() == Neighbours::Moore as usize;
    Ok(Some(Label { name: name_of(&apgcode).filter(|_| is_lifelike), apgcode, motion }))
}
