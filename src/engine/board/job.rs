//! One generation of a tile's awake slices.

use super::buffers::Shared;
use super::layout::{Layout, TILE_ROWS, TILE_SLICES, Tile, neighbours};
use crate::cells::block::MOST_LAYERS;
use crate::cells::{low_bits, set_bits};
use crate::kernel::slices::{self, ROWS, Run, Slice};
use crate::rule::Rule;
use crate::rule::stencil::{Stencil, decay::decay, is_tiny, with_stencil};
use crate::sys::memory;
use crate::sys::simd::{Aligned, Cpu, Words};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use fearless_simd::SimdMask;

/// A tile's awake slices, with the places of its neighbours worked out once for a whole lease.
///
/// Each array has a word of the tile to the west, of this one and of the tile to the east. What lies
/// beyond a dead edge is at 0, among the buffer's zeroes.
pub struct Job {
    pub tile: Tile,
    pub awake: u16,
    shape: Shape,
    start: [usize; 3],
    /// The rows just above and below the tiles.
    above: [usize; 3],
    below: [usize; 3],
    /// The fields of a [`Change`].
    change: [AtomicU32; 4],
}

/// The size of a tile.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    slices: u8,
    rows_of_last: u8,
    /// The columns of the tile to the west, and of this one.
    widths: [u8; 2],
}

impl Shape {
    /// That of all tiles but those at the board's last row and column.
    const WHOLE: Self =
        Self { slices: TILE_SLICES as u8, rows_of_last: ROWS as u8, widths: [64; 2] };
}

/// Where a tile differs from two generations before.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub slices: u16,
    /// The slices that the difference can reach, in the tile to the west, in this one and to the
    /// east. Bit `k + 1` is level with slice `k`, which leaves a bit for beyond each end.
    pub reached: [u32; 3],
}

impl Job {
    #[inline]
    pub fn new(layout: &Layout, wraps: bool, tile: Tile, awake: u16) -> Self {
        let columns = neighbours(tile.column as usize, layout.columns, wraps);
        let abreast = |band: usize, word: usize| {
            let (start, places) = layout.band(band);
            columns.map(|column| column.map_or(0, |column| start + column * places.word + word))
        };
        let band = tile.band as usize;
        let [above, _, below] = neighbours(band, layout.bands, wraps);
        let above = above.filter(|_| awake & 1 != 0);
        let below = below.filter(|_| awake >> (layout.band_slices(band) - 1) != 0);
        let last_row = |band| abreast(band, layout.word_of_row(layout.band_rows(band) - 1));
        let is_last = [tile.column == 0 && wraps, tile.column as usize == layout.columns - 1];
        let shape = Shape {
            slices: layout.band_slices(band) as u8,
            rows_of_last: if band == layout.bands - 1 { layout.last_height() } else { ROWS } as u8,
            widths: is_last.map(|is_last| if is_last { layout.last_width() as u8 } else { 64 }),
        };
        Self {
            tile,
            awake,
            shape,
            start: abreast(band, 0),
            above: above.map_or([0; 3], last_row),
            below: below.map_or([0; 3], |band| abreast(band, 0)),
            change: Default::default(),
        }
    }

    /// What the last generation with a `reach` found.
    #[inline]
    pub fn change(&self) -> Change {
        let [west, own, east, slices] = self.change.each_ref().map(|field| field.load(Relaxed));
        Change { slices: slices as u16, reached: [west, own, east] }
    }
}

/// One generation of a board, from one buffer to the other.
#[derive(Clone, Copy)]
pub struct Generation<'a> {
    pub cpu: Cpu,
    pub layout: &'a Layout,
    pub rule: &'a Rule,
    pub wraps: bool,
    pub from: Shared<'a>,
    pub to: Shared<'a>,
    /// If changes are to be reported, how many cells they may yet travel.
    pub reach: Option<usize>,
}

impl Generation<'_> {
    /// # Safety
    /// The jobs and buffers must be of this layout. Nobody else may use the jobs' tiles in `to`, nor
    /// write them or their neighbours in `from`.
    pub unsafe fn step(self, jobs: &[Job]) {
        // A generation that is compared with the words that it replaces is first written here.
        let mut spare = Aligned([MaybeUninit::uninit(); MOST_LAYERS * TILE_ROWS]);
        let spare = match self.reach {
            Some(_) => memory::zero(&mut spare.0[..self.layout.layers * self.layout.zeroes]),
            None => &mut [],
        };
        with_stencil!(self.cpu, self.rule, |zero, stencil| {
            // A copy, which the compiler can see that no store changes.
            let this = Generation { layout: &{ *self.layout }, ..self };
            for job in jobs {
                // The same call twice, but constants save a mask and much arithmetic, and make
                // the shifts cheaper.
                // SAFETY: the caller's promise.
                unsafe {
                    match job.shape {
                        Shape::WHOLE if is_tiny(zero, stencil) => {
                            this.step_tile(zero, stencil, job, Shape::WHOLE, spare)
                        }
                        shape => this.step_tile(zero, stencil, job, shape, spare),
                    }
                }
            }
        });
    }

    #[inline(always)]
    unsafe fn step_tile<V: Words>(
        &self,
        zero: V,
        stencil: &impl Stencil<V>,
        job: &Job,
        shape: Shape,
        spare: &mut [u64],
    ) {
        let (layout, widths) = (self.layout, shape.widths.map(u32::from));
        let (height, rows_of_last) = (usize::from(shape.slices), usize::from(shape.rows_of_last));
        let words = layout.layers * height * ROWS;
        let (mut tiles, mut above, mut below) = ([&[][..]; 3], [&0; 3], [&[0; ROWS]; 3]);
        // SAFETY: these are the job's tile and its neighbours, which `step`'s caller vouches for.
        let (own, tile) = unsafe {
            for side in 0..3 {
                tiles[side] = self.from.read(job.start[side], height * ROWS).as_chunks().0;
                above[side] = &self.from.read(job.above[side], 1)[0];
                below[side] = &self.from.read(job.below[side], ROWS).as_chunks().0[0];
            }
            (self.from.read(job.start[1], words), self.to.write(job.start[1], words))
        };
        let next = if self.reach.is_some() { &mut spare[..words] } else { &mut *tile };

        let mut awake = u32::from(job.awake);
        while awake != 0 {
            let first = awake.trailing_zeros() as usize;
            let mut end = first + (awake >> first).trailing_ones() as usize;
            let mut is_short = end == height && rows_of_last < ROWS;
            // The short slice of a torus needs a halo inside it, so it is a run of its own, on copies.
            if is_short && self.wraps && first < end - 1 {
                (end, is_short) = (end - 1, false);
            }
            awake &= u32::MAX << end;
            let (mut run, mut copies): (_, [Slice; 3]);
            run = Run { slices: tiles, above, below };
            for side in 0..3 {
                let slices: &[Slice] = tiles[side];
                run.slices[side] = &slices[first..end];
                run.above[side] =
                    if first > 0 { &slices[first - 1][ROWS - 1] } else { above[side] };
                run.below[side] = if end < height { &slices[end] } else { below[side] };
            }
            if is_short && self.wraps {
                copies = run.slices.map(|slices| slices[0]);
                for (copy, halo) in copies.iter_mut().zip(below) {
                    copy[layout.word_of_row(rows_of_last)] = halo[0];
                }
                run.slices = copies.each_ref().map(core::slice::from_ref);
            }
            let next = &mut next.as_chunks_mut().0[first..end];
            slices::step(zero, stencil, &run, widths, next);
            if is_short {
                let last = &mut next[end - first - 1];
                (rows_of_last..ROWS).for_each(|row| last[layout.word_of_row(row)] = 0);
            }
        }

        if layout.layers > 1 {
            let (first, last) = (job.awake.trailing_zeros() as usize, job.awake.ilog2() as usize);
            decay(self.cpu, self.rule.states(), own, next, first * ROWS..(last + 1) * ROWS);
        }
        if let Some(reach) = self.reach {
            let near = Near { reach, width: widths[1] as usize, height, rows_of_last };
            let Change { slices, reached: [west, own, east] } =
                near.replace(zero, job.awake, spare.as_chunks().0, tile.as_chunks_mut().0);
            for (field, value) in job.change.iter().zip([west, own, east, slices.into()]) {
                field.store(value, Relaxed);
            }
        }
    }
}

/// What decides which slices a change is near to: the tile's shape, and how far it may travel.
struct Near {
    reach: usize,
    width: usize,
    /// In slices.
    height: usize,
    rows_of_last: usize,
}

impl Near {
    /// Copies the `awake` slices of each layer from `new` to `tile`, and reports what that changed.
    #[inline(always)]
    fn replace<V: Words>(&self, zero: V, awake: u16, new: &[Slice], tile: &mut [Slice]) -> Change {
        let sides = [low_bits(self.reach), u64::MAX, !(low_bits(self.width) >> self.reach)];
        // Each lane covers as many consecutive rows as a slice has vectors.
        let lanes_near_end = self.reach.div_ceil(ROWS / V::LEN);
        let mut change = Change::default();
        for slice in set_bits(awake.into()) {
            let (mut changed, mut at) = (zero, slice);
            while at < tile.len() {
                for (new, old) in
                    new[at].chunks_exact(V::LEN).zip(tile[at].chunks_exact_mut(V::LEN))
                {
                    let new = V::from_slice(zero.token(), new);
                    changed |= new ^ V::from_slice(zero.token(), old);
                    new.store_slice(old);
                }
                at += self.height;
            }
            let is_short = slice == self.height - 1 && self.rows_of_last < ROWS;
            for (reached, columns) in change.reached.iter_mut().zip(sides) {
                let lanes = (changed & columns).simd_ne(0).to_bitmask();
                let up = lanes & low_bits(lanes_near_end) != 0;
                let down = lanes >> if is_short { 0 } else { V::LEN - lanes_near_end } != 0;
                *reached |=
                    (u32::from(up) | u32::from(lanes != 0) << 1 | u32::from(down) << 2) << slice;
            }
            change.slices |= u16::from(changed.simd_ne(0).any_true()) << slice;
        }
        change
    }
}
