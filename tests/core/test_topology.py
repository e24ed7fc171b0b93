"""Grids: their notation, and their wiring."""

from hypothesis import given

import cgp
from cgp.testing import rules, topologies


@given(topologies())
def test_a_grid_reads_back(grid):
    assert cgp.Topology.parse(str(grid) or "P0,0") == grid


@given(topologies(finite=True), rules())
def test_listeners_are_the_inverse_of_neighbours(grid, rule):
    corner = grid.box[:2]
    hearing = [
        (cell, port)
        for cell in grid.cells()
        for port, source in enumerate(grid.around(cell, rule.offsets))
        if source == corner
    ]
    assert sorted(grid.listeners(corner, rule.offsets)) == sorted(hearing)
