"""Running NumPy arrays in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._grid import Edges, Grid
from ._slices import UPDATES_PER_CALL, Progress, checked_generations, updates

Cells = NDArray[np.integer[Any] | np.bool_]


def step(array: Cells, *, rule: str | None = None, edges: Edges = "dead", threads: int = 0) -> None:
    """Advance `array` by one generation, in place. See `run`."""
    if not _native.run_if_few(array, 1, rule, edges, threads):
        _run_in_slices(array, 1, rule, edges, threads, None)


def run(
    array: Cells,
    generations: int,
    *,
    rule: str | None = None,
    edges: Edges = "dead",
    threads: int = 0,
    progress: Progress | None = None,
) -> None:
    """Advance `array` in place: one board (rows, columns), or a batch (boards, rows, columns).

    Cells are 0 or 1, of bool or any integer type, in C or Fortran order; rows may be strided. Any
    other array raises an error. After any error, and after Ctrl-C, the array is as it was.

    `rule` is like "B36/S23", and Conway's by default. `edges` is "dead" or "torus". `threads` is a
    limit; 0 is as many as pay off. `progress`, such as a tqdm bar's `update`, is called with
    numbers that add up to `generations`.
    """
    if progress is not None or not _native.run_if_few(array, generations, rule, edges, threads):
        _run_in_slices(array, checked_generations(generations), rule, edges, threads, progress)


def _run_in_slices(
    array: Cells,
    generations: int,
    rule: str | None,
    edges: Edges,
    threads: int,
    progress: Progress | None,
) -> None:
    if not isinstance(array, np.ndarray) or array.ndim not in (2, 3):
        raise TypeError("the cells must be a 2-D or 3-D NumPy array: make one with numpy.array")
    if array.ndim == 3 and _boards_interleave(array):
        boards = array.copy()
        run(boards, generations, rule=rule, edges=edges, threads=threads, progress=progress)
        array[...] = boards
        return
    count, m, n = array.shape if array.ndim == 3 else (1, *array.shape)
    cost = updates(m, n) * generations
    if progress is None and cost * count <= UPDATES_PER_CALL:
        _native.run(array, generations, rule, edges, threads)
        return

    _native.run(array, 0, rule, edges, threads)
    boards = array if array.ndim == 3 else array[np.newaxis]
    # One board is written only at the end, but a batch's change one after another.
    original = np.packbits(array, axis=None) if count > 1 else None
    work = reported = 0

    def worked(board_generations: int) -> None:
        nonlocal work, reported
        work += board_generations
        done = work // count if count else generations
        if progress is not None and done > reported:
            progress(done - reported)
        reported = done

    try:
        if cost <= UPDATES_PER_CALL and count != 1:
            helping = UPDATES_PER_CALL // max(cost, 1)
            for part in np.split(boards, range(helping, count, helping)):
                _native.run(part, generations, rule, edges, threads)
                worked(len(part) * generations)
        else:
            # A grid remembers across calls what sleeps and whether it has repeated.
            for board in boards:
                upright = board.T if board.flags.f_contiguous else board
                grid = Grid.from_numpy(upright, rule=rule, edges=edges, threads=threads)
                grid.run(generations, progress=worked)
                grid.copy_to(upright)
            worked(0)
    except BaseException:
        if original is not None:
            array[...] = np.unpackbits(original, count=array.size).reshape(array.shape)
        raise


def _boards_interleave(batch: Cells) -> bool:
    """Whether the boards alternate cell by cell, as in Fortran order, so that no view fits one."""
    first, *others = (abs(stride) == batch.itemsize for stride in batch.strides)
    return first and not any(others) and batch.flags.writeable
