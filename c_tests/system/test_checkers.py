"""The C tests under Valgrind, sanitizers and older CPUs, and the largest board."""

import pytest
from tools import program, sh


def test_valgrind():
    valgrind = "valgrind -q --error-exitcode=1 --leak-check=full --partial-loads-ok=no"
    assert "passed, 0 failed" in sh("make", "test-c", f"RUNNER={valgrind}")


@pytest.mark.parametrize(("cpu", "level"), [("qemu64", "sse2"), ("Haswell", "avx2")])
def test_older_cpus(cpu, level):
    sh("qemu-x86_64", "-cpu", cpu, program("step"), level)
    assert "passed, 0 failed" in sh("make", "test-c", f"RUNNER=qemu-x86_64 -cpu {cpu}")


def test_more_than_2_to_the_31_cells():
    assert sh(program("huge")) == ""


def test_no_data_races():
    assert "no race was seen" in sh("make", "races")


@pytest.mark.parametrize("target", ["calls", "grids", "patterns"])
def test_the_fuzz_targets_build_and_survive_a_moment(target):
    assert f"corpus/{target}" in sh("make", "fuzz", f"FUZZ={target}", "FUZZ_SECONDS=3")
