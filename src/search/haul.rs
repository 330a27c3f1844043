//! What a search has found.

use crate::error::{Error, Result, require};
use crate::rule::Rule;
use crate::sys::memory::{extend, reserve};
use core::ops::Add;

/// The most seeds that are kept for one apgcode.
pub const MOST_SAMPLES: usize = 10;

/// What some soups of one rule and symmetry have left. Two of these add up with `+`, in either order.
///
/// Seeds are ordered by length and then as text, so those of one root are in the order of their numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Haul {
    /// The rule.
    pub rule: Rule,
    /// The symmetry's name.
    pub symmetry: &'static str,
    /// How many soups.
    pub soups: u64,
    /// Each kind of object, the commonest first.
    pub finds: Vec<Find>,
    /// The lifespan and seed of the longest-lived soup that settled: the first, if several tie.
    pub longest: Option<(u64, String)>,
}

/// One kind of object in a [`Haul`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Find {
    /// Its code, as in a census. Or else `growing` or `unsettled`, which count whole soups.
    pub apgcode: String,
    /// How many there were.
    pub count: u64,
    /// The first ten seeds that made it.
    pub samples: Vec<String>,
}

impl Add for Haul {
    type Output = Result<Self>;

    fn add(mut self, other: Self) -> Result<Self> {
        let is_alike = (self.rule, self.symmetry) == (other.rule, other.symmetry);
        require(is_alike, Error::DifferentHauls)?;
        let sum = |a: u64, b: u64| a.checked_add(b).ok_or(Error::SizeOverflow);
        self.soups = sum(self.soups, other.soups)?;
        self.longest = self
            .longest
            .into_iter()
            .chain(other.longest)
            .max_by(|a, b| (a.0, order(&b.1)).cmp(&(b.0, order(&a.1))));

        let mut all = core::mem::take(&mut self.finds);
        extend(&mut all, other.finds.into_iter())?;
        all.sort_unstable_by(|a, b| a.apgcode.cmp(&b.apgcode));
        reserve(&mut self.finds, all.len())?;
        for find in all {
            let Some(same) = self.finds.last_mut().filter(|last| last.apgcode == find.apgcode)
            else {
                self.finds.push(find);
                continue;
            };
            same.count = sum(same.count, find.count)?;
            extend(&mut same.samples, find.samples.into_iter())?;
            same.samples.sort_unstable_by(|a, b| order(a).cmp(&order(b)));
            same.samples.dedup();
            same.samples.truncate(MOST_SAMPLES);
        }
        self.finds.sort_unstable_by(|a, b| (b.count, &a.apgcode).cmp(&(a.count, &b.apgcode)));
        Ok(self)
    }
}

fn order(seed: &str) -> (usize, &str) {
    (seed.len(), seed)
}
