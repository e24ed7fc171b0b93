"""Rounds of annealing on the processor: a word is a 256-bit vector, and threads share the words."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from cgp.compile.jit import compiled_with, helper
from cgp.compile.unrolling import unrolled
from cgp.reverse.annealing.cone import Design, Machine, kernels, words_in
from cgp.reverse.annealing.operations import table_of
from cgp.reverse.annealing.tiling import Tiling


@cache
def _compiled(design: Design, lanes: int) -> tuple[Machine, Any, Any, Any]:
    emit = partial(unrolled, lanes=lanes, intrinsic=intrinsic)
    machine = Machine(lanes, 1, helper, emit, helper(lambda: None))
    anneal, collect = kernels(design, machine)

    def anneal_some(
        memory: Any, shared: Any, tiling: Tiling, groups: Any, seed: int, moves: int, heat: float
    ) -> None:
        for group in groups:
            anneal(memory, shared, tiling, (0, 0), group, seed, moves, heat)

    def collect_all(shared: Any, tiling: Tiling, seed: int) -> None:
        for tile in range(tiling.tiles):
            collect(shared, tiling, (0, 0), tile, seed)

    entries = (compiled_with(each, (design, lanes)) for each in (anneal_some, collect_all))
    return machine, table_of(lanes), next(entries), next(entries)


class Processor:
    """See `Device`."""

    word, words_wanted, middles, rounds_a_look = 256, 2, (4, 40), 12

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None:
        word = self.word
        machine, table, self._anneal, self._collect = _compiled(design, word)
        self._board, self._tiling = board.copy(), tiling
        starts, changes = (
            np.zeros((lanes // 32, tiling.middle), np.uint32),
            np.zeros(lanes, np.int32),
        )
        self._shared = self._board.ravel(), tiling.corners(lanes), starts, changes
        self._shares = np.array_split(np.arange(lanes // word), min(workers, lanes // word))
        self._memories = [
            (*(_aligned(n * word // 32) for n in (words_in(tiling), machine.sums)), table)
            for _ in self._shares
        ]
        self._pool = ThreadPoolExecutor(workers, "cgp-reverse")

    def round(self, seed: int, moves: int, heat: float) -> None:
        mine, *others = (
            partial(self._anneal, memory, self._shared, self._tiling, groups, seed, moves, heat)
            for memory, groups in zip(self._memories, self._shares, strict=True)
        )
        futures = [self._pool.submit(job) for job in others]
        try:
            mine()
        finally:
            for future in futures:
                future.result()
        self._collect(self._shared, self._tiling, seed)

    def board(self) -> NDArray[np.uint8]:
        return self._board

    def close(self) -> None:
        self._pool.shutdown()


def _aligned(size: int) -> NDArray[np.uint32]:
    """So that no word lies across two cache lines, and no two threads share one."""
    spare = np.zeros(size + 32, np.uint32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size]
