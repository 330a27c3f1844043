//! From an array's own memory to a `life_view`, or an error that says how to get there.

use crate::ffi::run::life_view;
use core::ffi::c_int;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

pub struct Boards {
    buffer: PyUntypedBuffer,
    pub first: life_view,
    pub count: usize,
    pub stride: usize,
}

impl Boards {
    /// The boards of a 2-D or 3-D array. A C-contiguous one is described as it is. Others may be
    /// mirrored or transposed, which makes no difference to how they run.
    pub fn of(array: &Bound<PyAny>) -> PyResult<Self> {
        let wrong_type = || {
            PyTypeError::new_err(
                "cells must be a NumPy array of bool or of integers in native byte order: \
             convert with numpy.asarray(cells).astype('uint8'), and use that array",
            )
        };
        let buffer = PyUntypedBuffer::get(array).map_err(|_| wrong_type())?;
        let native = if cfg!(target_endian = "little") { b"@=<" } else { b"@=>" };
        match buffer.format().to_bytes() {
            [kind] if b"?bBhHiIlLqQnN".contains(kind) => {}
            [order, kind] if native.contains(order) && b"?bBhHiIlLqQnN".contains(kind) => {}
            _ => return Err(wrong_type()),
        }
        let Some(missing @ 0..=1) =
            3usize.checked_sub(buffer.dimensions()).filter(|_| buffer.suboffsets().is_none())
        else {
            return Err(PyValueError::new_err(
                "the array must be 2-D (rows, columns) or 3-D (boards, rows, columns): reshape it",
            ));
        };

        // Each axis as its length and its stride, which is 0 where there is no step to take.
        let (mut axes, mut cells) = ([(1, 0); 3], buffer.buf_ptr());
        for ((axis, &length), &stride) in
            axes[missing..].iter_mut().zip(buffer.shape()).zip(buffer.strides())
        {
            let steps = length > 1 && buffer.item_count() > 0;
            if steps && stride == 0 {
                return Err(PyValueError::new_err(
                    "the array is broadcast, so its cells share memory: use array.copy()",
                ));
            }
            *axis = (length, if steps { stride.unsigned_abs() } else { 0 });
            cells = cells.wrapping_byte_offset(if steps {
                stride.min(0) * (length as isize - 1)
            } else {
                0
            });
        }
        let contiguous = |(_, stride)| stride == 0 || stride == buffer.item_size();
        let [(count, stride), rows, columns] = axes;
        let ((m, row_stride), (n, _)) = match (contiguous(rows), contiguous(columns)) {
            (_, true) => (rows, columns),
            (true, false) => (columns, rows),
            (false, false) => {
                return Err(PyValueError::new_err(
                    "neither the array's rows nor its columns are contiguous: \
                     run numpy.ascontiguousarray(array), and assign that back",
                ));
            }
        };
        let side = |length: usize| {
            c_int::try_from(length)
                .map_err(|_| PyValueError::new_err("a board's side is at most 2**31 - 1"))
        };
        let first = life_view {
            cells,
            cell_type: buffer.item_size() as c_int,
            m: side(m)?,
            n: side(n)?,
            row_stride,
        };
        Ok(Self { buffer, first, count, stride })
    }

    pub fn writable(array: &Bound<PyAny>) -> PyResult<Self> {
        let boards = Self::of(array)?;
        if boards.buffer.readonly() {
            return Err(PyValueError::new_err(
                "the array is read-only, but is run in place: use array.copy()",
            ));
        }
        Ok(boards)
    }

    /// The one board of a C-contiguous 2-D array.
    pub fn upright(&self) -> PyResult<&life_view> {
        match self.buffer.dimensions() == 2 && self.buffer.is_c_contiguous() {
            true => Ok(&self.first),
            false => Err(PyValueError::new_err("a grid's cells must be a 2-D array")),
        }
    }

    pub fn cells(&self) -> u64 {
        self.buffer.item_count() as u64
    }
}
