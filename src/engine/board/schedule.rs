//! The order in which a board's generations are computed, and on which threads.
//!
//! The scheduler sees a board as a ring of *strips*. A generation of one strip needs the generation
//! before of itself and its two neighbours, and overwrites the one before that. The ring is cut
//! into parts. A part can run several generations alone if it gives up a strip at each end each
//! time, which makes a trapezoid. The triangles left between are filled in afterwards:
//!
//! ```text
//!     generation 3    d d A A A A c c c c B B B B d d      A, B: trapezoids
//!     generation 2    d A A A A A A c c B B B B B B d      c, d: triangles
//!     generation 1    A A A A A A A A B B B B B B B B
//! ```
//!
//! Each shape is swept from left to right, a few strips at a time through all its generations, so
//! that they are read from memory only once. Threads take shapes from a queue, in order. A shape
//! waits only for two that were taken before it, so none waits for work that nobody has, however
//! few threads start. Long waits show that the CPUs have other work, and then the caller's thread
//! goes on alone.

use crate::plan::Schedule;
use crate::sys::threads::{self, MOST_THREADS};
use core::ops::Range;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A thread concludes that another has no CPU once its waits add up to this, four times its own last
/// shape, and half of the time that it has worked. So one hiccup does not end a long run's threads.
const PATIENCE: Duration = Duration::from_millis(2);

/// Computes one generation, counted from 0, of some strips.
type StepStrips<'a> = &'a (dyn Fn(Range<usize>, usize) + Sync);

/// Calls `step` for each generation of each strip. While it runs, the neighbours of its strips are
/// done with the generation before, and have not begun the one after.
#[inline]
pub fn run(schedule: Schedule, strips: usize, generations: usize, step: StepStrips) {
    if schedule.parts == 1 && schedule.depth == 1 {
        return (0..generations).for_each(|generation| step(0..strips, generation));
    }
    run_shapes(schedule, strips, generations, step);
}

fn run_shapes(schedule: Schedule, strips: usize, generations: usize, step: StepStrips) {
    let Schedule { threads, parts, depth, stride } = schedule;
    assert!(parts <= strips && (depth == 1 || 2 * depth <= strips / parts));
    // Even rounds are trapezoids and odd ones triangles. Each round's first shape lies half a part
    // further on than the last's, so that shape `index` rests on shapes `index` and `index + 1`.
    let run_shape = |round: usize, index: usize| {
        let boundary = |part: usize| (part / parts) * strips + part % parts * strips / parts;
        let part = (index + round / 2) % parts;
        let (start, end, first) = (boundary(part), boundary(part + 1), round / 2 * depth);
        let shape = |rise: usize| match round % 2 {
            0 => start + rise..end - rise,
            _ => end - rise..end + rise,
        };
        let height = depth.min(generations - first);
        let (left, right) = (shape(0).start, shape(height - 1).end + height);
        for front in (left..right).step_by(stride) {
            for rise in 0..height {
                let all = shape(rise);
                let from = all.start.max(front.saturating_sub(rise));
                let to = all.end.min((front + stride).saturating_sub(rise));
                // A triangle may straddle the place where the ring closes.
                let wrapped = from.saturating_sub(strips)..to.saturating_sub(strips);
                for strips in [from..to.min(strips), wrapped] {
                    if !strips.is_empty() {
                        step(strips, first + rise);
                    }
                }
            }
        }
    };
    let rounds = 2 * generations.div_ceil(depth);
    if threads == 1 {
        return (0..rounds * parts).for_each(|shape| run_shape(shape / parts, shape % parts));
    }
    let queue = ShapeQueue {
        rounds,
        parts,
        taken: 0.into(),
        done: [const { AtomicUsize::new(0) }; _],
        is_crowded: false.into(),
    };
    threads::fork_join(threads - 1, &|| queue.work(false, &run_shape), &mut || {
        queue.work(true, &run_shape)
    });
}

struct ShapeQueue {
    rounds: usize,
    parts: usize,
    /// How many shapes have been taken.
    taken: AtomicUsize,
    /// For each index, the rounds whose shape of that index is done.
    done: [AtomicUsize; 3 * MOST_THREADS],
    is_crowded: AtomicBool,
}

/// Counts a shape as done when it is dropped: even after a panic, so that no thread waits for ever.
struct DoneOnDrop<'a>(&'a AtomicUsize);

impl Drop for DoneOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}

impl ShapeQueue {
    fn work(&self, is_caller: bool, run_shape: &dyn Fn(usize, usize)) {
        let (mut began, mut credit) = (Instant::now(), PATIENCE);
        while is_caller || !self.is_crowded.load(Ordering::Relaxed) {
            let shape = self.taken.fetch_add(1, Ordering::Relaxed);
            let (round, index, ended) = (shape / self.parts, shape % self.parts, Instant::now());
            if round >= self.rounds {
                return;
            }
            let is_done =
                |index: usize| self.done[index % self.parts].load(Ordering::Acquire) >= round;
            credit += (ended - began) / 2;
            while !(is_done(index) && is_done(index + 1)) {
                std::thread::yield_now();
                if ended.elapsed() > credit + 4 * (ended - began) {
                    self.is_crowded.store(true, Ordering::Relaxed);
                    std::thread::sleep(ended.elapsed() / 8);
                }
            }
            began = Instant::now();
            credit = credit.saturating_sub(began - ended);
            let _done = DoneOnDrop(&self.done[index]);
            run_shape(round, index);
        }
    }
}
