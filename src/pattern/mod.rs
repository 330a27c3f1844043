//! Pattern files. `docs/formats.md` says what is read and written.
//!
//! A file is scanned twice by the module for its format: once to measure it, which allocates
//! nothing, and once to draw it on a grid that is known to hold it.

mod failure;
mod header;
mod plain;
mod read;
mod rle;
mod span;
mod text;
mod write;

pub use failure::Failure;
pub use read::read;
pub use write::{Format, Writer};
