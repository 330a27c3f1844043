//! The statuses that calls return. Every layer fails with one of these, so none is translated.

use core::ffi::{CStr, c_int};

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
/// The sizes and strides span more bytes than an address can reach.
pub const LIFE_ERR_SIZE_OVERFLOW: life_status = 4;
/// A stride makes rows or boards overlap.
pub const LIFE_ERR_OVERLAP: life_status = 5;
/// A cell is neither 0 nor 1.
pub const LIFE_ERR_BAD_CELL: life_status = 6;
/// A cell type, kind of edge or format is none of its LIFE_* constants.
pub const LIFE_ERR_UNKNOWN_CONSTANT: life_status = 7;
/// A rule is malformed.
pub const LIFE_ERR_BAD_RULE: life_status = 8;
/// A rule belongs to a family other than two-state B/S rules on eight neighbours.
pub const LIFE_ERR_UNSUPPORTED_RULE: life_status = 9;
/// A cell or rectangle lies off the grid.
pub const LIFE_ERR_OUT_OF_BOUNDS: life_status = 10;
/// Memory ran out.
pub const LIFE_ERR_NO_MEMORY: life_status = 11;
/// A thread count is negative.
pub const LIFE_ERR_BAD_THREADS: life_status = 12;
/// A density is not between 0 and 1.
pub const LIFE_ERR_BAD_DENSITY: life_status = 13;
/// A grid's generation count would pass UINT64_MAX.
pub const LIFE_ERR_GENERATION_OVERFLOW: life_status = 14;
/// The text is no pattern, or a damaged one.
pub const LIFE_ERR_BAD_PATTERN: life_status = 15;
/// The file is of a kind that is not read, such as macrocell or gzip.
pub const LIFE_ERR_UNSUPPORTED_FORMAT: life_status = 16;
/// The file's board is neither a bounded plane nor a plain torus.
pub const LIFE_ERR_UNSUPPORTED_TOPOLOGY: life_status = 17;
/// The pattern does not fit its board.
pub const LIFE_ERR_DOES_NOT_FIT: life_status = 18;
/// The file asks for a board of more than 2^32 cells, or with a side longer than INT_MAX.
pub const LIFE_ERR_PATTERN_TOO_LARGE: life_status = 19;
/// The buffer cannot hold the text and its NUL.
pub const LIFE_ERR_BUFFER_TOO_SMALL: life_status = 20;
/// A bug in liblife stopped the call. This alone may leave a board half written.
pub const LIFE_ERR_INTERNAL: life_status = 21;

pub(crate) type Result<T = (), E = life_status> = core::result::Result<T, E>;

/// Fails with `status` unless `condition` holds.
#[inline]
pub(crate) fn require(condition: bool, status: life_status) -> Result {
    if condition { Ok(()) } else { Err(status) }
}

pub(crate) fn describe(status: life_status) -> &'static CStr {
    match status {
        LIFE_OK => c"success",
        LIFE_ERR_NULL_POINTER => c"a required pointer is NULL",
        LIFE_ERR_MISALIGNED => c"a pointer or stride is not aligned for its type",
        LIFE_ERR_NEGATIVE_SIZE => c"the number of rows or columns is negative",
        LIFE_ERR_SIZE_OVERFLOW => c"the sizes and strides span more bytes than can be addressed",
        LIFE_ERR_OVERLAP => c"rows or boards overlap (strides count bytes, not cells)",
        LIFE_ERR_BAD_CELL => c"a cell is neither 0 nor 1",
        LIFE_ERR_UNKNOWN_CONSTANT => c"unknown cell type, kind of edge or format",
        LIFE_ERR_BAD_RULE => c"malformed rule: write it like B3/S23, with digits 0-8 and no suffix",
        LIFE_ERR_UNSUPPORTED_RULE => {
            c"unsupported rule: only two-state B/S rules on eight neighbours, like B36/S23, are run"
        }
        LIFE_ERR_OUT_OF_BOUNDS => c"the cell or rectangle lies off the grid",
        LIFE_ERR_NO_MEMORY => c"out of memory",
        LIFE_ERR_BAD_THREADS => c"the thread count is negative",
        LIFE_ERR_BAD_DENSITY => c"the density is not between 0 and 1",
        LIFE_ERR_GENERATION_OVERFLOW => c"the generation count would pass 2^64 - 1",
        LIFE_ERR_BAD_PATTERN => c"the text is not a valid pattern",
        LIFE_ERR_UNSUPPORTED_FORMAT => {
            c"unsupported file format: only RLE, .cells, Life 1.05 and Life 1.06 are read"
        }
        LIFE_ERR_UNSUPPORTED_TOPOLOGY => {
            c"unsupported topology: only the bounded plane and the plain torus are run"
        }
        LIFE_ERR_DOES_NOT_FIT => c"the pattern does not fit the board",
        LIFE_ERR_PATTERN_TOO_LARGE => c"the file asks for too large a board",
        LIFE_ERR_BUFFER_TOO_SMALL => c"the buffer is too small for the text",
        LIFE_ERR_INTERNAL => c"internal error in liblife",
        _ => c"unknown status",
    }
}
