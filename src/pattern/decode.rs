//! From a file's bytes to its text.

use super::Parsed;
use super::text::take_while;
use crate::error::{Error, ParseError};
use crate::sys::memory::{reserve, reserved};
use std::borrow::Cow;
use zlib_rs::{InflateConfig, ReturnCode, crc32::crc32, decompress_slice};

/// The most bytes that a gzip file may expand to.
const LONGEST_EXPANSION: usize = 256 << 20;
/// The most that deflate can expand anything by.
const BEST_RATIO: usize = 1032;

/// The text of `file` as UTF-8, but for any bytes that were already not, with plain spaces only.
pub fn decode(file: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    let file =
        if file.starts_with(b"\x1f\x8b") { Cow::Owned(gunzip(file)?) } else { Cow::Borrowed(file) };
    let refuse = |cause: &str| Err(ParseError::new(Error::UnsupportedFormat, cause));
    match *file {
        _ if file.is_ascii() && !file.starts_with(b"PK\x03\x04") => Ok(file),
        [b'P', b'K', 3, 4, ..] => refuse("this is a zip archive: extract the pattern first"),
        [0x1f, 0x8b, ..] => refuse("this has been gzipped twice: decompress it once"),
        [0x89, b'P', b'N', b'G', ..] => refuse("this is a PNG image, not a pattern file"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
            refuse("this is NumPy's binary format: read it with numpy.load")
        }
        // UTF-16, as Windows saves it.
        [first @ 0xff, 0xfe, ref units @ ..] | [first @ 0xfe, 0xff, ref units @ ..] => {
            let unit = if first == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
            let mut text = reserved(units.len() / 2 * 3)?;
            let letters = char::decode_utf16(units.as_chunks().0.iter().map(|&pair| unit(pair)));
            letters.for_each(|letter| add(&mut text, letter.unwrap_or('?')));
            Ok(Cow::Owned(text))
        }
        _ => {
            let mut text = reserved(file.len())?;
            for chunk in file.utf8_chunks() {
                chunk.valid().chars().for_each(|letter| add(&mut text, letter));
                // This byte alone is the no-break space of Latin-1.
                text.extend(
                    chunk.invalid().iter().map(|&byte| if byte == 0xa0 { b' ' } else { byte }),
                );
            }
            Ok(Cow::Owned(text))
        }
    }
}

/// Adds a `letter` as it looks: what a web page or an editor slips in is a space, or nothing.
fn add(text: &mut Vec<u8>, letter: char) {
    match letter {
        '\u{feff}' | '\u{200b}' | '\u{fe0e}' | '\u{fe0f}' => {}
        '\u{2212}' => text.push(b'-'),
        _ if !letter.is_ascii() && letter.is_whitespace() => text.push(b' '),
        _ => text.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}

/// Joins the texts of a gzip file's members. Zeroes may follow each.
fn gunzip(mut file: &[u8]) -> Parsed<Vec<u8>> {
    let damaged = || ParseError::new(Error::BadPattern, "this gzip file is damaged or cut short");
    let too_long = || {
        let cause = "this gzip file expands to more than the limit of 256 MiB, or is cut short";
        ParseError::new(Error::PatternTooLarge, cause)
    };
    // A member ends with its text's checksum and length. Most files have only one, so that is the
    // room to start with, and too long a text is refused unread.
    let last_length = u32::from_le_bytes(*file.last_chunk().ok_or_else(damaged)?) as usize;
    let (mut text, mut length, mut room) = (Vec::new(), 0, last_length);
    if last_length / BEST_RATIO > file.len() {
        return Err(damaged());
    }
    while !file.is_empty() {
        if room > LONGEST_EXPANSION {
            return Err(too_long());
        }
        let more = (room + 1).saturating_sub(text.len());
        reserve(&mut text, more)?;
        text.resize(room + 1, 0);
        match decompress_slice(&mut text[length..], file, InflateConfig { window_bits: 16 + 15 }) {
            (member, ReturnCode::Ok) if length + member.len() <= room => {
                let end = (member.len() as u64) << 32 | u64::from(crc32(0, member));
                let at = memchr::memmem::find(file, &end.to_le_bytes()).ok_or_else(damaged)?;
                length += member.len();
                file = take_while(&file[at + 8..], |&byte| byte == 0).1;
            }
            (_, ReturnCode::Ok | ReturnCode::BufError) if room == LONGEST_EXPANSION => {
                return Err(too_long());
            }
            (_, ReturnCode::Ok | ReturnCode::BufError) => {
                room = (2 * room + 4096).min(LONGEST_EXPANSION)
            }
            (_, ReturnCode::MemError) => return Err(Error::NoMemory.into()),
            _ => return Err(damaged()),
        }
    }
    text.truncate(length);
    Ok(text)
}
