//! Which format a text is. Each is taken only on evidence of its own, and a picture is what is left.

use super::runs::is_run_byte;
use super::text::{
    after, after_word, content, field, is_comment, split_at_part, take_while, whole_point,
};
use crate::objects::{apgcode, names};

/// A format, with the part of the text that its scanner needs.
#[derive(Clone, Copy)]
pub enum Syntax<'a> {
    /// From `[M2]` on.
    Macrocell(&'a [u8]),
    MCell,
    Lif,
    /// From its header on, or from its data on if it has none.
    Rle(&'a [u8]),
    /// Without its prefix. The text may have given the object's name.
    Apgcode(&'a [u8]),
    Picture,
    /// One that is not read: its name, and the line that shows it.
    Other(&'static str, &'a [u8]),
}

/// The part of `text` that is the pattern: without the marks that end a C string or a DOS file, and
/// without what lies outside a forum's or Markdown's block of code.
pub fn unwrapped(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., 0 | 0x1a] = text {
        text = rest;
    }
    for line in content(text).filter(|line| !is_comment(line)) {
        let tag = line.windows(6).position(|word| word.eq_ignore_ascii_case(b"[code]"));
        let (start, end): (_, &[u8]) = match (tag, line.strip_prefix(b"```")) {
            (Some(at), _) => (&line[at + 6..], b"[/"),
            // A word after the fence names a language.
            (_, Some(rest)) if rest.iter().all(u8::is_ascii_alphabetic) => {
                (&rest[rest.len()..], b"```")
            }
            (_, Some(rest)) => (rest, b"```"),
            // Prose has none of these, so what follows is the pattern itself.
            _ if line.contains(&b'$') || !line.iter().any(u8::is_ascii_alphabetic) => break,
            _ => continue,
        };
        let inside = split_at_part(text, start).1;
        return &inside[..memchr::memmem::find(inside, end).unwrap_or(inside.len())];
    }
    text
}

pub fn detect(text: &[u8]) -> Syntax<'_> {
    let opening = || content(text).take_while(|line| is_comment(line));
    let opens_with =
        |word| opening().any(|line| after("#", line).and_then(|line| after(word, line)).is_some());
    let mut data = content(text).filter(|line| !is_comment(line));
    let first = data.clone().next().unwrap_or(&text[text.len()..]);
    let is_lif_row = |line: &[u8]| line.iter().all(|byte| b".*".contains(byte));
    let is_block = |line| {
        after_word("#P", line).is_some_and(|rest| rest.is_empty() || whole_point(rest).is_ok())
    };
    let mut prose = data.clone().take(LONGEST_PROSE).take_while(|line| rle_header(line).is_none());
    if let Some(start) = prose.find(|line| after("[M2]", line).is_some()) {
        Syntax::Macrocell(split_at_part(text, start).1)
    } else if opens_with("MCell") || opens_with("MCLife") {
        Syntax::MCell
    } else if let Some(header) = data.clone().take(LONGEST_PROSE).find_map(rle_header) {
        Syntax::Rle(split_at_part(text, header).1)
    } else if let Some(other) = content(text).find_map(|line| old_format(text, line)) {
        other
    } else if opens_with("Life 1.0") || opening().any(is_block) && data.clone().all(is_lif_row) {
        Syntax::Lif
    } else if data.nth(1).is_none()
        && let Some(code) = apgcode::after_prefix(names::apgcode_of(first).unwrap_or(first))
    {
        Syntax::Apgcode(code)
    } else if !first.is_empty()
        && (opens_with("CXRLE") || is_bare_rle(split_at_part(text, first).1))
    {
        Syntax::Rle(split_at_part(text, first).1)
    } else if let Some(header) =
        opening().filter(|line| first.is_empty() && line.ends_with(b"!")).find_map(rle_header)
    {
        // A whole file that has lost its line ends.
        Syntax::Rle(split_at_part(text, header).1)
    } else {
        Syntax::Picture
    }
}

/// The old format that a `line` of `text` is sure to be of.
fn old_format<'a>(text: &[u8], line: &'a [u8]) -> Option<Syntax<'a>> {
    let is_all = |bytes: &[u8], line: &[u8]| {
        line.iter().all(|byte| byte.is_ascii_digit() || bytes.contains(byte))
    };
    let name = match line {
        // Xlife ends a named block, includes one or another file, or starts a list of coordinates.
        b"#E" | b"#A" => "Xlife",
        [b'#', b'I', b' ', rest @ ..]
            if is_all(b" +-", take_while(rest, |&byte| byte != b' ').1) =>
        {
            "Xlife"
        }
        // dbLife moves its cursor with an editor's keys, and counts repeated cells.
        [keys @ .., b'@', b'!'] if !keys.is_empty() && is_all(b"hjkl", keys) => "dbLife",
        _ if text.starts_with(b"!")
            && is_all(b".O", line)
            && line.contains(&b'O')
            && line.iter().any(|byte| matches!(byte, b'2'..=b'9')) =>
        {
            "dbLife"
        }
        _ => return None,
    };
    Some(Syntax::Other(name, line))
}

/// In lines. A header is not looked for past so much else.
const LONGEST_PROSE: usize = 1000;

/// The end of `line` from where an RLE header starts, if it has one.
fn rle_header(line: &[u8]) -> Option<&[u8]> {
    let mut starts = memchr::memchr_iter(b'=', line)
        .filter_map(|at| line[..at].trim_ascii_end().len().checked_sub(1));
    let start = starts.find(|&start| {
        let is_word = !line[..start].last().is_some_and(u8::is_ascii_alphanumeric);
        [("x", "y"), ("y", "x")].into_iter().any(|(first, second)| {
            let Some(value) = field(first, &line[start..]).filter(|_| is_word) else {
                return false;
            };
            let (digits, rest) = take_while(after("-", value).unwrap_or(value), u8::is_ascii_digit);
            // At the start of a line, even a damaged header is one, unless it is a name for a table.
            start == 0 && !matches!(value, [b'[' | b'{' | b'a'..=b'z', ..])
                || !digits.is_empty() && field(second, after(",", rest).unwrap_or(rest)).is_some()
        })
    });
    start.map(|start| &line[start..])
}

/// Whether `data` is RLE with no header. A picture has no `$` between its rows, and no counts.
fn is_bare_rle(data: &[u8]) -> bool {
    let (mut lines, mut ends_rows, mut lives, mut counts, mut ends) =
        (0, false, false, false, false);
    let may_end_rows = memchr::memchr(b'$', data).is_some();
    for line in content(data).filter(|line| !line.starts_with(b"#")) {
        let (line, rest) = take_while(line, |&byte| byte != b'!');
        if lines > 1 && !may_end_rows
            || !line.iter().all(|&byte| is_run_byte(byte) || b" \t".contains(&byte))
        {
            return false;
        }
        lines += usize::from(!line.is_empty());
        ends_rows |= line.contains(&b'$');
        lives |= line.iter().any(u8::is_ascii_alphabetic);
        counts |= line.windows(2).any(|pair| matches!(pair, [b'2'..=b'9', b'b' | b'o']));
        ends = !rest.is_empty();
        if ends {
            break;
        }
    }
    let is_plain =
        || !data.iter().take_while(|&&byte| byte != b'!').any(|byte| b"OX".contains(byte));
    lives && (ends_rows || lines == 1 && (ends || counts) && is_plain())
}
