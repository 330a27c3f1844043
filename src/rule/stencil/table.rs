//! Any rule at all, by looking up each cell's outcome in the table of 512.
//!
//! The table is 64 bytes, and a byte shuffle looks up 16 bytes for every byte of a vector at once.
//! So the cells are taken in eight turns, one for each bit of a byte:
//!
//! ```text
//!     NW  N  NE       NW and N choose among four shuffles,
//!      W  C  E        NE, W, C and E are the index of each,
//!     SW  S  SE       and SW, S and SE pick a bit of the byte that is found.
//! ```

use super::Stencil;
use crate::sys::simd::{Words, is_baseline};
use fearless_simd::{Select, SimdBase};

pub struct Table<V: Words> {
    /// Each quarter of the table, in every 16 bytes of a vector.
    quarters: [V::ByteVector; 4],
    /// The same for the bytes 1, 2, 4 and so on.
    bits: V::ByteVector,
}

/// `byte` in every byte of a word.
const fn bytes(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

impl<V: Words> Table<V> {
    #[inline(always)]
    pub fn new(table: &[u8; 64], zero: V) -> Self {
        let (mut quarters, mut bits) = ([zero.to_bytes(); 4], zero.to_bytes());
        for (quarter, outcomes) in quarters.iter_mut().zip(table.as_chunks::<16>().0) {
            quarter.as_mut_slice().as_chunks_mut().0.fill(*outcomes);
        }
        bits.as_mut_slice().as_chunks_mut().0.fill([1, 2, 4, 8, 16, 32, 64, 128]);
        Self { quarters, bits }
    }

    #[inline(always)]
    fn all_turns(&self, [a, b, c]: &[[V; 7]; 3]) -> V {
        (self.turn::<0>(a, b, c) | self.turn::<4>(a, b, c))
            | (self.turn::<1>(a, b, c) | self.turn::<5>(a, b, c))
            | (self.turn::<2>(a, b, c) | self.turn::<6>(a, b, c))
            | (self.turn::<3>(a, b, c) | self.turn::<7>(a, b, c))
    }

    /// SSE2 has no shuffle, and what stands in for one is too long to copy into every loop.
    #[inline(never)]
    fn all_turns_apart(&self, rows: &[[V; 7]; 3]) -> V {
        self.all_turns(rows)
    }

    /// The outcomes of bit `BIT` of each byte.
    #[inline(always)]
    fn turn<const BIT: u32>(&self, above: &[V; 7], own: &[V; 7], below: &[V; 7]) -> V {
        let (pair, half) = (3 + BIT as usize % 4, BIT / 4 * 4);
        let index = own[pair] | (above[2] << (3 - BIT % 4)) & bytes(0x88);
        let index = (index >> half & bytes(0x0f)).to_bytes();
        let north_west = (above[0] << (7 - BIT)).to_bytes().simd_ge(0x80);
        let north = (above[1] << (7 - BIT)).to_bytes().simd_ge(0x80);
        let mut found = self.quarters;
        for quarter in &mut found {
            *quarter = quarter.swizzle_dyn_within_blocks(index);
        }
        let found =
            north_west.select(north.select(found[3], found[2]), north.select(found[1], found[0]));
        let bit =
            self.bits.swizzle_dyn_within_blocks((below[pair] >> half & bytes(0x0f)).to_bytes());
        let alive = (V::from_bytes(found) & V::from_bytes(bit)).to_bytes().simd_eq(bit);
        let splat = V::ByteVector::splat;
        V::from_bytes(alive.select(splat(own[0].token(), 1 << BIT), splat(own[0].token(), 0)))
    }
}

impl<V: Words> Stencil<V> for Table<V> {
    /// The three vectors as they came, and then four with each cell's three bits side by side in
    /// half a byte. Vector `k` of those is for bits `k` and `k + 4`.
    type Kept = [V; 7];
    const ANY_ORDER: bool = false;

    #[inline(always)]
    fn keep(&self, west: V, cells: V, east: V) -> [V; 7] {
        let even = (cells << 1) & bytes(0xaa) | east & bytes(0x55);
        let odd = cells & bytes(0xaa) | (east >> 1) & bytes(0x55);
        let (low, third) = (bytes(0x33), bytes(0x44));
        [
            west,
            cells,
            east,
            even & low | (west << 2) & third,
            odd & low | (west << 1) & third,
            (even >> 2) & low | west & third,
            (odd >> 2) & low | (west >> 1) & third,
        ]
    }

    #[inline(always)]
    fn next(&self, _: V, rows: [[V; 7]; 3]) -> V {
        if const { is_baseline::<V>() } {
            self.all_turns_apart(&rows)
        } else {
            self.all_turns(&rows)
        }
    }
}
