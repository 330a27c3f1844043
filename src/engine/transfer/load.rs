//! From the caller's cells to a plane.

use super::{NARROW, Span, blocks, lines};
use crate::cells::{Cell, Checker};
use crate::engine::bits::deal;
use crate::engine::layout::{Layout, Line, low_bits};
use crate::engine::planes::Shared;
use crate::narrow::pack_rows;
use crate::rect::Rect;
use crate::simd::Words;
use crate::view::{View, with_cell_type};
use core::mem::MaybeUninit;
use fearless_simd::Simd;

/// Copies `view` to `rect`, and says whether every cell was 0 or 1.
#[inline(always)]
pub fn load_piece<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    layout: &Layout,
    plane: Shared,
    rect: Rect,
    view: &View,
) -> bool {
    with_cell_type!(view, T => {
        let mut loader = Loader::<S, T> { simd, checker: Checker::new(simd), valid: true, layout, plane };
        loader.piece(rect, view);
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
    fn piece(&mut self, rect: Rect, view: &View) {
        let Some((rect, view)) = lines(self.layout, rect, view) else {
            for (word, mask, block) in blocks(rect) {
                let layout = self.layout;
                let place = |column| layout.line(rect.column + block.column + column).word(word);
                self.block(view.part(block), mask, place);
            }
            return;
        };
        let span = Span::of(rect.columns());
        for row in (0..rect.m).step_by(64) {
            let m = (rect.m - row).min(64);
            let lines = rect.row + row..rect.row + row + m;
            if !span.whole.is_empty() {
                self.layout.for_lines(
                    lines.clone(),
                    #[inline(always)]
                    |down, line| {
                        self.line(line, span.word, &view.row(row + down)[span.whole.clone()])
                    },
                );
            }
            for (column, n) in span.ends(rect.n) {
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

    /// Turns each column of `cells` into the bits `mask` of the word at its `place`.
    #[inline(always)]
    fn block(&mut self, cells: View, mask: u64, place: impl Fn(usize) -> usize) {
        let ((m, n), first) = (cells.size(), mask.trailing_zeros() as usize);
        if n <= NARROW {
            for column in 0..n {
                let mut bits = 0u64;
                for cell in cells.column(column) {
                    // SAFETY: a cell of the view.
                    bits = (bits | self.checker.pack(&[unsafe { *cell }])).rotate_right(1);
                }
                self.merge(place(column), mask, bits.rotate_left((first + m) as u32));
            }
            return;
        }
        let mut words = [MaybeUninit::new(0); 64];
        self.valid &= pack_rows::<S, T>(self.simd, &cells, &mut words[first..]).1;
        // SAFETY: they began as zeroes.
        let words = unsafe { &mut *(&raw mut words).cast::<[u64; 64]>() };
        deal::<_, 64, false>(words);
        for (column, &bits) in words[..n].iter().enumerate() {
            self.merge(place(column), mask, bits);
        }
    }

    /// Whole words of a line, from `word` on.
    #[inline(always)]
    fn line(&mut self, line: Line, word: usize, cells: &[T]) {
        line.zip(
            word,
            cells.as_chunks::<64>().0.iter(),
            #[inline(always)]
            |place, cells| {
                let bits = self.checker.pack(cells);
                self.merge(place, u64::MAX, bits);
            },
        );
    }

    #[inline(always)]
    fn merge(&mut self, word: usize, mask: u64, bits: u64) {
        let at = self.plane.at(word);
        // SAFETY: a word of this piece.
        unsafe { *at = *at & !mask | bits };
    }
}
