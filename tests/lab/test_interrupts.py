"""Ctrl-C stops any model, leaves a whole grid, and works again the next time.

Each case would run for many minutes or for ever, so it has a process of its own.
"""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

PRELUDE = """
import asyncio, os, signal, threading, time
from attrs import define, frozen
from cgp.lab import Cell, Grid, Model, model_named, sweep
from cgp.lab.scene import LabScene

@define
class Spinner(Cell):
    n: int = 0

    def update(self, lab):
        self.n += 1
        while lab.time == lab.stuck_at and lab.x == 2:
            pass

@frozen(kw_only=True)
class Spin(Model):
    cell_classes = (Spinner,)
    width: int = 4
    height: int = 4
    stuck_at: int = 3

def interrupted(job):
    for _ in range(2):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            job()
        except KeyboardInterrupt:
            continue
        raise AssertionError("it was not interrupted")

signal.signal(signal.SIGINT, signal.default_int_handler)
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends itself SIGINT")
on_each_runner = pytest.mark.parametrize("runner", ["compiled", "tasks"])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))

    def run(script):
        (tmp_path / "script.py").write_text(PRELUDE + dedent(script))
        ended = subprocess.run(
            [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=60
        )
        assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr

    return run


@on_each_runner
def test_an_endless_loop(runner, run):
    run(f"""
        with Grid(Spin(), runner={runner!r}) as grid:
            interrupted(lambda: grid.step(9))
            assert grid.time <= 3 and (grid.cells.n == grid.time).all()
            grid.set(stuck_at=-1)
            grid.step(9 - grid.time)
            assert (grid.cells.n == 9).all() and grid.runner == {runner!r}
        """)


def test_while_llvm_calls_back_into_python(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CGP_CACHE_DIR", str(tmp_path / "cache"))
    run("""
        import numba
        numba.njit(lambda: 0)()  # numba's own start-up
        from llvmlite.binding import ExecutionEngine
        find = ExecutionEngine._find_module_ptr

        def find_at_ctrl_c(engine, pointer):
            ExecutionEngine._find_module_ptr = find
            raise KeyboardInterrupt

        ExecutionEngine._find_module_ptr = find_at_ctrl_c
        try:
            Grid(Spin())
        except KeyboardInterrupt:
            assert Grid(Spin()).runner == "compiled"
        else:
            raise AssertionError("it was not interrupted")
        """)


def test_a_huge_neighbourhood(run):
    run("""
        import numpy as np
        small = Grid(model_named("conway")())
        big = model_named("conway")(width=3000, height=3000)
        grid = Grid(big, cells=np.tile(small.cells, (150, 150)))
        interrupted(lambda: grid.set(radius=50))
        assert grid.model == big and (grid.cells[:20, :20] == small.cells).all()
        """)


@on_each_runner
def test_a_sweep(runner, run):
    run(f"""
        Grid(Spin())
        interrupted(lambda: sweep(Spin(), 9, {{}}, seeds=5, runner={runner!r}, workers=2))
        """)


@pytest.mark.slow
@on_each_runner
def test_leaving_the_viewer(runner, run):
    run(f"""
        async def watch():
            scene = LabScene(grid)
            async with scene.running():
                await scene.advance(1)

        grid = Grid(Spin(stuck_at=0), runner={runner!r})
        interrupted(lambda: asyncio.run(watch()))
        assert grid.time == 0 and not grid.cells.n.any()
        """)
