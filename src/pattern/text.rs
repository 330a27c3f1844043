//! Lines, words and numbers, on bytes.

use super::Parsed;
use crate::cells::block::Corner;
use crate::error::{Error, ParseError, Quoted};
use core::fmt::Display;

/// No coordinate or count may pass this. It spans an open grid, and a sum of two cannot overflow.
pub const LARGEST: i64 = (1 << 61) + 1;

/// The lines of `text`, ended by LF, CRLF or a bare CR. The last needs no end.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    core::iter::from_fn(move || {
        text.first()?;
        let (line, rest) = text.split_at(memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len()));
        text = match rest {
            // A doubled CR is what a CRLF file becomes when it is written again in text mode.
            [b'\r', b'\r', b'\n', rest @ ..]
            | [b'\r', b'\n', rest @ ..]
            | [_, rest @ ..]
            | rest => rest,
        };
        Some(line)
    })
}

/// The lines that are not blank, without the spaces around them.
pub fn content(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

pub fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'!', ..])
}

/// What comes before a `part` of `text`, and the rest from that part on.
pub fn split_at_part<'a>(text: &'a [u8], part: &[u8]) -> (&'a [u8], &'a [u8]) {
    text.split_at(part.as_ptr().addr() - text.as_ptr().addr())
}

/// The longest start of `text` whose bytes are all `wanted`, and the rest.
pub fn take_while(text: &[u8], wanted: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !wanted(byte)).unwrap_or(text.len()))
}

/// What follows `word`, in either case, at the start of `text`. Spaces are skipped on both sides.
pub fn after<'a>(word: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.trim_ascii_start().split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word.as_bytes()).then_some(rest.trim_ascii_start())
}

/// [`after`], unless more letters follow at once: `#Pattern` is a comment, and not `#P`.
pub fn after_word<'a>(word: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let goes_on = text.trim_ascii_start().get(word.len()).is_some_and(u8::is_ascii_alphabetic);
    after(word, text).filter(|_| !goes_on)
}

/// What follows `name =` at the start of `text`.
pub fn field<'a>(name: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    after("=", after(name, text)?)
}

/// A complaint about the text at `place`.
#[cold]
pub fn bad<T>(place: &[u8], cause: impl Display) -> Parsed<T> {
    Err(ParseError::at(place, Error::BadPattern, cause))
}

/// A complaint that `text` does not start with what was `wanted`.
#[cold]
pub fn expected<T>(wanted: &str, text: &[u8]) -> Parsed<T> {
    let found: &dyn Display = if text.is_empty() { &"the end of the line" } else { &Quoted(text) };
    bad(text, format_args!("expected {wanted} but found {found}"))
}

#[cold]
pub fn too_far<T>(place: &[u8]) -> Parsed<T> {
    let cause = "a count or coordinate is too large: a grid reaches only 2^60 cells each way";
    Err(ParseError::at(place, Error::PatternTooLarge, cause))
}

/// The digits that start `text`, as a number unless it overflows, and what follows them.
fn digits(text: &[u8]) -> Parsed<(Option<u64>, &[u8])> {
    let (digits, rest) = take_while(text, u8::is_ascii_digit);
    if digits.is_empty() {
        return expected("a number", text);
    }
    let more = |number: u64, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    Ok((digits.iter().try_fold(0, more), rest))
}

/// The number that starts `text`, and what follows it and any spaces.
pub fn number(text: &[u8]) -> Parsed<(i64, &[u8])> {
    match digits(text)? {
        (Some(value), rest) if value <= LARGEST as u64 => {
            Ok((value as i64, rest.trim_ascii_start()))
        }
        _ => too_far(text),
    }
}

/// The same for a generation, which must be a word of its own: 1,000 and 1e9 are not 1.
pub fn generation(text: &[u8]) -> Parsed<(u64, &[u8])> {
    match digits(text)? {
        (None, _) => {
            Err(ParseError::at(text, Error::GenerationOverflow, "the generation passes 2^64 - 1"))
        }
        (_, rest @ [next, ..]) if !next.is_ascii_whitespace() => {
            expected("the end of the number", rest)
        }
        (Some(generation), rest) => Ok((generation, rest.trim_ascii_start())),
    }
}

/// The row and column of a signed x and y, with spaces or a comma between them, and what follows.
pub fn point(text: &[u8]) -> Parsed<(Corner, &[u8])> {
    let signed = |text| match after("-", text) {
        Some(digits) => number(digits).map(|(value, rest)| (-value, rest)),
        None => number(after("+", text).unwrap_or(text)),
    };
    let (x, rest) = signed(text.trim_ascii_start())?;
    let (y, rest) = signed(after(",", rest).unwrap_or(rest))?;
    Ok(((y, x), rest))
}

/// A [`point`] that is all of `text`.
pub fn whole_point(text: &[u8]) -> Parsed<Corner> {
    point(text).and_then(|(point, rest)| line_end(rest).map(|()| point))
}

pub fn line_end(rest: &[u8]) -> Parsed {
    if rest.is_empty() { Ok(()) } else { expected("the end of the line", rest) }
}

/// Works out the line and column of an `error` in `text`.
pub fn locate(mut error: ParseError, text: &[u8]) -> ParseError {
    if let Some(address) = error.address.take() {
        for start in
            lines(text).map(|line| line.as_ptr().addr()).take_while(|&start| start <= address)
        {
            (error.line, error.column) = (error.line + 1, address - start + 1);
        }
    }
    error
}
