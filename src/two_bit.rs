//! One generation of B3/S23 on a board of ints, in place, by the two-bit trick.
//!
//! A cell cannot be overwritten while a neighbour has still to read it. So it keeps its old state
//! in bit 0, takes its new one in bit 1, and is shifted down once the last neighbour has read it.
//!
//! The board is stepped in bands of rows, a vector of columns at a time. A column's cells, with the
//! rows above and below the band if it has them, are gathered into the bits of one 32-bit lane:
//!
//! ```text
//!     bit    h+2        h+1        h ..... 1      0
//!            new state  old state  top to bottom  the row below
//!            of the row above      of the band
//! ```
//!
//! Vertical neighbours are then a shift away and horizontal ones a lane away, so one pass through
//! the bit-sliced circuit steps the whole band. Columns are gathered before their neighbours are
//! written, which leaves only the band's last row with a reader still to come. That row holds both
//! bits, and the next band shifts it down as it goes by.
//!
//! A *narrow* band fits the registers, and is stepped all at once. A wider one is walked from left
//! to right. A row's last vector overlaps the one before it, so nothing past the board is touched.

use crate::cells::ViewMut;
use crate::cells::pack::Checker;
use crate::error::{Error, Result, require};
use crate::rule::stencil::{Stencil, life::Life};
use crate::sys::simd::{Cpu, Vector, Words, next_lanes, prefetch, previous_lanes, vectorize};
use core::{array::from_fn, slice};
use fearless_simd::{ExtractToken, Simd, SimdBase, SimdMask, u32x4, u32x8, u32x16};

/// The bits of a lane. Small and narrow boards take bands that fill it, which run the circuit least
/// often.
const TALL_BAND: usize = 32;
/// Other boards take few enough rows at once for the hardware's prefetcher to follow them.
const WIDE_BAND: usize = 10;
/// With its two neighbours, as many rows as a cache set has ways. More would evict one another when
/// rows lie a multiple of 4 KiB apart.
const ALIASED_BAND: usize = 6;
/// The most cells of a small board, which the first-level cache holds.
const SMALL_CELLS: usize = 1 << 13;
/// From this many cells on a board is unlikely to be in the cache, so the next band is prefetched.
const UNCACHED_CELLS: usize = 1 << 22;

/// Steps a `board` of ints whose rows follow each other, unless a cell is neither 0 nor 1.
#[inline(never)]
pub fn step(cpu: Cpu, mut board: ViewMut) -> Result {
    let (m, n) = board.as_view().size();
    // SAFETY: the cells are ints, which can hold anything.
    let Some(cells) = board.flattened().and_then(|cells| unsafe { cells.rows::<u32>() }.next())
    else {
        return require(m == 0 || n == 0, Error::Internal);
    };
    vectorize!(cpu, |zero| {
        let checked = rows_checked_in_passing(zero, n);
        if checked < m {
            let mut checker = Checker::new(zero.token());
            checker.read(&cells[checked * n..]);
            require(checker.all_valid(), Error::BadCell)?;
        }
        let first = cells.as_mut_ptr();
        choose_width(zero, IntBoard { start: move |row| first.wrapping_add(row * n), m, n })
    })
}

/// [`step`] for `rows` of `n` ints that lie anywhere.
pub fn step_borrowed_rows(cpu: Cpu, rows: &mut [impl AsMut<[i32]>], n: usize) -> Result {
    let (first, m) = (rows.as_mut_ptr(), rows.len());
    // SAFETY: each row is borrowed anew, with its length checked, for each use of its address.
    unsafe { step_rows(cpu, move |row| (*first.add(row)).as_mut()[..n].as_mut_ptr().cast(), m, n) }
}

/// [`step`] for rows that lie anywhere.
///
/// # Safety
/// For each row below `m`, `start(row)` must lead to `n` writable ints that nobody else is using,
/// until it is called again.
#[inline]
pub unsafe fn step_rows(
    cpu: Cpu,
    start: impl Fn(usize) -> *mut u32 + Copy,
    m: usize,
    n: usize,
) -> Result {
    vectorize!(cpu, |zero| {
        let mut checker = Checker::new(zero.token());
        for row in rows_checked_in_passing(zero, n)..m {
            // SAFETY: the caller's promise.
            checker.read(unsafe { slice::from_raw_parts(start(row), n) });
        }
        require(checker.all_valid(), Error::BadCell)?;
        choose_width(zero, IntBoard { start, m, n })
    })
}

/// `m` rows of `n` cells, which are ours to write. `start` gives the address of each.
#[derive(Clone, Copy)]
struct IntBoard<F> {
    start: F,
    m: usize,
    n: usize,
}

trait Start: Fn(usize) -> *mut u32 + Copy {}
impl<F: Fn(usize) -> *mut u32 + Copy> Start for F {}

/// A vector of cells.
trait IntVector: Vector<Element = u32> {}
impl<V: Vector<Element = u32>> IntVector for V {}

/// The most columns of a narrow board, where the widest vector has so many `lanes` of cells.
const fn narrow_columns(lanes: usize) -> usize {
    if lanes > 4 { 64 } else { 16 }
}

/// A narrow board's first band reads all its rows before it writes a cell, and checks them as it
/// does. Other rows must be checked beforehand.
#[inline(always)]
fn rows_checked_in_passing<V: Words>(_: V, n: usize) -> usize {
    if n <= narrow_columns(2 * V::LEN) { TALL_BAND } else { 0 }
}

#[inline(always)]
fn choose_width<V: Words>(zero: V, board: IntBoard<impl Start>) -> Result {
    let simd = zero.token();
    match board.n {
        16.. if V::LEN >= 8 => sweep::<_, 16>(u32x16::splat(simd, 0), board, true),
        8.. if V::LEN >= 4 => sweep::<_, 8>(u32x8::splat(simd, 0), board, V::LEN == 4),
        4.. => sweep::<_, 4>(u32x4::splat(simd, 0), board, V::LEN == 2),
        3 => narrow_bands::<_, 3, 1>(u32x4::splat(simd, 0), board),
        2 => narrow_bands::<_, 2, 1>(u32x4::splat(simd, 0), board),
        1 => narrow_bands::<_, 1, 1>(u32x4::splat(simd, 0), board),
        0 => Ok(()),
    }
}

/// Steps the board with vectors of `WIDTH` cells. Unless they are the level's `widest`, a row is at
/// most two of them.
#[inline(always)]
fn sweep<V: IntVector, const WIDTH: usize>(
    dead: V,
    board: IntBoard<impl Start>,
    widest: bool,
) -> Result {
    let is_narrow = |vectors: usize| vectors * WIDTH <= narrow_columns(WIDTH);
    match board.n.div_ceil(WIDTH) {
        1 => narrow_bands::<V, WIDTH, 1>(dead, board),
        vectors if vectors == 2 || !widest => narrow_bands::<V, WIDTH, 2>(dead, board),
        3 => narrow_bands::<V, WIDTH, 3>(dead, board),
        4 => narrow_bands::<V, WIDTH, 4>(dead, board),
        5 if is_narrow(5) => narrow_bands::<V, WIDTH, 5>(dead, board),
        6 if is_narrow(6) => narrow_bands::<V, WIDTH, 6>(dead, board),
        7 if is_narrow(7) => narrow_bands::<V, WIDTH, 7>(dead, board),
        8 if is_narrow(8) => narrow_bands::<V, WIDTH, 8>(dead, board),
        _ => {
            wide_bands::<V, WIDTH>(dead, board);
            Ok(())
        }
    }
}

/// Steps a board whose rows are so many `VECTORS`, of which the first `WIDTH` lanes are used.
#[inline(always)]
fn narrow_bands<V: IntVector, const WIDTH: usize, const VECTORS: usize>(
    dead: V,
    board: IntBoard<impl Start>,
) -> Result {
    let mut top = 0;
    while top < board.m {
        let band = Band::<V, _, WIDTH>::new(dead, board, top, TALL_BAND);
        band.step_at_once::<VECTORS>()?;
        top += band.rows;
    }
    Ok(())
}

#[inline(always)]
fn wide_bands<V: IntVector, const WIDTH: usize>(dead: V, board: IntBoard<impl Start>) {
    let is_small = board.m * board.n <= SMALL_CELLS;
    let mut top = 0;
    while top < board.m {
        // A large board's first band takes the general path, so it is kept short.
        let most = if is_small || top > 0 { TALL_BAND } else { ALIASED_BAND };
        let band = Band::<V, _, WIDTH>::new(dead, board, top, most);
        band.walk(false);
        top += band.rows;
        if !is_small && !band.above {
            top = match (board.n + 8) % 1024 <= 16 {
                true => inner_bands::<V, WIDTH, ALIASED_BAND>(dead, board, top),
                false => inner_bands::<V, WIDTH, WIDE_BAND>(dead, board, top),
            };
        }
    }
}

/// Steps each whole band of `ROWS` from `top` on that has a row below it, and returns the next row.
/// A constant height unrolls; out of line, the row addresses keep their registers.
#[inline(never)]
fn inner_bands<V: IntVector, const WIDTH: usize, const ROWS: usize>(
    dead: V,
    board: IntBoard<impl Start>,
    mut top: usize,
) -> usize {
    dead.token().vectorize(
        #[inline(always)]
        move || {
            while top + ROWS < board.m {
                Band::<V, _, WIDTH> { dead, board, top, rows: ROWS, above: true, below: true }
                    .walk(true);
                top += ROWS;
            }
            top
        },
    )
}

/// Rows of a board from `top` on, and whether the board has a row above and below them. All of those
/// are on the board.
struct Band<V, F, const WIDTH: usize> {
    dead: V,
    board: IntBoard<F>,
    top: usize,
    rows: usize,
    above: bool,
    below: bool,
}

impl<V: IntVector, F: Start, const WIDTH: usize> Band<V, F, WIDTH> {
    /// As many rows as a lane has room for, up to `most`.
    #[inline(always)]
    fn new(dead: V, board: IntBoard<F>, top: usize, most: usize) -> Self {
        let (left, room) = (board.m - top, TALL_BAND - 2 * usize::from(top > 0));
        let rows = most.min(if left <= room { left } else { room - 1 });
        Self { dead, board, top, rows, above: top > 0, below: rows < left }
    }

    #[inline(always)]
    fn step_at_once<const VECTORS: usize>(&self) -> Result {
        let last = self.board.n - WIDTH;
        let columns = from_fn(|vector| if vector < VECTORS - 1 { vector * WIDTH } else { last });
        let old: [V; VECTORS] = if self.above {
            self.gather(columns).0
        } else {
            let (old, seen) = self.gather(columns);
            require(!seen.simd_gt(1).any_true(), Error::BadCell)?;
            old
        };
        let (mut west, mut new) = (self.dead, old);
        for vector in 0..VECTORS - 1 {
            (new[vector], west) = (next(west, old[vector], old[vector + 1]), old[vector]);
        }
        // Where the last two vectors overlap, the last is right, and is written later.
        let west = self.dead | west[(last + WIDTH - 1) % WIDTH];
        new[VECTORS - 1] = next(west, old[VECTORS - 1], self.dead);
        // SAFETY: they were gathered above.
        unsafe { self.scatter(columns, old, new) };
        Ok(())
    }

    #[inline(always)]
    fn walk(&self, is_inner: bool) {
        let IntBoard { start, m, n } = self.board;
        let last = n - WIDTH;
        let mut at = Cursor { column: 0, west: self.dead, here: self.read(0) };
        if is_inner {
            let misalignment = start(self.top).addr() / size_of::<u32>() % WIDTH;
            // A short first stride aligns the rest, if that holds for at least half of the rows.
            if misalignment > 0 && (2 * n).is_multiple_of(WIDTH) {
                self.write(self.advance(&mut at, last.min(WIDTH - misalignment)));
            }
            if at.column + 2 * WIDTH <= last {
                // Each vector is written a turn late, which gives the CPU work while it waits.
                let mut late = self.advance(&mut at, WIDTH);
                let mut ahead = self.read(at.column + WIDTH);
                while at.column + 2 * WIDTH <= last {
                    if m * n > UNCACHED_CELLS {
                        for row in self.top + 1..self.top + self.rows + 1 {
                            prefetch(start(row).wrapping_add(self.rows * n + at.column));
                        }
                    }
                    let further = self.read(at.column + 2 * WIDTH);
                    let stepped = self.pass(&mut at, ahead, WIDTH);
                    self.write(late);
                    (late, ahead) = (stepped, further);
                }
                self.write(late);
                self.write(self.pass(&mut at, ahead, WIDTH));
            }
        }
        while at.column < last {
            let stride = WIDTH.min(last - at.column);
            self.write(self.advance(&mut at, stride));
        }
        self.write(self.pass(&mut at, self.dead, WIDTH));
    }

    #[inline(always)]
    fn advance(&self, at: &mut Cursor<V>, stride: usize) -> Stepped<V> {
        self.pass(at, self.read(at.column + stride), stride)
    }

    /// Steps the columns at the cursor, and moves it to those `ahead`, which are `stride` further on.
    /// After a short stride the last column is wrong, but it is among those ahead too.
    #[inline(always)]
    fn pass(&self, at: &mut Cursor<V>, ahead: V, stride: usize) -> Stepped<V> {
        let Cursor { column, west, here: old } = *at;
        let new = next(west, old, ahead);
        let west = if stride == WIDTH { old } else { self.dead | old[(stride - 1) % WIDTH] };
        *at = Cursor { column: column + stride, west, here: ahead };
        Stepped { column, old, new }
    }

    #[inline(always)]
    fn read(&self, column: usize) -> V {
        self.gather([column]).0[0]
    }

    #[inline(always)]
    fn write(&self, Stepped { column, old, new }: Stepped<V>) {
        // SAFETY: a `Stepped` is made only of columns that have been gathered.
        unsafe { self.scatter([column], [old], [new]) };
    }

    /// Gathers a vector at each of the `columns`. Also gives the OR of all the cells that it read.
    #[inline(always)]
    fn gather<const VECTORS: usize>(&self, columns: [usize; VECTORS]) -> ([V; VECTORS], V) {
        assert!(WIDTH <= self.board.n && columns.iter().all(|&at| at <= self.board.n - WIDTH));
        let (mut gathered, mut seen) = ([self.dead; VECTORS], [self.dead; 4]);
        let mut row = self.top - usize::from(self.above);
        let count = usize::from(self.above) + self.rows + usize::from(self.below);
        if count % 2 == 1 {
            for vector in 0..VECTORS {
                // SAFETY: a row of the band or next to it, and the columns have been checked.
                gathered[vector] = unsafe { self.get(row, columns[vector]) };
                seen[vector % 4] |= gathered[vector];
            }
            row += 1;
        }
        // Two rows at a time, and four chains of ORs, so that few gates wait for the last.
        for _ in 0..count / 2 {
            for vector in 0..VECTORS {
                // SAFETY: a row of the band or next to it, and the columns have been checked.
                let upper = unsafe { self.get(row, columns[vector]) };
                // SAFETY: as above.
                let lower = unsafe { self.get(row + 1, columns[vector]) };
                gathered[vector] = gathered[vector] << 2 | (upper << 1 | lower);
                seen[vector % 4] |= upper | lower;
            }
            row += 2;
        }
        (gathered, (seen[0] | seen[1]) | (seen[2] | seen[3]))
    }

    /// # Safety
    /// The `columns` must have been gathered, which checks them.
    #[inline(always)]
    unsafe fn scatter<const VECTORS: usize>(
        &self,
        columns: [usize; VECTORS],
        old: [V; VECTORS],
        new: [V; VECTORS],
    ) {
        let bits = self.rows as u32 + u32::from(self.below);
        if self.above {
            for vector in 0..VECTORS {
                // SAFETY: a row of the band or next to it, and the columns have been checked.
                unsafe { self.put(self.top - 1, columns[vector], old[vector] >> (bits + 1)) };
            }
        }
        // The row to be written next is in the highest bit.
        let mut rising = new;
        for rows in &mut rising {
            *rows <<= 32 - bits;
        }
        for down in 0..self.rows - usize::from(self.below) {
            for vector in 0..VECTORS {
                // SAFETY: a row of the band or next to it, and the columns have been checked.
                unsafe { self.put(self.top + down, columns[vector], rising[vector] >> 31) };
                rising[vector] <<= 1;
            }
        }
        if self.below {
            for vector in 0..VECTORS {
                let both = new[vector] & 2 | old[vector] >> 1 & 1;
                // SAFETY: a row of the band or next to it, and the columns have been checked.
                unsafe { self.put(self.top + self.rows - 1, columns[vector], both) };
            }
        }
    }

    /// # Safety
    /// The `row` must be on the board, and so must `WIDTH` cells from `column` on.
    #[inline(always)]
    unsafe fn get(&self, row: usize, column: usize) -> V {
        let mut lanes = self.dead;
        // SAFETY: the caller's promise.
        let cells = unsafe { slice::from_raw_parts((self.board.start)(row).add(column), WIDTH) };
        lanes.as_mut_slice()[..WIDTH].copy_from_slice(cells);
        lanes
    }

    /// # Safety
    /// As for [`Self::get`].
    #[inline(always)]
    unsafe fn put(&self, row: usize, column: usize, lanes: V) {
        // SAFETY: the caller's promise.
        let cells =
            unsafe { slice::from_raw_parts_mut((self.board.start)(row).add(column), WIDTH) };
        cells.copy_from_slice(&lanes.as_slice()[..WIDTH]);
    }
}

/// The next generation of gathered columns, given the vectors before and after them.
#[inline(always)]
fn next<V: IntVector>(west: V, old: V, east: V) -> V {
    let [ones, twos] = Life.keep(previous_lanes(west, old), old, next_lanes(old, east));
    Life.next(old, [[ones >> 1, twos >> 1], [ones, twos], [ones << 1, twos << 1]])
}

/// A place in a band: gathered columns that are still to be stepped.
struct Cursor<V> {
    column: usize,
    /// Its last lane is the column before `here`.
    west: V,
    here: V,
}

/// Gathered columns and their next generation, in the same bits.
struct Stepped<V> {
    column: usize,
    old: V,
    new: V,
}
