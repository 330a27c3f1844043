//! An [`Error`] as C sees it.

use crate::error::Error;
use core::ffi::{c_char, c_int};

/// What a call returns: LIFE_OK or a LIFE_ERR_* code. life_strerror() puts it into words.
#[allow(non_camel_case_types)]
pub type life_status = c_int;

/// Success.
pub const LIFE_OK: life_status = 0;
/// A required pointer is NULL.
pub const LIFE_ERR_NULL_POINTER: life_status = 1;
/// A pointer or stride is not a multiple of its type's alignment.
pub const LIFE_ERR_MISALIGNED: life_status = 2;
/// A count of rows or columns is negative.
pub const LIFE_ERR_NEGATIVE_SIZE: life_status = 3;
/// The sizes and strides span more bytes than an address can reach, or a result does not fit its type.
pub const LIFE_ERR_SIZE_OVERFLOW: life_status = 4;
/// Rows or boards overlap. (Strides count bytes, not cells.)
pub const LIFE_ERR_OVERLAP: life_status = 5;
/// A cell is neither 0 nor 1, nor another state of a Generations rule.
pub const LIFE_ERR_BAD_CELL: life_status = 6;
/// A cell type, kind of edge, format, orientation or mode is none of its LIFE_* constants.
pub const LIFE_ERR_UNKNOWN_CONSTANT: life_status = 7;
/// A rule is malformed. life_rule_check() says how.
pub const LIFE_ERR_BAD_RULE: life_status = 8;
/// A rule is of a family that is not run, such as Larger than Life. life_rule_check() names it.
pub const LIFE_ERR_UNSUPPORTED_RULE: life_status = 9;
/// A cell or rectangle lies off the board, or more than 2^60 from an open grid's origin.
pub const LIFE_ERR_OUT_OF_BOUNDS: life_status = 10;
/// Memory ran out, or an open grid's pattern does not fit its limit.
pub const LIFE_ERR_NO_MEMORY: life_status = 11;
/// A thread count is negative.
pub const LIFE_ERR_BAD_THREADS: life_status = 12;
/// A density is not between 0 and 1.
pub const LIFE_ERR_BAD_DENSITY: life_status = 13;
/// A grid's generation count would pass UINT64_MAX.
pub const LIFE_ERR_GENERATION_OVERFLOW: life_status = 14;
/// The text is no pattern, or a damaged one.
pub const LIFE_ERR_BAD_PATTERN: life_status = 15;
/// The file is of a kind that is not read, such as a zip archive.
pub const LIFE_ERR_UNSUPPORTED_FORMAT: life_status = 16;
/// The file's board is neither a plane nor a plain torus.
pub const LIFE_ERR_UNSUPPORTED_TOPOLOGY: life_status = 17;
/// The pattern does not fit its board.
pub const LIFE_ERR_DOES_NOT_FIT: life_status = 18;
/// The pattern is past a limit that this header or docs/formats.md states.
pub const LIFE_ERR_PATTERN_TOO_LARGE: life_status = 19;
/// The buffer cannot hold the result.
pub const LIFE_ERR_BUFFER_TOO_SMALL: life_status = 20;
/// A bug in liblife stopped the call. This alone may leave a board half written.
pub const LIFE_ERR_INTERNAL: life_status = 21;
/// The progress callback stopped the call.
pub const LIFE_ERR_INTERRUPTED: life_status = 22;
/// A progress callback tried to change its own grid.
pub const LIFE_ERR_BUSY: life_status = 23;
/// A rule or format lacks a state that the cells have.
pub const LIFE_ERR_TOO_FEW_STATES: life_status = 24;
/// LIFE_EDGES_OPEN was given for the caller's own board.
pub const LIFE_ERR_OPEN_ARRAY: life_status = 25;
/// The grid has not settled, so it has no census.
pub const LIFE_ERR_NOT_SETTLED: life_status = 26;
/// No call returns this: a census counts what has no apgcode as "unnamed".
pub const LIFE_ERR_UNNAMED: life_status = 27;
/// A time budget is negative, or not a number.
pub const LIFE_ERR_BAD_SECONDS: life_status = 28;
/// A generation to rewind to is before the grid's last edit, or after its present one.
pub const LIFE_ERR_NOT_IN_PAST: life_status = 29;
/// A soup's symmetry is unknown, or is one that the rule lacks.
pub const LIFE_ERR_BAD_SYMMETRY: life_status = 30;
/// A seed is not UTF-8, or its number would pass UINT64_MAX.
pub const LIFE_ERR_BAD_SEED: life_status = 31;
/// Hauls of different rules or symmetries do not add up.
pub const LIFE_ERR_DIFFERENT_HAULS: life_status = 32;

#[cold]
pub(super) fn status_of(error: Error) -> life_status {
    match error {
        Error::NullPointer => LIFE_ERR_NULL_POINTER,
        Error::Misaligned => LIFE_ERR_MISALIGNED,
        Error::NegativeSize => LIFE_ERR_NEGATIVE_SIZE,
        Error::SizeOverflow => LIFE_ERR_SIZE_OVERFLOW,
        Error::Overlap => LIFE_ERR_OVERLAP,
        Error::BadCell => LIFE_ERR_BAD_CELL,
        Error::UnknownConstant => LIFE_ERR_UNKNOWN_CONSTANT,
        Error::BadRule => LIFE_ERR_BAD_RULE,
        Error::UnsupportedRule => LIFE_ERR_UNSUPPORTED_RULE,
        Error::OutOfBounds => LIFE_ERR_OUT_OF_BOUNDS,
        Error::NoMemory => LIFE_ERR_NO_MEMORY,
        Error::BadThreads => LIFE_ERR_BAD_THREADS,
        Error::BadDensity => LIFE_ERR_BAD_DENSITY,
        Error::GenerationOverflow => LIFE_ERR_GENERATION_OVERFLOW,
        Error::BadPattern => LIFE_ERR_BAD_PATTERN,
        Error::UnsupportedFormat => LIFE_ERR_UNSUPPORTED_FORMAT,
        Error::UnsupportedTopology => LIFE_ERR_UNSUPPORTED_TOPOLOGY,
        Error::DoesNotFit => LIFE_ERR_DOES_NOT_FIT,
        Error::PatternTooLarge => LIFE_ERR_PATTERN_TOO_LARGE,
        Error::BufferTooSmall => LIFE_ERR_BUFFER_TOO_SMALL,
        Error::Internal => LIFE_ERR_INTERNAL,
        Error::Interrupted => LIFE_ERR_INTERRUPTED,
        Error::Busy => LIFE_ERR_BUSY,
        Error::TooFewStates => LIFE_ERR_TOO_FEW_STATES,
        Error::OpenArray => LIFE_ERR_OPEN_ARRAY,
        Error::NotSettled => LIFE_ERR_NOT_SETTLED,
        Error::Unnamed => LIFE_ERR_UNNAMED,
        Error::BadSeconds => LIFE_ERR_BAD_SECONDS,
        Error::NotInPast => LIFE_ERR_NOT_IN_PAST,
        Error::BadSymmetry => LIFE_ERR_BAD_SYMMETRY,
        Error::BadSeed => LIFE_ERR_BAD_SEED,
        Error::DifferentHauls => LIFE_ERR_DIFFERENT_HAULS,
        Error::WrongLength => LIFE_ERR_SIZE_OVERFLOW,
    }
}

/// A status in words. The string is static and never NULL, for any int.
#[unsafe(no_mangle)]
pub extern "C" fn life_strerror(status: c_int) -> *const c_char {
    let other = if status == LIFE_OK { c"success" } else { c"unknown status" };
    let error = Error::ALL.iter().find(|&&error| status_of(error) == status);
    error.map_or(other, |error| error.message()).as_ptr()
}
