"""A newcomer's mistakes get a CGPError that names the cause."""

import json
import os
import subprocess
import sys

import pytest
from attrs import define, frozen

import cgp
from cgp import lab

GLIDER, FOREST = cgp.load("glider"), lab.model_named("forest")
LARGEST = cgp.CGP(lambda state, inputs, context: state)
ROWS = [{"step": 0, "trees": 1}]
GAIN = 1.0


@define
class Counter(lab.Cell):
    total: float = 0.0

    def update(self, lab):
        self.total += sum(GAIN for _ in range(1))


@frozen
class Counters(lab.Model):
    cell_classes = (Counter,)
    total: float = 0.0

    def measure(self, cells):
        return {"total": cells.total.mean()}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: cgp.Pattern([(0, 0)]), "from_cells"),
        (lambda: cgp.Pattern.from_cells(None), "list of"),
        (lambda: GLIDER.with_topology((10, 10)), "T64,64"),
        (lambda: cgp.parse_rule(None), "is text"),
        (lambda: cgp.compose(GLIDER), "takes a CGP"),
        (lambda: cgp.CGP(5), "function"),
        (lambda: cgp.run(GLIDER, 1, checkpoint=True), "named by text"),
        (lambda: cgp.render(GLIDER, "a.gif", fps="a"), "fps"),
        (lambda: cgp.open_network(LARGEST.transition, {}), "cgp.CGP"),
        (lambda: cgp.open_network({}, LARGEST), "wiring"),
        (lambda: cgp.open_network(LARGEST, {}, [1]), "states"),
        (lambda: lab.sweep(FOREST, 5, {}), "not the class Forest"),
        (lambda: lab.sweep(FOREST(), {}, 5), "number of steps"),
        (lambda: lab.sweep(FOREST(), 5, {"growth": 0.1}), "a list"),
        (lambda: lab.sweep(Counters(), 1, {"total": [1]}, runner="tasks"), "rename that measure"),
        (lambda: lab.record(FOREST(), 5), "takes a Grid"),
        (lambda: lab.chart(ROWS, against="stp"), "Did you mean 'step'"),
        (lambda: lab.chart(ROWS, "a.jpg"), "svg"),
        (lambda: lab.write_csv("a.csv", ROWS), "A table"),
        (lambda: lab.Grid.load(FOREST, "a.json"), "a path and then"),
        (lambda: type("Wet", (FOREST,), {"growth": 0.9}), "needs its type"),
        (
            lambda: lab.Grid(type("Wet", (FOREST,), {"__annotations__": {"growth": float}})()),
            "attrs.frozen",
        ),
    ],
)
def test_a_mistake(mistake, cause):
    with pytest.raises(cgp.CGPError, match=cause):
        mistake()


def test_a_new_grid_reads_a_changed_global(monkeypatch):
    for gain in (1.0, 2.0):
        monkeypatch.setitem(globals(), "GAIN", gain)
        grid = lab.Grid(Counters(), runner="compiled")
        grid.step()
        assert grid.measures() == {"total": gain}


@pytest.mark.slow
def test_an_edited_model_is_not_served_from_the_cache(tmp_path):
    source = (
        "from attrs import define, frozen\nfrom cgp.lab import Cell, Model\nSTEP = {}\n"
        "@define\nclass C(Cell):\n v: int = 0\n def update(self, lab): self.v += STEP * {}\n"
        "@frozen\nclass M(Model):\n cell_classes = (C,)\n"
        " def measure(self, cells): return dict(v=cells.v[0, 0])\n"
    )
    line = [sys.executable, "-B", "-m", "cgp", "lab", "m.py:M", "-g", "1", "--json"]
    environment = os.environ | {"CGP_CACHE_DIR": str(tmp_path / "cache")}
    # A module's number is read as the model runs, so a new STEP needs no new code.
    for step, factor, compiles in [(1, 2, True), (1, 2, False), (3, 2, False), (3, 5, True)]:
        (tmp_path / "m.py").write_text(source.format(step, factor))
        done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert json.loads(done.stdout)["v"] == step * factor
        assert ("Compiling" in done.stderr) == compiles
