//! Pattern files: `life_grid_parse` and `life_grid_format`.

use super::grid::{life_grid, shared};
use super::status::life_status;
use super::{checked, guard, sizes};
use crate::error::{Error, Result, require};
use crate::pattern::{self, Failure, Format, Writer};
use crate::simd::Cpu;
use crate::view::check_span;
use core::ffi::{c_char, c_int};
use core::slice;

/// RLE, as Golly and LifeWiki use it. It keeps the size, position, rule, edges and generation, so a
/// run can be saved, loaded and continued. (A grid with no cells at all comes back with dead edges.)
pub const LIFE_FORMAT_RLE: c_int = 0;
/// .cells: a '.' or 'O' for every cell. It keeps the size and position, but cannot hold the rule,
/// the edges or the generation: it loads as B3/S23 with dead edges at generation 0.
pub const LIFE_FORMAT_CELLS: c_int = 1;

/// Why life_grid_parse() failed.
#[repr(C)]
pub struct life_error {
    /// The line, from 1; 0 if the cause is in no one place.
    pub line: usize,
    /// The byte within that line, from 1; 0 if the cause is in no one place.
    pub column: usize,
    /// The cause, as one line of NUL-terminated ASCII.
    pub message: [c_char; 256],
}

/// Makes a grid from `length` bytes of RLE, .cells, Life 1.05 or Life 1.06, told apart by content.
///
/// The grid takes the file's rule, edges and generation. With m = n = 0 it has the size that the
/// file gives, which may be at most 2^32 cells: that of its ":P" or ":T" board, or else just the
/// pattern's own, with no room to grow. Otherwise the pattern is centred on m rows and n columns;
/// if those are the size of the file's own board, it keeps its position there.
///
/// No live cell is ever clipped: a pattern that does not fit is refused. `error` may be NULL.
/// Otherwise it is filled in on failure, and emptied on success.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_parse(
    text: *const c_char,
    length: usize,
    m: c_int,
    n: c_int,
    grid: *mut *mut life_grid,
    error: *mut life_error,
) -> life_status {
    let parse = || -> Result<(), Failure> {
        let (text, size, place) = (checked(text)?.cast(), sizes(m, n)?, checked(grid)?);
        check_span(text, 1, 0, length)?;
        let grid = pattern::read(
            Cpu::detect(),
            slice::from_raw_parts(text, length),
            Some(size).filter(|&size| size != (0, 0)),
        )?;
        place.write(life_grid::export(grid)?);
        Ok(())
    };
    guard(|| {
        require(error.is_aligned(), Error::Misaligned)?;
        let result = parse();
        if !error.is_null() {
            let none = life_error { line: 0, column: 0, message: [0; 256] };
            error.write(result.as_ref().err().map_or(none, |failure| life_error {
                line: failure.line,
                column: failure.column,
                message: failure.message.map(|byte| byte as c_char),
            }));
        }
        result.map_err(|failure| failure.status)
    })
}

/// Writes a grid as NUL-terminated text in one of the LIFE_FORMAT_* formats.
///
/// `*length` is set to the text's length without its NUL, even if the buffer will not do; after any
/// other failure it is 0. Ask for it with a NULL buffer and a capacity of 0, which succeeds, and then
/// pass a buffer of `*length + 1` bytes. A buffer that is too small is not touched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_format(
    grid: *const life_grid,
    format: c_int,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> life_status {
    guard(|| {
        checked(length)?.write(0);
        let format = match format {
            LIFE_FORMAT_RLE => Format::Rle,
            LIFE_FORMAT_CELLS => Format::Cells,
            _ => return Err(Error::UnknownConstant),
        };
        let writer = Writer::new(shared(grid)?, format)?;
        let needed = writer.length()?;
        length.write(needed);
        if buffer.is_null() && capacity == 0 {
            return Ok(());
        }
        let buffer = checked(buffer)?.cast::<u8>();
        require(needed < capacity, Error::BufferTooSmall)?;
        writer.write(slice::from_raw_parts_mut(buffer, needed));
        buffer.add(needed).write(0);
        Ok(())
    })
}
