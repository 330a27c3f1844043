//! The rules as they are stated, one cell at a time. Tests hold everything else to this.

use crate::{Options, Rule};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The next state of a cell, given whether it and each of its neighbours is alive, in reading order.
fn next(rule: &Rule, state: u8, alive: impl Iterator<Item = bool>) -> u8 {
    let lives =
        rule.next(alive.fold(0, |surroundings, alive| 2 * surroundings + usize::from(alive)));
    match state {
        0 | 1 if lives => 1,
        0 => 0,
        _ => ((usize::from(state) + 1) % rule.states()) as u8,
    }
}

/// A board.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub m: usize,
    pub n: usize,
    pub cells: Vec<u8>,
}

impl Reference {
    pub fn from_fn<T: Into<u8>>(
        m: usize,
        n: usize,
        mut state: impl FnMut(usize, usize) -> T,
    ) -> Self {
        Self { m, n, cells: (0..m * n).map(|at| state(at / n, at % n).into()).collect() }
    }

    pub fn get(&self, row: usize, column: usize) -> u8 {
        self.cells[row * self.n + column]
    }

    pub fn population(&self) -> u64 {
        self.cells.iter().filter(|&&state| state != 0).count() as u64
    }

    pub fn step(&self, options: &Options) -> Self {
        // Whether each cell is alive, with a border of what lies beyond the edges.
        let (m, n) = (self.m, self.n);
        let bordered = Self::from_fn(m + 2, n + 2, |row, column| {
            let is_seen = options.wraps() || (1..=m).contains(&row) && (1..=n).contains(&column);
            is_seen && self.get((row + m - 1) % m, (column + n - 1) % n) == 1
        });
        let nine = [0, 1, 2, n + 2, n + 3, n + 4, 2 * n + 4, 2 * n + 5, 2 * n + 6];
        Self::from_fn(m, n, |row, column| {
            let around = &bordered.cells[row * (n + 2) + column..];
            next(&options.rule, self.get(row, column), nine.iter().map(|&at| around[at] == 1))
        })
    }

    pub fn run(&self, options: &Options, generations: u64) -> Self {
        (0..generations).fold(self.clone(), |board, _| board.step(options))
    }

    /// Every board up to the first repeat, and the generation that then comes again.
    pub fn history(&self, options: &Options, limit: usize) -> Option<(Vec<Self>, usize)> {
        let (mut seen, mut boards) = (HashMap::new(), vec![self.clone()]);
        for generation in 0..limit {
            if let Some(start) = seen.insert(boards[generation].clone(), generation) {
                boards.pop();
                return Some((boards, start));
            }
            boards.push(boards[generation].step(options));
        }
        None
    }
}

/// The states of an endless plane's cells that differ from the background, by row and column.
pub type Cells = BTreeMap<(i64, i64), u8>;

/// Steps the `cells` of a plane from `generation` to the next.
pub fn step_plane(cells: &Cells, rule: &Rule, generation: u64) -> Cells {
    let nine =
        |(row, column): (i64, i64)| (0..9).map(move |at| (row + at / 3 - 1, column + at % 3 - 1));
    let background = u8::from(rule.background(generation));
    let next_background = next(rule, background, [background == 1; 9].into_iter());
    let state = |place| cells.get(&place).unwrap_or(&0) ^ background;
    let places: BTreeSet<_> = cells.keys().copied().flat_map(nine).collect();
    let stepped = places.into_iter().map(|place| {
        (
            place,
            next(rule, state(place), nine(place).map(|place| state(place) == 1)) ^ next_background,
        )
    });
    stepped.filter(|&(_, state)| state != 0).collect()
}
