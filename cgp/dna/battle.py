"""Two species that were written apart, in one world."""

from typing import NamedTuple

import numpy as np

from cgp.dna.lattice import CellTable, latest
from cgp.dna.rules import OTHER, SPACE, Rule
from cgp.dna.transition import EMPTY
from cgp.dna.world import World
from cgp.support.errors import CGPError, whole_number


class Verdict(NamedTuple):
    """How many cells each side has, and which has more: 0, 1, or None for a draw."""

    cells: tuple[int, int]
    winner: int | None


def arena(
    first: World, second: World, gap: int = 4, runner: str = "events", max_cells: int | None = None
) -> World:
    """The two face each other along x, about `gap` places apart, the second in mirror image.

    Every type and ruleset gets "1:" or "2:" before its name, so none is shared.
    """
    world, gap = World(runner, max_cells), whole_number(gap, "The gap", 0)
    for side, species in enumerate((first, second), 1):
        _enter(world, species, side, gap)
    world.view.by_ruleset, world.view.angles = True, (-20, 15)
    return world


def verdict(world: World) -> Verdict:
    """Who is winning in an arena."""
    scores = world.scores().items()
    one, two = (sum(n for name, n in scores if name.startswith(side)) for side in ("1:", "2:"))
    return Verdict((one, two), None if one == two else int(two > one))


def _enter(world: World, species: World, side: int, gap: int) -> None:
    def own(name: str) -> str:
        return name if name in (SPACE, OTHER) else f"{side}:{name}"

    for name, colour in species.book.types.items():
        world.book.add_type(own(name), colour)
    for name, by_subject in species.book.rulesets.items():
        world.book.add_ruleset(f"{side}:{name}")
        for subject, rules in by_subject.items():
            renamed = [
                Rule(own(result), tuple(each._replace(type=own(each.type)) for each in conditions))
                for result, conditions in rules
            ]
            world.book.add(f"{side}:{name}", own(subject), renamed)
    rows = latest(species.rows(), species.declared())
    rows = rows[rows[:, 3] != EMPTY]
    if not len(rows):
        raise CGPError(f"The {'first' if side == 1 else 'second'} species has no cells.")
    places = _on_the_left(rows, gap) * (1 if side == 1 else (-1, 1, 1))
    for kind in np.unique(rows[:, 3]).tolist():
        type, ruleset = species.book.kinds[kind]
        world.put(places[rows[:, 3] == kind], own(type), f"{side}:{ruleset}")


def _on_the_left(rows: CellTable, gap: int) -> CellTable:
    """The lattice repeats every 2 along x, 6 along y and 2 along z."""
    least, most = rows[:, :3].min(axis=0), rows[:, :3].max(axis=0)
    y, z = (least + most)[1:] // 2
    shift = (most[0] + gap + 2) // 2 * 2, (y + 3) // 6 * 6, (z + 1) // 2 * 2
    return np.asarray(rows[:, :3] - shift)
