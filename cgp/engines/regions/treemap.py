"""Cuts a world into rectangles of about equal work."""

from typing import NamedTuple

import numpy as np

from cgp.compile.hash_table import Array

Span = tuple[int, int]  # the first tile, and the one after the last
Rectangle = tuple[Span, Span]


class Sample(NamedTuple):
    """Where the work is: tiles, as (column, row), and how much each stands for."""

    places: Array
    weights: Array

    def within(self, rectangle: Rectangle) -> "Sample":
        """The part in a rectangle."""
        (left, right), (top, bottom) = rectangle
        inside = ((self.places >= (left, top)) & (self.places < (right, bottom))).all(axis=1)
        return Sample(self.places[inside], self.weights[inside])


def cut(whole: Rectangle, work: Sample, parts: int) -> list[Rectangle]:
    """Halve the work across its longer extent, and each half likewise. A rectangle of one tile
    cannot be cut, so there may be fewer than `parts`."""
    work = work.within(whole)
    divisible = [axis for axis in (1, 0) if whole[axis][1] - whole[axis][0] > 1]
    if parts == 1 or not divisible:
        return [whole]
    axis = max(divisible, key=lambda axis: np.ptp(work.places[:, axis]) if len(work.places) else 0)
    low, high = whole[axis]
    line = (low + high) // 2
    if len(work.places):
        lines, which = np.unique(work.places[:, axis], return_inverse=True)
        through = np.cumsum(np.bincount(which, work.weights))
        line = int(lines[np.abs(through - through[-1] * (parts // 2) / parts).argmin()]) + 1
    line = max(low + 1, min(line, high - 1))
    first, second = (
        (span, whole[1]) if axis == 0 else (whole[0], span) for span in ((low, line), (line, high))
    )
    return cut(first, work, parts // 2) + cut(second, work, parts - parts // 2)


def imbalance(rectangles: list[Rectangle], work: Sample) -> float:
    """The busiest rectangle's work over the mean."""
    loads = [work.within(rectangle).weights.sum() for rectangle in rectangles]
    return float(max(loads) / np.mean(loads)) if any(loads) else 1.0
