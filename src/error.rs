//! Why a call failed. Every layer fails with the same [`Error`], so none is translated on the way up.

use core::ffi::CStr;
use core::fmt::{self, Display};
use std::io::Write;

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
    /// A size or a result is too large for its type.
    SizeOverflow,
    /// Rows or boards overlap.
    Overlap,
    /// A cell is not one of the rule's states.
    BadCell,
    /// A cell type, kind of edge, format, orientation or mode is unknown.
    UnknownConstant,
    /// A rule is malformed.
    BadRule,
    /// A rule is of a family that is not run, such as Larger than Life.
    UnsupportedRule,
    /// A cell or rectangle lies off the grid.
    OutOfBounds,
    /// Memory ran out, or an open grid's pattern does not fit its limit.
    NoMemory,
    /// A thread count is negative.
    BadThreads,
    /// A density is not between 0 and 1.
    BadDensity,
    /// A grid's generation count would pass `u64::MAX`.
    GenerationOverflow,
    /// The text is no pattern, or a damaged one.
    BadPattern,
    /// The file is of a kind that is not read, such as a zip archive.
    UnsupportedFormat,
    /// The file's board is neither a plane nor a plain torus.
    UnsupportedTopology,
    /// The pattern does not fit its board.
    DoesNotFit,
    /// The pattern is past one of the limits in `docs/formats.md`.
    PatternTooLarge,
    /// The buffer cannot hold the result.
    BufferTooSmall,
    /// A bug in liblife stopped the call.
    Internal,
    /// The progress callback asked to stop.
    Interrupted,
    /// A progress callback tried to change its own grid.
    Busy,
    /// The rule, format or cell type lacks a state that is needed.
    TooFewStates,
    /// Only a grid can be open: the caller's boards have edges.
    OpenArray,
    /// The grid has not settled.
    NotSettled,
    /// No call returns this: a census counts what has no apgcode as `unnamed`.
    Unnamed,
    /// A slice is not as long as the sizes say.
    WrongLength,
    /// A time budget is negative, or not a number.
    BadSeconds,
    /// A generation is before the grid's last edit, or after its present one.
    NotInPast,
    /// A soup's symmetry is unknown, or is one that the rule lacks.
    BadSymmetry,
    /// A seed is not UTF-8, or its number would pass `u64::MAX`.
    BadSeed,
    /// Hauls of different rules or symmetries do not add up.
    DifferentHauls,
}

/// What a call that can fail returns.
pub type Result<T = (), E = Error> = core::result::Result<T, E>;

/// Fails with `error` unless `condition` holds.
#[inline]
pub(crate) fn require(condition: bool, error: Error) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

impl Error {
    /// Those that C can meet, for `life_strerror` to search.
    pub(crate) const ALL: &[Self] = &[
        Self::NullPointer,
        Self::Misaligned,
        Self::NegativeSize,
        Self::SizeOverflow,
        Self::Overlap,
        Self::BadCell,
        Self::UnknownConstant,
        Self::BadRule,
        Self::UnsupportedRule,
        Self::OutOfBounds,
        Self::NoMemory,
        Self::BadThreads,
        Self::BadDensity,
        Self::GenerationOverflow,
        Self::BadPattern,
        Self::UnsupportedFormat,
        Self::UnsupportedTopology,
        Self::DoesNotFit,
        Self::PatternTooLarge,
        Self::BufferTooSmall,
        Self::Internal,
        Self::Interrupted,
        Self::Busy,
        Self::TooFewStates,
        Self::OpenArray,
        Self::NotSettled,
        Self::Unnamed,
        Self::BadSeconds,
        Self::NotInPast,
        Self::BadSymmetry,
        Self::BadSeed,
        Self::DifferentHauls,
    ];

    pub(crate) fn message(self) -> &'static CStr {
        match self {
            Self::NullPointer => c"a required pointer is NULL",
            Self::Misaligned => c"a pointer or stride is not aligned for its type",
            Self::NegativeSize => c"the number of rows or columns is negative",
            Self::SizeOverflow => c"a size or a result is too large for its type",
            Self::Overlap => c"rows or boards overlap in memory",
            Self::BadCell => c"a cell is neither 0 nor 1, nor any other state of the rule",
            Self::UnknownConstant => {
                c"unknown cell type, kind of edge, format, orientation or mode"
            }
            Self::BadRule => c"malformed rule: write it like B3/S23, B2-a/S12, B2/S34H or 345/2/4",
            Self::UnsupportedRule => {
                c"unsupported rule: only B/S, isotropic, hexagonal, von Neumann, MAP and \
                  Generations rules are run"
            }
            Self::OutOfBounds => {
                c"the place lies off the board, or beyond 2^60 rows or columns of an open grid"
            }
            Self::NoMemory => c"out of memory, or past an open grid's memory limit",
            Self::BadThreads => c"the thread count is negative",
            Self::BadDensity => c"the density is not between 0 and 1",
            Self::GenerationOverflow => c"the generation count would pass 2^64 - 1",
            Self::BadPattern => c"the text is not a valid pattern",
            Self::UnsupportedFormat => c"the file is not in a format that is read",
            Self::UnsupportedTopology => {
                c"unsupported topology: only planes and the plain torus are run"
            }
            Self::DoesNotFit => c"the pattern does not fit the board",
            Self::PatternTooLarge => {
                c"the pattern is too large to spell out cell by cell: only an open grid and a \
                  macrocell file can hold it"
            }
            Self::BufferTooSmall => c"the buffer is too small for the result",
            Self::Internal => c"internal error in liblife",
            Self::Interrupted => c"the progress callback stopped the call",
            Self::Busy => c"a progress callback may read its grid, but not change it",
            Self::TooFewStates => c"the rule, format or cell type lacks a state that is needed",
            Self::OpenArray => c"only a grid can be open: an array has dead edges or is a torus",
            Self::NotSettled => c"the grid has not settled since its last edit: settle it first",
            Self::Unnamed => c"an object has no apgcode",
            Self::BadSeconds => c"the seconds are negative, or not a number",
            Self::NotInPast => c"a grid rewinds only to a generation between its last edit and now",
            Self::BadSymmetry => c"the symmetry is unknown, or is one that the rule lacks",
            Self::BadSeed => c"a seed is not UTF-8, or its number would pass 2^64 - 1",
            Self::DifferentHauls => c"only hauls of one rule and symmetry add up",
            Self::WrongLength => c"the number of items is not what the sizes call for",
        }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.message().to_str().unwrap_or_default())
    }
}

impl core::error::Error for Error {}

/// Why a rule, a symmetry or a pattern file was refused, and where.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    /// The kind of failure.
    pub kind: Error,
    /// The line, from 1; 0 if the cause is in no one place.
    pub line: usize,
    /// The byte within that line as UTF-8, from 1; 0 if the cause is in no one place.
    pub column: usize,
    /// ASCII, padded with NULs. It is no `String`, since that could not report a lack of memory.
    pub(crate) message: [u8; 256],
    /// The address of the offending byte, until a line and column are made of it.
    pub(crate) address: Option<usize>,
}

impl ParseError {
    #[cold]
    pub(crate) fn new(kind: Error, cause: impl Display) -> Self {
        let mut message = [0; 256];
        // Too long a message is cut short, which is all that an error here means.
        let _ = write!(&mut message[..255], "{cause}");
        Self { kind, line: 0, column: 0, message, address: None }
    }

    /// A failure at the start of `place`, which is part of the text.
    #[cold]
    pub(crate) fn at(place: &[u8], kind: Error, cause: impl Display) -> Self {
        Self { address: Some(place.as_ptr().addr()), ..Self::new(kind, cause) }
    }

    /// The cause, as one line of ASCII without the place.
    pub fn message(&self) -> &str {
        let message = CStr::from_bytes_until_nul(&self.message).unwrap_or_default();
        message.to_str().unwrap_or_default()
    }
}

impl From<Error> for ParseError {
    fn from(kind: Error) -> Self {
        Self::new(kind, kind)
    }
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        error.kind
    }
}

impl Display for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(out, "line {}, column {}: ", self.line, self.column)?;
        }
        out.write_str(self.message())
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}: {self}", self.kind)
    }
}

impl core::error::Error for ParseError {}

/// A user's text as it goes into a message: short, and with nothing that a terminal would obey.
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(32));
        write!(out, "'{}{}'", shown.escape_ascii(), if rest.is_empty() { "" } else { "..." })
    }
}
