//! Scanning MCell, for its Life and Generations games.

use super::header::{Header, Landing};
use super::runs::Runs;
use super::text::{after, after_word, content, expected, line_end, number};
use super::{Parsed, Sink};
use crate::error::{Error, ParseError, Quoted};
use crate::rule::Edges;

pub fn read_header(text: &[u8], header: &mut Header) -> Parsed {
    let value = |name| content(text).find_map(|line| after_word(name, line));
    if let Some(rule) = value("#GOLLY") {
        header.set_rule(rule)?;
    } else {
        let game = value("#GAME").unwrap_or(b"Life");
        if after("Life", game).or(after("Generations", game)).is_none() && !header.has_chosen_rule {
            let name = Quoted(game);
            let cause = format_args!(
                "the rule is of MCell's game {name}; only Life and Generations are supported"
            );
            return Err(ParseError::at(game, Error::UnsupportedRule, cause));
        }
        header.set_rule(value("#RULE").unwrap_or_default())?;
        // Unlike Golly, MCell holds a B0 rule's cells as they are.
        header.is_against_background = false;
    }
    // Under two states, MCell's further ones only colour live cells by their age.
    header.marks = header.marks.or((header.rule.states() == 2).then_some(u8::MAX));
    if let Some(board) = value("#BOARD").filter(|_| header.board.is_none()) {
        let (width, rest) = number(board)?;
        let (height, rest) =
            after("x", rest).map_or_else(|| expected("'x' and the height", rest), number)?;
        line_end(rest)?;
        if height > 0 && width > 0 {
            let edges = if value("#WRAP") == Some(b"1") { Edges::Torus } else { Edges::Dead };
            (header.board, header.edges) = (Some((height, width)), Some(edges));
        }
    }
    header.landing = Landing::MCell;
    Ok(())
}

pub fn scan(text: &[u8], header: &Header, sink: Sink) -> Parsed {
    let (mut runs, mut is_in_cells) = (Runs::new(header, b'a'), false);
    for line in content(text) {
        // Mail wraps long lines, so one without a mark goes on with the last that had one.
        let marked = after_word("#L", line);
        is_in_cells = marked.is_some() || is_in_cells && !line.starts_with(b"#");
        let is_cells = line
            .iter()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'a'..=b'j' | b'.' | b'$'));
        match marked {
            Some(cells) => _ = runs.scan(cells, sink)?,
            None if is_in_cells && is_cells => _ = runs.scan(line, sink)?,
            None if is_in_cells => return expected("'#L' and cells", line),
            None => {}
        }
    }
    runs.finish()
}
