//! Seeded property tests against the reference, on every vector level and plan. The C interface's
//! own promises are tested from C, in `c_tests/`.

mod arrays;
mod buffer;
mod cycles;
mod engines;
mod files;
mod grid;
mod identify;
mod objects;
mod open;
mod pattern;
mod reference;
mod rules;
mod search;
mod sleep;
mod step;
mod time;

use crate::plan::Plan;
use crate::sys::simd::Cpu;
use crate::sys::threads::Threads;
use crate::{Cycle, Edges, Error, Format, Grid, Options, Region, Rule, View, ViewMut};
use buffer::Buffer;
use fastrand::Rng;
use reference::{Cells, Reference};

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
    for (seed, cpu) in (0..count).zip(Cpu::all().into_iter().cycle()) {
        let _blame = Blame(seed, cpu);
        test(&mut Rng::with_seed(seed), cpu);
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Random cells, of any of the `rule`'s states.
fn soup(rng: &mut Rng, (m, n): (usize, usize), rule: &Rule) -> Reference {
    let density = pick(rng, &[0.1, 0.37, 0.37, 0.6, 0.9]);
    Reference::from_fn(m, n, |_, _| match rng.f32() < density {
        true if rng.u8(..4) == 0 => rng.usize(1..rule.states()) as u8,
        alive => alive.into(),
    })
}

/// Rows of `.` and `O`, separated by `/`.
fn picture(rows: &str) -> Reference {
    let rows: Vec<_> = rows.split('/').map(str::as_bytes).collect();
    Reference::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column] == b'O')
}

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// A random list of the counts in `range`.
fn counts(rng: &mut Rng, range: core::ops::RangeInclusive<u8>) -> String {
    range.filter(|_| rng.bool()).map(|count| char::from(b'0' + count)).collect()
}

/// A rule of any family. The random MAPs have no symmetry at all.
fn any_rule(rng: &mut Rng) -> Rule {
    let states = pick(rng, &["", "", "", "", "/3", "/4", "/5", "/19", "/256"]);
    let fewest = u8::from(!states.is_empty());
    let (most, suffix) = match rng.u8(..8) {
        0 | 1 => return Rule::LIFE,
        2 | 3 => {
            let first = if states.is_empty() { rng.alphanumeric() } else { rng.uppercase() };
            let rest: String =
                (1..pick(rng, &[86, 86, 22, 6])).map(|_| rng.alphanumeric()).collect();
            return rule(&format!("MAP{first}{rest}{states}"));
        }
        4 => (6, "H"),
        5 => (4, "V"),
        _ => (8, ""),
    };
    rule(&format!("B{}/S{}{states}{suffix}", counts(rng, fewest..=most), counts(rng, 0..=most)))
}

fn any_edges(rng: &mut Rng, rule: Rule) -> Options {
    Options { rule, edges: pick(rng, &[Edges::Dead, Edges::Torus]), threads: 0 }
}

fn any_options(rng: &mut Rng) -> Options {
    let rule = any_rule(rng);
    any_edges(rng, rule)
}

fn open(rule: Rule) -> Options {
    Options { rule, edges: Edges::Open, threads: 0 }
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

/// Lowers thresholds at random, so that small boards take the ways that large ones would.
fn shake(rng: &mut Rng, plan: &mut Plan) {
    plan.threads = Threads::forced(pick(rng, &[1, 1, 2, 3, 8]));
    (plan.thread_steps, plan.task_steps) = (pick(rng, &[1, 5000]), pick(rng, &[1, 400]));
    plan.cached_words = pick(rng, &[1, 3000, plan.cached_words]);
    plan.dense_generations = plan.dense_generations.map(|usual| pick(rng, &[1, 5, usual]));
}

/// An empty grid with a shaken plan.
fn any_grid(rng: &mut Rng, cpu: Cpu, size: (usize, usize), options: &Options) -> Grid {
    let mut grid = Grid::on(cpu, size, options, 0).unwrap();
    shake(rng, &mut grid.plan);
    grid
}

fn put(grid: &mut Grid, row: i64, column: i64, cells: &Reference) {
    grid.set_cells(row, column, View::new(&cells.cells, cells.m, cells.n).unwrap()).unwrap();
}

/// The cells of a board, or of an open grid's frame.
fn cells_of(grid: &Grid) -> Reference {
    let (m, n) = grid.size();
    let mut cells = vec![0u8; m * n];
    grid.get_cells(0, 0, ViewMut::new(&mut cells, m, n).unwrap()).unwrap();
    Reference { m, n, cells }
}

fn live_cells(grid: &Grid) -> Cells {
    let mut cells = Vec::new();
    grid.for_live_cells(|row, column, state| cells.push(((row, column), state))).unwrap();
    assert!(cells.is_sorted() && grid.population() == Ok(cells.len() as u64));
    cells.into_iter().collect()
}

/// In how many places the states differ.
fn changes(old: &Cells, new: &Cells) -> u64 {
    let altered = old.iter().filter(|&(at, state)| new.get(at) != Some(state));
    (altered.count() + new.keys().filter(|at| !old.contains_key(at)).count()) as u64
}

fn extent_of(cells: &Cells) -> Region {
    cells
        .keys()
        .fold(Region::default(), |all, &(row, column)| all.union(Region::new(row, column, 1, 1)))
}
