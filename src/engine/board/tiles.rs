//! A board's cells and the jobs that step them. This knows nothing of sleep: it steps the
//! slices that it is told to.

use super::buffers::Buffers;
use super::dense::Dense;
use super::job::{Generation, Job};
use super::layout::{Layout, TILE_ROWS, Tile};
use super::schedule;
use crate::cells::block::layers;
use crate::cells::pack::{pack, unpack};
use crate::cells::{View, ViewMut};
use crate::error::Result;
use crate::kernel::slices::ROWS;
use crate::plan::Plan;
use crate::rule::{Options, Rule};
use crate::sys::memory::{Usage, reserved};
use crate::sys::simd::Cpu;
use crate::sys::threads;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Tiles {
    pub(super) cpu: Cpu,
    pub(super) layout: Layout,
    pub(super) rule: Rule,
    pub(super) wraps: bool,
    pub(super) buffers: Buffers,
    /// Whether the buffers have room for the dense layout.
    can_be_dense: bool,
    /// The generations really computed. Its lowest bit is the current buffer.
    pub(super) steps: u64,
    jobs: Vec<Job>,
    /// The slices that the jobs step.
    pub(super) awake_slices: usize,
}

impl Tiles {
    /// An empty board with no jobs.
    pub fn new(plan: &Plan, size: (usize, usize), options: &Options, usage: Usage) -> Result<Self> {
        let (cpu, rule, wraps) = (plan.cpu, options.rule, options.wraps());
        let layout = Layout::new(size, layers(rule.states()), cpu.lanes())?;
        let can_be_dense = plan.dense_generations.is_some();
        let dense_words = if can_be_dense { Dense::new(cpu, &layout, wraps).words() } else { 0 };
        Ok(Self {
            buffers: Buffers::new(layout.words.max(dense_words), usage)?,
            jobs: reserved(layout.tile_count())?,
            cpu,
            layout,
            rule,
            wraps,
            can_be_dense,
            steps: 0,
            awake_slices: 0,
        })
    }

    #[inline(always)]
    pub fn current(&self) -> usize {
        self.steps as usize & 1
    }

    /// The words of a tile now.
    #[inline(always)]
    pub fn tile(&self, tile: Tile) -> &[u64] {
        &self.buffers.get(self.current())[self.layout.tile_words(tile)]
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, tile: Tile) -> &mut [u64] {
        &mut self.buffers.get_mut(self.current())[self.layout.tile_words(tile)]
    }

    /// Replaces every cell, and says whether each of the `view`'s was one of the rule's states.
    pub fn pack(&mut self, view: View, plan: &mut Plan) -> bool {
        let (cpu, layout, states) = (self.cpu, &self.layout, self.rule.states());
        let words = &mut self.buffers.get_mut(self.current())[layout.zeroes..layout.words];
        let valid = AtomicBool::new(true);
        let bands = words.chunks_mut(layout.band_words()).enumerate();
        threads::for_each(
            plan.threads_to_copy(view.bytes()).min(layout.bands),
            bands,
            |(band, words)| {
                let top = band * TILE_ROWS;
                let cells = view.part(top..top + layout.band_rows(band), 0..layout.n);
                if !pack(cpu, cells, states, words, layout.band(band).1) {
                    valid.store(false, Relaxed);
                }
            },
        );
        valid.into_inner()
    }

    /// The reverse of [`Self::pack`].
    pub fn unpack(&self, view: ViewMut, plan: &mut Plan) {
        let threads = plan.threads_to_copy(view.as_view().bytes()).min(self.layout.bands);
        // Backwards, since the cells that were loaded last are the likeliest to be in the cache.
        threads::for_each(threads, view.bands(TILE_ROWS, 0).rev(), |(top, cells)| {
            let (start, places) = self.layout.band(top / TILE_ROWS);
            let words = &self.buffers.get(self.current())[start..];
            unpack(self.cpu, words, places, self.rule.states(), cells);
        });
    }

    #[inline]
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// Says which slices are to be stepped from now on.
    ///
    /// # Safety
    /// The tiles and their slices must be on the board, and no tile may come twice.
    #[inline]
    pub unsafe fn set_jobs(&mut self, awake: impl Iterator<Item = (Tile, u16)>) {
        self.jobs.clear();
        self.awake_slices = 0;
        for (tile, slices) in awake {
            self.awake_slices += slices.count_ones() as usize;
            self.jobs.push(Job::new(&self.layout, self.wraps, tile, slices));
        }
    }

    pub fn step_everything(&mut self) {
        let layout = self.layout;
        // SAFETY: these are the layout's own tiles, once each.
        unsafe { self.set_jobs(layout.tiles().map(|tile| (tile, layout.all_slices(tile)))) };
    }

    /// What a generation of the jobs costs, which is a few slices' worth even if there are none.
    pub fn word_steps(&self) -> u64 {
        ((self.awake_slices + 4) * ROWS) as u64
    }

    /// Runs the jobs. With a `reach`, the last generation reports its changes to them.
    pub fn step(&mut self, generations: usize, reach: Option<usize>, plan: &mut Plan) {
        let Self { cpu, ref layout, ref rule, wraps, .. } = *self;
        if self.awake_slices > 0 && generations > 0 {
            // The strips are the bands. A schedule that divides them must find each one's jobs.
            let schedule = plan.schedule(layout.bands, self.awake_slices * ROWS, generations);
            if schedule.parts > 1 || schedule.depth > 1 {
                self.jobs.sort_unstable_by_key(|job| job.tile);
            }
            let (jobs, buffers) = (&self.jobs, self.buffers.share(self.current()));
            let first_job =
                |band: usize| jobs.partition_point(|job| (job.tile.band as usize) < band);
            schedule::run(schedule, layout.bands, generations, &|bands, generation| {
                let (from, to) = (buffers[generation % 2], buffers[1 - generation % 2]);
                let reach = reach.filter(|_| generation + 1 == generations);
                let jobs = match bands.len() == layout.bands {
                    true => &jobs[..],
                    false => &jobs[first_job(bands.start)..first_job(bands.end)],
                };
                // SAFETY: `set_jobs` was promised sound jobs, and the schedule keeps others away.
                unsafe { Generation { cpu, layout, rule, wraps, from, to, reach }.step(jobs) };
            });
        }
        self.steps += generations as u64;
    }

    /// Runs every cell in the dense layout. Afterwards only the current buffer holds a generation.
    pub fn step_densely(&mut self, generations: usize, plan: &mut Plan) {
        assert!(self.can_be_dense);
        let buffers = self.buffers.share(self.current());
        // SAFETY: `new` made room, and the buffers are borrowed exclusively.
        unsafe {
            Dense::new(self.cpu, &self.layout, self.wraps).run(
                &self.rule,
                buffers,
                generations,
                plan,
            )
        };
        self.steps += generations as u64;
    }
}
