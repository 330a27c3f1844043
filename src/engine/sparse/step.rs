//! One step of the quads that are awake.
//!
//! Each run of them gets one more quad at each end, as its halo. Then all the runs are joined, end to
//! end, into one *stream* of rows that is 32 cells wide. Where two runs meet, they spoil each other's
//! halos and nothing else. So the kernel sees one long board, wherever the activity is and however it is
//! scattered, and each 32-bit lane takes an equal part of that.
//!
//! The whole stream is gathered before any is put back, so the field needs one copy of its cells.

use super::field::{DISCARD, Field, MISSING, widened};
use super::tile::{COLUMNS, HALO, OWN_COLUMNS, QUADS, Quad, Quads, Side};
use crate::error::{Error, Result};
use crate::kernel::window;
use crate::rule::Rule;
use crate::rule::stencil::{decay::decay, with_stencil};
use crate::sys::memory::{Usage, Zeroed};
use crate::sys::simd::{Cpu, Vector, Words, next_lanes, previous_lanes, vectors_mut, zip_all};
use core::cell::Cell;
use core::hint::select_unpredictable;
use fearless_simd::{Bytes, Simd, SimdBase, SimdMask, SimdNarrow, SimdSplit, u16x32, u32x4, u32x8};

/// One quad of the stream: its index in a layer of the field's cells, times 2, plus [`AS_HALO`] if its
/// result is not wanted. Times 8 that is a byte offset, and addressing multiplies by 8 at no cost.
type QuadRef = u32;
const AS_HALO: QuadRef = 1;

/// The references that a stream needs among eight quads. The index has a bit for each of those that is
/// awake, between one for the quad above and one for that below.
static REFS: [[u8; 8]; 1024] = {
    let (mut table, mut at, mut count) = ([[0; 8]; 1024], 0, 0);
    while at < 1024 * 8 {
        let (awake, quad) = (at / 8, at % 8);
        count = if quad == 0 { 0 } else { count };
        if awake >> quad & 0b111 != 0 {
            table[awake][count] = (2 * quad + (!awake >> (quad + 1) & 1)) as u8;
            count += 1;
        }
        at += 1;
    }
    table
};

/// The most references to one tile and its halos.
const TILE_REFS: usize = QUADS as usize + 2;

pub struct Stream {
    refs: Zeroed<QuadRef>,
    /// The index and awake quads of each tile that is in it.
    tiles: Zeroed<[u32; 2]>,
    /// Two generations of a column of vectors, layer by layer. Each has a halo vector at both ends.
    columns: Zeroed<u64>,
    /// For each quad of the field: a bit for each of its bytes that its last step left as it was.
    unchanged: Zeroed<u16>,
}

impl Stream {
    pub fn new() -> Result<Self> {
        Ok(Self {
            refs: Zeroed::new(0, Usage::Growing)?,
            tiles: Zeroed::new(0, Usage::Growing)?,
            columns: Zeroed::new(0, Usage::Growing)?,
            unchanged: Zeroed::new(0, Usage::Growing)?,
        })
    }

    /// Runs a `field` for up to four `generations`, under two `rules` in turn or under one. Returns how
    /// many quads that took.
    #[inline(always)]
    pub fn step<V: Words>(
        &mut self,
        (cpu, zero): (Cpu, V),
        field: &mut Field,
        rules: &[&Rule],
        generations: usize,
    ) -> Result<usize> {
        // Waking may add tiles, which gives the field more room.
        let (tiles, layers, room) = (field.awake.len(), field.layers, field.room());
        let quads = self.list(zero, field)?;
        let (refs, length) = (&self.refs[..quads], 2 * quads + 2 * V::LEN);
        self.columns.grow_to(2 * layers * length)?;
        self.unchanged.grow_to(field.cells.len())?;
        let mut columns = self.columns[..2 * layers * length].split_at_mut(layers * length);
        for layer in 0..layers {
            let column = &mut columns.0[layer * length..];
            // SAFETY: the references were listed from this field, and the column has room for them.
            unsafe { gather(zero, refs, (field, layer), &mut column[..length]) };
        }
        let (calls, each) = if rules.len() == 1 { (1, generations) } else { (generations, 1) };
        for call in 0..calls {
            advance(cpu, rules[call % 2], each, length, &mut columns);
        }
        for layer in 0..layers {
            let (first, column) = (layer * room, &columns.0[layer * length..][..length]);
            // SAFETY: as above, and `unchanged` is as long as the cells.
            unsafe {
                put_back(
                    zero,
                    refs,
                    column,
                    &mut field.cells[first..],
                    &mut self.unchanged[first..],
                )
            };
        }
        for &[index, awake] in &self.tiles[..tiles] {
            let unchanged = self.unchanged.as_chunks().0;
            let layers =
                (0..layers).map(|layer| &unchanged[layer * room / QUADS as usize + index as usize]);
            let [any, west, east] = changes(zero.token(), layers);
            field.wake_around(index, [any & awake, west & awake, east & awake])?;
        }
        Ok(quads)
    }

    /// Makes the stream that of the awake quads, which it puts to sleep. Returns its length, which is a
    /// multiple of the lanes.
    #[inline(always)]
    fn list<V: Words>(&mut self, zero: V, field: &mut Field) -> Result<usize> {
        let lanes = 2 * V::LEN;
        self.refs.grow_to(field.awake.len() * TILE_REFS + lanes)?;
        self.tiles.grow_to(field.awake.len())?;
        let mut length = 0;
        for (&index, listed) in field.awake.iter().zip(&mut *self.tiles) {
            let tile = &mut field.tiles[index as usize];
            let awake = core::mem::take(&mut tile.awake);
            *listed = [index, awake];
            // Each is written whether it is needed or not, so that nothing here branches.
            let refs: &mut [QuadRef; TILE_REFS] =
                self.refs[length..].first_chunk_mut().ok_or(Error::Internal)?;
            let beyond = |side: Side| tile.neighbours[side as usize] * 2 * QUADS + AS_HALO;
            refs[0] = beyond(Side::North) + 2 * (QUADS - 1);
            let (mut count, needed) = (awake as usize & 1, widened(awake).to_le_bytes());
            for (eight, needed) in (0..).zip(needed) {
                let more = &REFS[(u64::from(awake) << 1 >> (8 * eight)) as usize % 1024];
                let more = u32x8::from_fn(zero.token(), |at| more[at].into());
                (more + (2 * (index * QUADS + 8 * eight))).store_slice(&mut refs[count..][..8]);
                count += needed.count_ones() as usize;
            }
            refs[count] = beyond(Side::South);
            length += count + (awake >> (QUADS - 1)) as usize;
        }
        field.awake.clear();
        self.refs[length..][..lanes].fill(MISSING + AS_HALO);
        Ok(length.next_multiple_of(lanes))
    }
}

/// A quad with its halo columns, from its own cells and those to its west and east.
#[inline(always)]
pub fn with_halo<S: Simd>(simd: S, quads: [&Quad; 3]) -> u32x4<S> {
    let load = |at: usize| u32x4::load_array_ref(simd, quads[at]);
    load(0) | load(1) >> COLUMNS as u32 | load(2) << COLUMNS as u32
}

/// Visits the stream four quads at a time: those that are side by side in 128 bits of four vectors.
/// `visit` is given their references, and the word of the column at which those bits start.
#[inline(always)]
fn for_squares<V: Words>(_: V, refs: &[QuadRef], mut visit: impl FnMut([QuadRef; 4], usize)) {
    let each = refs.len() / (2 * V::LEN);
    for first_word in (0..V::LEN / 2).map(|bits| 2 * bits) {
        for quad in 0..each {
            // SAFETY: each of the lanes has so many.
            let lane =
                |at: usize| unsafe { *refs.get_unchecked((2 * first_word + at) * each + quad) };
            visit([lane(0), lane(1), lane(2), lane(3)], (1 + HALO * quad) * V::LEN + first_word);
        }
    }
}

/// Fills a `column` with the stream, from one `layer` of a `field`.
///
/// # Safety
/// The `refs` must lie in the field. The `column` must have two words for each, and its halos.
#[inline(always)]
unsafe fn gather<V: Words>(
    zero: V,
    refs: &[QuadRef],
    (field, layer): (&Field, usize),
    column: &mut [u64],
) {
    let (simd, beside, column) = (zero.token(), &field.beside[..], column.as_mut_ptr());
    let cells = field.cells[layer * field.room()..].as_ptr().cast::<[u32; 2]>();
    for_squares(
        zero,
        refs,
        // SAFETY: the caller's promise.
        #[inline(always)]
        |refs, at| unsafe {
            let mut square = [u32x4::splat(simd, 0); 4];
            for (rows, quad_ref) in square.iter_mut().zip(refs) {
                let (own, tile) = (quad_ref & !AS_HALO, (quad_ref / (2 * QUADS)) as usize);
                let [west, east] = *beside.get_unchecked(tile);
                let quad = |at: QuadRef| &*cells.add(at as usize).cast();
                *rows = with_halo(simd, [quad(own), quad(own ^ west), quad(own ^ east)]);
            }
            zip_all(&mut square, 4);
            for (row, rows) in square.into_iter().enumerate() {
                rows.store_array(&mut *column.add(at + row * V::LEN).cast());
            }
        },
    );
}

/// The reverse of [`gather`], which also notes what is `unchanged`.
///
/// # Safety
/// The same, and `unchanged` must be as long as the `cells`.
#[inline(always)]
unsafe fn put_back<V: Words>(
    zero: V,
    refs: &[QuadRef],
    column: &[u64],
    cells: &mut [Quad],
    unchanged: &mut [u16],
) {
    let (cells, unchanged) =
        (cells.as_mut_ptr().cast::<[u32; 2]>(), unchanged.as_mut_ptr().cast::<u8>());
    for_squares(
        zero,
        refs,
        // SAFETY: the caller's promise. A reference counts two for each quad, as `unchanged` has two bytes.
        #[inline(always)]
        |refs, at| unsafe {
            let simd = zero.token();
            let mut square = [u32x4::splat(simd, OWN_COLUMNS); 4];
            for (row, rows) in square.iter_mut().enumerate() {
                *rows &=
                    u32x4::load_array_ref(simd, &*column.as_ptr().add(at + row * V::LEN).cast());
            }
            zip_all(&mut square, 4);
            for (quad_ref, new) in refs.into_iter().zip(square) {
                let result =
                    select_unpredictable(quad_ref & AS_HALO == 0, quad_ref, DISCARD * 2 * QUADS);
                let quad: &mut Quad = &mut *cells.add(result as usize).cast();
                let same = new.to_bytes().simd_eq(u32x4::load_array_ref(simd, quad).to_bytes());
                *unchanged.add(result as usize).cast() = same.to_bitmask() as u16;
                new.store_array(quad);
            }
        },
    );
}

/// The quads of a tile that have changed in any of its `layers`: anywhere, in their first four columns,
/// and in their last four. Each of those is in a byte of its own.
#[inline(always)]
fn changes<'a, S: Simd>(
    simd: S,
    layers: impl Iterator<Item = &'a [u16; QUADS as usize]>,
) -> [Quads; 3] {
    let [west, east] = if cfg!(target_endian = "big") { [0x88, 0x11] } else { [0x11, 0x88] };
    let mut unchanged = u16x32::splat(simd, u16::MAX);
    for layer in layers {
        unchanged &= u16x32::load_array_ref(simd, layer);
    }
    // Reading a mask of 16-bit lanes takes an instruction that is very slow on some CPUs.
    let (upper, lower) = (unchanged & unchanged >> 8).split();
    let (unchanged, mut changed) = (upper.narrow(lower), [0; 3]);
    for (changed, bytes) in changed.iter_mut().zip([u8::MAX, west, east]) {
        *changed = !((unchanged & bytes).simd_eq(bytes).to_bitmask() as Quads);
    }
    changed
}

/// Runs the first of two `columns`, whose layers have this `length`. The result ends up first.
#[inline]
fn advance<'a>(
    cpu: Cpu,
    rule: &Rule,
    generations: usize,
    length: usize,
    columns: &mut (&'a mut [u64], &'a mut [u64]),
) {
    let (mut from, mut to) = core::mem::take(columns);
    with_stencil!(cpu, rule, |zero, stencil| for _ in 0..generations {
        let (now, next) =
            (vectors_mut(zero, &mut from[..length]), vectors_mut(zero, &mut to[..length]));
        fill_halos(now);
        let [now, next] = [now, next].map(
            #[inline(always)]
            |column| Cell::from_mut(column).as_slice_of_cells(),
        );
        // Shifting words, and not rows, spoils only the outermost columns, which are spoiled anyway.
        window::step(
            stencil,
            now,
            next,
            #[inline(always)]
            |cells| (cells << 1, cells >> 1),
        );
        if rule.states() > 2 {
            decay(cpu, rule.states(), from, to, zero.len()..length - zero.len());
        }
        core::mem::swap(&mut from, &mut to);
    });
    *columns = (from, to);
}

/// Each lane's part of the stream goes on in the next lane. What lies beyond its ends does not matter.
#[inline(always)]
fn fill_halos<V: Words>(column: &mut [V]) {
    let (simd, end) = (column[0].token(), column.len() - 1);
    let rows = |vector: V| -> <<V as Vector>::Level as Simd>::u32s {
        Bytes::from_bytes(SimdBase::from_slice(simd, vector.to_bytes().as_slice()))
    };
    let (first, last) = (rows(column[1]), rows(column[end - 1]));
    for (at, halo) in [(0, previous_lanes(last, last)), (end, next_lanes(first, first))] {
        column[at] = V::from_bytes(SimdBase::from_slice(simd, halo.to_bytes().as_slice()));
    }
}
