"""Canonical forms, apgcodes and common names of periodic objects."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from cgp.analysis.common_names import NAMES
from cgp.core.leaves import States, plane_of
from cgp.core.rules.notation import LIFE
from cgp.core.rules.rule import Rule
from cgp.core.topology import Point
from cgp.formats.apgcode import spell

Turn = Callable[[States], States]

_ORIENTATIONS: list[Turn] = [
    lambda cells: cells,
    lambda cells: cells[::-1],
    lambda cells: cells[:, ::-1],
    lambda cells: cells[::-1, ::-1],
    lambda cells: cells.T,
    lambda cells: cells.T[::-1],
    lambda cells: cells.T[:, ::-1],
    lambda cells: cells.T[::-1, ::-1],
]


@cache
def _symmetries(rule: Rule) -> list[Turn]:
    """The orientations in which a pattern behaves the same: all eight, under most rules."""
    weights = np.zeros((2 * rule.range + 1,) * 2, np.uint8)
    for (dx, dy), weight in zip(rule.offsets, rule.weights, strict=True):
        weights[dy + rule.range, dx + rule.range] = weight

    def keeps_rule(turn: Turn) -> bool:
        if not np.array_equal(turn(weights) > 0, weights > 0):
            return False
        pairs = list(zip(weights.ravel().tolist(), turn(weights).ravel().tolist(), strict=True))
        return rule.totalistic or all(
            masks == {sum(new for old, new in pairs if mask & old) for mask in masks}
            for masks in (rule.birth, rule.survival)
        )

    return list(filter(keeps_rule, _ORIENTATIONS))


def canonical(phases: Iterable[States], rule: Rule) -> tuple[str, States]:
    """The shortest spelling, and then the first, of any phase in any orientation; and its cells."""

    def spelling(cells: States) -> str:
        return "_".join(spell(plane_of(cells, p)) for p in range((rule.states - 1).bit_length()))

    turned = (turn(phase) for phase in phases for turn in _symmetries(rule))
    return min(
        ((spelling(cells), cells) for cells in turned), key=lambda form: (len(form[0]), form[0])
    )


def apgcode_of(
    spelling: str, cells: States, period: int, displacement: Point, rule: Rule
) -> str | None:
    """The apgcode for a canonical form. Only two-state objects have one here."""
    if rule.states > 2:
        return None
    if any(displacement):
        return f"xq{period}_{spelling}"
    return f"xp{period}_{spelling}" if period > 1 else f"xs{np.count_nonzero(cells)}_{spelling}"


def name_of(apgcode: str | None, rule: Rule) -> str | None:
    """What Life users call it. A shape that does the same under another rule keeps its name."""
    return NAMES.get(apgcode or "") if rule.neighbourhood == LIFE.neighbourhood else None


def kind_of(period: int, displacement: Point) -> str:
    """ "spaceship", "oscillator" or "still life"."""
    return "spaceship" if any(displacement) else "oscillator" if period > 1 else "still life"
