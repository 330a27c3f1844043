//! Which slices are awake.
//!
//! A generation overwrites the one before last. So a slice whose surroundings are what they were
//! two generations ago needs no work: the plane holds its next state already. That covers empty
//! space, still lifes and blinkers.
//!
//! The awake slices are chosen for a *lease* of several generations at once. Only a lease's last
//! generation compares what it writes with what was there. A change travels one cell a generation,
//! so the next lease wakes each changed slice, and those within its own length of a changed cell.

use super::layout::{Layout, Shape, TILE_SLICES, Tile, neighbours};
use crate::error::Result;
use crate::memory::{Zeroable, reserved, zeroed};

/// The longest lease while any slice sleeps: no change may cross a whole slice during one.
pub const LONGEST_REACH: usize = 16;
/// The lease of a board that is mostly asleep, where a narrow margin saves more than checks cost.
const SPARSE_REACH: usize = 8;
/// The longest lease when every slice is awake.
const LONGEST_LEASE: usize = 64;
/// The same for a board that is woven for each lease, which costs several generations.
const LONGEST_WOVEN_LEASE: usize = 256;

/// The slices that a tile's changes can reach in the strip to its west, its own and the one to its
/// east. Bit `k + 1` is level with slice `k`, which leaves a bit for beyond each end of the tile.
pub type Change = [u32; 3];

#[derive(Clone, Copy, Default)]
pub struct TileState {
    /// The slices that are awake, that will be in the next lease, and that have just been edited.
    pub awake: u16,
    woken: u16,
    edited: u16,
    /// Whether the tile was ever edited or awake. If not, it is zero in every plane.
    pub used: bool,
    /// For each snapshot, the last version of it for which this tile has been saved.
    pub saved: [u64; 2],
}

// SAFETY: integers and a bool.
unsafe impl Zeroable for TileState {}

/// Each list has room for every tile, and holds those whose field of the same name is not zero.
pub struct Activity {
    pub states: Vec<TileState>,
    pub awake: Vec<Tile>,
    woken: Vec<Tile>,
    edited: Vec<Tile>,
    pub used: Vec<Tile>,
    /// The snapshots' current versions.
    pub versions: [u64; 2],
    pub awake_slices: usize,
    /// The generations that remain of the lease. Leases are even, so blinkers look the same at each end.
    pub lease: usize,
    last_lease: usize,
}

impl Activity {
    #[inline]
    pub fn new(tiles: usize) -> Result<Self> {
        Ok(Self {
            states: zeroed(tiles)?,
            awake: reserved(tiles)?,
            woken: reserved(tiles)?,
            edited: reserved(tiles)?,
            used: reserved(tiles)?,
            versions: [0; 2],
            awake_slices: 0,
            lease: SPARSE_REACH,
            last_lease: SPARSE_REACH,
        })
    }

    /// Becomes a copy of `other`. This must be new, and of the same layout.
    pub fn copy_from(&mut self, layout: &Layout, other: &Self) {
        for &tile in &other.used {
            self.states[layout.index(tile)] = other.states[layout.index(tile)];
        }
        self.awake.extend(&other.awake);
        self.woken.extend(&other.woken);
        self.edited.extend(&other.edited);
        self.used.extend(&other.used);
        (self.versions, self.awake_slices) = (other.versions, other.awake_slices);
        (self.lease, self.last_lease) = (other.lease, other.last_lease);
    }

    #[inline(always)]
    fn touch(&mut self, layout: &Layout, tile: Tile) -> &mut TileState {
        let state = &mut self.states[layout.index(tile)];
        if !state.used {
            // It has been empty so far, which is what the snapshots' planes say already.
            (state.used, state.saved) = (true, self.versions);
            self.used.push(tile);
        }
        state
    }

    #[inline]
    pub fn edit(&mut self, layout: &Layout, tile: Tile, slices: u16) {
        let state = self.touch(layout, tile);
        let first = state.edited == 0;
        state.edited |= slices;
        if first {
            self.edited.push(tile);
        }
    }

    pub fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Wakes the surroundings of the edits, for this lease and for the next: an edited cell does
    /// not follow from the generation before it, so one comparison cannot vouch for it.
    pub fn wake_edits(&mut self, layout: &Layout, wraps: bool) {
        while let Some(tile) = self.edited.pop() {
            let slices = u32::from(core::mem::take(&mut self.states[layout.index(tile)].edited));
            self.spread(layout, wraps, tile, [slices | slices << 1 | slices << 2; 3]);
        }
        self.bridge_seams(layout, wraps);
        self.raise_woken(layout);
        if self.awake_slices == layout.slices * layout.strips && layout.tiles() == 1 {
            // A check would cost as much as several generations of so small a board.
            (self.lease, self.last_lease) = (LONGEST_LEASE, LONGEST_LEASE);
        }
    }

    /// How far the changes of this lease must be assumed to reach.
    pub fn next_reach(&self, layout: &Layout) -> usize {
        let dense = self.awake_slices > layout.slices * layout.strips / 2;
        if dense { LONGEST_REACH } else { SPARSE_REACH }
    }

    /// Starts the next lease, given the changes in the last generation of this one.
    pub fn renew(
        &mut self,
        layout: &Layout,
        wraps: bool,
        changes: impl Iterator<Item = (Tile, Change)>,
    ) {
        self.lease = self.next_reach(layout);
        for (tile, change) in changes {
            self.spread(layout, wraps, tile, change);
        }
        self.bridge_seams(layout, wraps);
        for tile in self.awake.drain(..) {
            self.states[layout.index(tile)].awake = 0;
        }
        self.awake_slices = 0;
        self.raise_woken(layout);

        let all = layout.slices * layout.strips;
        let (negligible, longest) = match layout.suits_weaving() {
            true => (all / 3, LONGEST_WOVEN_LEASE),
            false => (all / 8 + 4, LONGEST_LEASE),
        };
        if self.awake_slices > 0 && all - self.awake_slices <= negligible {
            // So little sleeps that fewer checks, and weaving, save more.
            if self.awake_slices < all {
                layout.for_tiles(layout.whole(), |tile, slices| self.wake(layout, tile, slices));
                self.raise_woken(layout);
            }
            self.lease = longest.min(4 * self.last_lease);
        }
        self.last_lease = self.lease;
        for tile in self.woken.drain(..) {
            self.states[layout.index(tile)].woken = 0;
        }
    }

    /// Makes the woken slices awake too.
    fn raise_woken(&mut self, layout: &Layout) {
        for &tile in &self.woken {
            let state = &mut self.states[layout.index(tile)];
            if state.awake == 0 {
                self.awake.push(tile);
            }
            self.awake_slices += (state.woken & !state.awake).count_ones() as usize;
            state.awake |= state.woken;
        }
    }

    #[inline(always)]
    fn wake(&mut self, layout: &Layout, tile: Tile, slices: u16) {
        let state = self.touch(layout, tile);
        let first = state.woken == 0;
        state.woken |= slices;
        if first {
            self.woken.push(tile);
        }
    }

    #[inline(always)]
    fn spread(&mut self, layout: &Layout, wraps: bool, tile: Tile, change: Change) {
        let [above, _, below] = neighbours(tile.band as usize, layout.bands, wraps);
        let height = layout.band_slices(tile.band as usize);
        let strips = neighbours(tile.strip as usize, layout.strips, wraps);
        for (strip, reached) in strips.into_iter().zip(change) {
            let Some(strip) = strip.filter(|_| reached != 0) else {
                continue;
            };
            let at = |band: usize| Tile { band: band as u32, strip: strip as u32 };
            self.wake(
                layout,
                at(tile.band as usize),
                (reached >> 1) as u16 & u16::MAX >> (TILE_SLICES - height),
            );
            if let Some(band) = above.filter(|_| reached & 1 != 0) {
                self.wake(layout, at(band), 1 << (layout.band_slices(band) - 1));
            }
            if let Some(band) = below.filter(|_| reached >> (height + 1) != 0) {
                self.wake(layout, at(band), 1);
            }
        }
    }

    /// On a torus the last slice or strip may be so thin that a change crosses it within a lease.
    /// Then whatever wakes it wakes both of its neighbours.
    fn bridge_seams(&mut self, layout: &Layout, wraps: bool) {
        if !wraps || self.woken.is_empty() {
            return;
        }
        if layout.last_length() < LONGEST_REACH {
            let last = layout.band_slices(layout.bands - 1) - 1;
            self.spread_from_woken(layout, |tile, slices| {
                let on_seam = tile.band as usize == layout.bands - 1 && slices >> last != 0;
                [0, if on_seam { 0b111 << last } else { 0 }, 0]
            });
        }
        if layout.shape == Shape::Strips && layout.last_width() < LONGEST_REACH {
            self.spread_from_woken(layout, |tile, slices| {
                [if tile.strip as usize == layout.strips - 1 { slices << 1 } else { 0 }; 3]
            });
        }
    }

    fn spread_from_woken(&mut self, layout: &Layout, change: impl Fn(Tile, u32) -> Change) {
        for index in 0..self.woken.len() {
            let tile = self.woken[index];
            let slices = self.states[layout.index(tile)].woken;
            self.spread(layout, true, tile, change(tile, slices.into()));
        }
    }
}
