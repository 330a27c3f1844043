//! Interleaving: cutting a run of cells into equal parts that are stepped side by side.
//!
//! Each part takes one lane of a vector, or one bit of a word. A cell's neighbours along the run are
//! then in the same lane or bit of the vectors before and after, with no shuffle or shift. Only at
//! the two ends of the parts must a halo be moved over from the next part.
//!
//! If the parts do not come out even, the first few each share a cell with the next. Both copies
//! are stepped, and agree. So there is no padding to keep dead. Ten cells in four parts:
//!
//! ```text
//!     halo       -  1  3  6
//!     place 0    0  2  4  7
//!     place 1    1  3  5  8
//!     place 2    2  4  6  9
//!     halo       3  5  7  -
//! ```

use crate::sys::simd::{Words, next_lanes, previous_lanes, select};

#[derive(Clone, Copy, Debug)]
pub struct Interleave {
    /// The cells in each part.
    pub length: usize,
    /// How many parts end with the first cell of the next.
    pub shared: usize,
}

impl Interleave {
    /// There must be at least as many `cells` as `parts`.
    #[inline(always)]
    pub fn new(cells: usize, parts: usize) -> Self {
        let length = cells.div_ceil(parts);
        Self { length, shared: length * parts - cells }
    }

    /// The first cell of a part.
    #[inline(always)]
    pub fn start(self, part: usize) -> usize {
        part * self.length - part.min(self.shared)
    }

    /// Prepares to fill halos, where the parts are the lanes of vectors like `zero`.
    #[inline(always)]
    pub fn halos<V: Words>(self, zero: V, wraps: bool) -> Halos<V> {
        let mut shares = zero;
        for lane in 0..V::LEN {
            shares[lane] = u64::from(lane < self.shared).wrapping_neg();
        }
        Halos { shares, follows: previous_lanes(zero, shares), wraps, zero }
    }
}

#[derive(Clone, Copy)]
pub struct Halos<V> {
    /// The lanes that share their last cell, and those that share their first.
    shares: V,
    follows: V,
    wraps: bool,
    zero: V,
}

impl<V: Words> Halos<V> {
    /// Fills the first and last vector of `column` from those between.
    #[inline(always)]
    pub fn fill(&self, column: &mut [V]) {
        let end = column.len() - 1;
        let last = select(self.shares, column[end - 2], column[end - 1]);
        let first = select(self.follows, column[2], column[1]);
        let (before, after) = if self.wraps { (last, first) } else { (self.zero, self.zero) };
        (column[0], column[end]) = (previous_lanes(before, last), next_lanes(first, after));
    }
}
