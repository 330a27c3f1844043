//! What a file says besides its cells. Pairs are `[x, y]`: columns first, as in the files.

use super::failure::{Failure, Quoted};
use super::text::{after, line_end, size};
use crate::error::Error;
use crate::rule::{Edges, Game, Rule};

pub struct Header {
    pub game: Game,
    /// Whether the rule is LifeHistory, whose cells have several states.
    pub history: bool,
    /// The board's size, if the rule gives one.
    pub board: Option<[i64; 2]>,
    /// The size that the file claims for the pattern, from the cells' origin on. Without one, the
    /// pattern is just its live cells.
    pub frame: Option<[i64; 2]>,
    /// Where the cells' origin is, counted from the board's centre.
    pub position: Option<[i64; 2]>,
    pub generation: u64,
}

impl Header {
    pub const DEFAULT: Self = Self {
        game: Game::DEFAULT,
        history: false,
        board: None,
        frame: None,
        position: None,
        generation: 0,
    };

    /// Reads a rule and its topology, such as `B3/S23:T40,30`.
    pub fn set_rule(&mut self, text: &[u8]) -> Result<(), Failure> {
        let mut parts = text.splitn(2, |&byte| byte == b':').map(<[u8]>::trim_ascii);
        let name = parts.next().unwrap_or(text);
        self.history = name.eq_ignore_ascii_case(b"LifeHistory");
        self.game.rule = match Rule::parse(name) {
            _ if self.history || name.is_empty() => Rule::CONWAY,
            Ok(rule) => rule,
            Err((status, cause)) => {
                let advice = "only two-state B/S rules such as B36/S23 are supported";
                return Err(Failure::at(
                    name,
                    status,
                    format_args!("the rule {} {cause}; {advice}", Quoted(name)),
                ));
            }
        };
        parts
            .next()
            .filter(|suffix| !suffix.is_empty())
            .map_or(Ok(()), |suffix| self.set_topology(suffix))
    }

    fn set_topology(&mut self, text: &[u8]) -> Result<(), Failure> {
        let refuse = |kind: &str| {
            let advice = "only a bounded plane (:Pw,h) or a plain torus (:Tw,h) is supported";
            Err(Failure::at(
                text,
                Error::UnsupportedTopology,
                format_args!("the board {} is {kind}; {advice}", Quoted(text)),
            ))
        };
        self.game.edges = match text[0].to_ascii_uppercase() {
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
        let (width, rest) = size(text[1..].trim_ascii_start())?;
        let (height, rest) = after(",", rest).map_or(Ok((width, rest)), size)?;
        line_end(rest)?;
        if width == 0 || height == 0 {
            return refuse("infinite, which is what a size of 0 means");
        }
        self.board = Some([width, height]);
        Ok(())
    }
}
