//! The engine for chaos on an endless plane: tiles that exist only near cells, and mostly sleep.
//!
//! A *step* is four generations. A few rows of a tile are awake for the next if a cell near them is not
//! as it was before this one. So still lifes and blinkers cost nothing, and no time goes on remembering
//! what will never come again. It is for patterns that stay far from the plane's edge.
//!
//! - `tile`: the geometry, and `field`: the tiles that exist
//! - `step`: running what is awake
//! - `patch`: reading cells one by one

mod field;
mod patch;
mod step;
mod tile;

pub use tile::{HALO, Patch};

use super::snapshot::Slots;
use super::{At, BlockVisitor, Engine, Evidence, PLANE, Snapshot};
use crate::cells::Region;
use crate::cells::block::{self, BlockBuffer, Corner, Layer, SIDE, layers, region_of};
use crate::error::Result;
use crate::plan::Plan;
use crate::rule::{Options, Rule};
use crate::sys::memory::collect;
use crate::sys::pace::{Pace, Spend};
use crate::sys::simd::{Cpu, vectorize};
use core::ops::Range;
pub use field::Field;
use field::MISSING;
use step::Stream;
use tile::{OWN_COLUMNS, ROWS, corners_meeting};

/// In word steps: a step of one quad under B3/S23.
pub const QUAD_COST: u64 = 16;

pub struct Sparse {
    cpu: Cpu,
    /// The rule against its background, from an even generation and from an odd one.
    rules: [Rule; 2],
    alternates: bool,
    pub field: Field,
    stream: Stream,
    snapshots: Slots<Field>,
}

impl Sparse {
    /// An empty plane. A B0 rule is run against its background.
    pub fn new(cpu: Cpu, rule: &Rule) -> Result<Self> {
        let (field, stream) = (Field::new(layers(rule.states()))?, Stream::new()?);
        let mut new = Self {
            cpu,
            rules: [*rule; 2],
            alternates: false,
            field,
            stream,
            snapshots: Slots::new(),
        };
        new.set_options(&Options { rule: *rule, ..Options::DEFAULT }).map(|()| new)
    }

    fn at(&self, at: At) -> &Field {
        at.map_or(&self.field, |snapshot| self.snapshots.get(snapshot))
    }

    /// That of the tiles at some `indices` of a `field`.
    pub fn population_of(&self, field: &Field, indices: impl Iterator<Item = u32>) -> u64 {
        let mut all = 0;
        vectorize!(self.cpu, |_zero| for index in indices {
            all += u64::from(field.population(index));
        });
        all
    }

    /// That of the window of a `patch`, which is no larger than a sector.
    pub fn window_population(&self, patch: Patch) -> u32 {
        vectorize!(self.cpu, |_zero| self.field.window_population(patch))
    }

    /// Takes steps of so many `generations`, from this one, for as long as `goes_on` says after each. It
    /// is told how many quads that took.
    #[inline(always)]
    fn steps(
        &mut self,
        from: u64,
        generations: usize,
        mut goes_on: impl FnMut(&Field, usize) -> bool,
    ) -> Result {
        let Self { cpu, rules, field, stream, alternates, .. } = self;
        let rules = &[&rules[from as usize % 2], &rules[!from as usize % 2]]
            [..1 + usize::from(*alternates)];
        vectorize!(*cpu, |zero| {
            while !field.awake.is_empty() {
                let quads = stream.step((*cpu, zero), field, rules, generations)?;
                if !goes_on(field, quads) {
                    break;
                }
            }
            Ok(())
        })
    }
}

impl Engine for Sparse {
    fn read(&self, at: At, corner: Corner, _: Range<usize>, block: &mut [Layer]) {
        let field = self.at(at);
        block.fill([0; SIDE]);
        for tile in corners_meeting(region_of(corner)) {
            let (in_block, in_tile) = shared_rows(corner, 0..SIDE, tile);
            for (layer, words) in block.iter_mut().enumerate() {
                let quads = field.layer(field.find(tile), layer);
                for (word, &row) in
                    words[in_block.clone()].iter_mut().zip(&quads.as_flattened()[in_tile..])
                {
                    *word |= shifted(row.into(), tile.1 - HALO as i64 - corner.1);
                }
            }
        }
    }

    fn for_blocks(&self, at: At, region: Region, visit: BlockVisitor) -> Result {
        let (field, mut buffer) = (self.at(at), BlockBuffer::new());
        let sectors = field.indices().flat_map(|index| field.sectors(index));
        let mut corners = collect(sectors.flat_map(|sector| block::corners(field.area(sector))))?;
        corners.retain(|&corner| region_of(corner).meets(region));
        corners.sort_unstable();
        corners.dedup();
        let block = buffer.block(field.layers);
        corners.into_iter().try_for_each(|corner| {
            self.read(at, corner, 0..SIDE, block);
            if block.iter().all(|layer| *layer == [0; SIDE]) {
                Ok(())
            } else {
                visit(corner, block)
            }
        })
    }

    fn population(&self, at: At) -> Result<u128> {
        Ok(self.population_of(self.at(at), self.at(at).indices()).into())
    }

    fn extent(&self, at: At) -> Result<Region> {
        let mut all = Region::default();
        self.for_blocks(at, PLANE, &mut |corner, block| {
            all = all.union(block::extent(block).moved(corner));
            Ok(())
        })?;
        Ok(all)
    }

    fn write(&mut self, corner: Corner, rows: Range<usize>, block: &[Layer]) -> Result<bool> {
        let region =
            Region::new(corner.0 + rows.start as i64, corner.1, rows.len() as i64, SIDE as i64);
        let (field, mut has_changed) = (&mut self.field, false);
        for tile in corners_meeting(region) {
            let own =
                |word: u64| shifted(word, corner.1 - tile.1 + HALO as i64) as u32 & OWN_COLUMNS;
            let (in_block, in_tile) = shared_rows(corner, rows.clone(), tile);
            let index = match field.find(tile) {
                MISSING
                    if block
                        .iter()
                        .flat_map(|words| &words[in_block.clone()])
                        .all(|&word| own(word) == 0) =>
                {
                    continue;
                }
                MISSING => field.add(tile)?,
                index => index,
            };
            let mut changed = [0; 3];
            for (layer, words) in block.iter().enumerate().take(field.layers) {
                let quads = field.layer_mut(index, layer);
                for (&word, at) in words[in_block.clone()].iter().zip(in_tile..) {
                    let row = &mut quads.as_flattened_mut()[at];
                    let change = own(word) ^ *row & own(u64::MAX);
                    *row ^= change;
                    for (changed, columns) in
                        changed.iter_mut().zip([change, change << 24, change >> 24])
                    {
                        *changed |= u32::from(columns != 0) << (at / HALO);
                    }
                }
            }
            field.wake_around(index, changed)?;
            has_changed |= changed[0] != 0;
        }
        Ok(has_changed)
    }

    fn clear(&mut self) {
        self.field.clear();
    }

    fn load(&mut self, other: &dyn Engine, at: At, spend: Spend) -> Result {
        self.clear();
        super::write_all(self, other, at, spend)
    }

    fn set_options(&mut self, options: &Options) -> Result {
        self.rules = [0, 1].map(|generation| options.rule.against_background(generation));
        self.alternates = !self.rules[0].acts_like(&self.rules[1]);
        self.field.wake_all();
        Ok(())
    }

    /// It stops after any step that brings a sector into use, and when all has fallen asleep.
    fn advance(&mut self, from: u64, most: u64, plan: &mut Plan, pace: &mut Pace) -> Result<u64> {
        const STEP: u64 = HALO as u64;
        self.field.new_sectors.clear();
        self.field.causes.clear();
        if most >= STEP && self.field.awake.is_empty() {
            return Ok(most - most % STEP);
        }
        // Sleep says nothing of the generations within a step.
        let (each, mut done) = (most.min(STEP), 0);
        if each < STEP {
            self.field.wake_all();
        }
        self.steps(from, each as usize, |field, quads| {
            pace.spend(quads as u64 * QUAD_COST * plan.weight);
            done += each;
            most - done >= STEP && field.new_sectors.is_empty() && !pace.is_due()
        })?;
        if each < STEP {
            self.field.wake_all();
        }
        Ok(done.max(each))
    }

    fn can_fail(&self) -> bool {
        true
    }

    fn evidence(&self, _: bool) -> Evidence {
        Evidence::None
    }

    /// It copies every tile.
    fn snapshot(&mut self) -> Result<Snapshot> {
        let (snapshot, slot) = self.snapshots.take(|| Field::new(self.field.layers))?;
        slot.copy_from(&self.field).map(|()| snapshot)
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.field.copy_from(self.snapshots.get(snapshot)).expect("it has held these tiles before");
    }

    fn matches(&self, snapshot: &Snapshot) -> Result<bool> {
        let is_in = |a: &Field, b: &Field| {
            a.indices().all(|index| {
                let other = b.find(a.tiles[index as usize].corner);
                (0..a.layers).all(|layer| a.layer(index, layer) == b.layer(other, layer))
            })
        };
        let (now, then) = (&self.field, self.snapshots.get(snapshot));
        Ok(is_in(now, then) && is_in(then, now))
    }
}

/// Those of some `rows` of the block at `corner` that are in a `tile`, and where they start in that.
fn shared_rows(corner: Corner, rows: Range<usize>, tile: Corner) -> (Range<usize>, usize) {
    let top = tile.0 - corner.0;
    let (start, end) = (top.max(rows.start as i64), (top + ROWS).min(rows.end as i64));
    (start as usize..end as usize, (start - top) as usize)
}

/// A row of cells, moved so many `columns` to the right.
fn shifted(word: u64, columns: i64) -> u64 {
    word.unbounded_shl(columns.max(0) as u32).unbounded_shr((-columns).max(0) as u32)
}
