//! Copying rectangles of cells between the caller's integers and a board's bits.

mod load;
mod store;

use super::Board;
use super::access::spans;
use super::layout::{Layout, Shape};
use crate::rect::Rect;
use crate::simd::vectorize;
use crate::threads::{self, Threads};
use crate::view::{BYTES_PER_NANOSECOND, View};
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use load::load_piece;
use store::store_piece;

impl Board {
    /// Copies `view` onto the board at `row` and `column`, and says whether every cell was 0 or 1.
    pub fn load(&mut self, row: usize, column: usize, view: &View, threads: &mut Threads) -> bool {
        let (m, n) = view.size();
        let rect = Rect { row, column, m, n };
        self.edit(rect);
        if rect == self.whole() {
            self.planes.expect_dense();
        }
        let plane = self.planes.share()[self.current()];
        let (cpu, layout) = (self.cpu, &self.layout);
        let valid = AtomicBool::new(true);
        in_pieces(layout, rect, view, threads, false, |rect, view| {
            if !vectorize!(cpu, load_piece(layout, plane, *rect, view)) {
                valid.store(false, Relaxed);
            }
        });
        valid.into_inner()
    }

    /// Fills `view` from the board at `row` and `column`.
    pub fn store(&self, row: usize, column: usize, view: &View, threads: &mut Threads) {
        let (m, n) = view.size();
        let (cpu, layout, plane) = (self.cpu, &self.layout, self.planes.get(self.current()));
        // Backwards, since the cells that were loaded last are the likeliest to be in the cache.
        in_pieces(layout, Rect { row, column, m, n }, view, threads, true, |rect, view| {
            vectorize!(cpu, store_piece(layout, plane, *rect, view));
        });
    }
}

/// Does `task` for parts of `rect`, and the same parts of `view`, that share no word of the board.
#[inline(always)]
fn in_pieces(
    layout: &Layout,
    rect: Rect,
    view: &View,
    threads: &mut Threads,
    backwards: bool,
    task: impl Fn(&Rect, &View) + Sync,
) {
    assert!(rect.rows().end <= layout.m && rect.columns().end <= layout.n);
    if rect.is_empty() {
        return;
    }
    if view.area() <= 1 << 16 {
        return task(&rect, view);
    }
    let threads = threads.for_work(view.bytes() / BYTES_PER_NANOSECOND);
    let n = 1 << 16;
    // A tall ribbon is loaded up to 512 rows of a line at once, which no two threads may share.
    let m = (n / rect.n + 1).next_multiple_of(512);
    let (rows, columns) = (
        rect.row / m..rect.rows().end.div_ceil(m),
        rect.column / n..rect.columns().end.div_ceil(n),
    );
    let count = rows.len() * columns.len();
    threads::for_each(threads, count, |index| {
        let index = if backwards { count - 1 - index } else { index };
        let (row, column) =
            (rows.start + index / columns.len(), columns.start + index % columns.len());
        let piece = Rect { row: row * m, column: column * n, m, n }.intersection(rect);
        task(
            &piece,
            &view.part(Rect {
                row: piece.row - rect.row,
                column: piece.column - rect.column,
                ..piece
            }),
        );
    });
}

/// The rectangle and the view, such that their rows are the board's lines. None if only a
/// transposition could make them so.
#[inline(always)]
fn lines(layout: &Layout, rect: Rect, view: &View) -> Option<(Rect, View)> {
    match layout.shape {
        Shape::Tall => Some((rect.transposed(), view.flattened().filter(|_| rect.n == 1)?)),
        _ => Some((rect, *view)),
    }
}

/// How a run of cells along a line falls into words.
struct Span {
    length: usize,
    /// The cells that fill whole words, counted from the run's first.
    whole: Range<usize>,
    /// The first of those words.
    word: usize,
    /// The cells after those, if they are fastest converted as part of the run's last 64.
    tail: usize,
}

impl Span {
    #[inline(always)]
    fn of<T>(cells: Range<usize>) -> Self {
        let (length, word) = (cells.len(), cells.start.div_ceil(64));
        let head = (cells.start.wrapping_neg() % 64).min(length);
        let whole = head..length - (length - head) % 64;
        let tail = if size_of::<T>() <= 2 && !whole.is_empty() { length - whole.end } else { 0 };
        Self { length, whole, word, tail }
    }

    /// The word after the whole ones.
    #[inline(always)]
    fn end(&self) -> usize {
        self.word + self.whole.len() / 64
    }

    /// The start and length of what is left over at either end.
    #[inline(always)]
    fn ends(&self) -> impl Iterator<Item = (usize, usize)> {
        let after = self.length - self.whole.end - self.tail;
        [(0, self.whole.start), (self.whole.end, after)].into_iter().filter(|end| end.1 > 0)
    }
}

/// Whether a part of a tall ribbon is faster copied cell by cell than transposed.
#[inline(always)]
fn by_cells(rect: Rect) -> bool {
    rect.n <= 5 || rect.m * rect.n <= 512
}

/// A part of a tall ribbon that lies in one word of each of its lines, which are at most 64.
struct Block {
    word: usize,
    /// The bits of that word that it covers.
    mask: u64,
    /// Its place in the view.
    cells: Rect,
}

impl Block {
    /// The blocks of `rect`'s columns from `column` on, in `rows`.
    #[inline(always)]
    fn all(rect: Rect, rows: Range<usize>, column: usize) -> impl Iterator<Item = Self> {
        spans(rows).map(move |(word, mask)| {
            let row = 64 * word + mask.trailing_zeros() as usize - rect.row;
            let (m, n) = (mask.count_ones() as usize, (rect.n - column).min(64));
            Self { word, mask, cells: Rect { row, column, m, n } }
        })
    }

    /// Its first row's bit.
    #[inline(always)]
    fn first(&self) -> usize {
        self.mask.trailing_zeros() as usize
    }
}

/// Cuts `rect` into stacks of blocks that fill a vector of `lanes`, each as its first word, its
/// rows and its first column in the view.
#[inline(always)]
fn stacks(rect: Rect, lanes: usize) -> impl Iterator<Item = (usize, Range<usize>, usize)> {
    let (height, end) = (64 * lanes, rect.rows().end);
    (rect.row / height..end.div_ceil(height)).flat_map(move |stack| {
        let rows = rect.row.max(stack * height)..end.min((stack + 1) * height);
        (0..rect.n).step_by(64).map(move |column| (stack * lanes, rows.clone(), column))
    })
}
