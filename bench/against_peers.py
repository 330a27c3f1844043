"""Times liblife beside bgolly and lifelib: against_peers.py PLAY [SECTION...]"""

import itertools
import random
import signal
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import liblife
import numpy as np
import peers
from peers import Run
from table import faster, within

COLLECTION = Path("/usr/share/golly/Patterns")
FOLDER = tempfile.TemporaryDirectory()
# Each with the log2 of its generations.
PATTERNS = [
    ("Life/Methuselahs/acorn.lif", 13),
    ("Life/Methuselahs/lidka-predecessor.rle", 15),
    ("Life/Methuselahs/rabbits-relation-17465.rle", 15),
    ("Life/Methuselahs/ark1.rle", 20),
    ("Life/Breeders/breeder.lif", 30),
    ("Life/Breeders/switch-engine-breeder.rle", 20),
    ("Life/Miscellaneous/twinprimes.rle", 19),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 20),
    ("HashLife/catacryst.mc", 24),
    ("HashLife/unlimited-novelty.mc", 18),
    ("HashLife/metapixel-galaxy.mc.gz", 22),
    ("HashLife/hexadecimal.mc.gz", 17),
]
LONG_PERIODS = [
    "Life/Oscillators/queen-bee-turn.rle",
    "Life/Oscillators/p138.rle",
]
SEARCHES = [
    (50_000, "B3/S23", "C1", 2),
    (20_000, "B3/S23", "D8_1", 1.5),
    (20_000, "B36/S23", "C1", 1.5),
    (5_000, "B3/S2-i34q", "C1", 1.5),
]
SOUPS = [(256, 14), (1024, 8), (1024, 14)]


def saved(grid: liblife.Grid, name: str) -> Path:
    path = Path(FOLDER.name, name)
    grid.save(path)
    return path


def soup(side: int, rule: str = "B3/S23") -> Path:
    grid = liblife.Grid(side, side, rule=rule, edges="open")
    grid.randomize(0.37, 1)
    return saved(grid, f"soup-{side}.rle")


def ours(path: Path, generations: int, calls: int = 1) -> Run:
    grid = liblife.Grid.load(path)
    start = time.perf_counter()
    for _ in range(calls):
        grid.run(generations)
    return Run(time.perf_counter() - start, grid.population)


def race(rivals: dict[str, Callable[[float], Run | None]]) -> dict[str, float]:
    """Each one's best time, in turn. One that takes far longer than the best peer is dropped."""
    times: dict[str, float] = {}
    populations, end = set(), time.perf_counter() + 3
    for round_number in range(7):
        for name, rival in list(rivals.items()):
            best = min((times[peer] for peer in times if peer != "liblife"), default=300)
            if run := rival(1.2 * best + 1):
                times[name] = min(run.seconds, times.get(name, run.seconds))
                populations.add(f"{run.population:.5g}")
            if name != "liblife" and (not run or run.seconds > 3 * best):
                del rivals[name]
        if round_number > 0 and time.perf_counter() > end:
            break
    if len(populations) > 1:
        raise SystemExit(f"populations differ: {populations}")
    return times


def on_the_plane(name: str, path: Path, power: int, target: float) -> tuple[float, float]:
    """Prints our time beside the fastest peer's, and returns both."""
    grid, generations = liblife.Grid.load(path), 2**power
    rivals: dict[str, Callable[[float], Run | None]] = {
        "liblife": lambda _: ours(path, generations)
    }
    if grid.rule in peers.RULES:
        plain = path if path.suffix == ".rle" else saved(grid, "plain.mc")
        rivals["lifelib tree"] = lambda _: peers.lifelib_tree(plain, grid.rule, generations)
    if grid.rule == "B3/S23" and power <= 20 and grid.population < 10**6:
        rivals["lifelib tiles"] = partial(peers.lifelib_tiles, grid, generations)
    for algorithm in ["HashLife", "QuickLife"] if grid.rule.startswith("B") else ["Generations"]:
        if algorithm != "QuickLife" or ".mc" not in path.name:
            rivals[f"Golly {algorithm}"] = partial(peers.golly, path, algorithm, generations)
    times = race(rivals)
    own, best = times.pop("liblife"), min(times, key=lambda name: times[name])
    faster(f"{name}, 2^{power}", own, best, times[best], target)
    return own, times[best]


def plane(_: str) -> None:
    pairs = [
        on_the_plane(Path(file).name.split(".")[0], COLLECTION / file, power, 1.5)
        for file, power in PATTERNS
    ]
    pairs += [
        on_the_plane(f"Open soup of {side} x {side}", soup(side), power, 1.5)
        for side, power in SOUPS
    ]
    own, best = (statistics.geometric_mean(times) for times in zip(*pairs, strict=True))
    faster(f"Open grids, {len(pairs)} patterns, geometric mean", own, "fastest peer", best, 3)

    for name, path, calls, target in [
        ("soup", soup(1024), 256, 1),
        ("acorn", COLLECTION / PATTERNS[0][0], 5206, 4),
    ]:
        own = min(ours(path, 1, calls).seconds for _ in range(5))
        within(
            f"Open {name}, {calls:,} calls of one generation",
            own,
            "Golly QuickLife",
            peers.golly_one_by_one(path, calls),
            target,
        )
    for file in [
        "Life/Breeders/breeder.lif",
        "HashLife/catacryst.mc",
        "HashLife/metapixel-galaxy.mc.gz",
    ]:
        odd, even = (
            min(ours(COLLECTION / file, count).seconds for _ in range(3))
            for count in (10**6, 2**20)
        )
        within(f"{Path(file).name.split('.')[0]}, 10^6", odd, "2^20", even, 2)


def memory(play: str) -> None:
    for file, power in [PATTERNS[index] for index in (1, 6, 9, 10, 11)]:
        name, path = Path(file).name.split(".")[0], COLLECTION / file
        peak = peers.peak_bytes([play, str(path), "0", "0", str(2**power)])
        theirs = peers.peak_bytes(peers.golly_command(path, "HashLife", 2**power, 2**power))
        within(f"Memory for {name}, 2^{power}", peak, "Golly HashLife", theirs, 1, "MB")
        free = min(ours(path, 2**power).seconds for _ in range(2))
        tight = within_memory(path, 2**power, peak // 4, 10 * free + 1)
        within(
            f"  in a quarter of that{'' if tight else ' (given up)'}",
            tight or 10 * free + 1,
            "no limit",
            free,
            3,
        )


def within_memory(path: Path, generations: int, limit: int, patience: float) -> float | None:
    grid = liblife.Grid.load(path)
    grid.memory_limit, start = limit, time.perf_counter()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, patience)
    try:
        grid.run(generations)
    except KeyboardInterrupt:
        return None
    signal.setitimer(signal.ITIMER_REAL, 0)
    return time.perf_counter() - start


def budget(_: str) -> None:
    """A viewer's calls: the 98th percentile of 200 on each of Golly's HashLife patterns."""
    worst = 0.0
    for path in (COLLECTION / "HashLife").iterdir():
        # Its rule is one-dimensional.
        if path.name != "wolfram22.mc":
            grid = liblife.Grid.load(path)
            times = timeit.repeat(partial(grid.run, 10**15, seconds=0.008), number=1, repeat=200)
            worst = max(worst, sorted(times)[195])
    within("A budget of 8 ms, 98 calls in 100, worst pattern", worst, "the budget", 0.008, 2)


def rules(_: str) -> None:
    """Under none of these rules does a soup settle."""
    for rule in ["B2-a3/S23-a4i", "B245/S3H", "B13/S012V", "/2/3", "345/2/4"]:
        on_the_plane(f"Open soup under {rule}", soup(1024, rule), 8, 2)

    # The board is so large that its edges are never reached.
    path = soup(2048, "B2-a3/S23-a4i")

    def on_a_board(_: float) -> Run:
        grid = liblife.Grid.load(path, (2048 + 128, 2048 + 128))
        grid.threads, start = 1, time.perf_counter()
        grid.run(64)
        return Run(time.perf_counter() - start, grid.population)

    times = race({"liblife": on_a_board, "Golly": partial(peers.golly, path, "QuickLife", 64)})
    faster(
        "B2-a3/S23-a4i, 2048 x 2048, 64 generations",
        times["liblife"],
        "Golly QuickLife",
        times["Golly"],
        3,
    )


def soups(_: str) -> None:
    def ours(count: int, rule: str, symmetry: str, threads: int) -> tuple[float, int]:
        start = time.perf_counter()
        haul = liblife.search(count, rule=rule, symmetry=symmetry, threads=threads)
        return time.perf_counter() - start, haul.census["xs4_33"]

    for count, rule, symmetry, target in SEARCHES:
        rounds = [
            (ours(count, rule, symmetry, 1), peers.lifelib_search(count, rule, symmetry))
            for _round in range(3)
        ]
        (own, blocks), (theirs, their_blocks) = map(min, zip(*rounds, strict=True))
        # lifelib counts the ash of some soups that have not settled.
        if abs(blocks - their_blocks) > blocks / 50:
            raise SystemExit(f"censuses differ: {blocks} and {their_blocks} blocks")
        work = f"Searching soups, {rule}, {symmetry} ({count / own:.0f} a second)"
        faster(work, own / count, "lifelib search", theirs / count, target)
    count = 100_000
    rounds = [(ours(count, "Life", "C1", 2), ours(count, "Life", "C1", 1)) for _round in range(2)]
    (two, _blocks), (one, _blocks) = map(min, zip(*rounds, strict=True))
    faster("Searching soups, two threads", two / count, "one thread", one / count, 1.8)


def identify(_: str) -> None:
    """Each call is the first on a new grid, or in a new tree, so that neither has a cache."""
    small = ["glider", "blinker", "HWSS", "pulsar", "pentadecathlon", "copperhead"]
    for name in small + LONG_PERIODS:
        grid = liblife.Grid.parse(name) if name in small else liblife.Grid.load(COLLECTION / name)
        text, own, theirs = grid.format().split("B3/S23\n")[1], [], []
        for _round in range(15 if name in small else 3):
            pattern = peers.session("B3/S23").lifetree(n_layers=1).pattern(text)
            theirs.append(timeit.timeit(partial(pattern.oscar, 16, False, False, True), number=1))
            peers.session("B3/S23").lifetree(n_layers=1).pattern(text)
            own.append(timeit.timeit(liblife.Grid.parse(text).identify, number=1))
        work = f"Identifying {Path(name).stem}, period {grid.identify().period}"
        faster(work, min(own), "oscar, apgcode", min(theirs), 2 if name in small else 1)
    few, many = (timeit.timeit(gliders(side).identify, number=1) for side in (316, 1000))
    within("Identifying 100,000 gliders", few, "2 seconds", 2, 1)
    within("Identifying 1,000,000 gliders", many, "100,000", few, 12)


def gliders(side: int) -> liblife.Grid:
    """So many on each side of a square. They are unevenly spaced, and fly away from its centre."""
    cells, rng = np.zeros((16 * side, 16 * side), np.uint8), random.Random(1)
    phases = np.array([[[1, 1, 1], [1, 0, 0], [0, 1, 0]], [[1, 1, 0], [1, 0, 1], [1, 0, 0]]])
    for i, j in itertools.product(range(side), repeat=2):
        row, column = 16 * i + rng.randrange(6), 16 * j + rng.randrange(6)
        down, right = (1 if 2 * k < side else -1 for k in (i, j))
        cells[row : row + 3, column : column + 3] = phases[rng.randrange(2), ::down, ::right]
    grid = liblife.Grid(16 * side, 16 * side, edges="open")
    grid[:, :] = cells
    return grid


if __name__ == "__main__":
    for section in [plane, memory, budget, rules, soups, identify]:
        if section.__name__ in sys.argv[2:] or not sys.argv[2:]:
            section(sys.argv[1])
