"""Running the programs that these tests need. One that is missing fails its test."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = ROOT / "target/release/bin"
STRICT = ["-Wall", "-Wextra", "-Werror"]
# What every example prints first: the 4 x 3 glider after one generation.
STEPPED = "0 0 0\n1 0 1\n0 1 1\n0 1 0\n"


def sh(*command, cwd=ROOT, status=0, **variables):
    environment = {**os.environ, "MAKEFLAGS": "", **{k: str(v) for k, v in variables.items()}}
    done = subprocess.run(
        [str(word) for word in command], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout if status == 0 else done.stderr


def program(name):
    sh("make", f"target/release/bin/{name}")
    return BIN / name
