//! What kernels share: the loop down a column of vectors, which sums each line only once.

use crate::rule::circuit::{Circuit, Row, Sum, select};
use crate::simd::Words;
use fearless_simd::{Select, Simd};

/// The sums of words of a strip, from the same rows of the strips to its west and east. `widths` are
/// the western strip's and its own. What it leaves past its own width has no meaning.
#[inline(always)]
pub fn beside<S: Simd, V: Words<S>>([west, own, east]: [V; 3], widths: [u32; 2]) -> Row<V> {
    let west = (own << 1) | (west >> (widths[0] - 1));
    let east = (own >> 1) | (east << (widths[1] - 1));
    (own, Sum::of(west, own, east))
}

/// Steps `lines` vectors that lie one above the other. `top` is the first, and `fetch` gives the
/// rest; `above` and `below` lie beyond the ends. Each is fetched before any neighbour of it is
/// put, so this works in place.
#[inline(always)]
pub fn sweep<V: Copy>(
    circuit: &impl Circuit<V>,
    lines: usize,
    (mut above, mut top, below): (Sum<V>, Row<V>, Sum<V>),
    fetch: impl Fn(usize) -> Row<V>,
    mut put: impl FnMut(usize, V),
) {
    // Lines are taken in pairs, which share some of the circuit's gates.
    let mut line = 0;
    while line + 2 < lines {
        let second = fetch(line + 1);
        put(line, circuit.next(top.0, [above, top.1, second.1]));
        let third = fetch(line + 2);
        put(line + 1, circuit.next(second.0, [third.1, top.1, second.1]));
        (above, top, line) = (second.1, third, line + 2);
    }
    if line + 2 == lines {
        let second = fetch(line + 1);
        put(line, circuit.next(top.0, [above, top.1, second.1]));
        put(line + 1, circuit.next(second.0, [below, top.1, second.1]));
    } else {
        put(line, circuit.next(top.0, [above, top.1, below]));
    }
}

/// [`sweep`] across a whole board, whose last line may wrap round to its first.
#[inline(always)]
pub fn sweep_board<V: Copy>(
    circuit: &impl Circuit<V>,
    zero: V,
    lines: usize,
    wraps: bool,
    fetch: impl Fn(usize) -> Row<V>,
    put: impl FnMut(usize, V),
) {
    let (top, dead) = (fetch(0), Sum { ones: zero, twos: zero });
    let ends = if wraps { (fetch(lines - 1).1, top, top.1) } else { (dead, top, dead) };
    sweep(circuit, lines, ends, fetch, put);
}

/// Rows that are dealt across vectors like cards, so that each lane has consecutive ones. Words
/// past the last row have no meaning and no effect.
#[derive(Clone, Copy)]
pub struct Dealt {
    pub vectors: usize,
    pub lanes: usize,
    /// The word of the last row, and of the one after it if there is room for that.
    pub last: usize,
    pub past: Option<usize>,
}

impl Dealt {
    #[inline(always)]
    pub fn new<S: Simd, V: Words<S>>(rows: usize, vectors: usize) -> Self {
        let (lanes, words) = (V::LEN, vectors * V::LEN);
        if rows == words {
            return Self { vectors, lanes, last: words - 1, past: None };
        }
        let (lane, vector) = (rows as u32 / vectors as u32, rows as u32 % vectors as u32);
        let past = vector as usize * lanes + lane as usize;
        let last = if vector == 0 { past + words - 1 } else { past } - lanes;
        Self { vectors, lanes, last, past: Some(past) }
    }

    /// The word of each row in turn, and then the rest.
    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = usize> {
        let (words, mut next) = (self.vectors * self.lanes, 0);
        (0..words).map(move |_| {
            let word = next;
            next += self.lanes;
            next -= if next >= words { words - 1 } else { 0 };
            word
        })
    }

    /// [`sweep`] by the first word of each vector. The rows `above` and `below` fill every lane.
    #[inline(always)]
    pub fn sweep<S: Simd, V: Words<S>>(
        self,
        circuit: &impl Circuit<V>,
        [above, below]: [Sum<V>; 2],
        fetch: impl Fn(usize) -> Row<V>,
        mut put: impl FnMut(usize, V),
    ) {
        let simd = below.ones.token();
        let lanes = V::from_fn(simd, |lane| lane as u64);
        let past = lanes
            .simd_eq((self.past.unwrap_or(0) % V::LEN) as u64)
            .select(V::splat(simd, !0), V::splat(simd, 0));
        let fetch = {
            #[inline(always)]
            |vector: usize| {
                let (cells, mut sum) = fetch(vector * V::LEN);
                if self.past.is_some_and(|word| word / V::LEN == vector) {
                    sum.ones = select(past, below.ones, sum.ones);
                    sum.twos = select(past, below.twos, sum.twos);
                }
                (cells, sum)
            }
        };
        let (top, bottom) = (fetch(0), fetch(self.vectors - 1).1);
        sweep(
            circuit,
            self.vectors,
            (Sum::previous(above, bottom), top, Sum::next(top.1, below)),
            fetch,
            #[inline(always)]
            |vector, next| put(vector * V::LEN, next),
        );
    }
}
