"""examples/soup_search.py on a cluster of this machine's."""

import json
import pickle
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import liblife
from tools import ROOT, sh

EXAMPLE = [sys.executable, ROOT / "examples/soup_search.py"]
DASK = Path(sys.executable).with_name("dask")


def wait_until(condition):
    give_up = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def saved(path):
    return pickle.loads(path.read_bytes())[1] if path.exists() else liblife.search(0)


def test_the_search_survives_a_killed_worker_and_being_killed(tmp_path):
    with ExitStack() as processes:

        def start(*command):
            process = processes.enter_context(subprocess.Popen(command, cwd=tmp_path))
            processes.callback(process.kill)
            return process

        local, found = ["--host", "127.0.0.1", "--no-dashboard"], tmp_path / "scheduler.json"
        pages = ["--dashboard-address", "127.0.0.1:0"]
        start(DASK, "scheduler", *local, *pages, "--port", "0", "--scheduler-file", found)
        wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        address, file = json.loads(found.read_text())["address"], tmp_path / "haul.pickle"
        worker = [DASK, "worker", address, *local, *pages, "--no-nanny", "--nthreads", "1"]
        workers = [start(*worker), start(*worker)]

        command = [*EXAMPLE, "60500", "--task", "1000", "--address", address]
        search = start(*command)
        wait_until(lambda: saved(file).soups >= 10_000)
        workers[0].kill()
        wait_until(lambda: saved(file).soups >= 25_000)
        search.kill()
        assert search.wait() < 0 and saved(file).soups < 60_500
        output = sh(*command, cwd=tmp_path)
    whole = liblife.search(60_500)
    assert saved(file) == whole
    assert "60,500 soups" in output and whole.longest[1] in output


def test_the_search_starts_a_cluster_and_keeps_to_its_file(tmp_path):
    output = sh(*EXAMPLE, 300, cwd=tmp_path)
    assert "(block)" in output and saved(tmp_path / "haul.pickle") == liblife.search(300)
    assert "another search" in sh(*EXAMPLE, 600, "--root", "other", cwd=tmp_path, status=1)
    assert "'C7'" in sh(*EXAMPLE, 600, "--symmetry", "C7", cwd=tmp_path, status=1)
