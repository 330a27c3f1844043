//! Rule strings and pattern files.

use super::handle::{life_grid, reading};
use super::run::read_rule;
use super::status::life_status;
use super::{checked, guard, items, items_mut, sizes};
use crate::error::require;
use crate::pattern::Writer;
use crate::{Error, Format, Grid, ParseError, ParseOptions};
use core::ffi::{c_char, c_int};

/// RLE, as Golly and LifeWiki use it. Like the other formats, it keeps the size, position, rule,
/// edges and generation, so a run can be saved, loaded and continued.
pub const LIFE_FORMAT_RLE: c_int = 0;
/// .cells: a '.' or 'O' for every cell. It cannot hold the dying cells of Generations.
pub const LIFE_FORMAT_CELLS: c_int = 1;
/// Golly's quadtree, for patterns that are huge but regular.
pub const LIFE_FORMAT_MACROCELL: c_int = 2;

/// Why a rule, a symmetry or a pattern was refused.
#[repr(C)]
pub struct life_error {
    /// The line, from 1; 0 if the cause is in no one place.
    pub line: usize,
    /// The byte within that line as UTF-8, from 1; 0 if the cause is in no one place.
    pub column: usize,
    /// The cause, as one line of NUL-terminated ASCII.
    pub message: [c_char; 256],
}

/// The body of a call that fills in `error`, unless that is NULL.
pub(super) unsafe fn explained(
    error: *mut life_error,
    body: impl FnOnce() -> Result<(), ParseError>,
) -> life_status {
    guard(|| {
        require(error.is_aligned(), Error::Misaligned)?;
        let outcome = body();
        if !error.is_null() {
            let (line, column, message) = outcome
                .as_ref()
                .err()
                .map_or((0, 0, [0; _]), |error| (error.line, error.column, error.message));
            error.write(life_error { line, column, message: message.map(|byte| byte as c_char) });
        }
        Ok(outcome?)
    })
}

/// Returns what any call would for this `rule`, and reads its count of `states`: 2, or up to 256
/// under Generations. If it is refused, `error` quotes it and names its family or its fault. Any of
/// the three may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_rule_check(
    rule: *const c_char,
    states: *mut c_int,
    error: *mut life_error,
) -> life_status {
    explained(error, || {
        let rule = read_rule(rule)?;
        if !states.is_null() {
            checked(states)?.write(rule.states() as c_int);
        }
        Ok(())
    })
}

/// Makes a grid from `length` bytes of a pattern file, whose format is told by its content: RLE,
/// macrocell, MCell, Life 1.05 or 1.06, an apgcode, or a picture such as .cells or a table of 0s and
/// 1s. It may be gzipped. docs/formats.md has the details and limits.
///
/// The grid takes the file's rule and generation. With m = n = 0 it has the file's own board, of at
/// most 2^32 cells, or is open if there is none. Its frame is then the pattern's own size. Otherwise
/// the pattern is centred on a board of m rows and n columns; if those are the size of the file's
/// own, it keeps its position there.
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
    explained(error, || {
        let (text, size, place) =
            (items(checked(text)?.cast::<u8>(), length)?, sizes(m, n)?, checked(grid)?);
        let options =
            ParseOptions { size: Some(size).filter(|&size| size != (0, 0)), ..Default::default() };
        place.write(life_grid::export(Grid::parse_with(text, &options)?)?);
        Ok(())
    })
}

/// Writes a grid as NUL-terminated text in one of the LIFE_FORMAT_* formats.
///
/// `*length` is set to the text's length without its NUL, even if the buffer will not do; after any
/// other failure it is 0. Ask for it with a NULL buffer and a capacity of 0, which succeeds, and then
/// pass a buffer of `*length + 1` bytes. A buffer that is too small is not touched. One may have been
/// written if the call is interrupted or memory runs out.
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
        let format = *[Format::Rle, Format::Cells, Format::Macrocell]
            .get(format as usize)
            .ok_or(Error::UnknownConstant)?;
        reading(grid, |grid, progress| {
            let spend = &mut progress.showing(grid);
            let mut writer = Writer::new(grid, format, spend)?;
            let needed = writer.measure(spend)?;
            length.write(needed);
            if buffer.is_null() && capacity == 0 {
                return Ok(());
            }
            let buffer = checked(buffer)?.cast::<u8>();
            require(needed < capacity, Error::BufferTooSmall)?;
            writer.write(items_mut(buffer, needed)?, spend).inspect_err(|_| length.write(0))?;
            buffer.add(needed).write(0);
            Ok(())
        })
    })
}
