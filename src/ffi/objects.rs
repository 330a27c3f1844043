//! What a grid is, and the objects on it.

use super::answer;
use super::grid::life_region;
use super::handle::{life_grid, reading};
use super::owned::{Owned, c_text};
use super::status::life_status;
use crate::sys::memory::{collect, reserved};
use crate::{Grid, Identity, Kind, Object, PlacedObject};
use core::ffi::{c_char, c_int};
use std::io::Write;

/// What a pattern is or becomes: one of the LIFE_KIND_ constants.
pub type life_kind = c_int;

/// The limit came first.
pub const LIFE_KIND_UNKNOWN: life_kind = 0;
/// No cell is left.
pub const LIFE_KIND_EMPTY: life_kind = 1;
/// Nothing changes.
pub const LIFE_KIND_STILL_LIFE: life_kind = 2;
/// It repeats in place.
pub const LIFE_KIND_OSCILLATOR: life_kind = 3;
/// It repeats, moved.
pub const LIFE_KIND_SPACESHIP: life_kind = 4;
/// It has settled into objects of different velocities.
pub const LIFE_KIND_MIXED: life_kind = 5;
/// It was seen to grow steadily, from a mechanism that repeats in place.
pub const LIFE_KIND_GUN: life_kind = 6;
/// The same, from a mechanism that moves. So a rake is one too.
pub const LIFE_KIND_PUFFER: life_kind = 7;

/// What life_grid_identify() found. A number that does not apply is 0, and a code or name NULL.
#[repr(C)]
pub struct life_identity {
    pub kind: life_kind,
    /// The first generation, since the last edit, from which it is so.
    pub start: u64,
    /// The true period. For a gun or a puffer, it is that of the mechanism.
    pub period: u64,
    /// How far it moves down in a period.
    pub rows: i64,
    /// How far it moves to the right.
    pub columns: i64,
    /// From `start` on.
    pub least_population: u64,
    pub greatest_population: u64,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// Its code in Catagolue, if it is one object.
    pub apgcode: *const c_char,
    /// What people call it, such as "beehive".
    pub name: *const c_char,
    /// As a person would say it: "c/4 diagonal spaceship of period 4 (glider)". Never NULL.
    pub description: *const c_char,
}

/// One kind of object in a census.
#[repr(C)]
pub struct life_object {
    /// Its code in Catagolue, such as "xq4_153" for the glider, which life_grid_parse() reads. Or else
    /// "unnamed", for all that have none.
    pub apgcode: *const c_char,
    /// How many there are, in any phase and orientation.
    pub count: u64,
    /// 1 for a still life, and 0 for "unnamed".
    pub period: u64,
    /// How far it moves down in a period, as its apgcode draws it.
    pub rows: i64,
    /// How far it moves to the right.
    pub columns: i64,
}

/// What life_grid_census() found.
#[repr(C)]
pub struct life_census {
    /// The number of kinds.
    pub count: usize,
    /// The kinds, the commonest first.
    pub objects: *const life_object,
}

/// One object on a grid, or a piece of what is left over.
#[repr(C)]
pub struct life_placed_object {
    /// Its code in Catagolue, or NULL.
    pub apgcode: *const c_char,
    /// What people call it, or NULL.
    pub name: *const c_char,
    /// 0 unless it is known to repeat.
    pub period: u64,
    /// How far it moves down in a period.
    pub rows: i64,
    /// How far it moves to the right.
    pub columns: i64,
    /// The smallest rectangle around its cells. On a torus it starts on the board, and may end past it.
    pub bounds: life_region,
    /// How many cells it has.
    pub population: u64,
}

/// What life_grid_objects() found.
#[repr(C)]
pub struct life_objects {
    pub count: usize,
    /// In reading order of their bounds' top-left corners.
    pub objects: *const life_placed_object,
}

type OwnedIdentity = Owned<life_identity, (Identity, Vec<u8>)>;
type OwnedCensus = Owned<life_census, (Vec<life_object>, Vec<Object>)>;
type OwnedObjects = Owned<life_objects, (Vec<life_placed_object>, Vec<PlacedObject>)>;

/// A common name has its NUL already.
fn c_name(name: Option<&'static str>) -> *const c_char {
    name.map_or(core::ptr::null(), |name| name.as_ptr().cast())
}

/// Says what the whole pattern is, or becomes within `limit` generations. The grid does not change.
///
/// It finds what life_grid_settle() finds, and that is proved. A gun or a puffer is only observed,
/// until the limit: see docs/objects.md. Release the result with life_identity_free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_identify(
    grid: *const life_grid,
    limit: u64,
    identity: *mut *mut life_identity,
) -> life_status {
    answer(identity, || {
        let mut found = reading(grid, |grid, progress| grid.identify_watched(limit, progress))?;
        // The longest has five numbers of 20 digits, and a name.
        let mut description = reserved(256)?;
        let _ = write!(description, "{found}\0");
        let (rows, columns) = found.motion.unwrap_or_default();
        let (least_population, greatest_population) = found.population.unwrap_or_default();
        let identity = life_identity {
            kind: match found.kind {
                Kind::Unknown => LIFE_KIND_UNKNOWN,
                Kind::Empty => LIFE_KIND_EMPTY,
                Kind::StillLife => LIFE_KIND_STILL_LIFE,
                Kind::Oscillator => LIFE_KIND_OSCILLATOR,
                Kind::Spaceship => LIFE_KIND_SPACESHIP,
                Kind::Mixed => LIFE_KIND_MIXED,
                Kind::Gun => LIFE_KIND_GUN,
                Kind::Puffer => LIFE_KIND_PUFFER,
            },
            start: found.start,
            period: found.period,
            rows,
            columns,
            least_population,
            greatest_population,
            heat: found.heat.unwrap_or_default(),
            apgcode: c_text(found.apgcode.as_mut()),
            name: c_name(found.name),
            description: description.as_ptr().cast(),
        };
        OwnedIdentity::give(Owned(identity, (found, description)))
    })
}

/// Frees an identity, with its texts. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_identity_free(identity: *mut life_identity) {
    OwnedIdentity::free(identity);
}

/// Counts the smallest objects that evolve alone as they do in a settled grid. So a pulsar is one
/// object, and two blocks side by side are two. Only the symmetries that the rule has are used.
///
/// An object has no apgcode if it needs a board's edges, or has more than 2^22 cells in all its phases.
/// Release the result with life_census_free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_census(
    grid: *const life_grid,
    census: *mut *mut life_census,
) -> life_status {
    answer(census, || {
        let mut found = reading(grid, Grid::census_watched)?;
        let objects = collect(found.iter_mut().map(|object| life_object {
            apgcode: c_text(Some(&mut object.apgcode)),
            count: object.count,
            period: object.period,
            rows: object.motion.0,
            columns: object.motion.1,
        }))?;
        let census = life_census { count: objects.len(), objects: objects.as_ptr() };
        OwnedCensus::give(Owned(census, (objects, found)))
    })
}

/// Frees a census, with its objects and their codes. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_census_free(census: *mut life_census) {
    OwnedCensus::free(census);
}

/// Lists what is on any grid now. Every live cell is in exactly one entry.
///
/// On a settled grid these are the objects of the census. On any other they are the pieces that stand
/// clear of the rest and repeat when run alone, and pieces of what is left over, which have no apgcode.
/// Release the result with life_objects_free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_objects(
    grid: *const life_grid,
    objects: *mut *mut life_objects,
) -> life_status {
    answer(objects, || {
        let mut found = reading(grid, Grid::objects_watched)?;
        let objects = collect(found.iter_mut().map(|object| life_placed_object {
            apgcode: c_text(object.apgcode.as_mut()),
            name: c_name(object.name),
            period: object.period.unwrap_or(0),
            rows: object.motion.0,
            columns: object.motion.1,
            bounds: object.bounds.into(),
            population: object.population,
        }))?;
        let list = life_objects { count: objects.len(), objects: objects.as_ptr() };
        OwnedObjects::give(Owned(list, (objects, found)))
    })
}

/// Frees a list of objects, with their codes. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_objects_free(objects: *mut life_objects) {
    OwnedObjects::free(objects);
}
