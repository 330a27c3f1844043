"""examples/play.c."""

import os
import pty
import signal
import subprocess

from tools import program, sh

GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"


def test_a_run_is_saved_and_continued(tmp_path):
    play, start, middle, end = program("play"), tmp_path / "a", tmp_path / "b", tmp_path / "c"
    start.write_text(GLIDER)
    assert sh(play, start, 20, 30, 9, middle) == "generation 9, population 5\n"
    assert sh(play, middle, 0, 0, 91, middle) == "generation 100, population 4\n"
    sh(play, start, 20, 30, 100, end)
    assert middle.read_text() == end.read_text()


def test_errors_name_the_file_and_cause(tmp_path):
    play, bad = program("play"), tmp_path / "bad.rle"
    assert "No such file" in sh(play, bad, 9, 8, 1, status=1)
    bad.write_text(GLIDER.replace("2b", "2?"))
    assert sh(play, bad, 9, 8, 1, status=1).startswith(f"{bad}:2:5: ")
    assert "whole number" in sh(play, bad, 9, 8, -1, status=1)


def test_a_save_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text(GLIDER)
    limited = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh", program("play")]
    assert "too large" in sh(*limited, "a", 9, 9, 1, "a", cwd=tmp_path, status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == [GLIDER]


def test_it_animates_on_a_terminal_and_saves_after_ctrl_c(tmp_path):
    (tmp_path / "a").write_text(GLIDER)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [program("play"), "a", "0", "0", "500", "b"], cwd=tmp_path, stdout=terminal
    ) as play:
        shown = b""
        while b"generation 2," not in shown:
            shown += os.read(screen, 4096)
        play.send_signal(signal.SIGINT)
    os.close(screen)
    os.close(terminal)
    assert play.returncode == 0 and "▀".encode() in shown
    assert "Gen=" in (tmp_path / "b").read_text()
