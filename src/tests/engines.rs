//! The engines' one interface.

use super::*;
use crate::cells::block::{self, BlockBuffer, SIDE};
use crate::engine::sparse::Sparse;
use crate::engine::{At, Engine, PLANE};
use crate::sys::pace::Pace;

/// The cells by way of `for_blocks`, with which every other way of reading them must agree.
fn cells_at(engine: &dyn Engine, at: At) -> Cells {
    let (mut cells, mut buffer) = (Cells::new(), BlockBuffer::new());
    let listed = engine.for_blocks(at, PLANE, &mut |corner, block| {
        let (again, before) = (buffer.block(block.len()), cells.len());
        engine.read(at, corner, 0..SIDE, again);
        assert!(again == block && corner == block::corner_of(corner.0, corner.1));
        for (row, column) in (0..SIDE * SIDE).map(|at| (at / SIDE, at % SIDE)) {
            if let state @ 1.. = block::state_at(block, row, column) {
                cells.insert((corner.0 + row as i64, corner.1 + column as i64), state);
            }
        }
        assert!(cells.len() > before, "a block is empty, or has come twice");
        Ok(())
    });
    assert_eq!(listed.and(engine.population(at)), Ok(cells.len() as u128));
    assert_eq!(engine.extent(at), Ok(extent_of(&cells)));
    cells
}

#[test]
fn a_snapshot_keeps_its_cells_whatever_is_done() {
    seeds(150, |rng, cpu| {
        let options = Options { rule: any_rule(rng), edges: pick(rng, &Edges::ALL), threads: 0 };
        let size = pick(rng, &[(20, 20), (70, 130), (300, 70)]);
        let (mut grid, mut kept) = (any_grid(rng, cpu, size, &options), Vec::new());
        if grid.is_open() {
            grid.reframe(size, (rng.i64(-99..99), rng.i64(-1 << 40..1 << 40))).unwrap();
        }
        for _ in 0..14 {
            match rng.u8(..8) {
                0 | 1 => {
                    let (row, column) = (rng.usize(..size.0 - 9), rng.usize(..size.1 - 9));
                    put(&mut grid, row as i64, column as i64, &soup(rng, (9, 9), &options.rule));
                }
                2 | 3 => {
                    let (most, pace) = (pick(rng, &[1, 1, 2, 50]), &mut Pace::new(false));
                    grid.engine.advance(0, most, &mut grid.plan, pace).unwrap();
                }
                4 => kept.push((grid.engine.snapshot().unwrap(), cells_at(&*grid.engine, None))),
                5 if !kept.is_empty() => drop(kept.swap_remove(rng.usize(..kept.len()))),
                6 if !kept.is_empty() => {
                    let (snapshot, cells) = &kept[rng.usize(..kept.len())];
                    grid.engine.restore(snapshot);
                    assert!(cells_at(&*grid.engine, None) == *cells);
                }
                _ if rng.bool() => grid.engine.clear(),
                _ => grid.engine.release(),
            }
            let now = cells_at(&*grid.engine, None);
            for (snapshot, cells) in &kept {
                assert!(cells_at(&*grid.engine, Some(snapshot)) == *cells);
                let matches = grid.engine.matches(snapshot).unwrap();
                assert!(matches == (now == *cells) || !matches && options.rule.fills_space());
            }
        }
    });
}

#[test]
fn trees_are_compared_and_saved_however_they_are_aligned() {
    seeds(60, |rng, cpu| {
        let rule = any_rule(rng);
        let patch = soup(rng, (70, 40), &rule);
        let far = pick(rng, &[50, 1 << 20, 1 << 59]);
        let (row, column) = (rng.i64(-far..far), rng.i64(-far..far));
        let [first, mut second] = [1, 2].map(|calls| {
            let mut grid = Grid::on(cpu, (3, 3), &open(rule), 0).unwrap();
            grid.reframe((3, 3), (rng.i64(-far..far), rng.i64(-far..far))).unwrap();
            put(&mut grid, row, column, &patch);
            (0..calls).for_each(|_| grid.run(2 / calls).unwrap());
            grid
        });
        let saved = Grid::parse(first.format(Format::Macrocell).unwrap()).unwrap();
        assert!(live_cells(&saved) == live_cells(&first) && saved.origin() == first.origin());
        assert_eq!((first.is_same_as(&second), saved.is_same_as(&second)), (Ok(true), Ok(true)));
        if let Some((&(row, column), &state)) = live_cells(&second).last_key_value() {
            second.set_cell(row, column, 0).and(second.set_cell(row + 1, column, state)).unwrap();
            assert_eq!(first.is_same_as(&second), Ok(false));
        }
    });
}

#[test]
fn sparse_tiles_follow_the_reference_through_edits_and_snapshots() {
    seeds(120, |rng, cpu| {
        let (rule, pace) = (any_rule(rng), &mut Pace::new(false));
        let (mut tiles, mut generation) = (Sparse::new(cpu, &rule).unwrap(), rng.u64(..2));
        let (mut expected, mut kept) = (Cells::new(), None);
        let mut source = Grid::on(cpu, (0, 0), &open(rule), 0).unwrap();
        for _ in 0..8 {
            match rng.u8(..6) {
                0 | 1 => {
                    source.engine.load(&tiles, None, &mut |_| Ok(())).unwrap();
                    // Four tiles meet at row 64 and column 0.
                    put(&mut source, rng.i64(40..80), rng.i64(-30..30), &soup(rng, (7, 9), &rule));
                    let copy = source.engine.for_blocks(None, PLANE, &mut |corner, block| {
                        tiles.write(corner, 0..SIDE, block).map(drop)
                    });
                    expected = copy.map(|()| cells_at(&tiles, None)).unwrap();
                    assert!(live_cells(&source).iter().all(|(at, state)| expected[at] == *state));
                }
                2 => kept = Some((tiles.snapshot().unwrap(), expected.clone(), generation)),
                3 if let Some((snapshot, cells, then)) = &kept => {
                    assert!(cells_at(&tiles, Some(snapshot)) == *cells);
                    assert_eq!(tiles.matches(snapshot), Ok(*cells == expected));
                    tiles.restore(snapshot);
                    (expected, generation) = (cells.clone(), *then);
                }
                _ => {
                    let end = generation + pick(rng, &[1, 3, 4, 13]);
                    expected = (generation..end)
                        .fold(expected, |cells, at| reference::step_plane(&cells, &rule, at));
                    while generation < end {
                        generation += tiles
                            .advance(generation, end - generation, &mut source.plan, pace)
                            .unwrap();
                    }
                }
            }
            assert!(cells_at(&tiles, None) == expected);
        }
    });
}
