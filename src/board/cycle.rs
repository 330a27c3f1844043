//! Noticing that the whole board has repeated, and remembering earlier boards to compare with.
//!
//! Every so often, at the end of a lease, the slices that have changed are hashed. That fingerprint
//! goes into a table, where one in two stays for a short time, one in four for twice as long, and
//! so on. However long the period, some fingerprints are then still there a period later. Leases
//! are of slightly uneven length, so that one soon ends exactly a period after one of those.
//!
//! A match is only a suspicion. The board is then saved in a snapshot, and compared with it cell for
//! cell whenever it could have returned. So a bad fingerprint could cost time, but neither hide a cycle
//! nor invent one.

use super::Board;
use super::layout::Tile;
use crate::cells::set_bits;
use crate::kernel::slices::ROWS;
use crate::sys::hash::mix;

/// The fingerprints that the table has room for.
pub const SLOTS: usize = 2048;
/// The fewest generations between fingerprints. The wait for a match grows with its square.
const INTERVAL: u64 = 14;
/// log2 of how many later fingerprints the shortest-lived one outlasts.
const SHORTEST_STAY: u32 = 8;
/// The fingerprints after a false suspicion that raise no other. If matches are common, the next is
/// then with a recent generation, and not with one from before that long wait.
const IGNORED: u64 = 8;
/// About how many tiles are hashed. A sample of this many tells a large board's generations apart.
const HASHED_TILES: usize = 128;

/// A fingerprint, and the age and serial number at which it was taken. All zeroes is none.
pub type Slot = [u64; 3];

/// An earlier generation. A tile is copied into the snapshot's buffer only when it is about to be
/// overwritten, so a snapshot costs no more than what is awake.
#[derive(Clone, Copy, PartialEq)]
pub enum Snapshot {
    /// The board that is suspected to return.
    Suspect,
    /// The board as the last edit left it.
    Origin,
}

impl Snapshot {
    fn buffer(self) -> usize {
        2 + self as usize
    }
}

#[derive(Clone, Copy, Default)]
pub struct Watch {
    /// A multiple of the period, once the board is known to repeat.
    pub period: Option<u64>,
    /// The age of the last edit. Fingerprints up to then mean nothing.
    edited: u64,
    /// How many fingerprints have been taken since, and the age of the last.
    count: u64,
    last: u64,
    suspicion: Option<Suspicion>,
    /// The generations that the last suspicion was given.
    patience: u64,
    /// The last fingerprint whose match is ignored.
    ignored: u64,
    /// The age of each snapshot that is being kept.
    taken: [Option<u64>; 2],
    /// Keeps so few bits of each fingerprint that false suspicions are common.
    #[cfg(test)]
    pub is_careless: bool,
}

#[derive(Clone, Copy)]
struct Suspicion {
    age: u64,
    period: u64,
    fingerprint: u64,
}

impl Suspicion {
    /// The true period divides the suspected one, or twice that. The multiples are tried as well,
    /// in case the match was an accident.
    fn could_return_at(self, age: u64) -> bool {
        (2 * self.period).is_multiple_of(age - self.age)
            || (age - self.age).is_multiple_of(self.period)
    }
}

impl Board {
    /// Forgets all that was learned: the board has been edited.
    pub(super) fn restart_watch(&mut self) {
        let age = self.tiles.age;
        self.watch = Watch {
            edited: age,
            last: age,
            #[cfg(test)]
            is_careless: self.watch.is_careless,
            ..Watch::default()
        };
        self.take(Snapshot::Origin);
    }

    fn take(&mut self, snapshot: Snapshot) {
        let has_buffer = snapshot.buffer() < self.memory.buffers();
        self.sleep.versions[snapshot as usize] += 1;
        self.watch.taken[snapshot as usize] = has_buffer.then_some(self.tiles.age);
    }

    /// Saves what the next `generations` would overwrite of the snapshots.
    pub(super) fn protect_snapshots(&mut self, generations: u64, densely: bool) {
        let (tiles, sleep) = (&mut self.tiles, &mut self.sleep);
        for snapshot in [Snapshot::Suspect, Snapshot::Origin] {
            let which = snapshot as usize;
            let Some(age) = self.watch.taken[which] else { continue };
            if !densely && tiles.age + generations < age + 2 {
                continue;
            }
            for &tile in &sleep.awake {
                let saved = &mut sleep.states[tiles.layout.index(tile)].saved[which];
                if *saved != sleep.versions[which] {
                    *saved = sleep.versions[which];
                    tiles.buffers.copy(
                        tiles.layout.tile_words(tile),
                        age as usize & 1,
                        snapshot.buffer(),
                    );
                }
            }
        }
    }

    /// A tile as it was at a snapshot that is being kept.
    pub(super) fn tile_at(&self, snapshot: Snapshot, tile: Tile) -> &[u64] {
        let which = snapshot as usize;
        let is_saved = self.sleep.state(tile).saved[which] == self.sleep.versions[which];
        let buffer = match self.watch.taken[which] {
            Some(age) if !is_saved => age as usize & 1,
            _ => snapshot.buffer(),
        };
        &self.tiles.buffers.get(buffer)[self.tiles.layout.tile_words(tile)]
    }

    /// Looks for a repeat, and shortens the new lease to suit. The last has just ended, and its jobs
    /// are still there.
    pub(super) fn watch_for_cycle(&mut self) {
        if self.sleep.awake.is_empty() {
            self.watch.period = Some(2);
        }
        if self.watch.period.is_some() || self.table.is_empty() {
            return;
        }
        let age = self.tiles.age;
        match self.watch.suspicion {
            Some(suspicion) if suspicion.could_return_at(age) => self.try_to_confirm(suspicion),
            None if age - self.watch.last >= INTERVAL => self.look_in_table(),
            _ => {}
        }
        let lease = self.sleep.lease as u64;
        self.sleep.lease = match self.watch.suspicion {
            Some(suspicion) => {
                (1..lease).find(|later| suspicion.could_return_at(age + later)).unwrap_or(lease)
            }
            // At most an eighth shorter, and mostly less.
            None => lease - (((mix(age, 0) & 0xff).pow(2) * (lease / 8 + 1)) >> 16),
        } as usize;
    }

    fn look_in_table(&mut self) {
        let (age, fingerprint) = (self.tiles.age, self.fingerprint());
        (self.watch.count, self.watch.last) = (self.watch.count + 1, age);
        let slot = &mut self.table[fingerprint as usize % SLOTS];
        let [earlier, taken_at, serial] = *slot;
        let (is_current, matches) = (taken_at > self.watch.edited, earlier == fingerprint);
        let leaves = |serial: u64| serial + (1 << (SHORTEST_STAY + serial.trailing_zeros()));
        if !is_current || matches || leaves(serial) <= leaves(self.watch.count) {
            *slot = [fingerprint, age, self.watch.count];
        }
        if is_current && matches && self.watch.count > self.watch.ignored {
            let period = age - taken_at;
            // Sleeping blinkers are in no fingerprint, so the board's period may be twice this. Each
            // false suspicion makes the next last longer, until one outlasts any period.
            self.watch.patience = (2 * period).max(2 * self.watch.patience);
            self.watch.suspicion = Some(Suspicion { age, period, fingerprint });
            self.take(Snapshot::Suspect);
        }
    }

    fn try_to_confirm(&mut self, suspicion: Suspicion) {
        let since = self.tiles.age - suspicion.age;
        let same = |&tile: &Tile| self.tile_at(Snapshot::Suspect, tile) == self.tiles.tile(tile);
        if self.fingerprint() == suspicion.fingerprint && self.sleep.used.iter().all(same) {
            self.watch.period = Some(since);
        }
        if self.watch.period.is_some() || since >= self.watch.patience {
            (self.watch.suspicion, self.watch.taken[Snapshot::Suspect as usize]) = (None, None);
            self.watch.ignored = self.watch.count + IGNORED;
        }
    }

    /// A hash of the slices that differ from two generations before, in any order.
    fn fingerprint(&self) -> u64 {
        let jobs = self.tiles.jobs.iter().map(|job| (job.tile, job.change().slices));
        let changed = jobs.filter(|&(_, slices)| slices != 0);
        let one_in = (changed.clone().count() / HASHED_TILES + 1).next_power_of_two() as u64;
        let mut sum = 0u64;
        for (tile, slices) in changed {
            let name = mix(self.tiles.layout.index(tile) as u64, 1);
            sum = sum.wrapping_add(mix(name, slices.into()));
            for slice in set_bits(if name & (one_in - 1) == 0 { slices.into() } else { 0 }) {
                let layers = self.tiles.tile(tile).as_chunks::<ROWS>().0[slice..].iter();
                let mut hash = name ^ slice as u64;
                for rows in layers.step_by(self.tiles.layout.band_slices(tile.band as usize)) {
                    hash = rows.as_chunks().0.iter().fold(hash, |hash, [a, b]| mix(hash ^ a, *b));
                }
                sum = sum.wrapping_add(hash);
            }
        }
        #[cfg(test)]
        if self.watch.is_careless {
            return sum & 1;
        }
        sum
    }
}
