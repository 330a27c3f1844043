//! From a plane to the caller's cells.

use super::{NARROW, Span, blocks, lines};
use crate::cells::{Cell, unpack};
use crate::engine::bits::deal;
use crate::engine::layout::{Layout, Line};
use crate::narrow::unpack_rows;
use crate::rect::Rect;
use crate::simd::Words;
use crate::view::{View, with_cell_type};
use core::mem::MaybeUninit;
use fearless_simd::Simd;

/// Copies `rect`, which lies on the board, to `view`, whose cells are this thread's alone.
#[inline(always)]
pub fn store_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    view: &View,
) {
    with_cell_type!(view, T => store_cells::<S, T>(simd, layout, plane, rect, view));
}

#[inline(always)]
fn store_cells<S: Simd, T: Cell>(simd: S, layout: &Layout, plane: &[u64], rect: Rect, view: &View) {
    let Some((rect, mut view)) = lines(layout, rect, view) else {
        for (word, mask, block) in blocks(rect) {
            let place = |column| layout.line(rect.column + block.column + column).word(word);
            store_block::<S, T>(simd, view.part(block), |column| {
                plane[place(column)] >> mask.trailing_zeros()
            });
        }
        return;
    };
    let span = Span::of(rect.columns());
    for row in (0..rect.m).step_by(64) {
        let m = (rect.m - row).min(64);
        let lines = rect.row + row..rect.row + row + m;
        if !span.whole.is_empty() {
            layout.for_lines(
                lines.clone(),
                #[inline(always)]
                |down, line| {
                    // SAFETY: the cells are ours.
                    let cells = unsafe { &mut view.row_mut(row + down)[span.whole.clone()] };
                    store_line::<S, T>(simd, plane, line, span.word, cells);
                },
            );
        }
        for (column, n) in span.ends(rect.n) {
            let (word, shift) = ((rect.column + column) / 64, (rect.column + column) % 64);
            let mut words = [MaybeUninit::uninit(); 64];
            layout.for_lines(
                lines.clone(),
                #[inline(always)]
                |down, line| _ = words[down].write(plane[line.word(word)] >> shift),
            );
            // SAFETY: `m` words have just been written, and the cells are ours.
            unsafe {
                let words = core::slice::from_raw_parts(words.as_ptr().cast(), m);
                unpack_rows::<S, T>(simd, words, &view.part(Rect { row, column, m, n }));
            }
        }
    }
}

/// Fills each column of `cells` from its `word`.
#[inline(always)]
fn store_block<S: Simd, T: Cell>(simd: S, cells: View, word: impl Fn(usize) -> u64) {
    let n = cells.size().1;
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
    let mut words = [0; 64];
    for (column, bits) in words[..n].iter_mut().enumerate() {
        *bits = word(column);
    }
    deal::<_, 64, false>(&mut words);
    // SAFETY: the cells are ours.
    unsafe { unpack_rows::<S, T>(simd, &words, &cells) };
}

/// Whole words of a line, from `word` on.
#[inline(always)]
fn store_line<S: Simd, T: Cell>(simd: S, plane: &[u64], line: Line, word: usize, cells: &mut [T]) {
    line.zip(
        word,
        cells.as_chunks_mut::<64>().0.iter_mut(),
        // SAFETY: the piece lies on the board, so its words lie in the plane.
        #[inline(always)]
        |place, cells| unpack(simd, unsafe { *plane.get_unchecked(place) }, cells),
    );
}
