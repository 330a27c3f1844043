//! Consecutive generations of a lease, as *passes* from one plane to the other, and the kernel that
//! does each.

use super::job::{Job, Pass};
use super::layout::{Layout, Shape};
use super::planes::Shared;
use super::{ribbon, strips, woven};
use crate::rule::Game;
use crate::rule::circuit::{Circuit, vectorize_rule};
use crate::simd::{Cpu, Words, vectorize};
use core::ops::Range;
use fearless_simd::Simd;

#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub cpu: Cpu,
    pub layout: &'a Layout,
    pub game: Game,
    /// The current generation's plane, then the other.
    pub planes: [Shared; 2],
    /// One for each generation, and two more if `woven`.
    pub passes: usize,
    /// Whether the first pass weaves the board. Another unweaves it before the last two
    /// generations, which must be left in the planes as usual.
    pub woven: bool,
    /// If the lease ends with this stretch, how far its last changes will reach.
    pub reach: Option<usize>,
}

impl Stretch<'_> {
    /// # Safety
    /// As for [`strips::Kernel::step`], for each job in each of the passes. If the stretch is woven,
    /// `jobs` must be whole bundles, each in order.
    pub unsafe fn run(&self, jobs: &[Job], mut passes: Range<usize>) {
        if self.woven {
            let mut until = |end: usize| {
                let start = passes.start;
                passes.start = end.clamp(start, passes.end);
                Some(start..passes.start).filter(|part| !part.is_empty())
            };
            if until(1).is_some() {
                vectorize!(self.cpu, weave(self, jobs, 0));
            }
            if let Some(passes) = until(self.passes - 3) {
                self.step::<true>(jobs, passes);
            }
            if let Some(passes) = until(self.passes - 2) {
                vectorize!(self.cpu, weave(self, jobs, passes.start));
            }
        }
        if !passes.is_empty() {
            self.step::<false>(jobs, passes);
        }
    }

    fn step<const WOVEN: bool>(&self, jobs: &[Job], passes: Range<usize>) {
        vectorize_rule!(self.cpu, self.game.rule, step_jobs(WOVEN, self, jobs, passes))
    }

    #[inline(always)]
    fn pass(&self, index: usize) -> Pass {
        Pass { from: self.planes[index & 1], to: self.planes[!index & 1] }
    }
}

/// Weaves the jobs if `pass` is the first, and else unweaves them.
#[inline(always)]
fn weave<S: Simd, V: Words<S>>(_: S, zero: V, stretch: &Stretch, jobs: &[Job], pass: usize) {
    let layout = &{ *stretch.layout };
    for job in jobs {
        // SAFETY: the promise of `Stretch::run`'s caller.
        unsafe {
            match pass {
                0 => woven::weave::<S, V, false>(zero, layout, stretch.pass(pass), job),
                _ => woven::weave::<S, V, true>(zero, layout, stretch.pass(pass), job),
            }
        }
    }
}

/// Runs passes that are generations. `is_woven` is a constant.
#[inline(always)]
fn step_jobs<S: Simd, V: Words<S>>(
    simd: S,
    zero: V,
    circuit: &impl Circuit<V>,
    is_woven: bool,
    stretch: &Stretch,
    jobs: &[Job],
    passes: Range<usize>,
) {
    // A copy, which the compiler can see that no store changes.
    let (layout, wraps) = (&{ *stretch.layout }, stretch.game.wraps());
    let kernel = strips::Kernel::new(simd, zero, circuit, layout, wraps);
    for index in passes {
        let pass = stretch.pass(index);
        let reach = stretch.reach.filter(|_| index + 1 == stretch.passes);
        // SAFETY: the promise of `Stretch::run`'s caller.
        unsafe {
            if is_woven {
                for job in jobs {
                    woven::step(zero, circuit, layout, wraps, pass, job);
                }
            } else if layout.shape != Shape::Strips {
                for job in jobs {
                    ribbon::step(zero, circuit, layout, wraps, pass, job, reach.is_some());
                }
            } else if reach.is_some() {
                for job in jobs {
                    kernel.step(pass, job, reach);
                }
            } else {
                for job in jobs {
                    kernel.step(pass, job, None);
                }
            }
        }
    }
}
