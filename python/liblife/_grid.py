"""A board that the library holds."""

import operator
import os
import secrets
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._picture import picture
from ._slices import (
    MOST_GENERATIONS,
    UPDATES_PER_CALL,
    Progress,
    checked_generations,
    slices,
    updates,
)

Edges = Literal["dead", "torus"]


class Rect(NamedTuple):
    """`m` rows and `n` columns, with the top-left cell at `row` and `column`."""

    row: int
    column: int
    m: int
    n: int


class Cycle(NamedTuple):
    """The smallest period, and the first generation since the last edit that comes again."""

    period: int
    start: int


class Grid:
    """A board of `m` rows and `n` columns, one bit a cell, where empty space costs next to nothing.

    `grid[row, column]` reads or sets a cell. One thread at a time may change a grid; a second gets
    a RuntimeError.
    """

    def __init__(
        self, m: int, n: int, *, rule: str | None = None, edges: Edges = "dead", threads: int = 0
    ) -> None:
        self._grid = _native.Grid(m, n, rule, edges, threads)

    @classmethod
    def _holding(cls, native: _native.Grid) -> Self:
        grid = cls.__new__(cls)
        grid._grid = native
        return grid

    @classmethod
    def from_numpy(
        cls, cells: ArrayLike, *, rule: str | None = None, edges: Edges = "dead", threads: int = 0
    ) -> Self:
        """A grid with a copy of a 2-D array of bool or integers."""
        cells = np.asarray(cells)
        if cells.ndim != 2:
            raise ValueError(f"a grid's cells must be a 2-D array, not {cells.ndim}-D")
        grid = cls(cells.shape[0], cells.shape[1], rule=rule, edges=edges, threads=threads)
        grid.paste(cells)
        return grid

    @classmethod
    def parse(cls, text: str | bytes, shape: tuple[int, int] | None = None) -> Self:
        """Read RLE, .cells, Life 1.05 or Life 1.06, centred on `shape` rows and columns.

        Without a shape, the grid has the size that the text gives. That is usually just the
        pattern's own, with no room to grow.
        """
        data = text.encode(errors="replace") if isinstance(text, str) else text
        return cls._holding(_native.Grid.parse(data, *(shape or (0, 0))))

    @classmethod
    def load(cls, path: str | os.PathLike[str], shape: tuple[int, int] | None = None) -> Self:
        """`parse` a file."""
        return cls.parse(Path(path).read_bytes(), shape)

    def format(self, kind: Literal["rle", "cells"] = "rle") -> str:
        """The grid as text. RLE keeps the rule, edges and generation; .cells cannot."""
        if kind not in ("rle", "cells"):
            raise ValueError(f"a grid is saved as .rle or .cells, not as {kind!r}")
        return str(memoryview(self._grid.format(kind == "cells"))[:-1], "ascii")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the `format` that the file's suffix names: .rle or .cells."""
        kind: Any = Path(path).suffix.lower().removeprefix(".")
        Path(path).write_bytes(self.format(kind).encode())

    def run(self, generations: int = 1, *, progress: Progress | None = None) -> None:
        """Advance. `progress`, such as a tqdm bar's `update`, gets the generations as they pass.

        Ctrl-C leaves the grid whole, at the generation that `self.generation` gives.
        """
        left = checked_generations(generations)
        if left > MOST_GENERATIONS - self.generation:
            raise OverflowError("the generation count would pass 2**64 - 1")
        while left:
            for part in slices(left, UPDATES_PER_CALL // updates(*self.shape)):
                # Whole periods take no time, however many.
                period = self._grid.known_period()
                skip = left - left % period if period else 0
                self._grid.run(skip or part)
                left -= skip or part
                if progress is not None:
                    progress(skip or part)
                if skip:
                    break

    def settle(self, limit: int | None = None, *, progress: Progress | None = None) -> Cycle | None:
        """Run until the board first repeats, or return None after `limit` more generations.

        A period of up to 256, and at most `limit`, is found as soon as the cycle has begun. A
        longer one is found after a few rounds of it. `progress` and Ctrl-C work as in `run`.
        """
        most = MOST_GENERATIONS - self.generation
        limit = most if limit is None else min(most, checked_generations(limit))
        for part in slices(limit, UPDATES_PER_CALL // 4 // updates(*self.shape), least=256):
            before = self.generation
            cycle = Cycle(*self._grid.settle(part))
            if progress is not None:
                progress(self.generation - before)
            if cycle.period:
                return cycle
        return None

    def to_numpy(
        self, rect: tuple[int, int, int, int] | None = None, dtype: DTypeLike = np.uint8
    ) -> NDArray[Any]:
        """A copy of all the cells, or of a rectangle such as `self.bounds`."""
        row, column, m, n = rect or (0, 0, *self.shape)
        cells = np.empty((m, n), dtype)
        self.copy_to(cells, row, column)
        return cells

    def copy_to(self, array: NDArray[Any], row: int = 0, column: int = 0) -> None:
        """Fill a 2-D array with the cells from `row` and `column` on."""
        if array.flags.carray and array.dtype.kind in "biu" and array.dtype.isnative:
            self._grid.get_cells(row, column, array)
        else:
            cells = np.empty(array.shape, np.uint8)
            self._grid.get_cells(row, column, cells)
            array[...] = cells

    def paste(self, cells: "Grid | ArrayLike", row: int = 0, column: int = 0) -> None:
        """Copy a grid or a 2-D array, dead cells too, to `row` and `column`. It must fit."""
        if isinstance(cells, Grid):
            self._grid.paste(row, column, cells._grid.clone() if cells is self else cells._grid)
        else:
            self._grid.set_cells(row, column, np.require(cells, requirements=["C", "A"]))

    def randomize(self, density: float = 0.5, seed: int | None = None) -> None:
        """Make each cell alive with the chance `density`. A seed always gives the same cells."""
        self._grid.randomize(density, secrets.randbits(64) if seed is None else seed)

    def clear(self) -> None:
        """Kill every cell and go back to generation 0."""
        self._grid.clear()

    def copy(self) -> Self:
        return self._holding(self._grid.clone())

    @property
    def shape(self) -> tuple[int, int]:
        return self._grid.size()

    @property
    def population(self) -> int:
        return self._grid.population()

    @property
    def generation(self) -> int:
        return self._grid.generation()

    @property
    def bounds(self) -> Rect:
        """The smallest rectangle around the live cells: all zeroes if there are none."""
        return Rect(*self._grid.bounds())

    @property
    def rule(self) -> str:
        return self._grid.options()[0]

    @rule.setter
    def rule(self, rule: str) -> None:
        self._grid.set_options(rule, self.edges, self.threads)

    @property
    def edges(self) -> Edges:
        return self._grid.options()[1]

    @edges.setter
    def edges(self, edges: Edges) -> None:
        self._grid.set_options(self.rule, edges, self.threads)

    @property
    def threads(self) -> int:
        return self._grid.options()[2]

    @threads.setter
    def threads(self, threads: int) -> None:
        self._grid.set_options(self.rule, self.edges, threads)

    def _cell(self, index: tuple[int, int]) -> tuple[int, int]:
        (row, column), (m, n) = map(operator.index, index), self.shape
        return row + m * (row < 0), column + n * (column < 0)

    def __getitem__(self, index: tuple[int, int]) -> int:
        return self._grid.get_cell(*self._cell(index))

    def __setitem__(self, index: tuple[int, int], alive: int | np.bool_) -> None:
        self._grid.set_cell(
            *self._cell(index), int(alive) if isinstance(alive, np.bool_) else alive
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a grid holds bits, so an array of it is always a copy")
        return self.to_numpy(dtype=np.uint8 if dtype is None else dtype)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[str, tuple[int, int], tuple[str, Edges, int]]:
        return self.format(), self.shape, self._grid.options()

    def __setstate__(self, state: tuple[str, tuple[int, int], tuple[str, Edges, int]]) -> None:
        text, shape, options = state
        self._grid = _native.Grid.parse(text.encode(), *shape)
        self._grid.set_options(*options)

    def __repr__(self) -> str:
        m, n = self.shape
        game = f"{self.rule}, {self.edges} edges"
        return f"<Grid {m} x {n}, {game}, generation {self.generation}, {self.population} alive>"

    def _repr_png_(self) -> bytes:
        return picture(self._grid)
