//! Cutting a group into the smallest objects that evolve alone as they do together.
//!
//! Every cell of every phase starts as a part of its own, joined only to its live neighbours. Then
//! each place that has cells of several parts around it is looked at. Its next state must be
//! explained by one of those parts alone, with the others giving nothing. Where it is not, parts
//! are joined. So a pulsar's quarters are one object, and two blocks side by side stay two.

use super::kind::{CELL_COST, Kind, LiveCell, cost};
use crate::cells::set_bits;
use crate::error::Result;
use crate::rule::{CENTRE, Rule};
use crate::sys::memory::{collect, push, reserve};
use crate::sys::pace::Spend;

/// A place and a phase: the live cells among its nine, by their bits, and the cell that it is next.
#[derive(Clone, Copy)]
struct Surroundings {
    cells: [Option<u32>; 9],
    next: Option<u32>,
    is_odd: bool,
}

struct Parts {
    /// For each cell, one of the same part that is nearer to the cell that stands for it.
    links: Vec<u32>,
    /// The rule from an even generation and from an odd one, against the background.
    rules: [Rule; 2],
}

/// About the most bytes that [`split`] takes: for each cell of a phase its nine places, and for each of
/// all the phases a place that is undecided.
pub fn bytes(kind: &Kind) -> usize {
    let cells = kind.phases.iter().map(Vec::len);
    cells.clone().max().unwrap_or(0) * 9 * 32 + cells.sum::<usize>() * 2 * size_of::<Surroundings>()
}

/// The first phase of each of the objects that a `kind` is made of. All its phases must be there.
pub fn split(kind: &Kind, rule: &Rule, spend: Spend) -> Result<Vec<Vec<LiveCell>>> {
    let total = kind.phases.iter().map(Vec::len).sum::<usize>() as u32;
    let rules = [0, 1].map(|generation| rule.against_background(generation));
    let mut parts = Parts { links: collect(0..total)?, rules };
    let (mut undecided, mut touches, mut first) = (Vec::new(), Vec::new(), 0);
    for (phase, cells) in kind.phases.iter().enumerate() {
        // The phase after the last is the first again, further on.
        let (next, next_first, (down, right)) = match kind.phases.get(phase + 1) {
            Some(next) => (next, first + cells.len() as u32, (0, 0)),
            None => (&kind.phases[0], 0, kind.motion),
        };
        touches.clear();
        reserve(&mut touches, 9 * cells.len())?;
        for (cell, &(row, column, _)) in (first..).zip(cells) {
            touches.extend(
                (0..9).map(|bit| ((row + bit / 3 - 1, column + bit % 3 - 1), bit as usize, cell)),
            );
        }
        touches.sort_unstable();
        spend(9 * cost(cells))?;
        for touches in touches.chunk_by(|a, b| a.0 == b.0) {
            spend(CELL_COST)?;
            let ((row, column), ..) = touches[0];
            let found = next.binary_search(&(row - down, column - right, 1)).ok();
            let is_odd = kind.starts_odd ^ (phase % 2 == 1);
            let mut place = Surroundings {
                cells: [None; 9],
                next: found.map(|at| next_first + at as u32),
                is_odd,
            };
            touches.iter().for_each(|&(_, bit, cell)| place.cells[bit] = Some(cell));
            if let Some(centre) = place.cells[CENTRE.ilog2() as usize] {
                let neighbours =
                    touches.iter().filter(|touch| rule.neighbours() >> touch.1 & 1 == 1);
                neighbours.for_each(|touch| _ = parts.join(centre, touch.2));
            }
            if parts.among(&place).1 == 1 {
                parts.explain(&place, 1);
            } else {
                push(&mut undecided, place)?;
            }
        }
        first += cells.len() as u32;
    }
    // Two parts that need each other leave no choice, so those are all joined before any of three.
    loop {
        while undecided.iter().fold(false, |joined, place| parts.explain(place, 2) | joined) {
            spend(undecided.len() as u64 * CELL_COST)?;
        }
        spend(undecided.len() as u64 * CELL_COST)?;
        if !undecided.iter().any(|place| parts.explain(place, 9)) {
            break;
        }
    }

    let mut cells =
        collect((0..).zip(&kind.phases[0]).map(|(index, &cell)| (parts.find(index), cell)))?;
    cells.sort_unstable();
    let mut objects = Vec::new();
    for object in cells.chunk_by(|a, b| a.0 == b.0) {
        push(&mut objects, collect(object.iter().map(|&(_, cell)| cell))?)?;
    }
    Ok(objects)
}

impl Parts {
    fn find(&mut self, mut cell: u32) -> u32 {
        while self.links[cell as usize] != cell {
            self.links[cell as usize] = self.links[self.links[cell as usize] as usize];
            cell = self.links[cell as usize];
        }
        cell
    }

    /// Says whether they were apart.
    fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.links[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// The parts around a place, each with the bits of its cells, and how many there are.
    fn among(&mut self, place: &Surroundings) -> ([(u32, usize); 9], usize) {
        let (mut parts, mut count) = ([(0, 0); 9], 0);
        for (bit, cell) in
            place.cells.iter().enumerate().filter_map(|(bit, cell)| Some((bit, (*cell)?)))
        {
            let part = self.find(cell);
            let at = parts[..count].iter().position(|known| known.0 == part).unwrap_or(count);
            (parts[at], count) = ((part, parts[at].1 | 1 << bit), count.max(at + 1));
        }
        (parts, count)
    }

    /// Joins what it takes to explain a place, if at `most` so many parts are around it. Says whether
    /// anything was joined.
    fn explain(&mut self, place: &Surroundings, most: usize) -> bool {
        let ((parts, count), rule) = (self.among(place), self.rules[usize::from(place.is_odd)]);
        let parts = &parts[..count];
        // Whether it is explained once the parts in the set `joined` are one.
        let is_explained = |joined: u64| {
            let is_joined = |at: &usize| joined >> at & 1 == 1;
            let together = (0..count).filter(is_joined).map(|at| parts[at].1).sum();
            let alone = (0..count).filter(|at| !is_joined(at)).map(|at| parts[at].1);
            alone.chain([together]).filter(|&cells| rule.next(cells)).count()
                == usize::from(place.next.is_some())
        };
        if count > most {
            return false;
        }
        let sets = (1..1 << count).filter(|&joined| is_explained(joined));
        let Some(joined) = sets.min_by_key(|joined: &u64| joined.count_ones()) else {
            return false;
        };
        let leader = parts[joined.trailing_zeros() as usize].0;
        if joined.count_ones() > 1 {
            set_bits(joined).for_each(|at| _ = self.join(leader, parts[at].0));
            self.explain(place, most);
            return true;
        }
        let parent = parts.iter().find(|part| rule.next(part.1));
        parent.zip(place.next).is_some_and(|(parent, next)| self.join(parent.0, next))
    }
}
