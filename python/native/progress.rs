//! What a long call does when it pauses: it looks for Ctrl-C, and tells the caller's `progress`.

use pyo3::prelude::*;

pub struct Reporter {
    progress: Option<Py<PyAny>>,
    /// The generation, or the count of soups, that `progress` has been brought up to.
    reported: u64,
    exception: Option<PyErr>,
}

impl Reporter {
    pub fn new(progress: Option<Py<PyAny>>, generation: u64) -> Self {
        Self { progress, reported: generation, exception: None }
    }

    /// Says whether the call must stop.
    pub fn pause(&mut self, generation: u64) -> bool {
        // A daemon thread may still be running while the interpreter shuts down.
        let heard =
            Python::try_attach(|py| py.check_signals().and_then(|()| self.report(py, generation)));
        self.exception = heard.and_then(Result::err);
        self.exception.is_some()
    }

    /// Raises what stopped the call, or else reports the last generations.
    pub fn finish<T>(
        mut self,
        py: Python,
        outcome: crate::Result<T>,
        generation: u64,
    ) -> PyResult<T> {
        let value = self.exception.take().map_or_else(|| Ok(outcome?), Err)?;
        self.report(py, generation).map(|()| value)
    }

    fn report(&mut self, py: Python, generation: u64) -> PyResult<()> {
        if let Some(progress) = self.progress.as_ref().filter(|_| generation > self.reported) {
            progress.call1(py, (generation - self.reported,))?;
            self.reported = generation;
        }
        Ok(())
    }
}
