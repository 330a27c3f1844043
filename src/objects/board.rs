//! The parts of a board that has settled.
//!
//! The envelope of a whole cycle falls into pieces that never affect each other. A piece is parts if
//! the checker says so, with the edges taken into account. Otherwise it needs the edges, as a still life
//! does that leans on a wall, and it has no apgcode.

use super::cells::{LiveCell, extent, list_cells};
use super::check::{FOR_EVER, find_clash, refute};
use super::envelope::Envelope;
use super::guess::{Guess, Setting};
use super::neighbours::NEAR;
use super::orbit::{Orbits, Part};
use super::periods::{greatest_common_divisor, least_common_multiple, reduced};
use super::pieces::{Torus, for_pieces};
use super::survey::{Survey, watch_and_guess};
use crate::cells::Region;
use crate::error::Result;
use crate::grid::{Grid, Moment, Transaction};
use crate::sys::memory::{Map, collect, extend, insert, push};
use crate::sys::pace::Spend;

/// A longer cycle on a torus is likely to be that of spaceships, which need no envelope.
const SHORT_CYCLE: u64 = 1024;
/// The most parts that are followed round a torus, times the legs of their journey.
const MOST_LEGS: u64 = 1 << 26;

/// Live cells that have no apgcode.
pub struct Unnamed {
    pub bounds: Region,
    pub population: u64,
    /// With its motion. None unless they are known to repeat.
    pub period: Option<(u64, (i64, i64))>,
}

impl Unnamed {
    pub fn new(cells: &[LiveCell], period: Option<u64>) -> Self {
        let period = period.map(|period| (period, (0, 0)));
        Self { bounds: extent(cells), population: cells.len() as u64, period }
    }
}

/// What is on a board that repeats from now on with this `period`. It is left in any phase.
pub fn survey_board(
    grid: &mut Transaction,
    orbits: &mut Orbits,
    period: u64,
) -> Result<(Survey, Vec<Unnamed>)> {
    let (edges, generation, torus) = (Boundary::of(grid), grid.generation(), Torus::of(grid));
    if torus.0.is_some() && period > SHORT_CYCLE {
        let (Guess { parts, .. }, cells) = watch_and_guess(grid, orbits, 0)?;
        if edges.allows(orbits, &parts, &cells, &mut |work| grid.spend(work))? {
            return Ok((Survey { generation, parts }, Vec::new()));
        }
    }
    let (first, cells) = (grid.hide()?, list_cells(grid, orbits.spare_memory)?);
    let places = Envelope::watch(grid, period - 1, orbits)?.with(&cells, orbits)?;
    let setting = Setting { generation, longest_period: period, torus };
    let (mut parts, mut others) = (Vec::new(), Vec::new());
    for_pieces(&places, NEAR, torus, &mut |work| grid.spend(work), &mut |piece, spend| {
        let mut places = collect(piece.iter().copied())?;
        torus.wrap_all(&mut places);
        let cells = collect(places.iter().copied().filter(|place| place.2 != 0))?;
        let guess = Guess::new(orbits, &places, setting, spend)?;
        match !cells.is_empty() && edges.allows(orbits, &guess.parts, &cells, spend)? {
            true => extend(&mut parts, guess.parts.into_iter()),
            false => push(&mut others, collect(piece.iter().copied())?),
        }
    })?;
    let (mut unnamed, mut later) = (Vec::new(), Map::default());
    for mut piece in others {
        let period = reduced(period, |time| {
            Ok(time % orbits.least_period == 0
                && is_back(grid, &piece, (&first, time), &mut later, orbits)?)
        })?;
        piece.retain(|place| place.2 != 0);
        push(&mut unnamed, Unnamed::new(&piece, Some(period)))?;
    }
    Ok((Survey { generation, parts }, unnamed))
}

/// Whether a `piece` of the envelope has the same states some `time` after the `first` generation.
/// `later` keeps the board's cells at each time that has been asked for.
fn is_back(
    grid: &mut Transaction,
    piece: &[LiveCell],
    (first, time): (&Moment, u64),
    later: &mut Map<u64, Vec<LiveCell>>,
    orbits: &Orbits,
) -> Result<bool> {
    if !later.contains_key(&time) {
        grid.go_on_from(first, time)?;
        insert(later, time, list_cells(grid, orbits.spare_memory)?)?;
    }
    let (cells, torus) = (&later[&time], Torus::of(grid));
    Ok(piece.iter().all(|&(row, column, state)| {
        let found = cells.binary_search_by_key(&torus.wrap((row, column)), |cell| (cell.0, cell.1));
        found.map_or(0, |index| cells[index].2) == state
    }))
}

/// What a board's edges mean for parts that are run as if on the plane.
enum Boundary {
    /// They must stay inside this.
    Walls(Region),
    /// The plane is tiled with copies of the board, which has so many rows and columns.
    Seams(i64, i64),
}

impl Boundary {
    fn of(grid: &Grid) -> Self {
        match Torus::of(grid).0 {
            Some((m, n)) => Self::Seams(m, n),
            // Under B0 what lies beyond the edges is unlike the background, as a live cell is.
            None if grid.options().rule.fills_space() => Self::Walls(grid.frame().grown(-NEAR)),
            None => Self::Walls(grid.frame()),
        }
    }

    /// Whether some `cells` alone on the board would be these `parts` for ever.
    fn allows(
        &self,
        orbits: &Orbits,
        parts: &[Part],
        cells: &[LiveCell],
        spend: Spend,
    ) -> Result<bool> {
        match *self {
            Self::Walls(inside) => {
                let stays = |&part: &Part| {
                    orbits[part].velocity.is_zero()
                        && inside.contains(orbits[part].hull.moved(part.place))
                };
                Ok(parts.iter().all(stays) && refute(orbits, parts, cells, spend)?.is_none())
            }
            Self::Seams(m, n) => {
                let mut drawn = orbits.draw(parts, 0, spend)?;
                Torus(Some((m, n))).wrap_all(&mut drawn);
                Ok(drawn == cells && never_clash_on_torus(orbits, parts, (m, n), spend)?)
            }
        }
    }
}

/// Follows `parts` until they are all back, in legs that are short enough for a few copies of each.
fn never_clash_on_torus(
    orbits: &Orbits,
    parts: &[Part],
    (m, n): (i64, i64),
    spend: Spend,
) -> Result<bool> {
    let lap = |&part: &Part| {
        let (orbit, torus) = (&orbits[part], [m, n].map(i64::unsigned_abs));
        let motion = [orbit.motion.0, orbit.motion.1].map(i64::unsigned_abs);
        let periods =
            [0, 1].map(|axis| torus[axis] / greatest_common_divisor(torus[axis], motion[axis]));
        least_common_multiple(periods).and_then(|periods| periods.checked_mul(orbit.period()))
    };
    // Parts that keep pace are the same to each other wherever they are.
    if parts.array_windows().all(|&[a, b]| orbits[a].velocity == orbits[b].velocity) {
        let copies = tiled(orbits, parts, (m, n), 0, 0)?;
        return Ok(find_clash(orbits, &copies, FOR_EVER, spend)?.is_none());
    }
    let journey = parts.iter().try_fold(1, |all, part| least_common_multiple([all, lap(part)?]));
    let leg = m.min(n) / 4 + 1;
    let legs = journey.map_or(u64::MAX, |journey| journey.div_ceil(leg as u64));
    if legs > MOST_LEGS / parts.len() as u64 {
        return Ok(false);
    }
    for time in (0..legs).map(|done| i128::from(done) * i128::from(leg)) {
        // Nothing is faster than a cell a generation, so two parts close in at most twice as fast.
        let copies = tiled(orbits, parts, (m, n), time, 2 * leg)?;
        if find_clash(orbits, &copies, time..time + i128::from(leg), spend)?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A copy of each part that is on the board at `time`, and every copy that is within `reach` of those.
fn tiled(
    orbits: &Orbits,
    parts: &[Part],
    (m, n): (i64, i64),
    time: i128,
    reach: i64,
) -> Result<Vec<Part>> {
    let largest = parts.iter().map(|&part| orbits[part].hull).map(|hull| hull.m.max(hull.n)).max();
    let (margin, mut copies) = (reach + 2 * largest.unwrap_or(0) + NEAR, Vec::new());
    for &part in parts {
        let (phase, offset) = part.seen_from([0, 0], orbits, time);
        let Region { row, column, .. } = phase.extent.moved(offset);
        let shifts = |at: i64, length: i64| {
            ((-margin - at).div_euclid(length) + 1..=(length + margin - at).div_euclid(length))
                .map(move |laps| laps * length)
        };
        for (down, right) in
            shifts(row, m).flat_map(|down| shifts(column, n).map(move |right| (down, right)))
        {
            push(&mut copies, Part { place: (part.place.0 + down, part.place.1 + right), ..part })?;
        }
    }
    Ok(copies)
}
