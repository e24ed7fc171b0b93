"""The compiled runner: a model's translated methods, over a table of cells."""

from collections.abc import Mapping
from typing import Any

import numba
import numpy as np

from cgp.core.topology import Point as Offset
from cgp.lab.compiler.builder import BOOL, FLOAT, INT, SET
from cgp.lab.compiler.loops import loops_for
from cgp.lab.compiler.outside import Outside
from cgp.lab.compiler.statements import translate
from cgp.lab.model import NotCompilable, Rows
from cgp.lab.schema import PHASE_NUMBERS, Phase, Schema

_STORAGE = {BOOL: np.bool_, INT: np.int64, SET: np.int64, FLOAT: np.float64}
# The first fields of the `lab` record: those that the grid gives, and those that the loops keep.
_GIVEN = ("width", "height", "radius", "time", "seed_")
_KEPT = ("x", "y", "index_", "key_", "draws_", "work_")


class CompiledRunner:
    """Runs phases on the cells in place. Ctrl-C or an error may leave them half done.

    Running raises `NotCompilable` if the model cannot be compiled as it now stands, and `Inexact`
    if only Python can work out this phase.
    """

    def __init__(self, schema: Schema, offsets: list[Offset], shape: tuple[int, int]) -> None:
        height, width = shape
        self._schema, self._moves = schema, np.array(offsets)
        reach = int(self._moves.max())
        self._frozen = np.zeros((height + 2 * reach, width + 2 * reach), schema.dtype)
        self._offsets = self._moves @ [1, width + 2 * reach]
        # These take no memory until a model with partners writes to them.
        self._proposals = tuple(np.zeros(width * height, np.int64) for _ in range(4))
        self._outside: Outside | None = None

    def _lab_record(self, values: Mapping[str, Any]) -> Rows:
        """The `lab` for a run, with the translation brought up to date."""
        while self._outside is None or (numbers := self._outside.numbers(values)) is None:
            self._translation, self._outside = translate(self._schema, values)
            fields = dict.fromkeys(_GIVEN + _KEPT, INT) | self._outside.fields()
            # numba would take one model's record for another's that begins alike, and warn of it.
            fields[f"after{len(fields)}"] = BOOL
            self._lab = np.dtype([(name, _STORAGE[fields[name]]) for name in fields], align=True)
        row = (*(values[name] for name in _GIVEN), *(0 for _ in _KEPT), *numbers, False)
        return np.array([row], self._lab)

    def run(
        self, phases: list[Phase], first: int, cycles: int, cells: Rows, values: dict[str, Any]
    ) -> None:
        """Run some phases, from the `first` of a cycle on, so many times."""
        if values["time"] + cycles >= 1 << 63:
            raise NotCompilable("the time is past 64 bits")
        labs = self._lab_record(values)
        try:
            loops_for(self._translation, self._schema.interacts)(
                cells.reshape(-1),
                self._frozen.reshape(-1),
                cells.view(np.uint8),
                self._frozen.view(np.uint8),
                self._offsets,
                self._moves,
                self._proposals,
                labs,
                np.array([PHASE_NUMBERS[phase] for phase in phases]),
                first,
                cycles,
            )
        except (SyntaxError, RecursionError):
            raise NotCompilable("its methods are nested too deeply") from None
        except numba.NumbaError as error:
            lines = [line.strip() for line in str(error).splitlines()]
            reason = next(line for line in lines if line and not line.startswith("Failed in"))
            raise NotCompilable(f"numba says: {reason[:200]}") from error

    def run_phase(self, phase: Phase, cells: Rows, values: dict[str, Any]) -> None:
        """Run one phase."""
        self.run([phase], values["position_"], 1, cells, values)

    def close(self) -> None:
        """It holds nothing but memory."""
