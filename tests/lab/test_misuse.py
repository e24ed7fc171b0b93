"""In CALab, nothing is ignored in silence, and each error names its cause."""

import copy
import csv
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from attrs import define, frozen

from cgp import CGPError
from cgp.lab import Cell, Grid, Model, ModelError, chart, model_named, record, sweep, write_csv
from cgp.lab.scene import LabScene
from tests.helpers.viewer import in_asyncio, watching
from tests.lab.test_models import grid_of, model_of

Conway = model_named("conway")
on_each_runner = pytest.mark.parametrize("runner", ["auto", "tasks"])


@on_each_runner
def test_advancing_by_nothing_or_less(runner):
    with grid_of("conway", runner=runner) as grid:
        before = grid.cells.tolist()
        assert grid.advance(0) == 0
        for count in (-5, 1.5, "2"):
            with pytest.raises(CGPError, match="number of cycles"):
                grid.advance(count)
        assert (grid.time, grid.cells.tolist()) == (0, before)


def test_settings_are_honoured_or_refused():
    with pytest.raises(CGPError, match=r"chaoss.*chaos"):
        Grid(Conway(), chaoss=5)
    with pytest.raises(CGPError, match="chaos"):
        Grid(Conway(), chaos=5)
    with pytest.raises(CGPError, match="cannot honour chaos"):
        Grid(Conway(), runner="compiled", chaos=0.1)
    with Grid(Conway(width=4, height=4), chaos=0.1) as grid:
        assert grid.runner == "tasks"


@define
class Saver(Cell):
    wealth: int = 0

    def interact(self, partner, lab):
        pass


class Returns:
    def update(self, lab):
        return self.wealth + 1

    def observe(self, neighbours, lab):
        return False

    def interact(self, partner, lab):
        return partner.wealth

    def click(self):
        return True


class Writes:
    def update(self, lab):
        self.welth = 1

    def observe(self, neighbours, lab):
        neighbours[0].wealth = 1

    def interact(self, partner, lab):
        partner.wealth += 1

    def seeks(self, lab):
        self.wealth += 1
        return True

    def accepts(self, other, lab):
        self.wealth += 1
        return True


@on_each_runner
@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Returns.update, "`update` returned 1, which nothing would use"),
        (Returns.observe, "`observe` returned False"),
        (Returns.interact, "`interact` returned 0"),
        (Returns.click, "`click` returned True"),
        (Writes.update, "no field 'welth'. Did you mean 'wealth'"),
        (Writes.observe, "a method changes only its own cell"),
        (Writes.interact, "a method changes only its own cell"),
        (Writes.seeks, "`seeks` changed the cell"),
        (Writes.accepts, "`accepts` changed the cell"),
    ],
)
def test_a_result_or_a_write_that_would_be_lost(method, message, runner):
    model = model_of(type("Mistaken", (Saver,), {method.__name__: method}))
    with pytest.raises(ModelError, match=message), Grid(model, runner=runner) as grid:
        grid.step()
        grid.click(0, 0)


@pytest.mark.parametrize("name", ["cells", "view"])
def test_the_cells_cannot_be_written_to(name):
    cells = getattr(grid_of("conway"), name)
    with pytest.raises(ValueError, match="read-only"):
        cells.alive[:] = False
    with pytest.raises(ValueError, match="read-only"):
        cells.alive = False
    with pytest.raises(ValueError, match="read-only"):
        cells[0, 0].alive = False


def test_given_cells_are_checked_and_copied():
    grid = grid_of("conway")
    twin = Grid(grid.model, cells=grid.view)
    twin.step()
    assert grid.cells.tolist() == grid_of("conway").cells.tolist() != twin.cells.tolist()
    with pytest.raises(CGPError, match="not 30x20"):
        Grid(Conway(width=30), cells=grid.cells)


def test_a_shared_value_cannot_take_a_name_of_the_labs():
    class Clock(Conway):
        def share(self, cells):
            return {"time": 5}

    with pytest.raises(ModelError, match="cannot be called 'time'"):
        Grid(Clock())


@pytest.mark.parametrize(
    ("vary", "seeds", "message"),
    [
        ({"density": []}, 1, "density are an empty list"),
        ({"density": [0.1]}, [], "seeds are an empty list"),
        ({"density": "01"}, 1, "are a list, not '01'"),
        ({"t01": [{1.5}]}, 1, "whole number"),
    ],
)
def test_a_sweep_of_nothing_or_of_nonsense(vary, seeds, message):
    with pytest.raises(CGPError, match=message):
        sweep("conway", 1, vary, seeds)


def test_numpy_integers_as_seeds(tmp_path):
    grid = grid_of("forest", np.int64(3))
    assert grid.cells.tolist() == grid_of("forest", 3).cells.tolist()
    grid.populate(np.uint8(4))
    grid.save(tmp_path / "grid.json")
    assert grid.cells.tolist() == grid_of("forest", 4).cells.tolist()
    assert repr(sweep("conway", 1, {}, np.arange(2))) == repr(sweep("conway", 1, {}, 2))


@on_each_runner
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))]
)
def test_a_copy_goes_on_by_itself(duplicate, runner):
    with grid_of("schelling", 2, runner, width=8, height=8) as grid:
        grid.subscribe(lambda phase, grid: None)
        grid.step(2)
        before = grid.cells.tolist()
        with duplicate(grid) as twin:
            twin.step(3)
            assert grid.cells.tolist() == before
        grid.step(3)
        assert (twin.time, twin.cells.tolist()) == (5, grid.cells.tolist())


def test_epsteins_shares(command):
    errors = command("lab epstein --set citizens=0.98 --steps 1", status=1)
    assert "citizens (0.98) and cops (0.04) together pass 1" in errors
    full = grid_of("epstein", width=15, height=17, citizens=0.5, cops=0.5)
    assert full.cells.role.all()


@define
class Tick(Cell):
    n: int = 0

    def update(self, lab):
        self.n += 1


@frozen(kw_only=True)
class Sparse(Model):
    cell_classes = (Tick,)
    start: int = 0
    label: str = ""
    steps: tuple[int, ...] = (2, 4)

    def make_cell(self, x, y, random):
        return Tick(self.start)

    def measure(self, cells):
        n = cells.n.max()
        return {"n": n, "late": n if n > 2 else None} | ({"some": n} if n in self.steps else {})


def test_late_and_sparse_measures_in_charts_and_tables(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    from matplotlib.axes import Axes

    drawn = []
    monkeypatch.setattr(Axes, "plot", lambda _, xs, ys, *style, label: drawn.append((xs, ys)))
    rows = record(Grid(Sparse()), 4)
    chart(rows)
    assert [xs for xs, _ in drawn] == [[0, 1, 2, 3, 4], [2, 4], [3, 4]]
    write_csv(rows, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().split() == [
        *("step,n,some,late", "0,0,,", "1,1,,", "2,2,2,", "3,3,,3", "4,4,4,4")
    ]
    drawn.clear()
    chart(sweep(Sparse(), 1, {"start": [0, 1, 2]}))
    assert drawn == [([0, 1, 2], [1, 2, 3]), ([1], [2]), ([2], [3])]


@in_asyncio
async def test_late_and_sparse_measures_in_the_viewer():
    async with watching(LabScene(Grid(Sparse()))) as user:
        for _ in range(3):
            await user.press("n")
        panel = await user.panel()
        assert "late 3" in panel and "some 2 at 2" in panel
        await user.answer("t", "1")
        panel = await user.panel()
        assert "late" not in panel and "some" not in panel


def test_a_name_that_promises_another_kind_of_file(tmp_path):
    with Grid(Sparse(width=3, height=3), runner="tasks") as grid:
        with pytest.raises(CGPError, match=r"saved grid, which is not what \.gif"):
            grid.save(tmp_path / "a.gif")
        with pytest.raises(CGPError, match=r"table of measures, which is not what \.json"):
            write_csv(record(grid, 0), tmp_path / "a.json")
    assert not list(tmp_path.iterdir())


def test_a_tuple_parameter_is_saved_as_one(tmp_path):
    Grid(Sparse()).save(tmp_path / "a.json")
    assert Grid.load(tmp_path / "a.json", Sparse).model == Sparse()


def test_escape_codes_in_a_sweep(command, tmp_path):
    line = f"lab {__file__}:Sparse --steps 1 --sweep label=a\x1b[2J,b"
    assert "a [2J,0,1,1" in command(line)
    pytest.importorskip("matplotlib")
    command(f"{line} --csv a.csv --chart a.svg")
    ElementTree.parse(tmp_path / "a.svg")
    assert next(csv.DictReader((tmp_path / "a.csv").read_text().split()))["label"] == "a\x1b[2J"
