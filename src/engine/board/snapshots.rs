//! A board's snapshots, which are copied on write.
//!
//! Taking one copies nothing: its cells stay in the buffer of their generation. A tile is copied out
//! only when it is about to be overwritten, so a snapshot costs no more than what changes.

use super::Board;
use super::layout::Tile;
use crate::engine::{At, Snapshot};
use crate::error::Result;
use crate::sys::memory::{Usage, Zeroed};

/// What a board has for each snapshot.
pub struct Saved {
    /// The tiles that have been copied out, laid out as on the board.
    pub words: Zeroed<u64>,
    /// Snapshots are numbered from 1, in the order in which they are taken.
    serial: u64,
    /// [`super::Tiles::steps`] when it was taken.
    steps: u64,
}

impl Saved {
    pub fn new(words: usize, usage: Usage) -> Result<Self> {
        Ok(Self { words: Zeroed::new(words, usage)?, serial: 0, steps: 0 })
    }

    /// The board's buffer that has the tiles which have not been copied out.
    fn buffer(&self) -> usize {
        self.steps as usize & 1
    }
}

impl Board {
    pub(super) fn take_snapshot(&mut self) -> Result<Snapshot> {
        let words = self.tiles.layout.words;
        let (snapshot, saved) = self.snapshots.take(|| Saved::new(words, Usage::Sparse))?;
        self.sleep.last_snapshot += 1;
        (saved.serial, saved.steps) = (self.sleep.last_snapshot, self.tiles.steps);
        Ok(snapshot)
    }

    /// The words of a tile.
    #[inline]
    pub(super) fn tile_at(&self, at: At, tile: Tile) -> &[u64] {
        let Some(saved) = at.map(|snapshot| self.snapshots.get(snapshot)) else {
            return self.tiles.tile(tile);
        };
        let is_copied = self.sleep.state(tile).saved_for >= saved.serial;
        let words = if is_copied { &saved.words } else { self.tiles.buffers.get(saved.buffer()) };
        &words[self.tiles.layout.tile_words(tile)]
    }

    /// Copies out a tile that is about to be overwritten, for each snapshot that still needs it.
    #[inline]
    pub(super) fn save(&mut self, tile: Tile) {
        let state = &mut self.sleep.states[self.tiles.layout.index(tile)];
        if state.used && state.saved_for < self.sleep.last_snapshot {
            let words = self.tiles.layout.tile_words(tile);
            for saved in self.snapshots.held().filter(|saved| saved.serial > state.saved_for) {
                let cells = &self.tiles.buffers.get(saved.buffer())[words.clone()];
                saved.words[words.clone()].copy_from_slice(cells);
            }
            state.saved_for = self.sleep.last_snapshot;
        }
    }

    /// Saves the awake tiles, unless the next `generations` leave every snapshot's buffer alone.
    pub(super) fn save_before_running(&mut self, generations: u64, densely: bool) {
        let end = self.tiles.steps + generations;
        if self.snapshots.held().any(|saved| densely || end >= saved.steps + 2) {
            (0..self.sleep.awake.len()).for_each(|index| self.save(self.sleep.awake[index]));
        }
    }

    pub(super) fn restore_snapshot(&mut self, snapshot: &Snapshot) {
        for index in 0..self.sleep.used.len() {
            let tile = self.sleep.used[index];
            if self.tile_at(Some(snapshot), tile) != self.tiles.tile(tile) {
                self.save(tile);
                let words = &self.snapshots.get(snapshot).words[self.tiles.layout.tile_words(tile)];
                self.tiles.tile_mut(tile).copy_from_slice(words);
                self.edit_all_of(tile);
            }
        }
    }

    pub(super) fn matches_snapshot(&self, snapshot: &Snapshot) -> bool {
        // A difference is likeliest where the board is awake.
        let mut tiles = self.sleep.awake.iter().chain(&self.sleep.used);
        tiles.all(|&tile| self.tile_at(Some(snapshot), tile) == self.tiles.tile(tile))
    }
}
