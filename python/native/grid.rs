//! `life_grid`, a method for each call.
//!
//! Each call is sound for the same reasons: the handle is live until `drop`, and PyO3 lends `&mut
//! self` to one thread at a time, even while the GIL is released.

#![allow(clippy::undocumented_unsafe_blocks)]

use super::buffer::Boards;
use super::{check, detached, exception, string, with_options};
use crate::ffi::grid::*;
use crate::ffi::pattern::*;
use crate::ffi::run::LIFE_EDGES_TORUS;
use crate::ffi::status::life_status;
use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::null_mut;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

#[pyclass(module = "liblife._native")]
pub struct Grid(*mut life_grid);

// A grid belongs to no thread, and calls that take a const one may run at once.
unsafe impl Send for Grid {}
unsafe impl Sync for Grid {}

impl Drop for Grid {
    fn drop(&mut self) {
        unsafe { life_grid_free(self.0) };
    }
}

/// The result that `call` writes when it succeeds.
fn result<T>(call: impl FnOnce(*mut T) -> PyResult<()>) -> PyResult<T> {
    let mut place = MaybeUninit::uninit();
    call(place.as_mut_ptr())?;
    Ok(unsafe { place.assume_init() })
}

impl Grid {
    fn ask<T>(
        &self,
        question: unsafe extern "C" fn(*const life_grid, *mut T) -> life_status,
    ) -> PyResult<T> {
        result(|answer| check(unsafe { question(self.0, answer) }))
    }
}

#[pymethods]
impl Grid {
    #[new]
    fn new(m: c_int, n: c_int, rule: Option<&str>, edges: &str, threads: c_int) -> PyResult<Self> {
        with_options(rule, edges, threads, |options| {
            result(|grid| check(unsafe { life_grid_new(m, n, options, grid) })).map(Self)
        })
    }

    #[staticmethod]
    fn parse(py: Python, text: &[u8], m: c_int, n: c_int) -> PyResult<Self> {
        let (mut grid, mut error, mut status) =
            (null_mut(), life_error { line: 0, column: 0, message: [0; 256] }, 0);
        let parsed = detached(py, || {
            status = unsafe {
                life_grid_parse(text.as_ptr().cast(), text.len(), m, n, &mut grid, &mut error)
            };
            status
        });
        parsed.map(|()| Self(grid)).map_err(|_| {
            let life_error { line, column, message } = error;
            let place =
                if line > 0 { format!("line {line}, column {column}: ") } else { String::new() };
            exception(status, place + &string(message.as_ptr()))
        })
    }

    fn format<'py>(&self, py: Python<'py>, cells: bool) -> PyResult<Bound<'py, PyBytes>> {
        let format = if cells { LIFE_FORMAT_CELLS } else { LIFE_FORMAT_RLE };
        let write = |buffer, capacity| {
            result(|length| {
                detached(py, || unsafe {
                    life_grid_format(self.0, format, buffer, capacity, length)
                })
            })
        };
        let capacity = write(null_mut(), 0)? + 1;
        PyBytes::new_with(py, capacity, |text| write(text.as_mut_ptr().cast(), capacity).map(drop))
    }

    fn clone(&self) -> PyResult<Self> {
        self.ask(life_grid_clone).map(Self)
    }

    fn run(&mut self, py: Python, generations: u64) -> PyResult<()> {
        detached(py, || unsafe { life_grid_run(self.0, generations) })
    }

    fn settle(&mut self, py: Python, limit: u64) -> PyResult<(u64, u64)> {
        let cycle =
            result(|cycle| detached(py, || unsafe { life_grid_settle(self.0, limit, cycle) }))?;
        Ok((cycle.period, cycle.start))
    }

    fn set_cells(&mut self, row: c_int, column: c_int, array: &Bound<PyAny>) -> PyResult<()> {
        let boards = Boards::of(array)?;
        let view = boards.upright()?;
        detached(array.py(), || unsafe { life_grid_set_cells(self.0, row, column, view) })
    }

    fn get_cells(&self, row: c_int, column: c_int, array: &Bound<PyAny>) -> PyResult<()> {
        let boards = Boards::writable(array)?;
        let view = boards.upright()?;
        detached(array.py(), || unsafe { life_grid_get_cells(self.0, row, column, view) })
    }

    fn set_cell(&mut self, row: c_int, column: c_int, alive: c_int) -> PyResult<()> {
        check(unsafe { life_grid_set_cell(self.0, row, column, alive) })
    }

    fn get_cell(&self, row: c_int, column: c_int) -> PyResult<c_int> {
        result(|alive| check(unsafe { life_grid_get_cell(self.0, row, column, alive) }))
    }

    fn paste(&mut self, py: Python, row: c_int, column: c_int, other: &Self) -> PyResult<()> {
        detached(py, || unsafe { life_grid_paste(self.0, row, column, other.0) })
    }

    fn randomize(&mut self, py: Python, density: f64, seed: u64) -> PyResult<()> {
        detached(py, || unsafe { life_grid_randomize(self.0, density, seed) })
    }

    fn clear(&mut self) -> PyResult<()> {
        check(unsafe { life_grid_clear(self.0) })
    }

    fn size(&self) -> PyResult<(c_int, c_int)> {
        let (mut m, mut n) = (0, 0);
        check(unsafe { life_grid_size(self.0, &mut m, &mut n) }).map(|()| (m, n))
    }

    fn population(&self) -> PyResult<u64> {
        self.ask(life_grid_population)
    }

    fn generation(&self) -> PyResult<u64> {
        self.ask(life_grid_generation)
    }

    fn known_period(&self) -> PyResult<u64> {
        self.ask(life_grid_known_period)
    }

    fn bounds(&self) -> PyResult<(c_int, c_int, c_int, c_int)> {
        self.ask(life_grid_bounds).map(|rect| (rect.row, rect.column, rect.m, rect.n))
    }

    fn options(&self) -> PyResult<(String, &'static str, c_int)> {
        let options = self.ask(life_grid_get_options)?;
        let edges = if options.edges == LIFE_EDGES_TORUS { "torus" } else { "dead" };
        Ok((string(options.rule), edges, options.threads))
    }

    fn set_options(&mut self, rule: Option<&str>, edges: &str, threads: c_int) -> PyResult<()> {
        with_options(rule, edges, threads, |options| {
            check(unsafe { life_grid_set_options(self.0, options) })
        })
    }
}
