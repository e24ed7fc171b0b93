"""A field reads as itself, even if numpy has an attribute of that name."""

import pickle

import numpy as np
import pytest
from attrs import define, frozen

from cgp.lab import Cell, Grid, Model


@define
class Firm(Cell):
    size: int = 0
    shape: float = 0.5
    T: bool = True
    staff: int = 2


@frozen(kw_only=True)
class Market(Model):
    cell_classes = (Firm,)
    width: int = 4
    height: int = 3

    def make_cell(self, x, y, random):
        return Firm(size=x)

    def measure(self, cells):
        return {"mean": np.mean(cells.size), "large": cells[cells.size > 1].size.sum()}


@pytest.fixture
def grid():
    with Grid(Market(), runner="tasks") as grid:
        yield grid


def test_in_measures(grid):
    assert grid.measures() == {"mean": 1.5, "large": 15}


def test_in_a_part_of_the_cells_and_in_one_cell(grid):
    cells = grid.cells
    assert cells.shape.sum() == 6 and cells.T.all() and cells.staff.size == 12
    assert cells[0].size.tolist() == [cell.size for cell in cells[0]] == [0, 1, 2, 3]
    assert (cells[1, 3].size, cells[1, 3].shape, cells[1, 3].staff) == (3, 0.5, 2)


def test_numpy_still_gets_its_own_attributes(grid):
    cells = grid.cells
    assert np.shape(cells) == (3, 4) and "0.5" in repr(cells) and "0.5" in repr(cells[0, 0])
    with Grid(Market(width=8), runner="tasks", cells=np.tile(cells, (1, 2))) as doubled:
        assert doubled.measures()["large"] == 30
    assert pickle.loads(pickle.dumps(cells)).size.tolist() == cells.size.tolist()


def test_it_cannot_be_written_to(grid):
    with pytest.raises(ValueError, match="read-only"):
        grid.view.size[:] = 1
