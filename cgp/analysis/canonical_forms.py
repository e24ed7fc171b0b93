"""Canonical forms, apgcodes and common names of periodic objects."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cgp.analysis.common_names import NAMES
from cgp.core.leaves import States, plane_of
from cgp.core.rules.notation import LIFE
from cgp.core.rules.rule import Rule
from cgp.core.topology import Point
from cgp.formats.apgcode import spell


class _Orientation(NamedTuple):
    """One of the eight ways to turn and mirror a square: perhaps swap x and y, then mirror."""

    transposed: bool
    x_step: int  # -1 to swap left and right, or else 1
    y_step: int  # -1 to swap top and bottom, or else 1

    def of_offset(self, offset: Point) -> Point:
        x, y = offset[::-1] if self.transposed else offset
        return x * self.x_step, y * self.y_step

    def of_cells(self, cells: States) -> States:
        return (cells.T if self.transposed else cells)[:: self.y_step, :: self.x_step]


@cache
def _symmetries(rule: Rule) -> list[_Orientation]:
    """The orientations in which a pattern behaves the same: all eight, under most rules."""
    every = (_Orientation(*choice) for choice in product((False, True), (1, -1), (1, -1)))
    return [orientation for orientation in every if rule.is_symmetric(orientation.of_offset)]


def canonical(phases: Iterable[States], rule: Rule) -> tuple[str, States]:
    """The shortest spelling, and then the first, of any phase in any orientation; and its cells."""

    def spelling(cells: States) -> str:
        return "_".join(spell(plane_of(cells, p)) for p in range((rule.states - 1).bit_length()))

    turned = (each.of_cells(phase) for phase in phases for each in _symmetries(rule))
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
