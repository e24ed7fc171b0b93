"""How much a search may do, and the best that it has found."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from cgp.reverse.problem import Bitmap, Problem


class Report(NamedTuple):
    """How a search stands, as `find_start` tells its `watch`.

    Attributes:
        end: What the best start so far becomes, by y and x.
        error: How far that is from the target.
        done: The share of the search that is over, from 0 to 1.
        seconds: How long it has run, compiling aside.
        candidates: How many starts it has tried.
    """

    end: Bitmap
    error: float
    done: float
    seconds: float
    candidates: int


class Budget:
    """Counts a search's work, and keeps its best start.

    It is spent when the seconds or the candidates run out, or the error is low enough.

    Attributes:
        seconds, candidates: The limits. None means that there is no such limit.
        tried: How many candidates have been tried. The search adds to this.
        best: The start with the lowest error so far.
        error: That start's error.
    """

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
        self.restart_clock()
        self.offer(start)

    def restart_clock(self) -> None:
        """Start the clock again, as after compiling."""
        self._began = perf_counter()

    @property
    def elapsed(self) -> float:
        """The seconds since the clock was started."""
        return perf_counter() - self._began

    @property
    def share_spent(self) -> float:
        """How much is spent, from 0 to 1, by whichever limit is nearest."""
        if self.error <= self._target_error:
            return 1.0
        of_time = self.elapsed / self.seconds if self.seconds else 0.0
        of_candidates = self.tried / self.candidates if self.candidates else 0.0
        return min(max(of_time, of_candidates), 1)

    def offer(self, start: Bitmap) -> None:
        """Keep a copy of a start if it is the best so far, and report to whoever is watching."""
        end = self.problem.end_of(start)
        error = self.problem.error(end)
        if error < self.error:
            self.best, self._end, self.error = start.copy(), end, error
        if self._watch and self.tried:
            self._watch(Report(self._end, self.error, self.share_spent, self.elapsed, self.tried))
