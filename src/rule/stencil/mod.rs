//! Rules as bit-sliced circuits: each bit of a vector is one cell, and one gate serves them all.
//!
//! A [`Stencil`] never learns where a bit's cell lies. It is handed cells with their neighbours in
//! the same bits of other vectors, and finding those is the kernel's business. To add a family of
//! rules, write its stencil and name it in [`with_stencil`].

pub mod counts;
pub mod decay;
pub mod life;
pub mod table;

pub trait Stencil<V> {
    /// What is kept of a row of cells, for the three rows of results that need it.
    type Kept: Copy + AsMut<[V]>;

    /// Whether the rows only count, so that they may come in any order. Two rows that share their
    /// last two then share some gates.
    const ANY_ORDER: bool;

    /// Whether its gates are so few that a loop is worth compiling again to save one or two more.
    const IS_TINY: bool = false;

    /// What to keep of cells, with their neighbours to the west and east.
    fn keep(&self, west: V, cells: V, east: V) -> Self::Kept;

    /// Which of `cells` are alive next, from the row above, their own and the row below.
    fn next(&self, cells: V, rows: [Self::Kept; 3]) -> V;
}

#[inline(always)]
pub fn is_tiny<V, T: Stencil<V>>(_: V, _: &T) -> bool {
    T::IS_TINY
}

/// Evaluates `$body`, compiled for `$cpu` and the stencil of `$rule`, as `vectorize!` does.
macro_rules! with_stencil {
    ($cpu:expr, $rule:expr, |$zero:ident, $stencil:ident| $body:expr) => {{
        use $crate::rule::stencil::{counts, life, table, with_stencil};
        use $crate::rule::{Counts, Neighbours, Outcomes};
        match &$rule.outcomes {
            Outcomes::Counts(Counts::LIFE) => with_stencil!(@ $cpu, $zero, $stencil = life::Life, $body),
            Outcomes::Counts(lists @ Counts { neighbours: Neighbours::Moore, .. }) => {
                with_stencil!(@ $cpu, $zero, $stencil = counts::Moore::new(lists, $zero), $body)
            }
            Outcomes::Counts(lists) => {
                with_stencil!(@ $cpu, $zero, $stencil = counts::Hexagonal::new(lists, $zero), $body)
            }
            Outcomes::Table(bytes) => {
                with_stencil!(@ $cpu, $zero, $stencil = table::Table::new(bytes, $zero), $body)
            }
        }
    }};
    (@ $cpu:expr, $zero:ident, $stencil:ident = $new:expr, $body:expr) => {
        $crate::sys::simd::vectorize!($cpu, |$zero| {
            let $stencil = &$new;
            $body
        })
    };
}
pub(crate) use with_stencil;
