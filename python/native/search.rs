//! `search`, and the fields of `liblife.Haul`.

use super::options;
use super::progress::Reporter;
use crate::search::SoupSymmetry;
use crate::{Find, Haul, SearchOptions, search_with};
use core::ops::ControlFlow;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

/// The rule, symmetry, soups, each find's apgcode, count and samples, and the longest.
type HaulFields = (String, String, u64, Vec<(String, u64, Vec<String>)>, Option<(u64, String)>);

fn fields(Haul { rule, symmetry, soups, finds, longest }: Haul) -> HaulFields {
    let finds = finds.into_iter().map(|find| (find.apgcode, find.count, find.samples));
    (rule.to_string(), symmetry.into(), soups, finds.collect(), longest)
}

fn haul((rule, symmetry, soups, finds, longest): HaulFields) -> PyResult<Haul> {
    let rule = rule.parse()?;
    let symmetry = SoupSymmetry::named(symmetry.as_bytes(), &rule)?.name;
    let finds = finds.into_iter().map(|(apgcode, count, samples)| Find { apgcode, count, samples });
    Ok(Haul { rule, symmetry, soups, finds: finds.collect(), longest })
}

/// Returns the haul, and whatever exception has cut it short.
#[pyfunction]
pub fn search(
    py: Python,
    numbers: (String, u64, u64),
    symmetry: &str,
    rule: Option<&str>,
    threads: i32,
    progress: Option<Py<PyAny>>,
) -> PyResult<(HaulFields, Option<Py<PyBaseException>>)> {
    let (root, first, soups) = numbers;
    let crate::Options { rule, threads, .. } = options(rule, "open", threads)?;
    let options = SearchOptions { root: &root, first, symmetry, rule, threads };
    let mut reporter = Reporter::new(progress, 0);
    let pause = |done| {
        if reporter.pause(done) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let haul = py.detach(|| search_with(soups, &options, pause))?;
    // A Ctrl-C since the last pause must not be raised later, without the haul.
    let exception = reporter.finish(py, Ok(()), haul.soups).and(py.check_signals()).err();
    Ok((fields(haul), exception.map(|exception| exception.into_value(py))))
}

#[pyfunction]
pub fn add_hauls(a: HaulFields, b: HaulFields) -> PyResult<HaulFields> {
    Ok(fields((haul(a)? + haul(b)?)?))
}
