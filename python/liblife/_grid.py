"""A pattern that the library holds."""

import functools
import gzip
import os
import secrets
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _files, _native
from ._checks import Edges, Progress, checked_generations, tidy
from ._objects import Identity, Object
from ._picture import picture
from ._places import Rect, is_cell, locate, place, whole

# The most cells of an open grid that are copied to one array.
LARGEST_ARRAY = 2**32
# The most bytes that the reader lets a gzip file expand to.
LONGEST_GZIP = 2**28

Method = TypeVar("Method", bound=Callable[..., Any])


class Cycle(NamedTuple):
    """The smallest period, and the first generation since the last edit that is part of it."""

    period: int
    start: int


def _in_turn(method: Method) -> Method:
    """Make a method wait until no other thread is using the grid."""

    @functools.wraps(method)
    def wrapper(self: "Grid", *arguments: Any, **named: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **named)

    return cast(Method, wrapper)


class Grid:
    """A board of `m` rows and `n` columns, or with `edges="open"` an endless plane.

    On an open grid `m` x `n` is only a frame, which may be left out, and a negative index is a real
    coordinate. `grid[row, column]` reads or sets a cell, and slices do the same for arrays of them.
    Grids are equal if their rules, edges and cells are, and as boards their shapes. Calls from
    several threads wait their turn.
    """

    _grid: _native.Grid
    _lock: threading.RLock

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        grid = super().__new__(cls)
        grid._lock = threading.RLock()
        return grid

    def __init__(
        self,
        m: int | None = None,
        n: int | None = None,
        *,
        rule: str | None = None,
        edges: Edges = "dead",
        threads: int = 0,
    ) -> None:
        if m is None and n is None and edges == "open":
            m = n = 0
        if m is None or n is None:
            raise TypeError("give the rows and columns, or neither with edges='open'")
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
        """A grid with a copy of a 2-D array of bool, integers or whole floats."""
        array = _board(cells)
        grid = cls(array.shape[0], array.shape[1], rule=rule, edges=edges, threads=threads)
        grid._grid.set_cells(0, 0, array)
        return grid

    @classmethod
    def soup(cls, seed: str, symmetry: str = "C1", rule: str | None = None) -> Self:
        """An open grid with the soup of a `seed`, as `search` and apgsearch make it."""
        return cls._holding(_native.Grid.soup(seed, symmetry, rule))

    @classmethod
    def parse(
        cls,
        text: str | bytes,
        shape: tuple[int, int] | None = None,
        *,
        rule: str | None = None,
        edges: Edges | None = None,
    ) -> Self:
        """Read RLE, macrocell, MCell, Life 1.05 or 1.06, an apgcode, or a picture such as .cells.

        The grid has the text's own board, or is open if there is none. With a `shape`, the pattern
        is centred on a board of that many rows and columns. `rule` and `edges` replace the text's.
        """
        data = text.encode(errors="replace") if isinstance(text, str) else bytes(memoryview(text))
        return cls._holding(_native.Grid.parse(data, *(shape or (0, 0)), rule, edges))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        shape: tuple[int, int] | None = None,
        *,
        rule: str | None = None,
        edges: Edges | None = None,
    ) -> Self:
        """`parse` a file, which may be gzipped."""
        return cls.parse(Path(path).read_bytes(), shape, rule=rule, edges=edges)

    @_in_turn
    def format(self, kind: Literal["rle", "cells", "mc"] = "rle") -> str:
        """The grid as text, with its shape, position, rule, edges and generation."""
        return self._grid.format(kind)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replace a file, whole or not at all: .rle, .cells or .mc, perhaps with .gz, or .png."""
        name = Path(path).name.lower()
        kind: Any = name.removesuffix(".gz").rpartition(".")[2]
        if kind not in ("rle", "cells", "mc") and not name.endswith(".png"):
            raise ValueError(f"save as .rle or .cells or .mc, perhaps .gz, or .png; not {name!r}")
        data = self._repr_png_() if kind == "png" else self.format(kind).encode()
        if name.endswith(".gz"):
            if len(data) > LONGEST_GZIP:
                raise ValueError("no gzip file of over 256 MiB can be read back: leave out .gz")
            data = gzip.compress(data, compresslevel=6, mtime=0)
        _files.replace(path, data)

    @_in_turn
    def run(
        self,
        generations: int = 1,
        *,
        seconds: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Advance. `progress`, such as a tqdm bar's `update`, gets the generations as they pass.

        It may read the grid, but not change it. Ctrl-C leaves the grid whole, at the generation
        that `self.generation` gives. So does a budget of `seconds`, after about which the call
        returns. Work on an unfinished step is then kept for the next.
        """
        self._grid.run(checked_generations(generations), seconds, progress)

    @_in_turn
    def rewind(self, generation: int) -> None:
        """Go back to any generation since the last edit. Ctrl-C leaves the grid as it was."""
        self._grid.rewind(checked_generations(generation))

    @_in_turn
    def trace(self, generations: int, *, progress: Progress | None = None) -> NDArray[np.int64]:
        """`run`, returning `generations + 1` populations, the first being the grid's as it is."""
        populations = np.empty(checked_generations(generations) + 1, np.int64)
        self._grid.trace(populations, progress)
        if populations.min() < 0:
            raise OverflowError("a population passes 2**63 - 1")
        return populations

    @_in_turn
    def settle(self, limit: int | None = None, *, progress: Progress | None = None) -> Cycle | None:
        """Run until the grid has settled, or return None after `limit` more generations.

        A board has settled when it first repeats, and by default has no limit. An open grid has
        when it is a set of objects that repeat and never disturb each other: `start` is its
        lifespan. Guns never do, so its limit is 250,000 by default.
        `progress` and Ctrl-C work as in `run`.
        """
        cycle = self._grid.settle(None if limit is None else checked_generations(limit), progress)
        return None if cycle is None else Cycle(*cycle)

    @_in_turn
    def identify(self, limit: int | None = None, progress: Progress | None = None) -> Identity:
        """What the whole pattern is, or becomes within `limit` generations. It does not change.

        `limit` and `progress` are as in `settle`. A gun or a puffer is observed until the limit.
        Every other answer is proved.
        """
        limit = None if limit is None else checked_generations(limit)
        return Identity(*self._grid.identify(limit, progress))

    @_in_turn
    def objects(self) -> list[Object]:
        """What is on the grid now, in reading order. Every live cell is in exactly one entry.

        On a settled grid these are the census's objects. On any other they are the pieces that
        stand clear of the rest and repeat when run alone, and pieces of what is left over.
        """
        return [
            Object(apgcode, name, period, motion, Rect(*bounds), population)
            for apgcode, name, period, motion, bounds, population in self._grid.objects()
        ]

    @_in_turn
    def census(self) -> Counter[str]:
        """How many objects of each apgcode a settled grid has. Any without one are "unnamed"."""
        return Counter(dict(self._grid.census()))

    @_in_turn
    def to_numpy(
        self, rect: tuple[int, int, int, int] | None = None, dtype: DTypeLike = np.uint8
    ) -> NDArray[Any]:
        """A copy of a rectangle such as `self.bounds`, or of the frame grown to hold every cell."""
        row, column, m, n = rect or whole(self._grid)
        if self.edges == "open" and m * n > LARGEST_ARRAY:
            raise ValueError(f"{m} x {n} is too large for an array, past 2**32 cells: use render")
        cells = np.empty((m, n), dtype)
        self.copy_to(cells, row, column)
        return cells

    @_in_turn
    def copy_to(self, array: NDArray[Any], row: int = 0, column: int = 0) -> None:
        """Fill a 2-D array with the cells from `row` and `column` on. A torus repeats."""
        is_direct = array.flags.carray and array.dtype.kind in "biu" and array.dtype.isnative
        cells = array if is_direct else np.empty(array.shape, np.uint8)
        self._grid.get_cells(row, column, cells)
        if not is_direct:
            array[...] = cells

    @_in_turn
    def render(
        self, rect: tuple[int, int, int, int], shift: int = 0, dtype: DTypeLike | None = None
    ) -> NDArray[Any]:
        """The population of each square of side `2**shift`, which zooms out.

        `rect` is the first square's row and column, and the picture's shape. The default `dtype`
        is the smallest that holds a full square; a count stops at its largest signed value.
        """
        if not 0 <= shift <= 62:
            raise ValueError(f"shift must be from 0 to 62, not {shift}")
        row, column, m, n = rect
        pixels = np.empty(
            (m, n), np.min_scalar_type(2 << min(2 * shift, 62)) if dtype is None else dtype
        )
        self._grid.render(row, column, shift, pixels)
        return pixels

    @_in_turn
    def live_cells(self) -> NDArray[np.int64]:
        """A row and a column for each cell that is not dead, in reading order."""
        places = np.empty((self._grid.count_live_cells(), 2), np.int64)
        self._grid.live_cells(places)
        return places

    def paste(
        self,
        cells: "Grid | ArrayLike",
        row: int = 0,
        column: int = 0,
        *,
        mode: Literal["copy", "or", "xor", "and", "erase"] = "copy",
        orientation: int = 0,
    ) -> None:
        """Put a grid or a 2-D array at `row` and `column`. It must fit, but wraps round a torus.

        "copy" writes its dead cells too. Under its frame, "and" keeps only the cells that it has as
        well. "erase" kills those that it has. An `orientation` of 0 to 3 is that many quarter turns
        clockwise; 4 to 7 are the same after mirroring left to right.
        """
        if not isinstance(cells, Grid):
            with self._lock:
                if (mode, orientation) == ("copy", 0) and self.edges != "torus":
                    return self._grid.set_cells(row, column, _board(cells))
                cells = Grid.from_numpy(cells, rule=self.rule)
        with self._with(cells):
            self._grid.stamp(row, column, cells._grid, orientation, mode)

    @_in_turn
    def randomize(self, density: float = 0.5, seed: int | None = None) -> None:
        """Make each cell of the frame alive with the chance `density`. A seed fixes the cells."""
        self._grid.randomize(density, secrets.randbits(64) if seed is None else seed)

    @_in_turn
    def clear(self) -> None:
        """Kill every cell and go back to generation 0."""
        self._grid.clear()

    @_in_turn
    def copy(self) -> Self:
        return self._holding(self._grid.clone())

    @_in_turn
    def crop(self, rect: tuple[int, int, int, int]) -> Self:
        """A new open grid of a rectangle's cells, with that as its frame. A torus wraps round."""
        return self._holding(self._grid.crop(*rect))

    @property
    @_in_turn
    def origin(self) -> tuple[int, int]:
        """The row and column that `grid[0, 0]` has in the grid's file, as Golly shows them."""
        return self._grid.origin()

    @property
    @_in_turn
    def shape(self) -> tuple[int, int]:
        return self._grid.size()

    @property
    @_in_turn
    def population(self) -> int:
        return self._grid.population()

    @property
    @_in_turn
    def generation(self) -> int:
        return self._grid.generation()

    @property
    @_in_turn
    def known_period(self) -> int | None:
        """A multiple of the period, once running has shown the whole grid to repeat in place."""
        return self._grid.known_period()

    @property
    @_in_turn
    def bounds(self) -> Rect:
        """The smallest rectangle around the live cells: all zeroes if there are none."""
        return Rect(*self._grid.extent())

    @property
    @_in_turn
    def rule(self) -> str:
        return self._grid.options()[0]

    @rule.setter
    @_in_turn
    def rule(self, rule: str) -> None:
        self._grid.set_options(rule, self.edges, self.threads)

    @property
    @_in_turn
    def edges(self) -> Edges:
        """Closing an open grid's edges makes its frame the board, if no cell lies outside."""
        return self._grid.edges()

    @edges.setter
    @_in_turn
    def edges(self, edges: Edges) -> None:
        self._grid.set_options(self.rule, edges, self.threads)

    @property
    @_in_turn
    def threads(self) -> int:
        return self._grid.options()[2]

    @threads.setter
    @_in_turn
    def threads(self, threads: int) -> None:
        self._grid.set_options(self.rule, self.edges, threads)

    @property
    @_in_turn
    def memory_limit(self) -> int:
        """About the most bytes that an open grid may use. 0 is half of what the process may."""
        return self._grid.memory_limit()

    @memory_limit.setter
    @_in_turn
    def memory_limit(self, size: int) -> None:
        self._grid.set_memory_limit(size)

    @contextmanager
    def _with(self, other: "Grid") -> Iterator[None]:
        """Wait for both grids, in an order that every thread agrees on."""
        first, second = sorted([self, other], key=id)
        with first._lock, second._lock:
            yield

    @overload
    def __getitem__(self, index: tuple[int, int]) -> int: ...
    @overload
    def __getitem__(
        self, index: int | slice | tuple[slice, int | slice] | tuple[int, slice]
    ) -> NDArray[np.uint8]: ...
    @_in_turn
    def __getitem__(self, index: Any) -> Any:
        if is_cell(index):
            return self._grid.get_cell(
                place(self._grid, index[0], 0), place(self._grid, index[1], 1)
            )
        rect, picks = locate(self._grid, index)
        return self.to_numpy(rect)[picks]

    @_in_turn
    def __setitem__(self, index: Any, states: ArrayLike) -> None:
        if is_cell(index) and isinstance(states, int):
            return self._grid.set_cell(
                place(self._grid, index[0], 0), place(self._grid, index[1], 1), states
            )
        rect, picks = locate(self._grid, index)
        values = tidy(states).reshape(np.shape(states))
        cells = self.to_numpy(
            rect, np.uint8 if values.itemsize == 1 and values.dtype != np.int8 else np.int64
        )
        cells[picks] = values
        self._grid.set_cells(rect.row, rect.column, cells)

    def __iter__(self) -> Iterator[NDArray[np.uint8]]:
        return iter(self.to_numpy())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grid):
            return NotImplemented
        with self._with(other):
            return self._grid.is_same_as(other._grid)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a grid holds bits, so an array of it is always a copy")
        return self.to_numpy(dtype=np.uint8 if dtype is None else dtype)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    @_in_turn
    def __getstate__(self) -> tuple[Any, ...]:
        return self._grid.dump(), self.shape, self._grid.options(), self.memory_limit

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        cells, (m, n), (rule, edges, threads), *rest = state
        # Protocols 0 and 1 do not call __new__.
        self._lock = threading.RLock()
        if isinstance(cells, str):
            # Versions 0.1 and 0.2 pickled the text of a file. Only 0.2 marked it as its own.
            if "liblife" not in cells:
                cells = "#C liblife version=1\n" + cells
            self._grid = _native.Grid.parse(cells.encode(), m, n, None, edges)
            self._grid.set_options(rule, edges, threads)
        else:
            self._grid = _native.Grid(m, n, rule, edges, threads)
            self._grid.load(cells)
            self._grid.set_memory_limit(*rest)

    @_in_turn
    def __repr__(self) -> str:
        m, n = self.shape
        game = f"{self.rule}, {self.edges} edges"
        return f"<Grid {m} x {n}, {game}, generation {self.generation}, {self.population} alive>"

    @_in_turn
    def _repr_png_(self) -> bytes:
        return picture(self._grid)


def _board(cells: ArrayLike) -> NDArray[Any]:
    if (axes := np.ndim(array := np.asarray(cells))) != 2:
        raise ValueError(f"a grid's cells must be a 2-D array, not {axes}-D")
    return tidy(array)
