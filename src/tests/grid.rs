//! Reading, editing, stamping and rendering, on boards, tori and open grids alike.

use super::*;
use crate::{Orientation, Stamp};

fn any_kind(rng: &mut Rng, rule: Rule) -> Options {
    Options { rule, edges: pick(rng, &Edges::ALL), threads: 0 }
}

/// A rectangle on the grid. On an open one it may lie outside the frame.
fn any_part(rng: &mut Rng, grid: &Grid) -> Region {
    let (m, n) = grid.size();
    let (height, width, margin) =
        (side(rng, m), side(rng, n), if grid.is_open() { 150 } else { 0 });
    let mut start = |room: usize| rng.i64(-margin..=room as i64 + margin);
    Region::new(start(m - height), start(n - width), height as i64, width as i64)
}

fn places(part: Region) -> impl Iterator<Item = (i64, i64)> {
    part.rows().flat_map(move |row| part.columns().map(move |column| (row, column)))
}

/// A grid with a few patches of soup.
fn patchy(rng: &mut Rng, cpu: Cpu, size: (usize, usize), options: &Options) -> Grid {
    let mut grid = any_grid(rng, cpu, size, options);
    for _ in 0..rng.u8(..4) {
        let part = any_part(rng, &grid);
        let patch = soup(rng, (part.m.min(90) as usize, part.n.min(90) as usize), &options.rule);
        put(&mut grid, part.row, part.column, &patch);
    }
    // A short step leaves an open grid's tree out of line with its blocks.
    grid.run(rng.u64(..2)).unwrap();
    grid
}

#[test]
fn rectangles_go_in_and_come_out() {
    seeds(200, |rng, cpu| {
        let (size, rule) = (any_size(rng, 30_000), any_rule(rng));
        let options = any_kind(rng, rule);
        let mut grid = patchy(rng, cpu, size, &options);
        let mut expected = live_cells(&grid);
        for _ in 0..3 {
            let part = any_part(rng, &grid);
            let patch = [soup(rng, (part.m as usize, part.n as usize), &rule)];
            let mut buffer = Buffer::new(rng, &patch);
            grid.set_cells(part.row, part.column, buffer.view().as_view()).unwrap();
            expected.extend(places(part).zip(patch[0].cells.iter().copied()));
            expected.retain(|_, state| *state != 0);
            let past =
                (grid.range().rows().end - part.m + 1, grid.range().columns().end - part.n + 1);
            assert_eq!(grid.set_cells(past.0, 0, buffer.view().as_view()), Err(Error::OutOfBounds));
            assert_eq!(grid.get_cells(0, past.1, buffer.view()), Err(Error::OutOfBounds));
            if buffer.spoil(rng, &rule) {
                assert_eq!(grid.set_cells(0, 0, buffer.view().as_view()), Err(Error::BadCell));
            }

            let part = any_part(rng, &grid);
            let cells = places(part).map(|place| *expected.get(&place).unwrap_or(&0)).collect();
            let wanted = [Reference { m: part.m as usize, n: part.n as usize, cells }];
            let mut buffer =
                Buffer::new(rng, &[Reference::from_fn(wanted[0].m, wanted[0].n, |_, _| 7)]);
            grid.get_cells(part.row, part.column, buffer.view()).unwrap();
            assert!(buffer == buffer.holding(&wanted));
            assert_eq!(grid.cell(part.row, part.column), Ok(wanted[0].cells[0]));
            assert_eq!(grid.extent(), Ok(extent_of(&expected)));
        }
        assert!(live_cells(&grid) == expected);
    });
}

#[test]
fn stamps_in_every_orientation_and_mode() {
    seeds(500, |rng, cpu| {
        let (rule, (m, n)) = (any_rule(rng), (side(rng, 150), side(rng, 150)));
        let [options, stamp_options] = [(); 2].map(|()| any_kind(rng, rule));
        let (turns, mirrored, mode) = (rng.u8(..4), rng.bool(), pick(rng, &Stamp::ALL));
        let size = (side(rng, m), side(rng, n));
        let from =
            patchy(rng, cpu, if turns % 2 == 1 { (size.1, size.0) } else { size }, &stamp_options);
        let mut grid = patchy(rng, cpu, (m, n), &options);
        let (row, column) = (rng.i64(-3..m as i64 / 2 + 1), rng.i64(-3..n as i64 / 2 + 1));

        let (before, source) = (live_cells(&grid), live_cells(&from));
        let (mut expected, mut covered) = (before.clone(), Region::default());
        let beyond = if mode == Stamp::And { Region::default() } else { extent_of(&source) };
        for (mut y, mut x) in places(from.frame().union(beyond)) {
            let (state, Region { m: mut height, n: mut width, .. }) =
                (*source.get(&(y, x)).unwrap_or(&0), from.frame());
            x = if mirrored { width - 1 - x } else { x };
            for _ in 0..turns {
                (y, x, height, width) = (x, height - 1 - y, width, height);
            }
            let mut place = (row + y, column + x);
            covered = covered.union(Region::new(place.0, place.1, 1, 1));
            if options.wraps() {
                place = (place.0.rem_euclid(m as i64), place.1.rem_euclid(n as i64));
            }
            let under = *before.get(&place).unwrap_or(&0);
            let result = match (mode, state) {
                (Stamp::Copy, _) | (Stamp::And, 0) => state,
                (Stamp::And, _) | (_, 0) => under,
                (Stamp::Erase, _) => 0,
                (Stamp::Xor, _) if under != 0 => 0,
                _ => state,
            };
            expected.insert(place, result);
        }
        expected.retain(|_, state| *state != 0);
        let fits = grid.range().contains(if options.wraps() {
            Region { row: 0, column: 0, ..covered }
        } else {
            covered
        });
        let stamped = grid.stamp(row, column, &from, Orientation::new(turns, mirrored), mode);
        assert_eq!(stamped, if fits { Ok(()) } else { Err(Error::OutOfBounds) });
        assert!(live_cells(&grid) == if fits { expected } else { before });
    });
}

#[test]
fn a_crop_has_a_regions_cells_where_its_file_had_them() {
    seeds(200, |rng, cpu| {
        let (rule, size) = (any_rule(rng), (side(rng, 200), side(rng, 200)));
        let options = any_kind(rng, rule);
        let (grid, (m, n)) = (patchy(rng, cpu, size, &options), (size.0 as i64, size.1 as i64));
        let onward = if options.wraps() { (rng.i64(-m..m), rng.i64(-n..n)) } else { (0, 0) };
        let part = any_part(rng, &grid).moved(onward);
        let wrap = |(y, x): (i64, i64)| {
            if options.wraps() { (y.rem_euclid(m), x.rem_euclid(n)) } else { (y, x) }
        };
        let (crop, cells) = (grid.crop(part).unwrap(), live_cells(&grid));
        let expected = places(part).filter_map(|(y, x)| {
            Some(((y - part.row, x - part.column), *cells.get(&wrap((y, x)))?))
        });
        assert!(live_cells(&crop) == expected.collect());
        let (corner, (top, left)) = (wrap((part.row, part.column)), grid.origin());
        assert_eq!(
            (crop.origin(), crop.generation()),
            ((top + corner.0, left + corner.1), grid.generation())
        );
        assert_eq!(
            (crop.frame(), crop.options()),
            (Region::new(0, 0, part.m, part.n), &open(rule))
        );
        assert_eq!(grid.crop(Region { m: i64::MAX, ..part }).err(), Some(Error::OutOfBounds));
    });
}

#[test]
fn a_render_counts_each_square() {
    seeds(600, |rng, cpu| {
        let (rule, size) = (any_rule(rng), (side(rng, 300), side(rng, 300)));
        let options = any_kind(rng, rule);
        let grid = patchy(rng, cpu, size, &options);
        let (shift, m, n) =
            (pick(rng, &[0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 30]), side(rng, 40), side(rng, 70));
        let anywhere = (rng.i64(-200..100), rng.i64(-200..100));
        let (row, column) =
            pick(rng, &[(0, 0), (-64, 1), anywhere, anywhere, (-3 << shift, -(5 << shift) / 2)]);
        // How often a cell is seen by each pixel of a row or column.
        let times = |cell: i64, start: i64, pixel: usize, side: usize| {
            let [first, end] = [pixel, pixel + 1].map(|pixel| start + ((pixel as i64) << shift));
            let laps = |place: i64| (place - cell - 1).div_euclid(side as i64);
            if options.wraps() {
                (laps(end) - laps(first)) as u64
            } else {
                (first..end).contains(&cell).into()
            }
        };
        let mut expected = vec![0u64; m * n];
        for &(y, x) in live_cells(&grid).keys() {
            for (pixel, rows) in
                (0..m).map(|at| (at, times(y, row, at, size.0))).filter(|seen| seen.1 > 0)
            {
                (0..n)
                    .for_each(|at| expected[pixel * n + at] += rows * times(x, column, at, size.1));
            }
        }
        let (mut wide, mut narrow) = (vec![9u64; m * n], vec![9u8; m * n]);
        grid.render(row, column, shift, ViewMut::new(&mut wide, m, n).unwrap()).unwrap();
        grid.render(row, column, shift, ViewMut::new(&mut narrow, m, n).unwrap()).unwrap();
        assert!(wide == expected, "{grid:?} at {row}, {column} by {shift}");
        assert!(
            narrow.iter().zip(expected).all(|(&pixel, count)| u64::from(pixel) == count.min(127))
        );
    });
}

#[test]
fn options_change_only_if_the_cells_survive() {
    seeds(300, |rng, cpu| {
        let [old, new] = [any_rule(rng), any_rule(rng)].map(|rule| any_kind(rng, rule));
        let mut grid = patchy(rng, cpu, (70, 130), &old);
        let (before, generation) = (live_cells(&grid), grid.generation());
        let outcome = match grid.frame().contains(extent_of(&before)) || new.edges == Edges::Open {
            _ if before.values().any(|&state| usize::from(state) >= new.rule.states()) => {
                Err(Error::TooFewStates)
            }
            true => Ok(()),
            false => Err(Error::DoesNotFit),
        };
        assert_eq!(grid.set_options(&new), outcome);
        assert_eq!(
            (*grid.options(), grid.generation()),
            (if outcome.is_ok() { new } else { old }, generation)
        );
        assert!(live_cells(&grid) == before);
    });
}

#[test]
fn a_seed_gives_one_soup_of_the_right_density() {
    seeds(10, |rng, cpu| {
        let options = any_kind(rng, Rule::LIFE);
        let mut grid = any_grid(rng, cpu, (300, 1000), &options);
        for (density, slack) in
            [(1.0, 0.0), (0.0, 0.0), (0.001, 70.0), (0.5, 1100.0), (0.37, 1100.0)]
        {
            grid.randomize(density, 7).unwrap();
            assert!(
                (grid.population().unwrap() as f64 - density * 300_000.0).abs() <= slack,
                "{density}"
            );
        }
        // Users' experiments depend on this never changing.
        assert_eq!(grid.population(), Ok(111_145));
    });
}

#[test]
fn a_board_without_cells_takes_no_room() {
    for (m, n) in [(0, 1 << 30), (1 << 30, 0)] {
        let mut grid = Grid::new(m, n, &Options::DEFAULT).unwrap();
        assert_eq!((grid.run(1 << 50), grid.population()), (Ok(()), Ok(0)));
    }
}
