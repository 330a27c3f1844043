//! What is played: a Life-like rule, and what lies beyond the board's edges.

pub mod circuit;
mod parse;

use core::fmt;

/// A two-state rule on eight neighbours. Bit `k` of a mask stands for `k` live neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Rule {
    pub birth: u16,
    pub survival: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Edges {
    Dead,
    Torus,
}

/// A rule and its edges: all that decides a board's future. Each is four bytes, since a copy of
/// narrower fields stalls on their stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game {
    pub rule: Rule,
    pub edges: Edges,
}

impl Game {
    pub const DEFAULT: Self = Self { rule: Rule::CONWAY, edges: Edges::Dead };

    pub fn wraps(self) -> bool {
        self.edges == Edges::Torus
    }
}

impl Rule {
    pub const CONWAY: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    #[inline]
    pub fn next(self, alive: bool, neighbours: usize) -> bool {
        (if alive { self.survival } else { self.birth }) >> neighbours & 1 != 0
    }

    /// Whether cells are born out of nothing, so that empty space is not still.
    pub fn fills_space(self) -> bool {
        self.next(false, 0)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (label, alive) in [("B", false), ("/S", true)] {
            out.write_str(label)?;
            for count in (0..=8).filter(|&count| self.next(alive, count)) {
                write!(out, "{count}")?;
            }
        }
        Ok(())
    }
}
