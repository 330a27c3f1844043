"""What a grid is, and the objects on it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ._places import Rect

Kind = Literal[
    "empty", "still life", "oscillator", "spaceship", "mixed", "gun", "puffer", "unknown"
]


@dataclass(frozen=True, slots=True)
class Identity:
    """What a whole pattern is or becomes. `str()` says it as a person would.

    A field that does not apply is None. `motion` is the rows and columns moved in a period,
    `population` is the least and the greatest, and `heat` is the mean number of cells that change
    in a generation. `apgcode` and `name` are given where it is one object.
    """

    kind: Kind
    start: int | None
    period: int | None
    motion: tuple[int, int] | None
    population: tuple[int, int] | None
    heat: float | None
    apgcode: str | None
    name: str | None
    _description: str = field(repr=False)

    def __str__(self) -> str:
        return self._description


class Object(NamedTuple):
    """One object on a grid, or with no `apgcode` a piece of what is left over.

    `period` and `motion` are None unless it is known to repeat. On a torus, `bounds` starts on the
    board and may end past it.
    """

    apgcode: str | None
    name: str | None
    period: int | None
    motion: tuple[int, int] | None
    bounds: Rect
    population: int
