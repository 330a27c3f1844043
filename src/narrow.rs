//! Views of 1 to 64 columns, as a word a row.
//!
//! Any width is covered by two runs of a power of two, one at each end of the row. That power is
//! chosen once, outside the loop, so a row costs a few instructions. The loops are out of line, so
//! that all callers share them.

use crate::cells::{Cell, Checker, unpack};
use crate::view::View;
use core::mem::MaybeUninit;
use fearless_simd::Simd;

/// Calls `$function` with the largest power of two in `$width` as its last generic argument.
macro_rules! with_run {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width.ilog2() {
            0 => $function::<S, T, 1>($($argument),*),
            1 => $function::<S, T, 2>($($argument),*),
            2 => $function::<S, T, 4>($($argument),*),
            3 => $function::<S, T, 8>($($argument),*),
            4 => $function::<S, T, 16>($($argument),*),
            5 => $function::<S, T, 32>($($argument),*),
            _ => $function::<S, T, 64>($($argument),*),
        }
    };
}

/// Packs each row into the first of `words`. Returns those, and whether every cell was 0 or 1.
#[inline(always)]
pub fn pack_rows<'a, S: Simd, T: Cell>(
    simd: S,
    view: &View,
    words: &'a mut [MaybeUninit<u64>],
) -> (&'a mut [u64], bool) {
    let words = &mut words[..view.size().0];
    let valid = with_run!(view.size().1, pack_runs(simd, view, words));
    // SAFETY: each has just been written.
    (unsafe { &mut *(&raw mut *words as *mut [u64]) }, valid)
}

/// Fills each row from one of `words`.
///
/// # Safety
/// No copy of the view may use the same cells meanwhile.
#[inline(always)]
pub unsafe fn unpack_rows<S: Simd, T: Cell>(simd: S, words: &[u64], view: &View) {
    // SAFETY: the caller's promise.
    unsafe { with_run!(view.size().1, unpack_runs(simd, words, view)) }
}

#[inline(never)]
fn pack_runs<S: Simd, T: Cell, const RUN: usize>(
    simd: S,
    view: &View,
    words: &mut [MaybeUninit<u64>],
) -> bool {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (rest, mut checker) = (view.size().1 - RUN, Checker::<S, T>::new(simd));
            for (word, row) in words.iter_mut().zip(view.column::<T>(0)) {
                // SAFETY: both runs lie in the row.
                let [first, last] = unsafe { [&*row.cast(), &*row.add(rest).cast()] };
                let last =
                    if matches!(RUN, 1 | 64) { 0 } else { checker.pack::<RUN>(last) << rest };
                word.write(checker.pack::<RUN>(first) | last);
            }
            checker.all_valid()
        },
    )
}

#[inline(never)]
unsafe fn unpack_runs<S: Simd, T: Cell, const RUN: usize>(simd: S, words: &[u64], view: &View) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let rest = view.size().1 - RUN;
            for (&word, row) in words.iter().zip(view.column::<T>(0)) {
                // SAFETY: both runs lie in the row, which the caller left to us.
                unsafe {
                    unpack::<S, T, RUN>(simd, word, &mut *row.cast());
                    if !matches!(RUN, 1 | 64) {
                        unpack::<S, T, RUN>(simd, word >> rest, &mut *row.add(rest).cast());
                    }
                }
            }
        },
    );
}
