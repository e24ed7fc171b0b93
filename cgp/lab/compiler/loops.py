"""The compiled loops that take a table of cells through the phases of a cycle.

A cell reads the others from `frozen`: a copy of the grid from the start of the phase, padded with
the torus's far sides. So each neighbour is at a fixed offset from the cell's `place` there, and
nothing has to wrap. `lab` is one record, which is moved from cell to cell.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any

import numpy as np

from cgp.compile.jit import compiled_with, helper
from cgp.lab import model
from cgp.lab.compiler import arithmetic
from cgp.lab.compiler.arithmetic import spend
from cgp.lab.compiler.statements import METHODS
from cgp.lab.partners import NO_ONE, proposer
from cgp.lab.schema import PHASE_NUMBERS
from cgp.support import hashing

_INTERACT, _UPDATE = PHASE_NUMBERS["interact"], PHASE_NUMBERS["update"]
_WORK_A_CELL = 100  # a guess at the lines that a method runs outside its loops

# To load cached code, numba imports the module that each of its functions claims to be from.
_MODULE = {"__name__": "cgp"}
_mix = helper(hashing.mix)
_draw = helper(FunctionType(model.draw.__code__, {"mix": _mix, **_MODULE}))
_NAMES_IN_A_TRANSLATION = {
    **vars(arithmetic),
    **_MODULE,
    "draw": _draw,
    "helper": helper,
    "math": math,
    "int64": np.int64,
    "uint64": np.uint64,
    "float64": np.float64,
}


@helper
def _enter(lab: Any, x: int, y: int) -> None:
    lab.x, lab.y, lab.index_, lab.draws_ = x, y, y * lab.width + x, 0


@helper
def _place(lab: Any, x: int, y: int) -> Any:
    return (y + lab.radius) * (lab.width + 2 * lab.radius) + x + lab.radius


@helper
def _copy(source: Any, target: Any) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@helper
def _freeze(rows: Any, padded: Any, lab: Any) -> None:
    """Copy the grid, as rows of bytes, into one with the torus's far sides round it."""
    length = rows.shape[1]
    margin = length // lab.width * lab.radius
    for y in range(len(padded)):
        spend(lab, length)
        row = rows[(y - lab.radius) % len(rows)]
        _copy(row[length - margin :], padded[y, :margin])
        _copy(row, padded[y, margin : margin + length])
        _copy(row, padded[y, margin + length :])


def _interaction(seeks: Any, accepts: Any, interact: Any) -> Any:
    """The phase in which cells find partners, as `partners` describes, and interact."""

    @helper
    def acceptable(cell: Any, neighbours: Any, which: int, lab: Any) -> bool:
        frozen, place, offsets = neighbours
        other = frozen[np.uint64(place + offsets[which])]
        return bool(accepts(cell, other, lab) and accepts(other, cell, lab))

    propose = helper(proposer(acceptable, _draw))

    @helper
    def meet(cells: Any, frozen: Any, offsets: Any, moves: Any, proposals: Any, lab: Any) -> None:
        width, height = lab.width, lab.height
        proposers, targets, ranks, picked = proposals
        picked[:] = 0
        made = 0
        for y in range(height):
            for x in range(width):
                spend(lab, _WORK_A_CELL * len(offsets))
                _enter(lab, x, y)
                index, place = lab.index_, _place(lab, x, y)
                if seeks(frozen[place], lab):
                    neighbours = frozen, place, offsets
                    which, rank = propose(frozen[place], neighbours, len(offsets), lab)
                    if which != NO_ONE:
                        dx, dy = moves[which, 0], moves[which, 1]
                        target = (y + dy) % height * width + (x + dx) % width
                        proposers[made], targets[made], ranks[made] = index, target, rank
                        picked[index] = max(picked[index], rank)
                        picked[target] = max(picked[target], rank)
                        made += 1
        lab.key_ = _mix(lab.key_, 1)
        for i in range(made):
            spend(lab, _WORK_A_CELL)
            if picked[proposers[i]] == ranks[i] == picked[targets[i]]:
                for own, other in ((proposers[i], targets[i]), (targets[i], proposers[i])):
                    _enter(lab, own % width, own // width)
                    interact(cells[own], frozen[_place(lab, other % width, other // width)], lab)

    return meet


@lru_cache(maxsize=64)
def loops_for(translation: str, interacts: bool) -> Callable[..., None]:
    """The function that runs cycles of a translated model. It is compiled when first called.

    The translation is all that the machine code depends on, so it is the key on disk too.
    """
    names = dict(_NAMES_IN_A_TRANSLATION)
    exec(translation, names)
    observe, seeks, accepts, interact, update = (names[name] for name in METHODS)
    meet = _interaction(seeks, accepts, interact) if interacts else helper(lambda *_: None)

    def run(
        cells: Any,
        frozen: Any,
        cell_bytes: Any,
        frozen_bytes: Any,
        offsets: Any,
        moves: Any,
        proposals: Any,
        labs: Any,
        phases: Any,
        first: int,
        cycles: int,
    ) -> None:
        lab = labs[0]
        width, height = lab.width, lab.height
        for _ in range(cycles):
            for position in range(len(phases)):
                lab.key_ = _mix(_mix(lab.seed_, lab.time), first + position)
                if phases[position] != _UPDATE:
                    _freeze(cell_bytes, frozen_bytes, lab)
                if phases[position] == _INTERACT:
                    meet(cells, frozen, offsets, moves, proposals, lab)
                    continue
                for y in range(height):
                    spend(lab, _WORK_A_CELL * width)
                    if phases[position] == _UPDATE:
                        for x in range(width):
                            _enter(lab, x, y)
                            update(cells[np.uint64(y * width + x)], lab)
                    else:
                        for x in range(width):
                            _enter(lab, x, y)
                            cell = cells[np.uint64(y * width + x)]
                            observe(cell, frozen, _place(lab, x, y), offsets, lab)
            lab.time += 1

    # Counting references to the arrays at each call would cost more than most methods do.
    return compiled_with(run, (translation, interacts), _nrt=False)
