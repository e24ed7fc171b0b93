"""The `packed` engine: picks the compiled path that suits the rule, the grid and the activity."""

from typing import Any

from cgp.core.pattern import Pattern
from cgp.engines.base import Delegating
from cgp.engines.packed.counting import Counting
from cgp.engines.packed.tiled_world import DENSE, SPARSE, Grain, Tiled, grains_for

# Changing grain costs about as much as a hundred generations.
_GENERATIONS_BETWEEN_CHANGES = 256
_FEWEST_DENSE_CELLS = 4000


class Packed(Delegating):
    """Small tiles follow sparse activity closely. While most of them are awake anyway, large ones
    with deep halos are faster: that is the dense path."""

    inner: Any

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        self._grains = grains_for(pattern)
        self._since_change, self._patience = 0, _GENERATIONS_BETWEEN_CHANGES
        if self._grains:
            self.inner = self._tiled(pattern, self._grains[-1 if self._is_crowded(pattern) else 0])
        else:
            self.inner = Counting(pattern)

    @classmethod
    def objection(cls, pattern: Pattern) -> str | None:
        if pattern.rule.count_table is not None or grains_for(pattern):
            return None
        return "the rule is not totalistic, and the grid is twisted, shifted or one cell wide"

    def _is_crowded(self, pattern: Pattern) -> bool:
        _, _, width, height = pattern.bbox or (0, 0, 0, 0)
        return pattern.population > max(_FEWEST_DENSE_CELLS, width * height // 25)

    def _tiled(self, pattern: Pattern, grain: Grain) -> Any:
        return Tiled(pattern, grain)

    def advance(self, generations: int) -> int:
        inner = self.inner
        if len(self._grains) > 1 and self._since_change >= self._patience:
            busy = inner.awake / max(inner.tiles, 1)
            if inner.grain == DENSE and busy < 0.3:
                self._change(SPARSE)
            elif inner.grain == SPARSE and busy > 0.35 and inner.awake > 100:
                self._change(DENSE)
        if len(self._grains) > 1 and self.inner.grain == DENSE:  # a soup may calm down very soon
            generations = min(generations, max(self._since_change, self._patience))
        done = super().advance(generations)
        self._since_change += done
        return done

    def _change(self, grain: Grain) -> None:
        self.inner, self._since_change = self._tiled(self.snapshot(), grain), 0
        self._patience *= 2  # in case it is going back and forth
