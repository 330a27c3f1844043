//! Sharing a range of soups among threads. Each takes the next batch, until none is left.

use super::SearchJob;
use super::record::Record;
use super::slots::BATCH;
use super::watch::Watch;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::sys::pace::{Pace, QUANTUM};
use crate::sys::threads::{fork_join, lock};
use core::ops::Range;
use core::time::Duration;
use std::sync::{Mutex, TryLockError};

pub struct Round<'a> {
    pub job: &'a SearchJob<'a>,
    pub soups: Range<u64>,
    /// That of the earlier rounds.
    pub record: Record,
}

struct SoupQueue<'a> {
    /// Those that no thread has taken.
    workers: core::slice::Iter<'a, Mutex<Worker>>,
    soups: Range<u64>,
    done: u64,
    /// Why the round has been cut short, and the first soup that is missing.
    failure: Option<(Error, u64)>,
}

impl SoupQueue<'_> {
    /// The next batch. They become smaller towards the end, so that all `threads` finish together.
    fn take(&mut self, threads: usize) -> Option<Range<u64>> {
        let (first, left) = (self.soups.start, self.soups.end - self.soups.start);
        self.soups.start += left.div_ceil(2 * threads as u64 - 1).min(BATCH as u64);
        (left > 0 && self.failure.is_none()).then_some(first..self.soups.start)
    }

    /// The first `error` is the one that is reported.
    fn fail(&mut self, error: Error, missing: u64) {
        let (_, first_missing) = self.failure.get_or_insert((error, missing));
        *first_missing = missing.min(*first_missing);
    }
}

impl Round<'_> {
    /// Has the `workers` run it, unless the caller `stops` on being told, at its `pace`, how many soups are
    /// done. Returns the first soup that is missing or else the end of the range, and whether it was stopped.
    pub fn run(
        self,
        workers: &[Mutex<Worker>],
        pace: &mut Pace,
        stops: &mut dyn FnMut(u64) -> bool,
    ) -> Result<(u64, bool)> {
        let Self { job, soups, record } = self;
        let end = soups.end;
        let queue =
            Mutex::new(SoupQueue { workers: workers.iter(), soups, done: 0, failure: None });
        let has_failed = || lock(&queue).failure.is_some();
        let work = |watch: &mut Watch| {
            let Some(worker) = lock(&queue).workers.next() else { return };
            let worker = &mut *lock(worker);
            for mut batch in core::iter::from_fn(|| lock(&queue).take(workers.len())) {
                let (first, outcome) = (batch.start, worker.run(job, &mut batch, record, watch));
                let queue = &mut *lock(&queue);
                queue.done += batch.start - first;
                outcome.unwrap_or_else(|error| queue.fail(error, batch.start));
            }
        };
        fork_join(workers.len() - 1, &|| work(&mut Watch::new(&mut || has_failed())), &mut || {
            let done = || lock(&queue).done;
            let stops = &mut || has_failed() || stops(done());
            let watch = &mut Watch::new(stops);
            watch.pace = *pace;
            work(watch);
            // Another thread's last soup may take long, and the caller must still be asked.
            let is_busy =
                |worker: &Mutex<_>| matches!(worker.try_lock(), Err(TryLockError::WouldBlock));
            while workers.iter().any(is_busy) {
                std::thread::sleep(Duration::from_micros(100));
                watch.spend(QUANTUM).unwrap_or_else(|error| lock(&queue).fail(error, end));
            }
            *pace = watch.pace;
        });
        match lock(&queue).failure {
            None => Ok((end, false)),
            Some((Error::Interrupted, missing)) => Ok((missing, true)),
            Some((error, _)) => Err(error),
        }
    }
}
