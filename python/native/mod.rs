//! `liblife._native`: the C interface with Python's types. It calls nothing but the exports.
//!
//! This is compiled code rather than ctypes or cffi because their overhead for one call is several
//! times the whole of a small board's step.

mod buffer;
mod grid;

use crate::ffi::run::*;
use crate::ffi::status::*;
use crate::ffi::step::{life_simd, life_version};
use buffer::Boards;
use core::ffi::{CStr, c_char, c_int};
use pyo3::exceptions::{
    PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;

/// Calls with fewer cell updates keep the GIL: taking it back could cost far more than they do.
const BRIEF: u64 = 1 << 16;
/// So few generations take little longer than converting the cells, which cannot be interrupted.
const FEW: u64 = 64;

fn exception(status: life_status, message: String) -> PyErr {
    match status {
        LIFE_ERR_NO_MEMORY => PyMemoryError::new_err(message),
        LIFE_ERR_OUT_OF_BOUNDS => PyIndexError::new_err(message),
        LIFE_ERR_GENERATION_OVERFLOW => PyOverflowError::new_err(message),
        LIFE_ERR_INTERNAL => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

fn check(status: life_status) -> PyResult<()> {
    match status {
        LIFE_OK => Ok(()),
        _ => Err(exception(status, string(life_strerror(status)))),
    }
}

fn string(text: *const c_char) -> String {
    // SAFETY: only strings that the library has just returned come here.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Makes a call without the GIL. Its pointers must lead to memory that the caller keeps alive.
fn detached(py: Python, call: impl FnOnce() -> life_status) -> PyResult<()> {
    struct Call<F>(F);
    // SAFETY: `detach` runs it on this thread, and asks for Send only to keep Python objects out.
    unsafe impl<F> Send for Call<F> {}
    let call = Call(call);
    check(py.detach(move || { call }.0()))
}

fn with_options<T>(
    rule: Option<&str>,
    edges: &str,
    threads: c_int,
    call: impl FnOnce(&life_options) -> PyResult<T>,
) -> PyResult<T> {
    let edges = match edges {
        "dead" => LIFE_EDGES_DEAD,
        "torus" => LIFE_EDGES_TORUS,
        _ => {
            return Err(PyValueError::new_err(format!(
                "edges must be 'dead' or 'torus', not {edges:?}"
            )));
        }
    };
    let rule = rule.map(std::ffi::CString::new).transpose()?;
    call(&life_options {
        rule: rule.as_deref().map_or(core::ptr::null(), CStr::as_ptr),
        edges,
        threads,
    })
}

#[pyfunction]
fn run(
    array: &Bound<PyAny>,
    generations: u64,
    rule: Option<&str>,
    edges: &str,
    threads: c_int,
) -> PyResult<()> {
    run_boards(array.py(), &Boards::writable(array)?, generations, rule, edges, threads)
}

/// `run`, if the array can be run as it lies and the generations are few. Says whether it did.
#[pyfunction]
fn run_if_few(
    array: &Bound<PyAny>,
    generations: &Bound<PyAny>,
    rule: Option<&str>,
    edges: &str,
    threads: c_int,
) -> PyResult<bool> {
    let (Ok(few @ ..=FEW), Ok(boards)) = (generations.extract(), Boards::writable(array)) else {
        return Ok(false);
    };
    run_boards(array.py(), &boards, few, rule, edges, threads).map(|()| true)
}

fn run_boards(
    py: Python,
    boards: &Boards,
    generations: u64,
    rule: Option<&str>,
    edges: &str,
    threads: c_int,
) -> PyResult<()> {
    let Boards { first, count, stride, .. } = *boards;
    with_options(rule, edges, threads, |options| {
        // SAFETY: `boards` holds the array's memory until this returns.
        let call = || unsafe { life_run_batch(&first, count, stride, generations, options) };
        match boards.cells().saturating_mul(generations.max(1)) {
            ..BRIEF => check(call()),
            _ => detached(py, call),
        }
    })
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("version", string(life_version()))?;
    module.add("simd", string(life_simd()))?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(run_if_few, module)?)?;
    module.add_class::<grid::Grid>()
}
