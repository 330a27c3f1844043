//! From the caller's cells to a plane.

use super::{blocks, split};
use crate::cells::{Cell, Checker};
use crate::engine::bits::deal;
use crate::engine::layout::{Layout, Line, Shape, low_bits};
use crate::engine::planes::Shared;
use crate::rect::Rect;
use crate::simd::Words;
use crate::view::{NARROW, View, with_cell_type};
use fearless_simd::Simd;

/// Copies `view` to `rect`, and says whether every cell was 0 or 1.
#[inline(always)]
pub fn load_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: Shared,
    rect: Rect,
    view: View,
) -> bool {
    with_cell_type!(view, T => {
        let mut loader = Loader::<S, T> { checker: Checker::new(simd), plane };
        loader.piece(layout, rect, view);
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
    fn piece(&mut self, layout: &Layout, rect: Rect, view: View) {
        if layout.shape != Shape::Tall {
            layout.for_lines(
                rect.rows(),
                #[inline(always)]
                |row, line| self.line(line, rect.column, view.row(row)),
            );
        } else if let Some(column) = view.flattened().filter(|_| rect.n == 1) {
            self.line(layout.line(rect.column), rect.row, column.row(0));
        } else {
            for (word, mask, block) in blocks(rect) {
                let place = |column| layout.line(rect.column + block.column + column).word(word);
                self.block(view.part(block), mask, place);
            }
        }
    }

    /// Turns each column of `cells` into the bits `mask` of the word at its `place`.
    #[inline(always)]
    fn block(&mut self, cells: View, mask: u64, place: impl Fn(usize) -> usize) {
        let ((m, n), first) = (cells.size(), mask.trailing_zeros() as usize);
        if n <= NARROW {
            for column in 0..n {
                let mut bits = 0u64;
                for cell in cells.column(column) {
                    // SAFETY: a cell of the view.
                    bits = (bits | self.checker.one(unsafe { *cell })).rotate_right(1);
                }
                self.merge(place(column), mask, bits.rotate_left((first + m) as u32));
            }
            return;
        }
        let mut bits = [0; 64];
        for (row, bits) in bits[first..][..m].iter_mut().enumerate() {
            cells.prefetch(row, 64);
            *bits = self.checker.pack(cells.row(row));
        }
        deal::<_, 64, false>(&mut bits);
        for (column, &bits) in bits[..n].iter().enumerate() {
            self.merge(place(column), mask, bits);
        }
    }

    #[inline(always)]
    fn line(&mut self, line: Line, start: usize, cells: &[T]) {
        let (head, word) = split(start, cells.len());
        if head > 0 {
            let bits = self.checker.pack(&cells[..head]);
            self.merge(line.word(word - 1), low_bits(head) << (start % 64), bits << (start % 64));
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
