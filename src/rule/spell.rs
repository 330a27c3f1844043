//! Writing a rule in Golly's canonical spelling.

use super::hensel::{letter, letter_of};
use super::{ALL, CENTRE, Neighbours, Notation, Rule};
use core::fmt::{self, Display, Formatter, Write};

pub const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The cells whose states number a MAP's outcomes, the most significant first.
pub(super) fn map_order(notation: Notation) -> &'static [usize] {
    match notation.neighbours {
        Neighbours::Moore => &[256, 128, 64, 32, 16, 8, 4, 2, 1],
        Neighbours::Hexagonal if notation.is_generations => &[256, 128, 32, 16, 8, 2, 1],
        // Golly's algorithms disagree here. This is QuickLife's order.
        Neighbours::Hexagonal => &[2, 1, 32, 16, 8, 256, 128],
        Neighbours::VonNeumann => &[128, 32, 16, 8, 2],
    }
}

impl Display for Rule {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Notation { neighbours, is_map, is_generations } = self.notation;
        let (birth, survival) = (Spelled(self, 0), Spelled(self, CENTRE));
        match (is_map, is_generations) {
            (true, _) => self.spell_map(out)?,
            (false, true) => write!(out, "{survival}/{birth}")?,
            (false, false) => write!(out, "B{birth}/S{survival}")?,
        }
        if is_generations {
            write!(out, "/{}", self.states)?;
        }
        match neighbours {
            Neighbours::Hexagonal if !is_map => out.write_char('H'),
            Neighbours::VonNeumann if !is_map => out.write_char('V'),
            _ => Ok(()),
        }
    }
}

impl Rule {
    /// More than the bytes of any rule's spelling.
    pub(crate) const LONGEST_SPELLING: usize = 128;

    fn spell_map(&self, out: &mut Formatter) -> fmt::Result {
        let order = map_order(self.notation);
        let outcome = |number: usize| {
            let cells =
                order.iter().rev().enumerate().map(|(bit, cell)| (number >> bit & 1) * cell);
            usize::from(number >> order.len() == 0 && self.next(cells.sum()))
        };
        out.write_str("MAP")?;
        (0..1 << order.len()).step_by(6).try_for_each(|first| {
            let value = (first..first + 6).fold(0, |value, number| 2 * value + outcome(number));
            out.write_char(BASE64[value].into())
        })
    }
}

/// A rule's birth list, or with [`CENTRE`] its survival list.
struct Spelled<'a>(&'a Rule, usize);

impl Display for Spelled<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self(rule, centre) = *self;
        // For each count, the letters whose outcome is dead and those whose is alive, if any has.
        let mut letters = [[None; 2]; 9];
        for surroundings in (0..=ALL).filter(|at| at & CENTRE == centre) {
            let of_count = &mut letters[rule.notation.neighbours.count(surroundings) as usize];
            *of_count[usize::from(rule.next(surroundings))].get_or_insert(0) |=
                letter_of(rule.notation.neighbours, surroundings);
        }
        for (count, letters) in letters.into_iter().enumerate() {
            let (sign, letters): (_, u32) = match letters {
                [_, None] => continue,
                [None, _] => ("", 0),
                [Some(dead), Some(alive)] if dead.count_ones() + 1 < alive.count_ones() => {
                    ("-", dead)
                }
                [_, Some(alive)] => ("", alive),
            };
            write!(out, "{count}{sign}")?;
            let mut names = (b'a'..=b'z').filter(|&name| letters & letter(name) != 0);
            names.try_for_each(|name| out.write_char(name.into()))?;
        }
        Ok(())
    }
}
