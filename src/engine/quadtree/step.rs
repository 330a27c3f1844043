//! Computing results, by HashLife's recursion.
//!
//! A node is 4 x 4 of its quadrants' quadrants. Each 2 x 2 of those is a *subsquare*, so there are
//! nine, and their results make a 3 x 3 square. Each 2 x 2 of that gives a result again, and those
//! four are the node's own:
//!
//! ```text
//!     . . . .
//!     . . . .      nine      a b c      four      . .
//!     . . . .   --------->   d e f   --------->   . .
//!     . . . .                g h i
//! ```
//!
//! Each of the two stages takes up to half of the node's generations. If fewer than half are wanted,
//! the first takes none. So at each level, a step of any length needs only the full result and one
//! other, and both are kept in the node.
//!
//! The recursion takes a whole batch of nodes through each stage together. Their look-ups then wait
//! for memory at the same time, and the base case has a window for every lane. Its lists of squares
//! lie on `Quadtree::stack`: a function is given a range of that, and pushes its answer.

use super::Quadtree;
use super::collect::HIT;
use super::pool::{Full, pair};
use super::store::{BLOCK_LEVEL, EMPTY, Id, LEAF, Node, Quadrants, Store, UNKNOWN};
use super::window::{MIDDLES, MOST_GENERATIONS};
use crate::cells::set_bits;
use core::hint::select_unpredictable;
use core::ops::Range;

/// The most nodes in a batch.
pub const LARGEST_BATCH: usize = 128;
/// The rows of a window that the average generation computes.
pub const WINDOW_ROWS: u64 = 48;
/// In word steps: what it costs to find the subsquares of a node.
const NODE_COST: u64 = 400;
/// In place of a result that is on a list to be computed. No square has this id.
const PENDING: Id = LEAF;
/// The tag of a full step.
const FULL: u32 = 0;

/// Why a step gave up. It can be started again, and loses next to nothing.
#[derive(Debug)]
pub enum Stop {
    Full,
    /// The caller is due a pause, or the step is taking too long.
    Paused,
}

impl From<Full> for Stop {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// The generations of a full result.
#[inline(always)]
pub fn full_step(level: u32) -> u64 {
    1 << (level - 2)
}

/// Which square of a node, half as wide, is its result.
///
/// A step of up to 16 generations takes the one that is 16 cells in from a corner. That is made of
/// the same results of just four subsquares. The middle would need all nine, and leaves cut in half
/// besides, which would be most of the cost of so short a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Middle,
    NorthWest,
    SouthEast,
}

/// What is wanted of nodes of some level: at most a full step of generations.
#[derive(Clone, Copy)]
pub struct Step {
    pub level: u32,
    pub generations: u64,
    pub anchor: Anchor,
}

impl Step {
    /// So many `generations` of the subsquares. For a window, all three squares are the same.
    #[inline(always)]
    fn of_subsquares(self, generations: u64) -> Self {
        let anchor = if self.level - 1 == BLOCK_LEVEL { Anchor::Middle } else { self.anchor };
        Self { level: self.level - 1, generations, anchor }
    }
}

impl Node {
    /// Where the result of the step of this `tag` goes.
    #[inline(always)]
    fn result(&mut self, tag: u32) -> &mut Id {
        if tag == FULL { &mut self.full } else { &mut self.partial }
    }

    /// That result, or [`UNKNOWN`]. The empty node's are all zeroes, and so empty too.
    #[inline(always)]
    fn cached(&self, tag: u32, id: Id) -> Id {
        match tag {
            FULL => self.full,
            _ => select_unpredictable((self.tag == tag) | (id == EMPTY), self.partial, UNKNOWN),
        }
    }

    /// Marks a result that is not known as [`PENDING`], and says whether it was not so already.
    #[inline(always)]
    fn mark_pending(&mut self, tag: u32) -> bool {
        if tag != FULL {
            self.tag = tag;
        }
        core::mem::replace(self.result(tag), PENDING) != PENDING
    }
}

impl Quadtree {
    /// The result of one node.
    pub(super) fn result(&mut self, id: Id, step: Step) -> Result<Id, Stop> {
        self.stack.clear();
        push(&mut self.stack, 1)?.1[0] = id;
        let results = self.results(0..1, step)?;
        let result = self.stack[results.start];
        self.stack.clear();
        Ok(result)
    }

    /// The tag by which a node knows which step its partial result is of. A short step's is made of
    /// its length. Any longer one that is not full has the tag of the whole step that it is part of.
    #[inline(always)]
    fn tag(&self, Step { level, generations, anchor }: Step) -> u32 {
        match u32::from(self.from_odd) << 2 | anchor as u32 {
            0 if generations == full_step(level) => FULL,
            flags if generations < 1 << 27 => (generations as u32 + 1) << 3 | flags,
            _ => self.long_step.1,
        }
    }

    #[inline(always)]
    fn spend(&mut self, word_steps: u64, is_overhead: bool) {
        self.pace.spend(word_steps);
        self.stride.spend(word_steps, is_overhead);
    }

    /// Pushes the result of each of some `nodes`.
    #[inline(never)]
    fn results(&mut self, nodes: Range<usize>, step: Step) -> Result<Range<usize>, Stop> {
        let (tag, top) = (self.tag(step), self.stack.len());
        let (below, results) = push(&mut self.stack, nodes.len())?;
        // A bit for each result that is not known. That saves a branch that could not be predicted.
        let mut unknown = [0; 9 * LARGEST_BATCH / 64];
        let unknown = &mut unknown[..nodes.len().div_ceil(64)];
        let (all, ids) = (&*self.store.nodes.items, below[nodes.clone()].chunks(64));
        for (word, (ids, results)) in unknown.iter_mut().zip(ids.zip(results.chunks_mut(64))) {
            let mut bits = 0;
            for (&id, result) in ids.iter().zip(results).rev() {
                *result = all[id as usize].cached(tag, id);
                bits = 2 * bits + u64::from(*result == UNKNOWN);
            }
            *word = bits;
        }
        if !self.hits.is_empty() {
            self.note_hits(nodes.clone(), top);
        }

        let results = top..self.stack.len();
        self.stack.try_reserve(nodes.len()).map_err(|_| Full)?;
        for (word, &bits) in unknown.iter().enumerate() {
            for bit in set_bits(bits) {
                let id = self.stack[nodes.start + 64 * word + bit];
                if self.store.nodes.items[id as usize].mark_pending(tag) {
                    self.stack.push(id);
                }
            }
        }
        self.compute_all(results.end..self.stack.len(), step, tag)?;
        self.stack.truncate(results.end);
        for (word, &bits) in unknown.iter().enumerate() {
            for at in set_bits(bits).map(|bit| 64 * word + bit) {
                let id = self.stack[nodes.start + at];
                self.stack[top + at] = *self.store.nodes.items[id as usize].result(tag);
            }
        }
        Ok(results)
    }

    /// Tells the next collection which of some `nodes` had their `results` already.
    fn note_hits(&mut self, nodes: Range<usize>, results: usize) {
        for (&id, &result) in self.stack[nodes].iter().zip(&self.stack[results..]) {
            if let Some(priority) = self.hits.get_mut(id as usize) {
                *priority = u8::from(result != UNKNOWN) * HIT;
            }
        }
    }

    /// Computes and caches the results of `nodes`, which are [`PENDING`]. None stays so.
    #[inline(always)]
    fn compute_all(&mut self, mut nodes: Range<usize>, step: Step, tag: u32) -> Result<(), Stop> {
        let (top, mut outcome) = (self.stack.len(), Ok(()));
        while outcome.is_ok() && !nodes.is_empty() {
            let batch = nodes.start..nodes.end.min(nodes.start + self.batch);
            outcome = self.compute(batch.clone(), step).and_then(|results| {
                for (&id, &result) in self.stack[batch.clone()].iter().zip(&self.stack[results]) {
                    *self.store.nodes.items[id as usize].result(tag) = result;
                }
                self.stack.truncate(top);
                (nodes.start, self.capacity.stalls) = (batch.end, 0);
                // Pausing only here makes sure that each try gets further than the last.
                if self.pace.is_due() || self.stride.is_too_long() {
                    Err(Stop::Paused)
                } else {
                    Ok(())
                }
            });
        }
        for &id in &self.stack[nodes] {
            *self.store.nodes.items[id as usize].result(tag) = UNKNOWN;
        }
        outcome
    }

    /// Pushes the result of each node of a `batch`, without asking whether it is known.
    #[inline(always)]
    fn compute(&mut self, batch: Range<usize>, step: Step) -> Result<Range<usize>, Stop> {
        if step.level == BLOCK_LEVEL {
            return Ok(self.run_windows(batch, step.generations)?);
        }
        self.spend(batch.len() as u64 * NODE_COST, step.generations < full_step(step.level));
        for &id in &self.stack[batch.clone()] {
            self.store.quadrants(id).iter().for_each(|&id| self.store.nodes.prefetch(id));
        }
        let half = full_step(step.level - 1);
        let first = if step.generations > half { half } else { 0 };
        let four = match step.anchor {
            Anchor::Middle => self.first_stage(batch, step.of_subsquares(first))?,
            Anchor::NorthWest => {
                self.subsquares(batch, [NORTH, WEST, CENTRE], |[nw, ..], [north, west, centre]| {
                    [nw, north, west, centre]
                })?
            }
            Anchor::SouthEast => {
                self.subsquares(batch, [CENTRE, EAST, SOUTH], |[.., se], [centre, east, south]| {
                    [centre, east, south, se]
                })?
            }
        };
        let results = self.results(four, step.of_subsquares(step.generations - first))?;
        Ok(self.join(results, |_, &quadrants| [quadrants])?)
    }

    /// Pushes the four subsquares of the second stage for each node of a `batch`.
    #[inline(always)]
    fn first_stage(&mut self, batch: Range<usize>, step: Step) -> Result<Range<usize>, Stop> {
        let nine = self.subsquares(
            batch,
            [NORTH, WEST, CENTRE, EAST, SOUTH],
            |[nw, ne, sw, se], [n, w, centre, e, s]| [nw, n, ne, w, centre, e, sw, s, se],
        )?;
        // The result after no generations is cheap, so it does not take the place of another.
        let results = match step {
            Step { generations: 1.., .. } => self.results(nine, step)?,
            Step { level: BLOCK_LEVEL, .. } => self.run_windows(nine, 0)?,
            _ => self.join(nine, |store, &[id]| store.subsquares(id, [CENTRE]))?,
        };
        Ok(self.join(results, |_, &[a, b, c, d, e, f, g, h, i]| {
            [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
        })?)
    }

    /// Pushes some subsquares of each node of a `batch`. Those that are not its quadrants are
    /// `made`, and then all are put in `order`.
    #[inline(always)]
    fn subsquares<const MADE: usize, const ALL: usize>(
        &mut self,
        batch: Range<usize>,
        made: [[usize; 2]; MADE],
        order: impl Fn(Quadrants, [Id; MADE]) -> [Id; ALL],
    ) -> Result<Range<usize>, Full> {
        let made = self.join(
            batch.clone(),
            #[inline(always)]
            |store, &[id]| store.subsquares(id, made),
        )?;
        let (below, subsquares) = push(&mut self.stack, ALL * batch.len())?;
        let nodes = below[batch].iter().zip(below[made.clone()].as_chunks().0);
        for (subsquares, (&id, &made)) in subsquares.as_chunks_mut().0.iter_mut().zip(nodes) {
            *subsquares = order(self.store.quadrants(id), made);
        }
        Ok(made.end..self.stack.len())
    }

    /// Pushes the nodes that have the `quadrants` of each few of some `squares`.
    #[inline(always)]
    fn join<const FEW: usize, const NODES: usize>(
        &mut self,
        squares: Range<usize>,
        quadrants: impl Fn(&Store, &[Id; FEW]) -> [Quadrants; NODES],
    ) -> Result<Range<usize>, Full> {
        let (top, count) = (self.stack.len(), squares.len() / FEW * NODES);
        if self.keys.len() < count {
            let more = count - self.keys.len();
            push(&mut self.keys, more)?;
        }
        let (below, nodes) = push(&mut self.stack, count)?;
        let keys = &mut self.keys[..count];
        for (keys, few) in keys.as_chunks_mut().0.iter_mut().zip(below[squares].as_chunks().0) {
            *keys = quadrants(&self.store, few);
        }
        self.store.nodes.intern_all(keys, nodes).inspect_err(|_| nodes.fill(EMPTY))?;
        Ok(top..top + count)
    }

    /// The base case: pushes the middle of each of some `nodes` of four leaves.
    #[inline(never)]
    fn run_windows(&mut self, nodes: Range<usize>, generations: u64) -> Result<Range<usize>, Full> {
        debug_assert!(generations <= MOST_GENERATIONS as u64);
        self.spend(nodes.len() as u64 * (self.window_cost * generations + 2 * WINDOW_ROWS), false);
        self.capacity.windows += nodes.len();
        let top = self.stack.len();
        let (below, leaves) = push(&mut self.stack, nodes.len())?;
        for (nodes, leaves) in below[nodes].chunks(MIDDLES).zip(leaves.chunks_mut(MIDDLES)) {
            let middles = self.windows.run(&self.store, nodes, generations as usize, self.from_odd);
            self.store.leaves.intern_all(middles, leaves).inspect_err(|_| leaves.fill(EMPTY))?;
        }
        Ok(top..self.stack.len())
    }
}

/// The row and column, among a node's 4 x 4, at which the subsquares start that are not its quadrants.
const NORTH: [usize; 2] = [0, 1];
const WEST: [usize; 2] = [1, 0];
const CENTRE: [usize; 2] = [1, 1];
const EAST: [usize; 2] = [1, 2];
const SOUTH: [usize; 2] = [2, 1];

impl Store {
    /// The quadrants of the subsquares of a node that start at some `places`.
    #[inline(always)]
    fn subsquares<const N: usize>(&self, id: Id, places: [[usize; 2]; N]) -> [Quadrants; N] {
        let [nw, ne, sw, se] = self.quadrants(id);
        let all = [self.quadrants(nw), self.quadrants(ne), self.quadrants(sw), self.quadrants(se)];
        let mut subsquares = [[EMPTY; 4]; N];
        for (subsquare, [top, left]) in subsquares.iter_mut().zip(places) {
            for half in 0..2 {
                let row = top + half;
                let [west, east] =
                    [pair(&all[row / 2 * 2], row % 2), pair(&all[row / 2 * 2 + 1], row % 2)];
                let both = (u128::from(east) << 64 | u128::from(west)) >> (32 * left);
                (subsquare[2 * half], subsquare[2 * half + 1]) = (both as Id, (both >> 32) as Id);
            }
        }
        subsquares
    }
}

/// Adds `more` empty items to a list, and returns those that were there and the new ones.
#[inline(always)]
fn push<T: Copy + Default>(list: &mut Vec<T>, more: usize) -> Result<(&[T], &mut [T]), Full> {
    let length = list.len();
    list.try_reserve(more).map_err(|_| Full)?;
    list.resize(length + more, T::default());
    let (old, new) = list.split_at_mut(length);
    Ok((old, new))
}
