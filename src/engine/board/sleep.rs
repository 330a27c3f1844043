//! Which slices are awake.
//!
//! A generation overwrites the one before last. So a slice whose surroundings are what they were
//! two generations ago needs no work: the buffer holds its next state already. That covers empty
//! space, still lifes and blinkers.
//!
//! The awake slices are chosen for a *lease* of several generations at once. Only a lease's last
//! generation compares what it writes with what was there. A change travels one cell a generation,
//! so the next lease wakes each changed slice, and those within its own length of a changed cell.

use super::job::Job;
use super::layout::{Layout, Tile, neighbours};
use crate::error::Result;
use crate::kernel::slices::ROWS;
use crate::plan::Plan;
use crate::sys::memory::{Usage, Zeroable, Zeroed, reserved};
use core::mem::take;

#[derive(Clone, Copy, Default)]
pub struct TileState {
    /// The slices that are awake, that will be in the next lease, and that have just been edited.
    pub awake: u16,
    woken: u16,
    edited: u16,
    /// Whether the tile was ever edited or awake. If not, it is zero in every buffer.
    pub used: bool,
    /// The snapshots up to this serial number have their own copies of the tile.
    pub saved_for: u64,
}

// SAFETY: integers and a bool.
unsafe impl Zeroable for TileState {}

/// Each list has room for every tile, and holds those whose field of the same name is not zero.
pub struct Sleep {
    layout: Layout,
    pub states: Zeroed<TileState>,
    pub awake: Vec<Tile>,
    woken: Vec<Tile>,
    edited: Vec<Tile>,
    pub used: Vec<Tile>,
    /// The serial number of the last snapshot.
    pub last_snapshot: u64,
    awake_slices: usize,
    /// The generations that remain of the lease.
    pub lease: usize,
    last_lease: usize,
}

impl Sleep {
    pub fn new(layout: Layout) -> Result<Self> {
        let tiles = layout.tile_count();
        Ok(Self {
            layout,
            states: Zeroed::new(tiles, Usage::Sparse)?,
            awake: reserved(tiles)?,
            woken: reserved(tiles)?,
            edited: reserved(tiles)?,
            used: reserved(tiles)?,
            last_snapshot: 0,
            awake_slices: 0,
            lease: Plan::SHORTEST_LEASE,
            last_lease: Plan::SHORTEST_LEASE,
        })
    }

    /// Forgets that any tile was used.
    pub fn clear(&mut self) {
        self.used
            .drain(..)
            .for_each(|tile| self.states[self.layout.index(tile)] = TileState::default());
        [&mut self.awake, &mut self.woken, &mut self.edited].into_iter().for_each(Vec::clear);
        (self.awake_slices, self.lease) = (0, Plan::SHORTEST_LEASE);
    }

    #[inline(always)]
    pub fn state(&self, tile: Tile) -> TileState {
        self.states[self.layout.index(tile)]
    }

    #[inline(always)]
    fn touch(&mut self, tile: Tile) -> &mut TileState {
        let state = &mut self.states[self.layout.index(tile)];
        if !state.used {
            // It has been empty so far, which is what the snapshots' buffers say already.
            (state.used, state.saved_for) = (true, self.last_snapshot);
            self.used.push(tile);
        }
        state
    }

    /// Notes that cells in some `slices`, at least one, have been written.
    #[inline]
    pub fn edit(&mut self, tile: Tile, slices: u16) {
        let state = self.touch(tile);
        let first = state.edited == 0;
        state.edited |= slices;
        if first {
            self.edited.push(tile);
        }
    }

    pub fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Wakes the surroundings of the edits.
    pub fn wake_edits(&mut self, wraps: bool) {
        while let Some(tile) = self.edited.pop() {
            let slices = u32::from(take(&mut self.states[self.layout.index(tile)].edited));
            self.spread(wraps, tile, [slices | slices << 1 | slices << 2; 3]);
        }
        self.bridge_seams(wraps);
        self.raise_woken();
        (self.lease, self.last_lease) =
            (self.lease.min(Plan::SHORTEST_LEASE), Plan::SHORTEST_LEASE);
        // An edited cell does not follow from the generation before it, so a comparison with that
        // generation cannot vouch for it. Then its surroundings stay woken for the next lease too.
        if self.lease > 1 {
            self.forget_woken();
        }
    }

    /// The longest that the next lease can be unless everything is awake, and so how far the changes
    /// of this one must be assumed to reach.
    pub fn next_reach(&self) -> usize {
        Plan::sleeping_lease(self.awake_slices, self.layout.slice_count())
    }

    /// Starts the next lease, given the jobs that ran the last generation of this one.
    pub fn renew(&mut self, wraps: bool, jobs: &[Job], plan: &Plan) {
        self.lease = self.next_reach();
        for job in jobs {
            self.spread(wraps, job.tile, job.change().reached);
        }
        self.bridge_seams(wraps);
        for tile in self.awake.drain(..) {
            self.states[self.layout.index(tile)].awake = 0;
        }
        self.awake_slices = 0;
        self.raise_woken();

        let all = self.layout.slice_count();
        if let Some(lease) = plan.waking_lease(self.awake_slices, all, self.last_lease) {
            if self.awake_slices < all {
                self.layout.tiles().for_each(|tile| self.wake(tile, self.layout.all_slices(tile)));
                self.raise_woken();
            }
            self.lease = lease;
        }
        self.last_lease = self.lease;
        self.forget_woken();
    }

    /// Makes the woken slices awake too.
    fn raise_woken(&mut self) {
        for &tile in &self.woken {
            let state = &mut self.states[self.layout.index(tile)];
            if state.awake == 0 {
                self.awake.push(tile);
            }
            self.awake_slices += (state.woken & !state.awake).count_ones() as usize;
            state.awake |= state.woken;
        }
    }

    fn forget_woken(&mut self) {
        self.woken.drain(..).for_each(|tile| self.states[self.layout.index(tile)].woken = 0);
    }

    #[inline(always)]
    fn wake(&mut self, tile: Tile, slices: u16) {
        let state = self.touch(tile);
        let first = state.woken == 0;
        state.woken |= slices;
        if first {
            self.woken.push(tile);
        }
    }

    /// Wakes the slices that are `reached` from `tile`, which are given as in a `Change`.
    #[inline(always)]
    fn spread(&mut self, wraps: bool, tile: Tile, reached: [u32; 3]) {
        let [above, _, below] = neighbours(tile.band as usize, self.layout.bands, wraps);
        let (height, all) =
            (self.layout.band_slices(tile.band as usize), self.layout.all_slices(tile));
        let columns = neighbours(tile.column as usize, self.layout.columns, wraps);
        for (column, &reached) in columns.iter().zip(&reached) {
            let Some(column) = column.filter(|_| reached != 0) else { continue };
            let at = |band: usize| Tile { band: band as u32, column: column as u32 };
            self.wake(at(tile.band as usize), (reached >> 1) as u16 & all);
            if let Some(band) = above.filter(|_| reached & 1 != 0) {
                self.wake(at(band), 1 << (self.layout.band_slices(band) - 1));
            }
            if let Some(band) = below.filter(|_| reached >> (height + 1) != 0) {
                self.wake(at(band), 1);
            }
        }
    }

    /// On a torus the last slice, or the last column of tiles, may be so thin that a change crosses
    /// it within a lease. Then whatever wakes it wakes both of its neighbours.
    fn bridge_seams(&mut self, wraps: bool) {
        let layout = self.layout;
        if !wraps || self.woken.is_empty() {
            return;
        }
        if layout.last_height() < ROWS {
            let last = layout.band_slices(layout.bands - 1) - 1;
            self.spread_from_woken(|tile, slices| {
                let on_seam = tile.band as usize == layout.bands - 1 && slices >> last != 0;
                [0, if on_seam { 0b111 << last } else { 0 }, 0]
            });
        }
        if layout.last_width() < ROWS {
            self.spread_from_woken(|tile, slices| {
                [if tile.column as usize == layout.columns - 1 { slices << 1 } else { 0 }; 3]
            });
        }
    }

    fn spread_from_woken(&mut self, reached: impl Fn(Tile, u32) -> [u32; 3]) {
        for index in 0..self.woken.len() {
            let tile = self.woken[index];
            self.spread(true, tile, reached(tile, self.state(tile).woken.into()));
        }
    }
}
