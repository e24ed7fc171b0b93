"""Rounds of annealing on a GPU: a word is 32 bits, and each CUDA block is a team for one word."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cgp.compile.unrolling import unrolled_for_cuda
from cgp.reverse.annealing.backend import Backend
from cgp.reverse.annealing.cone import Design, annealer
from cgp.reverse.annealing.layout import (
    PART_BITS,
    Exchange,
    Words,
    constants_for,
    size_of_planes,
    size_of_sums,
)
from cgp.reverse.annealing.tiling import Tiling
from cgp.reverse.annealing.windows import transfers
from cgp.support.errors import CGPError
from cgp.support.extras import require

require("numba_cuda", "gpu", "--device cuda")

from numba import config, cuda  # noqa: E402


class _Kernel(Protocol):
    """Is launched as `kernel[blocks, threads](...)`."""

    def __getitem__(self, launch: tuple[int, int]) -> Callable[..., None]: ...


class Kernels(NamedTuple):
    """The two launches of a round: with a CUDA block for each word, and then for each tile."""

    anneal_all: _Kernel
    collect_all: _Kernel


@cache
def kernels(design: Design, team_side: int) -> Kernels:
    """Return the kernels for a design. They are compiled when they are first launched."""
    helper = partial(cuda.jit, device=True)
    wait = helper(lambda: cuda.syncthreads())  # the simulator swaps `cuda` while a kernel runs
    backend = Backend(PART_BITS, team_side, helper, unrolled_for_cuda, wait)
    anneal, collect = annealer(design, backend), transfers(backend).collect
    sums_size = size_of_sums(backend.threads)

    def anneal_all(
        all_planes: Words,
        constants: Words,
        exchange: Exchange,
        tiling: Tiling,
        seed: int,
        moves: int,
        temperature: float,
    ) -> None:
        word, thread = cuda.blockIdx.x, cuda.threadIdx.x
        planes, sums = all_planes[word], cuda.shared.array(sums_size, np.uint32)
        anneal(planes, sums, constants, exchange, tiling, thread, word, seed, moves, temperature)

    def collect_all(exchange: Exchange, tiling: Tiling, seed: int) -> None:
        thread, tile = cuda.threadIdx.x, cuda.blockIdx.x
        collect(exchange, tiling, thread, tile, seed)

    return Kernels(cuda.jit(anneal_all), cuda.jit(collect_all))


class Gpu:
    """The `Device` that anneals on an NVIDIA GPU. It has no use for `workers`.

    Raises:
        CGPError: There is no such GPU, or it has no driver.
    """

    word_bits = PART_BITS
    middle_sides = (6, 10)
    rounds_between_errors = 30
    # The simulator starts a Python thread for each of a GPU's, so it is given few.
    least_words, team_side = (1, 2) if config.ENABLE_CUDASIM else (512, 8)

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None:
        if not cuda.is_available():
            raise CGPError("No CUDA GPU with a driver was found. Leave out --device cuda.")
        self._kernels, self._tiling = kernels(design, self.team_side), tiling
        self._words = lanes // self.word_bits
        self._planes = cuda.device_array((self._words, size_of_planes(tiling)), np.uint32)
        self._constants = cuda.to_device(constants_for(self.word_bits))
        self._board, *others = map(cuda.to_device, Exchange.for_board(board, tiling, lanes))
        self._exchange = Exchange(self._board, *others)

    def round(self, seed: int, moves: int, temperature: float) -> None:
        """Cut the board afresh, try so many moves in each lane, and put it together again."""
        threads, exchange, tiling = self.team_side**2, self._exchange, self._tiling
        self._kernels.anneal_all[self._words, threads](
            self._planes, self._constants, exchange, tiling, seed, moves, temperature
        )
        self._kernels.collect_all[tiling.tiles, threads](exchange, tiling, seed)
        cuda.synchronize()

    def board(self) -> NDArray[np.uint8]:
        """Return a copy of the board, fetched from the GPU."""
        return np.asarray(self._board.copy_to_host()).reshape(self._tiling.height, -1)

    def close(self) -> None:
        """Do nothing: the GPU's memory is freed with the arrays."""
