"""Running a pattern file on the real peers: Golly's two algorithms and lifelib's two engines."""

import contextlib
import functools
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import liblife
import lifelib

MEGABYTES = 3000
# The CPU that lifelib is compiled for.
MARCH = os.environ.get("MARCH", "native")
# lifelib's names. Its first session is compiled for these, which takes a few minutes.
RULES = {
    "B3/S23": "b3s23",
    "B2-a3/S23-a4i": "b2-a3s23-a4i",
    "B245/S3H": "b245s3h",
    "/2/3": "g3b2s",
    "345/2/4": "g4b2s345",
}


class Run(NamedTuple):
    """The time leaves out starting and loading."""

    seconds: float
    population: int


@functools.cache
def session(rule: str) -> Any:
    with contextlib.redirect_stdout(sys.stderr):
        mark = Path(f"target/lifelib-{RULES[rule]}.txt")
        is_stale = not mark.exists() or mark.read_text() != MARCH
        flags = [f"-march={MARCH}", "-O3"]
        loaded = lifelib.load_rules(
            RULES[rule], force_compile=is_stale, optimisations=flags, options=[]
        )
        mark.write_text(MARCH)
        return loaded


def golly_command(path: Path, algorithm: str, generations: int, step: int) -> list[str]:
    options = {"-a": algorithm, "-M": MEGABYTES, "-m": generations, "-i": step}
    return ["bgolly", *(str(word) for option in options.items() for word in option), str(path)]


def golly(path: Path, algorithm: str, generations: int, patience: float) -> Run | None:
    """None if it takes more seconds than our `patience`. HashLife needs a power of two."""
    command = golly_command(path, algorithm, generations, generations)
    output = _output([command[0], "-b", *command[1:]], "", patience)
    if output is None:
        return None
    # Each line starts with the seconds. Then comes a generation, or on the next its population.
    loaded, ran, counted = (line.replace(",", "").split() for line in output.splitlines()[-3:])
    return Run(float(ran[0]) - float(loaded[0]), round(float(counted[-1])))


def golly_one_by_one(path: Path, generations: int) -> float:
    def seconds(generations: int) -> float:
        command = golly_command(path, "QuickLife", generations, 1)
        start = time.perf_counter()
        subprocess.run([command[0], "-q", "-q", *command[1:]], check=True, capture_output=True)
        return time.perf_counter() - start

    return min(seconds(generations) for _ in range(5)) - min(seconds(0) for _ in range(5))


def lifelib_tree(path: Path, rule: str, generations: int) -> Run:
    layers = 1 if rule.startswith("B") else 4
    tree = session(rule).lifetree(memory=MEGABYTES, n_layers=layers)
    # It misreads a file's hexagonal rule.
    is_hexagonal = rule.endswith("H")
    pattern = (
        tree.pattern(path.read_text().split("H\n")[1], RULES[rule])
        if is_hexagonal
        else tree.load(str(path))
    )
    start = time.perf_counter()
    pattern = pattern[generations]
    seconds = time.perf_counter() - start
    return Run(seconds, pattern.population)


def driver(source: str, rule: str) -> str:
    """One of our programs over lifelib's headers, compiled for a `rule` in its spelling."""
    path, program = Path("bench", source), Path(f"target/{Path(source).stem}-{rule}-{MARCH}")
    if not program.exists() or program.stat().st_mtime < path.stat().st_mtime:
        # This writes the headers of just the one rule.
        with contextlib.redirect_stdout(sys.stderr), contextlib.chdir("."):
            lifelib.autocompile.generate_code([rule])
        flags = ["-std=c++17", "-O3", f"-march={MARCH}", "-Wall", "-Wextra", "-Werror"]
        flags += ["-DTOTALISTIC"] if re.fullmatch(r"b\d*s\d*", rule) else []
        command = ["c++", *flags, "-isystem", lifelib.lifelib_dir, path, "-o", program]
        subprocess.run(command, check=True)
    return str(program)


def lifelib_tiles(grid: liblife.Grid, generations: int, patience: float) -> Run | None:
    cells = grid.format().split("B3/S23\n")[1]
    output = _output([driver("upattern.cpp", "b3s23"), str(generations)], cells, patience)
    return None if output is None else Run(float(output.split()[0]), int(output.split()[1]))


def lifelib_search(soups: int, rule: str, symmetry: str) -> tuple[float, int]:
    """The seconds, and how many blocks it found."""
    rule = rule.lower().replace("/", "")
    command = [driver("soups.cpp", rule), rule, symmetry, str(soups)]
    seconds, blocks = subprocess.run(command, check=True, capture_output=True).stdout.split()[-2:]
    return float(seconds), int(blocks)


def peak_bytes(command: list[str]) -> int:
    """The command is started by GNU time, since a child of ours would inherit our own peak."""
    timed = ["/usr/bin/time", "-f", "%M", *command]
    return 1024 * int(subprocess.run(timed, check=True, capture_output=True).stderr.split()[-1])


def _output(command: list[str], text: str, patience: float) -> str | None:
    with contextlib.suppress(subprocess.TimeoutExpired):
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=patience)
        done.check_returncode()
        return done.stdout
    return None
