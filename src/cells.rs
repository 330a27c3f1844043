//! Runs of the caller's integer cells: checking them, and turning them into bits and back.

use crate::simd::load;
use fearless_simd::{Bytes, Select, Simd, SimdBase, SimdInt, SimdIntElement, SimdMask};
use fearless_simd::{u8x16, u8x32, u16x8, u32x4, u64x2, u64x4};

/// An integer type that holds one cell.
pub trait Cell: SimdIntElement + Into<u64> {
    /// The 128-bit vector, for runs too short for the native one.
    type Short<S: Simd>: SimdInt<S, Element = Self>;
}

impl Cell for u8 {
    type Short<S: Simd> = u8x16<S>;
}
impl Cell for u16 {
    type Short<S: Simd> = u16x8<S>;
}
impl Cell for u32 {
    type Short<S: Simd> = u32x4<S>;
}
impl Cell for u64 {
    type Short<S: Simd> = u64x2<S>;
}

/// Gathers the cells that have been read, to say at the end whether each was 0 or 1.
pub struct Checker<S: Simd, T: Cell> {
    simd: S,
    native: T::Native<S>,
    short: T::Short<S>,
    single: T,
}

impl<S: Simd, T: Cell> Checker<S, T> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let single = T::default();
        let (native, short) = (SimdBase::splat(simd, single), SimdBase::splat(simd, single));
        Self { simd, native, short, single }
    }

    #[inline(always)]
    pub fn all_valid(&self) -> bool {
        let one = T::from(true);
        !(self.native.simd_gt(one).any_true() | self.short.simd_gt(one).any_true())
            & (self.single <= one)
    }

    /// Reads 16 bytes of cells or more, or else 1 to 3 cells.
    #[inline(always)]
    pub fn read(&mut self, cells: &[T]) {
        if cells.len() >= T::Native::<S>::LEN {
            self.native |= union::<S, T::Native<S>>(self.simd, cells);
        } else if cells.len() >= T::Short::<S>::LEN {
            self.short |= union::<S, T::Short<S>>(self.simd, cells);
        } else {
            // A loop here becomes a masked load, which qemu 7.2 lets fault past the last cell.
            assert!(cells.len() <= 3);
            self.single |= cells[0] | cells[cells.len() / 2] | cells[cells.len() - 1];
        }
    }

    /// Reads cells as a word, with the first in bit 0. `COUNT` is a power of two, up to 64.
    #[inline(always)]
    pub fn pack<const COUNT: usize>(&mut self, cells: &[T; COUNT]) -> u64 {
        if COUNT <= 2 {
            self.single |= cells[0] | cells[COUNT - 1];
            cells[0].into() & 1 | (cells[COUNT - 1].into() & 1) << (COUNT - 1)
        } else if COUNT >= T::Native::<S>::LEN {
            pack_vectors(self.simd, cells, &mut self.native)
        } else {
            pack_vectors(self.simd, cells, &mut self.short)
        }
    }
}

/// The reverse of [`Checker::pack`].
#[inline(always)]
pub fn unpack<S: Simd, T: Cell, const COUNT: usize>(simd: S, bits: u64, cells: &mut [T; COUNT]) {
    if COUNT <= 2 {
        for (at, cell) in cells.iter_mut().enumerate() {
            *cell = T::from(bits >> at & 1 != 0);
        }
    } else if COUNT >= T::Native::<S>::LEN {
        unpack_vectors::<S, T::Native<S>>(simd, bits, cells);
    } else {
        unpack_vectors::<S, T::Short<S>>(simd, bits, cells);
    }
}

/// The OR of at least a vector's worth of cells.
#[inline(always)]
fn union<S: Simd, V: SimdInt<S>>(simd: S, cells: &[V::Element]) -> V {
    let mut seen = V::from_slice(simd, &cells[..V::LEN]);
    seen |= V::from_slice(simd, &cells[cells.len() - V::LEN..]);
    let aligned = &cells[cells.as_ptr().align_offset(size_of::<V>()).min(V::LEN)..];
    let blocks = aligned.chunks_exact(4 * V::LEN);
    for vector in blocks.remainder().chunks_exact(V::LEN) {
        seen |= V::from_slice(simd, vector);
    }
    for block in blocks {
        let mut vectors = [seen; 4];
        for (vector, cells) in vectors.iter_mut().zip(block.chunks_exact(V::LEN)) {
            *vector = V::from_slice(simd, cells);
        }
        seen |= (vectors[0] | vectors[1]) | (vectors[2] | vectors[3]);
    }
    seen
}

#[inline(always)]
fn pack_vectors<S: Simd, V: SimdInt<S, Element: Cell>>(
    simd: S,
    cells: &[V::Element],
    seen: &mut V,
) -> u64 {
    let dead = V::splat(simd, false.into());
    let (mut bits, mut pairs, lanes) = (0, dead, V::LEN.min(cells.len()));
    for (index, cells) in cells.chunks_exact(lanes).enumerate() {
        let mut vector = dead;
        vector.as_mut_slice()[..lanes].copy_from_slice(cells);
        *seen |= vector;
        if V::LEN == 2 {
            // A mask for just two cells would cost more than shifting them into place.
            pairs |= vector << (2 * index as u32);
        } else {
            bits |= vector.simd_eq(V::Element::from(true)).to_bitmask() << (index * lanes);
        }
    }
    bits | pairs[0].into() | pairs[1].into() << 1
}

/// The bits of each byte, as cells of one byte.
static SPREAD: [[u8; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = ((at / 8) >> (at % 8)) as u8 & 1;
        at += 1;
    }
    table
};

#[inline(always)]
fn unpack_vectors<S: Simd, V: SimdInt<S, Element: Cell>>(
    simd: S,
    bits: u64,
    cells: &mut [V::Element],
) {
    let lanes = V::LEN.min(cells.len());
    for (index, cells) in cells.chunks_exact_mut(lanes).enumerate() {
        cells.copy_from_slice(&spread::<S, V>(simd, bits, index * lanes).as_slice()[..lanes]);
    }
}

/// The bits from `at` on, as a vector of cells.
#[inline(always)]
fn spread<S: Simd, V: SimdInt<S, Element: Cell>>(simd: S, bits: u64, at: usize) -> V {
    let (alive, dead) = (V::splat(simd, true.into()), V::splat(simd, false.into()));
    if size_of::<V>() == 16 && V::LEN == 16 {
        // Without a byte shuffle, as on SSE2, `from_bitmask` would take a step for each cell.
        let halves = [bits >> at, bits >> at >> 8].map(|bits| SPREAD[bits as u8 as usize]);
        // SAFETY: these are 16 bytes, and so are the vector's 16 cells.
        unsafe { load(simd, halves.as_ptr().cast()) }
    } else if size_of::<V>() == 32 && V::LEN == 32 {
        // Half the operations of `from_bitmask`: each cell picks its byte of the word, then its bit.
        let bytes = u64x4::splat(simd, bits).to_bytes();
        let bytes =
            bytes.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |cell| ((at + cell) / 8) as u8));
        let cells = (bytes & u8x32::from_fn(simd, |cell| 1 << (cell % 8))).min(1);
        // SAFETY: these are 32 bytes, and so are the vector's 32 cells.
        unsafe { load(simd, cells.as_slice().as_ptr().cast()) }
    } else if size_of::<V::Element>() == 8 && size_of::<V>() < 64 {
        // Without mask registers, one shift of a vector that all of the word's share is cheaper.
        let word = |lane: usize| V::Element::try_from(bits >> lane).unwrap_or_default();
        (V::from_fn(simd, word) >> at as u32) & alive
    } else {
        V::Mask::from_bitmask(simd, bits >> at).select(alive, dead)
    }
}
