//! Whether every cell of the caller's boards is 0 or 1.

use crate::cells::{Cell, Checker};
use crate::narrow::pack_rows;
use crate::rect::Rect;
use crate::simd::{Cpu, Words, vectorize};
use crate::view::{Batch, View, with_cell_type};
use core::mem::MaybeUninit;
use fearless_simd::Simd;

pub fn batch_is_valid(cpu: Cpu, batch: &Batch) -> bool {
    match batch.flattened().or(batch.stacked()) {
        Some(boards) => is_valid(cpu, &boards),
        None => (0..batch.count()).all(|index| is_valid(cpu, &batch.board(index))),
    }
}

#[inline]
pub fn is_valid(cpu: Cpu, view: &View) -> bool {
    // Long runs of cells are checked fastest.
    view.area() == 0 || vectorize!(cpu, all_valid(&view.flattened().unwrap_or(*view)))
}

#[inline(always)]
fn all_valid<S: Simd, V: Words<S>>(simd: S, _: V, view: &View) -> bool {
    with_cell_type!(view, T => all_valid_cells::<S, T>(simd, view))
}

#[inline(always)]
fn all_valid_cells<S: Simd, T: Cell>(simd: S, view: &View) -> bool {
    let ((m, n), mut checker, mut valid) = (view.size(), Checker::<S, T>::new(simd), true);
    if n > 64 {
        for row in 0..m {
            view.prefetch(row);
            checker.read(view.row(row));
        }
        return checker.all_valid();
    }
    for row in (0..m).step_by(64) {
        let rows = view.part(Rect { row, column: 0, m: (m - row).min(64), n });
        valid &= pack_rows::<S, T>(simd, &rows, &mut [MaybeUninit::uninit(); 64]).1;
    }
    valid
}
