//! Run-time choice of a vector level, and the few vector helpers that `fearless_simd` lacks.
//!
//! Every function that a kernel calls must be `#[inline(always)]`, closures included: otherwise it
//! is compiled for the baseline CPU, which costs speed and fails no test.

use core::ffi::CStr;
use fearless_simd::{Level, Simd, SimdBase, SimdInt, dispatch};

/// The vector level that kernels run on.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    pub level: Level,
    /// Run the kernels at 512-bit width whatever the level, so that any CPU can test that width.
    #[cfg(test)]
    pub wide: bool,
}

/// Calls `kernel(simd, zero, arguments..)` compiled for `cpu`. `zero` names the vector of words.
/// The second form evaluates any expression of those two.
macro_rules! vectorize {
    ($cpu:expr, $kernel:ident($($argument:expr),* $(,)?)) => {
        $crate::simd::vectorize!($cpu, |simd, zero| $kernel(simd, zero, $($argument),*))
    };
    ($cpu:expr, |$simd:ident, $zero:ident| $body:expr) => {{
        let cpu: $crate::simd::Cpu = $cpu;
        match cpu {
            #[cfg(test)]
            $crate::simd::Cpu { wide: true, .. } => {
                let $simd = $crate::simd::tests::baseline();
                let $zero: fearless_simd::u64x8<_> = fearless_simd::SimdBase::splat($simd, 0);
                $body
            }
            _ => fearless_simd::dispatch!(cpu.level, $simd => {
                let $zero = $crate::simd::native_zero($simd);
                $body
            }),
        }
    }};
}
pub(crate) use vectorize;

impl Cpu {
    #[inline]
    pub fn detect() -> Self {
        Self {
            level: Level::new(),
            #[cfg(test)]
            wide: false,
        }
    }

    pub fn name(self) -> &'static CStr {
        match dispatch!(self.level, simd => simd.level()) {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => c"avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => c"avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => c"sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => c"sse2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => c"neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => c"simd128",
            _ => c"scalar",
        }
    }

    /// The 64-bit words in a vector.
    pub fn lanes(self) -> usize {
        fn count<S: Simd, V: Words<S>>(_: S, _: V) -> usize {
            V::LEN
        }
        vectorize!(self, count())
    }
}

/// A vector of 64-bit words.
pub trait Words<S: Simd>: SimdInt<S, Element = u64> {}
impl<S: Simd, V: SimdInt<S, Element = u64>> Words<S> for V {}

#[inline(always)]
pub fn native_zero<S: Simd>(simd: S) -> S::u64s {
    S::u64s::splat(simd, 0)
}

/// Reads a vector from any aligned address of its element type.
///
/// # Safety
/// `V::LEN` elements from `at` on must be readable.
#[inline(always)]
pub unsafe fn load<S: Simd, V: SimdBase<S>>(simd: S, at: *const V::Element) -> V {
    // SAFETY: the caller's promise.
    V::load_array(simd, unsafe { at.cast::<V::Array>().read() })
}

/// [`load`], or if `spread` the one word at `at`, in every lane.
///
/// # Safety
/// What it reads must be readable.
#[inline(always)]
pub unsafe fn load_or_spread<S: Simd, V: Words<S>>(simd: S, at: *const u64, spread: bool) -> V {
    // SAFETY: the caller's promise.
    unsafe { if spread { V::splat(simd, *at) } else { load(simd, at) } }
}

/// Writes a vector to any aligned address of its element type.
///
/// # Safety
/// `V::LEN` elements from `at` on must be writable.
#[inline(always)]
pub unsafe fn store<S: Simd, V: SimdBase<S>>(at: *mut V::Element, vector: V) {
    // SAFETY: the caller's promise.
    unsafe { at.cast::<V::Array>().write(vector.to_array()) };
}

/// Each lane's predecessor: the last lane of `before`, then all but the last of `vector`.
#[inline(always)]
pub fn previous_lanes<S: Simd, V: SimdBase<S>>(before: V, vector: V) -> V {
    match V::LEN {
        2 => before.slide::<1>(vector),
        4 => before.slide::<3>(vector),
        8 => before.slide::<7>(vector),
        _ => before.slide::<15>(vector),
    }
}

/// Each lane's successor: all but the first lane of `vector`, then the first of `after`.
#[inline(always)]
pub fn next_lanes<S: Simd, V: SimdBase<S>>(vector: V, after: V) -> V {
    vector.slide::<1>(after)
}

/// Whether any gate of three inputs is one instruction on `V`.
#[inline(always)]
pub fn has_ternary<S: Simd, V: SimdInt<S>>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return size_of::<V>() == 64 && _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The three-input gate with truth table `TABLE`, if [`has_ternary`].
/// The compiler finds only some of these by itself.
#[inline(always)]
pub fn ternary<const TABLE: i32, S: Simd, V: SimdInt<S>>(inputs: [V; 3]) -> Option<V> {
    #[cfg(target_arch = "x86_64")]
    if has_ternary::<S, V>(inputs[0].token()) {
        use core::{arch::x86_64::_mm512_ternarylogic_epi64, mem::transmute_copy};
        // SAFETY: the token proves AVX-512, and both types are 64 bytes of plain integers.
        return Some(unsafe {
            let [a, b, c] = transmute_copy(&inputs);
            transmute_copy(&_mm512_ternarylogic_epi64::<TABLE>(a, b, c))
        });
    }
    let _ = inputs;
    None
}

/// Hints that the cache line at `address` will soon be needed. Any address is harmless.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: x86-64 always has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    let _ = address;
}

#[cfg(test)]
pub mod tests {
    use super::*;

    #[cfg(target_arch = "x86_64")]
    pub fn baseline() -> impl Simd {
        Level::baseline().as_sse2().unwrap()
    }

    #[cfg(target_arch = "aarch64")]
    pub fn baseline() -> impl Simd {
        Level::baseline().as_neon().unwrap()
    }

    /// Every level that this CPU has, and the 512-bit width.
    pub fn every_cpu() -> Vec<Cpu> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        let native = levels.into_iter().flatten().map(|level| (level, false));
        let all = native.chain([(best, true)]);
        all.map(|(level, wide)| Cpu { level, wide }).collect()
    }

    #[test]
    fn forced_levels_are_not_promoted() {
        let mut names: Vec<_> = every_cpu().iter().map(|cpu| cpu.name()).collect();
        names.dedup();
        assert_eq!(names.len(), every_cpu().len() - 1, "{names:?}");
        assert_eq!(every_cpu().last().unwrap().lanes(), 8);
    }
}
