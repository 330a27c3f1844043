//! Conway's Game of Life on a finite board, behind a C ABI. `include/life.h` is the manual.
//!
//! Imports run one way, down this list. `docs/architecture.md` tells the whole story.
//!
//! - `ffi`: the exported functions
//! - `pattern`: pattern files
//! - `batch`, `grid`: boards in the caller's memory, and boards in ours
//! - `two_bit`, `engine`: one generation of ints in place, and many generations of bits
//! - `rule`, `view`, `cells`, `threads`, `memory`, `simd`, `status`: what those are made of

mod batch;
mod cells;
mod engine;
mod ffi;
mod grid;
mod memory;
mod pattern;
mod rule;
mod simd;
mod status;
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
