"""What an engine is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve
from numpy.typing import NDArray

from cgp.core.pattern import Pattern
from cgp.core.topology import Box, Cell
from cgp.support.errors import EngineError, LimitError, check_type, whole_number
from cgp.support.pacing import SLICE_SECONDS

if TYPE_CHECKING:
    from cgp.network.monitor import Statistics


class Engine(ABC):
    """A way to compute generations, in plain blocking code.

    It is made from a pattern and its keyword-only options, and is called by one thread at a
    time. Only `advance` and `snapshot` have to be written.
    """

    slice_seconds = SLICE_SECONDS

    def __init__(self, pattern: Pattern) -> None:
        self.start = pattern

    @classmethod
    def objection(cls, pattern: Pattern) -> str | None:
        """Why it cannot run this pattern's rule or grid, if it cannot."""
        return None

    @abstractmethod
    def advance(self, generations: int) -> int:
        """Work for about `slice_seconds`, and return how many of the generations were
        completed. That may be none, if the work is kept for the next call."""

    @abstractmethod
    def snapshot(self) -> Pattern:
        """The cells now. The caller keeps count of the generation."""

    def step(self, generations: int) -> None:
        """Advance by exactly so many generations, however long it takes."""
        left = whole_number(generations, "The number of generations", 0)
        while left:
            left -= advanced(self, left)

    def population(self) -> int:
        """How many cells are not dead."""
        return self.snapshot().population

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        """As `Pattern.window`."""
        return self.snapshot().window(box, zoom)

    def edit(self, states: Mapping[Cell, int]) -> bool:
        """Set some cells and return True; or return False, to be replaced by a new engine."""
        return False

    def describe(self, name: str) -> str:
        """The engine that is doing the work, given the name by which this one was chosen."""
        return name

    def outlines(self) -> list[Box]:
        """The cells of each part that it has divided the world into, for a viewer to show."""
        return []

    def statistics(self) -> "Statistics | None":
        """What its tasks have done, if it has any."""
        return None

    def close(self) -> None:  # noqa: B027 (most engines hold nothing but memory)
        """Let go of any threads or connections."""


class Delegating(Engine):
    """An engine that has another do the work, and may replace it."""

    inner: Engine

    def advance(self, generations: int) -> int:
        self.inner.slice_seconds = self.slice_seconds
        return self.inner.advance(generations)

    def snapshot(self) -> Pattern:
        return self.inner.snapshot()

    def population(self) -> int:
        return self.inner.population()

    def window(self, box: Box, zoom: int) -> NDArray[Any]:
        return self.inner.window(box, zoom)

    def edit(self, states: Mapping[Cell, int]) -> bool:
        return self.inner.edit(states)

    def outlines(self) -> list[Box]:
        return self.inner.outlines()


def advanced(engine: Engine, generations: int) -> int:
    """`engine.advance`, for any engine: a wrong count would put cells at the wrong generation."""
    done: Any = engine.advance(generations)
    if not (hasattr(done, "__index__") and 0 <= done <= generations):
        raise EngineError(
            f"{type(engine).__name__}.advance({generations}) returned {done!r}. It must return how"
            " many generations it completed, and complete no more than it is asked for."
        )
    return int(done)


def snapshot_at(engine: Engine, generation: int) -> Pattern:
    """`engine.snapshot`, for any engine, with the generation that the caller has counted."""
    pattern = engine.snapshot()
    check_type(pattern, Pattern, "An engine's `snapshot` returns a Pattern")
    return evolve(pattern, generation=generation)


def check_runnable(pattern: Pattern) -> None:
    """Refuse what no engine could run."""
    if pattern.rule.births_from_nothing and not pattern.topology.finite:
        raise EngineError(
            f"Under {pattern.rule} a cell with no live neighbour is born, so an infinite grid"
            f" would fill up in one generation. Bound it: '{pattern.rule}:T256,256' is a torus,"
            f" and '{pattern.rule}:P256,256' has a dead border."
        )
    if (
        pattern.rule.births_from_nothing
        and pattern.topology.width * pattern.topology.height > 1 << 30
    ):
        raise LimitError("Birth on 0 fills the whole grid, which can then have at most 2^30 cells.")
