"""The `packed` engine: picks the compiled path that suits the rule, the grid and the activity."""

from cgp.core.pattern import Pattern
from cgp.engines.base import Delegating
from cgp.engines.compiled.counting import Counting
from cgp.engines.compiled.tiled import DENSE, SPARSE, Grain, Tiled, grains_for

# Changing grain costs about as much as a hundred generations.
_WORTH_DENSE_TILES = 256
_FEWEST_DENSE_CELLS = 4000


class Packed(Delegating):
    """Small tiles follow sparse activity closely. While most of them are awake anyway, large ones
    with deep halos are faster: that is the dense path."""

    def __init__(self, pattern: Pattern) -> None:
        super().__init__(pattern)
        self._grains = grains_for(pattern)
        self._since_change = 0
        if not self._grains:
            self.inner = Counting(pattern)
            return
        box = pattern.bbox
        filled = box and pattern.population > max(_FEWEST_DENSE_CELLS, 0.1 * box.width * box.height)
        self.inner = Tiled(pattern, self._grains[-1 if filled else 0])

    @classmethod
    def objection(cls, pattern: Pattern) -> str | None:
        if pattern.rule.totalistic or grains_for(pattern):
            return None
        return "the rule is not totalistic, and the grid is twisted, shifted or one cell wide"

    def advance(self, generations: int) -> int:
        inner = self.inner
        if (
            isinstance(inner, Tiled)
            and len(self._grains) > 1
            and self._since_change > _WORTH_DENSE_TILES
        ):
            busy = inner.awake / max(inner.tiles, 1)
            if inner.grain == DENSE and busy < 0.3:
                self._change(SPARSE)
            elif inner.grain == SPARSE and busy > 0.8 and inner.awake > 100:
                self._change(DENSE)
        done = super().advance(generations)
        self._since_change += done
        return done

    def _change(self, grain: Grain) -> None:
        self.inner = Tiled(self.snapshot(), grain)
        self._since_change = 0
