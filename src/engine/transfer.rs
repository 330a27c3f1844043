//! Copying rectangles of cells between the caller's integers and a board's bits.

use super::Board;
use super::access::spans;
use super::layout::{Layout, Line, Shape, low_bits};
use super::planes::Shared;
use crate::cells::{Cell, Checker, unpack, unpack_last};
use crate::simd::{Words, vectorize};
use crate::threads::{self, Threads};
use crate::view::{BYTES_PER_NANOSECOND, NARROW, Rect, View, with_cell_type};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use fearless_simd::Simd;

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
            if !vectorize!(cpu, load_piece(layout, plane, rect, view)) {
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
        in_pieces(
            layout,
            Rect { row, column, m, n },
            view,
            threads,
            true,
            |rect, view| {
                vectorize!(cpu, store_piece(layout, plane, rect, view));
            },
        );
    }
}

/// Does `task` for parts of `rect`, and the same parts of `view`, that share no word of the board.
fn in_pieces(
    layout: &Layout,
    rect: Rect,
    view: &View,
    threads: &mut Threads,
    backwards: bool,
    task: impl Fn(Rect, View) + Sync,
) {
    assert!(rect.rows().end <= layout.m && rect.columns().end <= layout.n);
    if rect.is_empty() {
        return;
    }
    let threads = threads.for_work(view.area() * view.cell_size() / BYTES_PER_NANOSECOND);
    if view.area() <= 1 << 16 {
        return task(rect, *view);
    }
    let n = 1 << 16;
    let m = (n / rect.n + 1).next_multiple_of(256);
    let (rows, columns) = (
        rect.row / m..rect.rows().end.div_ceil(m),
        rect.column / n..rect.columns().end.div_ceil(n),
    );
    let count = rows.len() * columns.len();
    threads::for_each(threads, count, |index| {
        let index = if backwards { count - 1 - index } else { index };
        let (row, column) = (
            rows.start + index / columns.len(),
            columns.start + index % columns.len(),
        );
        let piece = Rect {
            row: row * m,
            column: column * n,
            m,
            n,
        }
        .intersection(rect);
        task(
            piece,
            view.part(Rect {
                row: piece.row - rect.row,
                column: piece.column - rect.column,
                ..piece
            }),
        );
    });
}

/// How a run of cells from `start` on falls into words: its length before the first whole word,
/// and that word's index.
#[inline(always)]
fn split(start: usize, length: usize) -> (usize, usize) {
    ((start.wrapping_neg() % 64).min(length), start.div_ceil(64))
}

/// The parts of `rect` that lie in one word each of a tall ribbon's lines: that word, its bits in
/// use, and the rectangle relative to `rect`, at most 64 x 64.
#[inline(always)]
fn blocks(rect: Rect) -> impl Iterator<Item = (usize, u64, Rect)> {
    spans(rect.rows()).flat_map(move |(word, mask)| {
        let (row, m) = (
            64 * word + mask.trailing_zeros() as usize - rect.row,
            mask.count_ones() as usize,
        );
        (0..rect.n).step_by(64).map(move |column| {
            (
                word,
                mask,
                Rect {
                    row,
                    column,
                    m,
                    n: (rect.n - column).min(64),
                },
            )
        })
    })
}

#[inline(always)]
fn load_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: Shared,
    rect: Rect,
    view: View,
) -> bool {
    with_cell_type!(view, T => {
        let mut loader = Loader::<S, T> { checker: Checker::new(simd), plane };
        if layout.shape != Shape::Tall {
            layout.for_lines(rect.rows(), #[inline(always)] |row, line| {
                loader.line(line, rect.column, view.row(row));
            });
        } else if let Some(column) = view.flattened().filter(|_| rect.n == 1) {
            loader.line(layout.line(rect.column), rect.row, column.row(0));
        } else {
            for (word, mask, block) in blocks(rect) {
                let (cells, first) = (view.part(block), mask.trailing_zeros() as usize);
                let place = |column| layout.line(rect.column + block.column + column).word(word);
                if block.n <= NARROW {
                    for column in 0..block.n {
                        // SAFETY: cells of the view.
                        let bits = cells.column(column).fold(0u64, |bits, cell| (bits | loader.checker.one(unsafe { *cell })).rotate_right(1));
                        loader.merge(place(column), mask, bits.rotate_left((first + block.m) as u32));
                    }
                    continue;
                }
                let mut bits = [0; 64];
                for (row, bits) in bits[first..][..block.m].iter_mut().enumerate() {
                    cells.prefetch(row, 64);
                    *bits = loader.checker.pack(cells.row(row));
                }
                transpose(&mut bits);
                for (column, &bits) in bits[..block.n].iter().enumerate() {
                    loader.merge(place(column), mask, bits);
                }
            }
        }
        loader.checker.all_valid()
    })
}

/// Writes the words of one piece, which lies on the board and is this thread's alone.
struct Loader<S: Simd, T: Cell> {
    checker: Checker<S, T>,
    plane: Shared,
}

impl<S: Simd, T: Cell> Loader<S, T> {
    #[inline(always)]
    fn line(&mut self, line: Line, start: usize, cells: &[T]) {
        let (head, word) = split(start, cells.len());
        if head > 0 {
            let bits = self.checker.pack(&cells[..head]);
            self.merge(
                line.word(word - 1),
                low_bits(head) << (start % 64),
                bits << (start % 64),
            );
        }
        let whole = cells[head..].as_chunks::<64>().0;
        line.zip(
            word,
            whole.iter(),
            #[inline(always)]
            |place, cells| {
                let bits = self.checker.pack(cells);
                self.merge(place, u64::MAX, bits);
            },
        );
        let tail = (cells.len() - head) % 64;
        if tail > 0 {
            let bits = self.checker.pack_last(cells, tail);
            self.merge(line.word(word + whole.len()), low_bits(tail), bits);
        }
    }

    #[inline(always)]
    fn merge(&mut self, word: usize, mask: u64, bits: u64) {
        let at = self.plane.at(word);
        // SAFETY: a word of this piece.
        unsafe { *at = *at & !mask | bits };
    }
}

#[inline(always)]
fn store_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    mut view: View,
) {
    // SAFETY: no other piece has these cells.
    with_cell_type!(view, T => unsafe {
        if layout.shape != Shape::Tall {
            layout.for_lines(rect.rows(), #[inline(always)] |row, line| {
                store_line::<S, T>(simd, plane, line, rect.column, view.row_mut(row));
            });
        } else if let Some(mut column) = view.flattened().filter(|_| rect.n == 1) {
            store_line::<S, T>(simd, plane, layout.line(rect.column), rect.row, column.row_mut(0));
        } else {
            for (word, mask, block) in blocks(rect) {
                let mut cells = view.part(block);
                let word = |column| plane[layout.line(rect.column + block.column + column).word(word)] >> mask.trailing_zeros();
                if block.n <= NARROW {
                    for column in 0..block.n {
                        let mut bits = word(column);
                        for cell in cells.column::<T>(column) {
                            *cell = T::from(bits & 1 != 0);
                            bits >>= 1;
                        }
                    }
                    continue;
                }
                let mut bits = [0; 64];
                for (column, bits) in bits[..block.n].iter_mut().enumerate() {
                    *bits = word(column);
                }
                transpose(&mut bits);
                for (row, &bits) in bits[..block.m].iter().enumerate() {
                    cells.prefetch(row, 64);
                    unpack::<S, T>(simd, bits, cells.row_mut(row));
                }
            }
        }
    });
}

#[inline(always)]
fn store_line<S: Simd, T: Cell>(simd: S, plane: &[u64], line: Line, start: usize, cells: &mut [T]) {
    let (head, word) = split(start, cells.len());
    let mut last = 0;
    if head > 0 {
        last = plane[line.word(word - 1)];
        unpack(simd, last >> (start % 64), &mut cells[..head]);
    }
    let (count, tail) = ((cells.len() - head) / 64, (cells.len() - head) % 64);
    line.zip(
        word,
        cells[head..].as_chunks_mut::<64>().0.iter_mut(),
        #[inline(always)]
        |place, cells| {
            // SAFETY: the piece lies on the board, so its words lie in the plane.
            last = unsafe { *plane.get_unchecked(place) };
            unpack(simd, last, cells);
        },
    );
    if tail > 0 {
        unpack_last(simd, last, plane[line.word(word + count)], cells, tail);
    }
}

/// Mirrors 64 x 64 bits in their diagonal, by swapping ever smaller squares.
#[inline(always)]
fn transpose(bits: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_squares<const SIZE: usize>(bits: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for pair in bits.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = pair.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> SIZE ^ *lower) & low_halves;
                (*upper, *lower) = (*upper ^ difference << SIZE, *lower ^ difference);
            }
        }
    }
    swap_squares::<32>(bits);
    swap_squares::<16>(bits);
    swap_squares::<8>(bits);
    swap_squares::<4>(bits);
    swap_squares::<2>(bits);
    swap_squares::<1>(bits);
}
