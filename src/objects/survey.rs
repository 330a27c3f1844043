//! One attempt to show that an open grid is settled parts: a guess, and its check.

use super::cells::{LiveCell, list_cells, shift};
use super::check::{find_clash, refute};
use super::envelope::Envelope;
use super::guess::{Guess, Setting};
use super::orbit::{Orbits, Part, Velocity};
use super::periods::{least_common_multiple, reduced};
use super::pieces::Torus;
use crate::error::{Error, Result};
use crate::grid::{Transaction, first_match};
use crate::sys::pace::Spend;

/// The longest period that is looked for without an envelope. Nearly all of a soup's are shorter.
pub const COMMON_PERIOD: u64 = 32;

/// Parts that have been proved to be a pattern from one generation on.
pub struct Survey {
    pub generation: u64,
    pub parts: Vec<Part>,
}

pub enum Verdict {
    Settled(Survey),
    /// Every cell is in a part, but they clash at this time.
    Clash(i128),
    Unexplained,
}

/// Guesses the parts of a grid from its envelope over the next so many `generations`, which may be
/// none. It is left at the end of those, and that is when the parts and the cells are of.
pub fn watch_and_guess(
    grid: &mut Transaction,
    orbits: &mut Orbits,
    generations: u64,
) -> Result<(Guess, Vec<LiveCell>)> {
    // It is the past that links a spark to the spaceship that has left it behind.
    let envelope =
        (generations > 0).then(|| Envelope::watch(grid, generations, orbits)).transpose()?;
    let cells = list_cells(grid, orbits.spare_memory)?;
    let places = envelope.map(|envelope| envelope.with(&cells, orbits)).transpose()?;
    let longest_period = generations.max(COMMON_PERIOD);
    let setting = Setting { generation: grid.generation(), longest_period, torus: Torus::of(grid) };
    let places = places.as_ref().unwrap_or(&cells);
    Ok((Guess::new(orbits, places, setting, &mut |work| grid.spend(work))?, cells))
}

impl Survey {
    /// Checks what [`watch_and_guess`] gives.
    pub fn take(grid: &mut Transaction, orbits: &mut Orbits, generations: u64) -> Result<Verdict> {
        let (guess, cells) = match watch_and_guess(grid, orbits, generations) {
            Err(Error::PatternTooLarge) => return Ok(Verdict::Unexplained),
            guessed => guessed?,
        };
        Self::check(orbits, guess, (&cells, grid.generation()), &mut |work| grid.spend(work))
    }

    /// Checks a `guess` at some `cells` of a `generation`.
    pub fn check(
        orbits: &Orbits,
        Guess { parts, leftover }: Guess,
        (cells, generation): (&[LiveCell], u64),
        spend: Spend,
    ) -> Result<Verdict> {
        if !leftover.is_empty() {
            return Ok(Verdict::Unexplained);
        }
        let clash = refute(orbits, &parts, cells, spend)?;
        Ok(clash.map_or(Verdict::Settled(Self { generation, parts }), Verdict::Clash))
    }

    /// None if the parts have several.
    pub fn velocity(&self, orbits: &Orbits) -> Option<Velocity> {
        let mut velocities = self.parts.iter().map(|&part| orbits[part].velocity);
        let first = velocities.next().unwrap_or(Velocity::ZERO);
        velocities.all(|velocity| velocity == first).then_some(first)
    }

    /// The least common multiple of the parts' periods, unless they all keep pace and some take each
    /// other's places sooner.
    pub fn period(&self, orbits: &Orbits, spend: Spend) -> Result<u64> {
        let periods = self.parts.iter().map(|&part| orbits[part].period());
        let period = least_common_multiple(periods.chain([orbits.least_period]));
        let period = period.ok_or(Error::SizeOverflow)?;
        let Some(velocity) = self.velocity(orbits) else { return Ok(period) };
        let first = orbits.draw(&self.parts, 0, spend)?;
        reduced(period, |time| {
            if !orbits.may_repeat(velocity, time) {
                return Ok(false);
            }
            let motion = shift(&first, &orbits.draw(&self.parts, time.into(), spend)?);
            Ok(motion == velocity.after(time).ok())
        })
    }

    /// The first generation, since the last edit, from which the grid is the parts run backwards.
    /// None if that is past the last generation. The grid may be left anywhere.
    pub fn start(&self, grid: &mut Transaction, orbits: &Orbits) -> Result<Option<u64>> {
        let mut low = grid.last_edit()?;
        let (edited, age) =
            (low.generation, i128::from(self.generation.wrapping_sub(low.generation)));
        if age == 0 {
            return Ok(Some(edited));
        }
        // A grid cannot follow parts through a clash. After the last, it follows them once it is them.
        let clash = find_clash(orbits, &self.parts, -age..0, &mut |work| grid.spend(work))?;
        let mut low_time = -age;
        // Tests the generation so many after `low`, which moves there if it does not match.
        let mut matches = |skip: u64| {
            grid.go_on_from(&low, skip)?;
            let time = low_time + i128::from(skip);
            let matches = self.matches(grid, orbits, time)?;
            if !matches {
                (low, low_time) = (grid.moment()?, time);
            }
            Ok(matches)
        };
        let earliest = clash.map_or(-age, |time| time + 1);
        let start = match matches((earliest + age) as u64)? {
            true => earliest,
            false => earliest + i128::from(first_match(-earliest as u64, matches)?),
        };
        Ok(u64::try_from(i128::from(edited) + age + start).ok())
    }

    /// Whether the grid is what the parts are at a `time`.
    fn matches(&self, grid: &mut Transaction, orbits: &Orbits, time: i128) -> Result<bool> {
        let counts = self.parts.iter().map(|&part| orbits[part].after(time).0.cells.len() as u128);
        Ok(grid.wide_population()? == counts.sum::<u128>()
            && orbits.draw(&self.parts, time, &mut |work| grid.spend(work))?
                == list_cells(grid, orbits.spare_memory)?)
    }
}
