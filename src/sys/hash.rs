//! Hashing. Tables whose keys come from a file are seeded at random, so that no file can be made to
//! crowd them.

use super::cancel::without_cancellation;
use core::hash::{BuildHasher, Hasher};
use std::hash::RandomState;

/// Both halves of a product, which depend on every bit of `a` and `b`.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// A random word, which is also the state of a hash that starts from it.
#[derive(Clone, Copy)]
pub struct Seed(pub u64);

impl Default for Seed {
    fn default() -> Self {
        // A thread's first call asks the system for random bytes.
        Self(without_cancellation(RandomState::new).hash_one(0))
    }
}

impl BuildHasher for Seed {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for Seed {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for bytes in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..bytes.len()].copy_from_slice(bytes);
            self.0 = mix(self.0 ^ u64::from_ne_bytes(word), 0);
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
