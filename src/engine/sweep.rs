//! The loop that kernels share: down a column of vectors, summing each line only once.

use crate::rule::circuit::{Circuit, Row, Sum};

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
