"""However the viewer ends, the terminal is left as it was."""

import signal

from tests.helpers.terminal import Terminal

BROKEN_ENGINE = """
import cgp

class Broken(cgp.Engine):
    def advance(self, generations):
        raise RuntimeError("the engine broke")

    def snapshot(self):
        return self.start
"""


def test_shrinking_to_ten_by_three_and_then_ctrl_c():
    with Terminal("blinker") as terminal:
        terminal.wait_for("generation 3 ")
        terminal.resize(10, 3)
        terminal.wait_for("generati…")
        terminal.resize(80, 24)
        terminal.wait_for("3 alive")
        terminal.type("\x03")
        assert terminal.finish() == 0


def test_sigterm_during_a_long_step():
    with Terminal("soup:60x60", "--engine", "cells") as terminal:
        terminal.wait_for("generation 1 ")
        terminal.type("}")
        terminal.wait_for("doubling")
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.finish() == 128 + signal.SIGTERM


def test_an_engine_that_crashes(tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN_ENGINE)
    with Terminal("glider", "--engine", f"{tmp_path}/broken.py:Broken") as terminal:
        assert terminal.finish() == 1
        assert b"the engine broke" in terminal.output.rsplit(b"\x1b[?1049l", 1)[1]


def test_a_limit_is_shown_and_the_viewer_goes_on():
    with Terminal("r-pentomino", "--max-tasks", "40") as terminal:
        terminal.wait_for("the limit is 40")
        terminal.type("q")
        assert terminal.finish() == 0
