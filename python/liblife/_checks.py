"""The arguments that arrays and grids share."""

import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Edges = Literal["dead", "torus", "open"]
Progress = Callable[[int], object]

MOST_GENERATIONS = 2**64 - 1


def checked_count(name: str, count: int) -> int:
    count = operator.index(count)
    if not 0 <= count <= MOST_GENERATIONS:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {count}")
    return count


def checked_generations(generations: int) -> int:
    return checked_count("generations", generations)


def tidy(cells: ArrayLike) -> NDArray[Any]:
    """`cells` as an array that the library can read: a copy if need be."""
    array = np.asarray(cells)
    if array.dtype.kind == "b":
        # Pillow stores true as 255.
        octets = array.view(np.uint8)
        array = octets != 0 if octets.max(initial=0) > 1 else array
    elif array.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            floats, array = array, array.astype(np.uint8)
        if not np.array_equal(floats, array):
            raise ValueError(f"a cell is {floats[floats != array][0]}, which is no state")
    elif array.dtype.kind not in "iu":
        raise TypeError(f"cells must be bool, integers or whole floats, not {array.dtype}")
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
