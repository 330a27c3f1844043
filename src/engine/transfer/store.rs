//! From a plane to the caller's cells.

use super::{Block, Span, by_cells, lines, stacks};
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
    _: S,
    zero: V,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    view: &View,
) {
    with_cell_type!(view, T => store_cells::<S, V, T>(zero, layout, plane, rect, view));
}

#[inline(always)]
fn store_cells<S: Simd, V: Words<S>, T: Cell>(
    zero: V,
    layout: &Layout,
    plane: &[u64],
    rect: Rect,
    view: &View,
) {
    let simd = zero.token();
    let Some((rect, mut view)) = lines(layout, rect, view) else {
        for (word, rows, column) in stacks(rect, V::LEN) {
            let (blocks, n) = (Block::all(rect, rows, column), (rect.n - column).min(64));
            let lines = rect.column + column..rect.column + column + n;
            let line = |line| &plane[layout.line(line).word(word)..][..V::LEN];
            match by_cells(Rect { n, ..rect }) {
                true => cell_by_cell::<T>(view, blocks, lines.map(line), word),
                false => transposing::<S, V, T>(zero, view, blocks, lines.map(line), word),
            }
        }
        return;
    };
    let span = Span::of::<T>(rect.columns());
    for row in (0..rect.m).step_by(64) {
        let m = (rect.m - row).min(64);
        let lines = rect.row + row..rect.row + row + m;
        if !span.whole.is_empty() {
            layout.for_lines(
                lines.clone(),
                #[inline(always)]
                |down, line| {
                    view.prefetch(row + down);
                    // SAFETY: the cells are ours.
                    store_line::<S, T>(simd, plane, line, &span, unsafe {
                        view.row_mut(row + down)
                    });
                },
            );
        }
        for (column, n) in span.ends() {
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

/// Stores a stack of blocks. `lines` has their words of each column, from `word` on.
#[inline(always)]
fn cell_by_cell<'a, T: Cell>(
    view: &View,
    blocks: impl Iterator<Item = Block>,
    lines: impl Iterator<Item = &'a [u64]> + Clone,
    word: usize,
) {
    for block in blocks {
        for (column, words) in lines.clone().enumerate() {
            let mut bits = words[block.word - word] >> block.first();
            for cell in view.part(block.cells).column(column) {
                // SAFETY: a cell of the view, and ours.
                unsafe { *cell = T::from(bits & 1 != 0) };
                bits >>= 1;
            }
        }
    }
}

/// The same, with a lane for each block.
#[inline(always)]
fn transposing<'a, S: Simd, V: Words<S>, T: Cell>(
    zero: V,
    view: &View,
    blocks: impl Iterator<Item = Block>,
    lines: impl Iterator<Item = &'a [u64]>,
    word: usize,
) {
    let (mut stack, mut words) = ([zero; 64], [0; 64]);
    for (bits, words) in stack.iter_mut().zip(lines) {
        *bits = V::from_slice(zero.token(), words);
    }
    deal::<S, V, 64, false>(&mut stack);
    for block in blocks {
        for (bits, row) in words.iter_mut().zip(&stack) {
            *bits = row[block.word - word];
        }
        // SAFETY: the cells are ours.
        unsafe {
            unpack_rows::<S, T>(zero.token(), &words[block.first()..], &view.part(block.cells))
        };
    }
}

/// The whole words of a line, and its tail.
#[inline(always)]
fn store_line<S: Simd, T: Cell>(simd: S, plane: &[u64], line: Line, span: &Span, cells: &mut [T]) {
    let mut last = 0;
    line.zip(
        span.word,
        cells[span.whole.clone()].as_chunks_mut::<64>().0.iter_mut(),
        #[inline(always)]
        |place, cells| {
            // SAFETY: the piece lies on the board, so its words lie in the plane.
            last = unsafe { *plane.get_unchecked(place) };
            unpack(simd, last, cells);
        },
    );
    if let Some(cells) = cells.last_chunk_mut::<64>().filter(|_| span.tail > 0) {
        unpack(simd, last >> span.tail | plane[line.word(span.end())] << (64 - span.tail), cells);
    }
}
