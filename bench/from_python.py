"""Times liblife from Python beside NumPy, SciPy and Numba, as rows of the benchmark's table."""

import pickle
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import liblife
import numba
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from table import faster, within

Board = NDArray[Any]
Step = Callable[[Board], None]


def numpy_step(board: Board, edges: Any = "constant") -> None:
    padded = np.pad(board, [(0, 0)] * (board.ndim - 2) + [(1, 1)] * 2, edges)
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    around = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:] - board
    board[...] = (around | board) == 3


def scipy_step(board: Board) -> None:
    around = ndimage.convolve(board, [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="constant")
    board[...] = (around | board) == 3


def rolling_step(board: Board) -> None:
    m, n = board.shape
    above, sums = np.zeros(n, board.dtype), np.zeros(n + 2, board.dtype)
    for i in range(m):
        row = board[i]
        if i + 1 < m:
            below = board[i + 1]
            for j in range(n):
                sums[j + 1] = above[j] + row[j] + below[j]
                above[j] = row[j]
        else:
            for j in range(n):
                sums[j + 1] = above[j] + row[j]
        for j in range(n):
            row[j] = ((sums[j] + sums[j + 1] + sums[j + 2] - row[j]) | row[j]) == 3


def numpy_tori(boards: Board) -> None:
    for _ in range(5):
        numpy_step(boards, "wrap")


def race(work: str, board: Board, ours: Step, rivals: dict[str, Step], target: float) -> None:
    """Checks that all agree, times them in turn, and prints our ratio to the fastest rival."""
    steps = {"liblife": ours, **rivals}
    results = [board.copy() for _ in steps]
    for step, result in zip(steps.values(), results, strict=True):
        step(result)
        if not np.array_equal(result, results[0]):
            raise SystemExit(f"results differ: {work}")
    timers = {name: timeit.Timer(partial(step, board)) for name, step in steps.items()}
    calls = {name: int(0.005 / timer.timeit(3) * 3) + 1 for name, timer in timers.items()}
    rounds = [{name: timers[name].timeit(n) / n for name, n in calls.items()} for _ in range(15)]
    times = {name: statistics.median(times[name] for times in rounds) for name in steps}
    best = min(rivals, key=lambda name: times[name])
    faster(work, times["liblife"], best, times[best], target)


def main() -> None:
    random = np.random.default_rng(0).random
    rivals: dict[str, Step] = {
        "NumPy": numpy_step,
        "SciPy": scipy_step,
        "Numba": numba.njit(rolling_step),
    }
    for side, target in [(50, 1), (1000, 2)]:
        for dtype in ["int32", "int64", "uint8"]:
            board = (random((side, side)) < 0.37).astype(dtype)
            race(f"Python, {side} x {side} {dtype}, one step", board, liblife.step, rivals, target)
    boards = (random((50_000, 25, 25)) < 0.37).astype(np.uint8)
    ours = partial(liblife.run, generations=5, edges="torus", threads=1)
    race(
        "Python, 50,000 byte tori of 25 x 25, 5 generations",
        boards,
        ours,
        {"NumPy": numpy_tori},
        20,
    )
    grid = liblife.Grid(4096, 4096, edges="torus")
    grid.randomize(0.37, 1)
    grid.run(10)
    saves: list[Callable[[], object]] = [
        partial(pickle.dumps, grid),
        partial(np.packbits, grid.to_numpy()),
    ]
    own, packed = (min(timeit.repeat(save, number=1, repeat=15)) for save in saves)
    within("Python, pickling a 4096 x 4096 torus", own, "np.packbits", packed, 3)


if __name__ == "__main__":
    main()
