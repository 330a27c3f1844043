//! Cutting a grid into groups of cells that each repeat alone.
//!
//! Cells that are three or more apart have no neighbour in common, so they cannot affect each other.
//! The grid is watched for some generations, and every place where a cell has lived is noted. Those
//! places fall into groups that are three apart, each of which has then evolved as it would alone.

use super::envelope::{Envelope, Groups};
use super::kind::{
    BYTES_PER_CELL, CELL_COST, Kind, Kinds, LiveCell, MOST_LISTED_CELLS, against_background, cost,
    list_cells,
};
use super::least_common_multiple;
use crate::cells::block::Corner;
use crate::error::Result;
use crate::grid::Transaction;
use crate::sys::memory::push;
use core::ops::RangeInclusive;

/// How near two cells must be, in rows and in columns, to have a neighbour in common.
pub const NEAR: i64 = 2;

/// How far a spaceship's sparks may lie from the rest of it.
const WIDEST_GAP: i64 = 8;

/// In cells, besides 32 for each at the start. Only many spaceships, watched for longer than they
/// need, leave more.
const LARGEST_ENVELOPE: usize = 1 << 19;

/// In generations. A survey of no more than this is of the very generation at which it is begun.
const WITHOUT_LEAD_IN: u64 = 32;

/// A group of cells: its kind, and where its first cell is.
#[derive(Clone, Copy)]
pub struct Group {
    pub kind: usize,
    pub place: Corner,
}

/// A grid's groups at one generation.
pub struct Survey {
    pub generation: u64,
    pub groups: Vec<Group>,
    /// For how many generations from then on they were seen to keep apart.
    watched: u64,
}

impl Survey {
    /// Watches the grid for so many `generations`. None unless each group repeats within those.
    pub fn take(
        grid: &mut Transaction,
        kinds: &mut Kinds,
        generations: u64,
    ) -> Result<Option<Self>> {
        let (mut envelope, mut first, mut now) = (Envelope::default(), Vec::new(), Vec::new());
        let mut watch = |grid: &mut Transaction, generations: u64| {
            (0..generations).try_for_each(|_| {
                grid.advance(1)?;
                against_background(grid, |grid| envelope.add_grid(grid))?;
                let population = grid.population()?;
                kinds.afford(envelope.bytes() + population as usize * BYTES_PER_CELL)?;
                grid.spend(CELL_COST * (population + 64))
            })
        };
        // A spark that a large spaceship has just left behind belongs to it only by its past.
        watch(grid, if generations > WITHOUT_LEAD_IN { generations / 2 } else { 0 })?;
        let generation = grid.generation();
        kinds.afford(
            grid.wide_population()?.min(MOST_LISTED_CELLS as u128) as usize * BYTES_PER_CELL,
        )?;
        list_cells(grid, &mut first)?;
        watch(grid, generations)?;
        if envelope.count() > LARGEST_ENVELOPE + 32 * first.len() {
            return Ok(None);
        }

        grid.spend(cost(&first))?;
        let mut groups = Groups::new(envelope, &first, NEAR)?;
        let mut survey = Self { generation, groups: Vec::new(), watched: generations };
        for &(row, column, _) in &first {
            groups.take(grid, (row, column), &mut now)?;
            let may_be_convoy = generations > WITHOUT_LEAD_IN && grid.is_open();
            if !(survey.add(grid, kinds, &now, generations)?
                || may_be_convoy && survey.add_convoy(grid, kinds, &now, generations)?)
            {
                return Ok(None);
            }
        }
        Ok(Some(survey))
    }

    /// Adds some `cells` as a group. False unless they repeat within the `longest` period.
    fn add(
        &mut self,
        grid: &mut Transaction,
        kinds: &mut Kinds,
        cells: &[LiveCell],
        longest: u64,
    ) -> Result<bool> {
        let Some(&(row, column, _)) = cells.first() else { return Ok(true) };
        grid.spend(cost(cells))?;
        match kinds.find(cells, self.generation, longest, &mut |work| grid.spend(work))? {
            Some(kind) => {
                push(&mut self.groups, Group { kind, place: (row, column) }).map(|()| true)
            }
            None => Ok(false),
        }
    }

    /// A convoy of spaceships in one lane has one envelope, though together they may take all but
    /// for ever to repeat. This cuts such `cells` at their wide gaps, and adds each part as a
    /// group.
    fn add_convoy(
        &mut self,
        grid: &mut Transaction,
        kinds: &mut Kinds,
        cells: &[LiveCell],
        longest: u64,
    ) -> Result<bool> {
        let (mut parts, mut part) =
            (Groups::new(Envelope::default(), cells, WIDEST_GAP)?, Vec::new());
        // The parts have not been seen to keep apart, so only their hulls can show that.
        self.watched = 0;
        for &(row, column, _) in cells {
            parts.take(grid, (row, column), &mut part)?;
            if part.len() == cells.len() || !self.add(grid, kinds, &part, longest)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The generations, counted from the survey's, in which two groups of different speeds may be
    /// near each other. None if some two might ever meet again.
    pub fn past_encounters(
        &self,
        kinds: &Kinds,
        grid: &mut Transaction,
    ) -> Result<Option<Vec<Encounter>>> {
        let mut encounters = Vec::new();
        let moves = |group: &Group| kinds.all[group.kind].motion != (0, 0);
        for (index, &a) in self.groups.iter().enumerate().filter(|(_, group)| moves(group)) {
            grid.spend(100 * self.groups.len() as u64)?;
            for (_, &b) in
                self.groups.iter().enumerate().filter(|&(other, b)| other > index || !moves(b))
            {
                let (first, second) = (&kinds.all[a.kind], &kinds.all[b.kind]);
                let when = hulls_near((first, a.place), (second, b.place));
                let is_safe = match *when.end() {
                    _ if when.is_empty() => continue,
                    // They keep pace, so they are safe once they have been seen in every pair of
                    // phases.
                    i128::MAX if *when.start() == i128::MIN => {
                        least_common_multiple(first.period, second.period)
                            .is_some_and(|both| both <= self.watched)
                    }
                    end => {
                        kinds.afford(3 * size_of_val(&encounters[..]))?;
                        push(&mut encounters, Encounter { groups: [a, b], when })?;
                        end <= self.watched.into()
                    }
                };
                if !is_safe {
                    return Ok(None);
                }
            }
        }
        Ok(Some(encounters))
    }

    /// The least common multiple of the periods of the groups that move.
    pub fn common_period(&self, kinds: &Kinds) -> u64 {
        let mut moving = self
            .groups
            .iter()
            .map(|group| &kinds.all[group.kind])
            .filter(|kind| kind.motion != (0, 0));
        moving.try_fold(1, |all, kind| least_common_multiple(all, kind.period)).unwrap_or(u64::MAX)
    }

    /// Replaces `cells` with those of all the groups, so many `generations` after the survey.
    pub fn draw(&self, kinds: &mut Kinds, generations: i128, cells: &mut Vec<LiveCell>) -> Result {
        cells.clear();
        self.groups
            .iter()
            .try_for_each(|group| kinds.draw(group.kind, group.place, generations, cells))
    }
}

pub struct Encounter {
    pub groups: [Group; 2],
    pub when: RangeInclusive<i128>,
}

/// The generations, past and future, in which the hulls of two kinds at two places are near.
fn hulls_near(a: (&Kind, Corner), b: (&Kind, Corner)) -> RangeInclusive<i128> {
    let (mut first, mut last) = (i128::MIN, i128::MAX);
    for of_rows in [true, false] {
        // Where a hull starts and ends along this axis, and its speed, in a unit that suits both.
        let line = |(kind, place): (&Kind, Corner), other: &Kind| {
            let (hull, place, motion) = match of_rows {
                true => (kind.hull.rows(), place.0, kind.motion.0),
                false => (kind.hull.columns(), place.1, kind.motion.1),
            };
            let place = i128::from(place) * i128::from(kind.period);
            [place + i128::from(hull.start), place + i128::from(hull.end), motion.into()]
                .map(|value| value * i128::from(other.period))
        };
        let (one, other) = (line(a, b.0), line(b, a.0));
        let gap = i128::from(NEAR - 1) * i128::from(a.0.period) * i128::from(b.0.period);
        for ([start, _, speed], [_, end, other_speed]) in [(one, other), (other, one)] {
            // Near means that `closing` times the generation is at most `slack`.
            let (closing, slack) = (speed - other_speed, end + gap - start);
            match closing {
                0 if slack < 0 => last = i128::MIN,
                0 => {}
                1.. => last = last.min(slack.div_euclid(closing)),
                _ => first = first.max(-slack.div_euclid(-closing)),
            }
        }
    }
    if last == i128::MIN { RangeInclusive::new(1, 0) } else { first..=last }
}
