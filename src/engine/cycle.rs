//! Noticing that the whole board has repeated, and remembering earlier boards to compare with.
//!
//! At the end of each lease the awake slices are compared, by fingerprint, with those at a mark
//! that moves up at doubling distances (Brent's method). A match is only a suspicion: the mark
//! then moves up with a snapshot of the whole board, which later matches are compared with cell for
//! cell. So a bad fingerprint could cost time, but neither hide a cycle nor invent one.

use super::Board;
use super::layout::Tile;

/// An earlier generation. A tile is copied into the snapshot's plane only when it is about to be
/// overwritten, so a snapshot costs no more than what is awake.
#[derive(Clone, Copy, PartialEq)]
pub enum Snapshot {
    /// The board that is suspected to return.
    Suspect,
    /// The board as the last edit left it.
    Origin,
}

impl Snapshot {
    pub fn plane(self) -> usize {
        2 + self as usize
    }
}

#[derive(Clone, Copy, Default)]
pub struct Watch {
    /// A multiple of the period, once the board is known to repeat. It is even.
    pub period: Option<u64>,
    mark: Option<Mark>,
    /// The age of each snapshot that is being kept.
    taken: [Option<u64>; 2],
}

#[derive(Clone, Copy)]
struct Mark {
    age: u64,
    awake_slices: usize,
    fingerprint: u64,
    /// How long it stays.
    patience: u64,
}

impl Board {
    /// Forgets all that was learned: the board has been edited.
    pub(super) fn restart_watch(&mut self) {
        self.watch = Watch::default();
        self.take(Snapshot::Origin);
    }

    fn has_plane_for(&self, snapshot: Snapshot) -> bool {
        snapshot.plane() < self.memory.planes()
    }

    fn take(&mut self, snapshot: Snapshot) {
        self.activity.versions[snapshot as usize] += 1;
        self.watch.taken[snapshot as usize] = self.has_plane_for(snapshot).then_some(self.age);
    }

    /// Saves what the next `generations` would overwrite of the snapshots.
    pub(super) fn protect_snapshots(&mut self, generations: u64) {
        for snapshot in [Snapshot::Suspect, Snapshot::Origin] {
            let which = snapshot as usize;
            let Some(age) = self.watch.taken[which].filter(|age| self.age + generations >= age + 2)
            else {
                continue;
            };
            for &tile in &self.activity.awake {
                let saved = &mut self.activity.states[self.layout.index(tile)].saved[which];
                if *saved != self.activity.versions[which] {
                    *saved = self.activity.versions[which];
                    self.planes.copy_tile(&self.layout, tile, age as usize & 1, snapshot.plane());
                }
            }
        }
    }

    /// A tile as it was at a snapshot that is being kept.
    pub(super) fn tile_at(&self, snapshot: Snapshot, tile: Tile) -> &[u64] {
        let which = snapshot as usize;
        let saved = self.activity.states[self.layout.index(tile)].saved[which]
            == self.activity.versions[which];
        let plane = match self.watch.taken[which] {
            Some(age) if !saved => age as usize & 1,
            _ => snapshot.plane(),
        };
        &self.planes.get(plane)[self.layout.tile_words(tile)]
    }

    /// Looks for a repeat. A lease has just ended.
    pub(super) fn watch_for_cycle(&mut self) {
        let awake_slices = self.activity.awake_slices;
        if awake_slices == 0 {
            self.watch.period = Some(2);
        }
        if self.watch.period.is_some() || !self.has_plane_for(Snapshot::Suspect) {
            return;
        }
        let Some(mark) = self.watch.mark else { return self.move_mark(64) };
        let matches = mark.awake_slices == awake_slices && mark.fingerprint == self.fingerprint();
        let same = |&tile: &Tile| self.tile_at(Snapshot::Suspect, tile) == self.tile(tile);
        if matches && self.watch.taken[Snapshot::Suspect as usize].is_none() {
            self.move_mark(2 * mark.patience);
            self.take(Snapshot::Suspect);
        } else if matches && self.activity.used.iter().all(same) {
            self.watch.period = Some(self.age - mark.age);
            self.watch.taken[Snapshot::Suspect as usize] = None;
        } else if self.age - mark.age >= mark.patience {
            self.move_mark(2 * mark.patience);
        }
    }

    fn move_mark(&mut self, patience: u64) {
        let (age, awake_slices) = (self.age, self.activity.awake_slices);
        self.watch.mark =
            Some(Mark { age, awake_slices, fingerprint: self.fingerprint(), patience });
        self.watch.taken[Snapshot::Suspect as usize] = None;
    }

    /// A hash of the awake tiles, in any order. Of many, a hundred or two will do.
    fn fingerprint(&self) -> u64 {
        let mix = |hash: u64, word: u64| {
            (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let hash_tile = |&tile: &Tile| {
            // Eight sums of sums, as in Fletcher's checksum, are cheap and still depend on order.
            let mut sums = [[0u64; 8]; 2];
            for words in self.tile(tile).chunks_exact(8) {
                for (lane, &word) in words.iter().enumerate() {
                    sums[0][lane] = sums[0][lane].wrapping_add(word);
                    sums[1][lane] = sums[1][lane].wrapping_add(sums[0][lane]);
                }
            }
            sums.as_flattened().iter().copied().fold(self.layout.index(tile) as u64, mix)
        };
        let one_in = (self.activity.awake.len() / 128 + 1) as u64;
        let sampled =
            |tile: &&Tile| mix(0, self.layout.index(**tile) as u64).is_multiple_of(one_in);
        let hash =
            self.activity.awake.iter().filter(sampled).map(hash_tile).fold(0, u64::wrapping_add);
        // The property tests keep one bit, so that false suspicions are common.
        if cfg!(test) { hash & 1 } else { hash }
    }
}
