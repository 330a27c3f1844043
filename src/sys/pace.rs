//! When a long call should pause: to ask its caller whether to go on, or because its time is up.
//!
//! Work is counted in *word steps*: a generation of 64 cells. The clock is read only after so many of
//! those, and it decides only where a call pauses, never what it computes.

use crate::error::{Error, Result, require};
use core::time::Duration;
use std::time::Instant;

/// The time between two pauses.
const INTERVAL: Duration = Duration::from_millis(50);
/// In word steps: what is done between two looks at the clock, which is about 0.1 ms of work.
pub const QUANTUM: u64 = 1 << 18;
/// In word steps: what may be done before the speed is known. It is a few milliseconds even of the
/// slowest rule.
const FIRST_ALLOWANCE: u64 = 1 << 20;
/// In word steps: about what it costs to read a block of cells and do something with it.
pub const BLOCK_COST: u64 = 1 << 11;

/// Is told of work done, in word steps, and fails if the caller wants to stop.
pub type Spend<'a> = &'a mut dyn FnMut(u64) -> Result;

/// Times count from the start of the call.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Without a clock, a word step counts as a nanosecond.
    clock: Option<Instant>,
    interval: Duration,
    deadline: Duration,
    /// The time of the last pause, and the word steps that had been spent by then.
    resumed: (Duration, u64),
    /// In word steps: what the call has spent, and what it will have by the next look at the clock
    /// and, at its present speed, by the next pause.
    spent: u64,
    next_look: u64,
    next_pause: u64,
    /// In word steps a second.
    speed: f64,
}

impl Pace {
    /// A pace that never pauses unless `watched`.
    #[inline]
    pub fn new(watched: bool) -> Self {
        Self {
            clock: watched.then(start_clock).flatten(),
            interval: INTERVAL,
            deadline: Duration::MAX,
            resumed: (Duration::ZERO, 0),
            spent: 0,
            next_look: if watched { QUANTUM } else { u64::MAX },
            next_pause: if watched { FIRST_ALLOWANCE } else { u64::MAX },
            speed: 0.0,
        }
    }

    /// Makes it due once the call has taken so much time.
    pub fn set_deadline(&mut self, deadline: Duration) {
        if self.next_look == u64::MAX {
            self.clock = start_clock();
        }
        (self.deadline, self.next_look, self.next_pause) = (deadline, QUANTUM, QUANTUM);
    }

    /// A pace that pauses after about every so many `word_steps`, whatever the time.
    #[cfg(test)]
    pub fn fixed(word_steps: u64) -> Self {
        let (interval, next_look, next_pause) =
            (Duration::from_nanos(word_steps), word_steps, word_steps);
        Self { clock: None, interval, next_look, next_pause, ..Self::new(false) }
    }

    /// The word steps that the call has done.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, word_steps: u64) {
        self.spent = self.spent.saturating_add(word_steps);
    }

    /// Spends on from 1 to `most` generations of so many `word_steps` each, and returns how many:
    /// those that should fit before the next pause.
    #[inline]
    pub fn take(&mut self, most: u64, word_steps: u64) -> u64 {
        let left = self.next_pause.saturating_sub(self.spent);
        let fits = most.saturating_mul(word_steps) <= left;
        let generations = if fits { most } else { (left / word_steps).max(1) };
        self.spend(generations * word_steps);
        generations
    }

    /// Whether it is time to pause. It stays so until [`Self::pause`].
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.spent > self.next_look && self.look()
    }

    /// Whether a pause that is due is the one at the deadline.
    pub fn is_out_of_time(&self) -> bool {
        self.now() >= self.deadline - (self.deadline / 8).min(self.interval / 8)
    }

    /// If a pause is due, returns what `stop` says, and starts the next interval. The time that
    /// `stop` takes is no part of that.
    #[inline]
    pub fn pause(&mut self, stop: impl FnOnce() -> bool) -> bool {
        self.is_due() && {
            let stops = stop();
            self.resumed = (self.now(), self.spent);
            self.plan_from(self.resumed.0);
            stops
        }
    }

    fn now(&self) -> Duration {
        self.clock.map_or(Duration::from_nanos(self.spent), |start| start.elapsed())
    }

    #[cold]
    fn look(&mut self) -> bool {
        let (now, (began, spent_before)) = (self.now(), self.resumed);
        self.speed = (self.spent - spent_before) as f64 / (now - began).as_secs_f64();
        // A pause comes a little early rather than after one more piece of work that is too small.
        let is_due = now - began >= self.interval - self.interval / 8 || self.is_out_of_time();
        if !is_due {
            self.plan_from(now);
        }
        is_due
    }

    fn plan_from(&mut self, now: Duration) {
        let end = self.deadline.min(self.resumed.0.saturating_add(self.interval));
        let fits = (self.speed * end.saturating_sub(now).as_secs_f64()) as u64;
        // A speed that was measured on little work is not trusted with much more.
        let allowance = fits.min(self.spent.saturating_mul(8)).max(1);
        self.next_pause = self.spent.saturating_add(allowance);
        self.next_look = self.spent.saturating_add(allowance.min(QUANTUM) - 1);
    }
}

fn start_clock() -> Option<Instant> {
    (!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now)
}

/// A time budget as C and Python give it. It may be infinite.
pub fn duration(seconds: f64) -> Result<Duration> {
    require(seconds >= 0.0, Error::BadSeconds)?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
