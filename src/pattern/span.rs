//! How a scanner hands over live cells.

/// `length` cells of row `y` from column `x` on, of which the first and last are alive.
#[derive(Clone, Copy)]
pub struct Span {
    pub x: i64,
    pub y: i64,
    pub length: i64,
    /// The cells, first in bit 0. A span of more than 64 is all alive, and has all bits set.
    pub bits: u64,
}

impl Span {
    /// Hands `live` the live cells, if any, among the 64 that start at `x`.
    #[inline]
    pub fn report(x: i64, y: i64, bits: u64, live: &mut impl FnMut(Self)) {
        if bits != 0 {
            let (x, bits) = (x + i64::from(bits.trailing_zeros()), bits >> bits.trailing_zeros());
            live(Self { x, y, length: i64::from(bits.ilog2()) + 1, bits });
        }
    }
}
