"""Conway's Game of Life and its relatives.

`step`, `run` and `trace` advance NumPy arrays and lists of lists in place. `Grid` is a pattern that
the library holds, on a board or an endless plane. `search` runs random soups, and gives a `Haul`.
`simd` names the vector level in use.
"""

from ._arrays import run, step, trace
from ._grid import Cycle, Grid
from ._native import simd
from ._native import version as __version__
from ._objects import Identity, Object
from ._places import Rect
from ._search import Haul, search

__all__ = [
    "Cycle",
    "Grid",
    "Haul",
    "Identity",
    "Object",
    "Rect",
    "__version__",
    "run",
    "search",
    "simd",
    "step",
    "trace",
]
