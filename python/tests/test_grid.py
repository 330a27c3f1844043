import copy
import csv
import io
import pickle
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from liblife import Cycle, Grid
from naive import after, ctrl_c_soon, soup
from PIL import Image

SAVES = Path(__file__).parents[2] / "c_tests/files/saves"
GLIDER = "x = 3, y = 3\nbo$2bo$3o!"
GUN = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
    "11bo3bo$12b2o!"
)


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
    with pytest.raises(ValueError, match=r"0\.5"):
        Grid.from_numpy([[0.5]])
    assert Grid.from_numpy([[1.0, 0.0]]) == Grid.parse("[[1, 0]]") != Grid.parse("[[0, 1]]")


def test_editing():
    grid = Grid(5, 9)
    grid.paste(Grid.parse(GLIDER), 1, 2)
    grid.paste([[1, 1]], 0, 7)
    grid.paste(grid)
    grid[-1, -1] = np.True_
    assert (grid[4, 8], grid[0, 0], grid.bounds, grid.population) == (1, 0, (0, 2, 5, 7), 8)
    for index in [(5, 0), (0, -10)]:
        with pytest.raises(IndexError, match=f"row {index[0]}, column {index[1]} .* 5 x 9"):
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
    for name in ["a.rle", "a.CELLS", "a.mc", "a.rle.gz", "a.mc.gz"]:
        grid.save(tmp_path / name)
        assert Grid.load(tmp_path / name) == grid
    assert Grid.load(tmp_path / "a.rle").generation == 13
    with pytest.raises(ValueError, match="rle or"):
        grid.save(tmp_path / "a.lif")
    assert not (tmp_path / "a.lif").exists()
    with pytest.raises(ValueError, match=r"line 2, column 2: .*'%!'"):
        Grid.parse("x = 1, y = 1\no%!")
    changed = Grid.load(tmp_path / "a.rle", rule="Seeds", edges="open")
    assert (changed.rule, changed.edges, changed.shape) == ("B2/S", "open", (6, 10))
    grid.save(tmp_path / "a.png")
    assert Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())).size == (160, 96)


def test_a_save_that_fails_leaves_the_old_file(tmp_path):
    grid, path, link = Grid(400, 400), tmp_path / "a.rle", tmp_path / "link.rle"
    grid.save(path)
    path.chmod(0o640)
    link.symlink_to(path)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    grid.randomize(seed=1)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"link\.rle"):
            grid.save(link)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), len(list(tmp_path.iterdir()))) == (before, 2)
    grid.save(link)
    assert Grid.load(path) == grid and link.is_symlink() and path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("version", "count"), [("1", 2), ("2", 5)])
def test_pickles_of_earlier_formats(version, count):
    table = (SAVES / version / "expected.tsv").read_text()
    rows = csv.DictReader(table.splitlines(), delimiter="\t")
    pickles = [row for row in rows if row["file"].endswith(".pickle")]
    for row in pickles:
        grid = pickle.loads((SAVES / version / row["file"]).read_bytes())
        if version == "1":
            cells = "/".join("".join(map(str, line)) for line in grid)
        else:
            cells = " ".join(f"{y},{x},{grid[y, x]}" for y, x in grid.live_cells().tolist())
        found = grid.rule, grid.edges, str(grid.generation), cells
        assert found == (row["rule"], row["edges"], row["generation"], row["cells"])
        assert grid.shape == (int(row["rows"]), int(row["columns"]))
    assert len(pickles) == count


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))]
)
@pytest.mark.parametrize("edges", ["torus", "open"])
def test_copies_are_whole_and_independent(duplicate, edges):
    grid = Grid(70_000, 90_000, rule="B36/S23", edges=edges, threads=1)
    grid.paste(Grid.parse(GLIDER), 5, 6)
    grid.run(4)
    twin, text = duplicate(grid), grid.format()
    grid.run(4)
    assert (twin.format(), twin.threads) == (text, 1)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("board", ["", ":T70,150", ":P70,150"])
def test_a_pickle_is_a_copy(protocol, board):
    grid = Grid.parse(f"#CXRLE Pos=-9,5 Gen=7\nx = 7, y = 3, rule = B3/S23{board}\nbo$3bo$2o2b3o!")
    grid.memory_limit, first = 50 << 20, grid.copy()
    grid.run(6001)
    for _ in range(2):
        twin = pickle.loads(pickle.dumps(grid, protocol))
        assert (twin.format(), twin.memory_limit) == (grid.format(), 50 << 20)
        assert twin.known_period == grid.known_period
        assert twin.settle() == grid.settle() == first.copy().settle()
        twin.rewind(7)
        assert twin == first
    assert board or grid.settle() == (4, 7 + 5206)


@pytest.mark.parametrize("rule", ["Star Wars", "B013/S23"])
@pytest.mark.parametrize("edges", ["dead", "torus", "open"])
def test_pickles_under_other_rules_and_from_a_callback(rule, edges):
    grid, saved = Grid(300, 130, rule=rule, edges=edges), []
    grid.randomize(seed=1)
    first = grid.copy()

    def save(_):
        saved.append(pickle.dumps(grid))
        raise StopIteration

    with pytest.raises(StopIteration):
        grid.run(10**5 + 1, progress=save)
    twin = pickle.loads(saved[0])
    assert (twin, twin.generation) == (grid, grid.generation)
    twin.rewind(0)
    assert twin == first


def test_a_pickle_of_a_board_takes_about_a_bit_a_cell_for_each_generation():
    grid = Grid(1024, 1024, edges="torus")
    grid.randomize(seed=1)
    grid.run(10)
    assert len(pickle.dumps(grid)) < 2.1 * 1024 * 1024 / 8


def test_settling():
    grid, steps = Grid(23, 18), []
    grid.paste(Grid.parse("......O.\nOO\n.O...OOO"), 4, 6)
    assert grid.settle(100, progress=steps.append) is None
    assert grid.settle(progress=steps.append) == Cycle(period=1, start=130)
    assert grid.generation == sum(steps) == 131


def test_a_long_period_is_found_and_skipped():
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


def test_calls_from_several_threads_wait_their_turn():
    grid = Grid(1000, 1000, rule="B25/S4", threads=1)
    grid.randomize(seed=1)
    other, expected = grid.copy(), grid.copy()

    def use(_):
        grid.run(300)
        other.paste(grid, mode="xor")
        return grid.to_numpy().shape == grid.shape and grid != other

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(use, range(12))) >= 11
    expected.run(3600)
    assert grid == expected


@pytest.mark.parametrize("edges", ["torus", "open"])
def test_progress_may_read_the_grid_and_ctrl_c_leaves_it_whole(edges):
    grid = Grid(500, 500, rule="B25/S4", edges=edges)
    grid.randomize(seed=1)
    expected, steps = grid.copy(), []

    def look(step):
        steps.append(step)
        assert grid.generation == sum(steps) and grid.population > 0
        with pytest.raises(RuntimeError, match="not change"):
            grid.clear()

    with ctrl_c_soon():
        grid.run(10**15, progress=look)
    expected.run(grid.generation)
    assert grid == expected


@pytest.mark.parametrize("call", ["paste", "format", "live_cells", "randomize"])
def test_ctrl_c_stops_any_long_call(call):
    gun, grid = Grid.parse(GUN), Grid(10**5, 10**5, edges="open")
    gun.run(4 * 10**8)
    calls = {"paste": lambda: grid.paste(gun), "randomize": grid.randomize}
    with ctrl_c_soon():
        calls.get(call, getattr(gun, call))()
    assert grid.population == 0


@pytest.mark.parametrize("edges", ["torus", "open"])
def test_a_time_budget_and_rewinding(edges):
    grid, steps = Grid(200, 200, rule="B25/S4", edges=edges), []
    grid.randomize(seed=1)
    first = grid.copy()
    while grid.generation < 100:
        grid.run(10**15, seconds=0.001, progress=steps.append)
    assert grid.generation == sum(steps)
    grid.rewind(70)
    first.run(70)
    assert grid == first
    with pytest.raises(ValueError, match="last edit and now"):
        grid.rewind(71)
    with pytest.raises(ValueError, match="seconds"):
        grid.run(seconds=-1)


@pytest.mark.parametrize("call", ["grid.run(10**15)", "run(grid.to_numpy(), 10**15, rule=rule)"])
def test_python_exits_while_a_daemon_thread_is_in_a_long_call(call):
    program = f"""
import ctypes, threading, time
from liblife import Grid, run
rule = "B25/S4"
grid = Grid(500, 500, rule=rule)
grid.randomize(seed=1)
threading.Thread(target=lambda: {call}, daemon=True).start()
time.sleep(0.1)
# The process outlives the interpreter by several of the call's pauses.
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(300_000), None)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_slices_are_numpys():
    cells = soup((9, 14))
    grid = Grid.from_numpy(cells)
    for index in [
        np.s_[2],
        np.s_[-1, 3:],
        np.s_[:, -2],
        np.s_[7:1:-2, ::3],
        np.s_[5:2],
        np.s_[3:99],
    ]:
        assert np.array_equal(grid[index], cells[index])
        grid[index] = cells[index] = 1 - cells[index]
        assert np.array_equal(grid, cells)
    grid[1:3, 1:3] = cells[1:3, 1:3] = 1
    assert np.array_equal(grid.live_cells(), np.argwhere(cells))


def test_pasting_and_reading_across_a_seam():
    grid, stamp = Grid(5, 7, edges="torus"), soup((2, 3), seed=3)
    grid.paste(stamp, 4, -1, mode="or", orientation=1)
    assert np.array_equal(grid.to_numpy((-1, 6, 3, 2)), np.rot90(stamp, -1))
    assert grid.render((0, 0, 1, 1), 0).shape == (1, 1) and grid.population == stamp.sum()
    grid.paste(Grid.from_numpy(stamp), -1, 6, mode="xor", orientation=1)
    assert grid.population == 0
    with pytest.raises(ValueError, match="mode must be"):
        grid.paste(stamp, mode="nand")


def test_places():
    glider = Grid.parse("#CXRLE Pos=10,-20\n" + GLIDER)
    assert (glider.origin, Grid(5, 8).origin) == ((-20, 10), (-2, -4))
    glider.run(8)
    moved = glider.crop(glider.bounds)
    assert (moved.origin, moved.shape, moved.generation) == ((-18, 12), (3, 3), 8)
    assert moved == Grid.parse(GLIDER) != glider

    plane = Grid(edges="open")
    plane.paste(moved, *np.subtract(moved.origin, glider.origin))
    assert plane == glider and plane.shape == (0, 0)
    plane.paste([[0, 1, 1]], 4, 2, mode="and")
    plane.paste([[1, 1, 0]], 2, 2, mode="erase")
    assert plane.live_cells().tolist() == [[3, 4], [4, 3], [4, 4]]
    with pytest.raises(TypeError, match="rows and columns"):
        Grid()
    with pytest.raises(IndexError, match="board of 5 x 8"):
        Grid(5, 8).crop((1, 1, 5, 5))


def test_an_open_grid():
    grid = Grid.parse("b2o$2o$bo!")
    assert (grid.edges, grid.shape, grid.trace(2).tolist()) == ("open", (3, 3), [5, 6, 7])
    grid[-2, -1] = 1
    assert grid[-2:0, -1].tolist() == [1, 0] and grid.to_numpy().shape == (5, 4)
    grid[-2, -1] = 0
    assert grid.settle() == Cycle(4, 1103) and grid.census().most_common(1) == [("xs4_33", 8)]
    grid.run(10**15)
    assert grid.render((-(2**50), -(2**50), 2, 2), 50).sum() == grid.population == 116
    assert Image.open(io.BytesIO(grid._repr_png_())).width > 256
    with pytest.raises(ValueError, match="render"):
        grid.to_numpy()
    with pytest.raises(ValueError, match="does not fit"):
        grid.edges = "dead"
