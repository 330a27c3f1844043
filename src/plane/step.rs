//! Computing results, by HashLife's recursion.
//!
//! A node is 4 x 4 of its quarters' quarters. Each 2 x 2 of those is a *part*, so there are nine,
//! and their results make a 3 x 3 square. Each 2 x 2 of that gives a result again, and those four are
//! the node's own:
//!
//! ```text
//!     . . . .
//!     . . . .   nine parts   a b c   four parts   . .
//!     . . . .   --------->   d e f   --------->   . .
//!     . . . .                g h i
//! ```
//!
//! Each of the two stages takes up to half of the node's generations. If fewer than half are wanted,
//! the first takes none. So at each level, a step of any length needs only the full result and one
//! other, and both are kept in the node.

use super::Plane;
use super::store::{EMPTY, Full, Id, LEAF_LEVEL, Quarters, UNKNOWN};
use super::window::{MIDDLES, MOST_GENERATIONS};

/// The lowest level that has a result.
pub const WINDOW_LEVEL: u32 = LEAF_LEVEL + 1;
/// In word steps: what a generation of a window costs, and finding the parts of a node.
const WINDOW_COST: u64 = 64;
const NODE_COST: u64 = 400;

/// Why a step gave up. It can be started again, and loses next to nothing.
#[derive(Debug)]
pub enum Stop {
    Full,
    /// Its allowance of work is spent.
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

/// Which way a short step moves the tree against the plane: see [`Plane::short_result`].
#[derive(Clone, Copy, PartialEq)]
pub enum Toward {
    NorthWest = 1,
    SouthEast = 2,
}

impl Plane {
    /// What a node calls a step that is not its full one. Short steps are named by their length.
    /// Any longer one takes the name of the whole step that it is part of.
    #[inline(always)]
    fn name(&self, generations: u64, toward: Option<Toward>) -> u32 {
        let flags = u32::from(self.from_odd) << 2 | toward.map_or(0, |toward| toward as u32);
        if generations < 1 << 27 { (generations as u32 + 1) << 3 | flags } else { self.long_step.1 }
    }

    /// The result of a node, if it is known.
    #[inline(always)]
    fn recall(&mut self, id: Id, level: u32, generations: u64) -> Option<Id> {
        let node = self.store.node(id);
        let known = match generations == full_step(level) && !self.from_odd {
            // The empty node's results are all zeroes, and so empty too.
            true => Some(node.full).filter(|&result| result != UNKNOWN),
            false => {
                (node.step == self.name(generations, None) || id == EMPTY).then_some(node.partial)
            }
        };
        if let Some(bits) = self.recalled.get_mut(id as usize / 32) {
            *bits |= u32::from(known.is_some()) << (id % 32);
        }
        known
    }

    #[inline(always)]
    fn remember(&mut self, id: Id, level: u32, generations: u64, result: Id) {
        let (name, is_full) =
            (self.name(generations, None), generations == full_step(level) && !self.from_odd);
        let node = &mut self.store.nodes.items[id as usize];
        match is_full {
            true => node.full = result,
            false => (node.partial, node.step) = (result, name),
        }
        self.futile = 0;
    }

    /// The middle of a node above the lowest level, half as wide, after at most a full step of
    /// `generations`.
    #[inline(always)]
    pub(super) fn result(&mut self, id: Id, level: u32, generations: u64) -> Result<Id, Stop> {
        self.recall(id, level, generations).map_or_else(|| self.compute(id, level, generations), Ok)
    }

    #[inline(never)]
    fn compute(&mut self, id: Id, level: u32, generations: u64) -> Result<Id, Stop> {
        let mut parts = [EMPTY; 13];
        let result = self.two_stages(self.store.quarters(id), level, generations, &mut parts);
        let result = result.inspect_err(|_| self.pin(&parts))?;
        self.remember(id, level, generations, result);
        Ok(result)
    }

    /// Replaces each of some `parts` with its result. That after no generations is cheap, so it does
    /// not take the place of another.
    #[inline(always)]
    fn results(&mut self, parts: &mut [Id], level: u32, generations: u64) -> Result<(), Stop> {
        if level == WINDOW_LEVEL {
            return Ok(self.run_windows(parts, generations, generations > 0)?);
        }
        for part in parts {
            *part = match generations {
                0 => {
                    let [nw, ne, sw, se] =
                        self.store.quarters(*part).map(|id| self.store.quarters(id));
                    self.store.join([nw[3], ne[2], sw[1], se[0]])?
                }
                _ => self.result(*part, level, generations)?,
            };
            self.store.expect_node(*part);
        }
        Ok(())
    }

    /// The base case. All are run before any is stored, which hides the wait for the table.
    #[inline(never)]
    fn run_windows(
        &mut self,
        parts: &mut [Id],
        generations: u64,
        remember: bool,
    ) -> Result<(), Full> {
        let (mut new, mut count) = ([(0, None); MIDDLES], 0);
        for (at, part) in parts.iter_mut().enumerate() {
            let known = self.recall(*part, WINDOW_LEVEL, generations);
            (new[count].0, count, *part) =
                (at, count + usize::from(known.is_none()), known.unwrap_or(*part));
        }
        new[..count].iter().for_each(|&(at, _)| self.store.expect_leaves(parts[at]));
        for (index, (at, hash)) in new[..count].iter_mut().enumerate() {
            let leaves = self.store.quarters(parts[*at]);
            *hash =
                self.window.run(&self.store, leaves, generations as usize, self.from_odd, index);
        }
        self.work += count as u64 * WINDOW_COST * (generations + 2);
        for (index, &(at, hash)) in new[..count].iter().enumerate() {
            let result = hash.map_or(Ok(EMPTY), |hash| {
                self.store.add_hashed_leaf(self.window.middle(index), hash)
            })?;
            if remember {
                self.remember(parts[at], WINDOW_LEVEL, generations, result);
            }
            parts[at] = result;
        }
        Ok(())
    }

    #[inline(always)]
    fn two_stages(
        &mut self,
        quarters: Quarters,
        level: u32,
        generations: u64,
        parts: &mut [Id; 13],
    ) -> Result<Id, Stop> {
        self.spend_on_node()?;
        let [nw, ne, sw, se] = quarters.map(|id| self.store.quarters(id));
        let [north, west, centre, east, south] = self.store.join_all([
            [nw[1], ne[0], nw[3], ne[2]],
            [nw[2], nw[3], sw[0], sw[1]],
            [nw[3], ne[2], sw[1], se[0]],
            [ne[2], ne[3], se[0], se[1]],
            [sw[1], se[0], sw[3], se[2]],
        ])?;
        let mut nine =
            [quarters[0], north, quarters[1], west, centre, east, quarters[2], south, quarters[3]];
        parts[..9].copy_from_slice(&nine);
        let half = full_step(level - 1);
        let first = if generations > half { half } else { 0 };
        self.results(&mut nine, level - 1, first)?;

        let [a, b, c, d, e, f, g, h, i] = nine;
        let mut four =
            self.store.join_all([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]])?;
        parts[9..].copy_from_slice(&four);
        self.results(&mut four, level - 1, generations - first)?;
        Ok(self.store.join(four)?)
    }

    /// A square of a node, half as wide, after up to 16 generations: not the middle one, but the one
    /// that is 16 cells in from the corner `toward`.
    ///
    /// That is made of the same results of just four parts. The middle would need all nine, and
    /// leaves cut in half besides, which would be most of the cost of so short a step.
    pub(super) fn short_result(
        &mut self,
        id: Id,
        level: u32,
        generations: u64,
        toward: Toward,
    ) -> Result<Id, Stop> {
        debug_assert!(generations <= MOST_GENERATIONS as u64);
        let (name, node) = (self.name(generations, Some(toward)), self.store.node(id));
        if id == EMPTY || node.step == name {
            return Ok(node.partial);
        }
        let quarters = node.quarters;
        self.spend_on_node()?;
        let [nw, ne, sw, se] = quarters.map(|id| self.store.quarters(id));
        let centre = [nw[3], ne[2], sw[1], se[0]];
        let parts = if toward == Toward::NorthWest {
            let [north, west, centre] = self.store.join_all([
                [nw[1], ne[0], nw[3], ne[2]],
                [nw[2], nw[3], sw[0], sw[1]],
                centre,
            ])?;
            [quarters[0], north, west, centre]
        } else {
            let [centre, east, south] = self.store.join_all([
                centre,
                [ne[2], ne[3], se[0], se[1]],
                [sw[1], se[0], sw[3], se[2]],
            ])?;
            [centre, east, south, quarters[3]]
        };
        let mut four = parts;
        let result = match level - 1 {
            WINDOW_LEVEL => self.run_windows(&mut four, generations, true).map_err(Stop::from),
            level => four.iter_mut().try_for_each(|part| {
                self.short_result(*part, level, generations, toward).map(|result| *part = result)
            }),
        };
        let result =
            result.and_then(|()| Ok(self.store.join(four)?)).inspect_err(|_| self.pin(&parts))?;
        let node = &mut self.store.nodes.items[id as usize];
        (node.partial, node.step, self.futile) = (result, name, 0);
        Ok(result)
    }

    #[inline(always)]
    fn spend_on_node(&mut self) -> Result<(), Stop> {
        self.work += NODE_COST;
        if self.work > self.allowance { Err(Stop::Paused) } else { Ok(()) }
    }

    /// Keeps the results of `parts` through the next collection.
    #[cold]
    fn pin(&mut self, parts: &[Id]) {
        assert!(self.pinned.capacity() - self.pinned.len() >= parts.len());
        self.pinned.extend(parts);
    }
}
