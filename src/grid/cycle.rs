//! When a board first repeats, and with what period.

use super::{Engine, Grid, Progress};
use crate::board::{Board, Memory};
use crate::error::{Error, Result};

/// What [`Grid::settle`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The smallest period: 1 for a still or empty grid.
    pub period: u64,
    /// The first generation, since the last edit, that is part of the cycle.
    pub start: u64,
}

impl Cycle {
    /// Where a call to settle that `began` there, and may go to `end`, leaves the grid.
    pub(crate) fn stop_between(self, began: u64, end: u64) -> u64 {
        self.start.saturating_add(self.period).clamp(began, end)
    }
}

impl Grid {
    /// What `settle` has found since the last edit.
    pub(crate) fn cycle(&self) -> Option<Cycle> {
        self.history.cycle.filter(|_| !self.board().is_ok_and(Board::is_edited))
    }

    /// Notes what was found. `in_place` says that no part of the pattern moves.
    pub(crate) fn set_cycle(&mut self, cycle: Cycle, in_place: bool) {
        self.history.cycle = Some(cycle);
        self.history.known_period = in_place.then_some(cycle.period);
    }

    fn board(&self) -> Result<&Board> {
        match &self.engine {
            Engine::Board(board) => Ok(board),
            Engine::Plane(_) => Err(Error::Internal),
        }
    }

    #[cfg(test)]
    pub(crate) fn board_mut(&mut self) -> &mut Board {
        let Engine::Board(board) = &mut self.engine else { panic!("the grid is open") };
        board
    }

    /// Runs a board until it first repeats, but no further than generation `end`.
    pub(crate) fn settle_board(
        &mut self,
        end: u64,
        progress: &mut Progress,
    ) -> Result<Option<Cycle>> {
        let began = self.generation;
        if self.history.cycle.is_none() {
            let blank = || self.board()?.blank(&self.plan, Memory::Sleep);
            let mut copies = [blank()?, blank()?];
            self.run_until_period_is_known(end, progress)?;
            let longest = self.known_period().unwrap_or(end - began);
            if let Some(period) = self.smallest_period(&mut copies[0], longest, progress)? {
                let start = self.history.edited + self.lead_in(&mut copies, period, progress)?;
                self.history.cycle = Some(Cycle { period, start });
            }
        }
        let Some(cycle) = self.history.cycle else { return Ok(None) };
        // Noticing a cycle takes a while. Going on round it undoes the overshoot.
        let stop = cycle.stop_between(began, end);
        let onward =
            (i128::from(stop) - i128::from(self.generation)).rem_euclid(cycle.period.into());
        // Passing the last generation on the way would leave the caller nothing true to be shown.
        match self.generation.checked_add(onward as u64) {
            Some(_) => self.advance(onward as u64, progress)?,
            None => self.advance(onward as u64, &mut Progress::new(None))?,
        }
        self.generation = stop;
        Ok(Some(cycle))
    }

    fn run_until_period_is_known(&mut self, end: u64, progress: &mut Progress) -> Result {
        let mut plan = self.plan;
        while let Engine::Board(board) = &mut self.engine
            && self.generation < end
            && board.known_period().is_none()
        {
            self.generation += board.advance(end - self.generation, &mut plan, &mut progress.pace);
            progress.check(self)?;
        }
        Ok(())
    }

    /// Runs a `copy` of the board, while the caller is shown the board itself.
    fn advance_copy(
        &self,
        copy: &mut Board,
        mut generations: u64,
        progress: &mut Progress,
    ) -> Result {
        let mut plan = self.plan;
        while generations > 0 {
            generations -= copy.advance(generations, &mut plan, &mut progress.pace);
            progress.check(self)?;
        }
        Ok(())
    }

    /// The generations after which the board first returns, if that is `longest` or fewer.
    fn smallest_period(
        &self,
        copy: &mut Board,
        longest: u64,
        progress: &mut Progress,
    ) -> Result<Option<u64>> {
        let (board, mut same) = (self.board()?, Board::comparer());
        copy.copy_cells(board, false);
        for period in 1..=longest {
            self.advance_copy(copy, 1, progress)?;
            if same(copy, board) {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }

    /// The generations from the last edit to the cycle: two copies run a period apart meet there.
    fn lead_in(
        &self,
        [behind, ahead]: &mut [Board; 2],
        period: u64,
        progress: &mut Progress,
    ) -> Result<u64> {
        let (mut same, mut generations) = (Board::comparer(), 0);
        behind.copy_cells(self.board()?, true);
        ahead.copy_cells(self.board()?, true);
        self.advance_copy(ahead, period, progress)?;
        while !same(behind, ahead) {
            self.advance_copy(behind, 1, progress)?;
            self.advance_copy(ahead, 1, progress)?;
            generations += 1;
        }
        Ok(generations)
    }
}
