import io
import signal

import liblife
import numpy as np
import pytest
from naive import after, ctrl_c_soon, soup
from PIL import Image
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
@pytest.mark.parametrize("shape", [(21, 90), (11, 13, 17), (3, 2, 9, 12)])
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
        ([1, 0, 1], TypeError, "numpy.array"),
        ([[0, 1]] * 3, ValueError, "same list"),
        ([[0, 1], [2, 0]], ValueError, "neither 0 nor 1"),
        (soup(5), TypeError, "2-D"),
        (soup((4, 5), float), TypeError, "astype"),
        (soup((4, 5), object), TypeError, "astype"),
        (soup((4, 5), "M8[s]"), TypeError, "astype"),
        (soup((4, 5), np.dtype("i4").newbyteorder()), TypeError, "byte order"),
        (soup((4, 10))[:, ::2], ValueError, "ascontiguousarray"),
        (read_only(soup((4, 5))), ValueError, "read-only"),
        (np.lib.stride_tricks.as_strided(soup(5), (4, 5), (0, 1)), ValueError, "broadcast"),
        (np.lib.stride_tricks.as_strided(soup(20), (4, 5), (2, 1)), ValueError, "overlap"),
        (
            np.lib.stride_tricks.as_strided(soup(200), (2, 3, 4, 5), (20, 20, 5, 1)),
            ValueError,
            "overlap",
        ),
        (
            np.lib.stride_tricks.as_strided(soup(200), (2, 3, 4, 5), (0, 20, 5, 1)),
            ValueError,
            "overlap",
        ),
        (np.lib.stride_tricks.as_strided(soup(200), (3, 4, 5), (1, 10, 2)), ValueError, "overlap"),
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
        assert bar.n == generations + 7 and min(steps) > 0
    assert np.array_equal(array, after(start, 7, edges="torus"))


@pytest.mark.parametrize(
    ("shape", "generations"), [((500, 700), 10**15), ((20_000, 30, 40), 10**6)]
)
def test_ctrl_c_stops_a_run_and_restores_the_array(shape, generations):
    array = soup(shape)
    with ctrl_c_soon():
        liblife.run(array, generations, rule="B25/S4", edges="torus")
    assert np.array_equal(array, soup(shape))


@pytest.mark.parametrize(("shape", "generations"), [((2000, 2000), 2000), ((50_000, 25, 25), 40)])
def test_a_stop_at_the_last_pause_leaves_the_array_as_it_was(shape, generations):
    array, steps = soup(shape), []

    def stop_at_the_end(step):
        steps.append(step)
        if sum(steps) == generations:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        liblife.run(array, generations, progress=stop_at_the_end)
    assert np.array_equal(array, soup(shape))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rule_without_symmetry_sees_the_array_as_it_is_indexed(layout):
    rule = "MAPA" + "E4n+Hx2QpJd0s9yT7" * 5 + "/5"
    array = LAYOUTS[layout](np.random.default_rng(0).integers(0, 5, (21, 30)))
    grid = liblife.Grid.from_numpy(array, rule=rule)
    grid.run(3)
    liblife.run(array, 3, rule=rule)
    assert np.array_equal(array, grid)
    with pytest.raises(ValueError, match="lacks a state"):
        liblife.step(np.zeros((3, 3), bool), rule=rule)


def test_lists_memoryviews_and_one_bit_images():
    cells = soup((9, 12))
    board, flags = cells.tolist(), cells.astype(bool).tolist()
    first_row = board[0]
    view = memoryview(bytearray(cells.tobytes())).cast("B", cells.shape)
    image = np.array(Image.fromarray(cells * 255).convert("1"))
    for array in [board, flags, [list(row) for row in cells.astype(bool)], view, image]:
        liblife.step(array)
        liblife.run(array, 70)
        assert np.array_equal(array, after(cells, 71))
    assert board[0] is first_row and {type(cell) for row in flags for cell in row} == {bool}
    with pytest.raises(ValueError, match="row 1 has 1 cells"):
        liblife.step([[0, 1], [0]])
    assert liblife.trace([[1, 1, 1]], 2).tolist() == [3, 1, 0]


@pytest.mark.parametrize("layout", ["C", "Fortran", "mirrored"])
def test_a_count_for_each_board_and_a_trace(layout):
    boards = LAYOUTS[layout](soup((4, 6, 9, 11)))[0 if layout == "mirrored" else ...]
    history = np.array([after(boards, generation) for generation in range(6)])
    populations = liblife.trace(boards, 5)
    assert np.array_equal(populations, np.moveaxis(history.sum((-1, -2)), 0, -1))

    boards[...] = history[0]
    counts = np.random.default_rng(0).integers(0, 6, boards.shape[:-2])
    liblife.run(boards, counts)
    assert np.array_equal(boards, np.take_along_axis(history, counts[None, ..., None, None], 0)[0])
    for bad in [counts[1:], counts - 6]:
        with pytest.raises(ValueError, match="generations"):
            liblife.run(boards, bad)
