"""Cutting long work into short calls, between which Python can see Ctrl-C and report progress."""

import operator
import time
from collections.abc import Callable, Iterator

Progress = Callable[[int], object]

MOST_GENERATIONS = 2**64 - 1
# About a tenth of a second, with every cell awake.
UPDATES_PER_CALL = 2**33
SECONDS_PER_CALL = 0.1


def checked_generations(generations: int) -> int:
    generations = operator.index(generations)
    if not 0 <= generations <= MOST_GENERATIONS:
        raise ValueError(f"generations must be from 0 to 2**64 - 1, not {generations}")
    return generations


def updates(m: int, n: int) -> int:
    """The most that a generation costs: a small board is no quicker than a 64 x 64 one."""
    return max(m * n, 64 * 64)


def slices(total: int, first: int, least: int = 1) -> Iterator[int]:
    """Parts that add up to `total`, each sized by how long the caller took over the last."""
    size = first
    while True:
        size = max(size, least)
        if total < size + least:
            yield total
            return
        began = time.perf_counter()
        yield size
        total -= size
        spare = SECONDS_PER_CALL / max(time.perf_counter() - began, 1e-9)
        size = int(size * min(spare, 4))
