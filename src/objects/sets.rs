//! Disjoint sets of numbers: union-find.

use crate::error::Result;
use crate::sys::memory::{collect, push};

/// For each number, a smaller one of its set, or itself if it is the least.
pub struct Sets(Vec<u32>);

impl Sets {
    /// Each number below `count` in a set of its own.
    pub fn new(count: usize) -> Result<Self> {
        collect(0..count as u32).map(Self)
    }

    /// The least number of the set.
    #[inline]
    pub fn find(&mut self, mut number: usize) -> usize {
        while self.0[number] as usize != number {
            self.0[number] = self.0[self.0[number] as usize];
            number = self.0[number] as usize;
        }
        number
    }

    /// Says whether they were apart.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
        a != b
    }

    /// Makes one set of some `numbers`, none of which has been joined to any other yet.
    #[inline]
    pub fn join_new(&mut self, numbers: core::ops::Range<usize>) {
        self.0[numbers.clone()].fill(numbers.start as u32);
    }

    /// Visits the `items` of each set, in their order. Item `k` is number `k`.
    pub fn for_each<T: Copy>(
        mut self,
        items: &[T],
        mut visit: impl FnMut(&mut Vec<T>) -> Result,
    ) -> Result {
        // Each set becomes a linked list, which starts at its least number and ends with 0.
        let (mut next, mut members) = (collect(items.iter().map(|_| 0u32))?, Vec::new());
        for number in (0..items.len()).rev() {
            let least = self.find(number);
            if least != number {
                (next[number], next[least]) = (next[least], number as u32);
            }
        }
        for least in (0..items.len()).filter(|&number| self.0[number] as usize == number) {
            let after = |&at: &usize| (next[at] != 0).then_some(next[at] as usize);
            members.clear();
            for number in core::iter::successors(Some(least), after) {
                push(&mut members, items[number])?;
            }
            visit(&mut members)?;
        }
        Ok(())
    }
}
