//! Many generations of boards in the caller's memory: `life_options`, `life_view` and `life_run`.

use super::status::life_status;
use super::step::life_step;
use super::{checked, guard, sizes};
use crate::batch;
use crate::error::{Error, Result, require};
use crate::rule::{Edges, Game, Rule};
use crate::simd::Cpu;
use crate::threads::Threads;
use crate::view::{Batch, View};
use core::ffi::{CStr, c_char, c_int, c_void};

/// Everything beyond the edges is dead and stays dead, even under a B0 rule.
pub const LIFE_EDGES_DEAD: c_int = 0;
/// Opposite edges touch. All eight offsets count, modulo the size, so on 1 x 1 a cell is its own
/// neighbour eight times.
pub const LIFE_EDGES_TORUS: c_int = 1;

/// Cells of one byte: int8_t, uint8_t or bool.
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
    /// Any two-state rule on eight neighbours, B0 included: "B36/S23", "S23/B36", "B36S23",
    /// "23/36" (survival first) or "Life", in either case. NULL means "B3/S23". A ":T" or ":P"
    /// suffix is an error here; use `edges`.
    pub rule: *const c_char,
    /// LIFE_EDGES_DEAD or LIFE_EDGES_TORUS.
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

/// The game and the thread limit.
#[inline]
pub(super) unsafe fn read_options(options: *const life_options) -> Result<(Game, usize)> {
    if options.is_null() {
        return Ok((Game::DEFAULT, 0));
    }
    let options = &*checked(options)?;
    let edges = match options.edges {
        LIFE_EDGES_DEAD => Edges::Dead,
        LIFE_EDGES_TORUS => Edges::Torus,
        _ => return Err(Error::UnknownConstant),
    };
    let rule = match options.rule.is_null() {
        true => Rule::CONWAY,
        false => {
            Rule::parse(CStr::from_ptr(options.rule).to_bytes()).map_err(|(status, _)| status)?
        }
    };
    Ok((Game { rule, edges }, usize::try_from(options.threads).map_err(|_| Error::BadThreads)?))
}

#[inline]
pub(super) unsafe fn read_view(view: *const life_view) -> Result<View> {
    let view = &*checked(view)?;
    let (m, n) = sizes(view.m, view.n)?;
    let known = [LIFE_CELL_INT8, LIFE_CELL_INT16, LIFE_CELL_INT32, LIFE_CELL_INT64];
    require(known.contains(&view.cell_type), Error::UnknownConstant)?;
    View::new(view.cells.cast(), view.cell_type as usize, m, n, view.row_stride)
}

/// Advances `board`, m rows of n ints, by any number of generations, in place.
///
/// The cells are converted to bits once, in scratch memory of at most about 3 bits a cell. Regions
/// that are empty, still or blinking cost no time, and once the whole board has repeated the
/// remaining generations are skipped exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run(
    board: *mut c_int,
    m: c_int,
    n: c_int,
    generations: u64,
    options: *const life_options,
) -> life_status {
    // `batch` would choose the same, but a small board would notice the detour.
    if generations == 1 && options.is_null() {
        return life_step(board, m, n);
    }
    let view = life_view { cells: board.cast(), cell_type: LIFE_CELL_INT32, m, n, row_stride: 0 };
    run_boards(&view, 1, 0, generations, options)
}

/// life_run() for any cell type and row stride. The view's edges are the board's edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_run_view(
    board: *const life_view,
    generations: u64,
    options: *const life_options,
) -> life_status {
    run_boards(board, 1, 0, generations, options)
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
    run_boards(first, count, board_stride, generations, options)
}

#[inline(always)]
unsafe fn run_boards(
    first: *const life_view,
    count: usize,
    board_stride: usize,
    generations: u64,
    options: *const life_options,
) -> life_status {
    guard(|| {
        let (game, thread_limit) = read_options(options)?;
        let first = match read_view(first) {
            Err(Error::NullPointer) if count == 0 => return Ok(()),
            first => first?,
        };
        let boards = Batch::new(first, count, board_stride)?;
        batch::run(Cpu::detect(), &boards, game, generations, &mut Threads::new(thread_limit))
    })
}
