"""How much a search may do, and the best that it has found."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from cgp.reverse.problem import Bitmap, Problem


class Report(NamedTuple):
    """How a search stands. `end` is what the best start so far becomes, indexed [y, x]."""

    end: Bitmap
    error: float
    done: float  # from 0 to 1
    seconds: float
    candidates: int


class Budget:
    """Spent when the seconds or the candidates run out, or the error is low enough."""

    def __init__(
        self,
        problem: Problem,
        start: Bitmap,
        seconds: float | None = None,
        candidates: int | None = None,
        target_error: float = 0,
        watch: Callable[[Report], object] | None = None,
    ) -> None:
        self.problem, self.seconds, self.candidates = problem, seconds, candidates
        self.tried, self.error = 0, float("inf")
        self._target_error, self._watch = target_error, watch
        self.begin()
        self.offer(start)

    def begin(self) -> None:
        """Start the clock again, as after compiling."""
        self._began = perf_counter()

    @property
    def elapsed(self) -> float:
        """Seconds."""
        return perf_counter() - self._began

    @property
    def done(self) -> float:
        """The share that is spent."""
        shares = [float(self.error <= self._target_error)]
        shares += [self.elapsed / self.seconds] if self.seconds else []
        shares += [self.tried / self.candidates] if self.candidates else []
        return min(max(shares), 1)

    def offer(self, start: Bitmap) -> None:
        """Keep a start if it is the best so far."""
        end = self.problem.end_of(start)
        error = self.problem.error(end)
        if error < self.error:
            self.best, self._end, self.error = start.copy(), end, error
        if self._watch and self.tried:
            self._watch(Report(self._end, self.error, self.done, self.elapsed, self.tried))
