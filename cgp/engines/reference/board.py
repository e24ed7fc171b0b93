"""The `board` engine: the whole world as one composite, in Python integers.

It needs no compiler, so it is the quickest way through a small job.

Each bit plane of the world is one long integer, row after row, and a generation is the rule's
circuit on those. Converting between the array and the integers costs more than a generation, so
several are run at a time: a *burst*. The circuit knows nothing of edges, and each generation spoils
the rule's range more of the rim. So a burst starts with a margin that deep for each of its
generations, and throws the margin away at the end.
"""

import numpy as np

from cgp.compile.integers import integer_step
from cgp.core.leaves import States, plane_of, planes_for
from cgp.engines.canvas import Canvas
from cgp.support.pacing import within_slice

_SPREAD = 16  # how far the cells may move between two conversions


class Board(Canvas):
    """Runs any rule that has a circuit and a range of up to 16, on any grid."""

    def advance(self, generations: int) -> int:
        # Beyond a twisted edge, the margin would need the mirror image of the rule.
        longest = _SPREAD // self.start.rule.range if self.start.topology.rectangular else 1
        done = 0
        for _ in within_slice(-(-generations // longest), self.slice_seconds):
            if self.is_over:
                return generations
            burst = min(longest, generations - done)
            self._burst(burst)
            done += burst
        return done

    def _burst(self, generations: int) -> None:
        rule, grid = self.start.rule, self.start.topology
        depth = generations * rule.range
        whole = self.surrounded(depth, depth)
        height, width = whole.shape
        stride = width + -width % 32  # a few strides serve a pattern that keeps changing size
        planes = [_integer(plane_of(whole, i), stride) for i in range(planes_for(rule.states - 1))]
        # The array is free now, so it serves to mark where a cell can live. That is in the margin
        # too, unless the margin lies beyond a dead border.
        whole[:] = 0 if grid.kind == "plane" else 1
        whole[depth:-depth, depth:-depth] = 1
        possible = _integer(whole, stride)
        step = integer_step(rule, stride)
        for _ in range(generations):
            planes = [plane & possible for plane in step(*planes)]
        states = _array(planes[0], height, stride)
        for i, plane in enumerate(planes[1:], 1):
            states |= _array(plane, height, stride) << i
        self.keep(states[depth:-depth, depth : width - depth], depth)


def _integer(bits: States, stride: int) -> int:
    """An array of 0 and 1 as an integer, whose bit y * stride + x is the cell (x, y)."""
    octets = np.zeros((len(bits), stride // 8), np.uint8)
    octets[:, : (bits.shape[1] + 7) // 8] = np.packbits(bits, axis=1, bitorder="little")
    return int.from_bytes(octets.tobytes(), "little")


def _array(bits: int, height: int, stride: int) -> States:
    """Such an integer as an array again, `stride` cells wide."""
    octets = np.frombuffer(bits.to_bytes(height * stride // 8, "little"), np.uint8)
    return np.unpackbits(octets, bitorder="little").reshape(height, stride)
