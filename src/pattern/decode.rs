//! From a file's bytes to its text.

use super::Parsed;
use crate::error::{Error, ParseError};
use crate::sys::memory::reserved;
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

fn gunzip(file: &[u8]) -> Parsed<Vec<u8>> {
    let damaged = || {
        ParseError::new(
            Error::BadPattern,
            "this gzip file is damaged, cut short, or several joined together",
        )
    };
    // The file ends with a checksum and the length, so too long a text is refused unread.
    let [checksum, length] = match file.last_chunk::<8>().map(|end| end.as_chunks().0) {
        Some(&[checksum, length]) => [checksum, length].map(u32::from_le_bytes),
        _ => return Err(damaged()),
    };
    match length as usize {
        length if length / BEST_RATIO > file.len() => return Err(damaged()),
        ..=LONGEST_EXPANSION => {}
        _ => {
            let cause = "this gzip file expands to more than the limit of 256 MiB, or is cut short";
            return Err(ParseError::new(Error::PatternTooLarge, cause));
        }
    }
    let mut text = reserved(length as usize)?;
    text.resize(length as usize, 0);
    match decompress_slice(&mut text, file, InflateConfig { window_bits: 16 + 15 }) {
        (_, ReturnCode::MemError) => Err(Error::NoMemory.into()),
        (whole, ReturnCode::Ok)
            if whole.len() == length as usize && crc32(0, whole) == checksum =>
        {
            Ok(text)
        }
        _ => Err(damaged()),
    }
}
