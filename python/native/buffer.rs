//! From an array's own memory to views of it, or an error that says how to get there.
//!
//! As with any NumPy call that releases the GIL, other threads must leave the array alone meanwhile.

use crate::{BatchMut, Orientation, View, ViewMut};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    /// In bytes. It is 0 where there is no step to take.
    stride: usize,
    is_reversed: bool,
}

pub struct Array {
    buffer: PyUntypedBuffer,
    /// How many states a cell's type holds.
    pub states: u32,
    /// The lowest address of any cell.
    start: *mut u8,
    /// The last three axes: boards, rows and columns.
    axes: [Axis; 3],
}

impl Array {
    pub fn of(array: &Bound<PyAny>) -> PyResult<Self> {
        let wrong_type = || {
            PyTypeError::new_err(
                "cells must be a list of lists, or a NumPy array of bool or of integers in native byte \
                 order: convert with numpy.asarray(cells).astype('uint8'), and use that array",
            )
        };
        let buffer = PyUntypedBuffer::get(array)
            .ok()
            .filter(|buffer| buffer.suboffsets().is_none())
            .ok_or_else(wrong_type)?;
        let format = buffer.format().to_bytes();
        let native = if cfg!(target_endian = "little") { b"@=<" } else { b"@=>" };
        let states = match format
            .split_first()
            .filter(|(order, _)| native.contains(order))
            .map_or(format, |(_, kind)| kind)
        {
            b"?" => 2,
            b"b" => 128,
            [kind] if b"BhHiIlLqQnN".contains(kind) => 256,
            _ => return Err(wrong_type()),
        };
        if buffer.dimensions() < 2 {
            return Err(PyTypeError::new_err(
                "the array must be 2-D (rows, columns), or have axes of boards before those",
            ));
        }

        let (mut axes, mut start) =
            ([Axis { length: 1, stride: 0, is_reversed: false }; 3], buffer.buf_ptr());
        for (axis, (&length, &stride)) in
            axes.iter_mut().rev().zip(buffer.shape().iter().zip(buffer.strides()).rev())
        {
            let stride = match (length > 1 && buffer.item_count() > 0, stride) {
                (true, 0) => {
                    return Err(PyValueError::new_err(
                        "the array is broadcast, so its cells share memory: use array.copy()",
                    ));
                }
                (true, _) => stride,
                (false, _) => 0,
            };
            *axis = Axis { length, stride: stride.unsigned_abs(), is_reversed: stride < 0 };
            start = start.wrapping_byte_offset(stride.min(0) * (length as isize - 1));
        }
        Ok(Self { buffer, states, start: start.cast(), axes })
    }

    pub fn writable(array: &Bound<PyAny>) -> PyResult<Self> {
        Self::of(array).and_then(|array| match array.buffer.readonly() {
            true => Err(PyValueError::new_err(
                "the array is read-only, but is written in place: use array.copy()",
            )),
            false => Ok(array),
        })
    }

    fn is_contiguous(&self, axis: Axis) -> bool {
        axis.stride == 0 || axis.stride == self.buffer.item_size()
    }

    /// The boards of a writable array as they lie in memory, and how they are turned there. None if
    /// they must be gathered first: they alternate cell by cell, or have several axes, or lie
    /// backwards though `order_matters`.
    pub fn batch(&mut self, order_matters: bool) -> PyResult<Option<(BatchMut<'_>, Orientation)>> {
        let [boards, rows, columns] = self.axes;
        let transposes = !self.is_contiguous(columns);
        let (rows, columns) = if transposes { (columns, rows) } else { (rows, columns) };
        let alternate = !self.is_contiguous(columns) && boards.stride == self.buffer.item_size();
        if alternate || self.buffer.dimensions() > 3 || boards.is_reversed && order_matters {
            return Ok(None);
        }
        if !self.is_contiguous(columns) {
            return Err(PyValueError::new_err(
                "neither the array's rows nor its columns are contiguous: \
                 run numpy.ascontiguousarray(array), and assign that back",
            ));
        }
        assert!(!self.buffer.readonly());
        // SAFETY: these are the buffer's own cells, and it is held for as long as they are borrowed.
        let mut batch = unsafe {
            let first = ViewMut::from_raw_parts(
                self.start,
                self.buffer.item_size(),
                rows.length,
                columns.length,
                rows.stride,
            )?;
            BatchMut::from_raw_parts(first, boards.length, boards.stride)?
        };
        batch.limit_states(self.states);
        Ok(Some((
            batch,
            Orientation {
                transposes,
                reverses_rows: rows.is_reversed,
                reverses_columns: columns.is_reversed,
            },
        )))
    }

    /// The one board of a 2-D array whose rows are contiguous and in order.
    pub fn view(&self) -> PyResult<View<'_>> {
        let [_, rows, columns] = self.axes;
        if self.buffer.dimensions() > 2
            || !self.is_contiguous(columns)
            || rows.is_reversed
            || columns.is_reversed
        {
            return Err(PyValueError::new_err("a grid's cells must be a 2-D array"));
        }
        // SAFETY: as in `batch`.
        Ok(unsafe {
            View::from_raw_parts(
                self.start,
                self.buffer.item_size(),
                rows.length,
                columns.length,
                rows.stride,
            )
        }?)
    }

    /// [`Self::view`] of a writable array.
    pub fn view_mut(&mut self) -> PyResult<ViewMut<'_>> {
        self.view()?;
        Ok(self.batch(false)?.ok_or(crate::Error::Internal)?.0.into_board(0))
    }
}

/// Calls `work` with the items of a writable, contiguous array of 64-bit integers.
pub fn with_words<T>(
    array: &Bound<PyAny>,
    work: impl FnOnce(&mut [u64]) -> PyResult<T>,
) -> PyResult<T> {
    let buffer = PyUntypedBuffer::get(array)?;
    let (start, count) = (buffer.buf_ptr().cast::<u64>(), buffer.item_count());
    assert!(
        buffer.item_size() == 8
            && buffer.is_c_contiguous()
            && !buffer.readonly()
            && start.is_aligned()
    );
    if count == 0 {
        return work(&mut []);
    }
    // SAFETY: as in `Array::batch`.
    work(unsafe { core::slice::from_raw_parts_mut(start, count) })
}
