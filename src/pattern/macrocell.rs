//! Golly's macrocell files, which list a quadtree, each square after its quadrants.
//!
//! The file's leaves are 8 x 8, or 2 x 2 if cells have more than two states. Its squares below the
//! size of a quadtree's own leaves are only noted, and drawn when one of that size is made of them.

use super::Parsed;
use super::header::Header;
use super::output::Output;
use super::text::{after_word, bad, content, expected, generation, line_end, number};
use crate::cells::block::{Corner, MOST_LAYERS, SIDE, bits_of_state, state_of};
use crate::cells::set_bits;
use crate::engine::quadtree::{
    BLOCK_LEVEL, Cover, EMPTY, HIGHEST_COVER, Id, LEAF_LEVEL, LEAF_SIDE,
};
use crate::engine::quadtree::{Leaf, Quadrants, Quadtree, Tree};
use crate::error::{Error, ParseError, Result};
use crate::grid::Grid;
use crate::rule::{Edges, Options};
use crate::sys::memory::{Map, collect, insert, insert_within, is_full, push};
use crate::sys::pace::{BLOCK_COST, Spend};
use core::fmt::Write;

const BITMAP_LEVEL: u32 = 3;
/// The file's row and column at which its root's south-east quadrant starts.
const CENTRE: Corner = (1, 0);

/// A line of the file.
#[derive(Clone, Copy)]
enum Square {
    /// 8 x 8 cells, a byte for each row.
    Bitmap(u64),
    /// 2 x 2 states.
    States([u8; 4]),
    /// The lines of four quadrants.
    Small([u32; 4]),
    Stored(Id),
}

/// Reads the file into an open grid with no frame, whose rows and columns are the file's own.
pub fn read(text: &[u8], header: &mut Header) -> Parsed<Grid> {
    let lines = content(text).skip(1);
    let comments = lines.clone().filter(|line| line.starts_with(b"#"));
    let value = |name| comments.clone().filter_map(move |line| after_word(name, line));
    value("#R").try_for_each(|rule| header.set_rule(rule))?;
    // A timeline opens at its first frame, whose generation follows the count of frames.
    let timeline = value("#FRAMES").next().map(number).transpose()?.map(|(_, start)| start);
    if let Some(value) = timeline.or(value("#G").last()) {
        header.generation = generation(value)?.0;
    }
    comments.clone().try_for_each(|comment| header.read_our_comment(comment))?;
    header.check_background(text, false)?;
    header.position = Some((0, 0));
    let mut grid = Grid::new(0, 0, &Options { rule: header.rule, edges: Edges::Open, threads: 0 })?;
    let mut reader = Reader {
        tree: grid.quadtree()?,
        header,
        has_lifelib_states: value("#CLL").any(|rest| rest == b"state-numbering lifelib"),
        squares: collect([(0, Square::Stored(EMPTY))])?,
        is_used: collect([true])?,
    };
    for line in lines.filter(|line| !line.starts_with(b"#")) {
        let square = reader.square(line)?;
        push(&mut reader.squares, square)?;
        push(&mut reader.is_used, false)?;
    }
    // A square follows its quadrants, so the root of a whole file is the only line that is not used.
    let (last, end) = (reader.squares.len() - 1, &text[text.trim_ascii_end().len()..]);
    let root = match timeline {
        Some(_) => value("#FRAME").find_map(|frame| match number(frame) {
            Ok((0, rest)) => {
                number(rest).ok().map(|(line, _)| line as u64).filter(|&line| line <= last as u64)
            }
            _ => None,
        }),
        None => reader.is_used[..last].iter().all(|&is_used| is_used).then_some(last as u64),
    };
    let Some(root) = root else {
        return bad(end, "the file is cut short: it has no line for the whole pattern");
    };
    let too_far = |error| match error {
        Error::OutOfBounds => ParseError::new(
            Error::PatternTooLarge,
            "the pattern reaches more than 2^60 cells from its origin, which no grid does",
        ),
        _ => error.into(),
    };
    reader.set_root(root as u32).map_err(too_far)?;
    grid.start_at(header.generation, (0, 0));
    Ok(grid)
}

struct Reader<'a> {
    tree: &'a mut Quadtree,
    header: &'a Header,
    /// Each line's level and square. The first stands for any empty one.
    squares: Vec<(u32, Square)>,
    /// Whether each is a quadrant of a later one.
    is_used: Vec<bool>,
    has_lifelib_states: bool,
}

impl Reader<'_> {
    fn square(&mut self, line: &[u8]) -> Parsed<(u32, Square)> {
        if !line[0].is_ascii_digit() {
            return Ok((BITMAP_LEVEL, Square::Bitmap(bitmap(line)?)));
        }
        let (level, mut rest) = number(line)?;
        let mut quadrants = [0; 4];
        for quadrant in &mut quadrants {
            let (place, value);
            (place, (value, rest)) = (rest, number(rest)?);
            *quadrant = match (level, self.squares.get(value.min(u32::MAX.into()) as usize)) {
                (1, _) => self.state(value, place)?.into(),
                (2..=0xffff, Some(&(below, _))) if value == 0 || i64::from(below) == level - 1 => {
                    self.is_used[value as usize] = true;
                    value as u32
                }
                _ => {
                    return bad(place, "this is not the number of an earlier line, one level down");
                }
            };
        }
        line_end(rest)?;
        let square = match level as u32 {
            1 => Square::States(quadrants.map(|state| state as u8)),
            ..LEAF_LEVEL => Square::Small(quadrants),
            LEAF_LEVEL => {
                let mut leaf = [[0; LEAF_SIDE]; MOST_LAYERS];
                self.draw(Square::Small(quadrants), LEAF_LEVEL, (0, 0), &mut |layer, row, bits| {
                    leaf[layer][row] |= bits as u32
                });
                Square::Stored(self.tree.add_leaf(&leaf)?)
            }
            _ => Square::Stored(self.tree.add_node(quadrants.map(|line| self.stored(line)))?),
        };
        Ok((level as u32, square))
    }

    fn state(&self, value: i64, place: &[u8]) -> Parsed<u8> {
        // lifelib has a bit for alive, one for dying, and above those the generations that are left.
        let value = match (self.has_lifelib_states && self.header.rule.states() > 2, value % 4) {
            (true, 2) => Some(self.header.rule.states() as i64 - (value + 2) / 4)
                .filter(|&state| state > 1)
                .unwrap_or(i64::MAX),
            (true, state) => state,
            (false, _) => value,
        };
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

    /// Hands `put` a layer, a row and cells of it, for a small square whose corner is at `top` and
    /// `left`.
    fn draw(
        &self,
        square: Square,
        level: u32,
        (top, left): (usize, usize),
        put: &mut dyn FnMut(usize, usize, u64),
    ) {
        let corner = |quadrant| quadrant_corner((top, left), level, quadrant);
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
                for (quadrant, line) in lines.into_iter().enumerate() {
                    self.draw(self.squares[line as usize].1, level - 1, corner(quadrant), put);
                }
            }
            Square::Stored(EMPTY) => {}
            Square::Stored(id) => {
                for (layer, rows) in self.tree.leaf(id).iter().enumerate() {
                    rows.iter()
                        .enumerate()
                        .for_each(|(row, &bits)| put(layer, top + row, u64::from(bits) << left));
                }
            }
        }
    }

    fn set_root(&mut self, line: u32) -> Result {
        let (level, square) = self.squares[line as usize];
        if level >= BLOCK_LEVEL {
            return self.tree.set_root(self.stored(line), level, CENTRE);
        }
        // A smaller square is drawn in the middle of four leaves.
        let (mut leaves, start) = ([[[0; LEAF_SIDE]; MOST_LAYERS]; 4], (SIDE - (1 << level)) / 2);
        self.draw(square, level, (start, start), &mut |layer, row, bits| {
            for (side, bits) in [bits, bits >> LEAF_SIDE].into_iter().enumerate() {
                leaves[row / LEAF_SIDE * 2 + side][layer][row % LEAF_SIDE] |= bits as u32;
            }
        });
        let [nw, ne, sw, se] = leaves.each_ref().map(|leaf| self.tree.add_leaf(leaf));
        let root = self.tree.add_node([nw?, ne?, sw?, se?])?;
        self.tree.set_root(root, BLOCK_LEVEL, CENTRE)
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

/// The line of each square that has been written, by its identity in the tree and by its contents.
#[derive(Default)]
pub struct Lines {
    by_identity: Map<Quadrants, u32>,
    by_contents: Map<(u32, [u32; 4]), u32>,
}

/// Writes a `tree` whose row 0 and column 0 are at the file's `origin`. Unless it `has_bitmaps`, its
/// leaves are 2 x 2 states. If the same `lines` are given again, no more memory is needed.
pub fn write(
    tree: Tree,
    origin: Corner,
    has_bitmaps: bool,
    lines: &mut Lines,
    out: &mut Output,
    spend: Spend,
) -> Result {
    lines.by_identity.clear();
    lines.by_contents.clear();
    let centre = (CENTRE.0 - origin.0, CENTRE.1 - origin.1);
    let extent = tree.extent()?.moved((-centre.0, -centre.1));
    let reach = [-extent.row, -extent.column, extent.rows().end, extent.columns().end];
    let reach = reach.into_iter().fold(SIDE as i64, i64::max) as u64;
    let level = reach.next_power_of_two().ilog2().min(HIGHEST_COVER);
    let mut lister = Lister { tree, has_bitmaps, out, lines, count: 0 };
    let numbers = lister.lines_of(&tree.around(centre, level), spend)?;
    lister.distinct(level + 1, numbers).map(drop)
}

struct Lister<'a, 'b> {
    tree: Tree<'a>,
    has_bitmaps: bool,
    out: &'a mut Output<'b>,
    lines: &'a mut Lines,
    count: u32,
}

impl Lister<'_, '_> {
    fn lines_of(&mut self, squares: &[Cover; 4], spend: Spend) -> Result<[u32; 4]> {
        let mut numbers = [0; 4];
        for (number, square) in numbers.iter_mut().zip(squares).filter(|pair| !pair.1.is_empty()) {
            let identity = self.tree.identity(square);
            if let Some(&line) = identity.and_then(|key| self.lines.by_identity.get(&key)) {
                *number = line;
                continue;
            }
            spend(BLOCK_COST)?;
            *number = if square.level == LEAF_LEVEL {
                self.leaf(square)?
            } else {
                let numbers = self.lines_of(&self.tree.quadrants(square), spend)?;
                match self.tree.is_stored(square) {
                    true => self.line(square.level, numbers),
                    false => self.distinct(square.level, numbers)?,
                }
            };
            if let Some(key) = identity {
                insert_within(
                    self.tree.spare_memory / 4 * 3,
                    &mut self.lines.by_identity,
                    key,
                    *number,
                )?;
            }
        }
        Ok(numbers)
    }

    /// Out of line, so that the recursion has no leaf on the stack at each level.
    #[inline(never)]
    fn leaf(&mut self, square: &Cover) -> Result<u32> {
        let (mut leaf, layers) = ([[0; LEAF_SIDE]; MOST_LAYERS], self.tree.layers());
        (0..layers).for_each(|layer| leaf[layer] = self.tree.leaf(square, layer));
        self.small(&leaf[..layers], LEAF_LEVEL, (0, 0))
    }

    /// The line of the square of a `leaf` whose corner is at `top` and `left`.
    fn small(&mut self, leaf: &[Leaf], level: u32, (top, left): (usize, usize)) -> Result<u32> {
        let mut numbers = [0; 4];
        for (quadrant, number) in numbers.iter_mut().enumerate() {
            let (row, column) = quadrant_corner((top, left), level, quadrant);
            *number = match level {
                // Two rows of the bitmap.
                BITMAP_LEVEL if self.has_bitmaps => {
                    let rows = [0, 1].map(|row| (leaf[0][top + 2 * quadrant + row] >> left) as u8);
                    u16::from_le_bytes(rows).into()
                }
                1 => state_of(leaf.iter().map(|layer| layer[row].into()), column).into(),
                _ => self.small(leaf, level - 1, (row, column))?,
            };
        }
        self.distinct(level, numbers)
    }

    /// The line of a square whose quadrants have the lines `numbers`. It is written unless it has been.
    fn distinct(&mut self, level: u32, numbers: [u32; 4]) -> Result<u32> {
        let known = self.lines.by_contents.get(&(level, numbers));
        if let Some(&line) = known.or((numbers == [0; 4]).then_some(&0)) {
            return Ok(line);
        }
        let (line, most_bytes) = (self.line(level, numbers), self.tree.spare_memory / 4);
        // A square may be written twice, so these can be forgotten to stay within the memory limit.
        if is_full(most_bytes, &self.lines.by_contents) {
            self.lines.by_contents.clear();
        }
        insert(&mut self.lines.by_contents, (level, numbers), line).map(|()| line)
    }

    fn line(&mut self, level: u32, numbers @ [a, b, c, d]: [u32; 4]) -> u32 {
        if level == BITMAP_LEVEL && self.has_bitmaps {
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
        self.count += 1;
        self.count
    }
}

/// The row and column at which a `quadrant` of a square of `level` starts.
fn quadrant_corner((top, left): (usize, usize), level: u32, quadrant: usize) -> (usize, usize) {
    (top + ((quadrant / 2) << (level - 1)), left + ((quadrant % 2) << (level - 1)))
}
