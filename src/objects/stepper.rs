//! Running a list of cells on an endless plane, one place at a time.
//!
//! That is far slower than an engine. But it costs nothing to set up, and it shows which cells decide
//! each place.

use super::cells::{LiveCell, cost};
use crate::error::Result;
use crate::rule::{CENTRE, Rule};
use crate::sys::memory::push;
use crate::sys::pace::Spend;

/// A place that has a cell among its nine. Their bits are numbered as in [`crate::rule`].
#[derive(Default)]
pub struct Place {
    pub row: i64,
    pub column: i64,
    /// The cells that are not dead, and those of them that are alive and not dying.
    pub occupied: usize,
    pub alive: usize,
    /// For each of the three rows, the index of its first cell that lies to the right of the nine.
    ends: [usize; 3],
}

impl Place {
    /// The index in the list of the cell that has a `bit` of `occupied`.
    #[inline]
    pub fn index(&self, bit: usize) -> usize {
        // The cells to its right in its row come after it.
        let to_right = self.occupied >> (bit / 3 * 3) & ((1 << (bit % 3)) - 1);
        self.ends[2 - bit / 3] - 1 - (to_right & 1) - (to_right >> 1)
    }

    #[inline]
    pub fn state(&self, cells: &[LiveCell]) -> u8 {
        match (self.occupied ^ self.alive) & CENTRE {
            0 => u8::from(self.alive & CENTRE != 0),
            _ => cells[self.index(CENTRE.ilog2() as usize)].2,
        }
    }
}

/// Visits, in reading order, each place that has one of the `cells` among its nine.
#[inline]
pub fn for_places(
    cells: &[LiveCell],
    spend: Spend,
    mut visit: impl FnMut(&Place) -> Result,
) -> Result {
    let (mut place, mut first) = (Place { row: i64::MIN, ..Place::default() }, 0);
    while let Some(&(top, ..)) = cells.get(first) {
        place.row = (place.row + 1).max(top - 1);
        // The cells of the row above, this one and the one below. Each is used up from the left.
        let mut end = first;
        let mut take = |row: i64| {
            let start = end;
            end += cells[start..].iter().take_while(|cell| cell.0 == row).count();
            start..end
        };
        let mut rows = [take(place.row - 1), take(place.row), take(place.row + 1)];
        spend(cost(&cells[first..end]) / 4)?;
        first = rows[0].end;
        loop {
            // The nine slide one column to the right, or jump to the next cell.
            (place.occupied, place.alive) = (place.occupied << 1 & 0o666, place.alive << 1 & 0o666);
            place.column += 1;
            if place.occupied == 0 {
                let ahead = rows.iter().filter(|row| !row.is_empty()).map(|row| cells[row.start].1);
                let Some(column) = ahead.min() else { break };
                place.column = column - 1;
            }
            for (at, row) in rows.iter_mut().enumerate() {
                let (_, column, state) = cells[row.start.min(cells.len() - 1)];
                let enters = (row.start < row.end) & (column == place.column + 1);
                place.occupied |= usize::from(enters) << (6 - 3 * at);
                place.alive |= usize::from(enters & (state == 1)) << (6 - 3 * at);
                row.start += usize::from(enters);
                place.ends[at] = row.start;
            }
            visit(&place)?;
        }
    }
    Ok(())
}

/// A rule as it applies to cells that are unlike the background.
pub struct Stepper {
    pub rule: Rule,
    /// The outcome for each surroundings: from an even generation, and from an odd one.
    outcomes: [[bool; 512]; 2],
}

impl Stepper {
    pub fn new(rule: &Rule) -> Self {
        let table = |generation| rule.against_background(generation).table();
        let even = table(0);
        Self { rule: *rule, outcomes: [even, if rule.fills_space() { table(1) } else { even }] }
    }

    /// The next state of a cell in `state` that has these `alive` cells among its nine.
    #[inline]
    pub fn next_state(&self, state: u8, alive: usize, is_odd: bool) -> u8 {
        let is_alive = (state <= 1) & self.outcomes[usize::from(is_odd)][alive % 512];
        let is_dying = (state > 0) & (usize::from(state) + 1 < self.rule.states());
        if is_alive { 1 } else { state.wrapping_add(1) * u8::from(is_dying) }
    }

    /// Replaces `next` with the generation after `cells`.
    pub fn step(
        &self,
        cells: &[LiveCell],
        is_odd: bool,
        next: &mut Vec<LiveCell>,
        spend: Spend,
    ) -> Result {
        next.clear();
        for_places(cells, spend, |place| {
            // Which places live is too irregular to branch on.
            let state = self.next_state(place.state(cells), place.alive, is_odd);
            push(next, (place.row, place.column, state))?;
            next.truncate(next.len() - usize::from(state == 0));
            Ok(())
        })
    }
}
