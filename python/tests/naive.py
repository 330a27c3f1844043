import os
import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest


def soup(shape, dtype=np.uint8, seed=0):
    return (np.random.default_rng(seed).random(shape) < 0.37).astype(dtype)


def after(cells, generations, birth=(3,), survival=(2, 3), edges="dead"):
    cells = np.array(cells, np.uint8)
    m, n = cells.shape[-2:]
    margin = [(0, 0)] * (cells.ndim - 2) + [(1, 1)] * 2
    for _ in range(generations):
        padded = np.pad(cells, margin, "wrap" if edges == "torus" else "constant")
        around = sum(padded[..., y : y + m, x : x + n] for y in range(3) for x in range(3)) - cells
        cells = np.where(cells, np.isin(around, survival), np.isin(around, birth)).astype(np.uint8)
    return cells


@contextmanager
def ctrl_c_soon():
    """The timer's thread runs only if the GIL is released."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        yield
