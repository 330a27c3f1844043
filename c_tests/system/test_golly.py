"""Golly as an independent oracle, and its pattern collection as real input."""

import random
import re
from pathlib import Path

import liblife
import numpy as np
import pytest
from golly_oracle import golly_step
from tools import sh

COLLECTION = Path("/usr/share/golly/Patterns")
CAUSES = "the rule '.*'|the board '.*'|macrocell|gzip|zip archive|MCell|state 6|needs a board of"


def any_grid(seed, births):
    rng = random.Random(seed)
    birth, survival = (
        "".join(k for k in counts if rng.random() < 0.4) for counts in (births, "012345678")
    )
    rule = rng.choice(["B3/S23", f"B{birth}/S{survival}", f"B{birth}/S{survival}"])
    grid = liblife.Grid(
        rng.choice([1, 2, 17, 70]),
        rng.choice([1, 3, 64, 131]),
        rule=rule,
        edges=rng.choice(["dead", "torus"]),
    )
    grid.randomize(0.37, seed)
    return grid, rng.randrange(1, 40)


@pytest.mark.parametrize("seed", range(60))
def test_runs_agree(seed):
    grid, generations = any_grid(seed, "012345678")
    cells = grid.to_numpy()
    expected = golly_step(cells.tolist(), generations, grid.rule, wrap=grid.edges == "torus")
    liblife.run(cells, generations, rule=grid.rule, edges=grid.edges)
    grid.run(generations)
    assert cells.tolist() == grid.to_numpy().tolist() == expected


@pytest.mark.parametrize("seed", range(30))
def test_golly_continues_a_saved_run(seed, tmp_path):
    grid, generations = any_grid(seed, "12345678")
    # Empty margins make the saved position matter.
    grid.paste(np.zeros((grid.shape[0] // 2, grid.shape[1]), bool))
    grid.run(3)
    grid.save(tmp_path / "saved.rle")
    end = 3 + generations
    output = sh("bgolly", "-m", end, "-o", "continued.rle", "saved.rle", cwd=tmp_path)
    grid.run(generations)
    assert output.split()[-2:] == [f"{end}:", f"{grid.population:,}"]
    # bgolly saves no position, so the live cells' boxes are compared.
    text = re.sub(":[PT].*", "", (tmp_path / "continued.rle").read_text())
    continued = liblife.Grid.parse(text)
    assert np.array_equal(continued.to_numpy(continued.bounds), grid.to_numpy(grid.bounds))


def test_each_file_of_the_collection_is_read_or_refused_by_name():
    read = 0
    for path in sorted(COLLECTION.rglob("*.*")):
        if path.suffix == ".lua":
            with pytest.raises(ValueError, match="not a pattern"):
                liblife.Grid.load(path)
            continue
        try:
            grid = liblife.Grid.load(path)
        except ValueError as error:
            assert re.search(CAUSES, str(error)), path
            continue
        if re.search(rb"(?i)rule *= *LifeHistory", path.read_bytes()):
            assert grid.population == odd_states(path.read_text(errors="replace")), path
        else:
            population = sh("bgolly", "-m", 0, path).split()[-1]
            assert grid.population == int(population.replace(",", "")), path
        read += 1
    assert read > 100


def odd_states(text):
    """Golly counts LifeHistory's marked dead cells in its population."""
    data = re.sub(r"(?m)^[#x].*|\s", "", text).split("!")[0]
    return sum(
        int(count or 1) for count, state in re.findall(r"(\d*)(\D)", data) if state in "ACEo"
    )
