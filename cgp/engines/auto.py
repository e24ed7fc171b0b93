"""The `auto` engine: picks among the others by trying and measuring, and keeps on doing so.

A small job stays on `board`, which needs no compiler. Otherwise `packed` leads; or `regions`, on a
large busy world, for as long as that is faster. `hashlife` is given trials. They are paid from a
credit, which is a small share of the time spent and of the time that the leader would still need,
so a wrong guess costs little either way.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any

from numpy.typing import NDArray

from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Point
from cgp.engines.base import Delegating
from cgp.engines.canvas import area_of
from cgp.engines.registry import engine_spec
from cgp.support.errors import LimitError, whole_number
from cgp.support.machine import cores
from cgp.support.units import bytes_of

# First guesses, until something has been measured.
_LOADING_SECONDS = 0.4  # to import numba and load the cached loops
_BOARD_SECONDS_A_CELL = 1.5e-9
_PACKED_SECONDS_A_SQUARE = 2e-8  # a generation, when all are awake
_SWITCH_SECONDS_A_SQUARE = 2e-6
_FEWEST_SQUARES_IF_REGULAR = 20_000

_SHARE_OF_SPENT, _SHARE_OF_REMAINING = 0.08, 0.03
_FIRST_LOOK_SECONDS = 0.002
_THREAD_TRIAL_SECONDS = 0.3
_FEWEST_GENERATIONS_MEASURED = 16
_FEWEST_GENERATIONS_LEFT = 512
_FASTEST_RATE_FOR_THREADS = 14_000  # generations a second; beyond it, exchanges cost too much
_VAST = 1 << 200  # keeps counts within a float


class Auto(Delegating):
    """`memory` is the limit for `hashlife`, and `workers` for `regions`: by default, the cores."""

    def __init__(
        self, pattern: Pattern, *, memory: int | str | None = None, workers: int | None = None
    ) -> None:
        super().__init__(pattern)
        self._workers = cores() if workers is None else whole_number(workers, "The workers", 1)
        self._options: dict[str, dict[str, Any]] = {
            "hashlife": {"memory": memory and bytes_of(memory)},
            "regions": {"workers": self._workers},
        }
        self._waiting: Pattern | None = pattern  # until it is known how far to go
        self._name, self._leader = "board", "packed"
        self._leader_rate = 0.0  # generations a second, when last measured
        self._one_thread_rate: float | None = None  # known once `regions` has been tried
        self._leader_seconds = self._trial_seconds = self._budget = 0.0
        self._switch_seconds = 0.0  # what a change of engine would cost
        self._spent, self._completed = 0.0, 0  # by the engine that is running
        self._lately = (0, 0.0)  # the generations and seconds since it was last reviewed

    def describe(self, name: str) -> str:
        return self._name

    def snapshot(self) -> Pattern:
        return super().snapshot() if self._waiting is None else self._waiting

    def population(self) -> int:
        return super().population() if self._waiting is None else self._waiting.population

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        if self._waiting is None:
            return super().window(box, zoom)
        return self._waiting.window(box, zoom)

    def edit(self, states: Mapping[Point, int]) -> bool:
        return self._waiting is None and super().edit(states)

    def close(self) -> None:
        if self._waiting is None:
            self.inner.close()

    def advance(self, generations: int) -> int:
        if self._waiting is not None:
            self._choose_first(self._waiting, generations)
        self.slice_seconds = min(type(self).slice_seconds, _FIRST_LOOK_SECONDS + self._spent / 2)
        began = perf_counter()
        try:
            done = super().advance(generations)
        except LimitError:
            # What has outgrown one engine may suit another, but only try that once.
            other = "hashlife" if self._name == self._leader else "packed"
            if self._budget == inf or not self._switch(other):
                raise
            self._budget = inf
            return 0
        seconds, left = perf_counter() - began, min(generations - done, _VAST)
        self._spent, self._completed = self._spent + seconds, min(self._completed + done, _VAST)
        self._lately = min(self._lately[0] + done, _VAST), self._lately[1] + seconds
        if self._name == "board":
            self._review_board(left)
        elif self._name == "hashlife":
            self._review_hashlife(left)
        elif self._name == self._leader and self._lately[0] >= _FEWEST_GENERATIONS_MEASURED:
            self._review_leader(left)
        return done

    def _choose_first(self, pattern: Pattern, generations: int) -> None:
        work = min(area_of(pattern) * (generations + 8) * pattern.rule.range, _VAST)
        quick = work * _BOARD_SECONDS_A_CELL < _patience()
        # A tree that is far smaller than its cells is regular, and slow to expand.
        squares = max(pattern.tree.expanded_leaves, 1)
        regular = squares > max(_FEWEST_SQUARES_IF_REGULAR, 8 * len(pattern.tree.leaves))
        order = ["board"] * quick + ["hashlife"] * regular + ["packed", "hashlife", "board", "set"]
        if not any(map(self._switch, order)):
            engine_spec("packed").make_engine(pattern)  # for its error
        if self._name == "hashlife":
            self._leader_rate = 1 / (_PACKED_SECONDS_A_SQUARE * squares)
            self._budget = _SWITCH_SECONDS_A_SQUARE * squares

    def _switch(self, name: str) -> bool:
        """Go on with that engine, if it can."""
        spec = engine_spec(name, **self._options.get(name, {}))
        if not spec.objection(self.start):
            with suppress(LimitError):
                now = self.snapshot()
                replacement = spec.make_engine(now)
                self.close()
                self.inner, self._name, self._waiting = replacement, name, None
                self._spent, self._completed, self._lately = 0.0, 0, (0, 0.0)
                self._switch_seconds = _SWITCH_SECONDS_A_SQUARE * now.tree.expanded_leaves
                if name in ("packed", "regions"):
                    self._leader = name
                return True
        return False

    def _review_board(self, left: int) -> None:
        (done, seconds), self._lately = self._lately, (0, 0.0)
        if self._spent + seconds * left / done > _patience():
            self._switch("packed")

    def _review_leader(self, left: int) -> None:
        (done, seconds), self._lately = self._lately, (0, 0.0)
        self._leader_seconds += seconds
        self._leader_rate = done / seconds
        remaining = left / self._leader_rate
        if (
            left < _FEWEST_GENERATIONS_LEFT
            or self._budget == inf
            or self._review_threads(remaining)
        ):
            return
        credit = _SHARE_OF_SPENT * self._leader_seconds + _SHARE_OF_REMAINING * remaining
        credit -= self._trial_seconds
        loading = 0 if _is_loaded("hashlife") else _LOADING_SECONDS / 8
        entry = 3 * self._switch_seconds + _FIRST_LOOK_SECONDS + loading
        if credit > entry + 2 * self._budget:
            self._budget = credit - entry
            self._trial_seconds += entry
            self._switch("hashlife")

    def _review_threads(self, remaining: float) -> bool:
        """Try `regions` once, and leave it when it is no faster. Returns whether it switched."""
        rate = self._leader_rate
        if remaining < 6 * self._switch_seconds + 0.2:
            return False
        if self._name == "regions":
            slower = False
            if self._spent > _THREAD_TRIAL_SECONDS and self._one_thread_rate:
                # Only once: later the world itself has changed too much to compare.
                slower = self._completed / self._spent < 0.8 * self._one_thread_rate
                self._one_thread_rate = 0
            return (slower or rate > 4 * _FASTEST_RATE_FOR_THREADS) and self._switch("packed")
        if self._one_thread_rate is None and rate < _FASTEST_RATE_FOR_THREADS and self._workers > 1:
            self._one_thread_rate = rate
            return self._switch("regions")
        return False

    def _review_hashlife(self, left: int) -> None:
        done, seconds = self._lately
        if done:
            self._lately = 0, 0.0
        # The best that can be hoped for is that the stride in hand is nearly complete.
        hoped_for = min(done + getattr(self.inner, "stride", 0) // 2, _VAST) / seconds
        if left and self._spent > self._budget and hoped_for < self._leader_rate:
            self._trial_seconds += self._spent
            if not self._switch(self._leader):
                self._budget = inf


def _is_loaded(engine: str) -> bool:
    return f"cgp.engines.{engine}.engine" in sys.modules


def _patience() -> float:
    """How long a job may take on `board` before a compiled engine would be quicker."""
    return 0.001 if _is_loaded("packed") else _LOADING_SECONDS
