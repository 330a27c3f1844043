//! Run-time choice of a vector level, and the few vector helpers that `fearless_simd` lacks.
//!
//! Every function that a kernel calls must be `#[inline(always)]`, closures included: otherwise it
//! is compiled for the baseline CPU, which costs speed and fails no test.

use core::ffi::CStr;
use core::slice;
use fearless_simd::{ExtractToken, Level, Simd, SimdInt, dispatch};

/// The vector level that kernels run on.
#[derive(Clone, Copy, Debug)]
pub enum Cpu {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every CPU of the target has, such as SSE2 or NEON.
    Baseline,
}

/// Evaluates `$body`, compiled for `$cpu`. `$zero` is a vector of words of that level, all zero.
macro_rules! vectorize {
    ($cpu:expr, |$zero:ident| $body:expr) => {{
        use $crate::sys::simd::{Cpu, baseline, vectorize};
        match $cpu {
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(simd) => vectorize!(@ simd, u64x8, $zero, $body),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(simd) => vectorize!(@ simd, u64x4, $zero, $body),
            Cpu::Baseline => vectorize!(@ baseline(), u64x2, $zero, $body),
        }
    }};
    (@ $simd:expr, $vector:ident, $zero:ident, $body:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || {
                let $zero: fearless_simd::$vector<_> = fearless_simd::SimdBase::splat($simd, 0);
                $body
            },
        )
    };
}
pub(crate) use vectorize;

#[inline(always)]
pub fn baseline() -> impl Simd {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let simd = Level::baseline().as_sse2();
    #[cfg(target_arch = "aarch64")]
    let simd = Level::baseline().as_neon();
    #[cfg(target_feature = "simd128")]
    let simd = Level::baseline().as_wasm_simd128();
    #[cfg(not(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "aarch64",
        target_feature = "simd128"
    )))]
    let simd = Some(fearless_simd::Fallback::new());
    simd.expect("every CPU of the target has it")
}

impl Cpu {
    /// The best level. Building with `--cfg disable_dispatch_avx512` holds it to AVX2.
    #[inline]
    pub fn detect() -> Self {
        match dispatch!(Level::new(), simd => simd.level()) {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => Self::Avx512(simd),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => Self::Avx2(simd),
            _ => Self::Baseline,
        }
    }

    pub fn name(self) -> &'static CStr {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => c"avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => c"avx2",
            _ if cfg!(target_feature = "sse2") => c"sse2",
            _ if cfg!(target_arch = "aarch64") => c"neon",
            _ if cfg!(target_feature = "simd128") => c"simd128",
            _ => c"scalar",
        }
    }

    /// The 64-bit words in a vector.
    #[inline]
    pub fn lanes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 8,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 4,
            Self::Baseline => 2,
        }
    }

    /// Every level that this CPU has.
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Baseline];
        #[cfg(target_arch = "x86_64")]
        all.extend(Level::new().as_avx2().map(Self::Avx2));
        #[cfg(target_arch = "x86_64")]
        all.extend(Level::new().as_avx512().map(Self::Avx512));
        all.reverse();
        all
    }
}

/// The most words in a vector of any level. They fill a cache line.
pub const MOST_LANES: usize = 8;

/// A vector of integers that knows its level.
pub trait Vector: SimdInt<<Self as Vector>::Level> {
    type Level: Simd;
}

impl<S: Simd, V: ExtractToken<S = S> + SimdInt<S>> Vector for V {
    type Level = S;
}

/// A vector of 64-bit words.
pub trait Words: Vector<Element = u64> {}
impl<V: Vector<Element = u64>> Words for V {}

/// Words on the stack that start on a cache line, as [`vectors`] needs.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

/// `words` as vectors like `_proof`, which shows that the CPU has them. They must be aligned.
#[inline(always)]
pub fn vectors<V: Words>(_proof: V, words: &[u64]) -> &[V] {
    assert!(size_of::<V>() == 8 * V::LEN && words.as_ptr().cast::<V>().is_aligned());
    // SAFETY: a vector is just its words and an empty token, and any words will do.
    unsafe { slice::from_raw_parts(words.as_ptr().cast(), words.len() / V::LEN) }
}

/// [`vectors`], to write to.
#[inline(always)]
pub fn vectors_mut<V: Words>(proof: V, words: &mut [u64]) -> &mut [V] {
    let length = vectors(proof, words).len();
    // SAFETY: as in `vectors`, which has checked them.
    unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), length) }
}

/// Each lane's predecessor: the last lane of `before`, then all but the last of `vector`.
#[inline(always)]
pub fn previous_lanes<V: Vector>(before: V, vector: V) -> V {
    match V::LEN {
        2 => before.slide::<1>(vector),
        4 => before.slide::<3>(vector),
        8 => before.slide::<7>(vector),
        _ => before.slide::<15>(vector),
    }
}

/// Each lane's successor: all but the first lane of `vector`, then the first of `after`.
#[inline(always)]
pub fn next_lanes<V: Vector>(vector: V, after: V) -> V {
    vector.slide::<1>(after)
}

/// Deals the first `count` vectors out anew: all their first lanes, then all their second, and so on.
/// That transposes them, if they are as many as their lanes. `count` is a power of two.
#[inline(always)]
pub fn zip_all<V: Vector, const N: usize>(vectors: &mut [V; N], count: usize) {
    for _ in 0..count.ilog2() {
        let old = *vectors;
        for at in 0..count / 2 {
            (vectors[2 * at], vectors[2 * at + 1]) = old[at].interleave(old[at + count / 2]);
        }
    }
}

/// Whether `V` is the baseline's vector, whose functions need not be inlined.
pub const fn is_baseline<V>() -> bool {
    size_of::<V>() == 16
}

/// Whether `V` is as wide as AVX-512's vectors, where any gate of three inputs is one instruction.
#[inline(always)]
pub const fn has_ternary<V>() -> bool {
    size_of::<V>() == 64
}

/// The three-input gate with truth table `TABLE`, if the CPU has it for `V`.
/// The compiler finds only some of these by itself.
#[inline(always)]
pub fn ternary<const TABLE: i32, V: Vector>(inputs: [V; 3]) -> Option<V> {
    #[cfg(target_arch = "x86_64")]
    if has_ternary::<V>() && inputs[0].token().level().as_avx512().is_some() {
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

/// A gate of three inputs: one instruction on AVX-512, and the expression as written elsewhere.
macro_rules! gate {
    ($a:ident, $b:ident, $c:ident => $output:expr) => {{
        const TABLE: i32 = {
            let ($a, $b, $c) = (0xf0, 0xcc, 0xaa);
            $output & 0xff
        };
        match $crate::sys::simd::ternary::<TABLE, _>([$a, $b, $c]) {
            Some(output) => output,
            None => $output,
        }
    }};
}
pub(crate) use gate;

/// The bits of `yes` where `condition` is set, and of `no` elsewhere.
#[inline(always)]
pub fn select<V: Vector>(condition: V, yes: V, no: V) -> V {
    gate!(condition, yes, no => no ^ (condition & (yes ^ no)))
}

/// How many of three are set, in each bit position: the ones of that count, then its twos.
#[inline(always)]
pub fn add<V: Vector>(a: V, b: V, c: V) -> [V; 2] {
    [gate!(a, b, c => a ^ (b ^ c)), gate!(a, b, c => (a & (b ^ c)) | (b & c))]
}

/// Hints that the cache line at `address` will soon be needed. Any address is harmless.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: x86-64 always has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}
