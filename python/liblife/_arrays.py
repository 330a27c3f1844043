"""Running NumPy arrays and lists of lists in place."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._checks import MOST_GENERATIONS, Edges, Progress, checked_generations, tidy

Cells = NDArray[np.integer[Any] | np.bool_] | list[list[int]] | list[list[bool]]


def step(array: Cells, *, rule: str | None = None, edges: Edges = "dead", threads: int = 0) -> None:
    """Advance `array` by one generation, in place. See `run`."""
    if not _native.run(array, 1, rule, edges, threads, None, None):
        _run_tidied(array, 1, rule, edges, threads, None, None)


def run(
    array: Cells,
    generations: int | ArrayLike,
    *,
    rule: str | None = None,
    edges: Edges = "dead",
    threads: int = 0,
    progress: Progress | None = None,
) -> None:
    """Advance `array` in place: one board (rows, columns), or a batch (boards..., rows, columns).

    It is a list of lists, or an array of bool or integers in C or Fortran order; rows may be
    strided. `generations` is one number, or an array of one for each board.

    `rule` is like "B36/S23", and Conway's by default. `edges` is "dead" or "torus". `threads` is a
    limit; 0 is as many as pay off. `progress`, such as a tqdm bar's `update`, is called with
    numbers that add up to the most `generations`.

    After an error the array is as it was. So it is after Ctrl-C, unless that comes in the last
    moments, while the result is being written: then all of the array has been advanced.
    """
    if type(generations) is not int or not 0 <= generations <= MOST_GENERATIONS:
        generations = _checked_counts(generations, _batch_shape(array))
    if not _native.run(array, generations, rule, edges, threads, progress, None):
        _run_tidied(array, generations, rule, edges, threads, progress, None)


def trace(
    array: Cells,
    generations: int,
    *,
    rule: str | None = None,
    edges: Edges = "dead",
    threads: int = 0,
    progress: Progress | None = None,
) -> NDArray[np.int64]:
    """`run`, returning `generations + 1` populations for each board, the first being as given."""
    generations = checked_generations(generations)
    populations = np.empty((*_batch_shape(array), generations + 1), np.int64)
    if not _native.run(array, generations, rule, edges, threads, progress, populations):
        _run_tidied(array, generations, rule, edges, threads, progress, populations)
    return populations


def _batch_shape(array: Cells) -> tuple[int, ...]:
    return () if isinstance(array, list) else np.shape(array)[:-2]


def _checked_counts(generations: Any, shape: tuple[int, ...]) -> int | NDArray[np.uint64]:
    counts = np.asarray(generations)
    if counts.ndim == 0:
        return checked_generations(generations)
    if counts.shape != shape:
        raise ValueError(f"generations has the shape {counts.shape}, but the boards have {shape}")
    if counts.size and counts.dtype.kind not in "iu":
        raise TypeError(f"generations must be integers, not {counts.dtype}")
    checked_generations(int(counts.min(initial=0)))
    return counts.astype(np.uint64, order="C")


def _run_tidied(cells: Cells, *arguments: Any) -> None:
    """Run an array that cannot be run as it lies: reshaped, or else as a copy."""
    array = np.asarray(cells)
    # Two cells that share memory first differ along some axis, and can be moved to its start.
    for axis in range(array.ndim if array.size else 0):
        rest = array[(0,) * axis]
        if np.shares_memory(rest[:1], rest[1:]):
            raise ValueError("rows or boards overlap in memory: use array.copy()")
    boards = tidy(array)
    _native.run(boards.reshape(math.prod(array.shape[:-2]), *array.shape[-2:]), *arguments)
    if not np.may_share_memory(boards, array):
        array[...] = boards
