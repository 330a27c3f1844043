//! Listing a grid's objects: counted by kind, or one by one with their places.

use super::board::Unnamed;
use super::catalogue::{self, Label, UNNAMED};
use super::contents::Contents;
use super::pieces::Torus;
use crate::cells::Region;
use crate::error::{Error, Result};
use crate::grid::{Grid, Progress};
use crate::sys::memory::{push, text};

/// One kind of object in a census.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its code in Catagolue, such as `xs4_33` for the block, which [`Grid::parse`] reads. Or else
    /// `unnamed`, for all that need a board's edges or are too large for a code.
    pub apgcode: String,
    /// How many there are, in any phase and orientation.
    pub count: u64,
    /// 1 for a still life, and 0 for `unnamed`.
    pub period: u64,
    /// The rows and columns that it moves in a period, as its apgcode draws it.
    pub motion: (i64, i64),
}

/// One object on a grid, or a piece of what is left over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedObject {
    /// Its code in Catagolue. None if it does not repeat alone, or is too large for one.
    pub apgcode: Option<String>,
    /// What people call it, such as `beehive`.
    pub name: Option<&'static str>,
    /// None unless it is known to repeat.
    pub period: Option<u64>,
    /// The rows and columns that it moves in a period.
    pub motion: (i64, i64),
    /// The smallest rectangle around its cells. On a torus it starts on the board, and may end past it.
    pub bounds: Region,
    /// How many cells it has.
    pub population: u64,
}

impl Grid {
    /// The smallest objects that evolve alone as they do in this grid, the commonest first.
    ///
    /// The grid must have settled.
    ///
    /// ```
    /// let mut grid = life::Grid::parse("b2o$2o$bo!")?;
    /// grid.settle(2000)?;
    /// let commonest = &grid.census()?[0];
    /// assert_eq!((commonest.apgcode.as_str(), commonest.count), ("xs4_33", 8));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn census(&self) -> Result<Vec<Object>> {
        self.census_watched(&mut Progress::none())
    }

    pub(crate) fn census_watched(&self, progress: &mut Progress) -> Result<Vec<Object>> {
        let (contents, mut orbits) =
            Contents::if_settled(self, progress)?.ok_or(Error::NotSettled)?;
        let spend = &mut progress.showing(self);
        let objects = catalogue::objects(&mut orbits, &contents.clusters, spend)?;
        let counts = orbits.counts(&objects)?;

        let (mut census, mut unnamed) = (Vec::new(), contents.unnamed.len() as u64);
        let labels = catalogue::labels(&orbits, &objects, spend)?;
        for ((label, count), orbit) in labels.into_iter().zip(counts).zip(&orbits.all) {
            match label {
                Some(Label { apgcode, motion, .. }) => {
                    push(&mut census, Object { apgcode, count, period: orbit.period(), motion })?
                }
                None => unnamed += count,
            }
        }
        if unnamed > 0 {
            let apgcode = text(UNNAMED)?;
            push(&mut census, Object { apgcode, count: unnamed, period: 0, motion: (0, 0) })?;
        }
        census.sort_unstable_by(|a, b| (&a.apgcode, a.motion).cmp(&(&b.apgcode, b.motion)));
        census.dedup_by(|later, first| {
            first.count += if later.apgcode == first.apgcode { later.count } else { 0 };
            later.apgcode == first.apgcode
        });
        census.sort_unstable_by(|a, b| (b.count, &a.apgcode).cmp(&(a.count, &b.apgcode)));
        Ok(census)
    }

    /// What is on the grid now, in reading order. Every live cell is in exactly one entry.
    ///
    /// On a settled grid these are the objects of the census. On any other they are the pieces that
    /// stand clear of the rest and repeat when run alone, and then what is left over.
    ///
    /// ```
    /// let objects = life::Grid::parse("2o8b3o$2o8bo$11bo!")?.objects()?;
    /// assert_eq!((objects[1].name, objects[1].motion), (Some("glider"), (-1, -1)));
    /// assert_eq!(objects[1].bounds, life::Region::new(0, 10, 3, 3));
    /// # Ok::<(), life::Error>(())
    /// ```
    pub fn objects(&self) -> Result<Vec<PlacedObject>> {
        self.objects_watched(&mut Progress::none())
    }

    pub(crate) fn objects_watched(&self, progress: &mut Progress) -> Result<Vec<PlacedObject>> {
        let (contents, mut orbits) = Contents::of(self, progress)?;
        let (torus, spend) = (Torus::of(self), &mut progress.showing(self));
        let objects = catalogue::objects(&mut orbits, &contents.clusters, spend)?;
        let (labels, mut all) = (catalogue::labels(&orbits, &objects, spend)?, Vec::new());
        for object in objects {
            let (phase, offset) = object.seen_from([0, 0], &orbits, contents.time);
            let (label, orbit) = (labels[object.orbit].as_ref(), &orbits[object]);
            let placed = PlacedObject {
                apgcode: label.map(|label| text(&label.apgcode)).transpose()?,
                name: label.and_then(|label| label.name),
                period: Some(orbit.period()),
                motion: orbit.motion,
                bounds: phase.extent.moved(offset),
                population: phase.cells.len() as u64,
            };
            push(&mut all, placed)?;
        }
        for Unnamed { bounds, population, period } in contents.unnamed {
            let (period, motion) = (period.map(|known| known.0), period.unwrap_or_default().1);
            push(
                &mut all,
                PlacedObject { apgcode: None, name: None, period, motion, bounds, population },
            )?;
        }
        // Under B0, what flickers along a wall may have no cells just now.
        all.retain(|object| object.population > 0);
        for PlacedObject { bounds, .. } in &mut all {
            (bounds.row, bounds.column) = torus.wrap((bounds.row, bounds.column));
        }
        all.sort_unstable_by_key(|object| (object.bounds.row, object.bounds.column));
        Ok(all)
    }
}
