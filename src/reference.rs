//! The rules as they are stated, one cell at a time. Tests hold everything else to this.

use crate::rule::Game;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub m: usize,
    pub n: usize,
    pub cells: Vec<u8>,
}

impl Reference {
    pub fn from_fn(m: usize, n: usize, mut alive: impl FnMut(usize, usize) -> bool) -> Self {
        let cells = (0..m * n).map(|at| u8::from(alive(at / n, at % n))).collect();
        Self { m, n, cells }
    }

    pub fn get(&self, row: usize, column: usize) -> bool {
        self.cells[row * self.n + column] == 1
    }

    pub fn step(&self, game: Game) -> Self {
        // The places before, at and after `at` that are on the board.
        let around = |at: usize, size: usize| match game.wraps() {
            true => [Some((at + size - 1) % size), Some(at), Some((at + 1) % size)],
            false => [at.checked_sub(1), Some(at), Some(at + 1).filter(|&next| next < size)],
        };
        let rows: Vec<_> = (0..self.m).map(|row| around(row, self.m)).collect();
        let columns: Vec<_> = (0..self.n).map(|column| around(column, self.n)).collect();
        Self::from_fn(self.m, self.n, |row, column| {
            let mut alive_of_nine = 0;
            for &y in rows[row].iter().flatten() {
                for &x in columns[column].iter().flatten() {
                    alive_of_nine += usize::from(self.get(y, x));
                }
            }
            let alive = self.get(row, column);
            game.rule.next(alive, alive_of_nine - usize::from(alive))
        })
    }

    pub fn run(&self, game: Game, generations: u64) -> Self {
        (0..generations).fold(self.clone(), |board, _| board.step(game))
    }

    /// Every board up to the first repeat, and the generation that then comes again.
    pub fn history(&self, game: Game, limit: usize) -> Option<(Vec<Self>, usize)> {
        let mut seen = std::collections::HashMap::new();
        let mut boards = vec![self.clone()];
        for generation in 0..limit {
            if let Some(start) = seen.insert(boards[generation].clone(), generation) {
                boards.pop();
                return Some((boards, start));
            }
            boards.push(boards[generation].step(game));
        }
        None
    }
}
