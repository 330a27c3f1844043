"""Golly as an independent oracle, and its pattern collection as real input."""

import gzip
import random
import re
import sys
from pathlib import Path

import liblife
import numpy as np
import pytest
from golly_oracle import golly_step
from tools import sh

COLLECTION = Path("/usr/share/golly/Patterns")
CAUSES = "the rule |the board '|zip archive|state 6"
FAMILIES = [
    *["B2-a3/S23-a4i", "B3/S2-i34q", "B245/S3H", "B13/S012V", "/2/3", "345/2/4", "2-i34q/3-a/40"],
    *[
        "34/2/5H",
        "12/1/3V",
        "MAPAE4n+Hx2QpJd0s9yT7vBmw",
        "MAPAE4n+Hx2QpJd0s9yT7vBmw/4",
        "MAPFr4n+A",
    ],
    "MAPAE4n+Hx2QpJd0s9yT7vBm1KcW5gZr8oLa3UeYi6FbNjD0tGqVwShCuXzIkMfRlP2e7Qx5JyO9m4AnT1cB6dHgw",
]
# The oscillators and spaceships that state their periods.
PERIODS = {
    "Oscillators/p138.rle": 138,
    "Oscillators/queen-bee-turn.rle": 88,
    "Spaceships/Corder-lineship.rle": 96,
    "Spaceships/Cordership-LWSS-freeze-tag.rle": 384,
    "Spaceships/Cordership-boat-burner.rle": 576,
    "Spaceships/c3-orthogonal.rle": 3,
    "Spaceships/c4-diagonal.rle": 4,
    "Spaceships/c4-orthogonal.rle": 4,
    "Spaceships/corderships.rle": 96,
    # The least common multiple of the periods that it lists. Its ships fly in single files.
    "Spaceships/smallest-low-period.rle": 10810800,
    "Guns/loafer-gun-p210.rle": 210,
}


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


def has_states(rule):
    return re.search(r"/\d+[HV]?$", rule)


def golly_run(path, generations, folder, rule):
    """The live cells' box after a run. Macrocell output would need HashLife, which has no B0."""
    options = ["-a", "Generations" if has_states(rule) else "QuickLife"]
    if ".mc" in path.suffixes and not has_states(rule):
        options = ["-a", "HashLife", "-i", 16]
    sh("bgolly", "-q", "-q", *options, "-m", generations, "-o", folder / "out.rle", path)
    return live_box(liblife.Grid.parse(re.sub(":[PT].*", "", (folder / "out.rle").read_text())))


def live_box(grid):
    places = grid.live_cells()
    states = [grid[row, column] for row, column in places[:500].tolist()]
    return (places - grid.bounds[:2]).tolist(), states


@pytest.mark.parametrize("edges", ["dead", "torus", "open"])
@pytest.mark.parametrize("rule", FAMILIES)
def test_each_family_agrees(rule, edges, tmp_path):
    grid = liblife.Grid(37, 70, rule=rule, edges=edges)
    grid.randomize(0.37, 1)
    grid.run(2)
    grid.save(tmp_path / "in.rle")
    grid.run(30)
    assert golly_run(tmp_path / "in.rle", 32, tmp_path, rule) == live_box(grid)
    assert f"rule = {grid.rule}" in (tmp_path / "out.rle").read_text()


@pytest.mark.parametrize("rule", ["B0123478/S01234678", "B013/S23"])
@pytest.mark.parametrize("board", ["", ":T12,10"])
@pytest.mark.parametrize("generations", [7, 8])
def test_b0_files_mean_what_golly_means(rule, board, generations, tmp_path):
    (tmp_path / "in.rle").write_text(f"x = 3, y = 3, rule = {rule}{board}\nbo$2bo$3o!\n")
    grid = liblife.Grid.load(tmp_path / "in.rle")
    grid.run(generations)
    saved = liblife.Grid.parse(re.sub(":T.*|#C liblife.*", "", grid.format()))
    assert golly_run(tmp_path / "in.rle", generations, tmp_path, rule) == live_box(saved)


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4", "23/3/2"])
def test_golly_reads_our_macrocell_files(rule, tmp_path):
    grid = liblife.Grid(50, 90, rule=rule, edges="open")
    grid.randomize(0.37, 1)
    grid.run(16)
    grid.save(tmp_path / "in.mc.gz")
    grid.run(16)
    assert golly_run(tmp_path / "in.mc.gz", 32, tmp_path, rule) == live_box(grid)


def collection():
    for path in sorted(COLLECTION.rglob("*.*")):
        try:
            yield path, liblife.Grid.load(path)
        except ValueError as error:
            assert path.suffix == ".lua" or re.search(CAUSES, str(error)), path


def test_each_file_of_the_collection_runs_as_in_golly_or_is_refused_by_name(tmp_path):
    read = 0
    for path, grid in collection():
        text = (
            gzip.decompress(path.read_bytes())
            if path.read_bytes()[:2] == b"\x1f\x8b"
            else path.read_bytes()
        )
        if marked := re.search(rb"(?i)(rule *= *|#R )LifeHistory", text):
            # Golly counts the marked dead cells too, so it is given only the live ones.
            assert b"#R" in marked[1] or grid.population == odd_states(text.decode("latin-1")), path
            grid.save(path := tmp_path / "unmarked.mc")
        is_tree = ".mc" in path.suffixes
        algorithm = (
            "Generations" if has_states(grid.rule) else "HashLife" if is_tree else "QuickLife"
        )
        output = sh("bgolly", "-a", algorithm, "-i", 16, "-m", grid.generation + 16, path)
        generation, population = output.replace(",", "").replace(":", "").split()[-2:]
        grid.run(int(generation) - grid.generation)
        if grid.edges == "open" or not grid.rule.startswith("B0"):
            assert grid.population == pytest.approx(
                float(population), rel=1e-5 * ("e" in population)
            ), path
        if not grid.rule.startswith("B0"):
            # Only a macrocell file of Golly's says where the cells are.
            algorithm = "Generations" if has_states(grid.rule) else "HashLife"
            end = tmp_path / "end.mc"
            sh("bgolly", "-q", "-q", "-a", algorithm, "-i", 16, "-m", generation, "-o", end, path)
            assert place_of(liblife.Grid.load(end)) == place_of(grid), path
        read += 1
    assert read >= 212


def test_a_regular_pattern_goes_on_when_its_recurring_parts_do_not_fit():
    grid = liblife.Grid.load(COLLECTION / "HashLife/metapixel-galaxy.mc.gz")
    unlimited, grid.memory_limit = grid.copy(), 3 << 20

    def stop_once_far_enough(_):
        if grid.generation > 10_000:
            raise StopIteration

    with pytest.raises(StopIteration):
        grid.run(2**40, progress=stop_once_far_enough)
    unlimited.run(grid.generation)
    assert grid == unlimited


@pytest.mark.parametrize("file", ["hexadecimal.mc.gz", "catacryst.mc", "metapixel-galaxy.mc.gz"])
def test_the_least_budget_still_gets_on(file):
    grid = liblife.Grid.load(COLLECTION / "HashLife" / file)
    unbroken = grid.copy()
    while grid.generation < 2000:
        grid.run(10**15, seconds=0)
    unbroken.run(grid.generation)
    assert grid == unbroken


def place_of(grid):
    """The live cells' box as Golly shows it."""
    (top, left), (row, column, m, n) = grid.origin, grid.bounds
    return (top + row, left + column, m, n) if m else None


@pytest.mark.parametrize("board", ["8x8", "9x8", "8x9", "9x9"])
@pytest.mark.parametrize("cells", ["2A$2A", ".2A$A2.A$.2A", ".A$A.A$A.A$.A"])
def test_mcell_patterns_land_where_golly_puts_them(board, cells, tmp_path):
    path = tmp_path / "in.mcl"
    path.write_text(f"#MCell 4.00\n#GAME Life\n#RULE 23/3\n#BOARD {board}\n#WRAP 0\n#L {cells}\n")
    sh("bgolly", "-a", "HashLife", "-m", 1, "-o", tmp_path / "out.mc", path)
    assert place_of(liblife.Grid.load(tmp_path / "out.mc")) == place_of(liblife.Grid.load(path))


def test_isotropic_hexagonal_rules_are_lifelibs():
    # Each letter of each count has an outcome of its own.
    grid = liblife.Grid(20, 20, rule="B2o3m4p/S2mo3p4m5H", edges="open")
    grid.randomize(0.5, 1)
    script = """if True:
        import lifelib, sys
        tree = lifelib.load_rules("b2o3m4ps2-p3p4m5h").lifetree()
        print(*tree.pattern(sys.argv[1])[5].coords().flat)"""
    output = sh(sys.executable, "-c", script, grid.format().split("H\n")[1]).splitlines()[-1]
    grid.run(5)
    places = np.array(output.split(), int).reshape(-1, 2)[:, ::-1]
    assert sorted(places.tolist()) == grid.live_cells().tolist() != []


def test_soups_are_lifelibs():
    symmetries = "C1 C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4"
    seeds = ["k_test0", "l_old", "é" * 100, *(f"m_{number}" for number in range(20))]
    cases = [(name, seed) for name in [*symmetries.split(), "D8_1", "D8_4"] for seed in seeds]
    script = """if True:
        import lifelib, sys
        tree = lifelib.load_rules("b3s23").lifetree()
        for case in sys.argv[1:]:
            places = tree.hashsoup("b3s23", *case.split()).coords()[:, ::-1]
            print(sorted((places - places.min(0)).tolist()))"""
    theirs = sh(sys.executable, "-c", script, *map(" ".join, cases)).splitlines()[-len(cases) :]
    for (symmetry, seed), expected in zip(cases, theirs, strict=True):
        places = liblife.Grid.soup(seed, symmetry).live_cells()
        assert str((places - places.min(0)).tolist()) == expected, (symmetry, seed)


def odd_states(text):
    data = re.sub(r"(?m)^[#x].*|\s", "", text).split("!")[0]
    return sum(
        int(count or 1) for count, state in re.findall(r"(\d*)(\D)", data) if state in "ACEo"
    )


@pytest.mark.parametrize(("file", "period"), PERIODS.items())
def test_published_periods(file, period):
    assert liblife.Grid.load(COLLECTION / "Life" / file).settle().period == period


GROWTH = {
    "Guns/gun-p165mwss.rle": "gun of period 165",
    "Guns/vacuum-cleaner.rle": "gun of period 138 from generation 2850",
    "Puffers/puffer-train.rle": "c/2 orthogonal puffer of period 140 from generation 5533",
    "Puffers/zigzag-wickstretcher.rle": "c/2 orthogonal puffer of period 60",
    "Rakes/2c5-engineless-rake-p185.rle": "2c/5 orthogonal puffer of period 185",
    # These grow too, but not steadily, or not from one mechanism.
    "Breeders/breeder.lif": "unknown",
    "Miscellaneous/sawtooth6b.rle": "unknown",
    "Puffers/pi-fuse-puffer.rle": "unknown",
}


@pytest.mark.parametrize(("file", "said"), GROWTH.items())
def test_published_guns_and_puffers(file, said):
    assert str(liblife.Grid.load(COLLECTION / "Life" / file).identify(50_000)) == said


# lifelib's name for each rule, and the side of a soup that leaves objects under it.
NAMED_RULES = {
    "B3/S23": ("b3s23", 16),
    "B2/S34H": ("b2s34h", 8),
    "345/2/4": ("g4b2s345", 5),
    "23/3/3": ("g3b3s23", 12),
    "345/2/7": ("g7b2s345", 5),
}


@pytest.mark.parametrize("rule", NAMED_RULES)
def test_apgcodes_are_lifelibs(rule, tmp_path):
    name, side = NAMED_RULES[rule]
    codes = set()
    for seed in range(400):
        soup = liblife.Grid(side, side, rule=rule, edges="open")
        soup.randomize(0.5, seed)
        soup.run(2000 if rule == "B3/S23" else 30)
        codes |= {found.apgcode for found in soup.objects() if found.apgcode}
    for code in codes:
        grid = liblife.Grid(0, 0, rule=rule, edges="open")
        grid.paste(liblife.Grid.parse(code, rule=rule), orientation=len(code) % 2 * 2)
        grid.run(1)
        cells = grid.format().split(f"rule = {rule}\n")[1]
        (tmp_path / f"{hash(code)}.rle").write_text(f"x = 0, y = 0, rule = {name}\n{cells}")
    # lifelib compiles itself on first use, and prints as it does.
    script = """if True:
        import lifelib, sys
        tree = lifelib.load_rules(*sys.argv[1].split()).lifetree()
        print(*(tree.load(path).apgcode for path in sys.argv[2:]))"""
    names = " ".join(name for name, _ in NAMED_RULES.values())
    paths = [tmp_path / f"{hash(code)}.rle" for code in codes]
    theirs = sh(sys.executable, "-c", script, names, *paths).splitlines()[-1].split()
    assert theirs == list(codes) and len(codes) > 5
