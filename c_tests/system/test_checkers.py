"""The C tests under Valgrind and on older CPUs, and the largest board."""

import pytest
from tools import program, sh


def test_valgrind():
    valgrind = "valgrind -q --error-exitcode=1 --leak-check=full --partial-loads-ok=no"
    assert "passed, 0 failed" in sh("make", "test-c", f"RUNNER={valgrind}")


@pytest.mark.parametrize(
    ("cpu", "level"), [("qemu64", "sse2"), ("Nehalem", "sse4.2"), ("Haswell", "avx2")]
)
def test_older_cpus(cpu, level):
    sh("qemu-x86_64", "-cpu", cpu, program("step"), level)
    assert "passed, 0 failed" in sh("make", "test-c", f"RUNNER=qemu-x86_64 -cpu {cpu}")


def test_more_than_2_to_the_31_cells():
    assert sh(program("huge")) == ""
