//! Taking escaped spaceships off the tiles, where they would never sleep.
//!
//! A *parked* ship is known by its orbit, place and time. That is exact for as long as nothing comes
//! near it, and cells live only in the sectors that are in use. So one condition is kept: from now on,
//! no parked ship is ever near such a sector or another parked ship. A ship is parked only if that holds
//! once its own sectors are gone. It is put back as soon as a new sector, still empty, would break it.

use super::slots::{BATCH, TileLists, slot_of};
use crate::cells::block::{self, BlockBuffer, SIDE, bits_of_state};
use crate::cells::{Region, set_bits};
use crate::engine::Engine;
use crate::engine::sparse::{Field, HALO, Patch, Sparse};
use crate::error::Result;
use crate::objects::{LiveCell, NEAR, Orbits, Part, Track, moved};
use crate::sys::memory::{extend, push};

#[derive(Clone, Copy)]
struct Ship {
    /// When it was parked, which is time 0 of its part and its track.
    generation: u64,
    part: Part,
    track: Track,
}

#[derive(Default)]
pub struct Parking {
    /// Those of each soup of a batch.
    ships: [Vec<Ship>; BATCH],
    /// Bit `k` is set if a ship of `k` cells is known. No other window's cells are looked up.
    sizes: u64,
    cells: Vec<LiveCell>,
    sectors: Vec<Patch>,
}

impl Ship {
    /// Whether it is near a `track`, with the same time 0, at any generation from `now` on.
    #[inline]
    fn nears(&self, track: &Track, now: u64) -> bool {
        !self.track.when_near(track, &((now - self.generation).into()..i128::MAX)).is_empty()
    }

    /// Its cells at generation `now`, and where they lie.
    fn at(self, orbits: &Orbits, now: u64) -> (impl ExactSizeIterator<Item = LiveCell>, Region) {
        let (phase, offset) = self.part.seen_from([0, 0], orbits, (now - self.generation).into());
        (moved(&phase.cells, offset), phase.extent.moved(offset))
    }
}

impl Parking {
    /// Forgets the ships that are parked.
    pub fn clear(&mut self) {
        self.ships.iter_mut().for_each(Vec::clear);
    }

    /// Looks out, from now on, for the ships among some `parts`.
    pub fn learn(&mut self, orbits: &Orbits, parts: &[Part]) {
        for &ship in parts.iter().filter(|&&part| !orbits[part].velocity.is_zero()) {
            self.sizes |= 1u64.unbounded_shl(orbits[ship].phases[0].cells.len() as u32);
        }
    }

    /// That of the ships of the soup in a `slot`.
    pub fn population(&self, slot: usize, orbits: &Orbits, now: u64) -> u64 {
        self.ships[slot].iter().map(|ship| ship.at(orbits, now).0.len() as u64).sum()
    }

    pub fn add_cells(
        &self,
        slot: usize,
        cells: &mut Vec<LiveCell>,
        orbits: &Orbits,
        now: u64,
    ) -> Result {
        self.ships[slot].iter().try_for_each(|ship| extend(cells, ship.at(orbits, now).0))
    }

    /// Must follow each advance of the `tiles`. A ship that flies away keeps reaching new sectors, so
    /// that is where they are looked for.
    pub fn update(
        &mut self,
        tiles: &mut Sparse,
        lists: &mut TileLists,
        orbits: &mut Orbits,
        now: u64,
    ) -> Result {
        while let Some(cause) = tiles.field.causes.pop() {
            if self.sizes.unbounded_shr(tiles.window_population(cause)) & 1 == 0 {
                continue;
            }
            self.cells.clear();
            tiles.field.for_cells_in_window(cause, |cell| push(&mut self.cells, cell))?;
            if let Some(part) = orbits.look_up(&self.cells, now)?
                && !orbits[part].velocity.is_zero()
            {
                let ship = Ship { generation: now, part, track: Track::of(orbits, part) };
                self.try_to_park(ship, tiles, lists)?;
            }
        }
        while let Some(sector) = tiles.field.new_sectors.pop() {
            let track = window(&tiles.field, sector);
            let ships = &mut self.ships[slot_of(tiles.field.area(sector).column)];
            while let Some(at) = ships.iter().position(|ship| ship.nears(&track, now)) {
                put_back(ships.swap_remove(at), tiles, orbits, now)?;
            }
        }
        Ok(())
    }

    /// Parks a `ship`, whose cells have just been listed, if it can be.
    fn try_to_park(&mut self, ship: Ship, tiles: &mut Sparse, lists: &mut TileLists) -> Result {
        let (now, slot) = (ship.generation, slot_of(ship.part.place.1));
        let nears_ship =
            |other: &Ship| ship.nears(&other.track.after((now - other.generation) as i64), now);
        if self.ships[slot].iter().any(nears_ship) {
            return Ok(());
        }
        self.sectors.clear();
        let field = &tiles.field;
        for &index in lists.of(field, slot)? {
            for sector in
                field.sectors(index).filter(|&sector| ship.nears(&window(field, sector), now))
            {
                let area = field.area(sector).grown(HALO as i64);
                let own = self
                    .cells
                    .iter()
                    .filter(|cell| area.contains(Region::new(cell.0, cell.1, 1, 1)));
                if tiles.window_population(sector) as usize != own.count() {
                    return Ok(());
                }
                push(&mut self.sectors, sector)?;
            }
        }
        tiles.field.remove(&self.sectors);
        push(&mut self.ships[slot], ship)
    }
}

/// A cell is near this just if it is in the window of a `sector`.
fn window(field: &Field, sector: Patch) -> Track {
    Track::still(field.area(sector).grown(HALO as i64 - NEAR))
}

fn put_back(ship: Ship, tiles: &mut Sparse, orbits: &Orbits, now: u64) -> Result {
    let mut buffer = BlockBuffer::new();
    for corner in block::corners(ship.at(orbits, now).1) {
        let block = buffer.block(block::layers(orbits.stepper.rule.states()));
        tiles.read(None, corner, 0..SIDE, block);
        let cells = ship.at(orbits, now).0;
        for (row, column, state) in cells.filter(|cell| block::corner_of(cell.0, cell.1) == corner)
        {
            for layer in set_bits(bits_of_state(state).into()) {
                block[layer][(row - corner.0) as usize] |= 1 << (column - corner.1);
            }
        }
        tiles.write(corner, 0..SIDE, block)?;
    }
    Ok(())
}

/// Ships fly at random among patches of chaos, which may send others after them.
#[cfg(test)]
#[test]
fn parking_changes_no_cell() {
    use crate::objects::{Classifier, Verdict, sort};
    use crate::sys::{pace::Pace, simd::Cpu};
    use crate::{Grid, Orientation, Rule, Stamp};

    let listed = |grid: &Grid| {
        let mut cells = Vec::new();
        grid.for_live_cells(|row, column, state| cells.push((row, column, state))).map(|()| cells)
    };
    let (mut classifier, mut parking) = (Classifier::new(&Rule::LIFE).unwrap(), Parking::default());
    let (rng, mut parked, mut put_back) = (&mut fastrand::Rng::with_seed(1), 0, 0);
    for _ in 0..150 {
        let mut grid = Grid::parse("!").unwrap();
        for name in ["glider", "glider", "glider", "LWSS", "LWSS", "HWSS", "b2o$2o$bo!"] {
            let (mut pattern, mut alone) = (Grid::parse(name).unwrap(), Grid::parse("!").unwrap());
            let (row, column) = (rng.i64(-90..90), rng.i64(-90..90));
            let orientation = Orientation::new(rng.u8(..4), rng.bool());
            pattern.run(rng.u64(..4)).unwrap();
            for grid in [&mut grid, &mut alone] {
                grid.stamp(row, column, &pattern, orientation, Stamp::Or).unwrap();
            }
            let verdict = classifier.survey(&listed(&alone).unwrap(), 0, 4, &mut |_| Ok(()));
            if let Ok(Verdict::Settled(survey)) = verdict {
                parking.learn(&classifier.orbits, &survey.parts);
            }
        }
        let (mut tiles, mut now) = (Sparse::new(Cpu::detect(), &Rule::LIFE).unwrap(), 0);
        tiles.load(&*grid.engine, None, &mut |_| Ok(())).unwrap();
        parking.clear();
        let mut lists = TileLists::default();
        while now < 1600 {
            now += tiles.advance(now, 1600 - now, &mut grid.plan, &mut Pace::new(false)).unwrap();
            let before = parking.ships[0].len();
            parking.update(&mut tiles, &mut lists, &mut classifier.orbits, now).unwrap();
            parked += parking.ships[0].len().saturating_sub(before);
            put_back += before.saturating_sub(parking.ships[0].len());
        }
        let mut cells = Vec::new();
        for index in tiles.field.indices() {
            tiles.field.for_cells(index, |cell| push(&mut cells, cell)).unwrap();
        }
        parking.add_cells(0, &mut cells, &classifier.orbits, now).unwrap();
        sort(&mut cells);
        assert_eq!(grid.run(now).and_then(|()| listed(&grid)), Ok(cells));
    }
    assert!(parked > 500 && put_back > 20, "{parked} were parked, and {put_back} put back");
}
