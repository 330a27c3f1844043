//! Running many random soups, and counting what they leave.
//!
//! A search is a series of rounds. After each, the workers' notes go into the haul, as far as no soup
//! is missing. So neither the threads nor an interruption can change what a range of soups gives.
//!
//! - `soup`: the cells of a seed, and `haul`: the result
//! - `round`: sharing soups among threads, and `watch`: stopping them
//! - `worker`: what one thread does, mostly a `batch` at a time, whose soups lie in `slots`
//! - `parking`: keeping escaped spaceships out of the work
//! - `trend`: when to give a soup up, and `record`: which has lived longest

mod batch;
mod haul;
mod parking;
mod record;
mod round;
mod slots;
mod soup;
mod trend;
mod watch;
mod worker;

pub use haul::{Find, Haul};
pub(crate) use {haul::MOST_SAMPLES, soup::SoupSymmetry};

use crate::error::{Error, ParseError, Result};
use crate::grid::Grid;
use crate::rule::{Edges, Options, Rule};
use crate::sys::memory::{push, reserved};
use crate::sys::pace::Pace;
use crate::sys::simd::Cpu;
use crate::sys::threads::{Threads, lock};
use core::cmp::Reverse;
use core::fmt::Write;
use core::ops::{ControlFlow, Range};
use record::Record;
use round::Round;
use std::sync::Mutex;
use worker::Worker;

/// The soups of a round, for each thread.
const ROUND: u64 = 1 << 14;
/// Those of the first, in all. Each of them is a contender, since there is no record yet.
const FIRST_ROUND: u64 = 512;
/// The soups that repay starting a thread.
const THREAD_SOUPS: u64 = 4;
/// So many contenders may wait. The longer they do, the fewer lifespans are worked out.
const MOST_CONTENDERS: usize = 256;

/// Which soups are searched, and how. The default is `k_test0` and on, C1, under B3/S23.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchOptions<'a> {
    /// A seed is this, followed by a number.
    pub root: &'a str,
    /// The first of those numbers.
    pub first: u64,
    /// Catagolue's name for the soups' symmetry, which the rule must have.
    pub symmetry: &'a str,
    /// The rule.
    pub rule: Rule,
    /// The most threads to use, the caller's included. 0 is no limit.
    pub threads: usize,
}

impl Default for SearchOptions<'_> {
    fn default() -> Self {
        Self { root: "k_test", first: 0, symmetry: "C1", rule: Rule::LIFE, threads: 0 }
    }
}

/// Runs so many `soups`, and counts their objects as [`Grid::settle`] and [`Grid::census`] would.
/// `docs/soups.md` says when a soup is given up.
///
/// ```
/// let haul = life::search(1000, &life::SearchOptions::default())?;
/// assert_eq!((haul.soups, haul.finds[0].apgcode.as_str()), (1000, "xs4_33"));
/// # Ok::<(), life::Error>(())
/// ```
pub fn search(soups: u64, options: &SearchOptions) -> Result<Haul, ParseError> {
    search_with(soups, options, |_| ControlFlow::Continue(()))
}

/// [`search`], calling `progress` about every 50 ms with the number of soups that are done.
///
/// If that breaks, the haul is of fewer soups: the first [`Haul::soups`] of the range. So the search
/// can go on from there.
pub fn search_with(
    soups: u64,
    options: &SearchOptions,
    mut progress: impl FnMut(u64) -> ControlFlow<()>,
) -> Result<Haul, ParseError> {
    let job = SearchJob::new(Cpu::detect(), options)?;
    let range = options.first..options.first.checked_add(soups).ok_or(Error::BadSeed)?;
    Ok(job.run(range, Threads::new(options.threads), &mut |done| progress(done).is_break())?)
}

/// What all the threads share.
pub(crate) struct SearchJob<'a> {
    cpu: Cpu,
    root: &'a str,
    symmetry: SoupSymmetry,
    /// Those of a soup's grid.
    options: Options,
}

impl<'a> SearchJob<'a> {
    pub fn new(cpu: Cpu, options: &SearchOptions<'a>) -> Result<Self, ParseError> {
        let SearchOptions { root, symmetry, rule, .. } = *options;
        let symmetry = SoupSymmetry::named(symmetry.as_bytes(), &rule)?;
        Ok(Self { cpu, root, symmetry, options: Options { rule, edges: Edges::Open, threads: 1 } })
    }

    fn seed(&self, number: u64) -> Result<String> {
        // Twenty digits, and a NUL for C.
        let mut seed = String::from_utf8(reserved(self.root.len() + 21)?).unwrap_or_default();
        let _ = write!(seed, "{}{number}", self.root);
        Ok(seed)
    }

    fn grid(&self, number: u64) -> Result<Grid> {
        self.symmetry.grid(self.seed(number)?.as_bytes(), &self.options)
    }

    fn empty_haul(&self) -> Haul {
        let (rule, symmetry) = (self.options.rule, self.symmetry.name);
        Haul { rule, symmetry, soups: 0, finds: Vec::new(), longest: None }
    }

    /// Searches the `soups` with these numbers, until it is told how many are done and `stops`.
    pub fn run(
        &self,
        soups: Range<u64>,
        mut threads: Threads,
        stops: &mut dyn FnMut(u64) -> bool,
    ) -> Result<Haul> {
        let wanted = (soups.end - soups.start) / THREAD_SOUPS;
        let (mut haul, mut workers, mut pace) = (self.empty_haul(), Vec::new(), Pace::new(true));
        let (mut record, mut contenders) = (Record::default(), Vec::new());
        for _ in 0..threads.up_to(wanted.try_into().unwrap_or(usize::MAX)) {
            push(&mut workers, Mutex::new(Worker::new(self)?))?;
        }
        loop {
            let first = soups.start + haul.soups;
            let size = if haul.soups == 0 { FIRST_ROUND } else { ROUND * workers.len() as u64 };
            let round = Round {
                job: self,
                soups: first..first.saturating_add(size).min(soups.end),
                record,
            };
            let (end, is_stopped) =
                round.run(&workers, &mut pace, &mut |done| stops(haul.soups + done))?;
            for worker in &workers {
                haul = (haul + lock(worker).hand_over(self, end, &mut contenders)?)?;
            }
            haul.soups += end - first;
            let is_over = is_stopped || end == soups.end;
            if is_over || contenders.len() > MOST_CONTENDERS {
                record.update(&mut contenders, self, &mut lock(&workers[0]).batch)?;
            }
            if is_over {
                let seeded =
                    |(lifespan, Reverse(soup))| self.seed(soup).map(|seed| (lifespan, seed));
                return Ok(Haul { longest: record.0.map(seeded).transpose()?, ..haul });
            }
        }
    }
}
