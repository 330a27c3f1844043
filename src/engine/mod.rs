//! The packed engine: a board of one bit a cell, for any rule and either kind of edge.
//!
//! `layout` says where cells lie and `activity` which of them are awake. `schedule` orders the work,
//! and `stretch` hands it to the kernel in `strips`, `woven` or `ribbon`. `cycle` skips ahead once
//! the board repeats. `transfer` and `access` move cells in and out. `small` and `lanes` are for
//! boards too small for all that.

mod access;
mod activity;
mod bits;
mod cycle;
mod job;
pub mod lanes;
mod layout;
mod planes;
mod ribbon;
mod schedule;
pub mod small;
mod stretch;
mod strips;
mod sweep;
mod transfer;
mod woven;

pub use access::{ReadingOrder, spans};
#[cfg(test)]
pub use layout::Shape;
pub use layout::{Layout, low_bits};
pub use schedule::WORDS_PER_NANOSECOND;

use crate::error::Result;
use crate::rect::Rect;
use crate::rule::Game;
use crate::simd::Cpu;
use crate::threads::Threads;
use activity::Activity;
use cycle::{Snapshot, Watch};
use job::Job;
use layout::Tile;
use planes::Planes;
use schedule::Schedule;
use stretch::Stretch;

/// What a board can remember.
#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    /// Nothing: every tile is always stepped. For a short run that is cheaper than keeping track.
    None,
    /// What sleeps, and so whether the period is 1 or 2.
    Short,
    /// Enough to notice any cycle.
    Cycles,
    /// That, and the board as the last edit left it.
    Origin,
}

impl Memory {
    fn planes(self) -> usize {
        match self {
            Self::None | Self::Short => 2,
            Self::Cycles => 3,
            Self::Origin => 4,
        }
    }
}

/// All of a board's memory is allocated with it, so that running it cannot fail.
pub struct Board {
    cpu: Cpu,
    layout: Layout,
    game: Game,
    memory: Memory,
    planes: Planes,
    activity: Activity,
    schedule: Schedule,
    watch: Watch,
    /// The generations really computed. Its lowest bit is the current plane.
    age: u64,
    /// Whether the game has changed since the last run, so that nothing may be assumed to sleep.
    new_game: bool,
}

impl Board {
    pub fn new(cpu: Cpu, m: usize, n: usize, game: Game, memory: Memory) -> Result<Self> {
        Self::with_layout(cpu, Layout::new(m, n, memory.planes(), cpu.lanes())?, game, memory)
    }

    pub fn with_layout(cpu: Cpu, layout: Layout, game: Game, memory: Memory) -> Result<Self> {
        let planes = Planes::new(&layout, memory.planes())?;
        let mut schedule = Schedule::new(&layout)?;
        if memory == Memory::None {
            layout.for_tiles(layout.whole(), |tile, slices| {
                schedule.jobs.push(Job::new(&layout, game.wraps(), tile, slices))
            });
        }
        Ok(Self {
            planes,
            activity: Activity::new(if memory == Memory::None { 0 } else { layout.tiles() })?,
            schedule,
            watch: Watch::default(),
            age: 0,
            new_game: game.rule.fills_space(),
            cpu,
            layout,
            game,
            memory,
        })
    }

    /// An empty board of the same size and game.
    pub fn blank(&self, memory: Memory) -> Result<Self> {
        Self::with_layout(self.cpu, self.layout, self.game, memory)
    }

    /// A copy that knows all that this board does.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            watch: self.watch,
            age: self.age,
            new_game: self.new_game,
            ..self.blank(self.memory)?
        };
        copy.activity.copy_from(&self.layout, &self.activity);
        for plane in 0..self.memory.planes() {
            for &tile in &self.activity.used {
                let words = self.layout.tile_words(tile);
                let source = &self.planes.get(plane)[words.clone()];
                if source.iter().any(|&word| word != 0) {
                    copy.planes.get_mut(plane)[words].copy_from_slice(source);
                }
            }
        }
        copy.plan();
        Ok(copy)
    }

    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    #[cfg(test)]
    pub fn awake_slices(&self) -> usize {
        self.activity.awake_slices
    }

    pub fn whole(&self) -> Rect {
        self.layout.whole()
    }

    pub fn game(&self) -> Game {
        self.game
    }

    pub fn set_game(&mut self, game: Game) {
        self.new_game |= game != self.game;
        self.game = game;
    }

    /// Whether cells or the game have changed since the last run.
    pub fn is_edited(&self) -> bool {
        self.new_game || self.activity.is_edited()
    }

    pub fn run(&mut self, generations: u64, threads: &mut Threads) {
        if self.memory == Memory::None {
            let slices = self.layout.slices * self.layout.strips;
            return self.step(generations, slices, None, threads);
        }
        let mut left = generations - self.run_until_cycle(generations, threads);
        if let Some(period) = self.watch.period {
            left %= period;
            while left > 0 {
                left -= self.advance(left, threads);
            }
        }
    }

    /// Runs until the board is known to repeat, but `limit` generations at most. Returns how many.
    pub fn run_until_cycle(&mut self, limit: u64, threads: &mut Threads) -> u64 {
        self.absorb_edits();
        let mut done = 0;
        while done < limit && self.watch.period.is_none() {
            done += self.advance(limit - done, threads);
        }
        done
    }

    /// A multiple of the period, if the board is known to repeat.
    pub fn known_period(&self) -> Option<u64> {
        self.watch.period.filter(|_| !self.is_edited())
    }

    /// Takes the cells that `other`, of the same layout, has now or had after its last edit.
    /// It must have been run since that edit.
    pub fn copy_cells(&mut self, other: &Self, from_origin: bool) {
        let (current, own) = (self.current(), self.activity.used.len());
        for index in 0..own + other.activity.used.len() {
            let tile = if index < own {
                self.activity.used[index]
            } else {
                other.activity.used[index - own]
            };
            let source =
                if from_origin { other.tile_at(Snapshot::Origin, tile) } else { other.tile(tile) };
            if source != self.tile(tile) {
                self.planes.get_mut(current)[self.layout.tile_words(tile)].copy_from_slice(source);
                self.edit(self.layout.tile_rect(tile));
            }
        }
    }

    /// Returns a function that says whether two boards of one layout have the same cells. It looks
    /// first where they last differed, so a series of calls costs about one tile each.
    pub fn comparer() -> impl FnMut(&Self, &Self) -> bool {
        let mut witness = None;
        move |a, b| {
            let tiles = witness
                .iter()
                .chain(&a.activity.awake)
                .chain(&a.activity.used)
                .chain(&b.activity.used);
            witness = tiles.copied().find(|&tile| a.tile(tile) != b.tile(tile));
            witness.is_none()
        }
    }

    #[inline(always)]
    fn current(&self) -> usize {
        self.age as usize & 1
    }

    fn tile(&self, tile: Tile) -> &[u64] {
        &self.planes.get(self.current())[self.layout.tile_words(tile)]
    }

    /// Notes that cells in `rect` have been, or are about to be, written.
    #[inline]
    fn edit(&mut self, rect: Rect) {
        if self.memory == Memory::None {
            return;
        }
        self.layout.for_tiles(rect, |tile, slices| self.activity.edit(&self.layout, tile, slices));
    }

    fn absorb_edits(&mut self) {
        if !self.is_edited() {
            return;
        }
        if core::mem::take(&mut self.new_game) {
            if self.game.rule.fills_space() {
                self.edit(self.whole());
            }
            for index in 0..self.activity.used.len() {
                self.edit(self.layout.tile_rect(self.activity.used[index]));
            }
        }
        self.restart_watch();
        self.activity.wake_edits(&self.layout, self.game.wraps());
        self.plan();
    }

    fn plan(&mut self) {
        let (layout, activity, wraps) = (&self.layout, &self.activity, self.game.wraps());
        let job = |&tile| Job::new(layout, wraps, tile, activity.states[layout.index(tile)].awake);
        self.schedule.plan(activity.awake.iter().map(job));
    }

    /// Runs `most` generations, or to the end of the lease if that is sooner. Returns how many.
    fn advance(&mut self, most: u64, threads: &mut Threads) -> u64 {
        let generations = most.min(self.activity.lease as u64);
        self.protect_snapshots(generations);
        self.activity.lease -= generations as usize;
        let lease_ends = self.activity.lease == 0;
        let reach = lease_ends.then(|| self.activity.next_reach(&self.layout));
        self.step(generations, self.activity.awake_slices, reach, threads);
        if lease_ends {
            let changes = self.schedule.jobs.iter().map(|job| (job.tile, job.change()));
            self.activity.renew(&self.layout, self.game.wraps(), changes);
            self.plan();
            self.watch_for_cycle();
        }
        generations
    }

    /// Runs the planned jobs, which have `slices` in all.
    fn step(
        &mut self,
        generations: u64,
        slices: usize,
        reach: Option<usize>,
        threads: &mut Threads,
    ) {
        let (planes, current) = (self.planes.share(), self.current());
        let woven = slices == self.layout.slices * self.layout.strips
            && self.layout.suits_weaving()
            && generations >= woven::FEWEST_GENERATIONS;
        let stretch = Stretch {
            cpu: self.cpu,
            layout: &self.layout,
            game: self.game,
            planes: [planes[current], planes[1 - current]],
            passes: generations as usize + if woven { 2 } else { 0 },
            woven,
            reach,
        };
        if slices > 0 {
            self.schedule.advance(&stretch, slices * self.layout.slice_words, threads);
        }
        self.age += generations;
    }
}
