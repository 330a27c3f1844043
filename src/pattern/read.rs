//! From a file to a grid.

use super::decode::decode;
use super::detect::{Syntax, detect, unwrapped};
use super::header::Header;
use super::picture::Picture;
use super::place::{ParseOptions, Placement, place};
use super::rle::{MOST_RLE_CELLS, Rle};
use super::text::locate;
use super::{Parsed, Sink, Span, apgcode, lif, macrocell, mcell};
use crate::cells::{Region, low_bits};
use crate::error::{Error, ParseError, require};
use crate::grid::{Grid, Painter, Progress};
use crate::rule::{Edges, Options};
use crate::sys::simd::Cpu;

impl Grid {
    /// Reads a pattern in any format of `docs/formats.md`, which is told by its content.
    ///
    /// The grid takes the file's rule, board and generation. If the file has no board, it is open.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self, ParseError> {
        Self::parse_with(file, &ParseOptions::default())
    }

    /// [`Self::parse`] with a size, rule or edges of the caller's. No live cell is ever clipped.
    ///
    /// ```
    /// let options = life::ParseOptions { size: Some((5, 8)), ..Default::default() };
    /// let grid = life::Grid::parse_with("[[1, 1, 1]]", &options)?;
    /// assert_eq!(grid.extent()?, life::Region::new(2, 3, 1, 3));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn parse_with(file: impl AsRef<[u8]>, options: &ParseOptions) -> Result<Self, ParseError> {
        parse(file.as_ref(), options)
    }
}

fn parse(file: &[u8], asked: &ParseOptions) -> Parsed<Grid> {
    require(asked.size.is_none_or(|(m, n)| m.max(n) <= i32::MAX as usize), Error::SizeOverflow)?;
    let text = decode(file)?;
    let mut header = Header {
        rule: asked.rule.unwrap_or_default(),
        has_chosen_rule: asked.rule.is_some(),
        has_chosen_edges: asked.edges.is_some(),
        ..Header::default()
    };
    let mut grid =
        read(unwrapped(&text), &mut header, asked).map_err(|error| locate(error, &text))?;
    if header.is_against_background
        && grid.options().wraps()
        && header.rule.background(header.generation)
    {
        grid.invert(&mut |_| Ok(()))?;
    }
    Ok(grid)
}

fn read(text: &[u8], header: &mut Header, asked: &ParseOptions) -> Parsed<Grid> {
    let picture = |text, header: &mut Header| {
        let picture = Picture::new(text, header)?;
        draw(header, asked, &|sink| picture.scan(sink).map(drop))
    };
    match detect(text) {
        Syntax::Picture => picture(text, header),
        Syntax::Rle(start) => match Rle::new(text, start, header)? {
            rle if rle.is_picture(header) => picture(rle.data, header),
            rle => draw(header, asked, &|sink| rle.scan(header, sink)),
        },
        Syntax::Lif => lif::read_header(text, header)
            .and_then(|()| draw(header, asked, &|sink| lif::scan(text, sink))),
        Syntax::MCell => {
            mcell::read_header(text, header)?;
            draw(header, asked, &|sink| mcell::scan(text, header, sink))
        }
        Syntax::Apgcode(code) => {
            draw(header, asked, &|sink| apgcode::scan(code, header.rule.states(), sink))
        }
        Syntax::Other(name, line) => {
            let cause =
                format_args!("this is in the {name} format, which is not read: save it as RLE");
            Err(ParseError::at(line, Error::UnsupportedFormat, cause))
        }
        Syntax::Macrocell(start) => {
            let mut tree = macrocell::read(start, header)?;
            let placement = place(header, tree.extent()?, asked)?;
            if placement.edges == Edges::Open {
                tree.reframe(placement.size, placement.origin)?;
                return Ok(tree);
            }
            let (spend, (row, column)) = (&mut |_| Ok(()), placement.shift);
            tree.reframe((0, 0), (-row, -column))?;
            tree.check_spelling_out(tree.range(), spend)?;
            let mut grid = empty_grid(header, &placement)?;
            grid.engine.load(&*tree.engine, None, spend)?;
            Ok(grid)
        }
    }
}

fn empty_grid(header: &Header, placement: &Placement) -> Parsed<Grid> {
    let options = Options { rule: header.rule, edges: placement.edges, threads: 0 };
    let mut grid = Grid::on(Cpu::detect(), placement.size, &options, 0)?;
    grid.start_at(header.generation, placement.origin);
    Ok(grid)
}

/// Makes the grid for the cells that `scan` gives.
fn draw(header: &Header, asked: &ParseOptions, scan: &dyn Fn(Sink) -> Parsed) -> Parsed<Grid> {
    let (mut live, mut cells) = (Region::default(), 0);
    scan(&mut |span| {
        live = live.union(Region::new(span.row, span.column, 1, span.length));
        cells += if span.length > 64 { span.length as u128 } else { 0 };
    })?;
    let placement = place(header, live, asked)?;
    if placement.edges == Edges::Open && cells > MOST_RLE_CELLS {
        return Err(ParseError::new(
            Error::PatternTooLarge,
            "the file has more than 2^28 live cells, which only a macrocell file may",
        ));
    }
    let mut grid = empty_grid(header, &placement)?;
    let (mut painter, (down, right)) = (Painter::new(&grid, live.n)?, placement.shift);
    grid.edit(false, &mut Progress::none(), |grid| {
        let mut painted = Ok(());
        scan(&mut |Span { row, column, length, bits, state }| {
            painted = painted.and_then(|()| {
                (0..length).step_by(64).try_for_each(|done| {
                    let bits = bits & low_bits((length - done).min(64) as usize);
                    painter.paint(grid, row + down, column + right + done, bits, state)
                })
            });
        })?;
        painted.and_then(|()| painter.finish(grid))
    })?;
    Ok(grid)
}
