//! Sharing a batch among threads, so that either all its boards change or none does.

use super::{Boards, Runner, Stop};
use crate::cells::BatchMut;
use crate::cells::block::layers;
use crate::cells::pack::{Places, is_valid, pack, unpack};
use crate::error::{Error, Result, require};
use crate::plan::Plan;
use crate::rule::Options;
use crate::sys::memory::{Usage, Zeroed, push, reserved};
use crate::sys::pace::Pace;
use crate::sys::threads::{self, lock};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use core::time::Duration;
use std::sync::Mutex;

pub fn run(
    mut boards: Boards,
    plan: &mut Plan,
    options: &Options,
    mut progress: Option<Stop>,
) -> Result {
    let (size, generations) = (boards.cells.size(), boards.generations.most());
    let mut own = Runner::new(plan, options, size, generations)?;
    let mut others = reserved(plan.workers - 1)?;
    for _ in 1..plan.workers {
        push(&mut others, Runner::new(plan, options, size, generations)?)?;
    }

    // Saving the cells checks them too.
    let can_stop = progress.is_some() && generations > Plan::UNINTERRUPTED_GENERATIONS;
    let states = options.rule.states();
    let saved = can_stop.then(|| Saved::new(plan, &mut boards.cells, states)).transpose()?;
    require(can_stop || all_valid(plan, boards.cells.reborrow(), states), Error::BadCell)?;
    require(!progress.as_mut().is_some_and(|stop| stop(0)), Error::Interrupted)?;

    let queue = Queue {
        plan,
        count: boards.cells.count(),
        bytes_each: boards.cells.board(0).as_view().bytes(),
        boards: Mutex::new(Boards {
            cells: boards.cells.reborrow(),
            trace: boards.trace,
            ..boards
        }),
        finished: AtomicUsize::new(0),
        stopped: AtomicBool::new(false),
        can_stop,
    };
    let mut stop = |done: u64| {
        let all = queue.finished.load(Relaxed) as u128 * u128::from(generations) + u128::from(done);
        let average = (all / queue.count as u128).min(generations.into()) as u64;
        can_stop && progress.as_mut().is_some_and(|stop| stop(average))
    };
    let others = Mutex::new(others);
    let help = || {
        let runner = lock(&others).pop();
        runner.into_iter().for_each(|mut runner| queue.work(&mut runner, &mut |_| false));
    };
    threads::fork_join(plan.workers - 1, &help, &mut || {
        queue.work(&mut own, &mut stop);
        queue.watch_others(&mut stop);
    });
    let stopped = queue.stopped.load(Relaxed) || stop(0);
    if let Some(saved) = saved.filter(|_| stopped) {
        saved.restore(plan, &mut boards.cells, states);
    }
    require(!stopped, Error::Interrupted)
}

fn all_valid(plan: &Plan, mut boards: BatchMut, states: usize) -> bool {
    let (bytes_each, valid) = (boards.board(0).as_view().bytes(), AtomicBool::new(true));
    let parts = core::iter::from_fn(|| {
        let count = plan.boards_at_once(boards.count(), bytes_each);
        Some(boards.split_off(count)).filter(|part| part.count() > 0)
    });
    threads::for_each(plan.workers, parts, |mut part| {
        part.for_views(|cells| {
            if !is_valid(plan.cpu, cells.as_view(), states) {
                valid.store(false, Relaxed);
            }
        })
    });
    valid.into_inner()
}

/// The boards that no thread has taken yet.
struct Queue<'a> {
    plan: &'a Plan,
    boards: Mutex<Boards<'a>>,
    count: usize,
    bytes_each: usize,
    finished: AtomicUsize,
    can_stop: bool,
    stopped: AtomicBool,
}

impl Queue<'_> {
    /// Runs boards until there are no more, or until any thread's `stop` says so.
    fn work(&self, runner: &mut Runner, stop: Stop) {
        /// Stops the others after a panic too, so that none waits for this thread's boards.
        struct StopOnPanic<'a>(&'a AtomicBool);
        impl Drop for StopOnPanic<'_> {
            fn drop(&mut self) {
                self.0.fetch_or(std::thread::panicking(), Relaxed);
            }
        }
        let _guard = StopOnPanic(&self.stopped);

        let mut stop = |done| self.stopped.load(Relaxed) || stop(done);
        let mut pace = Pace::new(self.can_stop);
        loop {
            let mut left = lock(&self.boards);
            let (m, n) = left.cells.size();
            let at_once = self.plan.boards_at_once(left.cells.count(), self.bytes_each);
            let mut taken = left.split_off(at_once.next_multiple_of(runner.capacity(n)));
            drop(left);
            if taken.cells.count() == 0 {
                return;
            }
            while taken.cells.count() > 0 {
                let group = taken.split_off(runner.capacity(n));
                let count = group.cells.count();
                let generations = group.generations.most().min(self.plan.window_generations);
                pace.spend((generations + 1).saturating_mul((count * m * n).div_ceil(64) as u64));
                // The cells have been checked, so it fails only if it is stopped.
                if pace.pause(|| stop(0)) || runner.run(group, &mut pace, &mut stop).is_err() {
                    return self.stopped.store(true, Relaxed);
                }
                self.finished.fetch_add(count, Relaxed);
            }
        }
    }

    /// Keeps asking whether to `stop` while other threads finish their last boards.
    fn watch_others(&self, stop: Stop) {
        const LONGEST: Duration = Duration::from_millis(20);
        let mut pause = Duration::from_micros(10);
        while self.can_stop
            && self.finished.load(Relaxed) < self.count
            && !self.stopped.load(Relaxed)
        {
            std::thread::sleep(pause);
            pause = LONGEST.min(pause + pause / 4);
            self.stopped.fetch_or(pause == LONGEST && stop(0), Relaxed);
        }
    }
}

/// A batch's cells, packed, for putting back if the run is interrupted.
struct Saved(Zeroed<u64>);

impl Saved {
    /// The places of a view of `size`, and its words.
    fn places((m, n): (usize, usize), states: usize) -> (Places<'static>, usize) {
        let row = n.div_ceil(64);
        (Places::in_order(row, 1, m * row), layers(states) * m * row)
    }

    fn new(plan: &Plan, boards: &mut BatchMut, states: usize) -> Result<Self> {
        let (mut total, mut valid) = (0, true);
        boards.for_views(|cells| total += Self::places(cells.as_view().size(), states).1);
        let (mut words, mut start) = (Zeroed::new(total, Usage::Growing)?, 0);
        boards.for_views(|cells| {
            let (places, length) = Self::places(cells.as_view().size(), states);
            valid &= pack(plan.cpu, cells.as_view(), states, &mut words[start..], places);
            start += length;
        });
        require(valid, Error::BadCell).map(|()| Self(words))
    }

    fn restore(&self, plan: &Plan, boards: &mut BatchMut, states: usize) {
        let mut start = 0;
        boards.for_views(|cells| {
            let (places, length) = Self::places(cells.as_view().size(), states);
            unpack(plan.cpu, &self.0[start..], places, states, cells);
            start += length;
        });
    }
}
