//! Searching soups.

use super::handle::{life_grid, life_progress};
use super::owned::{Owned, c_text};
use super::pattern::{explained, life_error};
use super::run::read_rule;
use super::status::life_status;
use super::{answer, checked, items};
use crate::error::{Error, ParseError, Result, require};
use crate::search::{MOST_SAMPLES, SoupSymmetry};
use crate::sys::cancel::without_cancellation;
use crate::sys::memory::{collect, push, reserved, text};
use crate::{Find, Grid, Haul, Rule, SearchOptions, search_with};
use core::ffi::{CStr, c_char, c_int, c_void};
use core::ops::ControlFlow;
use std::io::Write;

/// The most seeds that a haul keeps for one apgcode.
pub const LIFE_MOST_SAMPLES: usize = 10;
const _: () = assert!(LIFE_MOST_SAMPLES == MOST_SAMPLES);

/// Which soups are searched, and how. A NULL pointer to this, or all zeroes, means the defaults.
#[repr(C)]
pub struct life_search_options {
    /// A seed is this, followed by a number. NULL means "k_test".
    pub root: *const c_char,
    /// The first of those numbers.
    pub first: u64,
    /// Catagolue's name for the soups' symmetry, which the rule must have. NULL means "C1".
    pub symmetry: *const c_char,
    /// As in life_options.
    pub rule: *const c_char,
    /// As in life_options.
    pub threads: c_int,
    /// Unless NULL, it is called on the caller's thread about every 50 ms, with `user` and the number
    /// of soups that are done. Not 0 means stop.
    pub progress: life_progress,
    pub user: *mut c_void,
}

/// One kind of object in a haul.
#[repr(C)]
pub struct life_find {
    /// Its code, as in a census. Or else "growing" or "unsettled", which count whole soups.
    pub apgcode: *const c_char,
    /// How many there were.
    pub count: u64,
    /// The first seeds that made it. The rest are NULL.
    pub samples: [*const c_char; LIFE_MOST_SAMPLES],
}

/// What some soups of one rule and symmetry have left.
#[repr(C)]
pub struct life_haul {
    pub rule: *const c_char,
    pub symmetry: *const c_char,
    /// How many soups.
    pub soups: u64,
    /// The number of kinds.
    pub count: usize,
    /// The kinds, the commonest first.
    pub finds: *const life_find,
    /// The lifespan of the longest-lived soup that settled.
    pub longest_lifespan: u64,
    /// Its seed: the first, if several tie. NULL if none settled.
    pub longest_seed: *const c_char,
}

type OwnedHaul = Owned<life_haul, (Vec<life_find>, Haul, Vec<u8>)>;

fn give(mut haul: Haul) -> Result<*mut life_haul> {
    let finds = collect(haul.finds.iter_mut().map(|find| {
        let mut samples = find.samples.iter_mut();
        let samples = core::array::from_fn(|_| c_text(samples.next()));
        life_find { apgcode: c_text(Some(&mut find.apgcode)), count: find.count, samples }
    }))?;
    let mut names = reserved(Rule::LONGEST_SPELLING + haul.symmetry.len() + 1)?;
    let _ = write!(names, "{}\0{}\0", haul.symmetry, haul.rule);
    let given = life_haul {
        rule: names[haul.symmetry.len() + 1..].as_ptr().cast(),
        symmetry: names.as_ptr().cast(),
        soups: haul.soups,
        count: finds.len(),
        finds: finds.as_ptr(),
        longest_lifespan: haul.longest.as_ref().map_or(0, |longest| longest.0),
        longest_seed: c_text(haul.longest.as_mut().map(|longest| &mut longest.1)),
    };
    OwnedHaul::give(Owned(given, (finds, haul, names)))
}

unsafe fn read_text<'a>(text: *const c_char) -> Result<&'a str> {
    CStr::from_ptr(checked(text)?).to_str().map_err(|_| Error::BadSeed)
}

unsafe fn read_symmetry(name: *const c_char, rule: &Rule) -> Result<&'static str, ParseError> {
    match name.is_null() {
        true => Ok(SearchOptions::default().symmetry),
        false => Ok(SoupSymmetry::named(CStr::from_ptr(name).to_bytes(), rule)?.name),
    }
}

unsafe fn read_haul(haul: *const life_haul) -> Result<Haul> {
    let (haul, mut finds) = (&*checked(haul)?, Vec::new());
    let copy = |given: *const c_char| text(read_text(given)?);
    for find in items(haul.finds, haul.count)? {
        let mut samples = Vec::new();
        for &seed in find.samples.iter().take_while(|seed| !seed.is_null()) {
            push(&mut samples, copy(seed)?)?;
        }
        push(&mut finds, Find { apgcode: copy(find.apgcode)?, count: find.count, samples })?;
    }
    let seed = (!haul.longest_seed.is_null()).then(|| copy(haul.longest_seed)).transpose()?;
    let (rule, longest) = (read_rule(haul.rule)?, seed.map(|seed| (haul.longest_lifespan, seed)));
    Ok(Haul {
        rule,
        symmetry: read_symmetry(haul.symmetry, &rule)?,
        soups: haul.soups,
        finds,
        longest,
    })
}

/// Runs so many random `soups`, and counts their objects as life_grid_settle() and life_grid_census()
/// would. docs/soups.md lists the symmetries, and says when a soup is given up.
///
/// If the callback stops it early, it returns LIFE_ERR_INTERRUPTED and still sets `*haul`. That is of the
/// first `(*haul)->soups` of the range, so a later call can go on from there. Release the result with
/// life_haul_free(). `error` may be NULL. Otherwise it names a rule or a symmetry that is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_search(
    soups: u64,
    options: *const life_search_options,
    haul: *mut *mut life_haul,
    error: *mut life_error,
) -> life_status {
    explained(error, || {
        let (place, defaults) = (checked(haul)?, core::mem::zeroed());
        let given = if options.is_null() { &defaults } else { &*checked(options)? };
        let rule = read_rule(given.rule)?;
        let options = SearchOptions {
            root: if given.root.is_null() {
                SearchOptions::default().root
            } else {
                read_text(given.root)?
            },
            first: given.first,
            symmetry: read_symmetry(given.symmetry, &rule)?,
            rule,
            threads: usize::try_from(given.threads).map_err(|_| Error::BadThreads)?,
        };
        let found = search_with(soups, &options, |done| match given.progress {
            Some(callback) if without_cancellation(|| callback(given.user, done)) != 0 => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        })?;
        let is_whole = found.soups == soups;
        place.write(give(found)?);
        Ok(require(is_whole, Error::Interrupted)?)
    })
}

/// Makes the `sum` of two hauls of one rule and symmetry, which is the same in either order. They may
/// be structs that you have filled in, say from another machine. Release it with life_haul_free().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_haul_add(
    a: *const life_haul,
    b: *const life_haul,
    sum: *mut *mut life_haul,
) -> life_status {
    answer(sum, || give((read_haul(a)? + read_haul(b)?)?))
}

/// Frees a haul that the library has made, with its finds and texts. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_haul_free(haul: *mut life_haul) {
    OwnedHaul::free(haul);
}

/// Makes an open grid with the soup of a `seed`, as life_search() and apgsearch make it. `symmetry` and
/// `rule` are as in life_search_options. `error` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn life_grid_soup(
    seed: *const c_char,
    symmetry: *const c_char,
    rule: *const c_char,
    grid: *mut *mut life_grid,
    error: *mut life_error,
) -> life_status {
    explained(error, || {
        let (place, rule) = (checked(grid)?, read_rule(rule)?);
        let soup = Grid::soup(read_text(seed)?, read_symmetry(symmetry, &rule)?, &rule)?;
        place.write(life_grid::export(soup)?);
        Ok(())
    })
}
