//! Pattern files. `docs/formats.md` says what is read and written.
//!
//! `decode` turns a file's bytes into text, and `detect` finds the evidence of its format. The text
//! is then scanned twice by the module for that format: once to measure it, so that `place` can
//! choose its grid, and once to draw it there. Only `macrocell` sees more of a grid than its blocks.

mod apgcode;
mod decode;
mod detect;
mod header;
mod lif;
mod macrocell;
mod mcell;
mod output;
mod picture;
mod place;
mod read;
mod rle;
mod runs;
mod text;
mod write;

pub use place::ParseOptions;
pub use write::Format;
pub(crate) use write::Writer;

use crate::error::ParseError;

type Parsed<T = ()> = Result<T, ParseError>;

/// How a scanner hands over cells that are not dead: `length` of them in a row, counted from the
/// start of the file's data. The first and last have `state`.
#[derive(Clone, Copy)]
struct Span {
    row: i64,
    column: i64,
    length: i64,
    /// Which cells have it, the first in bit 0. In a span of more than 64 all do, and all bits are set.
    bits: u64,
    state: u8,
}

type Sink<'a> = &'a mut dyn FnMut(Span);

impl Span {
    /// Hands over the live cells, if any, among the 64 that start at `column`.
    #[inline]
    fn report(row: i64, column: i64, bits: u64, sink: Sink) {
        if bits != 0 {
            let (column, bits) =
                (column + i64::from(bits.trailing_zeros()), bits >> bits.trailing_zeros());
            sink(Self { row, column, length: i64::from(bits.ilog2()) + 1, bits, state: 1 });
        }
    }

    /// Hands over `length` cells of one `state`, unless that is dead.
    #[inline]
    fn report_run(row: i64, column: i64, length: i64, state: u8, sink: Sink) {
        if state != 0 {
            sink(Self { row, column, length, bits: u64::MAX, state });
        }
    }
}
