"""Rounds of annealing on a GPU: a word is 32 bits, and a block of threads shares each cone."""

from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cgp.compile.unrolling import unrolled
from cgp.reverse.annealing.cone import Design, Machine, kernels, words_in
from cgp.reverse.annealing.operations import table_of
from cgp.reverse.annealing.tiling import Tiling
from cgp.support.errors import CGPError
from cgp.support.extras import require

require("numba_cuda", "gpu", "--device cuda")

from numba import config, cuda  # noqa: E402

_WORD = 32


@cache
def compiled(design: Design, team: int) -> tuple[Any, Any]:
    """The kernels that anneal, a block for each word; and that collect, a block for each tile."""
    helper = partial(cuda.jit, device=True)
    if config.ENABLE_CUDASIM:  # which runs Python as it is
        emit: Any = lambda operation: operation  # noqa: E731
    else:
        from numba.cuda.extending import intrinsic

        emit = partial(unrolled, lanes=_WORD, intrinsic=intrinsic)
    machine = Machine(_WORD, team, helper, emit, helper(lambda: cuda.syncthreads()))
    (anneal, collect), size = kernels(design, machine), machine.sums

    def anneal_all(
        words: Any, table: Any, shared: Any, tiling: Tiling, seed: int, moves: int, heat: float
    ) -> None:
        group, me = cuda.blockIdx.x, (cuda.threadIdx.y, cuda.threadIdx.x)
        memory = words[group], cuda.shared.array(size, np.uint32), table
        anneal(memory, shared, tiling, me, group, seed, moves, heat)

    def collect_all(shared: Any, tiling: Tiling, seed: int) -> None:
        collect(shared, tiling, (cuda.threadIdx.y, cuda.threadIdx.x), cuda.blockIdx.x, seed)

    return cuda.jit(anneal_all), cuda.jit(collect_all)


class Gpu:
    """See `Device`."""

    word, middles, rounds_a_look = _WORD, (6, 10), 30
    # The simulator starts a Python thread for each of a GPU's.
    words_wanted, team = (1, 2) if config.ENABLE_CUDASIM else (512, 8)

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None:
        if not cuda.is_available():
            raise CGPError("No CUDA GPU with a driver was found. Leave out --device cuda.")
        self._anneal, self._collect = compiled(design, self.team)
        self._tiling, self._shape, self._groups = tiling, board.shape, lanes // _WORD
        self._words = cuda.device_array((self._groups, words_in(tiling)), np.uint32)
        self._table = cuda.to_device(table_of(_WORD))
        self._shared = (
            cuda.to_device(board.flatten()),
            cuda.to_device(tiling.corners(lanes)),
            cuda.device_array((self._groups, tiling.middle), np.uint32),
            cuda.device_array(lanes, np.int32),
        )

    def round(self, seed: int, moves: int, heat: float) -> None:
        team, shared, tiling = (self.team, self.team), self._shared, self._tiling
        self._anneal[self._groups, team](
            self._words, self._table, shared, tiling, seed, moves, heat
        )
        self._collect[tiling.tiles, team](shared, tiling, seed)
        cuda.synchronize()

    def board(self) -> NDArray[np.uint8]:
        return np.asarray(self._shared[0].copy_to_host()).reshape(self._shape)

    def close(self) -> None:
        pass
