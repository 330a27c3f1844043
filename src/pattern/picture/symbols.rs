//! Which of a picture's symbols is dead and which alive.

use super::super::Parsed;
use super::super::text::{bad, content};
use super::{not_a_pattern, table};
use crate::error::Quoted;

const DEAD: &str = ".-_\u{b7}\u{2219}\u{22c5}\u{25a1}\u{25cb}\u{25fb}\u{25fd}\u{2591}\u{2b1c}";
const ALIVE: &str = "Oo*#Xx@+A\u{2022}\u{25a0}\u{25cf}\u{25fc}\u{25fe}\u{2588}\u{2b1b}";
/// .cells files use all of these for live cells, sometimes in one file.
const ALIKE: &str = "Oo*";

pub fn is_plainly_alive(symbol: char) -> bool {
    ALIVE.contains(symbol)
}

/// The characters of `text`, each with its bytes. A byte that is not UTF-8 is taken as Latin-1.
#[inline]
pub fn characters(mut text: &[u8]) -> impl Iterator<Item = (char, &[u8])> + Clone {
    core::iter::from_fn(move || {
        let wide = match *text.first()? {
            ..0x80 => None,
            _ => text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next(),
        };
        let bytes = text.split_off(..wide.map_or(1, char::len_utf8))?;
        Some((wide.unwrap_or(bytes[0].into()), bytes))
    })
}

/// Whether a line that starts as a comment does has nothing in it but `#` and one symbol more.
pub fn could_be_row(line: &[u8]) -> bool {
    let mut others =
        characters(line).map(|(symbol, _)| symbol).filter(|symbol| !"# ,;\t".contains(*symbol));
    let is_dead = |symbol: char| DEAD.contains(symbol) || "0oOb".contains(symbol);
    line.starts_with(b"#")
        && others.next().is_none_or(|first| is_dead(first) && others.all(|other| other == first))
}

/// Whether `#` is the live symbol of these lines, so that those which start with it may be rows.
pub fn hash_is_alive(text: &[u8]) -> Parsed<bool> {
    if memchr::memchr(b'#', text).is_none() {
        return Ok(false);
    }
    let rows = content(text).filter(|line| !matches!(line, [b'#' | b'!', ..]));
    if rows.clone().any(|row| row.contains(&b'#')) {
        return Ok(true);
    }
    let mut drawn = rows
        .flat_map(characters)
        .map(|(symbol, _)| symbol)
        .filter(|symbol| !" ,;\t".contains(*symbol));
    let (first, mut candidates) = (drawn.next(), content(text).filter(|line| could_be_row(line)));
    Ok(match first {
        Some(first) if drawn.any(|other| other != first) => false,
        // The other rows have one symbol. Unless it is plainly dead, a row of both is the evidence.
        Some(first) if !DEAD.contains(first) => {
            candidates.any(|line| characters(line).any(|(symbol, _)| symbol == first))
        }
        Some(_) => candidates.next().is_some(),
        None if candidates.clone().all(|line| line.iter().all(|&byte| byte == b'#')) => {
            candidates.next().is_some() && content(text).all(could_be_row)
        }
        None => true,
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbols {
    /// Each cell is its state, or true or false.
    Numbers,
    /// Any other symbol that the picture has is alive.
    Dead(char),
}

impl Symbols {
    pub const NONE: Self = Self::Dead(' ');

    #[inline]
    pub fn state_of(self, symbol: char) -> Option<u8> {
        match self {
            Self::Numbers => symbol.to_digit(10).map(|digit| digit as u8),
            Self::Dead(dead) => Some((symbol != dead).into()),
        }
    }

    pub fn state_of_cell(self, cell: &[u8]) -> Option<u8> {
        match (self, characters(cell).next()?) {
            (_, (symbol, bytes)) if bytes.len() == cell.len() => self.state_of(symbol),
            (Self::Numbers, _) => table::number(cell),
            (Self::Dead(_), _) => None,
        }
    }
}

/// The distinct symbols of a picture, and where each first is. Four are as many as can be right.
#[derive(Default)]
pub struct Found<'a> {
    symbols: [(char, &'a [u8]); 5],
    count: usize,
    /// A bit for each ASCII character that has been seen.
    seen: u128,
    /// The first cell that is not a number.
    other: Option<&'a [u8]>,
}

impl<'a> Found<'a> {
    pub fn add_characters(&mut self, row: &'a [u8]) -> Parsed {
        if row.iter().all(|&byte| byte < 0x80 && self.seen >> byte & 1 == 1) {
            return Ok(());
        }
        for (symbol, bytes) in characters(row).filter(|(symbol, _)| *symbol != ' ') {
            self.seen |= 1u128.checked_shl(symbol.into()).unwrap_or(0);
            self.other = self.other.or(Some(bytes).filter(|_| !symbol.is_ascii_digit()));
            if self.count < self.symbols.len()
                && self.symbols[..self.count].iter().all(|known| known.0 != symbol)
            {
                (self.symbols[self.count], self.count) = ((symbol, bytes), self.count + 1);
            }
        }
        Ok(())
    }

    /// Adds a cell of a table. One of several characters can only be a number, or true or false.
    pub fn add_cell(&mut self, cell: &'a [u8]) -> Parsed {
        if characters(cell).nth(1).is_none() {
            return self.add_characters(cell);
        }
        if self.count == 0
            && !table::is_word(cell)
            && !matches!(cell, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..])
        {
            return Err(not_a_pattern(cell));
        }
        self.add_characters(b"0")
    }

    pub fn decide(&self, spaces_are_dead: bool) -> Parsed<Symbols> {
        let found = &self.symbols[..self.count];
        if found.is_empty() || spaces_are_dead {
            return Ok(Symbols::NONE);
        }
        let Some(other) = self.other else { return Ok(Symbols::Numbers) };
        let has = |wanted| found.iter().any(|&(symbol, _)| symbol == wanted);
        let plainly_dead =
            found.iter().map(|&(symbol, _)| symbol).find(|&symbol| DEAD.contains(symbol));
        let dead =
            plainly_dead.or(has('0').then_some('0')).or((has('b') && has('o')).then_some('b'));
        let mut others = found.iter().filter(|&&(symbol, _)| Some(symbol) != dead);
        let Some(&(alive, first)) = others.next() else { return Ok(Symbols::Dead(found[0].0)) };
        let is_same = |symbol| dead == Some('.') && ALIKE.contains(alive) && ALIKE.contains(symbol);
        match (dead, others.find(|&&(symbol, _)| !is_same(symbol))) {
            (None, None) if is_plainly_alive(alive) => Ok(Symbols::NONE),
            (None, Some(&(_, second))) if found.len() == 2 => bad(
                first,
                format_args!(
                    "either {} or {} could be the dead cells: draw those as '.'",
                    Quoted(first),
                    Quoted(second)
                ),
            ),
            (None, _) => Err(not_a_pattern(other)),
            (Some(_), Some(&(_, third))) => bad(
                third,
                format_args!("a picture has two symbols, but {} is a third", Quoted(third)),
            ),
            (Some(_), None) if DEAD.contains(alive) => bad(
                first,
                "both of the picture's symbols look like dead cells: draw live ones as 'O'",
            ),
            (Some(_), None) if matches!(alive, '2'..='9') || alive.is_control() => bad(
                first,
                format_args!(
                    "{} could be a count or a state, but is not a live cell",
                    Quoted(first)
                ),
            ),
            (Some(dead), None) => Ok(Symbols::Dead(dead)),
        }
    }
}
