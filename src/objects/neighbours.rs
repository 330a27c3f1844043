//! Which parts ever come near each other, and when, as far as their hulls can tell.
//!
//! Comparing every pair takes the square of their number. So if the parts are many, they are sorted into
//! *fleets*, which each have one velocity. Seen from one fleet, a part of another sweeps out a ray,
//! and the fleet's own parts stand still. They are put in a tree of bounding boxes, whose axes are
//! across and along that ray, and the tree is asked what the ray meets.

use super::cells::CELL_COST;
use super::orbit::{Orbits, Part, Velocity};
use crate::cells::Region;
use crate::error::Result;
use crate::sys::memory::{collect, extend, push};
use crate::sys::pace::Spend;
use core::ops::{ControlFlow, Range};

/// How near two cells must be, in rows and in columns, to have a neighbour in common.
pub const NEAR: i64 = 2;

/// So many parts are compared sooner than they are put in trees. Tests must reach both ways.
const FEW: usize = if cfg!(test) { 8 } else { 256 };
/// The most boxes in a leaf of a [`BoxTree`].
const LEAF: usize = 8;

/// A part, by its index, and the times at which it may be near another.
pub struct Neighbour {
    pub index: usize,
    pub when: Range<i128>,
}

/// Is given a part's index and its neighbours, and says whether to go on.
pub type Visitor<'a> = &'a mut dyn FnMut(usize, &[Neighbour], Spend) -> Result<ControlFlow<()>>;

/// Visits each part that has neighbours at some of the `times`.
pub fn for_neighbours(
    orbits: &Orbits,
    parts: &[Part],
    times: Range<i128>,
    spend: Spend,
    visit: Visitor,
) -> Result {
    if parts.len() <= FEW {
        return for_few_neighbours(orbits, parts, times, spend, visit);
    }
    orbits.afford(parts.len() * 2 * size_of::<(Bounds, usize)>())?;
    let track = |index: usize| Track::of(orbits, parts[index]);
    let velocity = |&index: &usize| orbits[parts[index]].velocity;
    let (mut order, mut neighbours) = (collect(0..parts.len())?, Vec::new());
    order.sort_unstable_by_key(|index| (velocity(index), *index));
    let fleets = order.chunk_by(|a, b| velocity(a) == velocity(b));
    for fleet in fleets.clone() {
        let mut trees = Vec::new();
        for other in fleets.clone() {
            let course = Course::new(velocity(&fleet[0]), velocity(&other[0]));
            let boxes = other.iter().map(|&index| (course.of(track(index).hull), index));
            push(&mut trees, (BoxTree::new(collect(boxes)?, course.is_still(), spend)?, course))?;
        }
        for &index in fleet {
            neighbours.clear();
            for (tree, course) in &trees {
                let ray = course.swept(track(index).hull, times.start);
                tree.search(1, 0..tree.boxes.len(), &ray, &mut |other| {
                    let when = track(index).when_near(&track(other), &times);
                    match other == index || when.is_empty() {
                        true => Ok(()),
                        false => push(&mut neighbours, Neighbour { index: other, when }),
                    }
                })?;
            }
            spend(CELL_COST * (4 * trees.len() + neighbours.len()) as u64)?;
            if !neighbours.is_empty() && visit(index, &neighbours, spend)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The same, by comparing every pair that does not keep pace, and every one that shares a row.
fn for_few_neighbours(
    orbits: &Orbits,
    parts: &[Part],
    times: Range<i128>,
    spend: Spend,
    visit: Visitor,
) -> Result {
    if parts.len() < 2 {
        return Ok(());
    }
    let mut tracks = collect(parts.iter().map(|&part| Track::of(orbits, part)).zip(0..))?;
    tracks.sort_unstable_by_key(|(track, _)| (track.velocity, track.hull.row));
    let (mut pairs, mut rest) = (Vec::new(), &tracks[..]);
    for fleet in tracks.chunk_by(|a, b| a.0.velocity == b.0.velocity) {
        rest = &rest[fleet.len()..];
        for (at, &(track, index)) in fleet.iter().enumerate() {
            let level =
                fleet[at + 1..].iter().take_while(|other| other.0.hull.row < track.hull.rows().end);
            for &(ref other_track, other) in level.chain(rest) {
                let when = track.when_near(other_track, &times);
                if !when.is_empty() {
                    extend(
                        &mut pairs,
                        [(index, other, when.clone()), (other, index, when)].into_iter(),
                    )?;
                }
            }
        }
    }
    pairs.sort_unstable_by_key(|pair| (pair.0, pair.1));
    for pairs in pairs.chunk_by(|a, b| a.0 == b.0) {
        let neighbours = pairs.iter().map(|pair| Neighbour { index: pair.1, when: pair.2.clone() });
        if visit(pairs[0].0, &collect(neighbours)?, spend)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Where something may have cells at any time: in a box that moves smoothly.
#[derive(Clone, Copy)]
pub struct Track {
    /// The box at time 0, with a margin, so that two things can be near only if theirs overlap.
    hull: Region,
    velocity: Velocity,
}

impl Track {
    pub fn of(orbits: &Orbits, part: Part) -> Self {
        Self { velocity: orbits[part].velocity, ..Self::still(orbits[part].hull.moved(part.place)) }
    }

    pub fn still(cells: Region) -> Self {
        Self { hull: cells.grown(NEAR / 2), velocity: Velocity::ZERO }
    }

    /// The same, with its time counted from so many `generations` later. It may be a cell larger.
    pub fn after(self, generations: i64) -> Self {
        let Velocity { motion: (down, right), generations: period } = self.velocity;
        let moved = |rounding: i64| {
            let along = |motion: i64| (motion * generations + rounding).div_euclid(period as i64);
            self.hull.moved((along(down), along(right)))
        };
        Self { hull: moved(0).union(moved(period as i64 - 1)), ..self }
    }

    /// Those of some `times` at which it is near the `other`.
    #[inline(always)]
    pub fn when_near(&self, other: &Self, times: &Range<i128>) -> Range<i128> {
        match self.velocity == other.velocity {
            true if self.hull.meets(other.hull) => times.clone(),
            true => 0..0,
            false if times.start >= 0 && self.is_leaving(other) => 0..0,
            false => self.when_passing(other, times),
        }
    }

    /// Whether it is clear of the `other` at time 0, on one axis, and comes no nearer on that.
    #[inline(always)]
    fn is_leaving(&self, other: &Self) -> bool {
        let [down, right] = Course::new(self.velocity, other.velocity).motion;
        let is_leaving = |speed: i64, a: Range<i64>, b: Range<i64>| {
            (speed >= 0) & (a.start >= b.end) | (speed <= 0) & (a.end <= b.start)
        };
        let (a, b) = (self.hull, other.hull);
        is_leaving(down, a.rows(), b.rows()) | is_leaving(right, a.columns(), b.columns())
    }

    fn when_passing(&self, other: &Self, times: &Range<i128>) -> Range<i128> {
        let (a, b, course) = (self.hull, other.hull, Course::new(self.velocity, other.velocity));
        let mut when = times.clone();
        let axes = [(a.rows(), b.rows()), (a.columns(), b.columns())];
        for ((a, b), speed) in axes.into_iter().zip(course.motion) {
            // They overlap while `speed` times the time lies strictly between these.
            let [low, high] = [b.start - a.end, b.end - a.start]
                .map(|distance| i128::from(distance) * i128::from(course.generations));
            let (low, high) = if speed < 0 { (-high, -low) } else { (low, high) };
            when = match i128::from(speed.abs()) {
                0 if low < 0 && 0 < high => when,
                0 => return 0..0,
                speed => {
                    when.start.max(low.div_euclid(speed) + 1)
                        ..when.end.min(-(-high).div_euclid(speed))
                }
            };
        }
        when
    }
}

/// How one fleet moves as another sees it: so many rows and columns in so many generations. An orbit's
/// period is at most 2^24, so these fit.
struct Course {
    motion: [i64; 2],
    generations: i64,
}

/// The least and the greatest coordinate on each of two axes.
type Bounds = [[i128; 2]; 2];

impl Course {
    #[inline]
    fn new(mover: Velocity, observer: Velocity) -> Self {
        let [mine, theirs] = [mover, observer].map(|velocity| velocity.generations as i64);
        let along = |a: i64, b: i64| a * theirs - b * mine;
        let motion =
            [along(mover.motion.0, observer.motion.0), along(mover.motion.1, observer.motion.1)];
        Self { motion, generations: mine * theirs }
    }

    fn is_still(&self) -> bool {
        self.motion == [0, 0]
    }

    /// The bounds of a `hull` across the course, which stay as it moves, and along it, which grow.
    fn of(&self, hull: Region) -> Bounds {
        let [down, right] = if self.is_still() { [0, 1] } else { self.motion.map(i128::from) };
        let axes = [[right, -down], [down.signum(), right.signum()]];
        axes.map(|[per_row, per_column]| {
            let ends = |range: Range<i64>, factor: i128| {
                let (a, b) = (i128::from(range.start) * factor, i128::from(range.end) * factor);
                [a.min(b), a.max(b)]
            };
            let (rows, columns) = (ends(hull.rows(), per_row), ends(hull.columns(), per_column));
            [rows[0] + columns[0], rows[1] + columns[1]]
        })
    }

    /// The bounds of all that a moving `hull` passes over, from some `time` on.
    fn swept(&self, hull: Region, time: i128) -> Bounds {
        let [across, along] = self.of(hull);
        if self.is_still() {
            return [across, along];
        }
        let gone = (time * i128::from(self.motion[0].abs() + self.motion[1].abs()))
            .div_euclid(self.generations.into());
        [across, [along[0] + gone, i128::MAX]]
    }
}

/// A bounding volume hierarchy. Node 1 has all the boxes, and node `k`'s halves are `2k` and `2k + 1`.
struct BoxTree {
    boxes: Vec<(Bounds, usize)>,
    nodes: Vec<Bounds>,
}

impl BoxTree {
    /// Unless it `is_still`, it will be searched by rays, and so is only ever cut along them.
    fn new(boxes: Vec<(Bounds, usize)>, is_still: bool, spend: Spend) -> Result<Self> {
        let nodes = 2 * boxes.len().div_ceil(LEAF).next_power_of_two();
        let mut tree = Self { boxes, nodes: collect((0..nodes).map(|_| Bounds::default()))? };
        tree.build(1, 0..tree.boxes.len(), is_still, spend).map(|()| tree)
    }

    fn build(&mut self, node: usize, range: Range<usize>, is_still: bool, spend: Spend) -> Result {
        let boxes = &mut self.boxes[range.clone()];
        let all = boxes.iter().fold(boxes[0].0, |all, (one, _)| {
            [0, 1].map(|axis| [all[axis][0].min(one[axis][0]), all[axis][1].max(one[axis][1])])
        });
        self.nodes[node] = all;
        spend(16 * boxes.len() as u64)?;
        if boxes.len() > LEAF {
            let axis = usize::from(is_still && all[1][1] - all[1][0] > all[0][1] - all[0][0]);
            boxes.select_nth_unstable_by_key(boxes.len() / 2, |(bounds, _)| bounds[axis][0]);
            let middle = range.start + range.len() / 2;
            self.build(2 * node, range.start..middle, is_still, spend)?;
            self.build(2 * node + 1, middle..range.end, is_still, spend)?;
        }
        Ok(())
    }

    /// Visits the index of each box of a `node` that meets `wanted`.
    fn search(
        &self,
        node: usize,
        range: Range<usize>,
        wanted: &Bounds,
        visit: &mut impl FnMut(usize) -> Result,
    ) -> Result {
        let meets =
            |bounds: &Bounds| bounds.iter().zip(wanted).all(|(a, b)| a[0] <= b[1] && b[0] <= a[1]);
        if !meets(&self.nodes[node]) {
            return Ok(());
        }
        if range.len() <= LEAF {
            let mut found = self.boxes[range].iter().filter(|(bounds, _)| meets(bounds));
            return found.try_for_each(|&(_, index)| visit(index));
        }
        let middle = range.start + range.len() / 2;
        self.search(2 * node, range.start..middle, wanted, visit)?;
        self.search(2 * node + 1, middle..range.end, wanted, visit)
    }
}
