//! Seeded property tests against the reference, on every vector level. The C interface's own
//! promises are tested from C, in `c_tests/`.

mod batch;
mod cycles;
mod dense;
mod grid;
mod pattern;
mod sleep;
mod step;

use crate::engine::{Board, Layout, Memory, Shape};
use crate::reference::Reference;
use crate::rule::{Edges, Game, Rule};
use crate::simd::{Cpu, tests::every_cpu};
use crate::threads::Threads;
use crate::view::{Batch, View};
use fastrand::Rng;

#[test]
fn the_committed_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/life.h"));
    assert!(generated == include_str!("../../include/life.h"), "stale: run `make header`");
}

/// Runs `test` with each seed below `count`, and says which one failed.
fn seeds(count: u64, test: impl Fn(&mut Rng, Cpu)) {
    struct Blame(u64, Cpu);
    impl Drop for Blame {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("seed {} on {:?}", self.0, self.1);
            }
        }
    }
    for (seed, cpu) in (0..count).zip(every_cpu().into_iter().cycle()) {
        let _blame = Blame(seed, cpu);
        test(&mut Rng::with_seed(seed), cpu);
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn soup(rng: &mut Rng, m: usize, n: usize) -> Reference {
    let density = pick(rng, &[0.1, 0.37, 0.37, 0.6, 0.9]);
    Reference::from_fn(m, n, |_, _| rng.f32() < density)
}

/// Rows of `.` and `O`, separated by `/`.
fn picture(rows: &str) -> Reference {
    let rows: Vec<_> = rows.split('/').map(str::as_bytes).collect();
    Reference::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column] == b'O')
}

fn any_edges(rng: &mut Rng, rule: Rule) -> Game {
    Game { rule, edges: pick(rng, &[Edges::Dead, Edges::Torus]) }
}

fn any_game(rng: &mut Rng) -> Game {
    let random = Rule { birth: rng.u16(..512), survival: rng.u16(..512) };
    let rule = pick(rng, &[Rule::CONWAY, random]);
    any_edges(rng, rule)
}

/// A size at or next to an internal boundary, or any other, up to `most`.
fn side(rng: &mut Rng, most: usize) -> usize {
    let near =
        pick(rng, &[2, 4, 8, 16, 32, 64, 128, 256, 272, 512, 1024, 2048]) + rng.usize(..3) - 1;
    if rng.bool() && near <= most { near } else { rng.usize(1..=most) }
}

/// Rows and columns of at most about `area` cells: square, tall or wide.
fn any_size(rng: &mut Rng, area: usize) -> (usize, usize) {
    let most = pick(rng, &[3, 20, 70, area.isqrt()]);
    let short = side(rng, most);
    let long = side(rng, area / short);
    pick(rng, &[(short, long), (long, short)])
}

fn any_threads(rng: &mut Rng) -> Threads {
    // The finer grain runs the tests' boards in waves, and the coarser mostly at home.
    Threads::eager(pick(rng, &[1, 1, 2, 3, 8]), pick(rng, &[1, 400]))
}

/// An empty board in any layout, whether or not that suits its size.
fn any_board(rng: &mut Rng, cpu: Cpu, (m, n): (usize, usize), game: Game) -> Board {
    let shape = pick(rng, &[Shape::Strips, if m < n { Shape::Wide } else { Shape::Tall }]);
    let layout = Layout::with_shape(m, n, cpu.lanes(), shape).unwrap();
    Board::with_layout(cpu, layout, game, Memory::Origin).unwrap()
}

fn cells_of(board: &Board) -> Reference {
    let whole = board.whole();
    Reference::from_fn(whole.m, whole.n, |row, column| {
        board.word(row, column / 64, 1 << (column % 64)) != 0
    })
}

/// Boards as a caller might hold them: any cell type, with or without padding.
#[derive(Clone, PartialEq)]
struct Buffer {
    words: Vec<u64>,
    cell_size: usize,
    size: (usize, usize),
    count: usize,
    /// In bytes: to the first cell, between rows and between boards.
    strides: [usize; 3],
}

impl Buffer {
    fn new(rng: &mut Rng, boards: &[Reference]) -> Self {
        let (m, n, cell_size) = (boards[0].m, boards[0].n, pick(rng, &[1, 2, 4, 8]));
        let row = (n + pick(rng, &[0, 0, 1, 7])) * cell_size;
        let board = m * row + pick(rng, &[0, 0, 3]) * cell_size;
        let strides = [rng.usize(..16) * cell_size, row, board];
        let words = vec![0xa5a5_a5a5_a5a5_a5a5; (strides[0] + boards.len() * board) / 8 + 2];
        Self { words, cell_size, size: (m, n), count: boards.len(), strides }.holding(boards)
    }

    /// The same layout and padding, with other cells.
    fn holding(&self, boards: &[Reference]) -> Self {
        let mut buffer = self.clone();
        for (index, board) in boards.iter().enumerate() {
            for (at, &cell) in board.cells.iter().enumerate() {
                buffer.set(index, at, cell.into());
            }
        }
        buffer
    }

    fn set(&mut self, board: usize, at: usize, value: u64) {
        let [start, row, stride] = self.strides;
        let byte =
            start + board * stride + at / self.size.1 * row + at % self.size.1 * self.cell_size;
        let (mask, shift) = (u64::MAX >> (64 - 8 * self.cell_size), byte % 8 * 8);
        self.words[byte / 8] = self.words[byte / 8] & !(mask << shift) | (value & mask) << shift;
    }

    /// Makes one cell invalid, in any of its bits.
    fn spoil(&mut self, rng: &mut Rng) {
        let value = 1 << rng.usize(1..8 * self.cell_size) | rng.u64(..2);
        self.set(rng.usize(..self.count), rng.usize(..self.size.0 * self.size.1), value);
    }

    fn view(&mut self) -> View {
        let cells = self.words.as_mut_ptr().cast::<u8>().wrapping_add(self.strides[0]);
        // SAFETY: each test uses the view before it touches the buffer again.
        unsafe { View::new(cells, self.cell_size, self.size.0, self.size.1, self.strides[1]) }
            .unwrap()
    }

    fn batch(&mut self) -> Batch {
        // SAFETY: as in `view`.
        unsafe { Batch::new(self.view(), self.count, self.strides[2]) }.unwrap()
    }
}
