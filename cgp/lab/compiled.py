"""The compiled runner: the same methods, through numba, over a table of cells."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np

from cgp.core.topology import Cell as Offset
from cgp.lab import model
from cgp.lab.identity import Identity, identity_of
from cgp.lab.model import NotCompilable, Rows
from cgp.lab.partners import NO_ONE, proposer
from cgp.lab.schema import PHASE_NUMBERS, Phase, Schema
from cgp.lab.translate import translate
from cgp.support import hashing
from cgp.support.jit import compiled_with

_METHODS = {
    "observe": "cell, other, lab",
    "seeks": "cell, lab",
    "accepts": "cell, other, lab",
    "interact": "cell, other, lab",
    "update": "cell, lab",
}
_SCALARS: dict[type, Any] = {bool: np.bool_, int: np.int64, float: np.float64}
_BITS = 62


def _jit(function: Any, counted: bool = False) -> Any:
    """Counting references to the arrays at each call would cost more than most methods do."""
    return numba.njit(function, nogil=True, forceinline=True, _nrt=counted)


def _has_bit(bits: int, number: Any) -> bool:
    return bool(0 <= number < _BITS and number == int(number) and bits >> int(number) & 1)


def _within(index: int, length: int) -> int:
    if not -length <= index < length:
        raise IndexError
    return index


def _small(number: Any) -> Any:
    if not abs(number) < 9e18:
        raise OverflowError("past 64 bits")
    return number


# To load cached code, numba imports the module that each of its functions claims to be from.
_MODULE = {"__name__": "cgp"}
_mix = _jit(hashing.mix)
_draw = _jit(FunctionType(model.draw.__code__, {"mix": _mix, **_MODULE}))
_HELPERS = {
    **_MODULE,
    "_draw": _draw,
    "_has_bit": _jit(_has_bit),
    "_within": _jit(_within),
    "_small": _jit(_small),
    "_unsigned": np.uint64,
}


def _by_kind(schema: Schema, name: str, sets: set[str]) -> Any:
    """One function that calls the method of whichever class a cell is."""
    namespace: dict[str, Any] = dict(_MODULE)
    lines = [f"def {name}({_METHODS[name]}):"]
    for kind, each in enumerate(schema.classes):
        fields = {field: schema.types[field] for field in schema.own_fields[kind]}
        try:
            method, allocates = translate(getattr(each, name), fields, sets, _HELPERS)
        except NotCompilable as reason:
            raise NotCompilable(f"in {each.__name__}.{name}, {reason}") from None
        namespace[f"method{kind}"] = _jit(method, counted=allocates)
        call = f"method{kind}({_METHODS[name]})"
        test = f"cell.kind == {kind}" if kind < len(schema.classes) - 1 else "True"
        lines.append(
            f" if {test}: return bool({call})"
            if name in ("seeks", "accepts")
            else f" if {test}: {call}; return"
        )
    exec("\n".join(lines), namespace)
    return _jit(namespace[name])


@cache
def _loops(schema: Schema, sets: frozenset[str], identity: Identity) -> Callable[..., None]:
    observe, seeks, accepts, interact, update = (
        _by_kind(schema, name, set(sets)) for name in _METHODS
    )
    interacts = schema.interacts

    def acceptable(cell: Any, near: Any, which: int, lab: Any) -> bool:
        other = near[0][np.uint64(near[1] + near[2][which])]
        return bool(accepts(cell, other, lab) and accepts(other, cell, lab))

    propose = _jit(proposer(_jit(acceptable), _draw))

    def enter(lab: Any, x: int, y: int) -> None:
        lab.x, lab.y, lab.index_, lab.draws_ = x, y, y * lab.width + x, 0

    enter = _jit(enter)

    def meet(cells: Any, frozen: Any, offsets: Any, moves: Any, proposals: Any, lab: Any) -> None:
        width, height, reach = lab.width, lab.height, lab.radius
        targets, ranks, picked, proposers = proposals[0], proposals[1], proposals[2], proposals[3]
        picked[:] = 0
        made = 0
        for y in range(height):
            for x in range(width):
                enter(lab, x, y)
                index, at = lab.index_, (y + reach) * (width + 2 * reach) + x + reach
                if seeks(frozen[at], lab):
                    which, rank = propose(frozen[at], (frozen, at, offsets), len(offsets), lab)
                    if which != NO_ONE:
                        target = (y + moves[which, 1]) % height * width + (
                            x + moves[which, 0]
                        ) % width
                        proposers[made], targets[made], ranks[made] = index, target, rank
                        picked[index], picked[target] = (
                            max(picked[index], rank),
                            max(picked[target], rank),
                        )
                        made += 1
        lab.key_ = _mix(lab.key_, 1)
        for i in range(made):
            if picked[proposers[i]] == ranks[i] == picked[targets[i]]:
                for own, other in ((proposers[i], targets[i]), (targets[i], proposers[i])):
                    enter(lab, own % width, own // width)
                    at = (other // width + reach) * (width + 2 * reach) + other % width + reach
                    interact(cells[own], frozen[at], lab)

    meet = _jit(meet)

    def run(
        cells: Any,
        frozen: Any,
        words: Any,
        offsets: Any,
        moves: Any,
        proposals: Any,
        labs: Any,
        phases: Any,
        first: int,
        cycles: int,
    ) -> None:
        lab = labs[0]
        width, height, reach = lab.width, lab.height, lab.radius
        for _ in range(cycles):
            for position in range(len(phases)):
                lab.key_ = _mix(_mix(lab.seed_, lab.time), first + position)
                if phases[position] != 1:
                    _freeze(words[0], words[1], reach, width)
                if phases[position] == 0:
                    if interacts:
                        meet(cells, frozen, offsets, moves, proposals, lab)
                elif phases[position] == 1:
                    for y in range(height):
                        for x in range(width):
                            enter(lab, x, y)
                            update(cells[np.uint64(y * width + x)], lab)
                else:
                    for y in range(height):
                        for x in range(width):
                            enter(lab, x, y)
                            at = (y + reach) * (width + 2 * reach) + x + reach
                            observe(cells[np.uint64(y * width + x)], (frozen, at, offsets), lab)
            lab.time += 1

    if identity.is_complete:
        return compiled_with(run, (identity, sorted(sets)), _nrt=False, error_model="python")
    compiled: Callable[..., None] = _jit(run)
    return compiled


def _copy(source: Any, target: Any) -> None:
    for i in range(len(target)):
        target[i] = source[i]


_copy = _jit(_copy)


def _freeze(rows: Any, padded: Any, reach: int, width: int) -> None:
    """Copy the grid, as rows of bytes, into one with the torus's far sides round it."""
    length = rows.shape[1]
    margin = length // width * reach
    for y in range(len(padded)):
        row = rows[(y - reach) % len(rows)]
        _copy(row[length - margin :], padded[y, :margin])
        _copy(row, padded[y, margin : margin + length])
        _copy(row, padded[y, margin + length :])


_freeze = _jit(_freeze)


class CompiledRunner:
    """Raises `NotCompilable` from `run` if the model does not compile."""

    name = "compiled"

    def __init__(self, schema: Schema, offsets: list[Offset], shape: tuple[int, int]) -> None:
        height, width = shape
        self._schema, self._moves = schema, np.array(offsets)
        self._identity = identity_of(schema, _METHODS)
        reach = int(self._moves.max())
        self._frozen = np.zeros((height + 2 * reach, width + 2 * reach), schema.dtype)
        self._offsets = self._moves @ [1, width + 2 * reach]
        self._proposals = np.zeros((4, width * height * schema.interacts), np.int64)

    def run(
        self, phases: list[Phase], first: int, cycles: int, cells: Rows, values: dict[str, Any]
    ) -> None:
        """Run some phases, from the `first` of a cycle on, so many times, in place."""
        sets = {
            name
            for name, value in values.items()
            if isinstance(value, frozenset) and value <= set(range(_BITS))
        }
        numbers = {
            name: value
            for name, value in values.items()
            if type(value) in _SCALARS and abs(value) < 2**63
        }
        numbers |= {f"{name}_": sum(1 << int(bit) for bit in values[name]) for name in sorted(sets)}
        numbers |= dict.fromkeys(("x", "y", "index_", "draws_"), 0)
        kind = np.dtype(
            [(name, _SCALARS[type(value)]) for name, value in numbers.items()], align=True
        )
        arguments = (
            cells.reshape(-1),
            self._frozen.reshape(-1),
            (cells.view(np.uint8), self._frozen.view(np.uint8)),
            self._offsets,
            self._moves,
            self._proposals,
            np.array([tuple(numbers.values())], kind),
            np.array([PHASE_NUMBERS[phase] for phase in phases]),
            first,
            cycles,
        )
        try:
            _loops(self._schema, frozenset(sets), self._identity)(*arguments)
        except numba.NumbaError as error:
            lines = [line.strip() for line in str(error).splitlines()]
            reason = next(line for line in lines if line and not line.startswith("Failed in"))
            raise NotCompilable(f"numba says: {reason[:200]}") from None

    def run_phase(self, phase: Phase, cells: Rows, values: dict[str, Any]) -> None:
        """As for `TaskRunner`, except that a failure may leave the cells half done."""
        self.run([phase], values["position_"], 1, cells, values)

    def close(self) -> None:
        """It holds nothing but memory."""
