//! One generation of B3/S23 on a board of ints, in place, by the two-bit trick.
//!
//! A cell cannot be overwritten while a neighbour has still to read it. So it keeps its old state
//! in bit 0, takes its new one in bit 1, and is shifted down once the last neighbour has read it.
//!
//! The board is walked in bands of rows, and each band from left to right, a vector of columns at
//! a time. A column's cells, with the rows above and below the band, are gathered into the bits of
//! one 32-bit lane:
//!
//! ```text
//!     bit    h+2        h+1        h ..... 1      0
//!            new state  old state  top to bottom  the row below
//!            of the row above      of the band
//! ```
//!
//! Vertical neighbours are then a shift away and horizontal ones a lane away, so one pass through
//! the bit-sliced circuit steps the whole band. Gathering stays a vector ahead of writing, which
//! leaves only the band's last row with a reader still to come. That row holds both bits, and the
//! next band shifts it down as it goes by.
//!
//! A row's last vector overlaps the one before it, so nothing past the board is touched.

use crate::cells::ViewMut;
use crate::cells::pack::Checker;
use crate::error::{Error, Result, require};
use crate::rule::stencil::{Stencil, life::Life};
use crate::sys::simd::{Cpu, Vector, Words, next_lanes, prefetch, previous_lanes, vectorize};
use core::slice;
use fearless_simd::{ExtractToken, Simd, SimdBase, u32x4, u32x8, u32x16};

/// The most rows that fit a lane, beside the row below and both bits of the row above. Small and
/// narrow boards take bands this tall, which run the circuit least often.
const TALL_BAND: usize = 29;
/// Other boards take few enough rows at once for the hardware's prefetcher to follow them.
const WIDE_BAND: usize = 10;
/// With its two neighbours, as many rows as a cache set has ways. More would evict one another when
/// rows lie a multiple of 4 KiB apart.
const ALIASED_BAND: usize = 6;
/// From this many cells on a board is unlikely to be in the cache, so the next band is prefetched.
const UNCACHED_CELLS: usize = 1 << 22;

/// Steps a `board` of ints whose rows follow each other, unless a cell is neither 0 nor 1.
#[inline(never)]
pub fn step(cpu: Cpu, mut board: ViewMut) -> Result {
    let (m, n) = board.as_view().size();
    let Some(cells) = board.flattened().and_then(|cells| cells.rows::<u32>().next()) else {
        return require(m == 0 || n == 0, Error::Internal);
    };
    vectorize!(cpu, |zero| {
        let mut checker = Checker::new(zero.token());
        checker.read(cells);
        require(checker.all_valid(), Error::BadCell)?;
        let first = cells.as_mut_ptr();
        choose_width(zero, Board { start: move |row| first.wrapping_add(row * n), m, n });
        Ok(())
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
        for row in 0..m {
            // SAFETY: the caller's promise.
            checker.read(unsafe { slice::from_raw_parts(start(row), n) });
        }
        require(checker.all_valid(), Error::BadCell)?;
        choose_width(zero, Board { start, m, n });
        Ok(())
    })
}

/// `m` rows of `n` valid cells, which are ours to write. `start` gives the address of each.
#[derive(Clone, Copy)]
struct Board<F> {
    start: F,
    m: usize,
    n: usize,
}

trait Start: Fn(usize) -> *mut u32 + Copy {}
impl<F: Fn(usize) -> *mut u32 + Copy> Start for F {}

#[inline(always)]
fn choose_width<V: Words>(zero: V, board: Board<impl Start>) {
    let simd = zero.token();
    match board.n {
        16.. if V::LEN >= 8 => sweep::<_, 16>(u32x16::splat(simd, 0), board, true),
        8.. if V::LEN >= 4 => sweep::<_, 8>(u32x8::splat(simd, 0), board, V::LEN == 4),
        4.. => sweep::<_, 4>(u32x4::splat(simd, 0), board, V::LEN == 2),
        3 => sweep::<_, 3>(u32x4::splat(simd, 0), board, false),
        2 => sweep::<_, 2>(u32x4::splat(simd, 0), board, false),
        1 => sweep::<_, 1>(u32x4::splat(simd, 0), board, false),
        0 => {}
    }
}

/// Steps each band with the first `WIDTH` lanes of `V`: all of them, or else a whole row. Only the
/// level's `widest` vector can meet a wide board.
#[inline(always)]
fn sweep<V: Vector<Element = u32>, const WIDTH: usize>(
    dead: V,
    board: Board<impl Start>,
    widest: bool,
) {
    let Board { m, n, .. } = board;
    let wide = widest && n > 64 && m * n > 1 << 13;
    // A wide board's first and last bands take the general path, so they are kept short.
    let height = if wide { ALIASED_BAND } else { TALL_BAND };
    let mut top = 0;
    while top < m {
        let (rows, above) = (height.min(m - top), top > 0);
        Band::<V, _, WIDTH> { dead, board, top, rows, above, below: top + rows < m }.step(false);
        top += rows;
        if wide && !above {
            top = match (n + 8) % 1024 <= 16 {
                true => inner_bands::<V, WIDTH, ALIASED_BAND>(dead, board, top),
                false => inner_bands::<V, WIDTH, WIDE_BAND>(dead, board, top),
            };
        }
    }
}

/// Steps each whole band of `ROWS` from `top` on that has a row below it, and returns the next row.
/// A constant height unrolls; out of line, the row addresses keep their registers.
#[inline(never)]
fn inner_bands<V: Vector<Element = u32>, const WIDTH: usize, const ROWS: usize>(
    dead: V,
    board: Board<impl Start>,
    mut top: usize,
) -> usize {
    dead.token().vectorize(
        #[inline(always)]
        move || {
            while top + ROWS < board.m {
                Band::<V, _, WIDTH> { dead, board, top, rows: ROWS, above: true, below: true }
                    .step(true);
                top += ROWS;
            }
            top
        },
    )
}

/// Rows of a board from `top` on, and whether the board has a row above and below them.
struct Band<V, F, const WIDTH: usize> {
    dead: V,
    board: Board<F>,
    top: usize,
    rows: usize,
    above: bool,
    below: bool,
}

impl<V: Vector<Element = u32>, F: Start, const WIDTH: usize> Band<V, F, WIDTH> {
    #[inline(always)]
    fn step(self, wide: bool) {
        let Board { start, m, n } = self.board;
        let last = n - WIDTH;
        let mut at = Cursor { column: 0, west: self.dead, here: self.gather(0) };
        if wide {
            let misalignment = start(self.top).addr() / size_of::<u32>() % WIDTH;
            // A short first stride aligns the rest, if that holds for at least half of the rows.
            if misalignment > 0 && (2 * n).is_multiple_of(WIDTH) {
                self.scatter(self.advance(&mut at, last.min(WIDTH - misalignment)));
            }
            if at.column + 2 * WIDTH <= last {
                // Each vector is written a turn late, which gives the CPU work while it waits.
                let mut late = self.advance(&mut at, WIDTH);
                let mut ahead = self.gather(at.column + WIDTH);
                while at.column + 2 * WIDTH <= last {
                    if m * n > UNCACHED_CELLS {
                        for row in self.top + 1..self.top + self.rows + 1 {
                            prefetch(start(row).wrapping_add(self.rows * n + at.column));
                        }
                    }
                    let further = self.gather(at.column + 2 * WIDTH);
                    let stepped = self.pass(&mut at, ahead, WIDTH);
                    self.scatter(late);
                    (late, ahead) = (stepped, further);
                }
                self.scatter(late);
                self.scatter(self.pass(&mut at, ahead, WIDTH));
            }
        }
        while at.column < last {
            let stride = WIDTH.min(last - at.column);
            self.scatter(self.advance(&mut at, stride));
        }
        self.scatter(self.pass(&mut at, self.dead, WIDTH));
    }

    #[inline(always)]
    fn advance(&self, at: &mut Cursor<V>, stride: usize) -> Stepped<V> {
        self.pass(at, self.gather(at.column + stride), stride)
    }

    /// Steps the columns at the cursor, and moves it to those `ahead`, which are `stride` further on.
    /// After a short stride the last column is wrong, but it is among those ahead too.
    #[inline(always)]
    fn pass(&self, at: &mut Cursor<V>, ahead: V, stride: usize) -> Stepped<V> {
        let Cursor { column, west, here: old } = *at;
        let [ones, twos] = Life.keep(previous_lanes(west, old), old, next_lanes(old, ahead));
        let new = Life.next(old, [[ones >> 1, twos >> 1], [ones, twos], [ones << 1, twos << 1]]);
        let west = if stride == WIDTH { old } else { self.dead | old[(stride - 1) % WIDTH] };
        *at = Cursor { column: column + stride, west, here: ahead };
        Stepped { column, old, new }
    }

    #[inline(always)]
    fn gather(&self, column: usize) -> V {
        let (mut row, mut bits) = (self.top - usize::from(self.above), self.dead);
        let count = usize::from(self.above) + self.rows + usize::from(self.below);
        // Four rows at a time, so that each does not wait for the last.
        for _ in 0..count / 4 {
            let upper = self.get(row, column) << 1 | self.get(row + 1, column);
            let lower = self.get(row + 2, column) << 1 | self.get(row + 3, column);
            (bits, row) = (bits << 4 | (upper << 2 | lower), row + 4);
        }
        if count & 2 != 0 {
            let pair = self.get(row, column) << 1 | self.get(row + 1, column);
            (bits, row) = (bits << 2 | pair, row + 2);
        }
        if count & 1 != 0 {
            bits = bits << 1 | self.get(row, column);
        }
        if self.below { bits } else { bits << 1 }
    }

    #[inline(always)]
    fn scatter(&self, Stepped { column, old, new }: Stepped<V>) {
        if self.above {
            self.put(self.top - 1, column, old >> (self.rows as u32 + 2));
        }
        // The row to be written next is in the highest bit.
        let mut rising = new << (31 - self.rows as u32);
        let (mut row, last) = (self.top, self.top + self.rows - 1);
        for _ in 0..(self.rows - 1) / 4 {
            for down in 0..4 {
                self.put(row + down, column, rising >> (31 - down as u32) & 1);
            }
            (rising, row) = (rising << 4, row + 4);
        }
        for down in 0..3 {
            if down < (self.rows - 1) % 4 {
                self.put(row + down, column, rising >> (31 - down as u32) & 1);
            }
        }
        self.put(last, column, if self.below { new & 2 | old >> 1 & 1 } else { new >> 1 & 1 });
    }

    #[inline(always)]
    fn get(&self, row: usize, column: usize) -> V {
        let mut lanes = self.dead;
        // SAFETY: the row is on the board, and `step` keeps `column + WIDTH` within it.
        let cells = unsafe { slice::from_raw_parts((self.board.start)(row).add(column), WIDTH) };
        lanes.as_mut_slice()[..WIDTH].copy_from_slice(cells);
        lanes
    }

    #[inline(always)]
    fn put(&self, row: usize, column: usize, lanes: V) {
        // SAFETY: as in `get`.
        let cells =
            unsafe { slice::from_raw_parts_mut((self.board.start)(row).add(column), WIDTH) };
        cells.copy_from_slice(&lanes.as_slice()[..WIDTH]);
    }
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
