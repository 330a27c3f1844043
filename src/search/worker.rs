//! One thread's share of a search, and its notes of what the soups have left.
//!
//! A soup that its batch lets go starts again on a grid, and only there is one ever given up. So what a
//! worker has learned from other soups changes its speed and nothing else.

use super::SearchJob;
use super::batch::{Limits, SoupBatch};
use super::haul::{Find, Haul, MOST_SAMPLES};
use super::record::{Contender, Record};
use super::trend::{Trend, most_cells};
use super::watch::Watch;
use crate::error::Result;
use crate::objects::{Classifier, OPEN_SETTLE_LIMIT};
use crate::sys::memory::{collect, extend, push, text};
use core::ops::Range;

/// In word steps under B3/S23: the least and the greatest budget of a soup on the tiles.
const BUDGETS: (u64, u64) = (1 << 19, 1 << 25);
/// In bytes: the memory limit of a soup's grid.
const GRID_MEMORY: usize = 1 << 30;
/// In bytes: a worker that has remembered more orbits forgets them.
const MOST_REMEMBERED: usize = 64 << 20;

/// So many objects of one apgcode, as its number in the classifier, in one soup.
#[derive(Clone, Copy)]
struct Note {
    soup: u64,
    apgcode: u32,
    count: u32,
}

pub struct Worker {
    pub batch: SoupBatch,
    /// Tiles are the quicker for chaos, and a grid for growth. So this falls with each soup that does not
    /// settle, and rises with each that a grid has had to.
    budget: u64,
    notes: Vec<Note>,
    contenders: Vec<Contender>,
}

impl Worker {
    pub fn new(job: &SearchJob) -> Result<Self> {
        let (batch, budget) = (SoupBatch::new(job)?, BUDGETS.1 / 2);
        Ok(Self { batch, budget, notes: Vec::new(), contenders: Vec::new() })
    }

    /// Runs a batch of `soups`, and takes each from the start of the range when it is done. The `record`
    /// is that of earlier soups.
    pub fn run(
        &mut self,
        job: &SearchJob,
        soups: &mut Range<u64>,
        record: Record,
        watch: &mut Watch,
    ) -> Result {
        let (limits, notes) =
            (Limits { cells: most_cells(job.symmetry), work: self.budget }, &mut self.notes);
        self.batch.load(job, soups.clone())?;
        let settled = self.batch.run(limits, watch, |slot, apgcode| {
            let soup = soups.start + slot as u64;
            let mut own = notes.iter_mut().rev().take_while(|note| note.soup == soup);
            match own.find(|note| note.apgcode == apgcode) {
                Some(note) => note.count += 1,
                None => push(notes, Note { soup, apgcode, count: 1 })?,
            }
            Ok(())
        })?;
        for (soup, mut settled) in soups.clone().zip(settled) {
            if settled.is_none() {
                settled = self.run_on_grid(job, soup, watch)?;
                let budget = if settled.is_some() { 4 * self.budget } else { self.budget / 2 };
                self.budget = budget.clamp(BUDGETS.0, BUDGETS.1);
            }
            if let Some(contender) = settled.map(|by| Contender { soup, by })
                && record.may_fall_to(contender, job, &mut self.batch, watch)?
            {
                push(&mut self.contenders, contender)?;
            }
            soups.start += 1;
        }
        Ok(())
    }

    /// A `soup`'s lifespan, if it settles.
    fn run_on_grid(
        &mut self,
        job: &SearchJob,
        soup: u64,
        watch: &mut Watch,
    ) -> Result<Option<u64>> {
        let mut grid = job.grid(soup)?;
        grid.set_memory_limit(GRID_MEMORY);
        let mut trend = Trend::new(job.symmetry);
        let cycle = watch.on_grid(|progress| {
            grid.settle_advised(OPEN_SETTLE_LIMIT, progress, &mut |generation, population| {
                trend.add(generation, population)
            })
        })?;
        let mut note = |apgcode: &str, count: u64| {
            let apgcode = self.batch.classifier.number(apgcode)?;
            push(&mut self.notes, Note { soup, apgcode, count: count as u32 })
        };
        let Some(cycle) = cycle else {
            let word = if trend.is_growing() { "growing" } else { "unsettled" };
            return note(word, 1).map(|()| None);
        };
        for object in watch.on_grid(|progress| grid.census_watched(progress))? {
            note(&object.apgcode, object.count)?;
        }
        Ok(Some(cycle.start))
    }

    /// Hands over what it has found in the soups before the `end`, and forgets the rest.
    pub fn hand_over(
        &mut self,
        job: &SearchJob,
        end: u64,
        contenders: &mut Vec<Contender>,
    ) -> Result<Haul> {
        self.contenders.retain(|contender| contender.soup < end);
        extend(contenders, self.contenders.drain(..))?;
        let classifier = &mut self.batch.classifier;
        self.notes.retain(|note| note.soup < end);
        // A count and the first seeds for each apgcode. Only the soups of one batch are out of order.
        let mut tallies =
            collect(classifier.apgcodes.iter().map(|_| (0, [u64::MAX; MOST_SAMPLES])))?;
        for Note { soup, apgcode, count } in self.notes.drain(..) {
            let (total, samples) = &mut tallies[apgcode as usize];
            *total += u64::from(count);
            if soup < samples[MOST_SAMPLES - 1] {
                samples[MOST_SAMPLES - 1] = soup;
                samples.sort_unstable();
            }
        }
        let mut haul = job.empty_haul();
        for (apgcode, (count, soups)) in
            classifier.apgcodes.iter().zip(tallies).filter(|one| one.1.0 > 0)
        {
            let mut samples = Vec::new();
            for soup in soups.into_iter().filter(|&soup| soup < end) {
                push(&mut samples, job.seed(soup)?)?;
            }
            push(&mut haul.finds, Find { apgcode: text(apgcode)?, count, samples })?;
        }
        if classifier.bytes() > MOST_REMEMBERED {
            *classifier = Classifier::new(&job.options.rule)?;
        }
        Ok(haul)
    }
}
