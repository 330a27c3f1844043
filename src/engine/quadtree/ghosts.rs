//! Whether leaves that the collector has dropped are being computed again.
//!
//! As in an adaptive cache, a *ghost* is the hash of something that was once stored. Only a sample of
//! leaves leave one, and the sample goes by contents, so a leaf that recurs is in it every time.

use super::store::Leaf;
use crate::error::Result;
use crate::sys::hash::mix;
use crate::sys::memory::{Usage, Zeroed};

/// One leaf in so many is sampled.
const ONE_IN: u64 = 256;
/// The ghosts that there is room for. They stand for 2 GB of leaves.
const TABLE_SIZE: usize = 1 << 16;

pub struct Ghosts(Zeroed<u32>);

impl Ghosts {
    pub fn new() -> Result<Self> {
        Zeroed::new(TABLE_SIZE, Usage::Dense).map(Self)
    }

    /// Takes note of leaves that were new to the store, and says whether a quarter or more of them
    /// had been there before.
    pub fn are_many<'a>(&mut self, leaves: impl Iterator<Item = &'a Leaf>) -> bool {
        let (mut sampled, mut seen) = (0, 0);
        for leaf in leaves {
            let words =
                leaf.as_chunks::<2>().0.iter().map(|&[a, b]| u64::from(a) << 32 | u64::from(b));
            let hash = mix(words.fold(0, |hash, word| hash.rotate_left(7) ^ word), 0);
            if hash.is_multiple_of(ONE_IN) {
                let (ghost, check) =
                    (&mut self.0[(hash / ONE_IN) as usize % TABLE_SIZE], (hash >> 32) as u32);
                (sampled, seen) = (sampled + 1, seen + usize::from(*ghost == check));
                *ghost = check;
            }
        }
        4 * seen > sampled
    }
}
