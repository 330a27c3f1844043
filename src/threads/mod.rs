//! Threads that live inside one call. There is no pool, so `fork` and `dlclose` are safe between
//! calls. Work is always handed out from a queue, so it gets done however many threads start.

#[cfg(target_os = "linux")]
mod cpu_limit;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const MOST_THREADS: usize = 256;

/// How many threads one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    /// The caller's limit, and the process's too once `asked`.
    limit: usize,
    asked: bool,
    /// The least work that pays for a thread, in nanoseconds.
    pub grain: usize,
}

impl Threads {
    /// At most `limit`; 0 is no limit.
    pub fn new(limit: usize) -> Self {
        let limit = if limit == 0 { MOST_THREADS } else { limit.min(MOST_THREADS) };
        Self { limit, asked: limit == 1, grain: 200_000 }
    }

    /// Threads for as little work as a test has, however many CPUs there are.
    #[cfg(test)]
    pub fn eager(limit: usize, grain: usize) -> Self {
        Self { limit, asked: true, grain }
    }

    /// How many threads pay off for about `nanoseconds` of work.
    #[inline]
    pub fn for_work(&mut self, nanoseconds: usize) -> usize {
        if nanoseconds < 2 * self.grain {
            return 1;
        }
        if !self.asked {
            #[cfg(target_os = "linux")]
            let cpus = cpu_limit::cpus();
            #[cfg(not(target_os = "linux"))]
            let cpus = std::thread::available_parallelism().map_or(1, usize::from);
            (self.limit, self.asked) = (self.limit.min(cpus), true);
        }
        self.limit.min(nanoseconds / self.grain)
    }
}

/// The numbers below a limit, each given to one taker, in order.
pub struct Tickets {
    next: AtomicUsize,
    count: usize,
}

impl Tickets {
    pub fn new(count: usize) -> Self {
        Self { next: AtomicUsize::new(0), count }
    }
}

impl Iterator for &Tickets {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        Some(self.next.fetch_add(1, Relaxed)).filter(|&ticket| ticket < self.count)
    }
}

/// Does `task` for each number below `count`, on up to `threads` threads, starting them in order.
#[inline]
pub fn for_each(threads: usize, count: usize, task: impl Fn(usize) + Sync) {
    if threads.min(count) <= 1 {
        return (0..count).for_each(task);
    }
    let tickets = Tickets::new(count);
    fork_join(threads.min(count), &|| (&tickets).for_each(&task));
}

/// Waits for another thread of this call. The wait is usually a few microseconds, so it spins; if
/// that thread has lost its CPU, this one gives up its own.
#[inline]
pub fn wait_until(ready: impl Fn() -> bool) {
    let mut spins = 0;
    while !ready() {
        if spins < 4096 {
            spins += 1;
            core::hint::spin_loop();
        } else {
            std::thread::sleep(core::time::Duration::from_micros(20));
        }
    }
}

/// Calls `work` on this thread and on as many as start of `threads - 1` others, and waits for all.
pub fn fork_join(threads: usize, work: &(dyn Fn() + Sync)) {
    let panicked = AtomicBool::new(false);
    start_and_join(threads - 1, &|| {
        panicked.fetch_or(catch_unwind(AssertUnwindSafe(work)).is_err(), Relaxed);
    });
    if panicked.into_inner() {
        resume_unwind(Box::new(()));
    }
}

/// The standard library's threads abort the process when memory is short, and after about a
/// thousand rounds of `dlopen`. Plain pthreads do neither.
#[cfg(unix)]
fn start_and_join(helpers: usize, work: &(dyn Fn() + Sync)) {
    use core::{ffi::c_void, mem::MaybeUninit, ptr};

    extern "C" fn helper(work: *mut c_void) -> *mut c_void {
        // SAFETY: this is `work` from below, which outlives the thread.
        unsafe { (*work.cast::<&(dyn Fn() + Sync)>())() };
        ptr::null_mut()
    }

    let argument = (&raw const work).cast_mut().cast();
    let mut handles = [MaybeUninit::uninit(); MOST_THREADS];
    // SAFETY: `work` is Sync and never unwinds, so each thread that starts is joined, once.
    unsafe {
        let start = |handle: &mut MaybeUninit<_>| {
            libc::pthread_create(handle.as_mut_ptr(), ptr::null(), helper, argument)
        };
        let started =
            handles[..helpers].iter_mut().map(start).take_while(|&error| error == 0).count();
        work();
        for handle in &handles[..started] {
            libc::pthread_join(handle.assume_init(), ptr::null_mut());
        }
    }
}

#[cfg(not(unix))]
fn start_and_join(helpers: usize, work: &(dyn Fn() + Sync)) {
    // Only an explicit join waits for the thread's very end, as unloading the library requires.
    fn start<'a>(
        scope: &'a std::thread::Scope<'a, '_>,
        helpers: usize,
        work: &'a (dyn Fn() + Sync),
    ) {
        match (helpers > 0).then(|| std::thread::Builder::new().spawn_scoped(scope, work)) {
            Some(Ok(helper)) => {
                start(scope, helpers - 1, work);
                let _ = helper.join();
            }
            _ => work(),
        }
    }
    std::thread::scope(|scope| start(scope, helpers, work));
}
