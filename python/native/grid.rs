//! `Grid`, a method for each call. `liblife.Grid` has made other threads wait their turn by now.

use super::buffer::{Array, with_words};
use super::objects::{IdentityFields, ObjectFields, identity_fields, object_fields};
use super::pickle::{self, State};
use super::progress::Reporter;
use super::{edges_named, exception, named, options};
use crate::cells::block::Corner;
use crate::error::require;
use crate::grid::{Handle, Progress, Stamping};
use crate::sys::pace;
use crate::{Error, Format, Grid, Orientation, ParseOptions, Region, Result, Stamp};
use core::ops::ControlFlow;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

#[pyclass(frozen, name = "Grid", module = "liblife._native")]
pub struct PyGrid(Handle);

impl PyGrid {
    fn read<T>(&self, work: impl FnOnce(&Grid) -> Result<T>) -> Result<T> {
        work(&*self.0.read()?)
    }

    fn write<T>(&self, work: impl FnOnce(&mut Grid) -> Result<T>) -> Result<T> {
        work(&mut *self.0.write()?)
    }

    /// Does `work` that may take long, without the GIL. It hears Ctrl-C, and tells `progress`.
    fn watched<T: Send>(
        &self,
        py: Python,
        progress: Option<Py<PyAny>>,
        work: impl FnOnce(&mut Progress) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut reporter = Reporter::new(progress, self.generation()?);
        let outcome = py.detach(|| self.0.watch(|generation| reporter.pause(generation), work));
        reporter.finish(py, outcome, self.generation()?)
    }

    /// [`Self::watched`] for `work` that changes the grid.
    fn changing<T: Send>(
        &self,
        py: Python,
        progress: Option<Py<PyAny>>,
        work: impl FnOnce(&mut Grid, &mut Progress) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.watched(py, progress, |progress| self.write(|grid| work(grid, progress)))
    }

    /// [`Self::watched`] for `work` that reads it.
    fn reading<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Grid, &mut Progress) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.watched(py, None, |progress| self.read(|grid| work(grid, progress)))
    }

    /// Gives an error about the place of `m` x `n` cells its numbers.
    fn placed<T>(
        &self,
        py: Python,
        outcome: PyResult<T>,
        (row, column): Corner,
        (m, n): (usize, usize),
    ) -> PyResult<T> {
        if !outcome.as_ref().is_err_and(|error| error.is_instance_of::<PyIndexError>(py)) {
            return outcome;
        }
        let what =
            if (m, n) == (1, 1) { String::new() } else { format!("a rectangle of {m} x {n} at ") };
        let grid = self.read(|grid| Ok((!grid.is_open()).then(|| grid.size())))?;
        let grid = grid.map_or("an open grid, which reaches 2**60 each way".into(), |(m, n)| {
            format!("a board of {m} x {n}")
        });
        Err(PyIndexError::new_err(format!(
            "{what}row {row}, column {column} does not lie on {grid}"
        )))
    }
}

fn size(m: i32, n: i32) -> Result<(usize, usize)> {
    require(m >= 0 && n >= 0, Error::NegativeSize).map(|()| (m as usize, n as usize))
}

#[pymethods]
impl PyGrid {
    #[new]
    fn new(m: i32, n: i32, rule: Option<&str>, edges: &str, threads: i32) -> PyResult<Self> {
        let (m, n) = size(m, n)?;
        Ok(Self(Handle::new(Grid::new(m, n, &options(rule, edges, threads)?)?)))
    }

    #[staticmethod]
    fn soup(seed: &str, symmetry: &str, rule: Option<&str>) -> PyResult<Self> {
        Ok(Self(Handle::new(Grid::soup(seed, symmetry, &options(rule, "open", 0)?.rule)?)))
    }

    #[staticmethod]
    fn parse(
        py: Python,
        text: &[u8],
        m: i32,
        n: i32,
        rule: Option<&str>,
        edges: Option<&str>,
    ) -> PyResult<Self> {
        let options = ParseOptions {
            size: Some(size(m, n)?).filter(|&size| size != (0, 0)),
            rule: rule.map(str::parse).transpose()?,
            edges: edges.map(edges_named).transpose()?,
        };
        Ok(Self(Handle::new(py.detach(|| Grid::parse_with(text, &options))?)))
    }

    fn format(&self, py: Python, kind: &str) -> PyResult<String> {
        let format = named(
            "the format",
            kind,
            &[("rle", Format::Rle), ("cells", Format::Cells), ("mc", Format::Macrocell)],
        )?;
        self.reading(py, |grid, progress| grid.format_watched(format, &mut progress.showing(grid)))
    }

    fn clone(&self, py: Python) -> PyResult<Self> {
        Ok(Self(Handle::new(
            self.reading(py, |grid, progress| grid.try_clone_watched(&mut progress.showing(grid)))?,
        )))
    }

    fn crop(&self, py: Python, row: i64, column: i64, m: i64, n: i64) -> PyResult<Self> {
        let copy = self.reading(py, |grid, progress| {
            grid.crop_watched(Region { row, column, m, n }, progress)
        });
        Ok(Self(Handle::new(self.placed(py, copy, (row, column), (m as usize, n as usize))?)))
    }

    fn origin(&self) -> PyResult<Corner> {
        Ok(self.read(|grid| Ok(grid.origin()))?)
    }

    fn dump(&self, py: Python) -> PyResult<State<Vec<u8>>> {
        self.reading(py, |grid, progress| pickle::dump(grid, &mut progress.showing(grid)))
    }

    fn load(&self, py: Python, state: State<&[u8]>) -> PyResult<()> {
        self.changing(py, None, |grid, _| pickle::load(grid, state))
    }

    fn is_same_as(&self, py: Python, other: &Self) -> PyResult<bool> {
        self.reading(py, |grid, progress| {
            other.read(|other| grid.is_same_as_watched(other, progress))
        })
    }

    fn run(
        &self,
        py: Python,
        generations: u64,
        seconds: Option<f64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let deadline = seconds.map(pace::duration).transpose()?;
        self.changing(py, progress, |grid, progress| {
            deadline.into_iter().for_each(|deadline| progress.pace.set_deadline(deadline));
            grid.run_watched(generations, progress)
        })
    }

    fn rewind(&self, py: Python, generation: u64) -> PyResult<()> {
        self.changing(py, None, |grid, progress| grid.rewind_watched(generation, progress))
    }

    fn trace(&self, populations: &Bound<PyAny>, progress: Option<Py<PyAny>>) -> PyResult<()> {
        with_words(populations, |words| {
            self.changing(populations.py(), progress, |grid, progress| {
                grid.trace_watched(words, progress)
            })
        })
    }

    fn settle(
        &self,
        py: Python,
        limit: Option<u64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Option<(u64, u64)>> {
        let cycle = self.changing(py, progress, |grid, progress| {
            grid.settle_watched(limit.unwrap_or(grid.default_settle_limit()), progress)
        })?;
        Ok(cycle.map(|cycle| (cycle.period, cycle.start)))
    }

    fn identify(
        &self,
        py: Python,
        limit: Option<u64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<IdentityFields> {
        let mut reporter = Reporter::new(progress, self.generation()?);
        // It is a copy that runs, so the generations are the copy's.
        let mut pause = |copy: &Grid| match reporter.pause(copy.generation()) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let outcome = py.detach(|| {
            self.read(|grid| {
                grid.identify_with(limit.unwrap_or(grid.default_settle_limit()), &mut pause)
            })
        });
        reporter.finish(py, outcome, 0).map(identity_fields)
    }

    fn objects(&self, py: Python) -> PyResult<Vec<ObjectFields>> {
        Ok(self.reading(py, Grid::objects_watched)?.into_iter().map(object_fields).collect())
    }

    fn census(&self, py: Python) -> PyResult<Vec<(String, u64)>> {
        let objects = self.reading(py, Grid::census_watched)?;
        Ok(objects.into_iter().map(|object| (object.apgcode, object.count)).collect())
    }

    fn set_cells(&self, row: i64, column: i64, cells: &Bound<PyAny>) -> PyResult<()> {
        let array = Array::of(cells)?;
        let (view, states) = (array.view()?, array.states as usize);
        self.read(|grid| require(grid.options().rule.states() <= states, Error::TooFewStates))?;
        let outcome = self.changing(cells.py(), None, |grid, progress| {
            grid.set_cells_watched((row, column), view, progress)
        });
        self.placed(cells.py(), outcome, (row, column), view.size())
    }

    /// A torus repeats.
    fn get_cells(&self, row: i64, column: i64, cells: &Bound<PyAny>) -> PyResult<()> {
        let mut array = Array::writable(cells)?;
        let (size, view) = (array.view()?.size(), array.view_mut()?);
        let outcome = self.reading(cells.py(), |grid, progress| {
            let spend = &mut progress.showing(grid);
            grid.for_laps((row, column), view, |start, lap| {
                grid.get_cells_watched(start, lap, spend)
            })
        });
        self.placed(cells.py(), outcome, (row, column), size)
    }

    fn render(&self, row: i64, column: i64, shift: u32, pixels: &Bound<PyAny>) -> PyResult<()> {
        let mut array = Array::writable(pixels)?;
        let view = array.view_mut()?;
        self.reading(pixels.py(), |grid, progress| {
            grid.render_watched((row, column), shift, view, &mut progress.showing(grid))
        })
    }

    /// How many cells `live_cells` would list.
    fn count_live_cells(&self, py: Python) -> PyResult<u64> {
        self.reading(py, |grid, progress| {
            grid.check_spelling_out(grid.range(), &mut progress.showing(grid))
                .and(grid.population())
        })
    }

    /// Fills `places` with a row and a column for each live cell.
    fn live_cells(&self, places: &Bound<PyAny>) -> PyResult<()> {
        with_words(places, |words| {
            let (words, mut done) = (words.as_chunks_mut().0, 0);
            let put =
                |row, column, _| (words[done], done) = ([row as u64, column as u64], done + 1);
            self.reading(places.py(), |grid, progress| {
                grid.for_live_cells_watched(&mut progress.showing(grid), put)
            })
        })
    }

    fn set_cell(&self, py: Python, row: i64, column: i64, state: i64) -> PyResult<()> {
        let state = state.try_into().map_err(|_| Error::BadCell)?;
        let outcome = self.write(|grid| grid.set_cell(row, column, state));
        self.placed(py, outcome.map_err(PyErr::from), (row, column), (1, 1))
    }

    fn get_cell(&self, py: Python, row: i64, column: i64) -> PyResult<u8> {
        let outcome = self.read(|grid| grid.cell(row, column));
        self.placed(py, outcome.map_err(PyErr::from), (row, column), (1, 1))
    }

    fn stamp(
        &self,
        py: Python,
        row: i64,
        column: i64,
        from: &Self,
        orientation: i64,
        mode: &str,
    ) -> PyResult<()> {
        let mode = named(
            "mode",
            mode,
            &[
                ("copy", Stamp::Copy),
                ("or", Stamp::Or),
                ("xor", Stamp::Xor),
                ("and", Stamp::And),
                ("erase", Stamp::Erase),
            ],
        )?;
        let unknown = || {
            exception(
                Error::UnknownConstant,
                format!("orientation must be from 0 to 7, not {orientation}"),
            )
        };
        let orientation = Orientation::all().nth(orientation as usize).ok_or_else(unknown)?;
        let how = Stamping { place: (row, column), orientation, mode, may_wrap: true };
        let outcome = self.changing(py, None, |grid, progress| match core::ptr::eq(self, from) {
            true => grid.stamp_itself(how, progress),
            false => from.read(|from| grid.stamp_watched(from, how, progress)),
        });
        self.placed(py, outcome, (row, column), orientation.size(from.size()?))
    }

    fn randomize(&self, py: Python, density: f64, seed: u64) -> PyResult<()> {
        self.changing(py, None, |grid, progress| grid.randomize_watched(density, seed, progress))
    }

    fn clear(&self) -> PyResult<()> {
        Ok(self.0.write().map(|mut grid| grid.clear())?)
    }

    fn size(&self) -> PyResult<(usize, usize)> {
        Ok(self.read(|grid| Ok(grid.size()))?)
    }

    fn population(&self) -> PyResult<u128> {
        Ok(self.read(Grid::wide_population)?)
    }

    fn generation(&self) -> PyResult<u64> {
        Ok(self.read(|grid| Ok(grid.generation()))?)
    }

    fn known_period(&self) -> PyResult<Option<u64>> {
        Ok(self.read(|grid| Ok(grid.known_period()))?)
    }

    fn extent(&self) -> PyResult<(i64, i64, i64, i64)> {
        Ok(self.read(Grid::extent).map(|Region { row, column, m, n }| (row, column, m, n))?)
    }

    fn edges(&self) -> PyResult<&'static str> {
        Ok(self.read(|grid| Ok(grid.options().edges.name()))?)
    }

    fn options(&self) -> PyResult<(String, &'static str, usize)> {
        let options = self.read(|grid| Ok(*grid.options()))?;
        Ok((options.rule.to_string(), options.edges.name(), options.threads))
    }

    fn set_options(
        &self,
        py: Python,
        rule: Option<&str>,
        edges: &str,
        threads: i32,
    ) -> PyResult<()> {
        let options = options(rule, edges, threads)?;
        self.changing(py, None, |grid, progress| grid.set_options_watched(&options, progress))
    }

    fn memory_limit(&self) -> PyResult<usize> {
        Ok(self.read(|grid| Ok(grid.memory_limit()))?)
    }

    fn set_memory_limit(&self, bytes: usize) -> PyResult<()> {
        Ok(self.0.write().map(|mut grid| grid.set_memory_limit(bytes))?)
    }
}
