//! Which of a picture's cells are dead and which alive.

use super::super::Parsed;
use super::super::text::bad;
use super::table;
use crate::error::Quoted;

/// .cells files use all of these for live cells, sometimes in one file.
const ALIKE: &str = "Oo*";

pub fn is_dead(symbol: char) -> bool {
    ".-_\u{b7}\u{2219}\u{22c5}\u{25a1}\u{25cb}\u{25fb}\u{25fd}\u{2591}\u{2b1c}".contains(symbol)
}

/// Whether a symbol is plainly a live cell. Beside a dead one, nearly any other is too.
pub fn is_alive(symbol: char) -> bool {
    "Oo*#Xx@+A\u{2022}\u{25a0}\u{25cf}\u{25fc}\u{25fe}\u{2588}\u{2b1b}".contains(symbol)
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

/// The symbol of a cell that is one character.
#[inline]
fn symbol_of(cell: &[u8]) -> Option<char> {
    match *cell {
        [byte] => Some(byte.into()),
        _ => characters(cell).next().filter(|pair| pair.1 == cell).map(|pair| pair.0),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbols {
    /// Each cell is its state, or true or false.
    Numbers,
    /// The dead symbol and the live one.
    Two(char, char),
    /// A space is dead, and the picture has only one other symbol.
    Spaces,
}

impl Symbols {
    #[inline]
    pub fn state_of(self, cell: &[u8]) -> Option<u8> {
        match (self, symbol_of(cell)) {
            (Self::Numbers, Some(digit)) => digit.to_digit(10).map(|digit| digit as u8),
            (Self::Numbers, None) => table::number(cell),
            (Self::Spaces, symbol) => symbol.filter(|&it| it != '\t').map(|it| (it != ' ').into()),
            (Self::Two(dead, alive), Some(it)) if (it == dead) | (it == alive) => {
                Some((it != dead).into())
            }
            (Self::Two('.', alive), Some(it)) if ALIKE.contains(alive) && ALIKE.contains(it) => {
                Some(1)
            }
            _ => None,
        }
    }

    /// Says what is wrong with a `cell` that has no state, in a row of so many `columns`.
    #[cold]
    pub fn refuse(self, cell: &[u8], columns: usize, states: usize) -> Parsed {
        let (found, last) = (Quoted(cell), states - 1);
        let advice = match columns {
            2 => "; if these are coordinates, make '#Life 1.06' the first line",
            _ => "",
        };
        match self {
            Self::Numbers if last == 1 => {
                bad(cell, format_args!("a table of 0 and 1 has {found} in it{advice}"))
            }
            Self::Numbers => {
                bad(cell, format_args!("a table of states from 0 to {last} has {found} in it"))
            }
            _ => bad(cell, format_args!("a picture has two symbols, but {found} is another")),
        }
    }
}

/// The first few distinct symbols of a picture, and where each first is.
#[derive(Default)]
pub struct Seen<'a> {
    symbols: [(char, &'a [u8]); 12],
    count: usize,
    /// A bit for each ASCII character among them.
    ascii: u128,
}

impl<'a> Seen<'a> {
    #[inline]
    pub fn has_all(&self, text: &[u8]) -> bool {
        text.iter().all(|&byte| byte < 0x80 && self.ascii >> byte & 1 == 1)
    }

    #[inline]
    pub fn add(&mut self, cell: &'a [u8]) -> Parsed {
        if cell.len() == 1 && self.has_all(cell) {
            return Ok(());
        }
        // A cell of several characters can only be a number.
        let symbol = symbol_of(cell).unwrap_or('0');
        if self.count < self.symbols.len()
            && self.symbols[..self.count].iter().all(|it| it.0 != symbol)
        {
            (self.symbols[self.count], self.count) = ((symbol, cell), self.count + 1);
            self.ascii |= 1u128.checked_shl(symbol.into()).unwrap_or(0);
        }
        Ok(())
    }

    /// Any symbol but the two that this chooses is refused when its row is read.
    pub fn decide(&self) -> Parsed<Symbols> {
        let seen = &self.symbols[..self.count];
        let has = |wanted| seen.iter().any(|it| it.0 == wanted);
        let digits = seen.iter().filter(|it| it.0.is_ascii_digit()).count();
        if digits == seen.len() && digits > 0 || digits > 1 {
            return Ok(Symbols::Numbers);
        }
        let plainly_dead = seen.iter().map(|it| it.0).find(|&symbol| is_dead(symbol));
        let dead =
            plainly_dead.or(has('0').then_some('0')).or((has('b') && has('o')).then_some('b'));
        let mut others = seen.iter().filter(|it| Some(it.0) != dead);
        let Some(&(alive, first)) = others.next() else {
            return Ok(Symbols::Two(dead.unwrap_or('.'), 'O'));
        };
        let found = Quoted(first);
        match (dead, others.next()) {
            (None, None) if is_alive(alive) => Ok(Symbols::Two('.', alive)),
            (None, Some(&(_, second))) if seen.len() == 2 => bad(
                first,
                format_args!(
                    "either {found} or {} could be the dead cells: draw those as '.'",
                    Quoted(second)
                ),
            ),
            (None, _) => bad(
                first,
                format_args!(
                    "this is not a pattern in any format that is read: {found} is no cell"
                ),
            ),
            _ if is_dead(alive) => bad(
                first,
                "both of the picture's symbols look like dead cells: draw live ones as 'O'",
            ),
            _ if matches!(alive, '2'..='9') || alive.is_control() => bad(
                first,
                format_args!("{found} could be a count or a state, but is not a live cell"),
            ),
            (Some(dead), _) => Ok(Symbols::Two(dead, alive)),
        }
    }
}
