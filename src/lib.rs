//! Conway's Game of Life on a finite board, behind a C ABI. `include/life.h` is the manual.
//!
//! Imports run one way, down this list. `docs/architecture.md` tells the whole story.
//!
//! - `python`: the extension module, if that feature is on
//! - `ffi`: the exported functions
//! - `pattern`: pattern files
//! - `batch`, `grid`: boards in the caller's memory, and boards in ours
//! - `two_bit`, `engine`: one generation of ints in place, and many generations of bits
//! - `check`, `narrow`, `view`, `cells`: the caller's memory
//! - `rule`, `rect`, `threads`, `memory`, `simd`, `error`: what all those are made of

mod batch;
mod cells;
mod check;
mod engine;
mod error;
mod ffi;
mod grid;
mod memory;
mod narrow;
mod pattern;
mod rect;
mod rule;
mod simd;
mod threads;
mod two_bit;
mod view;

#[cfg(feature = "python")]
#[path = "../python/native/mod.rs"]
mod python;

#[cfg(test)]
mod reference;
#[cfg(test)]
mod tests;
