"""Random numbers as a hash of where and when they are drawn, so that no order of work matters."""

from collections.abc import Hashable
from zlib import crc32


def mix(accumulated: int, number: int) -> int:
    """Fold a number into a 32-bit hash.

    No product passes 63 bits, so the result is the same when numba compiles this.
    """
    bits = (accumulated * 0x2C1B3C6D + (number & 0xFFFFFFFF) + 0x9E3779B9) & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return bits ^ bits >> 15


def fingerprint(value: Hashable) -> int:
    """A 32-bit hash that, unlike `hash` of a string, is the same in every process."""
    if isinstance(value, tuple):
        accumulated = 0
        for part in value:
            accumulated = mix(accumulated, fingerprint(part))
        return accumulated
    if isinstance(value, int) and abs(value) < 1 << 31:
        return value & 0xFFFFFFFF
    return crc32(repr(value).encode())
