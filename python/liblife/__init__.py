"""Conway's Game of Life, and its relatives, on a finite board.

`step` and `run` advance NumPy arrays in place. `Grid` is a board that the library holds, for long
runs and pattern files. `simd` names the vector level in use.
"""

from ._arrays import run, step
from ._grid import Cycle, Grid, Rect
from ._native import simd
from ._native import version as __version__

__all__ = ["Cycle", "Grid", "Rect", "__version__", "run", "simd", "step"]
