//! Many generations of boards in the caller's memory: `life_options`, `life_view` and `life_run`.

use super::status::life_status;
use super::step::life_step;
use super::{checked, guard, items, items_mut, sizes};
use crate::{BatchMut, Edges, Error, Options, ParseError, Result, Rule, View, ViewMut};
use core::ffi::{CStr, c_char, c_int, c_void};

/// Everything beyond the edges is dead and stays dead, even under a B0 rule.
pub const LIFE_EDGES_DEAD: c_int = 0;
/// Opposite edges touch. All eight offsets count, modulo the size, so on 1 x 1 a cell is its own
/// neighbour eight times.
pub const LIFE_EDGES_TORUS: c_int = 1;
/// An endless plane. This is for grids only: a caller's buffer has edges.
pub const LIFE_EDGES_OPEN: c_int = 2;

/// Cells of one byte: int8_t, uint8_t or, under a rule of two states, bool.
pub const LIFE_CELL_INT8: c_int = 1;
/// Cells of int16_t or uint16_t.
pub const LIFE_CELL_INT16: c_int = 2;
/// Cells of int32_t or uint32_t.
pub const LIFE_CELL_INT32: c_int = 4;
/// Cells of int64_t or uint64_t.
pub const LIFE_CELL_INT64: c_int = 8;

/// How a board is run. A NULL pointer to this, or all zeroes, means the defaults.
#[repr(C)]
pub struct life_options {
    /// NULL means "B3/S23". Otherwise, in either case, a rule such as "B36/S23", "23/36" (survival
    /// first), "HighLife", "B2-a/S12" (isotropic), "B2/S34H" (hexagonal), "B2/S013V" (von Neumann),
    /// "MAP..." or "345/2/4" (Generations). A ":T" or ":P" suffix is an error here; use `edges`.
    pub rule: *const c_char,
    /// One of LIFE_EDGES_*.
    pub edges: c_int,
    /// 0: as many threads as pay off. 1: the caller's only. k: at most k. Never more than the
    /// process's CPU affinity and quota allow.
    pub threads: c_int,
}

/// A board, or a rectangle of one, in the caller's memory.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct life_view {
    /// The top-left cell, aligned to the size of a cell.
    pub cells: *mut c_void,
    /// One of LIFE_CELL_*, each of which is its type's size in bytes.
    pub cell_type: c_int,
    /// Rows.
    pub m: c_int,
    /// Columns.
    pub n: c_int,
    /// The bytes from the start of one row to the next. 0: rows follow each other.
    pub row_stride: usize,
}

#[inline]
pub(super) unsafe fn read_options(options: *const life_options) -> Result<Options> {
    if options.is_null() {
        return Ok(Options::DEFAULT);
    }
    let life_options { rule, edges, threads } = *checked(options)?;
    Ok(Options {
        edges: *Edges::ALL.get(edges as usize).ok_or(Error::UnknownConstant)?,
        rule: read_rule(rule)?,
        threads: usize::try_from(threads).map_err(|_| Error::BadThreads)?,
    })
}

#[inline]
pub(super) unsafe fn read_rule(rule: *const c_char) -> Result<Rule, ParseError> {
    if rule.is_null() { Ok(Rule::LIFE) } else { Rule::parse(CStr::from_ptr(rule).to_bytes()) }
}

#[inline]
pub(super) unsafe fn read_view<'a>(view: *const life_view) -> Result<View<'a>> {
    let life_view { cells, cell_type, m, n, row_stride } = *checked(view)?;
    sizes(m, n)
        .and_then(|(m, n)| View::from_raw_parts(cells.cast(), cell_type as usize, m, n, row_stride))
}

#[inline]
pub(super) unsafe fn read_view_mut<'a>(view: *const life_view) -> Result<ViewMut<'a>> {
    let life_view { cells, cell_type, m, n, row_stride } = *checked(view)?;
    sizes(m, n).and_then(|(m, n)| {
        ViewMut::from_raw_parts(cells.cast(), cell_type as usize, m, n, row_stride)
    })
}

#[inline]
unsafe fn read_batch<'a>(
    first: *const life_view,
    count: usize,
    stride: usize,
) -> Result<BatchMut<'a>> {
    match read_view_mut(first) {
        Err(Error::NullPointer) if count == 0 => BatchMut::new::<u8>(&mut [], 0, 0, 0),
        first => BatchMut::from_raw_parts(first?, count, stride),
    }
}

/// Advances `board`, m rows of n ints, by any number of generations, in place.
///
/// The cells are converted to bits once, in scratch memory of about 3 bits a cell, counting whole
/// pieces of 16 rows by 64 columns. Regions that are empty, still or blinking cost no time, and once
/// the whole board has repeated the remaining generations are skipped exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run(
    board: *mut c_int,
    m: c_int,
    n: c_int,
    generations: u64,
    options: *const life_options,
) -> life_status {
    // The plan would choose the same, but a small board would notice the detour.
    if generations == 1 && options.is_null() {
        return life_step(board, m, n);
    }
    let view = life_view { cells: board.cast(), cell_type: LIFE_CELL_INT32, m, n, row_stride: 0 };
    life_run_view(&view, generations, options)
}

/// life_run() for any cell type and row stride. The view's edges are the board's edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run_view(
    board: *const life_view,
    generations: u64,
    options: *const life_options,
) -> life_status {
    guard(|| {
        read_options(options)
            .and_then(|options| crate::run(read_view_mut(board)?, generations, &options))
    })
}

/// life_run_view() for `count` boards of one shape, much faster than a call for each.
///
/// Each board starts `board_stride` bytes after the last; 0 means m times the row stride. Boards may
/// lie side by side in a larger image, but no two may share a cell. If any cell is bad, no board
/// changes. Scratch memory does not grow with `count`. If `count` is 0, `first` and its cells may be
/// NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run_batch(
    first: *const life_view,
    count: usize,
    board_stride: usize,
    generations: u64,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let options = read_options(options)?;
        crate::run_batch(read_batch(first, count, board_stride)?, generations, &options)
    })
}

/// life_run_batch() with a number of generations for each of the `count` boards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run_each(
    first: *const life_view,
    count: usize,
    board_stride: usize,
    generations: *const u64,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let options = read_options(options)?;
        crate::run_each(
            read_batch(first, count, board_stride)?,
            items(generations, count)?,
            &options,
        )
    })
}

/// life_run_batch() that also fills `count` rows of `generations + 1` populations, the first being
/// the board's as given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_trace_batch(
    first: *const life_view,
    count: usize,
    board_stride: usize,
    generations: usize,
    populations: *mut u64,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let (options, boards) = (read_options(options)?, read_batch(first, count, board_stride)?);
        let populations =
            items_mut(populations, count.saturating_mul(generations.saturating_add(1)))?;
        crate::trace_batch(boards, generations, populations, &options)
    })
}
