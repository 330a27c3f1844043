//! A tile's awake slices, with the places of its neighbours worked out once for a whole lease.

use super::activity::Change;
use super::layout::{Layout, Shape, Tile, neighbours};
use super::planes::Shared;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A place in the strip to the west, in the tile's own and in the strip to the east. What lies
/// beyond a dead edge is at 0, in the plane's frame.
pub type Abreast = [usize; 3];

pub struct Job {
    pub tile: Tile,
    pub awake: u16,
    /// The tile's first slice.
    pub start: Abreast,
    /// The word of the row above the tile.
    pub above: Abreast,
    /// The slice below the tile.
    pub below: Abreast,
    change: [AtomicU32; 3],
}

impl Job {
    #[inline]
    pub fn new(layout: &Layout, wraps: bool, tile: Tile, awake: u16) -> Self {
        let mut job = Self {
            tile,
            awake,
            start: [0; 3],
            above: [0; 3],
            below: [0; 3],
            change: Default::default(),
        };
        if layout.shape != Shape::Strips {
            return job;
        }
        let strips = neighbours(tile.strip as usize, layout.strips, wraps);
        let abreast = |band: usize, word: usize| {
            let (start, pitch) = layout.band(band);
            strips.map(|strip| strip.map_or(0, |strip| start + strip * pitch + word))
        };
        let band = tile.band as usize;
        let [above, _, below] = neighbours(band, layout.bands, wraps);
        job.start = abreast(band, 0);
        if let Some(above) = above.filter(|_| awake & 1 != 0) {
            job.above = abreast(above, layout.slot(layout.band_rows(above) - 1));
        }
        if let Some(below) = below.filter(|_| awake >> (layout.band_slices(band) - 1) != 0) {
            job.below = abreast(below, 0);
        }
        job
    }

    #[inline(always)]
    pub fn report(&self, change: Change) {
        for (slot, reached) in self.change.iter().zip(change) {
            slot.store(reached, Relaxed);
        }
    }

    #[inline(always)]
    pub fn change(&self) -> Change {
        self.change.each_ref().map(|slot| slot.load(Relaxed))
    }
}

/// One generation's source and destination.
#[derive(Clone, Copy)]
pub struct Pass {
    pub from: Shared,
    pub to: Shared,
}
