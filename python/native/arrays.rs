//! Running the caller's arrays and lists in place.

use super::buffer::{Array, with_words};
use super::progress::Reporter;
use crate::arrays::{Boards, Generations};
use crate::sys::memory::{collect, reserve};
use crate::{BatchMut, Error, Options};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList};

/// In cell updates. A briefer call keeps the GIL, since taking it back could cost more than the call.
const BRIEF: u64 = 1 << 16;
/// A shorter call is over before anyone could want to interrupt it.
const SHORT: u64 = 1 << 26;

/// `generations` is an int, or an array of one for each board. `trace` is for the populations.
/// False, with nothing changed, if the array is sound but can be run only as a tidy copy.
#[pyfunction]
pub fn run(
    array: &Bound<PyAny>,
    generations: &Bound<PyAny>,
    rule: Option<&str>,
    edges: &str,
    threads: i32,
    progress: Option<Py<PyAny>>,
    trace: Option<&Bound<PyAny>>,
) -> PyResult<bool> {
    let options = super::options(rule, edges, threads)?;
    let run = |generations: Generations, trace: &mut [u64]| {
        let call = Call { options, generations, trace, progress };
        match array.cast::<PyList>() {
            Ok(rows) => call.on_rows(rows).map(|()| true),
            Err(_) => call.on_array(array),
        }
    };
    match trace {
        Some(trace) => {
            with_words(trace, |trace| run(Generations::All(generations.extract()?), trace))
        }
        None if generations.is_instance_of::<PyInt>() => {
            run(Generations::All(generations.extract()?), &mut [])
        }
        None => with_words(generations, |each| run(Generations::Each(each), &mut [])),
    }
}

struct Call<'a> {
    options: Options,
    generations: Generations<'a>,
    trace: &'a mut [u64],
    progress: Option<Py<PyAny>>,
}

impl Call<'_> {
    fn on_array(mut self, object: &Bound<PyAny>) -> PyResult<bool> {
        let mut array = Array::writable(object)?;
        let is_bool = array.states == 2;
        let order_matters =
            !self.trace.is_empty() || matches!(self.generations, Generations::Each(_));
        let Some((batch, orientation)) = array.batch(order_matters)? else { return Ok(false) };
        self.options.rule = self.options.rule.oriented(orientation);
        self.on_batch(object.py(), batch, is_bool)
    }

    /// Pillow's bools are 255 for true. To `forgive` those is to return false for a bad cell.
    fn on_batch(self, py: Python, batch: BatchMut, forgive: bool) -> PyResult<bool> {
        let ((m, n), most) = (batch.size(), self.generations.most());
        let updates = ((batch.count() * m * n) as u64).saturating_mul(most.max(1));
        let (boards, options) = (Boards::new(batch, self.generations, self.trace)?, &self.options);
        let (is_watched, mut reporter) = (self.progress.is_some(), Reporter::new(self.progress, 0));
        let outcome = match updates {
            ..BRIEF if !is_watched => boards.run(options, None),
            ..SHORT if !is_watched => py.detach(|| boards.run(options, None)),
            _ => py.detach(|| boards.run(options, Some(&mut |done| reporter.pause(done)))),
        };
        if forgive && outcome == Err(Error::BadCell) {
            return Ok(false);
        }
        reporter.finish(py, outcome, most).map(|()| true)
    }

    fn on_rows(self, list: &Bound<PyList>) -> PyResult<()> {
        let not_rows = |_| {
            PyTypeError::new_err(
                "a list must hold a list for each row: for anything else, make a numpy.array",
            )
        };
        let rows = list
            .iter()
            .map(|row| row.cast_into::<PyList>().map_err(not_rows))
            .collect::<PyResult<Vec<_>>>()?;
        let (n, mut before) = (rows.first().map_or(0, |row| row.len()), Vec::new());
        let mut addresses = collect(rows.iter().map(Bound::as_ptr).filter(|_| n > 0))?;
        addresses.sort_unstable();
        if addresses.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(PyValueError::new_err(
                "two rows are the same list, as [[0] * n] * m makes them: copy each row",
            ));
        }
        reserve(&mut before, rows.len() * n)?;
        for (index, row) in rows.iter().enumerate() {
            if row.len() != n {
                return Err(PyValueError::new_err(format!(
                    "row {index} has {} cells, but the first has {n}",
                    row.len()
                )));
            }
            for cell in row {
                // NumPy's bool is no integer.
                let state = cell
                    .extract::<i64>()
                    .or_else(|error| cell.extract::<bool>().map(i64::from).map_err(|_| error))?;
                before.push(u8::try_from(state).map_err(|_| Error::BadCell)?);
            }
        }

        let (mut after, has_two_states) =
            (collect(before.iter().copied())?, self.options.rule.states() == 2);
        self.on_batch(list.py(), BatchMut::new(&mut after, 1, rows.len(), n)?, false)?;
        for (row, (before, after)) in
            rows.iter().zip(before.chunks(n.max(1)).zip(after.chunks(n.max(1))))
        {
            let holds_bools = has_two_states && row.get_item(0)?.extract::<bool>().is_ok();
            for (column, &state) in
                after.iter().enumerate().filter(|&(column, &state)| state != before[column])
            {
                if holds_bools {
                    row.set_item(column, state == 1)
                } else {
                    row.set_item(column, state)
                }?;
            }
        }
        Ok(())
    }
}
