//! Conway's Game of Life and its relatives: exact, fast, and harmless to the process it runs in.
//!
//! ```
//! let mut board = [0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0];
//! life::step(&mut board, 4, 3)?;
//! assert_eq!(board, [0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0]);
//! # Ok::<(), life::Error>(())
//! ```
//!
//! - [`step`] and [`step_rows`] advance your own ints by one generation, without allocating.
//! - [`run`], [`run_batch`], [`run_each`] and [`trace_batch`] take any [`Cell`] type, [`Rule`] and
//!   number of generations.
//! - A [`Grid`] is a pattern that the library holds, on a board or an endless plane. It reads and
//!   writes pattern files, and finds what a pattern becomes.
//! - [`search`] runs random soups, and counts the objects that they leave.
//!
//! `m` counts rows and `n` columns. A call that fails has changed nothing, and none aborts when
//! memory runs out. The same crate builds `liblife.so`, whose manual is `include/life.h`.

#![deny(missing_docs)]

// Imports run one way, down this list. `docs/architecture.md` tells the whole story.

mod ffi;
#[cfg(feature = "python")]
#[path = "../python/native/mod.rs"]
mod python;

mod pattern;
mod search;

mod objects;

mod grid;

mod arrays;
mod two_bit;

mod engine;

mod plan;

mod kernel;

mod rule;

mod cells;

mod error;
mod sys;

#[cfg(test)]
mod tests;

pub use arrays::{run, run_batch, run_each, trace_batch};
pub use cells::{BatchMut, Cell, Orientation, Region, View, ViewMut};
pub use error::{Error, ParseError, Result};
pub use grid::{Cycle, Grid, Stamp};
pub use objects::{Identity, Kind, Object, PlacedObject};
pub use pattern::{Format, ParseOptions};
pub use rule::{Edges, Options, Rule};
pub use search::{Find, Haul, SearchOptions, search, search_with};

use error::require;
use sys::simd::Cpu;

/// Advances `board`, `m` rows of `n` cells, by one generation of B3/S23, in place.
///
/// Nothing lies beyond the edges. It uses the two-bit trick, so it takes O(1) extra space.
#[inline]
pub fn step(board: &mut [i32], m: usize, n: usize) -> Result {
    two_bit::step(Cpu::detect(), ViewMut::new(board, m, n)?)
}

/// [`step`] for a board whose rows lie anywhere. They must be equally long.
///
/// ```
/// let mut board = vec![vec![1, 1], vec![1, 0]];
/// life::step_rows(&mut board)?;
/// assert_eq!(board, [[1, 1], [1, 1]]);
/// # Ok::<(), life::Error>(())
/// ```
pub fn step_rows<Row: AsMut<[i32]>>(rows: &mut [Row]) -> Result {
    let n = rows.first_mut().map_or(0, |row| row.as_mut().len());
    require(rows.iter_mut().all(|row| row.as_mut().len() == n), Error::WrongLength)?;
    two_bit::step_borrowed_rows(Cpu::detect(), rows, n)
}

/// The vector level in use: "avx512", "avx2", "sse2", "neon", "simd128" or "scalar".
pub fn simd() -> &'static str {
    Cpu::detect().name().to_str().unwrap_or_default()
}
