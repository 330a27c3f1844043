//! Scanning RLE.

use super::failure::{Failure, Quoted};
use super::header::Header;
use super::span::Span;
use super::text::{FARTHEST, after, digits, expected, line_end, lines, point, size, too_far};
use crate::error::Error;
use core::hint::select_unpredictable;

/// What follows `name =` at the start of `text`.
pub fn field<'a>(name: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    after("=", after(name, text)?)
}

/// Hands the live cells to `live`.
pub fn scan(text: &[u8], live: &mut impl FnMut(Span)) -> Result<Header, Failure> {
    let mut header = Header { frame: Some([0, 0]), ..Header::DEFAULT };
    let mut lines = lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).peekable();
    let mut rule = None;
    while let Some(comment) = lines.next_if(|line| line.starts_with(b"#") || line.starts_with(b"!"))
    {
        if let Some(fields) = after("#CXRLE", comment) {
            extended_fields(fields, &mut header)?;
        }
        // `#R` gives a position, but is easily typed for `#r`; only a rule has a slash.
        rule =
            after("#r", comment).filter(|rule| comment[1] == b'r' || rule.contains(&b'/')).or(rule);
    }
    if let Some(line) = lines.next_if(|line| field("x", line).is_some()) {
        rule = size_line(line, &mut header)?.or(rule);
    }
    rule.map_or(Ok(()), |rule| header.set_rule(rule))?;

    let (mut x, mut y) = (0, 0);
    // The count so far, and where it began: it may go on in the next line.
    let (mut count, mut counted): (i64, Option<&[u8]>) = (0, None);
    for line in lines.filter(|line| !line.starts_with(b"#")) {
        let mut rest = line;
        loop {
            if counted.is_none() {
                let (bits, width) = short_runs(&mut rest);
                Span::report(x, y, bits, live);
                x += width;
            }
            let here = rest;
            let Some(&byte) = rest.split_off_first() else {
                break;
            };
            let alive = match byte {
                b'0'..=b'9' if count > FARTHEST / 10 => {
                    return Err(too_far(counted.unwrap_or(here)));
                }
                b'0'..=b'9' => {
                    (count, counted) =
                        (10 * count + i64::from(byte - b'0'), counted.or(Some(here)));
                    continue;
                }
                b'o' | b'A' | b'x' | b'y' | b'z' => true,
                b'b' | b'.' | b'$' => false,
                b'B'..=b'E' if header.history => matches!(byte, b'C' | b'E'),
                b' ' | b'\t' => continue,
                // A count before the end does no harm, and real files have one.
                b'!' => return Ok(header),
                _ => return Err(unknown_state(here, header.history)),
            };
            let length = match counted.take() {
                None => 1,
                Some(place) if count == 0 => {
                    return Err(Failure::at(place, Error::BadPattern, "a count is 0"));
                }
                Some(_) => core::mem::take(&mut count),
            };
            if alive {
                live(Span { x, y, length, bits: u64::MAX });
            }
            (x, y) = if byte == b'$' { (0, y + length) } else { (x + length, y) };
            if x.max(y) > FARTHEST {
                return Err(too_far(here));
            }
        }
    }
    match counted {
        Some(place) => Err(Failure::at(
            place,
            Error::BadPattern,
            "a count has nothing after it: is the file cut short?",
        )),
        None => Ok(header),
    }
}

/// Takes up to a word's worth of `b` and `o` items with one-digit counts, as bits and their number.
/// Dense files are little else, and which comes next cannot be predicted, so this does not branch on it.
#[inline]
fn short_runs(text: &mut &[u8]) -> (u64, i64) {
    let (mut bits, mut width) = (0, 0);
    while let [first, second, ..] = **text {
        let has_count = matches!(first, b'1'..=b'9');
        let (length, tag) = select_unpredictable(has_count, (first & 15, second), (1, first));
        if (tag != b'o') & (tag != b'b') | (width + length > 64) {
            break;
        }
        bits |= select_unpredictable(tag == b'o', (1 << length) - 1, 0) << width;
        (width, *text) = (width + length, &text[1 + usize::from(has_count)..]);
    }
    (bits, width.into())
}

#[cold]
fn unknown_state(here: &[u8], history: bool) -> Failure {
    let state = Quoted(&here[..1]);
    match here[0] {
        b'F' if history => Failure::at(
            here,
            Error::UnsupportedRule,
            "LifeHistory's state 6 ('F') changes how cells evolve, which is not supported",
        ),
        b'B'..=b'X' => Failure::at(
            here,
            Error::BadPattern,
            format_args!(
                "{state} is a state that the rule does not have: RLE uses b for dead and o for alive"
            ),
        ),
        _ => expected("RLE's b, o, $, ! or a count", here),
    }
}

/// Reads `x = W, y = H, rule = R`, and returns `R` if it is there.
fn size_line<'a>(line: &'a [u8], header: &mut Header) -> Result<Option<&'a [u8]>, Failure> {
    let past_comma = |text| after(",", text).unwrap_or(text);
    let (width, rest) = size(field("x", line).unwrap_or(line))?;
    let rest = past_comma(rest);
    let (height, rest) =
        size(field("y", rest).ok_or_else(|| expected("'y = ' and the height", rest))?)?;
    header.frame = Some([width, height]);
    let rest = past_comma(rest);
    match field("rule", rest) {
        None if !rest.is_empty() => Err(expected("'rule = ' or the end of the line", rest)),
        rule => Ok(rule.filter(|rule| !rule.is_empty())),
    }
}

/// Reads Golly's `Pos=x,y` and `Gen=n`. Other fields are skipped, as its specification asks.
fn extended_fields(mut rest: &[u8], header: &mut Header) -> Result<(), Failure> {
    while !rest.is_empty() {
        rest = if let Some(value) = field("Pos", rest) {
            let (position, rest) = point(value)?;
            header.position = Some(position);
            rest
        } else if let Some(value) = field("Gen", rest) {
            let (generation, rest) = digits(value)?;
            let overflow =
                || Failure::at(value, Error::GenerationOverflow, "the generation passes 2^64 - 1");
            header.generation = generation.ok_or_else(overflow)?;
            // Anything but another field, as in 1,000 or 1e9, would make this a different number.
            if field("Pos", rest).is_none()
                && !value[value.len() - rest.len() - 1].is_ascii_whitespace()
            {
                line_end(rest)?;
            }
            rest
        } else {
            rest[rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len())..]
                .trim_ascii_start()
        };
    }
    Ok(())
}
