//! Threads that live inside one call. There is no pool, so `fork` and `dlclose` are safe between
//! calls. Work is always handed out from a queue, so it gets done however many threads start.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};

pub const MOST_THREADS: usize = 256;

/// How many threads one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Threads {
    /// The caller's limit, and the process's too once `asked`.
    limit: usize,
    asked: bool,
}

impl Threads {
    /// At most `limit`; 0 is no limit.
    #[inline]
    pub fn new(limit: usize) -> Self {
        let limit = if limit == 0 { MOST_THREADS } else { limit.min(MOST_THREADS) };
        Self { limit, asked: limit == 1 }
    }

    /// Up to `limit`, however few CPUs there are.
    #[cfg(test)]
    pub fn forced(limit: usize) -> Self {
        Self { limit, asked: true }
    }

    /// As many as are `wanted`, within the limits, and at least one.
    #[inline]
    pub fn up_to(&mut self, wanted: usize) -> usize {
        if wanted > 1 && !self.asked {
            #[cfg(target_os = "linux")]
            let cpus = super::limits::cpus();
            #[cfg(not(target_os = "linux"))]
            let cpus = std::thread::available_parallelism().map_or(1, usize::from);
            (self.limit, self.asked) = (self.limit.min(cpus), true);
        }
        wanted.clamp(1, self.limit)
    }
}

/// Our locks are held only for an instant, so this never sleeps, which ThreadSanitizer could not
/// follow. A panic is passed on once every thread has ended, so a poisoned lock tells nothing new.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => std::thread::yield_now(),
        }
    }
}

/// Does `task` for each item, on up to `threads` threads, starting them in order.
pub fn for_each<T>(threads: usize, items: impl Iterator<Item = T> + Send, task: impl Fn(T) + Sync) {
    let queue = Mutex::new(items);
    let work = || core::iter::from_fn(|| lock(&queue).next()).for_each(&task);
    // Behind a pointer, the task is compiled only once.
    let work: &(dyn Fn() + Sync) = core::hint::black_box(&work);
    fork_join(threads.saturating_sub(1), work, &mut || work());
}

/// Calls `own` on this thread and `help` on as many of `helpers` others as start, and waits for all.
pub fn fork_join(helpers: usize, help: &(dyn Fn() + Sync), own: &mut dyn FnMut()) {
    if helpers == 0 {
        return own();
    }
    let (panicked, mut outcome) = (AtomicBool::new(false), Ok(()));
    start_and_join(
        helpers,
        &|| _ = panicked.fetch_or(catch_unwind(AssertUnwindSafe(help)).is_err(), Relaxed),
        &mut || outcome = catch_unwind(AssertUnwindSafe(&mut *own)),
    );
    match outcome {
        Err(panic) => resume_unwind(panic),
        Ok(()) if panicked.into_inner() => resume_unwind(Box::new(())),
        Ok(()) => {}
    }
}

/// The standard library's threads abort the process when memory is short, and after about a
/// thousand rounds of `dlopen`. Plain pthreads do neither.
#[cfg(unix)]
fn start_and_join(helpers: usize, help: &(dyn Fn() + Sync), own: &mut dyn FnMut()) {
    use core::{ffi::c_void, mem::MaybeUninit, ptr};

    extern "C" fn helper(help: *mut c_void) -> *mut c_void {
        // SAFETY: this is `help` from below, which outlives the thread.
        unsafe { (*help.cast::<&(dyn Fn() + Sync)>())() };
        ptr::null_mut()
    }

    let argument = (&raw const help).cast_mut().cast();
    let mut handles = [MaybeUninit::uninit(); MOST_THREADS];
    let [mut blocked, mut usual] = [MaybeUninit::uninit(); 2];
    // SAFETY: each signal set is filled before it is read. `help` is Sync, and neither it nor `own`
    // unwinds, so each thread that starts is joined, once.
    super::cancel::without_cancellation(|| unsafe {
        // A thread inherits the signal mask, and the host's handlers must not run on ours. A fault
        // is different: it goes to the thread that made it, and kills the process if blocked.
        libc::sigfillset(blocked.as_mut_ptr());
        for fault in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigdelset(blocked.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), usual.as_mut_ptr());
        let start = |handle: &mut MaybeUninit<_>| {
            libc::pthread_create(handle.as_mut_ptr(), ptr::null(), helper, argument)
        };
        let started =
            handles[..helpers].iter_mut().map(start).take_while(|&error| error == 0).count();
        libc::pthread_sigmask(libc::SIG_SETMASK, usual.as_ptr(), ptr::null_mut());
        own();
        for handle in &handles[..started] {
            libc::pthread_join(handle.assume_init(), ptr::null_mut());
        }
    });
}

#[cfg(not(unix))]
fn start_and_join(helpers: usize, help: &(dyn Fn() + Sync), own: &mut dyn FnMut()) {
    // Only an explicit join waits for the thread's very end, as unloading the library requires.
    std::thread::scope(|scope| {
        let mut handles = [const { None }; MOST_THREADS];
        handles[..helpers].fill_with(|| std::thread::Builder::new().spawn_scoped(scope, help).ok());
        own();
        handles.into_iter().flatten().for_each(|handle| _ = handle.join());
    });
}
