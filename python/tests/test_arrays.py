import io
import os
import signal
import threading

import liblife
import numpy as np
import pytest
from naive import after, soup
from tqdm import tqdm

DTYPES = [bool, *np.typecodes["AllInteger"]]
LAYOUTS = {
    "C": lambda a: a,
    "Fortran": np.asfortranarray,
    "transposed": lambda a: a.swapaxes(-1, -2),
    "every other row": lambda a: a[..., ::2, :],
    "window": lambda a: a[..., 2:-3, 1:-5],
    "mirrored": lambda a: np.flip(a),
    "Fortran window": lambda a: np.asfortranarray(a)[..., 1:, ::3],
    "one column": lambda a: a[..., 3:4],
    "one row, strided": lambda a: a[..., 3:4, ::2],
    "first axis strided": lambda a: a[::-2],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(21, 90), (11, 13, 17)])
def test_every_type_and_layout_runs_in_the_callers_array(shape, layout):
    for dtype in DTYPES:
        array = LAYOUTS[layout](soup(shape, dtype))
        whole = array if array.base is None else array.base
        expected, outside = after(array, 1), int(whole.sum()) - int(array.sum())
        liblife.step(array)
        assert np.array_equal(array, expected)
        liblife.run(array, 3, rule="23/36", edges="torus", threads=2)
        assert np.array_equal(array, after(expected, 3, (3, 6), edges="torus"))
        expected = after(array, 2)
        liblife.run(array, 2, progress=lambda _: None)
        assert np.array_equal(array, expected)
        assert int(whole.sum()) - int(array.sum()) == outside


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (0, 3, 3), (2, 0, 3)])
@pytest.mark.parametrize("generations", [5, 10**15])
def test_empty_arrays_succeed(shape, generations):
    steps = []
    liblife.run(np.zeros(shape, int), generations, progress=steps.append)
    assert sum(steps) == generations


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("array", "error", "advice"),
    [
        (soup((4, 5)).tolist(), TypeError, "numpy.array"),
        (soup(5), TypeError, "2-D or 3-D"),
        (soup((2, 2, 4, 5)), TypeError, "2-D or 3-D"),
        (soup((4, 5), float), TypeError, "astype"),
        (soup((4, 5), object), TypeError, "astype"),
        (soup((4, 5), "M8[s]"), TypeError, "astype"),
        (soup((4, 5), np.dtype("i4").newbyteorder()), TypeError, "byte order"),
        (soup((4, 10))[:, ::2], ValueError, "ascontiguousarray"),
        (read_only(soup((4, 5))), ValueError, "read-only"),
        (np.lib.stride_tricks.as_strided(soup(5), (4, 5), (0, 1)), ValueError, "broadcast"),
        (np.lib.stride_tricks.as_strided(soup(20), (4, 5), (2, 1)), ValueError, "overlap"),
        (np.zeros(81, np.uint8)[1:].view(np.int32).reshape(4, 5), ValueError, "aligned"),
        (soup((4, 5)) * 255, ValueError, "neither 0 nor 1"),
        (np.asfortranarray(soup((3, 4, 5)) * 2), ValueError, "neither 0 nor 1"),
    ],
)
def test_other_arrays_are_refused_with_advice(array, error, advice):
    before = np.array(array)
    for call in [liblife.step, lambda array: liblife.run(array, 10**12)]:
        with pytest.raises(error, match=advice):
            call(array)
    assert np.array_equal(array, before)


def test_bad_arguments():
    array = soup((4, 5))
    for generations in [-1, 2**64]:
        with pytest.raises(ValueError, match="generations"):
            liblife.run(array, generations)
    for options in [{"rule": "B9"}, {"rule": "B3\0/S2"}, {"edges": "wrap"}, {"threads": -1}]:
        with pytest.raises(ValueError):
            liblife.step(array, **options)
    with pytest.raises(TypeError):
        liblife.run(array, 1.5)


@pytest.mark.parametrize(
    ("shape", "generations"),
    [((6, 10), 120 * 10**15), ((3, 6, 10), 120 * 10**15), ((50, 6, 10), 120_000)],
)
def test_long_runs_drive_a_progress_bar(shape, generations):
    start = np.zeros(shape, np.int64)
    start[..., :3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    array, steps = start.copy(), []
    with tqdm(total=generations + 7, file=io.StringIO()) as bar:
        liblife.run(
            array,
            generations + 7,
            edges="torus",
            progress=lambda step: (bar.update(step), steps.append(step)),
        )
        assert bar.n == generations + 7 and len(steps) > 1
    assert np.array_equal(array, after(start, 7, edges="torus"))


@pytest.mark.parametrize(
    ("shape", "generations"), [((500, 700), 10**15), ((20_000, 30, 40), 10**6)]
)
def test_ctrl_c_stops_a_run_and_restores_the_array(shape, generations):
    array = soup(shape)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        liblife.run(array, generations, rule="B25/S4", edges="torus")
    assert np.array_equal(array, soup(shape))


def test_the_gil_is_released():
    """Only a thread that runs during the call can find the grid borrowed."""
    grid = liblife.Grid(2000, 2000, rule="B25/S4", threads=1)
    grid.randomize(seed=1)
    runner = threading.Thread(target=grid.run, args=(5000,))
    runner.start()
    with pytest.raises(RuntimeError, match="borrowed"):
        while runner.is_alive():
            _ = grid.generation
    runner.join()
    assert grid.generation == 5000
