import copy
import io
import pickle

import numpy as np
import pytest
from liblife import Cycle, Grid
from naive import after, soup
from PIL import Image

GLIDER = "x = 3, y = 3\nbo$2bo$3o!"


def test_to_and_from_numpy():
    cells = np.asfortranarray(soup((30, 140), np.int64))[:, ::2]
    grid = Grid.from_numpy(cells, rule="23/36", edges="torus")
    grid.run(4)
    expected = after(cells, 4, (3, 6), edges="torus")
    assert np.array_equal(grid, expected)
    assert np.array_equal(grid.to_numpy((2, 3, 4, 5), float), expected[2:6, 3:8])
    assert (grid.shape, grid.generation, grid.population) == ((30, 70), 4, expected.sum())
    assert (
        repr(grid) == f"<Grid 30 x 70, B36/S23, torus edges, generation 4, {expected.sum()} alive>"
    )
    with pytest.raises(ValueError, match="2-D"):
        Grid.from_numpy(soup(5))
    with pytest.raises(TypeError, match="integers"):
        Grid.from_numpy([[0.5]])


def test_editing():
    grid = Grid(5, 9)
    grid.paste(Grid.parse(GLIDER), 1, 2)
    grid.paste([[1, 1]], 0, 7)
    grid.paste(grid)
    grid[-1, -1] = np.True_
    assert (grid[4, 8], grid[0, 0], grid.bounds, grid.population) == (1, 0, (0, 2, 5, 7), 8)
    for index in [(5, 0), (0, -10)]:
        with pytest.raises(IndexError):
            grid[index]
    with pytest.raises(IndexError):
        grid.paste([[1, 1]], 0, 8)
    with pytest.raises(ValueError):
        grid[0, 0] = 2
    grid.rule, grid.edges, grid.threads = "b2/s", "torus", 1
    assert (grid.rule, grid.edges, grid.threads) == ("B2/S", "torus", 1)
    grid.randomize(1)
    assert grid.population == 45
    grid.clear()
    assert grid.bounds == (0, 0, 0, 0)


def test_files(tmp_path):
    grid = Grid.parse(GLIDER, (6, 10))
    grid.edges = "torus"
    grid.run(13)
    for name in ["a.rle", "a.CELLS"]:
        grid.save(tmp_path / name)
        assert np.array_equal(Grid.load(tmp_path / name), grid)
    assert Grid.load(tmp_path / "a.rle").generation == 13
    with pytest.raises(ValueError, match="rle or"):
        grid.save(tmp_path / "a.mc")
    assert not (tmp_path / "a.mc").exists()
    with pytest.raises(ValueError, match=r"line 2, column 2: .*'q!'"):
        Grid.parse("x = 1, y = 1\noq!")


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))]
)
def test_copies_are_whole_and_independent(duplicate):
    grid = Grid(70_000, 90_000, rule="B36/S23", edges="torus", threads=1)
    grid.paste(Grid.parse(GLIDER), 5, 6)
    grid.run(4)
    twin, text = duplicate(grid), grid.format()
    grid.run(4)
    assert (twin.format(), twin.threads) == (text, 1)


def test_settling():
    grid, steps = Grid(23, 18), []
    grid.paste(Grid.parse("......O.\nOO\n.O...OOO"), 4, 6)
    assert grid.settle(100, progress=steps.append) is None
    assert grid.settle(progress=steps.append) == Cycle(period=1, start=130)
    assert grid.generation == sum(steps) == 131


def test_a_period_longer_than_any_slice_is_found_and_skipped():
    grid = Grid.parse(GLIDER, (1009, 1013))
    grid.edges = "torus"
    start, period = grid.bounds, 4 * 1009 * 1013
    grid.run(period * 10**9)
    assert grid.bounds == start
    assert grid.settle() == Cycle(period, 0)
    with pytest.raises(OverflowError):
        grid.run(2**64 - 1)


def test_pictures():
    def black(grid):
        return np.array(Image.open(io.BytesIO(grid._repr_png_()))) == 0

    cells = soup((7, 11))
    assert np.array_equal(black(Grid.from_numpy(cells))[::16, ::16], cells)
    vast = Grid(100_000, 100_000)
    assert not black(vast).any()
    vast[10, 10] = vast[1033, 2057] = 1
    assert np.argwhere(black(vast)).tolist() == [[0, 0], [255, 511]]
    assert not black(Grid(0, 3)).any()
