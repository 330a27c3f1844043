//! When a long call should pause to ask its caller whether to go on.
//!
//! Engines count their work in *word steps*: a generation of 64 cells. They stop when they have done
//! as many as the pace allows, and the allowance follows how long the last one took. The clock thus
//! decides only where a call pauses, never what it computes.

use core::time::Duration;
use std::time::Instant;

/// How long an allowance should last.
const INTERVAL: Duration = Duration::from_millis(45);
/// In word steps: a few milliseconds even of the slowest rule.
const FIRST_ALLOWANCE: u64 = 1 << 20;

pub struct Pace {
    allowance: u64,
    spent: u64,
    /// When the allowance began, and when the caller was last asked. None if nobody is to be asked,
    /// or if there is no clock.
    times: Option<[Instant; 2]>,
}

impl Pace {
    /// A pace that never pauses unless `watched`.
    #[inline]
    pub fn new(watched: bool) -> Self {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let allowance = match (watched, has_clock) {
            (false, _) => u64::MAX,
            (true, true) => FIRST_ALLOWANCE,
            (true, false) => 32 * FIRST_ALLOWANCE,
        };
        Self { allowance, spent: 0, times: (watched && has_clock).then(|| [Instant::now(); 2]) }
    }

    /// A pace that pauses after every `allowance` word steps, whatever the time.
    #[cfg(test)]
    pub fn fixed(allowance: u64) -> Self {
        Self { allowance, spent: 0, times: None }
    }

    /// The word steps that remain of the allowance.
    #[inline]
    pub fn left(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    /// Spends on from 1 to `most` generations of so many `word_steps` each, and returns how many.
    #[inline]
    pub fn take(&mut self, most: u64, word_steps: u64) -> u64 {
        let fits = most.saturating_mul(word_steps) <= self.left();
        let generations = if fits { most } else { (self.left() / word_steps).max(1) };
        self.spend(generations * word_steps);
        generations
    }

    #[inline]
    pub fn spend(&mut self, word_steps: u64) {
        self.spent = self.spent.saturating_add(word_steps);
    }

    /// Whether it is time to ask the caller. A new allowance starts if the last is spent.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.left() == 0 && self.renew()
    }

    #[cold]
    fn renew(&mut self) -> bool {
        let spent = core::mem::take(&mut self.spent);
        let Some([began, asked]) = &mut self.times else { return true };
        let now = Instant::now();
        let growth = INTERVAL.div_duration_f64(now - *began).min(8.0);
        self.allowance = ((spent as f64 * growth) as u64).max(1);
        *began = now;
        let due = now - *asked >= INTERVAL / 2;
        if due {
            *asked = now;
        }
        due
    }
}
