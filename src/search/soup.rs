//! The soup of a seed, as apgsearch makes it.
//!
//! The seed's SHA-256 is a square of 16 rows, each a big-endian pair of bytes whose bit `c` is column
//! `c`. That goes in the soup's bottom-left corner, and the symmetry's turns and mirrors fill the rest.

use crate::cells::block::{Layer, SIDE, orient};
use crate::cells::{Orientation, Region, low_bits};
use crate::error::{Error, ParseError, Quoted, Result};
use crate::grid::{Grid, Progress, Transaction};
use crate::rule::{Edges, Options, Rule};
use sha2::{Digest, Sha256};

/// The rows and columns of the square.
const SQUARE: i64 = 16;

/// The bit in a group of each of [`Orientation::all`].
const SAME: u8 = 1;
const QUARTER_TURNS: u8 = 1 << 1 | 1 << 3;
const HALF_TURN: u8 = 1 << 2;
const LEFT_TO_RIGHT: u8 = 1 << 4;
/// The mirror in the diagonal that passes through the square.
const DIAGONAL: u8 = 1 << 5;
const UPSIDE_DOWN: u8 = 1 << 6;
const OTHER_DIAGONAL: u8 = 1 << 7;

const C2: u8 = SAME | HALF_TURN;
const D4_PLUS: u8 = C2 | LEFT_TO_RIGHT | UPSIDE_DOWN;
const D4_X: u8 = C2 | DIAGONAL | OTHER_DIAGONAL;

/// A symmetry of soups.
#[derive(Clone, Copy, PartialEq)]
pub struct SoupSymmetry {
    /// In Catagolue.
    pub name: &'static str,
    /// The soup's rows and columns. With 31, the square's copies overlap.
    size: (i64, i64),
    /// The orientations that leave the soup as it is.
    group: u8,
}

const SYMMETRIES: [(&str, (i64, i64), u8); 16] = [
    ("C1", (16, 16), SAME),
    ("C2_1", (31, 31), C2),
    ("C2_2", (31, 32), C2),
    ("C2_4", (32, 32), C2),
    ("C4_1", (31, 31), C2 | QUARTER_TURNS),
    ("C4_4", (32, 32), C2 | QUARTER_TURNS),
    ("D2_+1", (31, 16), SAME | UPSIDE_DOWN),
    ("D2_+2", (32, 16), SAME | UPSIDE_DOWN),
    ("D2_x", (16, 16), SAME | DIAGONAL),
    ("D4_+1", (31, 31), D4_PLUS),
    ("D4_+2", (31, 32), D4_PLUS),
    ("D4_+4", (32, 32), D4_PLUS),
    ("D4_x1", (31, 31), D4_X),
    ("D4_x4", (32, 32), D4_X),
    ("D8_1", (31, 31), u8::MAX),
    ("D8_4", (32, 32), u8::MAX),
];

impl SoupSymmetry {
    /// The one with this `name`, if a `rule` has it.
    pub fn named(name: &[u8], rule: &Rule) -> Result<Self, ParseError> {
        let Some(&(name, size, group)) = SYMMETRIES.iter().find(|known| known.0.as_bytes() == name)
        else {
            let known = core::fmt::from_fn(|out| {
                SYMMETRIES.iter().try_for_each(|known| write!(out, " {}", known.0))
            });
            let cause = format_args!("unknown symmetry {}. These are known:{known}", Quoted(name));
            return Err(ParseError::new(Error::BadSymmetry, cause));
        };
        let symmetry = Self { name, size, group };
        if symmetry.orientations().all(|orientation| rule.oriented(orientation).acts_like(rule)) {
            return Ok(symmetry);
        }
        Err(ParseError::new(Error::BadSymmetry, format_args!("{rule} lacks the symmetry {name}")))
    }

    /// How many copies a soup has of each of its cells, and of most of its objects.
    pub fn order(self) -> u32 {
        self.group.count_ones()
    }

    fn orientations(self) -> impl Iterator<Item = Orientation> {
        Orientation::all().zip(0..).filter(move |one| self.group >> one.1 & 1 == 1).map(|one| one.0)
    }

    /// The soup of a `seed`, in the top-left corner of a block.
    pub fn soup(self, seed: &[u8]) -> Layer {
        let (mut square, mut other_half) = ([0; SIDE], [0; SIDE]);
        for (row, &bytes) in Sha256::digest(seed).as_chunks().0.iter().enumerate() {
            let (cells, half) = (u16::from_be_bytes(bytes).into(), low_bits(SQUARE as usize - row));
            // A diagonal mirror needs only half of the square.
            square[row] = if self.group & DIAGONAL == 0 { cells } else { cells & half };
            other_half[row] = cells & !(half >> 1);
        }
        // One version of apgsearch, whose seeds start with "l_", left this mirror out.
        if self.name == "C2_2" && !seed.starts_with(b"l_") {
            square = oriented(&square, (SQUARE, SQUARE), Orientation::new(1, true));
        }
        square.rotate_right((self.size.0 - SQUARE) as usize);
        // Under D4_x, the other half of the square makes the two remaining corners.
        if self.group == D4_X {
            other_half.rotate_right((self.size.0 - SQUARE) as usize);
            add(&mut square, &oriented(&other_half, self.size, Orientation::new(1, false)));
        }
        let mut soup = square;
        for orientation in self.orientations().skip(1) {
            add(&mut soup, &oriented(&square, self.size, orientation));
        }
        soup
    }

    /// An open grid that has the soup of a `seed` as its frame.
    pub fn grid(self, seed: &[u8], options: &Options) -> Result<Grid> {
        let options = Options { edges: Edges::Open, ..*options };
        let mut grid = Grid::new(self.size.0 as usize, self.size.1 as usize, &options)?;
        let write = |grid: &mut Transaction| grid.write((0, 0), 0..SIDE, &[self.soup(seed)]);
        grid.edit(true, &mut Progress::none(), write).map(|()| grid)
    }
}

/// Turns or mirrors the rectangle of this `size` in the top-left corner of some `cells`.
fn oriented(cells: &Layer, size: (i64, i64), orientation: Orientation) -> Layer {
    let (mut cells, side) = (*cells, SIDE as i64);
    let image = orientation.part(Region::new(0, 0, size.0, size.1), (side, side));
    orient(&mut cells, orientation);
    cells.rotate_left(image.row as usize);
    cells.map(|row| row >> image.column)
}

fn add(cells: &mut Layer, more: &Layer) {
    cells.iter_mut().zip(more).for_each(|(row, more)| *row |= more);
}

impl Grid {
    /// The soup of a `seed`, on an open grid, as [`search`](crate::search) and apgsearch make it.
    ///
    /// `docs/soups.md` lists the symmetries. The rule must have the one that is named.
    ///
    /// ```
    /// let mut soup = life::Grid::soup("k_test93964", "C1", &life::Rule::LIFE)?;
    /// assert_eq!(soup.settle(20_000)?.map(|cycle| cycle.start), Some(13_970));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn soup(seed: &str, symmetry: &str, rule: &Rule) -> Result<Self, ParseError> {
        let options = Options { rule: *rule, ..Options::DEFAULT };
        Ok(SoupSymmetry::named(symmetry.as_bytes(), rule)?.grid(seed.as_bytes(), &options)?)
    }
}
