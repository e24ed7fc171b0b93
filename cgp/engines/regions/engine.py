"""The engine itself: `packed`, with its tiles divided among a crew."""

from typing import Any

from cgp.core.pattern import Pattern
from cgp.core.soup import Soup
from cgp.core.topology import Box
from cgp.engines.packed.engine import Packed
from cgp.engines.packed.tiled_world import Grain, grains_for
from cgp.engines.regions.divided_world import Divided
from cgp.parallel.cluster import DaskExecutor
from cgp.parallel.threads import ThreadExecutor
from cgp.support.errors import CGPError, whole_number

MAX_WORKERS = 4096
MAX_HALO = 1 << 16

_HALO_CELLS_ON_THREADS, _HALO_CELLS_ON_A_CLUSTER = 112, 448


class Regions(Packed):
    """Options:

    workers: How many regions. By default, one for each core, or each thread of the cluster.
    cluster: A Dask scheduler's address, "local", or a `distributed.Client`.
    halo: How many generations pass between exchanges.
    soup: Cells to make on the workers, in place of the pattern's.
    """

    inner: Divided

    def __init__(
        self,
        pattern: Pattern,
        *,
        workers: int | None = None,
        cluster: Any = None,
        halo: int | None = None,
        soup: Soup | None = None,
    ) -> None:
        cells = _HALO_CELLS_ON_A_CLUSTER if cluster else _HALO_CELLS_ON_THREADS
        self._halo = (
            cells // pattern.rule.range if halo is None else whole_number(halo, "The halo", 1)
        )
        workers = None if workers is None else whole_number(workers, "The number of workers", 1)
        if self._halo > MAX_HALO or (workers or 0) > MAX_WORKERS:
            raise CGPError(f"The limits are {MAX_WORKERS:,} workers, and a halo of {MAX_HALO:,}.")
        self._soup = soup
        self._crew = ThreadExecutor(workers) if cluster is None else DaskExecutor(cluster, workers)
        try:
            super().__init__(pattern)
        except BaseException:
            self.close()
            raise
        if cluster:  # a change of grain would bring the whole world to the client
            self._grains = [self.inner.grain]

    @classmethod
    def objection(cls, pattern: Pattern) -> str | None:
        return None if grains_for(pattern) else "its grid has no room for a tile and its halo"

    def _is_crowded(self, pattern: Pattern) -> bool:
        return bool(self._soup) or super()._is_crowded(pattern)

    def _tiled(self, pattern: Pattern, grain: Grain) -> Divided:
        soup, self._soup = self._soup, None
        return Divided(pattern, grain, self._crew, self._halo, soup)

    def outlines(self) -> list[Box]:
        return [self.inner.plan.cells_of(rectangle) for rectangle in self.inner.rectangles]

    def close(self) -> None:
        self._crew.close()
