//! What a file says besides its cells.

use super::Parsed;
use super::text::{
    after, after_word, bad, expected, field, generation, line_end, number, point, take_while,
};
use crate::cells::Region;
use crate::cells::block::Corner;
use crate::error::{Error, ParseError, Quoted};
use crate::rule::{Edges, Rule};

/// The word that starts the comment in which we keep what a format has no place for.
pub const OUR_COMMENT: &str = "liblife";

/// Where the cells land on the file's own board, if it gives no position.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Landing {
    #[default]
    Centre,
    /// As Golly puts RLE: centred by the size in the header, or top left if that is 0 or too large.
    Rle,
    /// As MCell and Golly put it: the live cells are centred, with an odd cell to spare before them.
    MCell,
}

#[derive(Clone, Copy, Default)]
pub struct Header {
    pub rule: Rule,
    /// Whether the caller has chosen the rule and the edges, so that the file's do not matter.
    pub has_chosen_rule: bool,
    pub has_chosen_edges: bool,
    /// The file's states, if its rule ends in History or Super.
    pub marks: Option<u8>,
    pub edges: Option<Edges>,
    /// The rows and columns of its board.
    pub board: Option<(i64, i64)>,
    /// The rows and columns that it claims for its data. Without those, it is just its live cells.
    pub claimed: Option<(i64, i64)>,
    /// Its coordinates for the start of its data. On a board they count from the middle.
    pub position: Option<Corner>,
    pub landing: Landing,
    /// An open grid's frame, in those coordinates.
    pub frame: Option<Region>,
    pub generation: u64,
    /// Whether, on a torus, it holds each cell's difference from a B0 rule's background.
    pub is_against_background: bool,
    /// The format version, if a comment of ours shows it.
    pub version: Option<u64>,
}

impl Header {
    /// Reads a rule and its board, such as `B3/S23:T40,30`.
    pub fn set_rule(&mut self, text: &[u8]) -> Parsed {
        let (name, board) = take_while(text, |&byte| byte != b':');
        match Rule::parse_marked(name) {
            _ if name.trim_ascii().is_empty() => {}
            Ok((rule, marks)) => {
                (self.marks, self.is_against_background) = (marks, rule.fills_space());
                self.rule = if self.has_chosen_rule { self.rule } else { rule };
            }
            Err(_) if self.has_chosen_rule => {}
            Err(error) => return Err(error),
        }
        match after(":", board).map(<[u8]>::trim_ascii).filter(|board| !board.is_empty()) {
            Some(board) => self
                .set_board(board)
                .or_else(|error| if self.has_chosen_edges { Ok(()) } else { Err(error) }),
            None => Ok(()),
        }
    }

    fn set_board(&mut self, text: &[u8]) -> Parsed {
        let refuse = |kind: &str| {
            let only = "only a plane (:Pw,h) or a plain torus (:Tw,h) is supported";
            let board = Quoted(text);
            let cause = format_args!("the board {board} is {kind}; {only}");
            Err(ParseError::at(text, Error::UnsupportedTopology, cause))
        };
        let edges = match text[0].to_ascii_uppercase() {
            b'K' => return refuse("a Klein bottle"),
            b'C' => return refuse("a cross-surface"),
            b'S' => return refuse("a sphere"),
            b'T' | b'P' if text.iter().any(|byte| b"+-*".contains(byte)) => {
                return refuse("shifted or twisted");
            }
            b'T' => Edges::Torus,
            b'P' => Edges::Dead,
            _ => return refuse("of an unknown kind"),
        };
        let (width, rest) = number(text[1..].trim_ascii_start())?;
        let (height, rest) = after(",", rest).map_or(Ok((width, rest)), number)?;
        line_end(rest)?;
        (self.edges, self.board) = match (height, width) {
            (0, 0) => (Some(Edges::Open), None),
            (0, _) | (_, 0) => {
                return refuse("infinite in one direction only, which is what a size of 0 means");
            }
            size => (Some(edges), Some(size)),
        };
        Ok(())
    }

    /// Reads a `comment` if it is one of ours, such as `#C liblife edges=open size=3,3 origin=0,0`.
    pub fn read_our_comment(&mut self, comment: &[u8]) -> Parsed {
        let words = after("#C", comment)
            .or(after("!", comment))
            .and_then(|words| after_word(OUR_COMMENT, words))
            .unwrap_or_default();
        if let Some(value) = field("version", words) {
            let (version @ 1..=2, []) = generation(value)? else {
                return expected("version 1 or 2", value);
            };
            self.version = Some(version);
        } else if field("edges", words).is_some() {
            let mut read = Self { version: self.version.or(Some(2)), ..*self };
            read.read_our_fields(words)?;
            // Golly keeps comments when it saves, so ours may be older than the rule and its board.
            let is_current = match self.board {
                Some(_) => (read.board, read.edges) == (self.board, self.edges),
                None => comment[0] == b'!' || read.board.is_none_or(|(m, n)| m.min(n) == 0),
            };
            *self = if is_current { read } else { *self };
        }
        Ok(())
    }

    /// Settles what the cells of a B0 rule's board mean, or refuses them at `place` if they could mean
    /// two things. It may be that the file `could_be_version_1`, which held cells as they are.
    pub fn check_background(&mut self, place: &[u8], could_be_version_1: bool) -> Parsed {
        if self.version == Some(1) {
            self.is_against_background = false;
        }
        if self.version.is_some() || !self.is_against_background || !self.rule.fills_space() {
            return Ok(());
        }
        let is_inverted = self.rule.background(self.generation);
        match self.edges {
            Some(Edges::Torus) if is_inverted && could_be_version_1 => bad(
                place,
                "this B0 torus could hold its cells as they are or against the background: add the \
                 line '#C liblife version=1' if liblife 0.1 saved it, or '#C liblife version=2' if \
                 Golly did",
            ),
            Some(Edges::Dead) if is_inverted || !self.has_chosen_edges => bad(
                place,
                "under B0 a :P board could have dead edges, or Golly's, which follow the background \
                 and are not supported: add the line '#C liblife version=1' for dead edges and cells \
                 as they are, as liblife 0.1 saved them",
            ),
            _ => Ok(()),
        }
    }

    fn read_our_fields(&mut self, words: &[u8]) -> Parsed {
        let mut rest = words;
        let (mut size, mut origin) = (None, None);
        while !rest.is_empty() {
            let (word, after) = take_while(rest, |byte| !byte.is_ascii_whitespace());
            rest = after.trim_ascii_start();
            let pair = |name| {
                field(name, word).map(|value| point(value).map(|(pair, _)| pair)).transpose()
            };
            (size, origin) = (pair("size")?.or(size), pair("origin")?.or(origin));
            self.position = pair("position")?.or(self.position);
            if let Some(rule) = field("rule", word) {
                self.set_rule(rule)?;
            } else if let Some(value) = field("generation", word) {
                self.generation = generation(value)?.0;
            } else if let Some(name) = field("edges", word) {
                let edges = Edges::ALL.into_iter().find(|edges| edges.name().as_bytes() == name);
                self.edges = edges.map_or_else(
                    || expected("dead, torus or open", name),
                    |edges| Ok(Some(edges)),
                )?;
            }
        }
        match (size, origin.unwrap_or_default()) {
            (Some((..0, _) | (_, ..0)), _) => {
                return expected("a size that is not negative", words);
            }
            (Some((m, n)), (row, column)) if self.edges == Some(Edges::Open) => {
                self.frame = Some(Region::new(row, column, m, n))
            }
            (size, _) => self.board = size.or(self.board),
        }
        Ok(())
    }
}

/// The rule that a comment gives, as in `#r 23/3`, `#Rule 23/3`, `!Rule: Seeds` or just `!B2/S`.
pub fn rule_in_comment(comment: &[u8]) -> Option<&[u8]> {
    let words = comment.get(1..)?.trim_ascii();
    let is_rule = |text: &&[u8]| Rule::parse(take_while(text, |&byte| byte != b':').0).is_ok();
    // Such a text is meant for a rule, so it is an error if it is none.
    let looks_like_one = |text: &&[u8]| {
        matches!(
            text,
            [b'0'..=b'9' | b'/', ..] | [b'B' | b'b' | b'S' | b's' | b'R', b'0'..=b'9' | b'/', ..]
        ) && text.iter().any(|byte| b"/,".contains(byte))
            && point(text).is_err()
            && !text.contains(&b' ')
    };
    match after_word("rule", words).or(after_word("#r", comment).filter(|_| comment[0] == b'#')) {
        Some([b':' | b'=', rule @ ..]) => Some(rule.trim_ascii()),
        Some(rest) => Some(rest).filter(|rest| is_rule(rest) || looks_like_one(rest)),
        None => Some(words).filter(|words| {
            matches!(words, [b'B' | b'b', b'0'..=b'8', ..])
                && words.contains(&b'/')
                && is_rule(words)
        }),
    }
}
