//! From the caller's cells to a plane.

use super::{Block, Span, by_cells, lines, stacks};
use crate::cells::{Cell, Checker};
use crate::engine::bits::deal;
use crate::engine::layout::{Layout, Line, low_bits};
use crate::engine::planes::Shared;
use crate::narrow::pack_rows;
use crate::rect::Rect;
use crate::simd::{Words, load, store};
use crate::view::{View, with_cell_type};
use core::mem::MaybeUninit;
use core::ops::Range;
use fearless_simd::Simd;

/// Copies `view` to `rect`, and says whether every cell was 0 or 1.
#[inline(always)]
pub fn load_piece<S: Simd, V: Words<S>>(
    simd: S,
    zero: V,
    layout: &Layout,
    plane: Shared,
    rect: Rect,
    view: &View,
) -> bool {
    with_cell_type!(view, T => {
        let mut loader = Loader::<S, T> { simd, checker: Checker::new(simd), valid: true, layout, plane };
        loader.piece(zero, rect, view);
        loader.valid & loader.checker.all_valid()
    })
}

/// Writes the words of one piece, which lies on the board and is this thread's alone.
struct Loader<'a, S: Simd, T: Cell> {
    simd: S,
    checker: Checker<S, T>,
    /// Of the cells that `checker` has not seen.
    valid: bool,
    layout: &'a Layout,
    plane: Shared,
}

impl<S: Simd, T: Cell> Loader<'_, S, T> {
    #[inline(always)]
    fn piece<V: Words<S>>(&mut self, zero: V, rect: Rect, view: &View) {
        let Some((rect, view)) = lines(self.layout, rect, view) else {
            for (word, rows, column) in stacks(rect, V::LEN) {
                let (blocks, n) = (Block::all(rect, rows, column), (rect.n - column).min(64));
                let lines = rect.column + column..rect.column + column + n;
                match by_cells(Rect { n, ..rect }) {
                    true => self.cell_by_cell(view, blocks, lines),
                    false => self.transposing(zero, view, blocks, lines, word),
                }
            }
            return;
        };
        let span = Span::of::<T>(rect.columns());
        for row in (0..rect.m).step_by(64) {
            let m = (rect.m - row).min(64);
            let lines = rect.row + row..rect.row + row + m;
            if !span.whole.is_empty() {
                self.layout.for_lines(
                    lines.clone(),
                    #[inline(always)]
                    |down, line| {
                        view.prefetch(row + down);
                        self.line(line, &span, view.row(row + down))
                    },
                );
            }
            for (column, n) in span.ends() {
                let (part, mut words) =
                    (view.part(Rect { row, column, m, n }), [MaybeUninit::uninit(); 64]);
                let (words, valid) = pack_rows::<S, T>(self.simd, &part, &mut words);
                let (word, shift) = ((rect.column + column) / 64, (rect.column + column) % 64);
                self.valid &= valid;
                self.layout.for_lines(
                    lines.clone(),
                    #[inline(always)]
                    |down, line| {
                        self.merge(line.word(word), low_bits(n) << shift, words[down] << shift)
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn cell_by_cell(
        &mut self,
        view: &View,
        blocks: impl Iterator<Item = Block>,
        lines: Range<usize>,
    ) {
        for block in blocks {
            for (column, line) in lines.clone().enumerate() {
                let mut bits = 0u64;
                for cell in view.part(block.cells).column(column) {
                    // SAFETY: a cell of the view.
                    bits = (bits | self.checker.pack(&[unsafe { *cell }])).rotate_right(1);
                }
                let bits = bits.rotate_left((block.first() + block.cells.m) as u32);
                self.merge(self.layout.line(line).word(block.word), block.mask, bits);
            }
        }
    }

    /// Loads a stack of blocks, from `word` on, a lane each.
    #[inline(always)]
    fn transposing<V: Words<S>>(
        &mut self,
        zero: V,
        view: &View,
        blocks: impl Iterator<Item = Block>,
        lines: Range<usize>,
        word: usize,
    ) {
        let (mut stack, mut mask, mut words) = ([zero; 64], zero, [MaybeUninit::uninit(); 64]);
        for block in blocks {
            let (words, valid) = pack_rows::<S, T>(self.simd, &view.part(block.cells), &mut words);
            for (row, &bits) in stack[block.first()..].iter_mut().zip(&*words) {
                row[block.word - word] = bits;
            }
            mask[block.word - word] = block.mask;
            self.valid &= valid;
        }
        deal::<S, V, 64, false>(&mut stack);
        for (line, &bits) in lines.zip(&stack) {
            let at = self.plane.at(self.layout.line(line).word(word));
            // SAFETY: pieces are whole stacks high, so this vector is no other's.
            unsafe { store(at, load::<S, V>(self.simd, at) & !mask | bits) };
        }
    }

    /// The whole words of a line, and its tail.
    #[inline(always)]
    fn line(&mut self, line: Line, span: &Span, cells: &[T]) {
        line.zip(
            span.word,
            cells[span.whole.clone()].as_chunks::<64>().0.iter(),
            #[inline(always)]
            |place, cells| {
                let bits = self.checker.pack(cells);
                self.merge(place, u64::MAX, bits);
            },
        );
        if let Some(cells) = cells.last_chunk::<64>().filter(|_| span.tail > 0) {
            let bits = self.checker.pack(cells) >> (64 - span.tail);
            self.merge(line.word(span.end()), low_bits(span.tail), bits);
        }
    }

    #[inline(always)]
    fn merge(&mut self, word: usize, mask: u64, bits: u64) {
        let at = self.plane.at(word);
        // SAFETY: a word of this piece.
        unsafe { *at = *at & !mask | bits };
    }
}
