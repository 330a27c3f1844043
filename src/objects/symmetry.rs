//! The turns and reflections under which a rule stays the same.

use crate::cells::block::Corner;
use crate::cells::set_bits;
use crate::error::Result;
use crate::rule::{CENTRE, Outcomes, Rule};
use crate::sys::memory::collect;

/// A linear map of rows and columns. On hexagonal cells, which are drawn skewed, a turn is a shear.
#[derive(Clone, Copy)]
pub struct Symmetry([[i64; 2]; 2]);

impl Symmetry {
    /// Up to 8 for square cells, and 12 for hexagonal ones.
    pub fn all_of(rule: &Rule) -> Result<Vec<Self>> {
        // The matrices of -1, 0 and 1.
        let entry = |number: i64| number % 3 - 1;
        let matrices =
            (0..81).map(|n| Self([[entry(n), entry(n / 3)], [entry(n / 9), entry(n / 27)]]));
        collect(matrices.filter(|symmetry| symmetry.keeps(rule)))
    }

    #[inline]
    pub fn apply(self, (row, column): Corner) -> Corner {
        let [[a, b], [c, d]] = self.0;
        (a * row + b * column, c * row + d * column)
    }

    fn keeps(self, rule: &Rule) -> bool {
        let [[a, b], [c, d]] = self.0;
        // The bits to which some `bits` of a cell's surroundings go. None if one leaves the nine.
        let image = |bits: usize| {
            set_bits(bits as u64).try_fold(0, |image, bit| {
                let (row, column) = self.apply((bit as i64 / 3 - 1, bit as i64 % 3 - 1));
                (row.abs().max(column.abs()) <= 1).then(|| image | 1 << (3 * row + column + 4))
            })
        };
        let matters = rule.neighbours() | CENTRE;
        let only_counts = matches!(rule.outcomes, Outcomes::Counts(counts) if counts.neighbours as usize == rule.neighbours());
        let keeps_outcome =
            |bits: usize| image(bits).is_some_and(|image| rule.next(image) == rule.next(bits));
        (a * d - b * c).abs() == 1
            && image(matters) == Some(matters)
            && (only_counts || (0..=matters).filter(|bits| bits & !matters == 0).all(keeps_outcome))
    }
}
