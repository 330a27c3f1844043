"""liblife.search, its hauls, and Grid.soup."""

import os
import pickle
import signal
import subprocess
import sys

import liblife
import pytest


def test_a_hundred_thousand_soups():
    """The figures are those of settling each soup on a grid of its own."""
    steps = []
    haul = liblife.search(100_000, progress=steps.append)
    assert sum(steps) == haul.soups == 100_000
    assert haul.census.most_common(4) == [
        ("xs4_33", 674_581),
        ("xp2_7", 626_048),
        ("xs6_696", 355_454),
        ("xq4_153", 191_864),
    ]
    assert (len(haul.census), haul.census["xs5_253"], haul.census["xq4_6frc"]) == (85, 97_393, 288)
    assert (haul.longest, haul.samples["growing"]) == ((13_970, "k_test93964"), ["k_test95146"])
    assert len(haul.samples["xp15_4r4z4r4"]) == 5
    for seed in haul.samples["xp15_4r4z4r4"]:
        soup = liblife.Grid.soup(seed)
        assert soup.settle().period % 15 == 0 and soup.census()["xp15_4r4z4r4"] == 1


def test_hauls_add_up_and_pickle():
    parts = [liblife.search(60, "é", first, "D4_+1", "HighLife") for first in (60, 0, 120)]
    whole = liblife.search(180, "é", symmetry="D4_+1", rule="23/36", threads=1)
    assert sum(pickle.loads(pickle.dumps(parts))) == whole
    assert b"_search" not in pickle.dumps(whole)
    assert max(map(len, whole.samples.values())) == 10
    with pytest.raises(ValueError, match="one rule and symmetry"):
        whole + liblife.search(1)
    with pytest.raises(TypeError):
        whole + 1


@pytest.mark.parametrize("rule", ["Life", "B34/S34"])
def test_ctrl_c_hands_back_the_soups_that_are_done(rule):
    def press_ctrl_c(_):
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as stopped:
        liblife.search(10**15, first=3, rule=rule, progress=press_ctrl_c)
    done = stopped.value.haul
    rest = liblife.search(5, first=3 + done.soups, rule=rule)
    assert done + rest == liblife.search(done.soups + 5, first=3, rule=rule)


def test_memory_does_not_grow_with_the_count():
    script = """if True:
        import liblife, re, sys
        liblife.search(int(sys.argv[1]), rule="B3/S2", threads=1)
        print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""
    few, many = (
        int(subprocess.check_output([sys.executable, "-c", script, str(count)]))
        for count in (300_000, 1_200_000)
    )
    assert many < few + 6000


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"symmetry": "D8"}, "unknown symmetry 'D8'.* D8_1 D8_4"),
        ({"symmetry": "D2_+1", "rule": "B2/S34H"}, "B2/S34H lacks the symmetry D2_[+]1"),
        ({"rule": "B3/S29"}, "B3/S29"),
        ({"first": -1}, "first must be"),
        ({"first": 2**64 - 1}, "2.64"),
        ({"threads": -1}, "negative"),
    ],
)
def test_bad_arguments(arguments, says):
    with pytest.raises(ValueError, match=says):
        liblife.search(5, **arguments)
