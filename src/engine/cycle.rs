//! Noticing that a whole pattern has repeated in place, and then skipping its cycles.
//!
//! The proof is always the same: the cells are compared with a snapshot, the *candidate*. What
//! differs is how that is chosen.
//!
//! Where comparing takes no time, it is Brent's method: a new candidate is taken now and then, and
//! each is kept for longer than the last, until one outlasts the period.
//!
//! Elsewhere the engine gives a fingerprint every few generations. That goes into a table, where one
//! in two stays for a short time, one in four for twice as long, and so on. However long the period,
//! some fingerprints are then still there a period later. A match makes the current cells the
//! candidate, and says when they might return. So a bad fingerprint could cost time, but neither hide
//! a cycle nor invent one.

use super::{Engine, Evidence, Snapshot};
use crate::error::Result;
use crate::plan::Plan;
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::pace::Pace;

/// The fingerprints that the table has room for.
const TABLE_SIZE: usize = 2048;
/// The fewest generations between fingerprints. The wait for a match grows with its square.
const INTERVAL: u64 = 14;
/// log2 of how many later fingerprints the shortest-lived one outlasts.
const SHORTEST_STAY: u32 = 8;
/// After a candidate has failed, the matches of this many fingerprints are ignored. That lets them
/// refresh the table, so the next match is with a recent generation and gives a short period.
const IGNORED: u64 = 8;
/// In Brent's method, the fewest generations that a candidate is kept for.
const SHORTEST_WAIT: u64 = 512;
/// The most generations that are searched at once for one at which a candidate might return.
const LOOKAHEAD: u64 = 512;

/// A cycle that has been proved. All times here count generations since the last edit.
#[derive(Clone, Copy, Default)]
pub struct Repeat {
    /// A multiple of the period.
    pub period: u64,
    /// A time that is part of the cycle, though perhaps not the first.
    pub from: u64,
}

/// The cells that are compared with.
#[derive(Clone)]
pub struct Candidate {
    pub snapshot: Snapshot,
    pub time: u64,
    /// The generations between the two fingerprints that matched, if any did.
    distance: Option<u64>,
    /// How long after `time` it is next compared with.
    due: u64,
}

impl Candidate {
    /// Works out when it is next due, once it has been kept for so many generations.
    fn schedule(&mut self, kept: u64) {
        let Some(distance) = self.distance else { return };
        // The true period divides twice the distance. Multiples are tried as well, in case the match
        // was an accident.
        let could_return =
            |later: &u64| (2 * distance).is_multiple_of(*later) || later.is_multiple_of(distance);
        self.due = (kept + 1..kept + LOOKAHEAD).find(could_return).unwrap_or(kept + LOOKAHEAD);
    }
}

pub struct Detector {
    /// Its period is 0 until one is found. The compiler would branch on the unset fields of a `None`,
    /// which is harmless but shows in users' Valgrind reports.
    repeat: Repeat,
    pub candidate: Option<Candidate>,
    /// The generations that the candidate is kept for.
    patience: u64,
    /// A fingerprint, its time and its serial number in each entry.
    table: Zeroed<[u64; 3]>,
    /// Serial numbers: of the last fingerprint, of the last before the last edit, and of the last
    /// whose match is ignored.
    latest: u64,
    stale: u64,
    ignored: u64,
    /// The time of the last fingerprint.
    looked: u64,
    /// The bits of a fingerprint that are used. Tests keep so few that false matches are common.
    pub mask: u64,
}

impl Detector {
    /// Unless it `has_table`, it makes no use of fingerprints.
    pub fn new(has_table: bool) -> Result<Self> {
        Ok(Self {
            repeat: Repeat::default(),
            candidate: None,
            patience: 0,
            table: Zeroed::new(if has_table { TABLE_SIZE } else { 0 }, Usage::Dense)?,
            latest: 0,
            stale: 0,
            ignored: 0,
            looked: 0,
            mask: u64::MAX,
        })
    }

    /// A copy for another engine. `copy` gives that engine a snapshot's cells, and returns its own.
    pub fn try_clone(&self, copy: impl FnOnce(&Snapshot) -> Result<Snapshot>) -> Result<Self> {
        let (mut table, mut candidate) =
            (Zeroed::new(self.table.len(), Usage::Dense)?, self.candidate.clone());
        table.copy_from_slice(&self.table);
        if let Some(candidate) = &mut candidate {
            candidate.snapshot = copy(&candidate.snapshot)?;
        }
        Ok(Self { table, candidate, ..*self })
    }

    /// Forgets all that was learned: the pattern has been edited.
    #[inline]
    pub fn reset(&mut self) {
        (self.repeat, self.candidate, self.patience) = (Repeat::default(), None, 0);
        (self.stale, self.ignored, self.looked) = (self.latest, 0, 0);
    }

    /// The cycle that has been found since the last edit.
    #[inline]
    pub fn repeat(&self) -> Option<Repeat> {
        Some(self.repeat).filter(|repeat| repeat.period > 0)
    }

    /// A multiple of the period, if the pattern is known to repeat from `time` on.
    #[inline]
    pub fn period_at(&self, time: u64) -> Option<u64> {
        self.repeat().filter(|repeat| repeat.from <= time).map(|repeat| repeat.period)
    }

    /// The same, if it has been round the whole cycle by then.
    #[inline]
    pub fn period_behind(&self, time: u64) -> Option<u64> {
        self.period_at(time.checked_sub(self.repeat.period)?)
    }

    /// [`Engine::advance`] from `generation`, which is `time` after the last edit. Whole cycles are
    /// skipped, and one is looked for if none is known.
    #[inline]
    pub fn advance(
        &mut self,
        engine: &mut dyn Engine,
        (generation, time): (u64, u64),
        mut most: u64,
        plan: &mut Plan,
        pace: &mut Pace,
    ) -> Result<u64> {
        if let Some(period) = self.period_at(time).filter(|&period| period <= most) {
            return Ok(most - most % period);
        }
        if let Some(candidate) = &self.candidate {
            let wait = candidate.due.saturating_sub(time.wrapping_sub(candidate.time));
            most = if wait > 0 { most.min(wait) } else { most };
        }
        let done = engine.advance(generation, most, plan, pace)?;
        if self.repeat().is_none() && done > 0 {
            self.look(engine, time.wrapping_add(done))?;
        }
        Ok(done)
    }

    fn look(&mut self, engine: &mut dyn Engine, time: u64) -> Result {
        let wants_fingerprint = self.candidate.is_none()
            && !self.table.is_empty()
            && time.abs_diff(self.looked) >= INTERVAL;
        match engine.evidence(wants_fingerprint) {
            Evidence::PeriodTwo => self.found(Repeat { period: 2, from: time }),
            Evidence::Fingerprint(fingerprint) => {
                if let Some(distance) = self.look_up(fingerprint & self.mask, time) {
                    // Fingerprints miss blinkers, so the period may be twice the distance. Each
                    // candidate that fails makes the next last longer.
                    self.patience = distance.max(self.patience).saturating_mul(2);
                    self.nominate(engine, time, Some(distance));
                }
            }
            Evidence::Comparable => {
                self.compare(engine, time)?;
                if self.candidate.is_none() && self.repeat().is_none() {
                    self.patience = SHORTEST_WAIT.max(time / 4);
                    self.nominate(engine, time, None);
                }
            }
            Evidence::None if self.candidate.as_ref().is_some_and(|it| it.distance.is_some()) => {
                self.compare(engine, time)?
            }
            Evidence::None => {}
        }
        Ok(())
    }

    /// Adds a `fingerprint` to the table. If it was there already, says how many generations ago.
    fn look_up(&mut self, fingerprint: u64, time: u64) -> Option<u64> {
        (self.latest, self.looked) = (self.latest + 1, time);
        let entry = &mut self.table[fingerprint as usize % TABLE_SIZE];
        let [earlier, then, serial] = *entry;
        let (is_current, matches) = (serial > self.stale, earlier == fingerprint);
        let expiry =
            |serial: u64| serial + (1 << (SHORTEST_STAY + (serial - self.stale).trailing_zeros()));
        if !is_current || matches || expiry(serial) <= expiry(self.latest) {
            *entry = [fingerprint, time, self.latest];
        }
        (is_current && matches && then < time && self.latest > self.ignored).then(|| time - then)
    }

    /// Makes the current cells the candidate. Without the memory for that, the run goes on with none.
    fn nominate(&mut self, engine: &mut dyn Engine, time: u64, distance: Option<u64>) {
        if let Ok(snapshot) = engine.snapshot() {
            self.candidate.insert(Candidate { snapshot, time, distance, due: 0 }).schedule(0);
        }
    }

    /// Compares with the candidate if that is due, and drops it once its time is up.
    fn compare(&mut self, engine: &dyn Engine, time: u64) -> Result {
        let Some(candidate) = &mut self.candidate else { return Ok(()) };
        // The caller may have gone back to before it.
        let (from, kept) = (candidate.time, time.saturating_sub(candidate.time));
        match kept < candidate.due.max(1) {
            true => {}
            false if engine.matches(&candidate.snapshot)? => {
                self.found(Repeat { period: kept, from })
            }
            false if kept < self.patience => candidate.schedule(kept),
            false => (self.candidate, self.ignored) = (None, self.latest + IGNORED),
        }
        Ok(())
    }

    /// Takes note of a cycle, however it was proved.
    pub fn found(&mut self, repeat: Repeat) {
        (self.repeat, self.candidate) = (repeat, None);
    }
}
