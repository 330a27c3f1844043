//! The engine for a finite board, with dead edges or on a torus.
//!
//! - `layout` and `buffers`: where the cells lie
//! - `tiles`: loading, storing and stepping them, by way of `job` or `dense`, in `schedule`'s order
//! - `sleep`: the work that need not be done
//! - `blocks`: reading and writing a part of the board, and `snapshots`: keeping all of it
//!
//! [`Tiles`] alone serves a run of a few generations. A [`Board`] adds sleep and snapshots.

mod blocks;
mod buffers;
mod dense;
mod job;
mod layout;
mod schedule;
mod sleep;
mod snapshots;
mod tiles;

pub use tiles::Tiles;

use super::snapshot::Slots;
use super::{At, BlockVisitor, Engine, Evidence, Snapshot};
use crate::cells::block::{Corner, Layer};
use crate::cells::{Region, View, ViewMut, set_bits};
use crate::error::Result;
use crate::kernel::slices::ROWS;
use crate::plan::Plan;
use crate::rule::Options;
use crate::sys::hash::mix;
use crate::sys::memory::Usage;
use crate::sys::pace::{BLOCK_COST, Pace, Spend};
use core::iter::repeat;
use core::ops::Range;
use layout::Tile;
use sleep::Sleep;
use snapshots::Saved;

/// About how many tiles a fingerprint hashes. A sample of this many tells a large board's
/// generations apart.
const HASHED_TILES: usize = 128;

/// All of a board's memory is allocated with it, so that running it cannot fail.
pub struct Board {
    tiles: Tiles,
    sleep: Sleep,
    snapshots: Slots<Saved>,
    /// The snapshots that it always has memory for.
    reserved: usize,
    /// Whether the rule or edges have changed since the last run, so that nothing may sleep on.
    new_options: bool,
    /// Whether a lease has just ended. Its jobs are then still there, and say what changed.
    is_between_leases: bool,
}

impl Board {
    /// An empty board, with memory for so many snapshots `reserved`. Each later call must be given a
    /// plan for the same size and level.
    pub fn new(
        plan: &Plan,
        size: (usize, usize),
        options: &Options,
        reserved: usize,
        usage: Usage,
    ) -> Result<Self> {
        let (tiles, mut snapshots) = (Tiles::new(plan, size, options, usage)?, Slots::new());
        for _ in 0..reserved {
            snapshots.add(Saved::new(tiles.layout.words, Usage::Sparse)?)?;
        }
        Ok(Self {
            sleep: Sleep::new(tiles.layout)?,
            tiles,
            snapshots,
            reserved,
            new_options: options.rule.fills_space(),
            is_between_leases: false,
        })
    }

    /// As [`Tiles::pack`].
    pub fn pack(&mut self, view: View, plan: &mut Plan) -> bool {
        for tile in self.tiles.layout.tiles() {
            self.save(tile);
            self.edit_all_of(tile);
        }
        self.tiles.pack(view, plan)
    }

    /// As [`Tiles::unpack`].
    pub fn unpack(&self, view: ViewMut, plan: &mut Plan) {
        self.tiles.unpack(view, plan);
    }

    /// Wakes what has been edited since the last run, and says whether anything has.
    fn wake_edits(&mut self) -> bool {
        if core::mem::take(&mut self.new_options) {
            if self.tiles.rule.fills_space() {
                self.tiles.layout.tiles().for_each(|tile| self.edit_all_of(tile));
            }
            (0..self.sleep.used.len()).for_each(|index| self.edit_all_of(self.sleep.used[index]));
        } else if !self.sleep.is_edited() {
            return false;
        }
        self.sleep.wake_edits(self.tiles.wraps);
        true
    }

    fn edit_all_of(&mut self, tile: Tile) {
        self.sleep.edit(tile, self.tiles.layout.all_slices(tile));
    }

    /// Kills every cell, as an edit would.
    fn empty_tiles(&mut self, spend: Spend) -> Result {
        (0..self.sleep.used.len()).try_for_each(|index| {
            let tile = self.sleep.used[index];
            self.save(tile);
            self.tiles.tile_mut(tile).fill(0);
            self.edit_all_of(tile);
            spend(BLOCK_COST)
        })
    }

    fn make_jobs(&mut self) {
        if self.sleep.awake.len() >= Plan::MANY_TILES {
            self.sleep.awake.sort_unstable();
        }
        let sleep = &self.sleep;
        let awake = sleep.awake.iter().map(|&tile| (tile, sleep.state(tile).awake));
        // SAFETY: `Sleep` has this layout, and lists a tile only when it first wakes.
        unsafe { self.tiles.set_jobs(awake) };
    }

    /// A hash of the slices that differ from two generations before, in any order.
    fn fingerprint(&self) -> u64 {
        let jobs = self.tiles.jobs().iter().map(|job| (job.tile, job.change().slices));
        let changed = jobs.filter(|&(_, slices)| slices != 0);
        let one_in = (changed.clone().count() / HASHED_TILES + 1).next_power_of_two() as u64;
        let mut sum = 0u64;
        for (tile, slices) in changed {
            let salt = mix(self.tiles.layout.index(tile) as u64, 1);
            sum = sum.wrapping_add(mix(salt, slices.into()));
            for slice in set_bits(if salt & (one_in - 1) == 0 { slices.into() } else { 0 }) {
                let layers = self.tiles.tile(tile).as_chunks::<ROWS>().0[slice..].iter();
                let mut hash = salt ^ slice as u64;
                for rows in layers.step_by(self.tiles.layout.band_slices(tile.band as usize)) {
                    hash = rows.as_chunks().0.iter().fold(hash, |hash, [a, b]| mix(hash ^ a, *b));
                }
                sum = sum.wrapping_add(hash);
            }
        }
        sum
    }

    #[cfg(test)]
    pub fn awake_slices(&self) -> usize {
        self.sleep
            .awake
            .iter()
            .map(|&tile| self.sleep.state(tile).awake.count_ones() as usize)
            .sum()
    }
}

impl Engine for Board {
    fn read(&self, at: At, corner: Corner, rows: Range<usize>, block: &mut [Layer]) {
        self.read_block(at, corner, rows, block);
    }

    fn for_blocks(&self, at: At, region: Region, visit: BlockVisitor) -> Result {
        self.visit_blocks(at, region, visit)
    }

    fn population(&self, at: At) -> Result<u128> {
        Ok(self.count(at).into())
    }

    fn extent(&self, at: At) -> Result<Region> {
        self.bound(at)
    }

    fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result<bool> {
        Ok(self.write_block(corner, rows, block))
    }

    /// Unless a snapshot still needs them, the pages of a large board are given back.
    fn clear(&mut self) {
        if self.snapshots.held().next().is_some() {
            // Only `spend` could make it fail.
            let _ = self.empty_tiles(&mut |_| Ok(()));
            return;
        }
        let Tiles { buffers, layout, .. } = &mut self.tiles;
        let length = buffers.get(0).len();
        let saved = self.snapshots.all().map(|saved| (&mut saved.words, 0..1));
        for (words, buffers) in saved.chain([(&mut buffers.words, 0..2)]) {
            if !words.remap() {
                for (buffer, &tile) in buffers.flat_map(|at| repeat(at).zip(&self.sleep.used)) {
                    words[buffer * length..][layout.tile_words(tile)].fill(0);
                }
            }
        }
        self.sleep.clear();
        self.new_options = true;
    }

    fn load(&mut self, other: &dyn Engine, at: At, spend: Spend) -> Result {
        self.empty_tiles(spend).and_then(|()| super::write_all(self, other, at, spend))
    }

    fn set_options(&mut self, options: &Options) -> Result {
        let same = options.rule.acts_like(&self.tiles.rule) && options.wraps() == self.tiles.wraps;
        self.new_options |= !same;
        (self.tiles.rule, self.tiles.wraps) = (options.rule, options.wraps());
        Ok(())
    }

    /// It stops at the end of a lease, and always runs at least one generation.
    fn advance(&mut self, _: u64, most: u64, plan: &mut Plan, pace: &mut Pace) -> Result<u64> {
        if self.wake_edits() | self.is_between_leases {
            self.make_jobs();
        }
        let generations = pace.take(most.min(self.sleep.lease as u64), self.tiles.word_steps());

        // The comparison that ends a lease needs the last two generations as tiles.
        let dense = generations.min((self.sleep.lease as u64).saturating_sub(2));
        let is_all_awake = self.tiles.awake_slices == self.tiles.layout.slice_count();
        let densely = is_all_awake && plan.dense_generations.is_some_and(|fewest| dense >= fewest);
        if is_all_awake {
            self.tiles.buffers.words.expect(Usage::Dense);
            self.snapshots.held().for_each(|saved| saved.words.expect(Usage::Dense));
        }
        self.save_before_running(generations, densely);
        if densely {
            self.tiles.step_densely(dense as usize, plan);
        }
        self.sleep.lease -= generations as usize;
        self.is_between_leases = self.sleep.lease == 0;
        let reach = self.is_between_leases.then(|| self.sleep.next_reach());
        self.tiles.step((generations - if densely { dense } else { 0 }) as usize, reach, plan);
        if self.is_between_leases {
            self.sleep.renew(self.tiles.wraps, self.tiles.jobs(), plan);
            // Leases are of slightly uneven length, so that one soon ends exactly a period after
            // another, and their fingerprints match. Each loses up to an eighth, and mostly less.
            let random = (mix(self.tiles.steps, 0) & 0xff).pow(2) as usize;
            self.sleep.lease -= (random * (self.sleep.lease / 8 + 1)) >> 16;
        }
        Ok(generations)
    }

    fn can_fail(&self) -> bool {
        false
    }

    fn evidence(&self, wants_fingerprint: bool) -> Evidence {
        match self.is_between_leases {
            true if self.sleep.awake.is_empty() => Evidence::PeriodTwo,
            true if wants_fingerprint => Evidence::Fingerprint(self.fingerprint()),
            _ => Evidence::None,
        }
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        self.take_snapshot()
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.restore_snapshot(snapshot);
    }

    fn matches(&self, snapshot: &Snapshot) -> Result<bool> {
        Ok(self.matches_snapshot(snapshot))
    }

    fn release(&mut self) {
        self.snapshots.shrink_to(self.reserved);
    }
}
