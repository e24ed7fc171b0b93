"""Rounds of annealing on the processor: a word is a 256-bit vector, and workers share the words."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cgp.compile.jit import compiled_with, helper
from cgp.compile.unrolling import unrolled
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

_ONLY_THREAD = 0  # each worker is a team of one
_CACHE_LINE = 64  # bytes


class _Worker(NamedTuple):
    """The numbers of the words that one worker anneals, and the memory that it does so in."""

    words: NDArray[np.int64]
    planes: Words
    sums: Words


class _Kernels(NamedTuple):
    anneal_share: Callable[[_Worker, Words, Exchange, Tiling, int, int, float], None]
    collect_all: Callable[[Exchange, Tiling, int], None]
    constants: Words


@cache
def _kernels(design: Design, word_bits: int) -> _Kernels:
    backend = Backend(word_bits, 1, helper, partial(unrolled, bits=word_bits), helper(lambda: None))
    anneal, collect = annealer(design, backend), transfers(backend).collect

    def anneal_share(
        worker: _Worker,
        constants: Words,
        exchange: Exchange,
        tiling: Tiling,
        seed: int,
        moves: int,
        temperature: float,
    ) -> None:
        words, planes, sums = worker
        for word in words:
            anneal(
                planes,
                sums,
                constants,
                exchange,
                tiling,
                _ONLY_THREAD,
                word,
                seed,
                moves,
                temperature,
            )

    def collect_all(exchange: Exchange, tiling: Tiling, seed: int) -> None:
        for tile in range(tiling.tiles):
            collect(exchange, tiling, _ONLY_THREAD, tile, seed)

    key = design, word_bits
    return _Kernels(
        compiled_with(anneal_share, key), compiled_with(collect_all, key), constants_for(word_bits)
    )


class Processor:
    """The `Device` that anneals on up to `workers` threads. Close it to end them."""

    word_bits = 256
    least_words = 2
    middle_sides = (4, 40)
    rounds_between_errors = 12

    def __init__(
        self, design: Design, board: NDArray[np.uint8], tiling: Tiling, lanes: int, workers: int
    ) -> None:
        self._kernels, self._tiling = _kernels(design, self.word_bits), tiling
        self._exchange = Exchange.for_board(board, tiling, lanes)
        words, parts = lanes // self.word_bits, self.word_bits // PART_BITS
        self._workers = [
            _Worker(
                share, _aligned(size_of_planes(tiling) * parts), _aligned(size_of_sums(1) * parts)
            )
            for share in np.array_split(np.arange(words), min(workers, words))
        ]
        self._pool = ThreadPoolExecutor(workers, "cgp-reverse")

    def round(self, seed: int, moves: int, temperature: float) -> None:
        """Cut the board afresh, try so many moves in each lane, and put it together again."""
        anneal_share, collect_all, constants = self._kernels
        arguments = constants, self._exchange, self._tiling, seed, moves, temperature
        first, *others = self._workers
        futures = [self._pool.submit(anneal_share, worker, *arguments) for worker in others]
        try:
            anneal_share(first, *arguments)
        finally:  # even after Ctrl-C, or the next round would use memory that is still in use
            for future in futures:
                future.result()
        collect_all(self._exchange, self._tiling, seed)

    def board(self) -> NDArray[np.uint8]:
        """Return the board, which the next round will write over."""
        return self._exchange.board.reshape(self._tiling.height, self._tiling.width)

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()


def _aligned(parts: int) -> Words:
    """Return zeros with cache lines of their own, in which no word lies across two lines."""
    part_bytes = PART_BITS // 8
    spare = np.zeros(parts + 2 * _CACHE_LINE // part_bytes, np.uint32)
    first = -spare.ctypes.data % _CACHE_LINE // part_bytes
    return spare[first : first + parts]
