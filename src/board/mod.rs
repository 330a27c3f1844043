//! The engine for a finite board, with dead edges or on a torus.
//!
//! - `layout` and `buffers`: where the cells lie
//! - `tiles`: loading, storing and stepping them, by way of `job` or `dense`, in `schedule`'s order
//! - `sleep` and `cycle`: the work that need not be done
//! - `blocks`: reading and writing a part of the board
//!
//! [`Tiles`] alone serves a run of a few generations. A [`Board`] adds sleep and cycles.

mod blocks;
mod buffers;
mod cycle;
mod dense;
mod job;
mod layout;
mod schedule;
mod sleep;
mod tiles;

pub use tiles::Tiles;

use crate::cells::{View, ViewMut};
use crate::error::Result;
use crate::plan::Plan;
use crate::rule::{Edges, Options};
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::pace::Pace;
use cycle::{SLOTS, Slot, Snapshot, Watch};
use layout::Tile;
use sleep::Sleep;

/// What a board can remember.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Memory {
    /// What sleeps, and so whether the period is 1 or 2.
    Sleep,
    /// Enough to notice any cycle.
    Cycles,
    /// That, and the board as the last edit left it.
    Origin,
}

impl Memory {
    fn buffers(self) -> usize {
        2 + self as usize
    }
}

/// All of a board's memory is allocated with it, so that running it cannot fail.
pub struct Board {
    tiles: Tiles,
    sleep: Sleep,
    memory: Memory,
    watch: Watch,
    /// The fingerprints of earlier generations, if it looks for cycles.
    table: Zeroed<Slot>,
    /// Whether the rule or edges have changed since the last run, so that nothing may sleep on.
    new_options: bool,
}

impl Board {
    /// An empty board. Each later call must be given a plan for the same size and level.
    pub fn new(
        plan: &Plan,
        size: (usize, usize),
        options: &Options,
        memory: Memory,
        usage: Usage,
    ) -> Result<Self> {
        let tiles = Tiles::new(plan, size, options, memory.buffers(), usage)?;
        Ok(Self {
            sleep: Sleep::new(tiles.layout)?,
            table: Zeroed::new(if memory >= Memory::Cycles { SLOTS } else { 0 }, usage)?,
            tiles,
            memory,
            watch: Watch::default(),
            new_options: options.rule.fills_space(),
        })
    }

    /// An empty board of the same size, rule and edges.
    pub fn blank(&self, plan: &Plan, memory: Memory) -> Result<Self> {
        let edges = if self.tiles.wraps { Edges::Torus } else { Edges::Dead };
        let options = Options { rule: self.tiles.rule, edges, threads: 0 };
        Self::new(plan, (self.tiles.layout.m, self.tiles.layout.n), &options, memory, Usage::Sparse)
    }

    /// A copy that knows all that this board does.
    pub fn try_clone(&self, plan: &Plan) -> Result<Self> {
        let mut copy = self.blank(plan, self.memory)?;
        (copy.watch, copy.new_options, copy.tiles.age) =
            (self.watch, self.new_options, self.tiles.age);
        copy.table.copy_from_slice(&self.table);
        copy.sleep.copy_from(&self.sleep);
        for buffer in 0..self.memory.buffers() {
            for &tile in &self.sleep.used {
                let words = self.tiles.layout.tile_words(tile);
                let source = &self.tiles.buffers.get(buffer)[words.clone()];
                if !is_zero(source) {
                    copy.tiles.buffers.get_mut(buffer)[words].copy_from_slice(source);
                }
            }
        }
        copy.make_jobs();
        Ok(copy)
    }

    /// Kills every cell, and gives the pages of a large board back.
    pub fn clear(&mut self) {
        let Tiles { buffers, layout, .. } = &mut self.tiles;
        if !buffers.words.release() {
            for buffer in 0..self.memory.buffers() {
                for &tile in &self.sleep.used {
                    buffers.get_mut(buffer)[layout.tile_words(tile)].fill(0);
                }
            }
        }
        buffers.words.expect(Usage::Sparse);
        self.sleep.clear();
        self.new_options = true;
    }

    /// The new rule must have as many layers as the old.
    pub fn set_options(&mut self, options: &Options) {
        let same = options.rule.acts_like(&self.tiles.rule) && options.wraps() == self.tiles.wraps;
        self.new_options |= !same;
        (self.tiles.rule, self.tiles.wraps) = (options.rule, options.wraps());
    }

    /// As [`Tiles::load`].
    pub fn load(&mut self, view: View, plan: &mut Plan) -> bool {
        self.tiles.layout.tiles().for_each(|tile| self.edit_all_of(tile));
        self.tiles.load(view, plan)
    }

    pub fn store(&self, view: ViewMut, plan: &mut Plan) {
        self.tiles.store(view, plan);
    }

    /// Whether cells, the rule or the edges have changed since the last run.
    pub fn is_edited(&self) -> bool {
        self.new_options || self.sleep.is_edited()
    }

    /// A multiple of the period, if the board is known to repeat.
    pub fn known_period(&self) -> Option<u64> {
        self.watch.period.filter(|_| !self.is_edited())
    }

    /// Runs from 1 to `most` generations, and returns how many. It stops at the end of a lease, or
    /// when the `pace` would have it pause.
    pub fn advance(&mut self, most: u64, plan: &mut Plan, pace: &mut Pace) -> u64 {
        self.absorb_edits();
        if let Some(period) = self.watch.period.filter(|&period| period <= most) {
            return most - most % period;
        }
        let generations = pace.take(most.min(self.sleep.lease as u64), self.tiles.word_steps());

        // The comparison that ends a lease needs the last two generations as tiles.
        let dense = generations.min((self.sleep.lease as u64).saturating_sub(2));
        let is_all_awake = self.tiles.awake_slices == self.tiles.layout.slice_count();
        let densely = is_all_awake && plan.dense_generations.is_some_and(|fewest| dense >= fewest);
        if is_all_awake {
            self.tiles.buffers.words.expect(Usage::Dense);
        }
        self.protect_snapshots(generations, densely);
        if densely {
            self.tiles.step_densely(dense as usize, plan);
        }
        self.sleep.lease -= generations as usize;
        let reach = (self.sleep.lease == 0).then(|| self.sleep.next_reach());
        self.tiles.step((generations - if densely { dense } else { 0 }) as usize, reach, plan);
        if self.sleep.lease == 0 {
            self.sleep.renew(self.tiles.wraps, &self.tiles.jobs, plan);
            self.watch_for_cycle();
            self.make_jobs();
        }
        generations
    }

    /// Takes note of the edits since the last run. They end any cycle, and make a new origin.
    pub fn absorb_edits(&mut self) {
        if !self.is_edited() {
            return;
        }
        if core::mem::take(&mut self.new_options) {
            if self.tiles.rule.fills_space() {
                self.tiles.layout.tiles().for_each(|tile| self.edit_all_of(tile));
            }
            (0..self.sleep.used.len()).for_each(|index| self.edit_all_of(self.sleep.used[index]));
        }
        self.restart_watch();
        self.sleep.wake_edits(self.tiles.wraps);
        self.make_jobs();
    }

    fn edit_all_of(&mut self, tile: Tile) {
        self.sleep.edit(tile, self.tiles.layout.all_slices(tile));
    }

    fn make_jobs(&mut self) {
        /// Tiles that outgrow the second-level cache, and so gain from being read in order.
        const MANY_TILES: usize = 128;
        if self.sleep.awake.len() >= MANY_TILES {
            self.sleep.awake.sort_unstable();
        }
        let sleep = &self.sleep;
        self.tiles.set_jobs(sleep.awake.iter().map(|&tile| (tile, sleep.state(tile).awake)));
    }

    /// Takes the cells that `other`, of the same layout, has now or had after its last edit.
    /// It must have absorbed that edit.
    pub fn copy_cells(&mut self, other: &Self, from_origin: bool) {
        self.clear();
        for &tile in &other.sleep.used {
            let words = match from_origin {
                true => other.tile_at(Snapshot::Origin, tile),
                false => other.tiles.tile(tile),
            };
            if !is_zero(words) {
                self.tiles.tile_mut(tile).copy_from_slice(words);
                self.edit_all_of(tile);
            }
        }
    }

    /// Returns a function that says whether two boards of one layout have the same cells. It looks
    /// first where they last differed, so a series of calls costs about one tile each.
    pub fn comparer() -> impl FnMut(&Self, &Self) -> bool {
        let mut witness = None;
        move |a, b| {
            let tiles =
                witness.iter().chain(&a.sleep.awake).chain(&a.sleep.used).chain(&b.sleep.used);
            witness = tiles.copied().find(|&tile| a.tiles.tile(tile) != b.tiles.tile(tile));
            witness.is_none()
        }
    }

    #[cfg(test)]
    pub fn awake_slices(&self) -> usize {
        self.tiles.awake_slices
    }

    #[cfg(test)]
    pub fn use_careless_fingerprints(&mut self) {
        self.watch.is_careless = true;
    }
}

fn is_zero(words: &[u64]) -> bool {
    let (runs, rest) = words.as_chunks::<16>();
    runs.iter().all(|words| words.iter().fold(0, |any, word| any | word) == 0)
        && rest.iter().all(|&word| word == 0)
}
