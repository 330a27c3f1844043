//! Boards of up to 64 columns, on the stack, in a [window](crate::kernel::window).
//!
//! One board alone has its rows interleaved across the lanes. Boards of a batch each take a *field*
//! of one lane's word instead, so one vector holds the same row of a whole group of them:
//!
//! ```text
//!                lane 0                        lane 1
//!     row 0      [ board 0 | board 4 | - ]     [ board 1 | board 5 | - ]     ...
//!     row 1      [ board 0 | board 4 | - ]     [ board 1 | board 5 | - ]
//! ```

use super::{Boards, Generations};
use crate::cells::block::{count_by_lane, layers};
use crate::cells::pack::{Places, pack, unpack};
use crate::cells::{BatchMut, low_bits};
use crate::kernel::interleave::Interleave;
use crate::kernel::window::{self, Sides};
use crate::plan::{Path, Plan, WINDOW_WORDS};
use crate::rule::Options;
use crate::rule::stencil::{Stencil, decay::decay, is_tiny, with_stencil};
use crate::sys::memory;
use crate::sys::simd::{
    Aligned, Cpu, MOST_LANES, Words, prefetch, vectorize, vectors, vectors_mut,
};
use core::cell::Cell;
use core::hint::select_unpredictable;
use core::mem::{MaybeUninit, swap};
use core::ops::Range;
use fearless_simd::SimdBase;

const MOST_FIELDS: usize = 8;
pub const MOST_BOARDS: usize = MOST_FIELDS * MOST_LANES;
/// A board that is what it was this many generations ago needs no more of them. That is true of
/// nearly all that have settled, whose periods divide it.
const COMMON_PERIOD: u64 = 24;

/// How many boards of `n` columns a window takes at once.
#[inline]
pub fn capacity(plan: &Plan, n: usize) -> usize {
    if plan.path == Path::Lanes { plan.cpu.lanes() * MOST_FIELDS.min(64 / n) } else { 1 }
}

/// Runs boards that fit one window. Each stops at the plan's limit, if it has not repeated by then,
/// and `left` gets the generations that it still needs. False, with nothing changed, for a bad cell.
pub fn run(plan: &Plan, options: &Options, boards: &mut Boards, left: &mut [u64]) -> bool {
    let (cpu, (m, n)) = (plan.cpu, boards.cells.size());
    let parts = (plan.path == Path::Window).then(|| Interleave::new(m, cpu.lanes()));
    let length = (parts.map_or(m, |parts| parts.length) + 2) * cpu.lanes();
    let words = length * layers(options.rule.states());
    let mut room = Aligned([MaybeUninit::uninit(); 4 * WINDOW_WORDS]);
    // A few generations, the same for all, need no earlier board and no results kept aside.
    let is_brief = boards.trace.is_empty()
        && matches!(boards.generations, Generations::All(all) if all < COMMON_PERIOD.min(plan.window_generations));
    let (now, room) =
        memory::zero(&mut room.0[..words * if is_brief { 2 } else { 4 }]).split_at_mut(words);
    let (next, room) = room.split_at_mut(words);
    let (earlier, results) = room.split_at_mut(room.len() / 2);
    let (count, upcoming) = (left.len(), boards.cells.following());
    let mut window = Window { cpu, options, m, n, parts, length, count, now, next, upcoming };
    if !window.load(boards.cells.reborrow()) {
        return false;
    }

    match is_brief {
        true => window.step(boards.generations.most()),
        false => run_watching(plan, &mut window, boards, left, earlier, results),
    }
    window.store(boards.cells.reborrow());
    true
}

/// Steps the window until each board has had its generations or has repeated, and fills in the trace.
fn run_watching<'a>(
    plan: &Plan,
    window: &mut Window<'a>,
    boards: &mut Boards,
    left: &mut [u64],
    earlier: &mut [u64],
    results: &'a mut [u64],
) {
    let mut due = [0; MOST_BOARDS];
    let due = &mut due[..left.len()];
    for (board, (due, left)) in due.iter_mut().zip(&mut *left).enumerate() {
        *due = boards.generations.of(board).min(plan.window_generations);
        *left = boards.generations.of(board) - *due;
    }
    let (mut generation, row) = (0, boards.trace_length());
    if row > 0 {
        window.count_cells(boards.trace, row);
    }
    loop {
        if generation % COMMON_PERIOD == 0 && generation > 0 {
            let changed = window.differences(earlier);
            for board in 0..due.len() {
                if due[board] >= generation && !window.touches(board, &changed) {
                    let rest = due[board] - generation + left[board];
                    (due[board], left[board]) = (generation + rest % COMMON_PERIOD, 0);
                }
            }
        }
        // Which boards are due is unpredictable, so this does not branch on it.
        let (mut finished, mut soonest) = ([0; MOST_LANES], u64::MAX);
        for (board, &due) in due.iter().enumerate() {
            let (lanes, bits) = window.place(board);
            finished[lanes.start] |= select_unpredictable(due == generation, bits, 0);
            soonest = soonest.min(select_unpredictable(due > generation, due, u64::MAX));
        }
        window.save(results, finished);
        if soonest == u64::MAX {
            break;
        }
        if generation % COMMON_PERIOD == 0
            && due.iter().any(|&due| due >= generation + COMMON_PERIOD)
        {
            earlier.copy_from_slice(window.now);
        }
        let until = soonest.min((generation + 1).next_multiple_of(COMMON_PERIOD));
        if row > 0 {
            for generation in generation + 1..until + 1 {
                window.step(1);
                window.count_cells(&mut boards.trace[generation as usize..], row);
            }
        } else {
            window.step(until - generation);
        }
        generation = until;
    }
    for trace in boards.trace.chunks_exact_mut(row.max(1)) {
        super::repeat(trace, generation as usize + 1, COMMON_PERIOD as usize);
    }
    window.now = results;
}

struct Window<'a> {
    cpu: Cpu,
    options: &'a Options,
    m: usize,
    n: usize,
    /// How one board's rows are interleaved. None if each lane has boards of its own.
    parts: Option<Interleave>,
    /// The words of one layer, with its halos.
    length: usize,
    /// The boards.
    count: usize,
    now: &'a mut [u64],
    next: &'a mut [u64],
    /// The memory of the next boards, which is fetched little by little while these are stepped.
    upcoming: Range<*const u8>,
}

/// A word for each lane.
type LaneWords = [u64; MOST_LANES];

impl Window<'_> {
    /// The lanes that hold a board, and its bits in them.
    #[inline(always)]
    fn place(&self, board: usize) -> (Range<usize>, u64) {
        let lanes = self.cpu.lanes();
        let (lane, field) = (board & (lanes - 1), board >> lanes.trailing_zeros());
        (
            if self.parts.is_some() { 0..lanes } else { lane..lane + 1 },
            low_bits(self.n) << (field * self.n),
        )
    }

    fn touches(&self, board: usize, words: &LaneWords) -> bool {
        let (lanes, bits) = self.place(board);
        words[lanes].iter().any(|word| word & bits != 0)
    }

    fn step(&mut self, generations: u64) {
        with_stencil!(self.cpu, self.options.rule, |zero, stencil| {
            let sides = Sides::new(zero, self.n, self.count.div_ceil(zero.len()));
            let (upcoming, end) = (Cell::new(self.upcoming.start), self.upcoming.end);
            // This is done with each row, which spreads the fetching evenly over the work.
            let fetching = {
                #[inline(always)]
                |cells| {
                    let lines = upcoming.replace(upcoming.get().wrapping_add(128).min(end));
                    prefetch(lines);
                    prefetch(lines.wrapping_add(64));
                    cells
                }
            };
            match self.options.wraps() {
                true => self.step_with(
                    zero,
                    stencil,
                    generations,
                    #[inline(always)]
                    |cells| sides.wrapped(fetching(cells)),
                ),
                false if is_tiny(zero, stencil) && self.count == 1 => self.step_with(
                    zero,
                    stencil,
                    generations,
                    #[inline(always)]
                    |cells| sides.dead_alone(cells),
                ),
                false => self.step_with(
                    zero,
                    stencil,
                    generations,
                    #[inline(always)]
                    |cells| sides.dead(fetching(cells)),
                ),
            }
            self.upcoming.start = upcoming.get();
        });
    }

    #[inline(always)]
    fn step_with<V: Words>(
        &mut self,
        zero: V,
        stencil: &impl Stencil<V>,
        generations: u64,
        sides: impl Fn(V) -> (V, V) + Copy,
    ) {
        let (wraps, length, states) =
            (self.options.wraps(), self.length, self.options.rule.states());
        let halos = self.parts.unwrap_or(Interleave { length: 0, shared: 0 }).halos(zero, wraps);
        let (is_interleaved, mut from, mut to) =
            (self.parts.is_some(), &mut *self.now, &mut *self.next);
        for _ in 0..generations {
            let now = vectors_mut(zero, &mut from[..length]);
            let end = now.len() - 1;
            match (is_interleaved, wraps) {
                (true, _) => halos.fill(now),
                (false, true) => (now[0], now[end]) = (now[end - 1], now[1]),
                (false, false) => (now[0], now[end]) = (zero, zero),
            }
            let next = Cell::from_mut(vectors_mut(zero, &mut to[..length])).as_slice_of_cells();
            window::step(stencil, Cell::from_mut(now).as_slice_of_cells(), next, sides);
            if states > 2 {
                decay(self.cpu, states, from, to, 0..length);
            }
            swap(&mut from, &mut to);
        }
        if generations % 2 == 1 {
            swap(&mut self.now, &mut self.next);
        }
    }

    /// The bits in which any row differs from `earlier`.
    fn differences(&self, earlier: &[u64]) -> LaneWords {
        vectorize!(self.cpu, |zero| {
            let (mut changed, mut lanes) = (zero, [0; MOST_LANES]);
            for start in (0..earlier.len()).step_by(self.length) {
                let rows = start + zero.len()..start + self.length - zero.len();
                for (&new, &old) in
                    vectors(zero, &self.now[rows.clone()]).iter().zip(vectors(zero, &earlier[rows]))
                {
                    changed |= new ^ old;
                }
            }
            changed.store_slice(&mut lanes[..zero.len()]);
            lanes
        })
    }

    /// Adds to `results` the boards that are `chosen` by their bits in their first lanes.
    #[inline]
    fn save(&self, results: &mut [u64], chosen: LaneWords) {
        if chosen.iter().any(|&bits| bits != 0) {
            vectorize!(self.cpu, |zero| {
                let mut mask = zero | chosen[0];
                if self.parts.is_none() {
                    mask.copy_from_slice(&chosen[..zero.len()]);
                }
                for (result, &row) in
                    vectors_mut(zero, results).iter_mut().zip(vectors(zero, self.now))
                {
                    *result |= row & mask;
                }
            });
        }
    }

    /// Puts each board's population in `trace`, a `stride` apart.
    fn count_cells(&mut self, trace: &mut [u64], stride: usize) {
        // Each cell is to be counted once, so the halos and the second copy of a shared row are
        // left out.
        let (lanes, layers) = (self.cpu.lanes(), layers(self.options.rule.states()));
        let shared = self.parts.map_or(0, |parts| parts.shared);
        if shared > 0 {
            self.next.copy_from_slice(self.now);
        }
        let rows = if shared > 0 { &mut *self.next } else { &mut *self.now };
        for layer in (0..layers).filter(|_| layers > 1 || shared > 0) {
            let layer = &mut rows[layer * self.length..][..self.length];
            layer[..lanes].fill(0);
            layer[self.length - lanes..].fill(0);
            layer[self.length - 2 * lanes..][..shared].fill(0);
        }
        let rows = &rows[lanes * usize::from(layers == 1)
            ..self.length * layers - lanes * usize::from(layers == 1)];
        vectorize!(self.cpu, |zero| {
            for field in 0..self.count.div_ceil(zero.len()) {
                let bits = zero | low_bits(self.n) << (field * self.n);
                let counts = count_by_lane(zero, vectors(zero, rows), layers, bits);
                if self.parts.is_some() {
                    trace[0] = counts.reduce_sum();
                    continue;
                }
                for (board, &cells) in (field * zero.len()..self.count).zip(counts.iter()) {
                    trace[board * stride] = cells;
                }
            }
        });
    }

    /// Packs the boards into `now`, by way of `next`, and says whether every cell was valid.
    fn load(&mut self, mut boards: BatchMut) -> bool {
        let (cpu, lanes, states) = (self.cpu, self.cpu.lanes(), self.options.rule.states());
        if let Some(parts) = self.parts {
            let valid = pack(
                cpu,
                boards.board(0).as_view(),
                states,
                self.next,
                Places::in_order(1, 0, self.length),
            );
            self.for_interleaved_rows(parts, |packed, interleaved| *interleaved = *packed);
            return valid;
        }
        let mut valid = true;
        for field in 0..self.count.div_ceil(lanes) {
            let mut boards = boards.split_off(lanes);
            // A contiguous board is packed as one long row, whatever its width. Cutting that into
            // rows is then done for all the lanes at once.
            let pitch = if let Some(flat) = boards.flattened() {
                valid &= pack(
                    cpu,
                    flat.as_view(),
                    states,
                    self.next,
                    Places::in_order(1, lanes, self.length),
                );
                self.n
            } else {
                for lane in 0..boards.count() {
                    let places = Places::in_order(lanes, 0, self.length);
                    valid &= pack(
                        cpu,
                        boards.board(lane).as_view(),
                        states,
                        &mut self.next[lane..],
                        places,
                    );
                }
                64
            };
            vectorize!(cpu, |zero| self.cut(zero, pitch, field));
        }
        valid
    }

    /// The reverse of [`Self::load`].
    fn store(&mut self, mut boards: BatchMut) {
        let (cpu, lanes, states) = (self.cpu, self.cpu.lanes(), self.options.rule.states());
        if let Some(parts) = self.parts {
            self.for_interleaved_rows(parts, |packed, interleaved| *packed = *interleaved);
            return unpack(
                cpu,
                self.next,
                Places::in_order(1, 0, self.length),
                states,
                boards.board(0),
            );
        }
        for field in 0..self.count.div_ceil(lanes) {
            let mut boards = boards.split_off(lanes);
            let pitch = if boards.flattened().is_some() { self.n } else { 64 };
            vectorize!(cpu, |zero| self.join(zero, pitch, field));
            if let Some(flat) = boards.flattened() {
                unpack(cpu, self.next, Places::in_order(1, lanes, self.length), states, flat);
                continue;
            }
            for lane in 0..boards.count() {
                let places = Places::in_order(lanes, 0, self.length);
                unpack(cpu, &self.next[lane..], places, states, boards.board(lane));
            }
        }
    }

    /// Visits each row's word in `next`, where they are in order, with its word in `now`.
    #[inline(always)]
    fn for_interleaved_rows(&mut self, parts: Interleave, visit: impl Fn(&mut u64, &mut u64)) {
        let (lanes, mut start) = (self.cpu.lanes(), 0);
        while start < self.now.len() {
            let (packed, interleaved) = (&mut self.next[start..], &mut self.now[start..]);
            for lane in 0..lanes {
                let mut at = lane;
                for packed in &mut packed[parts.start(lane)..][..parts.length] {
                    at += lanes;
                    visit(packed, &mut interleaved[at]);
                }
            }
            start += self.length;
        }
    }

    /// Cuts each lane of `next` into rows that start `pitch` bits apart, and adds them to a `field`.
    #[inline(always)]
    fn cut<V: Words>(&mut self, zero: V, pitch: usize, field: usize) {
        let n = self.n;
        let layers =
            self.now.chunks_exact_mut(self.length).zip(self.next.chunks_exact(self.length));
        for (rows, packed) in layers {
            let packed = vectors(zero, packed);
            for (row, cells) in vectors_mut(zero, rows)[1..=self.m].iter_mut().enumerate() {
                let (word, bit) = (row * pitch / 64, (row * pitch % 64) as u32);
                let mut bits = packed[word] >> bit;
                if bit as usize + n > 64 {
                    bits |= packed[word + 1] << (64 - bit);
                }
                *cells |= (bits & low_bits(n)) << (field * n) as u32;
            }
        }
    }

    /// The reverse of [`Self::cut`].
    #[inline(always)]
    fn join<V: Words>(&mut self, zero: V, pitch: usize, field: usize) {
        let n = self.n;
        let layers =
            self.now.chunks_exact(self.length).zip(self.next.chunks_exact_mut(self.length));
        for (rows, packed) in layers {
            let (packed, mut pending) = (vectors_mut(zero, packed), zero);
            for (row, &cells) in vectors(zero, rows)[1..=self.m].iter().enumerate() {
                let (word, bit) = (row * pitch / 64, (row * pitch % 64) as u32);
                let cells = cells >> (field * n) as u32 & low_bits(n);
                pending |= cells << bit;
                if bit as usize + pitch >= 64 {
                    (packed[word], pending) = (pending, cells >> 1 >> (63 - bit));
                }
            }
            packed[self.m * pitch / 64] = pending;
        }
    }
}
