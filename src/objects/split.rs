//! Cutting an orbit into the smallest objects that evolve alone as they do together.
//!
//! Every cell of every phase starts in a set of its own, joined only to its neighbours. Then each
//! place is looked at. Its next state must be *explained*: one of the sets around it must give that
//! alone, and the others nothing. Where it is not, sets are joined. So a pulsar's quarters are one
//! object, and two blocks side by side stay two.
//!
//! With three or more sets around a place there may be a choice of which to join. Those choices are
//! all made at once, and a tie joins all that are in it. So the result does not depend on the order of
//! the places, which changes with the phase and the orientation.

use super::cells::{CELL_COST, LiveCell};
use super::orbit::{Orbit, Orbits, Part};
use super::sets::Sets;
use super::stepper::{Stepper, for_places};
use crate::cells::set_bits;
use crate::error::Result;
use crate::rule::CENTRE;
use crate::sys::memory::{collect, push};
use crate::sys::pace::Spend;

/// A place in one phase. Cells are numbered through all the phases.
#[derive(Clone, Copy)]
struct Site {
    /// The number of the cell that has each bit of `occupied`.
    cells: [u32; 9],
    occupied: u16,
    alive: u16,
    state: u8,
    is_odd: bool,
    /// Its next state and, unless that is dead, the number of the cell that it then is.
    next: (u8, u32),
}

/// The sets around a site: each one's least cell, and the bits of its cells there.
type Around = [(u32, u16)];

struct Splitter<'a> {
    sets: Sets,
    stepper: &'a Stepper,
    /// The sites that have had three or more sets around them.
    undecided: Vec<Site>,
}

/// The first phase of each object of a `part`'s orbit.
pub fn split(orbits: &Orbits, part: Part, spend: Spend) -> Result<Vec<Vec<LiveCell>>> {
    let (orbit, stepper) = (&orbits[part], &orbits.stepper);
    orbits.afford(orbit.size() * 2 * size_of::<Site>())?;
    let mut splitter = Splitter { sets: Sets::new(orbit.size())?, stepper, undecided: Vec::new() };
    let (cells, mut first) = (&orbit.phases[0].cells, 0);
    for (time, phase) in orbit.phases.iter().enumerate() {
        let numbers = first..first + phase.cells.len();
        splitter.add_phase(orbit, time, first, spend)?;
        // Every object has cells in every phase, so most orbits soon show that they are one.
        if numbers.clone().all(|cell| splitter.sets.find(cell) == splitter.sets.find(first)) {
            return collect([collect(cells.iter().copied())?]);
        }
        first = numbers.end;
    }
    splitter.decide_all(spend)?;
    let mut objects = Vec::new();
    splitter.sets.for_each(cells, |object| push(&mut objects, core::mem::take(object)))?;
    Ok(objects)
}

impl Splitter<'_> {
    /// Looks at each place of the phase at `time`, whose cells are numbered from `first`.
    fn add_phase(&mut self, orbit: &Orbit, time: usize, first: usize, spend: Spend) -> Result {
        let (cells, is_odd) = (&orbit.phases[time].cells, orbit.starts_odd ^ (time % 2 == 1));
        // The next cells come in the order of the places. After the last phase comes the first.
        let mut next = if time + 1 < orbit.phases.len() { first + cells.len() } else { 0 };
        let matters = self.stepper.rule.neighbours() | CENTRE;
        for_places(cells, spend, |place| {
            let (state, occupied) = (place.state(cells), place.occupied & matters);
            let next_state = self.stepper.next_state(state, place.alive, is_odd);
            let mut site = Site {
                cells: [0; 9],
                occupied: occupied as u16,
                alive: place.alive as u16,
                state,
                is_odd,
                next: (next_state, next as u32),
            };
            next += usize::from(next_state != 0);
            let (mut first_set, mut is_one) = (None, true);
            for bit in set_bits(occupied as u64) {
                let cell = first + place.index(bit);
                let set = self.sets.find(cell);
                let first_set = *first_set.get_or_insert(set);
                site.cells[bit] = cell as u32;
                // A cell's neighbours are all joined to it.
                if set != first_set && state != 0 {
                    self.sets.join(set, first_set);
                }
                is_one &= set == first_set || state != 0;
            }
            if is_one {
                if let Some(parent) = first_set.filter(|_| next_state != 0) {
                    self.sets.join(parent, next - 1);
                }
                return Ok(());
            }
            if self.decide(&site) { Ok(()) } else { push(&mut self.undecided, site) }
        })
    }

    /// Explains a `site` for good, unless it has three or more sets around it. Two leave no choice.
    fn decide(&mut self, site: &Site) -> bool {
        let (around, count) = self.around(site);
        let around = &around[..count];
        if count == 2 && !self.is_explained(site, around, 1) {
            self.sets.join(around[0].0 as usize, around[1].0 as usize);
            return self.decide(site);
        }
        if let Some(parent) = self.parent(site, around).filter(|_| count <= 2) {
            self.sets.join(parent, site.next.1 as usize);
        }
        count <= 2
    }

    fn decide_all(&mut self, spend: Spend) -> Result {
        let mut sites = core::mem::take(&mut self.undecided);
        loop {
            let before = sites.len();
            spend(before as u64 * CELL_COST)?;
            sites.retain(|site| !self.decide(site));
            if sites.len() < before {
                continue;
            }
            // The pairs of cells to join: where one way is the least, and where several tie.
            let mut joins = [Vec::new(), Vec::new()];
            for site in &sites {
                self.choose(site, &mut joins)?;
                spend(4 * CELL_COST)?;
            }
            let mut join_all = |pairs: &Vec<(usize, usize)>| {
                pairs.iter().fold(false, |joined, &(a, b)| self.sets.join(a, b) | joined)
            };
            if !joins.iter().any(&mut join_all) {
                return Ok(());
            }
        }
    }

    /// Notes what the fewest joins are that would explain a `site`.
    fn choose(&mut self, site: &Site, [clear, tied]: &mut [Vec<(usize, usize)>; 2]) -> Result {
        let (around, count) = self.around(site);
        let around = &around[..count];
        let ways = (1..1u64 << count).filter(|&joined| self.is_explained(site, around, joined));
        let fewest = ways.clone().map(u64::count_ones).min().unwrap_or(1);
        if fewest == 1 {
            let child = site.next.1 as usize;
            return self.parent(site, around).map_or(Ok(()), |parent| push(clear, (parent, child)));
        }
        let all = ways.filter(|joined| joined.count_ones() == fewest).fold(0, |all, way| all | way);
        let joins = if all.count_ones() == fewest { clear } else { tied };
        let leader = around[all.trailing_zeros() as usize].0 as usize;
        set_bits(all).try_for_each(|at| push(joins, (leader, around[at].0 as usize)))
    }

    #[inline(always)]
    fn around(&mut self, site: &Site) -> ([(u32, u16); 9], usize) {
        let (mut around, mut count) = ([(0, 0); 9], 0);
        for bit in set_bits(site.occupied.into()) {
            let set = self.sets.find(site.cells[bit] as usize) as u32;
            let at = around[..count].iter().position(|known| known.0 == set).unwrap_or(count);
            (around[at], count) = ((set, around[at].1 | 1 << bit), count.max(at + 1));
        }
        (around, count)
    }

    /// The next state of a `site` if it had only the cells of some `bits`.
    fn alone(&self, site: &Site, bits: u16) -> u8 {
        let state = if usize::from(bits) & CENTRE == 0 { 0 } else { site.state };
        self.stepper.next_state(state, (site.alive & bits).into(), site.is_odd)
    }

    /// Whether a `site` is explained once the sets that have a bit in `joined` are one.
    fn is_explained(&self, site: &Site, around: &Around, joined: u64) -> bool {
        let together = set_bits(joined).map(|at| around[at].1).sum();
        let apart = (0..around.len()).filter(|at| joined >> at & 1 == 0).map(|at| around[at].1);
        let states = apart.chain([together]).map(|bits| self.alone(site, bits));
        states.filter(|&state| state != 0).eq((site.next.0 != 0).then_some(site.next.0))
    }

    /// The set that gives an explained `site` its next cell, if it has one.
    fn parent(&self, site: &Site, around: &Around) -> Option<usize> {
        around
            .iter()
            .find(|set| site.next.0 != 0 && self.alone(site, set.1) != 0)
            .map(|set| set.0 as usize)
    }
}
