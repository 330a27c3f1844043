//! Which parts ever come near each other, and when, as far as their hulls can tell.
//!
//! Comparing every pair would take the square of their number. So the parts are sorted into
//! *fleets*, which each have one velocity. Seen from one fleet, a part of another sweeps out a ray,
//! and the fleet's own parts stand still. They are put in a tree of bounding boxes, whose axes are
//! across and along that ray, and the tree is asked what the ray meets.

use super::cells::CELL_COST;
use super::orbit::{Orbits, Part, Velocity};
use crate::cells::Region;
use crate::error::Result;
use crate::sys::memory::{collect, push};
use crate::sys::pace::Spend;
use core::ops::{ControlFlow, Range};

/// How near two cells must be, in rows and in columns, to have a neighbour in common.
pub const NEAR: i64 = 2;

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
    orbits.afford(parts.len() * 2 * size_of::<(Bounds, usize)>())?;
    let velocity = |&index: &usize| orbits[parts[index]].velocity;
    let (mut order, mut neighbours) = (collect(0..parts.len())?, Vec::new());
    order.sort_unstable_by_key(|index| (velocity(index), *index));
    let fleets = order.chunk_by(|a, b| velocity(a) == velocity(b));
    for fleet in fleets.clone() {
        let mut trees = Vec::new();
        for other in fleets.clone() {
            let course = Course::new(velocity(&fleet[0]), velocity(&other[0]));
            let boxes = other.iter().map(|&index| (course.of(hull(orbits, parts[index])), index));
            push(&mut trees, (BoxTree::new(collect(boxes)?, course.is_still(), spend)?, course))?;
        }
        for &index in fleet {
            neighbours.clear();
            for (tree, course) in &trees {
                let ray = course.swept(hull(orbits, parts[index]), times.start);
                tree.search(1, 0..tree.boxes.len(), &ray, &mut |other| {
                    let near = when_near(orbits, parts[index], parts[other]);
                    let when = near.start.max(times.start)..near.end.min(times.end);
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

/// A part's hull at time 0, with a margin, so that two parts can be near only if these overlap.
fn hull(orbits: &Orbits, part: Part) -> Region {
    orbits[part].hull.moved(part.place).grown(NEAR / 2)
}

/// All the times, past and future, at which the hulls of two parts are near.
pub fn when_near(orbits: &Orbits, a: Part, b: Part) -> Range<i128> {
    let course = Course::new(orbits[a].velocity, orbits[b].velocity);
    let (a, b, mut when) = (hull(orbits, a), hull(orbits, b), i128::MIN..i128::MAX);
    let axes = [(a.rows(), b.rows()), (a.columns(), b.columns())];
    for ((a, b), speed) in axes.into_iter().zip(course.motion) {
        // They overlap while `speed` times the time lies strictly between these.
        let [low, high] = [b.start - a.end, b.end - a.start]
            .map(|distance| i128::from(distance) * course.generations);
        let (low, high) = if speed < 0 { (-high, -low) } else { (low, high) };
        when = match speed.abs() {
            0 if low < 0 && 0 < high => when,
            0 => return 0..0,
            speed => {
                when.start.max(low.div_euclid(speed) + 1)..when.end.min(-(-high).div_euclid(speed))
            }
        };
    }
    when
}

/// How one fleet moves as another sees it: so many rows and columns in so many generations.
struct Course {
    motion: [i128; 2],
    generations: i128,
}

/// The least and the greatest coordinate on each of two axes.
type Bounds = [[i128; 2]; 2];

impl Course {
    fn new(mover: Velocity, observer: Velocity) -> Self {
        let [mine, theirs] = [mover, observer].map(|velocity| i128::from(velocity.generations));
        let along = |a: i64, b: i64| i128::from(a) * theirs - i128::from(b) * mine;
        let motion =
            [along(mover.motion.0, observer.motion.0), along(mover.motion.1, observer.motion.1)];
        Self { motion, generations: mine * theirs }
    }

    fn is_still(&self) -> bool {
        self.motion == [0, 0]
    }

    /// The bounds of a `hull` across the course, which stay as it moves, and along it, which grow.
    fn of(&self, hull: Region) -> Bounds {
        let [down, right] = if self.is_still() { [0, 1] } else { self.motion };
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
        let gone =
            (time * (self.motion[0].abs() + self.motion[1].abs())).div_euclid(self.generations);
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
