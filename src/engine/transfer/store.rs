//! From a plane to the caller's cells.

use super::{blocks, split};
use crate::cells::{Cell, unpack, unpack_last};
use crate::engine::bits::deal;
use crate::engine::layout::{Layout, Line, Shape};
use crate::rect::Rect;
use crate::simd::Words;
use crate::view::{NARROW, View, with_cell_type};
use fearless_simd::Simd;

/// Copies `rect`, which lies on the board, to `view`, whose cells are this thread's alone.
#[inline(always)]
pub fn store_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    view: View,
) {
    with_cell_type!(view, T => store_cells::<S, T>(simd, layout, plane, rect, view));
}

#[inline(always)]
fn store_cells<S: Simd, T: Cell>(
    simd: S,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    mut view: View,
) {
    if layout.shape != Shape::Tall {
        layout.for_lines(
            rect.rows(),
            #[inline(always)]
            |row, line| {
                // SAFETY: the cells are ours.
                store_line::<S, T>(simd, plane, line, rect.column, unsafe { view.row_mut(row) });
            },
        );
    } else if let Some(mut column) = view.flattened().filter(|_| rect.n == 1) {
        // SAFETY: the cells are ours.
        let cells = unsafe { column.row_mut(0) };
        store_line::<S, T>(simd, plane, layout.line(rect.column), rect.row, cells);
    } else {
        for (word, mask, block) in blocks(rect) {
            let place = |column| layout.line(rect.column + block.column + column).word(word);
            store_block::<S, T>(simd, view.part(block), |column| {
                plane[place(column)] >> mask.trailing_zeros()
            });
        }
    }
}

/// Fills each column of `cells` from its `word`.
#[inline(always)]
fn store_block<S: Simd, T: Cell>(simd: S, mut cells: View, word: impl Fn(usize) -> u64) {
    let (m, n) = cells.size();
    if n <= NARROW {
        for column in 0..n {
            let mut bits = word(column);
            for cell in cells.column(column) {
                // SAFETY: a cell of the view, and ours.
                unsafe { *cell = T::from(bits & 1 != 0) };
                bits >>= 1;
            }
        }
        return;
    }
    let mut bits = [0; 64];
    for (column, bits) in bits[..n].iter_mut().enumerate() {
        *bits = word(column);
    }
    deal::<_, 64, false>(&mut bits);
    for (row, &bits) in bits[..m].iter().enumerate() {
        cells.prefetch(row, 64);
        // SAFETY: the cells are ours.
        unpack::<S, T>(simd, bits, unsafe { cells.row_mut(row) });
    }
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
