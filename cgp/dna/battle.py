"""Two species that were written apart, in one world."""

from typing import NamedTuple

import numpy as np

from cgp.dna.lattice import KIND, XYZ, CellTable, X, latest
from cgp.dna.rules import OTHER, SPACE, Rule
from cgp.dna.transition import EMPTY
from cgp.dna.world import World
from cgp.support.errors import CGPError, whole_number


class Verdict(NamedTuple):
    """How many cells each side has, and which has more: 0, 1, or None for a draw."""

    cells: tuple[int, int]
    winner: int | None


class _Side(NamedTuple):
    name: str
    prefix: str  # of its types and rulesets
    mirror: tuple[int, int, int]  # its positions are multiplied by this


_FIRST, _SECOND = _Side("first", "1:", (1, 1, 1)), _Side("second", "2:", (-1, 1, 1))


def arena(
    first: World, second: World, gap: int = 4, runner: str = "events", max_cells: int | None = None
) -> World:
    """Return a new world in which the cells of two others face each other along x.

    They are about `gap` places apart. The second is in mirror image, so swapping them changes
    nothing. Every type and ruleset gets "1:" or "2:" before its name, so none is shared.

    Raises:
        LimitError: Together they have too many cells, types or rules.
        CGPError: One of them has no cells, or an argument is wrong.
    """
    world, gap = World(runner, max_cells), whole_number(gap, "The gap", 0)
    _enter(world, first, _FIRST, gap)
    _enter(world, second, _SECOND, gap)
    world.view.by_ruleset, world.view.angles = True, (-20, 15)
    return world


def verdict(world: World) -> Verdict:
    """Return how the two sides stand, in a world that `arena` made."""
    scores = world.scores().items()
    first, second = (
        sum(cells for name, cells in scores if name.startswith(side.prefix))
        for side in (_FIRST, _SECOND)
    )
    if first == second:
        return Verdict((first, second), None)
    return Verdict((first, second), 0 if first > second else 1)


def _enter(world: World, species: World, side: _Side, gap: int) -> None:
    """Copy a species' types, rules and cells into the arena."""

    def own(name: str) -> str:
        return name if name in (SPACE, OTHER) else side.prefix + name

    for name, colour in species.book.types.items():
        world.book.add_type(own(name), colour)
    for name, by_subject in species.book.rulesets.items():
        world.book.add_ruleset(side.prefix + name)
        for subject, rules in by_subject.items():
            renamed = [
                Rule(own(result), tuple(each._replace(type=own(each.type)) for each in conditions))
                for result, conditions in rules
            ]
            world.book.add(side.prefix + name, own(subject), renamed)
    rows = latest(species.rows(), species.declared())
    rows = rows[rows[:, KIND] != EMPTY]
    if not len(rows):
        raise CGPError(f"The {side.name} species has no cells.")
    places = _on_the_left(rows, gap) * side.mirror
    for kind in np.unique(rows[:, KIND]).tolist():
        type, ruleset = species.book.kinds[kind]
        world.put(places[rows[:, KIND] == kind], own(type), side.prefix + ruleset)


def _on_the_left(rows: CellTable, gap: int) -> CellTable:
    """Return the positions, moved to the left of the gap and centred in y and z.

    They move by whole periods of the lattice, which are 2 along x, 6 along y and 2 along z.
    """
    least, most = rows[:, XYZ].min(axis=0), rows[:, XYZ].max(axis=0)
    _, y, z = (least + most) // 2
    shift = (most[X] + gap + 2) // 2 * 2, (y + 3) // 6 * 6, (z + 1) // 2 * 2
    return np.asarray(rows[:, XYZ] - shift)
