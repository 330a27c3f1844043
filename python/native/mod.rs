//! `liblife._native`: the Rust API with Python's types.
//!
//! This is compiled code rather than ctypes or cffi because their overhead for one call is several
//! times the whole of a small board's step.

mod arrays;
mod buffer;
mod grid;
mod objects;
mod pickle;
mod progress;
mod search;

use crate::{Edges, Error, Options, ParseError, Rule};
use pyo3::exceptions::{
    PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;

fn exception(kind: Error, message: String) -> PyErr {
    match kind {
        Error::NoMemory => PyMemoryError::new_err(message),
        Error::OutOfBounds => PyIndexError::new_err(message),
        Error::GenerationOverflow => PyOverflowError::new_err(message),
        Error::Internal | Error::Busy => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        exception(error, error.to_string())
    }
}

impl From<ParseError> for PyErr {
    fn from(error: ParseError) -> Self {
        exception(error.kind, error.to_string())
    }
}

/// The one of `choices` that is called `name`.
fn named<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let unknown = || {
        let names = Vec::from_iter(choices.iter().map(|choice| format!("'{}'", choice.0)));
        let (others, last) = (names[..names.len() - 1].join(", "), &names[names.len() - 1]);
        PyValueError::new_err(format!("{what} must be {others} or {last}, not {name:?}"))
    };
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(unknown)
}

fn edges_named(name: &str) -> PyResult<Edges> {
    named("edges", name, &Edges::ALL.map(|edges| (edges.name(), edges)))
}

fn options(rule: Option<&str>, edges: &str, threads: i32) -> PyResult<Options> {
    Ok(Options {
        rule: rule.map_or(Ok(Rule::LIFE), str::parse)?,
        edges: edges_named(edges)?,
        threads: threads.try_into().map_err(|_| Error::BadThreads)?,
    })
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("version", env!("CARGO_PKG_VERSION"))?;
    module.add("simd", crate::simd())?;
    module.add_function(wrap_pyfunction!(arrays::run, module)?)?;
    module.add_function(wrap_pyfunction!(search::search, module)?)?;
    module.add_function(wrap_pyfunction!(search::add_hauls, module)?)?;
    module.add_class::<grid::PyGrid>()
}
