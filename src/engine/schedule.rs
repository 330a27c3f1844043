//! The order in which a lease's jobs run, and on which threads.
//!
//! A small board is swept once a generation. A larger one's jobs are put into *groups* that each
//! touch only the group before and after, so that a step waits for its two neighbours alone.
//!
//! While the board fits the cache, each thread has a *home* among the groups, which stays in its
//! own cache. Otherwise a *wave* of several generations runs through the groups, each just behind
//! the last, and threads take whole waves from a queue. Either way, a step's inputs have all been
//! taken before it is: however few threads start, none can wait for work that nobody has.

use super::job::Job;
use super::layout::{Layout, Shape, Tile};
use super::stretch::Stretch;
use super::woven::BUNDLE;
use crate::error::Result;
use crate::memory::reserved;
use crate::threads::{self, Threads};
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

/// Roughly how many words one thread steps in a nanosecond.
pub const WORDS_PER_NANOSECOND: usize = 4;
/// The most words that a sweep is expected to keep in the second-level cache.
const CACHED_WORDS: usize = 40_000;
/// The words that a wave may span in each plane, to stay in a last-level cache that others use too.
const WAVE_WORDS: usize = 520_000;
/// How many places each generation of a wave runs behind the last.
const LAG: usize = 2;
/// A wide board's groups are this many strips, so that no bundle is split between two.
const STRIPS_TOGETHER: usize = BUNDLE;

#[derive(Default)]
#[repr(align(64))]
struct Group {
    jobs: Range<usize>,
    /// The passes of the current stretch that some thread has taken on, and that are done.
    taken: AtomicUsize,
    done: AtomicUsize,
}

pub struct Schedule {
    pub jobs: Vec<Job>,
    /// Empty until the jobs first need grouping. It has no room if there could be only one.
    groups: Vec<Group>,
}

impl Schedule {
    pub fn new(layout: &Layout) -> Result<Self> {
        let ranks = layout.bands.max(layout.strips.div_ceil(STRIPS_TOGETHER));
        Ok(Self {
            jobs: reserved(layout.tiles())?,
            groups: reserved(if ranks > 1 { ranks } else { 0 })?,
        })
    }

    pub fn plan(&mut self, jobs: impl Iterator<Item = Job>) {
        self.jobs.clear();
        self.groups.clear();
        self.jobs.extend(jobs);
    }

    /// Runs a stretch. `words` is how many are awake.
    pub fn advance(&mut self, stretch: &Stretch, words: usize, threads: &mut Threads) {
        let work = (words / WORDS_PER_NANOSECOND).saturating_mul(stretch.passes);
        // A thread with less than this in each generation would spend it waiting.
        let most = (words / (threads.grain / 4 + 1)).max(1);
        let helpers = if most > 1 { threads.for_work(work).min(most) - 1 } else { 0 };
        // A bundle is woven in order. Grouping sorts it too.
        if stretch.woven && self.groups.is_empty() {
            self.jobs.sort_unstable_by_key(|job| job.tile);
        }
        if helpers == 0 && words <= CACHED_WORDS || self.groups.capacity() == 0 {
            // SAFETY: this thread alone has the planes.
            return unsafe { stretch.run(&self.jobs, 0..stretch.passes) };
        }
        if self.groups.is_empty() {
            self.group(stretch.layout, threads.grain / 8192);
        }
        for group in &mut self.groups {
            (*group.taken.get_mut(), *group.done.get_mut()) = (0, 0);
        }
        let workers = self.groups.len().min(helpers + 1);
        // Waves pay only beyond the last-level cache, and need a few passes for each thread.
        if workers > 1 && (words <= 4 * threads.grain || stretch.passes < 2 * workers) {
            self.run_at_home(stretch, workers);
        } else {
            self.run_in_waves(stretch, workers, words);
        }
    }

    /// In each pass, a thread does its own groups and then any that are left, from the far end.
    fn run_at_home(&self, stretch: &Stretch, workers: usize) {
        let count = self.groups.len();
        threads::for_each(workers, workers, |worker| {
            let home = count * worker / workers..count * (worker + 1) / workers;
            for pass in 0..stretch.passes {
                let others = (home.end..count).chain(0..home.start).rev();
                for index in home.clone().chain(others) {
                    let taken = &self.groups[index].taken;
                    let take = |passes| (passes == pass).then_some(pass + 1);
                    if taken.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok() {
                        self.step_group(stretch, index, pass);
                    }
                }
            }
        });
    }

    /// Each pass starts one group further on, so that on a torus too its inputs come before it.
    fn run_in_waves(&self, stretch: &Stretch, workers: usize, words: usize) {
        let count = self.groups.len();
        let deepest = (WAVE_WORDS / (words / count).max(1)).clamp(4, 16);
        let depth = match workers {
            1 => deepest,
            _ => (count.min(stretch.passes) / (2 * workers)).clamp(1, deepest),
        };
        threads::for_each(workers, stretch.passes.div_ceil(depth), |wave| {
            let first = wave * depth;
            for front in 0..count + LAG * (depth - 1) {
                for pass in first..stretch.passes.min(first + depth) {
                    let place = front.wrapping_sub(LAG * (pass - first));
                    if place < count {
                        self.step_group(stretch, (place + pass) % count, pass);
                    }
                }
            }
        });
    }

    /// Sorts the jobs along the board's longer side, and cuts them into groups of `least` or more.
    fn group(&mut self, layout: &Layout, least: usize) {
        let by_strips = layout.strips / STRIPS_TOGETHER > layout.bands;
        let rank = |tile: Tile| {
            if by_strips { tile.strip / STRIPS_TOGETHER as u32 } else { tile.band }
        };
        self.jobs.sort_unstable_by_key(|job| (rank(job.tile), job.tile));
        let least = if layout.shape == Shape::Strips { least } else { least / layout.breadth };
        let mut end = 0;
        for level in self.jobs.chunk_by(|a, b| rank(a.tile) == rank(b.tile)) {
            end += level.len();
            match self.groups.last_mut() {
                Some(last) if last.jobs.len() < least => last.jobs.end = end,
                _ => self.groups.push(Group { jobs: end - level.len()..end, ..Group::default() }),
            }
        }
    }

    fn step_group(&self, stretch: &Stretch, index: usize, pass: usize) {
        /// Counts the step as done even if it panics, so that no thread waits for ever.
        struct Finish<'a>(&'a AtomicUsize, usize);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                self.0.store(self.1, Ordering::Release);
            }
        }

        let (group, count) = (&self.groups[index], self.groups.len());
        let _finish = Finish(&group.done, pass + 1);
        for neighbour in [index + count - 1, index, index + 1] {
            let done = &self.groups[neighbour % count].done;
            threads::wait_until(|| done.load(Ordering::Acquire) >= pass);
        }
        // SAFETY: the neighbours have finished with the plane that this writes, and cannot write
        // the one that it reads until this step is done.
        unsafe { stretch.run(&self.jobs[group.jobs.clone()], pass..pass + 1) };
    }
}
