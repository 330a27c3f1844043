"""From Python's indexes and slices to a grid's rows and columns."""

import operator
from typing import NamedTuple

from . import _native

Index = int | slice | tuple[int | slice, int | slice]


class Rect(NamedTuple):
    """`m` rows and `n` columns, with the top-left cell at `row` and `column`."""

    row: int
    column: int
    m: int
    n: int


def whole(grid: _native.Grid) -> Rect:
    """The board, or an open grid's frame grown to hold every live cell."""
    m, n = grid.size()
    live = Rect(*grid.extent()) if grid.edges() == "open" else Rect(0, 0, 0, 0)
    if not (live.m and m and n):
        return live if live.m else Rect(0, 0, m, n)
    top, left = min(live.row, 0), min(live.column, 0)
    bottom, right = max(live.row + live.m, m), max(live.column + live.n, n)
    return Rect(top, left, bottom - top, right - left)


def is_cell(index: object) -> bool:
    return type(index) is tuple and len(index) == 2 and slice not in map(type, index)


def place(grid: _native.Grid, index: int, axis: int) -> int:
    """On a board, a negative index counts from the end. One that is off it stays as it is."""
    index = operator.index(index)
    if index >= 0 or grid.edges() == "open" or index < -grid.size()[axis]:
        return index
    return index + grid.size()[axis]


def locate(grid: _native.Grid, index: Index) -> tuple[Rect, tuple[int | slice, ...]]:
    """The rectangle around the cells that `index` picks, and what picks them from that."""
    parts = index if isinstance(index, tuple) else (index, slice(None))
    if len(parts) != 2:
        raise IndexError(f"a grid has two axes, not {len(parts)}")
    (row, m), (column, n) = (
        (min(picked[0], picked[-1]), abs(picked[-1] - picked[0]) + 1) if picked else (0, 0)
        for picked in (_picked(grid, part, axis) for axis, part in enumerate(parts))
    )
    picks = (slice(None, None, part.step) if isinstance(part, slice) else 0 for part in parts)
    return Rect(row, column, m, n), tuple(picks)


def _picked(grid: _native.Grid, part: int | slice, axis: int) -> range:
    is_open, (m, n) = grid.edges() == "open", grid.size()
    if not isinstance(part, slice):
        first = place(grid, part, axis)
        if not is_open and not 0 <= first < (m, n)[axis]:
            raise IndexError(f"{('row', 'column')[axis]} {part} is off a board of {m} x {n}")
        return range(first, first + 1)
    if not is_open:
        return range((m, n)[axis])[part]
    first, length = whole(grid)[axis::2]
    every = range(first, first + length)[:: part.step]
    start = every.start if part.start is None else part.start
    return range(start, every.stop if part.stop is None else part.stop, every.step)
