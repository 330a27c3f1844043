"""Spreads a soup search over Dask's workers. Run it again, and it goes on where it stopped.

It needs dask[distributed] and tqdm, and each worker needs liblife.
"""

import argparse
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import liblife
from distributed import Client, Future
from tqdm import tqdm


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("soups", type=int, help="how many in all")
    parser.add_argument("--root", default="k_test", help="what each seed starts with")
    parser.add_argument("--symmetry", default="C1")
    parser.add_argument("--rule", default="B3/S23")
    parser.add_argument("--address", help="a scheduler's. Without it, a local cluster is started.")
    parser.add_argument("--file", type=Path, default="haul.pickle", help="where the haul is kept")
    parser.add_argument("--task", type=int, default=10_000, help="the soups in one task")
    return parser.parse_args()


def load(path: Path, root: str, empty: liblife.Haul) -> liblife.Haul:
    saved_root, haul = pickle.loads(path.read_bytes()) if path.exists() else (root, empty)
    if (saved_root, haul.rule, haul.symmetry) != (root, empty.rule, empty.symmetry):
        raise SystemExit(f"{path} is of another search: {saved_root}, {haul.symmetry}, {haul.rule}")
    return empty + haul


def save(path: Path, root: str, haul: liblife.Haul) -> None:
    """Replaces the file whole, so that it survives a kill at any moment."""
    draft = path.with_name(path.name + ".new")
    with draft.open("wb") as file:
        pickle.dump((root, haul), file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def hauls(
    client: Client, search: Callable[..., liblife.Haul], firsts: range
) -> Iterator[liblife.Haul]:
    """Each task's haul, in order, so that their sum never has a gap. Dask repeats a lost task."""
    tasks: deque[Future[liblife.Haul]] = deque()
    for first in firsts:
        tasks.append(client.submit(search, min(firsts.step, firsts.stop - first), first=first))
        while len(tasks) > 4 * sum(client.nthreads().values()):
            yield tasks.popleft().result()
    for task in tasks:
        yield task.result()


def report(haul: liblife.Haul) -> None:
    print(f"{haul.soups:,} soups left {haul.census.total():,} objects. The rarest:")
    for code, count in haul.census.most_common()[:-21:-1]:
        found = liblife.Grid.parse(code, rule=haul.rule).identify() if code[0] == "x" else ""
        print(f"{count:8,}  {code}  {found}\n          {' '.join(haul.samples[code][:3])}")
    if haul.longest:
        print(f"{haul.longest[1]} lived longest: {haul.longest[0]:,} generations.")


def main() -> None:
    given = arguments()
    # Dask runs a task on each core.
    search = partial(
        liblife.search, root=given.root, symmetry=given.symmetry, rule=given.rule, threads=1
    )
    try:
        haul = load(given.file, given.root, search(0))
    except ValueError as error:
        raise SystemExit(error) from None
    with Client(given.address) as client, tqdm(initial=haul.soups, total=given.soups) as bar:
        for more in hauls(client, search, range(haul.soups, given.soups, given.task)):
            haul += more
            save(given.file, given.root, haul)
            bar.update(more.soups)
    report(haul)


if __name__ == "__main__":
    main()
