//! Reading rule strings, in the spellings that people use. `docs/formats.md` lists them.

use super::hensel::{self, Letters};
use super::spell::{BASE64, map_order};
use super::{CENTRE, Counts, Neighbours, Notation, Outcomes, Rule, names};
use crate::error::{Error, ParseError, Quoted};
use core::str::FromStr;

/// A kind of failure, and the cause in words that follow the rule's text.
type Refusal = (Error, &'static str);

const MALFORMED: Refusal =
    (Error::BadRule, "is malformed: write it like B3/S23, B2-a/S12, B2/S34H or 345/2/4");

fn bad<T>(cause: &'static str) -> Result<T, Refusal> {
    Err((Error::BadRule, cause))
}

impl FromStr for Rule {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.as_bytes())
    }
}

impl Rule {
    pub(crate) fn parse(text: &[u8]) -> Result<Self, ParseError> {
        Self::parse_marked(text).map(|(rule, _)| rule)
    }

    /// Also returns how many states a file has if the rule ends in History or Super. Those mark
    /// cells without changing what they do: odd states are alive.
    pub(crate) fn parse_marked(text: &[u8]) -> Result<(Self, Option<u8>), ParseError> {
        let text = text.trim_ascii();
        let marked = [("history", 7), ("super", 26)].into_iter().find_map(|(suffix, states)| {
            let (base, end) = text.split_at(text.len().checked_sub(suffix.len())?);
            end.eq_ignore_ascii_case(suffix.as_bytes()).then_some(())?;
            let base = if base.is_empty() { b"Life" } else { base };
            Some((unmarked(base, true).ok().filter(|rule| rule.states == 2)?, Some(states)))
        });
        marked.map_or_else(|| unmarked(text, false).map(|rule| (rule, None)), Ok).map_err(
            |refusal| {
                let (kind, cause) = refusal;
                ParseError::at(text, kind, format_args!("the rule {} {cause}", Quoted(text)))
            },
        )
    }
}

fn unmarked(text: &[u8], was_marked: bool) -> Result<Rule, Refusal> {
    let rule = match text.split_at_checked(3) {
        Some((start, rest)) if start.eq_ignore_ascii_case(b"MAP") => map(rest, was_marked),
        _ => lists(text).or_else(|refusal| match names::look_up(text) {
            Some(rule) => lists(rule),
            None => Err(other_family(text).map_or(refusal, |is| (Error::UnsupportedRule, is))),
        }),
    }?;
    match rule.notation.is_generations && rule.fills_space() {
        true => bad("has B0, which no Generations rule can have"),
        false => Ok(rule),
    }
}

/// What a text that is none of our rules seems to be.
fn other_family(text: &[u8]) -> Option<&'static str> {
    let has = |byte| text.contains(&byte);
    let mut word = text.iter().take_while(|byte| byte.is_ascii_alphabetic());
    let first = text.first().map(u8::to_ascii_uppercase).zip(text.get(1));
    Some(match (first, text.last()?.to_ascii_uppercase()) {
        (Some((b'R', b'0'..=b'9')), _) => "is a Larger than Life rule, which is not supported",
        (Some((b'W', b'0'..=b'9')), _) => "is a one-dimensional rule, which is not supported",
        (Some((b'M', b'0'..=b'9')), _) if has(b',') => "is a Margolus rule, which is not supported",
        _ if !word.all(|letter| b"BSGbsg".contains(letter)) => {
            "is not a well-known name, and rule tables (.rule files) are not supported"
        }
        (_, b'L') => "is a triangular rule, which is not supported",
        _ => return None,
    })
}

/// Reads what follows `MAP`. Base64 has a slash of its own, so only the length tells where it ends.
fn map(text: &[u8], was_marked: bool) -> Result<Rule, Refusal> {
    let sizes = [(86, Neighbours::Moore), (22, Neighbours::Hexagonal), (6, Neighbours::VonNeumann)];
    for (length, neighbours) in sizes {
        let Some((digits, rest)) = text.split_at_checked(length) else { continue };
        let mut values = [0; 86];
        let read = values.iter_mut().zip(digits).try_for_each(|(value, digit)| {
            BASE64.iter().position(|known| known == digit).map(|found| *value = found)
        });
        let states = match rest.strip_prefix(b"==").unwrap_or(rest) {
            _ if read.is_none() => continue,
            [] => None,
            [b'/', count @ ..] if count.iter().all(u8::is_ascii_digit) => Some(states(count)?.0),
            _ => continue,
        };
        let notation = Notation { neighbours, is_map: true, is_generations: states.is_some() };
        // Golly reads the MAP of a History or Super rule as it does that of a Generations rule.
        let order = map_order(Notation {
            is_generations: notation.is_generations || was_marked,
            ..notation
        });
        let outcomes = Outcomes::from_fn(&|surroundings| {
            let bits = order.iter().map(|&cell| usize::from(surroundings & cell > 0));
            let number = bits.fold(0, |number, bit| 2 * number + bit);
            values[number / 6] >> (5 - number % 6) & 1 == 1
        });
        return Ok(Rule { outcomes, states: states.unwrap_or(2), notation });
    }
    bad("is not a MAP of 86, 22 or 6 base64 characters")
}

/// The count of states that starts `text`, and what follows it.
fn states(text: &[u8]) -> Result<(u16, &[u8]), Refusal> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    match str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()) {
        Some(count @ 2..=256) => Ok((count, rest.trim_ascii_start())),
        _ => bad("is a Generations rule, whose count of states must be from 2 to 256"),
    }
}

/// Reads a birth list and a survival list, with perhaps a count of states and a neighbourhood.
fn lists(text: &[u8]) -> Result<Rule, Refusal> {
    fn past_slash(text: &[u8]) -> Option<&[u8]> {
        matches!(text, [b'/' | b'_', ..]).then(|| text[1..].trim_ascii_start())
    }
    let (mut count, mut rest) = (None, text);
    if let [b'g' | b'G', b'0'..=b'9', ..] = text {
        (count, rest) = states(&text[1..]).map(|(count, rest)| (Some(count), rest))?;
    }
    let first = List::read(&mut rest)?;
    let has_slash = past_slash(rest).inspect(|after| rest = after).is_some();
    let second = List::read(&mut rest)?;
    // lifelib puts the neighbourhood before the count of states.
    let early =
        rest.split_off(..usize::from(matches!(rest, [b'h' | b'H' | b'v' | b'V', b'/', ..])));
    if let Some([b'c' | b'C' | b'g' | b'G', third @ ..] | third) = past_slash(rest)
        && count.is_none()
    {
        (count, rest) = states(third).map(|(count, rest)| (Some(count), rest))?;
    }
    let neighbours = match (early.unwrap_or_default(), rest) {
        ([], []) => Neighbours::Moore,
        ([], [b'h' | b'H']) | ([b'h' | b'H'], []) => Neighbours::Hexagonal,
        ([], [b'v' | b'V']) | ([b'v' | b'V'], []) => Neighbours::VonNeumann,
        (_, [b':', ..]) => {
            return bad("names a board, which only a file may do: set the edges instead");
        }
        _ => return Err(MALFORMED),
    };
    let birth_first = match (first.is_birth, second.is_birth) {
        (Some(one), Some(other)) if one == other => return Err(MALFORMED),
        (Some(is_birth), _) => is_birth,
        (None, _) if !has_slash => return Err(MALFORMED),
        (None, label) => label == Some(false),
    };
    let [birth, survival] = if birth_first { [first, second] } else { [second, first] };
    let has_letters = birth.letters != [0; 9] || survival.letters != [0; 9];
    if (birth.counts | survival.counts) >> neighbours.count(usize::MAX) > 1 {
        return bad("counts more neighbours than a cell has in that neighbourhood");
    }
    for (list, count) in
        [&birth, &survival].into_iter().flat_map(|list| (0..9).map(move |count| (list, count)))
    {
        let named = list.letters[count as usize];
        if named != 0 && named & !hensel::letters_of_count(neighbours, count) != 0 {
            return bad("has an isotropic letter that its count of neighbours lacks");
        }
    }
    let outcomes = match has_letters {
        false => {
            Outcomes::Counts(Counts { neighbours, birth: birth.counts, survival: survival.counts })
        }
        true => Outcomes::from_fn(&|at| {
            (if at & CENTRE == 0 { &birth } else { &survival }).has(neighbours, at)
        }),
    };
    let notation = Notation { neighbours, is_map: false, is_generations: count.is_some() };
    Ok(Rule { outcomes, states: count.unwrap_or(2), notation })
}

/// A birth or survival list.
#[derive(Default)]
struct List {
    /// What its label says, if it has one.
    is_birth: Option<bool>,
    /// A bit for each count that it has.
    counts: u16,
    /// The letters that follow each count, and a bit for each count that has all but those.
    letters: [Letters; 9],
    negated: u16,
}

impl List {
    /// Takes an optional B or S and its items from the start of `text`.
    fn read(text: &mut &[u8]) -> Result<Self, Refusal> {
        let mut list = Self::default();
        if let [label @ (b'B' | b'b' | b'S' | b's'), rest @ ..] = text {
            (list.is_birth, *text) = (Some(label.eq_ignore_ascii_case(&b'b')), rest);
        }
        while let [digit @ b'0'..=b'9', rest @ ..] = text.trim_ascii_start() {
            if *digit == b'9' {
                return bad("has a 9, but a cell has only 8 neighbours");
            }
            *text = rest;
            let (count, (is_minus, letters)) = (usize::from(digit - b'0'), letters(text));
            let is_negated = is_minus && letters != 0;
            // A count may come twice, if both times narrow it in the same way.
            let earlier = (list.letters[count] != 0, list.negated >> count & 1 == 1);
            if list.counts >> count & 1 == 1 && earlier != (letters != 0, is_negated) {
                return bad("repeats a count that has letters (Generations is like B2/S345/C4)");
            }
            list.counts |= 1 << count;
            list.negated |= u16::from(is_negated) << count;
            list.letters[count] |= letters;
        }
        *text = text.trim_ascii_start();
        Ok(list)
    }

    fn has(&self, neighbours: Neighbours, surroundings: usize) -> bool {
        let count = neighbours.count(surroundings);
        let is_named = |letters| letters & hensel::letter_of(neighbours, surroundings) != 0;
        match self.letters[count as usize] {
            0 => self.counts >> count & 1 == 1,
            letters => is_named(letters) != (self.negated >> count & 1 == 1),
        }
    }
}

/// Takes what follows a count: whether there is a minus, and the letters.
fn letters(text: &mut &[u8]) -> (bool, Letters) {
    let (is_minus, mut named) = (text.strip_prefix(b"-").inspect(|rest| *text = rest).is_some(), 0);
    while let [name, rest @ ..] = text
        && b"aceijkmnopqrtwyz".contains(&name.to_ascii_lowercase())
    {
        (named, *text) = (named | hensel::letter(name.to_ascii_lowercase()), rest);
    }
    (is_minus, named)
}
