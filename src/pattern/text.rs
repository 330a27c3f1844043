//! Lines and numbers, on bytes.

use super::failure::{Failure, Quoted};
use crate::error::Error;
use core::fmt::Display;

/// No coordinate or count may pass this, so that sums of a few of them cannot overflow.
pub const FARTHEST: i64 = 1 << 60;

/// The lines of `text`, ended by LF, CRLF or a bare CR. The last needs no end.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        text.first()?;
        let (line, rest) = text.split_at(
            text.iter().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(text.len()),
        );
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

/// What follows `word`, in either case, at the start of `text`. Spaces are skipped on both sides.
pub fn after<'a>(word: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.trim_ascii_start().split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word.as_bytes()).then_some(rest.trim_ascii_start())
}

/// A complaint that `text` does not start with what was `wanted`.
#[cold]
pub fn expected(wanted: &str, text: &[u8]) -> Failure {
    let found: &dyn Display = if text.is_empty() { &"the end of the line" } else { &Quoted(text) };
    Failure::at(text, Error::BadPattern, format_args!("expected {wanted} but found {found}"))
}

#[cold]
pub fn too_far(place: &[u8]) -> Failure {
    Failure::at(
        place,
        Error::PatternTooLarge,
        "a count or coordinate passes 2^60, so no board can hold it",
    )
}

/// The digits that start `text`, as a number unless it overflows, and what follows them.
pub fn digits(text: &[u8]) -> Result<(Option<u64>, &[u8]), Failure> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    if digits.is_empty() {
        return Err(expected("a number", text));
    }
    Ok((
        str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()),
        rest.trim_ascii_start(),
    ))
}

/// The number that starts `text`, and what follows it.
pub fn size(text: &[u8]) -> Result<(i64, &[u8]), Failure> {
    match digits(text)? {
        (Some(value), rest) if value <= FARTHEST as u64 => Ok((value as i64, rest)),
        _ => Err(too_far(text)),
    }
}

/// Two signed numbers, with spaces or a comma between them, and what follows.
pub fn point(text: &[u8]) -> Result<([i64; 2], &[u8]), Failure> {
    let signed = |text| match after("-", text) {
        Some(digits) => size(digits).map(|(value, rest)| (-value, rest)),
        None => size(after("+", text).unwrap_or(text)),
    };
    let (x, rest) = signed(text.trim_ascii_start())?;
    let (y, rest) = signed(after(",", rest).unwrap_or(rest))?;
    Ok(([x, y], rest))
}

pub fn line_end(rest: &[u8]) -> Result<(), Failure> {
    if rest.is_empty() { Ok(()) } else { Err(expected("the end of the line", rest)) }
}
