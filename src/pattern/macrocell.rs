//! Golly's macrocell files, which list a quadtree, each square after its quarters.
//!
//! The file's leaves are 8 x 8, or 2 x 2 if cells have more than two states. Its squares below the
//! size of a plane's own leaves are only noted, and drawn when one of that size is made of them.

use super::Parsed;
use super::header::Header;
use super::text::{after_word, bad, content, expected, generation, line_end, number};
use super::write::Output;
use crate::cells::block::{MOST_LAYERS, SIDE, bits_of_state, state_of};
use crate::cells::set_bits;
use crate::error::{Error, ParseError, Result};
use crate::grid::Grid;
use crate::plane::{EMPTY, Id, LEAF_LEVEL, LEAF_SIDE, Leaf, Plane};
use crate::rule::{Edges, Options};
use crate::sys::memory::{Map, collect, insert, push};
use core::fmt::Write;

const BITMAP_LEVEL: u32 = 3;

/// A line of the file.
#[derive(Clone, Copy)]
enum Square {
    /// 8 x 8 cells, a byte for each row.
    Bitmap(u64),
    /// 2 x 2 states.
    States([u8; 4]),
    /// The lines of four quarters.
    Small([u32; 4]),
    Stored(Id),
}

/// Reads the file into an open grid with no frame, whose rows and columns are the file's own.
pub fn read(text: &[u8], header: &mut Header) -> Parsed<Grid> {
    let lines = content(text).skip(1);
    for comment in lines.clone().filter(|line| line.starts_with(b"#")) {
        after_word("#R", comment).map_or(Ok(()), |rule| header.set_rule(rule))?;
        if let Some(value) = after_word("#G", comment) {
            header.generation = generation(value)?.0;
        }
        header.read_our_comment(comment)?;
    }
    header.position = Some((0, 0));
    let mut grid = Grid::new(0, 0, &Options { rule: header.rule, edges: Edges::Open, threads: 0 })?;
    let mut reader = Reader {
        plane: grid.plane_mut().ok_or(Error::Internal)?,
        header,
        squares: collect([(0, Square::Stored(EMPTY))])?,
    };
    for line in lines.filter(|line| !line.starts_with(b"#")) {
        let square = reader.square(line)?;
        push(&mut reader.squares, square)?;
    }
    let too_far = |error| match error {
        Error::OutOfBounds => ParseError::new(
            Error::PatternTooLarge,
            "the pattern reaches more than 2^60 cells from its origin, which no grid does",
        ),
        _ => error.into(),
    };
    reader.plant_last().map_err(too_far)?;
    grid.start_at(header.generation, (0, 0));
    Ok(grid)
}

struct Reader<'a> {
    plane: &'a mut Plane,
    header: &'a Header,
    /// Each line's level and square. The first stands for any empty one.
    squares: Vec<(u32, Square)>,
}

impl Reader<'_> {
    fn square(&mut self, line: &[u8]) -> Parsed<(u32, Square)> {
        if !line[0].is_ascii_digit() {
            return Ok((BITMAP_LEVEL, Square::Bitmap(bitmap(line)?)));
        }
        let (level, mut rest) = number(line)?;
        let mut quarters = [0; 4];
        for quarter in &mut quarters {
            let (place, value);
            (place, (value, rest)) = (rest, number(rest)?);
            *quarter = match (level, self.squares.get(value.min(u32::MAX.into()) as usize)) {
                (1, _) => self.state(value, place)?.into(),
                (2..=0xffff, Some(&(below, _))) if value == 0 || i64::from(below) == level - 1 => {
                    value as u32
                }
                _ => {
                    return bad(place, "this is not the number of an earlier line, one level down");
                }
            };
        }
        line_end(rest)?;
        let square = match level as u32 {
            1 => Square::States(quarters.map(|state| state as u8)),
            ..LEAF_LEVEL => Square::Small(quarters),
            LEAF_LEVEL => {
                let mut leaf = [[0; LEAF_SIDE]; MOST_LAYERS];
                self.draw(Square::Small(quarters), LEAF_LEVEL, (0, 0), &mut |layer, row, bits| {
                    leaf[layer][row] |= bits as u32
                });
                Square::Stored(self.plane.add_leaf(&leaf)?)
            }
            _ => Square::Stored(self.plane.add_node(quarters.map(|line| self.stored(line)))?),
        };
        Ok((level as u32, square))
    }

    fn state(&self, value: i64, place: &[u8]) -> Parsed<u8> {
        match (value, self.header.marks) {
            (6, Some(_)) => Err(ParseError::at(
                place,
                Error::UnsupportedRule,
                "state 6 of a History or Super rule kills its neighbours, which is not supported",
            )),
            (_, Some(states)) if value < states.into() => Ok(value as u8 % 2),
            (_, None) if value < self.header.rule.states() as i64 => Ok(value as u8),
            _ => expected("one of the rule's states", place),
        }
    }

    fn stored(&self, line: u32) -> Id {
        if let (_, Square::Stored(id)) = self.squares[line as usize] { id } else { EMPTY }
    }

    /// Hands `put` a layer, a row and cells of it, for a small square whose corner is at `top` and `left`.
    fn draw(
        &self,
        square: Square,
        level: u32,
        (top, left): (usize, usize),
        put: &mut dyn FnMut(usize, usize, u64),
    ) {
        let corner = |quarter: usize| {
            (top + ((quarter / 2) << (level - 1)), left + ((quarter % 2) << (level - 1)))
        };
        match square {
            Square::Bitmap(rows) => {
                (0..8).for_each(|row| put(0, top + row, (rows >> (8 * row) & 0xff) << left))
            }
            Square::States(states) => {
                for (state, (row, column)) in states.into_iter().zip((0..4).map(corner)) {
                    set_bits(bits_of_state(state).into())
                        .for_each(|layer| put(layer, row, 1 << column));
                }
            }
            Square::Small(lines) => {
                for (quarter, line) in lines.into_iter().enumerate() {
                    self.draw(self.squares[line as usize].1, level - 1, corner(quarter), put);
                }
            }
            Square::Stored(EMPTY) => {}
            Square::Stored(id) => {
                for (layer, rows) in self.plane.leaf(id).iter().enumerate() {
                    rows.iter()
                        .enumerate()
                        .for_each(|(row, &bits)| put(layer, top + row, u64::from(bits) << left));
                }
            }
        }
    }

    /// Makes the last line the plane's tree.
    fn plant_last(&mut self) -> Result {
        let (level, square) = self.squares[self.squares.len() - 1];
        if level > LEAF_LEVEL {
            return self.plane.set_tree(self.stored(self.squares.len() as u32 - 1), level);
        }
        let (mut block, start) = ([[0; SIDE]; MOST_LAYERS], (SIDE - (1 << level)) / 2);
        self.draw(square, level, (start, start), &mut |layer, row, bits| block[layer][row] |= bits);
        let id = self.plane.add_block(&block[..self.plane.layers()])?;
        self.plane.set_tree(id, LEAF_LEVEL + 1)
    }
}

fn bitmap(line: &[u8]) -> Parsed<u64> {
    let (mut bits, mut row, mut column) = (0, 0, 0);
    for (at, byte) in line.iter().enumerate() {
        match byte {
            b'$' if row < 8 => (row, column) = (row + 1, 0),
            b'.' | b'*' if row < 8 && column < 8 => {
                (bits, column) = (bits | u64::from(*byte == b'*') << (8 * row + column), column + 1)
            }
            _ => return expected("'.', '*' or '$' of a leaf of 8 x 8", &line[at..]),
        }
    }
    Ok(bits)
}

/// The line of each square that has been written: by its name, or else by its level and numbers.
#[derive(Default)]
pub struct Lines {
    stored: Map<Id, u32>,
    small: Map<(u32, [u32; 4]), u32>,
}

/// Writes the squares of an aligned `plane`. Its cells have two states, or else many. If the same
/// `lines` are given again, no more memory is needed.
pub fn write(plane: &Plane, has_two_states: bool, lines: &mut Lines, out: &mut Output) -> Result {
    let ((id, level), Lines { stored, small }) = (plane.tree(), lines);
    stored.clear();
    small.clear();
    Lister { plane, has_two_states, out, stored, small, lines: 0 }.stored(id, level).map(drop)
}

struct Lister<'a, 'b> {
    plane: &'a Plane,
    has_two_states: bool,
    out: &'a mut Output<'b>,
    stored: &'a mut Map<Id, u32>,
    small: &'a mut Map<(u32, [u32; 4]), u32>,
    lines: u32,
}

impl Lister<'_, '_> {
    fn stored(&mut self, id: Id, level: u32) -> Result<u32> {
        if let Some(&line) = self.stored.get(&id).or((id == EMPTY).then_some(&0)) {
            return Ok(line);
        }
        let line = if level == LEAF_LEVEL {
            self.small(self.plane.leaf(id), level, (0, 0))?
        } else {
            let mut quarters = self.plane.quarters(id);
            for quarter in &mut quarters {
                *quarter = self.stored(*quarter, level - 1)?;
            }
            self.line(level, quarters)
        };
        insert(self.stored, id, line).map(|()| line)
    }

    /// The line of the square of a `leaf` whose corner is at `top` and `left`.
    fn small(&mut self, leaf: &[Leaf], level: u32, (top, left): (usize, usize)) -> Result<u32> {
        let mut numbers = [0; 4];
        for (quarter, number) in numbers.iter_mut().enumerate() {
            let (row, column) =
                (top + ((quarter / 2) << (level - 1)), left + ((quarter % 2) << (level - 1)));
            *number = match level {
                // Two rows of the bitmap.
                BITMAP_LEVEL if self.has_two_states => {
                    let rows = [0, 1].map(|row| (leaf[0][top + 2 * quarter + row] >> left) as u8);
                    u16::from_le_bytes(rows).into()
                }
                1 => state_of(leaf.iter().map(|layer| layer[row].into()), column).into(),
                _ => self.small(leaf, level - 1, (row, column))?,
            };
        }
        if let Some(&line) = self.small.get(&(level, numbers)).or((numbers == [0; 4]).then_some(&0))
        {
            return Ok(line);
        }
        let line = self.line(level, numbers);
        insert(self.small, (level, numbers), line).map(|()| line)
    }

    fn line(&mut self, level: u32, numbers @ [a, b, c, d]: [u32; 4]) -> u32 {
        if level == BITMAP_LEVEL && self.has_two_states {
            let mut rows = numbers.iter().rev().fold(0, |rows, &pair| rows << 16 | u64::from(pair));
            while rows != 0 {
                let cells = rows as u8;
                (0..8 - cells.leading_zeros())
                    .for_each(|column| self.out.push(b".*"[usize::from(cells >> column & 1)]));
                self.out.push(b'$');
                rows >>= 8;
            }
            self.out.push(b'\n');
        } else {
            // `Output` never fails.
            let _ = writeln!(self.out, "{level} {a} {b} {c} {d}");
        }
        self.lines += 1;
        self.lines
    }
}
