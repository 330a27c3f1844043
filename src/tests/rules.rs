//! Rule strings, and the circuits that every kernel feeds.

use super::*;
use crate::Orientation;
use crate::rule::stencil::counts::{Hexagonal, Moore};
use crate::rule::stencil::{Stencil, life::Life, with_stencil};
use crate::rule::{Counts, Neighbours, Outcomes};
use crate::sys::simd::{Words, baseline};
use fearless_simd::{SimdBase, u64x8};

fn next<V: Words>(zero: V, stencil: &impl Stencil<V>, nine: [u64; 9]) -> u64 {
    let nine = nine.map(|word| zero | word);
    stencil.next(nine[4], [0, 3, 6].map(|at| stencil.keep(nine[at], nine[at + 1], nine[at + 2])))[1]
}

#[test]
fn stencils_are_right_for_every_neighbourhood() {
    seeds(200, |rng, cpu| {
        let rule = any_rule(rng);
        // Each bit of the eight words is one of the 512.
        for first in (0..512).step_by(64) {
            let word = |of: &dyn Fn(usize) -> bool| {
                (0..64).map(|bit| u64::from(of(first + bit)) << bit).sum::<u64>()
            };
            let nine: [u64; 9] =
                core::array::from_fn(|cell| word(&|around| around >> (8 - cell) & 1 == 1));
            let expected = word(&|around| rule.next(around));
            assert_eq!(
                with_stencil!(cpu, rule, |zero, stencil| next(zero, stencil, nine)),
                expected,
                "{rule}"
            );
            // At this width the circuits are those of three-input gates, whatever the CPU.
            let wide = u64x8::splat(baseline(), 0);
            let found = match &rule.outcomes {
                Outcomes::Counts(Counts::LIFE) => next(wide, &Life, nine),
                Outcomes::Counts(lists @ Counts { neighbours: Neighbours::Moore, .. }) => {
                    next(wide, &Moore::new(lists, wide), nine)
                }
                Outcomes::Counts(lists) => next(wide, &Hexagonal::new(lists, wide), nine),
                Outcomes::Table(_) => continue,
            };
            assert_eq!(found, expected, "{rule}");
        }
    });
}

#[test]
fn spellings() {
    const LIFE_MAP: &str =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    for (texts, canonical) in [
        (
            &[
                "b3/s23",
                "23/3",
                "S23/B3",
                "B3S23",
                " b3_s32 ",
                "Life",
                "LifeHistory",
                "B3/S23Super",
            ][..],
            "B3/S23",
        ),
        (&["HighLife", "23/36"], "B36/S23"),
        (&["Day & Night"], "B3678/S34678"),
        (&["seeds", "B2/S", "/2"], "B2/S"),
        (&["tlife", "B3/S2-i34q", "b3s2acekn34q"], "B3/S2-i34q"),
        (&["B2/S34H", "34/2h"], "B2/S34H"),
        (&["B2o/S2m34H", "b2-mps2m34h"], "B2o/S2m34H"),
        (&["B2/S34h/4", "g4b2s34h"], "34/2/4H"),
        (&["B2c2e3/S23"], "B2ce3/S23"),
        (&["B2-a2-c/S"], "B2-ac/S"),
        (&["History"], "B3/S23"),
        (&["b2/s013v"], "B2/S013V"),
        (&["Star Wars", "345/2/4", "B2/S345/C4", "g4b2s345", "B2/S345/4"], "345/2/4"),
        (&["Brian's Brain", "B2/S/C3"], "/2/3"),
        (&[LIFE_MAP, &format!("{LIFE_MAP}==")], LIFE_MAP),
    ] {
        texts.iter().for_each(|text| assert_eq!(rule(text).to_string(), canonical, "{text}"));
    }
    assert!(rule(LIFE_MAP).is_life());
    let hexagonal = |suffix| rule(&format!("MAPAE4n+Hx2QpJd0s9yT7vBmw{suffix}"));
    assert!(
        hexagonal("History").acts_like(&hexagonal("/2"))
            && !hexagonal("").acts_like(&hexagonal("/2"))
    );
    assert!(matches!(rule("B2acekin/S3").outcomes, Outcomes::Counts(_)));
    seeds(500, |rng, _| {
        let any = any_rule(rng);
        assert_eq!(rule(&any.to_string()), any);
    });
}

#[test]
fn refusals_quote_the_rule_and_name_its_family() {
    for (text, kind, cause) in [
        ("B9/S", Error::BadRule, "a 9"),
        ("B3/S23:T5,5", Error::BadRule, "set the edges"),
        ("B7/S2H", Error::BadRule, "more neighbours"),
        ("B2z/S", Error::BadRule, "letter"),
        ("23/03/3", Error::BadRule, "B0"),
        ("2/2/257", Error::BadRule, "2 to 256"),
        ("MAPAB", Error::BadRule, "base64"),
        ("", Error::BadRule, "malformed"),
        ("R5,C0,M1,S34..58,B34..45,NM", Error::UnsupportedRule, "Larger than Life"),
        ("WireWorld", Error::UnsupportedRule, "rule tables"),
        ("B2a/S2H", Error::BadRule, "letter"),
        ("B2o/S2", Error::BadRule, "letter"),
        ("B2a2-c/S", Error::BadRule, "repeats"),
    ] {
        let error = text.parse::<Rule>().unwrap_err();
        assert!(
            error.kind == kind && error.message().contains(cause) && error.message().contains(text),
            "{error:?}"
        );
    }
}

#[test]
fn a_turned_board_follows_the_turned_rule() {
    seeds(100, |rng, _| {
        let (options, turn) = (any_options(rng), Orientation::new(rng.u8(..4), rng.bool()));
        let turned = |board: &Reference| {
            Reference::from_fn(9, 9, |row, column| {
                let (row, column) = turn.inverse().place((row as i64, column as i64), (9, 9));
                board.get(row as usize, column as usize)
            })
        };
        let (board, rule) = (soup(rng, (9, 9), &options.rule), options.rule.oriented(turn));
        assert_eq!(
            turned(&board).step(&Options { rule, ..options }),
            turned(&board.step(&options))
        );
    });
}
