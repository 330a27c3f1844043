"""Random arrays that nothing was tuned to, through `liblife.run`, worst ratio first.

The rivals are `rolling_step` under Numba, looping over boards and generations in compiled code, and
NumPy slicing. They play B3/S23 with dead edges whatever the case asks for.
"""

import os
import timeit
from collections.abc import Callable
from typing import Literal

import liblife
import numba
import numpy as np
from from_python import Board, numpy_step, rolling_step, row

compiled_step = numba.njit(rolling_step)


def rolling_run(boards: Board, generations: int) -> None:
    for index in range(len(boards)):
        for _ in range(generations):
            compiled_step(boards[index])


numba_run = numba.njit(rolling_run)


def seconds(call: Callable[[], object]) -> float:
    timer = timeit.Timer(call)
    calls = int(0.001 / min(timer.repeat(2, 1))) + 1
    return min(timer.repeat(3, calls)) / calls


def one_case(random: np.random.Generator, most_cells: float) -> tuple[float, str]:
    def up_to(most: float) -> int:
        return int((most + 1) ** random.random())

    area = up_to(most_cells)
    across = up_to(area**0.5)
    m = int(random.choice([across, area // across, area**0.5]))
    n, padding = area // m, int(random.choice([0, 0, 3]))
    count = int(random.choice([1, 1, 1, up_to(min(1e6, most_cells / area))]))
    dtype = str(random.choice(["uint8", "int16", "int32", "int64"]))
    generations = int(random.choice([1, 2, 3, 10, 1000]))
    rule = str(random.choice(["B3/S23", "B3/S23", "B36/S23", "B0147/S258"]))
    edges: Literal["dead", "torus"] = "torus" if random.random() < 0.5 else "dead"
    soup = random.random((count, m, n + padding)) < random.choice([0.37, 0.37, 0.37, 0, 0.01, 1])
    boards = soup.astype(dtype)[..., :n]
    array = boards[0] if count == 1 else boards

    def run() -> None:
        liblife.run(array, generations, rule=rule, edges=edges, threads=1)

    def run_afresh() -> None:
        boards[...] = soup[..., :n]
        run()

    # Only a long run's time depends on the cells, and the rivals' never does.
    ours, steps = seconds(run_afresh if generations > 10 else run), min(generations, 10)
    rivals = {
        "Numba": seconds(lambda: numba_run(boards, steps)) * generations / steps,
        "NumPy": seconds(lambda: numpy_step(array)) * generations,
    }
    best = min(rivals, key=lambda name: rivals[name])
    work = f"run {generations}, {rule} {edges}, {count} of {m} x {n} {dtype}"
    work += " padded" if padding else ""
    return rivals[best] / ours, row(work, ours, best, rivals[best], 1)


def main() -> None:
    random = np.random.default_rng(int(os.environ.get("SEED", 0)))
    most_cells = float(os.environ.get("MOST_CELLS", 3e7))
    cases = [one_case(random, most_cells) for _ in range(int(os.environ.get("CASES", 600)))]
    print(*(line for _, line in sorted(cases)), sep="\n")


if __name__ == "__main__":
    main()
