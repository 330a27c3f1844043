//! The checker: the proof that a pattern is some parts, for ever. It knows nothing of how they were
//! guessed.
//!
//! 1. Each part repeats alone, or it would have no orbit.
//! 2. At time 0 the parts have exactly the pattern's cells.
//! 3. They never *clash*: at every time, one generation of all their cells together gives the cells
//!    that they have next.
//!
//! The third can fail only at a place that has cells of two parts among its nine. So only pairs whose
//! hulls come near are looked at, cell by cell, with any other part that is near both. A pair with
//! different velocities is near for a limited time, and all of that is gone through. A pair that keeps
//! pace is gone through in every combination of phases. Whatever passes such a pair forms pairs of its
//! own with both.

use super::cells::{LiveCell, add_within, cost};
use super::neighbours::{Neighbour, Track, for_neighbours};
use super::orbit::{Orbits, Part};
use super::periods::least_common_multiple;
use crate::error::Result;
use crate::sys::memory::collect;
use crate::sys::pace::Spend;
use core::ops::{ControlFlow, Range};

/// From time 0 on.
pub const FOR_EVER: Range<i128> = 0..i128::MAX;

/// The most combinations of phases that are gone through. Parts with more count as clashing.
const MOST_COMBINATIONS: u64 = 1 << 26;

/// A time at which the `parts` fail to be the pattern that has these `cells` at time 0. None is the
/// proof that they never do.
pub fn refute(
    orbits: &Orbits,
    parts: &[Part],
    cells: &[LiveCell],
    spend: Spend,
) -> Result<Option<i128>> {
    match orbits.draw(parts, 0, spend)? == cells {
        true => find_clash(orbits, parts, FOR_EVER, spend),
        false => Ok(Some(0)),
    }
}

/// A time, among some `times`, at which the `parts` clash. If it is negative it is the last one.
pub fn find_clash(
    orbits: &Orbits,
    parts: &[Part],
    times: Range<i128>,
    spend: Spend,
) -> Result<Option<i128>> {
    let (mut clash, mut lists) = (None, Default::default());
    // Each pair is looked at once, from the side of the part that should have fewer neighbours.
    let rank = |index: usize| {
        let orbit = &orbits[parts[index]];
        (!orbit.velocity.is_zero(), orbit.hull.area(), index)
    };
    for_neighbours(orbits, parts, times.clone(), spend, &mut |index, neighbours, spend| {
        let a = parts[index];
        for other in neighbours.iter().filter(|other| rank(index) < rank(other.index)) {
            let b = parts[other.index];
            let keeps_pace = |part: Part| orbits[part].velocity == orbits[a].velocity;
            let is_third = |third: &&Neighbour| {
                let c = parts[third.index];
                third.index != other.index
                    && (keeps_pace(c) || !keeps_pace(b))
                    && !Track::of(orbits, b).when_near(&Track::of(orbits, c), &times).is_empty()
            };
            let thirds = neighbours.iter().filter(is_third).map(|third| parts[third.index]);
            let group = collect([a, b].into_iter().chain(thirds))?;
            let mut when = other.when.clone();
            if keeps_pace(b) {
                let period = least_common_multiple(group.iter().map(|&part| orbits[part].period()));
                let Some(period) = period.filter(|&period| period <= MOST_COMBINATIONS) else {
                    clash = Some(0);
                    break;
                };
                when = 0..period.into();
            }
            for time in when.rev() {
                if Some(time) <= clash || clashes(orbits, &group, time, &mut lists, spend)? {
                    clash = clash.max(Some(time));
                    break;
                }
            }
        }
        Ok(if clash >= Some(0) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(clash)
}

/// Whether a `group` clashes at `time`, in the places that are next to both of its first two parts.
fn clashes(
    orbits: &Orbits,
    group: &[Part],
    time: i128,
    [now, stepped, expected]: &mut [Vec<LiveCell>; 3],
    spend: Spend,
) -> Result<bool> {
    let (_, origin) = group[0].position(orbits, time);
    let [a, b] = [group[0], group[1]].map(|part| {
        let (phase, offset) = part.seen_from(origin, orbits, time);
        phase.extent.moved(offset).grown(1)
    });
    let shared = a.intersection(b);
    spend(cost(&[]))?;
    if shared.is_empty() {
        return Ok(false);
    }
    for (list, time, region) in [(&mut *now, time, shared.grown(1)), (expected, time + 1, shared)] {
        list.clear();
        for part in group {
            let (phase, offset) = part.seen_from(origin, orbits, time);
            add_within(list, &phase.cells, offset, region)?;
        }
        list.sort_unstable();
    }
    if now.array_windows().any(|[a, b]| (a.0, a.1) == (b.0, b.1)) {
        return Ok(true);
    }
    orbits.stepper.step(now, orbits[group[0]].starts_odd ^ (time % 2 != 0), stepped, spend)?;
    stepped.retain(|cell| shared.rows().contains(&cell.0) && shared.columns().contains(&cell.1));
    Ok(stepped != expected)
}
