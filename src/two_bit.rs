//! One generation of B3/S23 on a board of ints, in place, by the two-bit trick.
//!
//! A cell cannot be overwritten while a neighbour has still to read it. So it keeps its old state
//! in bit 0, takes its new one in bit 1, and is shifted down once the last neighbour has read it.
//!
//! The board is walked in bands of rows, and each band from left to right, a vector of columns at
//! a time. A column's cells, with the rows above and below the band, are gathered into the bits of
//! one 32-bit lane. Vertical neighbours are then a shift away and horizontal ones a lane away, so
//! one pass through the bit-sliced circuit steps the whole band. Gathering stays a vector ahead of
//! writing, which leaves only the band's last row with a reader still to come. That row holds both
//! bits, and the next band shifts it down as it goes by.
//!
//! A row's last vector overlaps the one before it, so nothing past the board is touched.

use crate::cells::Checker;
use crate::error::{Error, Result, require};
use crate::rule::circuit::{Circuit, Conway, Sum};
use crate::simd::{Cpu, Words, next_lanes, prefetch, previous_lanes, vectorize};
use core::marker::PhantomData;
use fearless_simd::{Simd, SimdInt, u32x4, u32x8, u32x16};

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

/// Steps `cells`, which are `m` rows of `n`, unless one is neither 0 nor 1.
#[inline]
pub fn step(cpu: Cpu, cells: &mut [u32], m: usize, n: usize) -> Result {
    vectorize!(cpu, check_and_step(cells, m, n))
}

#[inline(always)]
fn check_and_step<S: Simd, V: Words<S>>(
    simd: S,
    _: V,
    cells: &mut [u32],
    m: usize,
    n: usize,
) -> Result {
    let mut checker = Checker::new(simd);
    checker.read(cells);
    require(checker.all_valid(), Error::BadCell)?;
    match n {
        16.. if V::LEN >= 8 => sweep::<S, u32x16<S>, 16>(simd, cells, m, n),
        8.. if V::LEN >= 4 => sweep::<S, u32x8<S>, 8>(simd, cells, m, n),
        4.. => sweep::<S, u32x4<S>, 4>(simd, cells, m, n),
        3 => sweep::<S, u32x4<S>, 3>(simd, cells, m, 3),
        2 => sweep::<S, u32x4<S>, 2>(simd, cells, m, 2),
        _ => sweep::<S, u32x4<S>, 1>(simd, cells, m, 1),
    }
    Ok(())
}

/// Steps each band with the first `WIDTH` lanes of `V`: all of them, or else a whole row.
#[inline(always)]
fn sweep<S: Simd, V: SimdInt<S, Element = u32>, const WIDTH: usize>(
    simd: S,
    cells: &mut [u32],
    m: usize,
    n: usize,
) {
    let wide = WIDTH >= 4 && n > 64 && cells.len() > 1 << 13;
    // A wide board's first and last bands take the general path, so they are kept short.
    let height = if wide { ALIASED_BAND } else { TALL_BAND };
    let mut row = 0;
    while row < m {
        let (rows, above) = (height.min(m - row), row > 0);
        let start = &mut cells[(row - usize::from(above)) * n..];
        row += rows;
        Band::<S, V, WIDTH> {
            vector: PhantomData,
            simd,
            cells: start,
            n,
            rows,
            above,
            below: row < m,
        }
        .step(false, false);
        if wide && !above {
            let rest = &mut cells[(row - 1) * n..];
            let aliased = (n + 8) % 1024 <= 16;
            row += match (aliased, rest.len() > UNCACHED_CELLS) {
                (false, false) => inner_bands::<S, V, WIDTH, WIDE_BAND, false>(simd, rest, n),
                (false, true) => inner_bands::<S, V, WIDTH, WIDE_BAND, true>(simd, rest, n),
                (true, false) => inner_bands::<S, V, WIDTH, ALIASED_BAND, false>(simd, rest, n),
                (true, true) => inner_bands::<S, V, WIDTH, ALIASED_BAND, true>(simd, rest, n),
            };
        }
    }
}

/// Steps every whole band of `ROWS` that has a row of `cells` above and below it, and returns the
/// rows done. A constant height unrolls; out of line, the row addresses keep their registers.
#[inline(never)]
fn inner_bands<
    S: Simd,
    V: SimdInt<S, Element = u32>,
    const WIDTH: usize,
    const ROWS: usize,
    const PREFETCH: bool,
>(
    simd: S,
    cells: &mut [u32],
    n: usize,
) -> usize {
    let bands = (cells.len() / n).saturating_sub(2) / ROWS;
    simd.vectorize(
        #[inline(always)]
        move || {
            for band in 0..bands {
                let cells = &mut cells[band * ROWS * n..];
                Band::<S, V, WIDTH> {
                    vector: PhantomData,
                    simd,
                    cells,
                    n,
                    rows: ROWS,
                    above: true,
                    below: true,
                }
                .step(true, PREFETCH);
            }
        },
    );
    bands * ROWS
}

struct Band<'a, S, V, const WIDTH: usize> {
    simd: S,
    vector: PhantomData<V>,
    /// From the row above the band, if there is one, to the end of the board.
    cells: &'a mut [u32],
    n: usize,
    rows: usize,
    above: bool,
    below: bool,
}

impl<S: Simd, V: SimdInt<S, Element = u32>, const WIDTH: usize> Band<'_, S, V, WIDTH> {
    #[inline(always)]
    fn step(mut self, wide: bool, prefetching: bool) {
        assert!(WIDTH <= self.n && self.height() * self.n <= self.cells.len());
        let last = self.n - WIDTH;
        let mut at = Cursor { column: 0, west: self.dead(), here: self.gather(0) };
        if wide {
            let misalignment = self.cells.as_ptr().addr() / size_of::<u32>() % WIDTH;
            // A short first stride aligns the rest, if that holds for at least half of the rows.
            if misalignment > 0 && (2 * self.n).is_multiple_of(WIDTH) {
                self.scatter(self.advance(&mut at, last.min(WIDTH - misalignment)));
            }
            if at.column + 2 * WIDTH <= last {
                // Each vector is written a turn late, which gives the CPU work while it waits.
                let mut late = self.advance(&mut at, WIDTH);
                let mut ahead = self.gather(at.column + WIDTH);
                while at.column + 2 * WIDTH <= last {
                    for row in (2..self.height()).filter(|_| prefetching) {
                        prefetch(
                            self.cells
                                .as_ptr()
                                .wrapping_add((self.rows + row) * self.n + at.column),
                        );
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
        self.scatter(self.pass(&mut at, self.dead(), WIDTH));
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
        let level = Sum::of(previous_lanes(west, old), old, next_lanes(old, ahead));
        let higher = Sum { ones: level.ones >> 1, twos: level.twos >> 1 };
        let lower = Sum { ones: level.ones << 1, twos: level.twos << 1 };
        let west =
            if stride == WIDTH { old } else { V::splat(self.simd, old[(stride - 1) % WIDTH]) };
        *at = Cursor { column: column + stride, west, here: ahead };
        Stepped { column, old, new: Conway(self.simd).next(old, [higher, level, lower]) }
    }

    #[inline(always)]
    fn dead(&self) -> V {
        V::splat(self.simd, 0)
    }

    #[inline(always)]
    fn height(&self) -> usize {
        usize::from(self.above) + self.rows + usize::from(self.below)
    }

    /// A lane for each column: the row below in bit 0, the band's rows upwards from bit 1, and
    /// then the old and new state of the row above.
    #[inline(always)]
    fn gather(&self, column: usize) -> V {
        let mut bits = self.dead();
        for row in 0..self.height() {
            let (mut lanes, at) = (self.dead(), row * self.n + column);
            // SAFETY: `step` checked that the rows exist, and keeps `column + WIDTH` within `n`.
            let cells = unsafe { self.cells.get_unchecked(at..at + WIDTH) };
            lanes.as_mut_slice()[..WIDTH].copy_from_slice(cells);
            bits = (bits + bits) | lanes;
        }
        if self.below { bits } else { bits + bits }
    }

    #[inline(always)]
    fn scatter(&mut self, Stepped { column, old, new }: Stepped<V>) {
        let first = usize::from(self.above);
        if self.above {
            self.put(0, column, old >> (self.rows as u32 + 2));
        }
        let mut rising = new << (31 - self.rows as u32);
        for row in first..first + self.rows - 1 {
            self.put(row, column, rising >> 31);
            rising += rising;
        }
        let last_row = if self.below { (new & 2) | ((old >> 1) & 1) } else { rising >> 31 };
        self.put(first + self.rows - 1, column, last_row);
    }

    #[inline(always)]
    fn put(&mut self, row: usize, column: usize, lanes: V) {
        let at = row * self.n + column;
        // SAFETY: as in `gather`.
        let cells = unsafe { self.cells.get_unchecked_mut(at..at + WIDTH) };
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
