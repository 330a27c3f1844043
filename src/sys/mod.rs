//! What the library needs of the machine and of the process that it lives in.

pub mod cancel;
pub mod hash;
#[cfg(target_os = "linux")]
mod limits;
pub mod memory;
pub mod pace;
pub mod simd;
pub mod threads;

/// In bytes: the most memory that the process may use, or a modest guess where that is not known.
pub fn process_memory() -> usize {
    #[cfg(target_os = "linux")]
    return limits::memory();
    #[cfg(not(target_os = "linux"))]
    usize::try_from(8u64 << 30).unwrap_or(2 << 30)
}
