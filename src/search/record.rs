//! Finding the longest-lived soup, while working out few lifespans.
//!
//! Running a soup shows only a generation by which it has settled. So the soups that might have lived
//! longest are kept as *contenders*, and are then tried from the latest such generation down.

use super::SearchJob;
use super::batch::SoupBatch;
use super::watch::Watch;
use crate::error::Result;
use crate::objects::OPEN_SETTLE_LIMIT;
use core::cmp::Reverse;

/// In generations: under a shorter record, most soups are not proved to have settled until after it.
const SHORT: u64 = 1024;
/// In generations: how long before it was proved to have settled a soup is looked at for its lifespan.
const FIRST_LEAD: u64 = 360;

/// A soup that has settled, and a generation by which it had.
#[derive(Clone, Copy)]
pub struct Contender {
    pub soup: u64,
    pub by: u64,
}

/// The longest lifespan so far, and the first soup that has it.
#[derive(Clone, Copy, Default)]
pub struct Record(pub Option<(u64, Reverse<u64>)>);

impl Record {
    /// False if a `contender` cannot break it. If it is short, running that again often shows so.
    pub fn may_fall_to(
        self,
        contender: Contender,
        job: &SearchJob,
        batch: &mut SoupBatch,
        watch: &mut Watch,
    ) -> Result<bool> {
        let Contender { soup, by } = contender;
        let needed = self.0.map_or(0, |(lifespan, holder)| lifespan + u64::from(holder.0 < soup));
        if by < needed || !(1..SHORT).contains(&needed) {
            return Ok(by >= needed);
        }
        batch.load(job, soup..soup + 1)?;
        Ok(!batch.settles_by(needed - 1, watch)?)
    }

    /// Takes in some `contenders`, and leaves none.
    pub fn update(
        &mut self,
        contenders: &mut Vec<Contender>,
        job: &SearchJob,
        batch: &mut SoupBatch,
    ) -> Result {
        contenders.sort_unstable_by_key(|contender| (Reverse(contender.by), contender.soup));
        for contender in contenders.drain(..) {
            if self.may_fall_to(contender, job, batch, &mut Watch::new(&mut || false))? {
                let lifespan = contender.lifespan(job, batch)?;
                self.0 = lifespan.map(|lifespan| (lifespan, Reverse(contender.soup))).max(self.0);
            }
        }
        Ok(())
    }
}

impl Contender {
    /// A grid finds it, but tiles are the quicker way to near the end.
    fn lifespan(self, job: &SearchJob, batch: &mut SoupBatch) -> Result<Option<u64>> {
        let mut lead = FIRST_LEAD;
        loop {
            let from = self.by.saturating_sub(lead);
            batch.load(job, self.soup..self.soup + 1)?;
            match batch.grid_at(job, from)?.settle(OPEN_SETTLE_LIMIT)?.map(|cycle| cycle.start) {
                // It may have settled earlier still.
                Some(start) if start == from && from > 0 => lead *= 4,
                lifespan => return Ok(lifespan),
            }
        }
    }
}
