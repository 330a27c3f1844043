//! Rules: what they say, how they are spelled, and the stencils that compute them.
//!
//! A cell's surroundings are numbered by reading them as nine bits, the first being the highest:
//!
//! ```text
//!     NW  N  NE        256  128  64
//!      W  C  E          32   16   8
//!     SW  S  SE          4    2   1
//! ```
//!
//! Every rule gives an outcome, alive or dead, for each of those 512 numbers. Under a Generations
//! rule, a cell that does not survive then passes through further states before it is dead.

mod hensel;
mod names;
mod parse;
mod spell;
pub(crate) mod stencil;

pub(crate) use names::is_spelled;

use crate::cells::Orientation;

/// The cell itself, among its surroundings.
pub(crate) const CENTRE: usize = 16;
/// A cell and all eight neighbours.
const ALL: usize = 511;

/// A rule of any family in `docs/formats.md`. The default is Conway's, B3/S23.
///
/// ```
/// let rule: life::Rule = "Star Wars".parse()?;
/// assert_eq!((rule.to_string().as_str(), rule.states()), ("345/2/4", 4));
/// # Ok::<(), life::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub(crate) outcomes: Outcomes,
    states: u16,
    notation: Notation,
}

/// A rule's outcomes, in the form that is quickest to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcomes {
    Counts(Counts),
    /// Outcome `k` is bit `k % 8` of byte `k / 8`.
    Table([u8; 64]),
}

/// Outcomes that depend only on how many neighbours are alive: bit `k` is that for `k` of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub neighbours: Neighbours,
    pub birth: u16,
    pub survival: u16,
}

/// The neighbours that matter. Each value has their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub(crate) enum Neighbours {
    Moore = 0b111_101_111,
    Hexagonal = 0b110_101_011,
    VonNeumann = 0b010_101_010,
}

/// How a rule is spelled back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Notation {
    neighbours: Neighbours,
    is_map: bool,
    /// Whether it has a count of states, which may be 2.
    is_generations: bool,
}

impl Neighbours {
    const fn count(self, surroundings: usize) -> u32 {
        (surroundings & self as usize).count_ones()
    }
}

impl Counts {
    pub const LIFE: Self = Self { neighbours: Neighbours::Moore, birth: 0b1000, survival: 0b1100 };

    const fn next(self, surroundings: usize) -> bool {
        let list = if surroundings & CENTRE == 0 { self.birth } else { self.survival };
        list >> self.neighbours.count(surroundings) & 1 == 1
    }
}

impl Outcomes {
    fn from_fn(next: &dyn Fn(usize) -> bool) -> Self {
        let byte = |byte| (0..8).map(|bit| u8::from(next(8 * byte + bit)) << bit).sum();
        let table = Self::Table(core::array::from_fn(byte));
        let as_counts = |neighbours: Neighbours| {
            let list = |centre: usize| {
                let alive = (0..=ALL).filter(|&at| at & CENTRE == centre && table.next(at));
                alive.fold(0, |list, at| list | 1 << neighbours.count(at))
            };
            let counts = Counts { neighbours, birth: list(0), survival: list(CENTRE) };
            (0..=ALL).all(|at| counts.next(at) == table.next(at)).then_some(Self::Counts(counts))
        };
        let kinds = [Neighbours::Moore, Neighbours::Hexagonal, Neighbours::VonNeumann];
        kinds.into_iter().find_map(as_counts).unwrap_or(table)
    }

    fn next(&self, surroundings: usize) -> bool {
        match self {
            Self::Counts(counts) => counts.next(surroundings),
            Self::Table(table) => table[surroundings / 8] >> (surroundings % 8) & 1 == 1,
        }
    }
}

impl Rule {
    /// Conway's Game of Life.
    pub const LIFE: Self = Self {
        outcomes: Outcomes::Counts(Counts::LIFE),
        states: 2,
        notation: Notation { neighbours: Neighbours::Moore, is_map: false, is_generations: false },
    };

    /// How many states a cell has, the dead one included: 2, or up to 256 under Generations.
    pub fn states(&self) -> usize {
        self.states.into()
    }

    /// Whether a dead or live cell with these surroundings is alive next.
    pub(crate) fn next(&self, surroundings: usize) -> bool {
        self.outcomes.next(surroundings)
    }

    /// [`Self::next`] for every surroundings.
    pub(crate) fn table(&self) -> [bool; ALL + 1] {
        const LIFE: [bool; ALL + 1] = {
            let (mut table, mut at) = ([false; ALL + 1], 0);
            while at <= ALL {
                (table[at], at) = (Counts::LIFE.next(at), at + 1);
            }
            table
        };
        if self.is_life() { LIFE } else { core::array::from_fn(|at| self.next(at)) }
    }

    /// The bits of the neighbours that the rule is spelled with.
    pub(crate) fn neighbours(&self) -> usize {
        self.notation.neighbours as usize
    }

    /// Whether it is spelled with a count of states, even if that is 2.
    pub(crate) fn is_generations(&self) -> bool {
        self.notation.is_generations
    }

    #[inline]
    pub(crate) fn is_life(&self) -> bool {
        self.states == 2 && matches!(self.outcomes, Outcomes::Counts(Counts::LIFE))
    }

    /// Whether both give every pattern the same future, however they are spelled.
    pub(crate) fn acts_like(&self, other: &Self) -> bool {
        let same_table = || (0..=ALL).all(|at| self.next(at) == other.next(at));
        self.states == other.states && (self.outcomes == other.outcomes || same_table())
    }

    /// Whether cells are born out of nothing (B0), so that empty space is not still.
    pub(crate) fn fills_space(&self) -> bool {
        self.next(0)
    }

    /// The rule that a board follows once it has been turned or mirrored by `orientation`.
    pub(crate) fn oriented(&self, orientation: Orientation) -> Self {
        if matches!(self.outcomes, Outcomes::Counts(Counts { neighbours: Neighbours::Moore, .. })) {
            return *self;
        }
        // Where each of the nine cells goes.
        let bits: [i64; 9] = core::array::from_fn(|bit| {
            let (row, column) = orientation.place((bit as i64 / 3, bit as i64 % 3), (3, 3));
            3 * row + column
        });
        let before = |after: usize| (0..9).map(|bit| (after >> bits[bit] & 1) << bit).sum();
        Self { outcomes: Outcomes::from_fn(&|after| self.next(before(after))), ..*self }
    }

    /// Whether endless empty space is alive at `generation`. Files and open grids hold each cell's
    /// difference from that background, as Golly's do.
    pub(crate) fn background(&self, generation: u64) -> bool {
        self.fills_space() && (self.next(ALL) || generation % 2 == 1)
    }

    /// The rule that those differences follow from `generation` to the next. It is never B0.
    pub(crate) fn against_background(&self, generation: u64) -> Self {
        if !self.fills_space() {
            return *self;
        }
        let (now, next) = (self.background(generation), self.background(generation ^ 1));
        let outcomes = Outcomes::from_fn(&|at| self.next(if now { ALL ^ at } else { at }) != next);
        Self { outcomes, ..*self }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

/// What lies beyond a board's first and last rows and columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    /// Cells that are dead and stay dead, even under a B0 rule.
    #[default]
    Dead,
    /// The opposite edge.
    Torus,
    /// An endless plane. Only a [`Grid`](crate::Grid) can be open.
    Open,
}

impl Edges {
    pub(crate) const ALL: [Self; 3] = [Self::Dead, Self::Torus, Self::Open];

    pub(crate) fn name(self) -> &'static str {
        ["dead", "torus", "open"][self as usize]
    }
}

/// How a board is run. The default is B3/S23 with dead edges, on as many threads as pay off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The rule.
    pub rule: Rule,
    /// The edges.
    pub edges: Edges,
    /// The most threads to use, the caller's included. 0 is no limit.
    pub threads: usize,
}

impl Options {
    pub(crate) const DEFAULT: Self = Self { rule: Rule::LIFE, edges: Edges::Dead, threads: 0 };

    #[inline]
    pub(crate) fn wraps(&self) -> bool {
        self.edges == Edges::Torus
    }
}
