"""The `auto` engine: picks among the others by trying and measuring, and keeps on doing so.

A small job stays on `board`, which needs no compiler. Otherwise `packed` leads, and `hashlife`
is given trials. They are paid from a credit, which is a small share of the time spent and of the
time that `packed` would still need, so a wrong guess costs little either way.
On a large busy world `regions` is tried too, and takes the place of `packed` while it is faster.
"""

import sys
from contextlib import suppress
from time import perf_counter
from typing import Any

from numpy.typing import NDArray

from cgp.core.pattern import Pattern
from cgp.core.topology import Box
from cgp.engines.base import Delegating
from cgp.engines.canvas import area_of
from cgp.engines.registry import choose
from cgp.support.errors import LimitError
from cgp.support.units import bytes_of

_LOADING_SECONDS = 0.4  # about what it takes to import numba and load the cached loops
_BOARD_SECONDS_A_CELL = 1.5e-9
_SHARE_OF_SPENT, _SHARE_OF_REMAINING = 0.08, 0.03
_FIRST_LOOK_SECONDS = 0.002
_EXCHANGE_GENERATIONS, _SHORTEST_EXCHANGE_SECONDS = 112, 0.008
_THREAD_TRIAL_SECONDS = 0.15
_FEWEST_GENERATIONS_FOR_A_TRIAL = 512
_FEWEST_SQUARES_IF_REGULAR = 20_000
_PACKED_SECONDS_A_SQUARE = 2e-8  # a generation, when all are awake


class Auto(Delegating):
    """`memory` is the limit for `hashlife`."""

    def __init__(self, pattern: Pattern, *, memory: int | str | None = None) -> None:
        super().__init__(pattern)
        self._memory = memory and bytes_of(memory)
        self._name = ""
        self._spent = 0.0  # by the engine that is running, since it started
        self._packed_seconds = self._trial_seconds = self._budget = 0.0
        self._packed_rate = 0.0  # generations a second, when last measured
        self._one_thread_rate: float | None = None  # known once `regions` has been tried
        self._stalled = 0.0  # since hashlife last completed a stride
        self._waiting: Pattern | None = pattern  # until it is known how far to go

    def describe(self, name: str) -> str:
        return self._name or "board"

    def snapshot(self) -> Pattern:
        return self._waiting or super().snapshot()

    def population(self) -> int:
        return self._waiting.population if self._waiting else super().population()

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        return self._waiting.window(box, zoom) if self._waiting else super().window(box, zoom)

    def advance(self, generations: int) -> int:
        if self._waiting:
            self._choose_first(self._waiting, generations)
        self.slice_seconds = min(type(self).slice_seconds, _FIRST_LOOK_SECONDS + self._spent / 2)
        began = perf_counter()
        try:
            done = super().advance(generations)
        except LimitError:
            # What has outgrown one engine may suit the other, but only try that once.
            other = "hashlife" if self._name in ("packed", "regions") else "packed"
            if self._budget == float("inf") or not self._switch(other):
                raise
            self._budget = float("inf")
            return 0
        seconds = perf_counter() - began
        self._spent += seconds
        left = generations - done
        if self._name == "board":
            self._review_board(seconds * min(left, done << 30) / done)
        elif self._name in ("packed", "regions"):
            self._review_packed(done, seconds, left)
        elif self._name == "hashlife":
            self._review_hashlife(done, seconds, left)
        return done

    def _choose_first(self, pattern: Pattern, generations: int) -> None:
        work = min(area_of(pattern) * (generations + 8) * pattern.rule.range, 1 << 60)
        quick = work * _BOARD_SECONDS_A_CELL < _patience()
        # A tree that is far smaller than its cells is regular, and slow to expand.
        squares = pattern.tree.expanded_leaves
        regular = squares > max(_FEWEST_SQUARES_IF_REGULAR, 8 * len(pattern.tree.leaves))
        order = ["hashlife"] * regular + ["packed", "hashlife", "board", "set"]
        if not any(self._switch(name) for name in ["board"] * quick + order):
            self.inner = choose("packed").start(pattern)  # for its error
        if self._name == "hashlife":
            self._packed_rate = 1 / (_PACKED_SECONDS_A_SQUARE * max(squares, 1))
            self._budget = 100 / self._packed_rate

    def _switch(self, name: str) -> bool:
        """Go on with that engine, if it can."""
        choice = choose(name, memory=self._memory if name == "hashlife" else None)
        if not choice.kind.objection(self.start):
            with suppress(LimitError):
                replacement = choice.start(self.snapshot())
                self.close()
                self.inner = replacement
                self._name, self._spent, self._stalled, self._waiting = name, 0.0, 0.0, None
                return True
        return False

    def close(self) -> None:
        if not self._waiting:
            self.inner.close()

    def _review_threads(self, rate: float, remaining: float) -> bool:
        """Try `regions` once, and leave it when it is no faster. Returns whether it switched."""
        if self._name == "regions":
            small = _EXCHANGE_GENERATIONS / rate < _SHORTEST_EXCHANGE_SECONDS / 4
            slower = self._spent > _THREAD_TRIAL_SECONDS and rate < (self._one_thread_rate or 0)
            return (small or slower) and self._switch("packed")
        large = _EXCHANGE_GENERATIONS / rate > _SHORTEST_EXCHANGE_SECONDS
        if self._one_thread_rate is None and large and remaining > 4 * _THREAD_TRIAL_SECONDS:
            from cgp.engines.regions.crews import cores

            self._one_thread_rate = rate
            return cores() > 1 and self._switch("regions")
        return False

    def _review_board(self, remaining: float) -> None:
        if self._spent + remaining > _patience():
            self._switch("packed")

    def _review_packed(self, done: int, seconds: float, left: int) -> None:
        self._packed_seconds += seconds
        if left < _FEWEST_GENERATIONS_FOR_A_TRIAL:
            return
        self._packed_rate = done / seconds
        remaining = min(left, 1 << 200) / self._packed_rate
        if self._review_threads(self._packed_rate, remaining):
            return
        credit = (
            _SHARE_OF_SPENT * self._packed_seconds
            + _SHARE_OF_REMAINING * remaining
            - self._trial_seconds
        )
        # Changing engine twice costs about as much as a hundred generations.
        entry = (
            100 / self._packed_rate
            + _FIRST_LOOK_SECONDS
            + _LOADING_SECONDS / 8 * (not _is_loaded("hashlife"))
        )
        if credit > max(2 * self._budget, entry):
            began, self._budget = perf_counter(), credit
            self._switch("hashlife")
            self._trial_seconds += perf_counter() - began

    def _review_hashlife(self, done: int, seconds: float, left: int) -> None:
        self._stalled += seconds
        # The best that can be hoped for is that the stride in hand is all but complete.
        hoped_for = min(done + getattr(self.inner, "stride", 0) // 2, 1 << 200) / self._stalled
        if done:
            self._stalled = 0.0
        if left and self._spent > self._budget and hoped_for < self._packed_rate:
            self._trial_seconds += self._spent
            self._one_thread_rate = None
            if not self._switch("packed"):
                self._budget = float("inf")


def _is_loaded(engine: str) -> bool:
    return f"cgp.engines.compiled.{engine}" in sys.modules


def _patience() -> float:
    """How long a job may take on `board` before a compiled engine would be quicker."""
    return 0.001 if _is_loaded("packed") else _LOADING_SECONDS
