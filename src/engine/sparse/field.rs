//! The tiles that exist, their cells, and which parts of them are awake or in use.

use super::tile::{OFFSETS, Patch, QUADS, Quad, Quads, Side, SparseTile};
use crate::cells::block::Corner;
use crate::error::{Error, Result, require};
use crate::sys::memory::{Map, Usage, Zeroed, collect, insert, push, reserve, reserved};
use core::ops::Range;

/// The index of a tile that is always empty, and stands for each that does not exist.
pub const MISSING: u32 = 0;
/// That of one whose cells are written and never read.
pub const DISCARD: u32 = 1;
const FIRST: u32 = 2;

pub struct Field {
    pub layers: usize,
    pub tiles: Vec<SparseTile>,
    /// For each tile, how the indices of those to its west and east differ from its own: their
    /// exclusive or, times 64. Gathering cells needs just that, and is quicker for having it ready.
    pub beside: Vec<[u32; 2]>,
    /// Layer by layer, and within that tile by tile. Each layer has room for more.
    pub cells: Zeroed<Quad>,
    room: usize,
    /// The tiles that have a quad awake.
    pub awake: Vec<u32>,
    /// The sectors that have come into use since the last advance began.
    pub new_sectors: Vec<Patch>,
    /// Where the changes were that reached those.
    pub causes: Vec<Patch>,
    by_corner: Map<Corner, u32>,
}

impl Field {
    pub fn new(layers: usize) -> Result<Self> {
        Ok(Self {
            layers,
            tiles: collect([SparseTile::default(); FIRST as usize])?,
            beside: collect([[0; 2]; FIRST as usize])?,
            cells: Zeroed::new((FIRST * QUADS) as usize * layers, Usage::Growing)?,
            room: (FIRST * QUADS) as usize,
            awake: reserved(FIRST as usize)?,
            new_sectors: Vec::new(),
            causes: Vec::new(),
            by_corner: Map::default(),
        })
    }

    /// Keeps its memory.
    pub fn clear(&mut self) {
        self.tiles.truncate(FIRST as usize);
        self.beside.truncate(FIRST as usize);
        self.awake.clear();
        self.new_sectors.clear();
        self.causes.clear();
        self.by_corner.clear();
    }

    pub fn indices(&self) -> Range<u32> {
        FIRST..self.tiles.len() as u32
    }

    /// Those of a tile that are in use.
    #[inline]
    pub fn sectors(&self, index: u32) -> impl Iterator<Item = Patch> + use<> {
        Patch::sectors(index, self.tiles[index as usize].used)
    }

    /// The first column of each tile that is awake, and how many of its quads are.
    pub fn awake_quads(&self) -> impl Iterator<Item = (i64, u32)> {
        let tiles = self.awake.iter().map(|&index| &self.tiles[index as usize]);
        tiles.map(|tile| (tile.corner.1, tile.awake.count_ones()))
    }

    /// The index of the tile at a `corner`, which may be [`MISSING`].
    #[inline]
    pub fn find(&self, corner: Corner) -> u32 {
        self.by_corner.get(&corner).copied().unwrap_or(MISSING)
    }

    /// The quads that one layer has room for.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.room
    }

    /// One `layer` of the tile at `index`.
    #[inline]
    pub fn layer(&self, index: u32, layer: usize) -> &[Quad; QUADS as usize] {
        &self.cells[layer * self.room..].as_chunks().0[index as usize]
    }

    #[inline]
    pub fn layer_mut(&mut self, index: u32, layer: usize) -> &mut [Quad; QUADS as usize] {
        &mut self.cells[layer * self.room..].as_chunks_mut().0[index as usize]
    }

    /// Adds an empty tile where there is none, and returns its index.
    pub fn add(&mut self, corner: Corner) -> Result<u32> {
        let index = self.tiles.len() as u32;
        self.make_room(self.tiles.len() + 1)?;
        insert(&mut self.by_corner, corner, index)?;
        let neighbours =
            OFFSETS.map(|(down, right)| self.find((corner.0 + down, corner.1 + right)));
        for (side, &neighbour) in neighbours.iter().enumerate().filter(|one| *one.1 != MISSING) {
            self.tiles[neighbour as usize].neighbours[side ^ 2] = index;
        }
        self.tiles.push(SparseTile { corner, neighbours, used: 0, awake: 0 });
        self.beside.push([0; 2]);
        for index in [index, neighbours[Side::West as usize], neighbours[Side::East as usize]] {
            let [_, east, _, west] = self.tiles[index as usize].neighbours;
            self.beside[index as usize] = [west, east].map(|other| (index ^ other) * 2 * QUADS);
        }
        (0..self.layers).for_each(|layer| self.layer_mut(index, layer).fill(Quad::default()));
        Ok(index)
    }

    /// The list of awake tiles gets room for them all, so adding to that cannot fail.
    fn make_room(&mut self, tiles: usize) -> Result {
        let (used, awake, quads) = (self.tiles.len(), self.awake.len(), tiles * QUADS as usize);
        // A stream counts twice the quads in 32 bits.
        require(quads <= i32::MAX as usize, Error::NoMemory)?;
        if quads > self.room {
            let mut cells = Zeroed::new(2 * quads * self.layers, Usage::Growing)?;
            for (new, old) in cells.chunks_mut(2 * quads).zip(self.cells.chunks(self.room)) {
                new[..self.room].copy_from_slice(old);
            }
            (self.cells, self.room) = (cells, 2 * quads);
        }
        reserve(&mut self.tiles, tiles.saturating_sub(used))?;
        reserve(&mut self.beside, tiles.saturating_sub(used))?;
        reserve(&mut self.awake, tiles.saturating_sub(awake))
    }

    /// The neighbour on one `side`, which is added if it is missing.
    fn neighbour(&mut self, index: u32, side: Side) -> Result<u32> {
        let (SparseTile { corner, neighbours, .. }, side) =
            (self.tiles[index as usize], side as usize);
        match neighbours[side] {
            MISSING => self.add((corner.0 + OFFSETS[side].0, corner.1 + OFFSETS[side].1)),
            neighbour => Ok(neighbour),
        }
    }

    /// Wakes each quad whose window has changed. Some quads of the tile at `index` have changed:
    /// anywhere, in their first four columns, and in their last four.
    #[inline(always)]
    pub fn wake_around(&mut self, index: u32, [any, west, east]: [Quads; 3]) -> Result {
        let [_, to_east, _, to_west] = self.tiles[index as usize].neighbours;
        let targets = [(index, widened(any)), (to_west, widened(west)), (to_east, widened(east))];
        // The changes that reach another tile above or below, or a sector that is not in use.
        let unusual = |at: usize, changed: Quads| {
            changed & (1 | 1 << (QUADS - 1))
                | targets[at].1 & !self.tiles[targets[at].0 as usize].used
        };
        let unusual = [unusual(0, any), unusual(1, west), unusual(2, east)];
        if unusual[0] | unusual[1] | unusual[2] == 0 {
            self.wake(targets);
            return Ok(());
        }
        let sides = [(None, any), (Some(Side::West), west), (Some(Side::East), east)];
        for (at, (side, changed)) in sides.into_iter().enumerate() {
            if unusual[at] == 0 {
                self.wake([targets[at]])
            } else {
                self.spread(index, side, changed)?
            }
        }
        Ok(())
    }

    /// Wakes the `changed` quads, and those above and below them, in a tile or on one `side` of it. That
    /// may reach a further tile, or a sector that is not in use.
    #[cold]
    fn spread(&mut self, index: u32, side: Option<Side>, changed: Quads) -> Result {
        let target = side.map_or(Ok(index), |side| self.neighbour(index, side))?;
        let mut causes = changed & widened(self.wake_anew(target, widened(changed))?);
        for (side, end) in [(Side::North, 1), (Side::South, 1 << (QUADS - 1))] {
            if changed & end != 0 {
                let beyond = self.neighbour(target, side)?;
                causes |= if self.wake_anew(beyond, end.reverse_bits())? == 0 { 0 } else { end };
            }
        }
        let Some(cause) = causes.lowest_one() else { return Ok(()) };
        push(&mut self.causes, Patch::new(index, cause.saturating_sub(1)..QUADS.min(cause + 2)))
    }

    /// Wakes some `quads`, and returns those of them that were not in use.
    fn wake_anew(&mut self, index: u32, quads: Quads) -> Result<Quads> {
        let unused = quads & !self.tiles[index as usize].used;
        for sector in Patch::sectors(index, unused) {
            push(&mut self.new_sectors, sector)?;
            self.tiles[index as usize].used |= sector.mask();
        }
        self.wake([(index, quads)]);
        Ok(unused)
    }

    /// Wakes some quads of each of some tiles.
    #[inline(always)]
    fn wake<const N: usize>(&mut self, targets: [(u32, Quads); N]) {
        let (listed, mut woken) = (self.awake.len(), 0);
        let (tiles, spare) = (&mut self.tiles[..], self.awake.spare_capacity_mut());
        for (index, quads) in targets {
            // Which tiles wake is too irregular to branch on.
            let awake = &mut tiles[index as usize].awake;
            spare[woken].write(index);
            woken += usize::from((*awake == 0) & (quads != 0));
            *awake |= quads;
        }
        // SAFETY: so many spare items have been written.
        unsafe { self.awake.set_len(listed + woken) };
    }

    pub fn wake_all(&mut self) {
        self.indices().for_each(|index| self.wake([(index, self.tiles[index as usize].used)]));
    }

    /// Kills the cells of some `sectors`, and takes them out of use. No other's window may have any of
    /// those cells, and their own windows must have no others.
    pub fn remove(&mut self, sectors: &[Patch]) {
        for sector in sectors {
            let quads = sector.quads.start as usize..sector.quads.end as usize;
            for layer in 0..self.layers {
                self.layer_mut(sector.tile, layer)[quads.clone()].fill(Quad::default());
            }
            let tile = &mut self.tiles[sector.tile as usize];
            (tile.used, tile.awake) = (tile.used & !sector.mask(), tile.awake & !sector.mask());
        }
        self.awake.retain(|&index| self.tiles[index as usize].awake != 0);
        self.new_sectors.retain(|new| self.tiles[new.tile as usize].used & new.mask() != 0);
    }

    /// Becomes a copy of `other`. That cannot fail if it has ever had as many tiles.
    pub fn copy_from(&mut self, other: &Self) -> Result {
        self.clear();
        self.make_room(other.tiles.len())?;
        self.by_corner.try_reserve(other.by_corner.len()).map_err(|_| Error::NoMemory)?;
        for layer in 0..self.layers {
            other
                .indices()
                .for_each(|index| *self.layer_mut(index, layer) = *other.layer(index, layer));
        }
        self.tiles.extend(&other.tiles[FIRST as usize..]);
        self.beside.extend(&other.beside[FIRST as usize..]);
        self.awake.extend(&other.awake);
        self.by_corner.extend(&other.by_corner);
        Ok(())
    }
}

/// Some `quads`, and those above and below them in their tile.
#[inline(always)]
pub fn widened(quads: Quads) -> Quads {
    quads | quads << 1 | quads >> 1
}
