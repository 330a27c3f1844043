//! Recognising guns and puffers. This is observation, not proof.
//!
//! 1. The population must rise *steadily*: by the same amount in each period, for three periods or more.
//! 2. The *mechanism* is the cells that do not repeat when run alone, with whatever keeps pace with
//!    them. All that lies in its bounding box, or near it, must come back, in place or moved.
//! 3. Both must still hold when the limit is reached.

use super::cells::{LiveCell, extent, list_within, moved};
use super::check::find_clash;
use super::identity::{Identity, Kind};
use super::orbit::{Orbits, Part, Velocity};
use super::periods::reduced;
use super::pieces::{Torus, WIDEST_REACH, for_pieces};
use super::recurrence::Trace;
use super::survey::watch_and_guess;
use crate::cells::Region;
use crate::cells::block::Corner;
use crate::engine::quadtree::Sample;
use crate::error::{Error, Result};
use crate::grid::{Moment, Transaction};
use crate::sys::memory::collect;
use crate::sys::pace::Spend;

/// In generations since the last edit: how much is traced at first, and at most.
const TRACED: (usize, usize) = (256, 1 << 18);
/// In word steps: what may be spent on tracing, besides what running to the limit took.
const TRACING_BUDGET: u64 = 1 << 32;
/// A mechanism may be a mirror image of itself, or turned, when its population comes round again. Its
/// own period is taken to divide so many of the population's.
const SYMMETRY: u64 = 24;
/// In rows and columns: how much of its surroundings must come back with a mechanism.
const MARGIN: i64 = 32;
/// In so many phases a mechanism is looked for. In some it may be only spaceships and still lifes.
const PHASES: u64 = 6;
/// The generations of envelope that are tried. Some output repeats alone only with its sparks.
const WATCHES: [u64; 2] = [0, 128];
/// Growth must last so many times as long as it took to become steady. A sawtooth's does not.
const LASTING: u64 = 128;
/// Growth that is still speeding up after so many generations is taken never to become steady.
const LAST_RUSH: usize = 8192;

/// What an open grid that has not settled by generation `end` is seen to be.
pub fn observe(grid: &mut Transaction, orbits: &mut Orbits, end: u64) -> Result<Identity> {
    let (first, budget) =
        (grid.last_edit()?, grid.spent().saturating_mul(2).saturating_add(TRACING_BUDGET));
    let age = end - first.generation;
    let last_rate = grid.wide_population()? as f64 / grid.time() as f64;
    grid.go_on_from(&first, 0)?;
    let (mut trace, mut length) = (Trace::new(grid)?, TRACED.0);
    loop {
        while trace.samples.len() < length && grid.spent() < budget {
            trace.extend(grid)?;
        }
        if let Some((start, period)) = steady_growth(&trace.samples).filter(|found| found.0 <= age)
        {
            let now = trace.samples.len() as u64;
            let end = end.max(first.generation.saturating_add(LASTING * start));
            let mechanism = Mechanism::find(grid, orbits, (&first, now), period);
            let found = mechanism.and_then(|found| {
                found.map_or(Ok(None), |found| found.follow_until(grid, orbits, end))
            });
            let found = match found {
                Err(Error::PatternTooLarge) => None,
                found => found?,
            };
            if let Some((period, motion)) = found {
                let kind = if motion == (0, 0) { Kind::Gun } else { Kind::Puffer };
                let (start, motion) = (first.generation + start, Some(motion));
                return Ok(Identity { kind, start, period, motion, ..Identity::UNKNOWN });
            }
        }
        let count = trace.samples.len();
        let [a, b, c] = [4, 2, 1].map(|part| trace.samples[count / part - 1].population as f64);
        let is_rushing = b > 2.5 * a && c > 2.5 * b && last_rate > 2.5 * c / count as f64;
        if is_rushing && count >= LAST_RUSH
            || length >= TRACED.1
            || length as u64 / 2 > age
            || grid.spent() >= budget
        {
            return Ok(Identity::UNKNOWN);
        }
        length *= 2;
    }
}

/// From when, and with what period, the `samples` rise steadily, if at least their second half does.
fn steady_growth(samples: &[Sample]) -> Option<(u64, u64)> {
    let (count, last) = (samples.len(), samples.len() - 1);
    let rising = (1..=count / 6)
        .filter(|period| samples[last].population > samples[last - period].population);
    rising.into_iter().find_map(|period| {
        let is_steady = |time: usize| {
            let [a, b, c] = [0, 1, 2].map(|periods| samples[time + periods * period]);
            let is_straight = |[a, b, c]: [u64; 3]| b.wrapping_sub(a) == c.wrapping_sub(b);
            is_straight([a, b, c].map(|sample| sample.population))
                && is_straight([a, b, c].map(|sample| sample.changes))
        };
        let start =
            (0..count - 2 * period).rfind(|&time| !is_steady(time)).map_or(0, |time| time + 1);
        (start <= count / 2).then_some((start as u64, period as u64))
    })
}

/// What makes a pattern grow, at one generation.
struct Mechanism {
    moment: Moment,
    velocity: Velocity,
    /// Where it lies: with all that keeps pace with it, and by itself.
    bounds: [Region; 2],
    /// The population, and what that gains in the `span`, which is a multiple of the period.
    population: u128,
    gain: u128,
    span: u64,
}

impl Mechanism {
    /// That of a pattern whose population has this `period`, about some `time` after the `first`
    /// generation. Every phase that shows one must agree, for a growing spaceship has two.
    fn find(
        grid: &mut Transaction,
        orbits: &mut Orbits,
        (first, time): (&Moment, u64),
        period: u64,
    ) -> Result<Option<Self>> {
        let span = SYMMETRY * period;
        'watches: for watch in WATCHES.map(|watch| watch.min(time)) {
            let mut found: Option<Self> = None;
            for time in (0..PHASES).map(|phase| time + phase * (period / PHASES + 1)) {
                grid.go_on_from(first, time - watch)?;
                let (guess, cells) = watch_and_guess(grid, orbits, watch)?;
                if guess.leftover.is_empty() {
                    continue;
                }
                let (moment, population) = (grid.moment()?, cells.len() as u128);
                grid.go_on_from(first, time + span - watch)?;
                let (later, cells) = watch_and_guess(grid, orbits, watch)?;
                let spend = &mut |work| grid.spend(work);
                let Some((motion, own)) = follow(&guess.leftover, &later.leftover, &cells, spend)?
                else {
                    continue 'watches;
                };
                let velocity = Velocity::new(motion, span);
                if found.as_ref().is_some_and(|found| found.velocity != velocity) {
                    continue 'watches;
                }
                let escorts = guess.parts.iter().filter(|&&part| orbits[part].velocity == velocity);
                let all = escorts
                    .map(|&part| orbits[part].hull.moved(part.place))
                    .fold(own, Region::union);
                // An engine may repeat sooner than what it leaves behind, so some of that is taken too.
                let (down, right) =
                    velocity.after(time / 4 / velocity.generations * velocity.generations)?;
                let bounds = [all, own]
                    .map(|bounds| bounds.union(bounds.moved((-down, -right))).grown(MARGIN));
                // What uses up a puffer's output from behind makes it a growing spaceship.
                let is_output =
                    |&part: &Part| !orbits[part].hull.moved(part.place).meets(bounds[0]);
                let output = collect(guess.parts.into_iter().filter(is_output))?;
                if !velocity.is_zero()
                    && find_clash(orbits, &output, 0..period.into(), spend)?.is_some()
                {
                    continue 'watches;
                }
                let gain = (cells.len() as u128).wrapping_sub(population);
                found = Some(Self { moment, velocity, bounds, population, gain, span });
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Its period and motion, if it lasts until generation `end`.
    fn follow_until(
        &self,
        grid: &mut Transaction,
        orbits: &Orbits,
        end: u64,
    ) -> Result<Option<(u64, Corner)>> {
        let Self { ref moment, velocity, span, .. } = *self;
        // A far object that keeps pace may have the end of a growing stream between it and the rest.
        for bounds in self.bounds {
            grid.go_on_from(moment, 0)?;
            let cells = list_within(grid, bounds)?;
            let is_back = |grid: &mut Transaction, time: u64| {
                if !orbits.may_repeat(velocity, time) {
                    return Ok(false);
                }
                grid.go_on_from(moment, time)?;
                let motion = velocity.after(time)?;
                Ok(moved(&cells, motion).eq(list_within(grid, bounds.moved(motion))?))
            };
            let spans =
                end.saturating_sub(moment.generation).div_ceil(span).clamp(1, u64::MAX / span);
            let population = self.population.wrapping_add(self.gain.wrapping_mul(spans.into()));
            if is_back(grid, span)?
                && is_back(grid, spans * span)?
                && grid.wide_population()? == population
            {
                let period = reduced(span, |time| is_back(grid, time))?;
                return Ok(Some((period, velocity.after(period)?)));
            }
        }
        Ok(None)
    }
}

/// How far the cells that were left over `before` have moved, to be among some later `cells`, and
/// where those were that did so. None unless they all went one way. `after` is what is left over then.
fn follow(
    before: &[LiveCell],
    after: &[LiveCell],
    cells: &[LiveCell],
    spend: Spend,
) -> Result<Option<(Corner, Region)>> {
    let is_found = |cell: &LiveCell, (down, right): Corner| {
        cells.binary_search(&(cell.0 + down, cell.1 + right, cell.2)).is_ok()
    };
    let (from, to) = (extent(before), extent(after));
    let head = collect(before.iter().copied().filter(|cell| !is_found(cell, (0, 0))))?;
    if head.is_empty() {
        return Ok(Some(((0, 0), from)));
    }
    // A wick is left over with the engine that stretches it, and its tail stays. But it is one piece,
    // where a gun beside a puffer would be two.
    let mut pieces = 0;
    for_pieces(before, WIDEST_REACH, Torus(None), spend, &mut |_, _| {
        pieces += 1;
        Ok(())
    })?;
    let movers = if pieces == 1 { &head } else { before };
    let rows = [to.row - from.row, to.rows().end - from.rows().end, 0];
    let columns = [to.column - from.column, to.columns().end - from.columns().end, 0];
    let mut motions = rows.into_iter().flat_map(|down| columns.map(|right| (down, right)));
    let motion = motions.find(|&motion| movers.iter().all(|cell| is_found(cell, motion)));
    Ok(motion.map(|motion| (motion, extent(&head))))
}
