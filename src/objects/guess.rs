//! Guessing which cells belong together. Nothing here need be right: `check` has the last word.

use super::cells::LiveCell;
use super::neighbours::NEAR;
use super::orbit::{Orbits, Part, Patience};
use super::pieces::{Torus, WIDEST_REACH, for_pieces};
use crate::error::Result;
use crate::sys::memory::{extend, push, reserve};
use crate::sys::pace::Spend;

/// Parts that each repeat alone, and the cells that are in none of them.
#[derive(Default)]
pub struct Guess {
    pub parts: Vec<Part>,
    pub leftover: Vec<LiveCell>,
}

/// What a guess is made under.
#[derive(Clone, Copy)]
pub struct Setting {
    pub generation: u64,
    pub longest_period: u64,
    pub torus: Torus,
}

impl Guess {
    /// Cuts up some `places`: live cells, and perhaps the rest of their envelope with state 0.
    ///
    /// The cells of pieces that do not repeat are cut again, more coarsely, which joins a spark or
    /// the other half of an oscillator to its owner. An envelope may also be too coarse, as when a
    /// convoy of spaceships has one lane. So its leftovers are cut finely too.
    pub fn new(
        orbits: &mut Orbits,
        places: &[LiveCell],
        setting: Setting,
        spend: Spend,
    ) -> Result<Self> {
        let has_envelope = places.iter().any(|place| place.2 == 0);
        let mut guess = Self::default();
        guess.sift(orbits, places, NEAR, setting, spend)?;
        for reach in [WIDEST_REACH].into_iter().chain(has_envelope.then_some(NEAR)) {
            let leftover = core::mem::take(&mut guess.leftover);
            guess.sift(orbits, &leftover, reach, setting, spend)?;
        }
        Ok(guess)
    }

    /// Adds each piece of `places` to the parts if it repeats alone, and otherwise to the leftovers.
    fn sift(
        &mut self,
        orbits: &mut Orbits,
        places: &[LiveCell],
        reach: i64,
        Setting { generation, longest_period, torus }: Setting,
        spend: Spend,
    ) -> Result {
        let mut cells = Vec::new();
        for_pieces(places, reach, torus, spend, &mut |piece, spend| {
            cells.clear();
            reserve(&mut cells, piece.len())?;
            cells.extend(piece.iter().filter(|place| place.2 != 0));
            let patience = Patience::around(piece, longest_period);
            match orbits.find(&cells, generation, patience, spend)? {
                Some(part) => push(&mut self.parts, part),
                None => extend(&mut self.leftover, cells.iter().copied()),
            }
        })?;
        torus.wrap_all(&mut self.leftover);
        Ok(())
    }
}
