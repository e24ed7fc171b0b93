"""The exact search's solver process. Its verdicts are tested in test_search.py."""

import pytest

import cgp
from cgp.reverse.exact import predecessor
from tests.helpers.repeated_ctrl_c import interrupt_repeatedly

pytest.importorskip("pysat")


def test_ctrl_c_stops_a_search_and_the_next_one():
    interrupt_repeatedly(
        "from cgp.reverse import find_predecessor",
        "find_predecessor('pulsar', 2, seconds=1000)",
        "find_predecessor('glider').verdict == 'found'",
        times=3,
        after=1.5,  # by when the solver, rather than Python, has most of the time
    )


def test_a_solver_that_dies_is_reported(tmp_path, monkeypatch):
    (tmp_path / "dies.py").write_text("raise MemoryError")
    monkeypatch.setattr(predecessor, "_SOLVER_PROGRAM", tmp_path / "dies.py")
    with pytest.raises(cgp.CGPError, match="solver crashed: MemoryError"):
        predecessor.find_predecessor("glider")
