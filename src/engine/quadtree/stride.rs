//! How many generations a step takes.
//!
//! A step shows nothing until it ends, so it should be no longer than pays. One of 2^k generations
//! finds full results for the nodes up to level k + 2, and only partial ones for those above. That
//! second part is its *overhead*. A step twice as long has as many full results to find for each
//! generation, so the most that it can save is overhead.
//!
//! A regular pattern finds its full results cached. Its work is all overhead, so its steps keep
//! doubling. A chaotic one's is nearly none, so its steps stay short. One that is taking too long is
//! given up for a shorter step, which finds most of that work cached.

/// In generations: the stride at first, the shortest that is ever given up, and the longest. A longer
/// step would need a level whose own steps overflow.
const FIRST: u64 = 1 << 12;
const SHORTEST_GIVEN_UP: u64 = 64;
const LONGEST: u64 = 1 << 60;
/// In word steps: what any step may take, which is about 20 ms.
const LEAST_BUDGET: u64 = 1 << 25;

pub struct Stride {
    /// The most generations in a step: a power of two.
    length: u64,
    /// The generations of the step in progress.
    generations: u64,
    /// In word steps: what that has taken, how much of it was overhead, and what it may take.
    work: u64,
    overhead: u64,
    budget: u64,
}

impl Stride {
    pub fn new() -> Self {
        Self { length: FIRST, generations: 0, work: 0, overhead: 0, budget: 0 }
    }

    /// The generations of the next step, which may be at `most` so many, in a call that has `spent`
    /// so many word steps. If they are those of an unfinished step, that goes on.
    #[inline]
    pub fn begin(&mut self, most: u64, spent: u64) -> u64 {
        if most.min(self.length) != self.generations {
            (self.generations, self.work, self.overhead) = (most.min(self.length), 0, 0);
        }
        self.budget = LEAST_BUDGET.max(self.budget.min(spent / 2));
        self.generations
    }

    #[inline]
    pub fn spend(&mut self, word_steps: u64, is_overhead: bool) {
        self.work += word_steps;
        self.overhead += if is_overhead { word_steps } else { 0 };
    }

    /// Whether the step in progress should be given up. One with much overhead never is, since a
    /// shorter one would take nearly as long.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.work > self.budget
            && self.overhead < self.work / 16
            && self.generations >= SHORTEST_GIVEN_UP
    }

    /// Gives up the step in progress, which is of more than one generation, for a shorter one.
    pub fn shorten(&mut self) {
        self.length = 1 << (self.generations / 3).max(1).ilog2();
    }

    /// Ends the step in progress at `generation`, in a call that has `spent` so many word steps, and
    /// sets the length of the next.
    #[inline]
    pub fn finish(&mut self, generation: u64, spent: u64) {
        // So about a third of a long call, at most, is in a step that an interruption would lose.
        self.budget = LEAST_BUDGET.max(spent / 2);
        if core::mem::take(&mut self.generations) < self.length {
            return;
        }
        let Self { work, overhead, budget, .. } = *self;
        let doubles = work < LEAST_BUDGET / 4
            || overhead >= work / 4
            || overhead >= work / 32 && 2 * work <= budget;
        // Steps that start at a multiple of their length cut the plane and time in the same places
        // as one long step would, and so find as much cached.
        if doubles && generation & self.length == 0 {
            self.length = LONGEST.min(2 * self.length);
        } else if work > LEAST_BUDGET && overhead < work / 128 {
            self.length = (self.length / 2).max(1);
        }
    }
}
