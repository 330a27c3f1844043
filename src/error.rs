//! Why a call failed. Every layer fails with the same [`Error`], so none is translated on the way up.

use core::ffi::CStr;
use core::fmt;

/// Why a call failed. Unless the call says otherwise, it has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Error {
    /// A required pointer is null.
    NullPointer,
    /// A pointer or stride is not a multiple of its type's alignment.
    Misaligned,
    /// A count of rows or columns is negative.
    NegativeSize,
    /// The sizes and strides span more bytes than an address can reach.
    SizeOverflow,
    /// A stride makes rows or boards overlap.
    Overlap,
    /// A cell is neither 0 nor 1.
    BadCell,
    /// A cell type, kind of edge or format is unknown.
    UnknownConstant,
    /// A rule is malformed.
    BadRule,
    /// A rule belongs to a family other than two-state B/S rules on eight neighbours.
    UnsupportedRule,
    /// A cell or rectangle lies off the grid.
    OutOfBounds,
    /// Memory ran out.
    NoMemory,
    /// A thread count is negative.
    BadThreads,
    /// A density is not between 0 and 1.
    BadDensity,
    /// A grid's generation count would pass `u64::MAX`.
    GenerationOverflow,
    /// The text is no pattern, or a damaged one.
    BadPattern,
    /// The file is of a kind that is not read, such as macrocell or gzip.
    UnsupportedFormat,
    /// The file's board is neither a bounded plane nor a plain torus.
    UnsupportedTopology,
    /// The pattern does not fit its board.
    DoesNotFit,
    /// The file asks for a board of more than 2^32 cells, or with a side longer than `i32::MAX`.
    PatternTooLarge,
    /// The buffer cannot hold the text.
    BufferTooSmall,
    /// A bug in liblife stopped the call.
    Internal,
}

/// What a call that can fail returns.
pub type Result<T = (), E = Error> = core::result::Result<T, E>;

/// Fails with `error` unless `condition` holds.
#[inline]
pub(crate) fn require(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

impl Error {
    pub(crate) fn message(self) -> &'static CStr {
        match self {
        Self::NullPointer => c"a required pointer is NULL",
        Self::Misaligned => c"a pointer or stride is not aligned for its type",
        Self::NegativeSize => c"the number of rows or columns is negative",
        Self::SizeOverflow => c"the sizes and strides span more bytes than can be addressed",
        Self::Overlap => c"rows or boards overlap (strides count bytes, not cells)",
        Self::BadCell => c"a cell is neither 0 nor 1",
        Self::UnknownConstant => c"unknown cell type, kind of edge or format",
        Self::BadRule => c"malformed rule: write it like B3/S23, with digits 0-8 and no suffix",
        Self::UnsupportedRule => {
            c"unsupported rule: only two-state B/S rules on eight neighbours, like B36/S23, are run"
        }
        Self::OutOfBounds => c"the cell or rectangle lies off the grid",
        Self::NoMemory => c"out of memory",
        Self::BadThreads => c"the thread count is negative",
        Self::BadDensity => c"the density is not between 0 and 1",
        Self::GenerationOverflow => c"the generation count would pass 2^64 - 1",
        Self::BadPattern => c"the text is not a valid pattern",
        Self::UnsupportedFormat => {
            c"unsupported file format: only RLE, .cells, Life 1.05 and Life 1.06 are read"
        }
        Self::UnsupportedTopology => {
            c"unsupported topology: only the bounded plane and the plain torus are run"
        }
        Self::DoesNotFit => c"the pattern does not fit the board",
        Self::PatternTooLarge => c"the file asks for too large a board",
        Self::BufferTooSmall => c"the buffer is too small for the text",
        Self::Internal => c"internal error in liblife",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message().to_str().unwrap_or_default())
    }
}

impl core::error::Error for Error {}
