//! Checking the caller's cells, and turning their rows into bits and back.
//!
//! A packed row is a word for each 64 columns, with the first column in bit 0 and zeroes after the
//! last. These functions know no layout: [`Places`] says where each word goes.
//!
//! Nothing past a row's end is touched. Its last 64 cells are read together, overlapping the word
//! before. A shorter row is read as two runs of a power of two, one at each end.

use super::block::layers;
use super::{View, ViewMut, with_cell_type};
use crate::sys::simd::{Cpu, vectorize};
use fearless_simd::{
    Bytes, ExtractToken, Select, Simd, SimdBase, SimdInt, SimdIntElement, SimdMask,
};
use fearless_simd::{u8x16, u8x32, u8x64, u16x8, u32x4, u64x2, u64x4};

/// Where packed words lie, as the distances in words between rows, words of a row, and layers.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub row: usize,
    pub word: usize,
    pub layer: usize,
    /// The order of each sixteen rows: where among them each one goes.
    pub order: &'a [u8; 16],
}

impl Places<'_> {
    /// Rows in their own order.
    #[inline(always)]
    pub fn in_order(row: usize, word: usize, layer: usize) -> Self {
        Self { row, word, layer, order: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] }
    }

    #[inline(always)]
    fn of_row(&self, row: usize) -> usize {
        (row - row % 16 + usize::from(self.order[row % 16])) * self.row
    }
}

/// Whether every cell is one of so many `states`.
pub fn is_valid(cpu: Cpu, view: View, states: usize) -> bool {
    // Long runs of cells are checked fastest.
    let view = view.flattened().unwrap_or(view);
    vectorize!(
        cpu,
        |zero| with_cell_type!(view, T => all_valid::<_, T>(zero.token(), view, states))
    )
}

/// Packs `view` into `words`, and says whether every cell was one of so many `states`.
pub fn pack(cpu: Cpu, view: View, states: usize, words: &mut [u64], places: Places) -> bool {
    with_cell_type!(view, T => vectorize!(cpu, |zero| {
        let simd = zero.token();
        match view.size().1 {
            _ if states > 2 => pack_states::<_, T>(simd, view, states, words, places),
            64.. => pack_long::<_, T>(simd, view, words, places),
            32.. => pack_short::<_, T, 32>(simd, view, words, places),
            16.. => pack_short::<_, T, 16>(simd, view, words, places),
            8.. => pack_short::<_, T, 8>(simd, view, words, places),
            4.. => pack_short::<_, T, 4>(simd, view, words, places),
            _ => pack_states::<_, T>(simd, view, states, words, places),
        }
    }))
}

/// The reverse of [`pack`]. Bits after a row's last column are ignored.
pub fn unpack(cpu: Cpu, words: &[u64], places: Places, states: usize, view: ViewMut) {
    assert!(view.as_view().check_states(states).is_ok());
    with_cell_type!(view.as_view(), T => vectorize!(cpu, |zero| {
        let simd = zero.token();
        match view.as_view().size().1 {
            _ if states > 2 => unpack_states::<_, T>(simd, words, places, states, view),
            64.. => unpack_long::<_, T>(simd, words, places, view),
            32.. => unpack_short::<_, T, 32>(simd, words, places, view),
            16.. => unpack_short::<_, T, 16>(simd, words, places, view),
            8.. => unpack_short::<_, T, 8>(simd, words, places, view),
            4.. => unpack_short::<_, T, 4>(simd, words, places, view),
            _ => unpack_states::<_, T>(simd, words, places, states, view),
        }
    }))
}

/// An unsigned type that holds one cell.
pub trait Unsigned: SimdIntElement + Into<u64> + From<u8> {
    /// The 128-bit vector, for runs too short for the native one.
    type Short<S: Simd>: SimdInt<S, Element = Self>;
}

impl Unsigned for u8 {
    type Short<S: Simd> = u8x16<S>;
}
impl Unsigned for u16 {
    type Short<S: Simd> = u16x8<S>;
}
impl Unsigned for u32 {
    type Short<S: Simd> = u32x4<S>;
}
impl Unsigned for u64 {
    type Short<S: Simd> = u64x2<S>;
}

#[inline(always)]
fn all_valid<S: Simd, T: Unsigned>(simd: S, view: View, states: usize) -> bool {
    let (mut checker, mut highest) = (Checker::<S, T>::new(simd), T::default());
    for cells in view.rows::<T>() {
        match states {
            2 => checker.read(cells),
            _ => highest = cells.iter().fold(highest, |highest, &cell| highest.max(cell)),
        }
    }
    checker.all_valid() && highest.into() < states as u64
}

#[inline(always)]
fn pack_long<S: Simd, T: Unsigned>(simd: S, view: View, words: &mut [u64], places: Places) -> bool {
    let mut checker = Checker::<S, T>::new(simd);
    for (row, cells) in view.rows::<T>().enumerate() {
        let (mut place, (whole, rest)) = (places.of_row(row), cells.as_chunks::<64>());
        for cells in whole {
            words[place] = checker.pack(cells);
            place += places.word;
        }
        if let Some(last) = cells.last_chunk::<64>().filter(|_| !rest.is_empty()) {
            words[place] = checker.pack(last) >> (64 - rest.len());
        }
    }
    checker.all_valid()
}

#[inline(always)]
fn unpack_long<S: Simd, T: Unsigned>(simd: S, words: &[u64], places: Places, view: ViewMut) {
    // SAFETY: `unpack` has checked that the cells can hold every state that is written.
    for (row, cells) in unsafe { view.rows::<T>() }.enumerate() {
        let (mut place, mut bits, rest) = (places.of_row(row), 0, cells.len() % 64);
        for cells in cells.as_chunks_mut::<64>().0 {
            bits = words[place];
            unpack_run(simd, bits, cells);
            place += places.word;
        }
        if let Some(last) = cells.last_chunk_mut::<64>().filter(|_| rest > 0) {
            unpack_run(simd, bits >> rest | words[place] << (64 - rest), last);
        }
    }
}

/// For rows of `RUN` cells or more, but fewer than twice that.
#[inline(always)]
fn pack_short<S: Simd, T: Unsigned, const RUN: usize>(
    simd: S,
    view: View,
    words: &mut [u64],
    places: Places,
) -> bool {
    let mut checker = Checker::<S, T>::new(simd);
    for (row, cells) in view.rows::<T>().enumerate() {
        if let (Some(first), Some(last)) = (cells.first_chunk::<RUN>(), cells.last_chunk::<RUN>()) {
            words[places.of_row(row)] =
                checker.pack(first) | checker.pack(last) << (cells.len() - RUN);
        }
    }
    checker.all_valid()
}

#[inline(always)]
fn unpack_short<S: Simd, T: Unsigned, const RUN: usize>(
    simd: S,
    words: &[u64],
    places: Places,
    view: ViewMut,
) {
    // SAFETY: `unpack` has checked that the cells can hold every state that is written.
    for (row, cells) in unsafe { view.rows::<T>() }.enumerate() {
        let bits = words[places.of_row(row)];
        for start in [0, cells.len() - RUN] {
            if let Some(run) = cells[start..].first_chunk_mut::<RUN>() {
                unpack_run(simd, bits >> start, run);
            }
        }
    }
}

/// For any number of states and of columns: 64 cells at a time, by way of bytes.
#[inline(always)]
fn pack_states<S: Simd, T: Unsigned>(
    simd: S,
    view: View,
    states: usize,
    words: &mut [u64],
    places: Places,
) -> bool {
    let mut highest = T::default();
    for (row, cells) in view.rows::<T>().enumerate() {
        for (word, cells) in cells.chunks(64).enumerate() {
            let (mut bytes, place) = ([0; 64], places.of_row(row) + word * places.word);
            for (byte, &cell) in bytes.iter_mut().zip(cells) {
                (*byte, highest) = (cell.into() as u8, highest.max(cell));
            }
            let bytes = u8x64::load_array(simd, bytes);
            words[place] = bytes.simd_eq(1).to_bitmask();
            for layer in 1..layers(states) {
                let bits = bytes.saturating_sub(1) & 1 << (layer - 1);
                words[place + layer * places.layer] = bits.simd_ne(0).to_bitmask();
            }
        }
    }
    highest.into() < states as u64
}

#[inline(always)]
fn unpack_states<S: Simd, T: Unsigned>(
    simd: S,
    words: &[u64],
    places: Places,
    states: usize,
    view: ViewMut,
) {
    // SAFETY: `unpack` has checked that the cells can hold every state that is written.
    for (row, cells) in unsafe { view.rows::<T>() }.enumerate() {
        for (word, cells) in cells.chunks_mut(64).enumerate() {
            let (mut bits, place) = ([0u8; 64], places.of_row(row) + word * places.word);
            let mut age = u8x64::splat(simd, 0);
            for layer in (1..layers(states)).rev() {
                unpack_run(simd, words[place + layer * places.layer], &mut bits);
                age = age + age + u8x64::load_array(simd, bits);
            }
            unpack_run(simd, words[place], &mut bits);
            let bytes = (age + age.min(1) + u8x64::load_array(simd, bits)).to_array();
            for (cell, byte) in cells.iter_mut().zip(bytes) {
                *cell = byte.into();
            }
        }
    }
}

/// Gathers the cells that have been read, to say at the end whether each was 0 or 1.
pub struct Checker<S: Simd, T: Unsigned> {
    simd: S,
    native: T::Native<S>,
    short: T::Short<S>,
    single: T,
}

impl<S: Simd, T: Unsigned> Checker<S, T> {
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

    #[inline(always)]
    pub fn read(&mut self, cells: &[T]) {
        if cells.len() >= T::Native::<S>::LEN {
            self.native |= union::<S, T::Native<S>>(self.simd, cells);
        } else if cells.len() >= T::Short::<S>::LEN {
            self.short |= union::<S, T::Short<S>>(self.simd, cells);
        } else {
            // A plain loop here becomes a masked load, which qemu 7.2 lets fault past the last cell.
            for three in cells.chunks(3) {
                self.single |= three[0] | three[three.len() / 2] | three[three.len() - 1];
            }
        }
    }

    /// Reads cells as a word, with the first in bit 0. `COUNT` is a power of two, from 4 to 64.
    #[inline(always)]
    fn pack<const COUNT: usize>(&mut self, cells: &[T; COUNT]) -> u64 {
        match COUNT >= T::Native::<S>::LEN {
            true => pack_vectors(self.simd, cells, &mut self.native),
            false => pack_vectors(self.simd, cells, &mut self.short),
        }
    }
}

/// The OR of at least a vector's worth of cells.
#[inline(always)]
fn union<S: Simd, V: SimdInt<S>>(simd: S, cells: &[V::Element]) -> V {
    // Four chains of ORs, so that none waits for the last. They begin with the last four vectors,
    // which cover whatever the aligned blocks leave over.
    let (first, last) = (V::from_slice(simd, &cells[..V::LEN]), cells.len() - V::LEN);
    let mut chains = [first; 4];
    for (back, chain) in chains.iter_mut().enumerate() {
        *chain = V::from_slice(simd, &cells[last.saturating_sub(back * V::LEN)..][..V::LEN]);
    }
    let aligned = &cells[cells.as_ptr().align_offset(size_of::<V>()).min(V::LEN)..];
    for block in aligned.chunks_exact(4 * V::LEN) {
        for (chain, cells) in chains.iter_mut().zip(block.chunks_exact(V::LEN)) {
            *chain |= V::from_slice(simd, cells);
        }
    }
    first | (chains[0] | chains[1]) | (chains[2] | chains[3])
}

#[inline(always)]
fn pack_vectors<S: Simd, V: SimdInt<S, Element: Unsigned>>(
    simd: S,
    cells: &[V::Element],
    seen: &mut V,
) -> u64 {
    let dead = V::splat(simd, false.into());
    let (mut bits, mut pairs, mut any, lanes) = (0, dead, dead, V::LEN.min(cells.len()));
    for (index, cells) in cells.chunks_exact(lanes).enumerate() {
        let mut vector = dead;
        vector.as_mut_slice()[..lanes].copy_from_slice(cells);
        any |= vector;
        if V::LEN == 2 {
            // A mask for just two cells would cost more than shifting them into place.
            pairs |= vector << (2 * index as u32);
        } else {
            bits |= vector.simd_eq(V::Element::from(true)).to_bitmask() << (index * lanes);
        }
    }
    *seen |= any;
    bits | pairs[0].into() | pairs[1].into() << 1
}

/// The reverse of [`Checker::pack`].
#[inline(always)]
fn unpack_run<S: Simd, T: Unsigned, const COUNT: usize>(
    simd: S,
    bits: u64,
    cells: &mut [T; COUNT],
) {
    match COUNT >= T::Native::<S>::LEN {
        true => unpack_vectors::<S, T::Native<S>>(simd, bits, cells),
        false => unpack_vectors::<S, T::Short<S>>(simd, bits, cells),
    }
}

#[inline(always)]
fn unpack_vectors<S: Simd, V: SimdInt<S, Element: Unsigned>>(
    simd: S,
    bits: u64,
    cells: &mut [V::Element],
) {
    let lanes = V::LEN.min(cells.len());
    for (index, cells) in cells.chunks_exact_mut(lanes).enumerate() {
        cells.copy_from_slice(&spread::<S, V>(simd, bits, index * lanes).as_slice()[..lanes]);
    }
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

/// The bits from `at` on, as a vector of cells.
#[inline(always)]
fn spread<S: Simd, V: SimdInt<S, Element: Unsigned>>(simd: S, bits: u64, at: usize) -> V {
    let (alive, dead) = (V::splat(simd, true.into()), V::splat(simd, false.into()));
    if size_of::<V>() == 16 && V::LEN == 16 {
        // Without a byte shuffle, as on SSE2, `from_bitmask` would take a step for each cell.
        let halves = [bits >> at, bits >> at >> 8].map(|bits| SPREAD[bits as u8 as usize]);
        V::from_bytes(SimdBase::from_slice(simd, halves.as_flattened()))
    } else if size_of::<V>() == 32 && V::LEN == 32 {
        // Half the operations of `from_bitmask`: each cell picks its byte of the word, then its bit.
        let bytes = u64x4::splat(simd, bits).to_bytes();
        let bytes =
            bytes.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |cell| ((at + cell) / 8) as u8));
        let cells = (bytes & u8x32::from_fn(simd, |cell| 1 << (cell % 8))).min(1);
        V::from_bytes(SimdBase::from_slice(simd, cells.as_slice()))
    } else if size_of::<V::Element>() == 8 && size_of::<V>() < 64 {
        // Without mask registers, one shift of a vector that all of the word's share is cheaper.
        let word = |lane: usize| V::Element::try_from(bits >> lane).unwrap_or_default();
        (V::from_fn(simd, word) >> at as u32) & alive
    } else {
        V::Mask::from_bitmask(simd, bits >> at).select(alive, dead)
    }
}
