//! Keeping `pthread_cancel` out of our calls.

/// Runs `body`, which may reach a cancellation point such as `read` or `pthread_join`. To act on a
/// `pthread_cancel` there would unwind through Rust and abort, so it waits until our call returns.
pub fn without_cancellation<T>(body: impl FnOnce() -> T) -> T {
    #[cfg(any(target_os = "linux", target_os = "macos", target_os = "freebsd"))]
    let _restore = {
        use core::ffi::c_int;
        unsafe extern "C" {
            safe fn pthread_setcancelstate(state: c_int, old: &mut c_int) -> c_int;
        }
        struct Restore(c_int);
        impl Drop for Restore {
            fn drop(&mut self) {
                pthread_setcancelstate(self.0, &mut 0);
            }
        }
        const DISABLE: c_int = if cfg!(target_os = "macos") { 0 } else { 1 };
        let mut restore = Restore(0);
        pthread_setcancelstate(DISABLE, &mut restore.0);
        restore
    };
    body()
}
