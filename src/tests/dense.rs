//! Long runs in which nothing sleeps, and the circuits that all kernels feed.

use super::*;
use crate::rule::circuit::{Circuit, Conway, Sum, Table};
use crate::simd::{Words, vectorize};
use fearless_simd::Simd;

/// Bundles of each size, with and without a narrow strip or a short tile after them.
#[test]
fn woven_boards() {
    seeds(45, |rng, cpu| {
        let size = match rng.bool() {
            true => (pick(rng, &[64, 65, 79]), pick(rng, &[256, 449, 512, 960, 1087])),
            false => (pick(rng, &[256, 257, 272, 300, 515]), pick(rng, &[128, 129, 200])),
        };
        // Unlike a random rule, these never die down.
        let rule = pick(rng, &[Rule::CONWAY, Rule { birth: 0b1010_1011, survival: 0b1_0101_0100 }]);
        let game = any_edges(rng, rule);
        let layout = Layout::with_shape(size.0, size.1, cpu.lanes(), Shape::Strips).unwrap();
        let mut board = Board::with_layout(cpu, layout, game, Memory::Origin).unwrap();
        let mut expected = Reference::from_fn(size.0, size.1, |_, _| rng.f32() < 0.37);
        let mut buffer = Buffer::new(rng, &[expected.clone()]);
        board.load(0, 0, &buffer.view(), &mut any_threads(rng));
        // The second lease is the first to be woven. The second call may start inside it.
        for generations in [pick(rng, &[9, 32, 33, 40]), 31] {
            board.run(generations, &mut any_threads(rng));
            expected = expected.run(game, generations);
            assert!(cells_of(&board) == expected, "{size:?} of {game:?}");
            let population: usize = expected.cells.iter().map(|&cell| usize::from(cell)).sum();
            assert_eq!(board.population(), population as u64, "cells off the board");
        }
    });
}

#[test]
fn circuits_are_right_for_every_neighbourhood() {
    fn check<S: Simd, V: Words<S>>(simd: S, zero: V, rule: Rule) {
        for around in 0..512u64 {
            let cell = |at: usize| zero | (around >> at & 1).wrapping_neg();
            let [a, b, c] = [0, 3, 6].map(|at| Sum::of(cell(at), cell(at + 1), cell(at + 2)));
            let alive = rule.next(around & 16 != 0, (around & !16).count_ones() as usize);
            for rows in [[a, b, c], [a, c, b]] {
                let mut outputs = vec![Table::new(rule, zero).next(cell(4), rows)];
                outputs.extend((rule == Rule::CONWAY).then(|| Conway(simd).next(cell(4), rows)));
                assert!(outputs.iter().all(|next| next[0] == u64::from(alive).wrapping_neg()));
            }
        }
    }
    seeds(20, |rng, cpu| {
        for rule in [Rule::CONWAY, Rule { birth: rng.u16(..512), survival: rng.u16(..512) }] {
            vectorize!(cpu, check(rule));
        }
    });
}
