"""Random numbers as a hash of where and when they are drawn, so that no order of work matters."""

from collections.abc import Hashable
from zlib import crc32

from cgp.support.errors import CGPError
from cgp.support.records import fields_of, is_frozen_record


def mix(accumulated: int, number: int) -> int:
    """Fold a number into a 32-bit hash, and return the new hash.

    Each multiplication spreads the low bits upward, and each shift brings the high ones back. No
    product passes 63 bits, so the result is the same when numba compiles this.
    """
    bits = (accumulated * 0x2C1B3C6D + (number & 0xFFFFFFFF) + 0x9E3779B9) & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    bits = (bits ^ bits >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return bits ^ bits >> 15


def fingerprint(value: Hashable, strict: bool = True) -> int:
    """A 32-bit hash that, unlike `hash` of a string, is the same in every process.

    Raises:
        CGPError: The value is known only by where it lies in memory, and `strict` is set.
    """
    if isinstance(value, tuple):
        accumulated = 0
        for part in value:
            accumulated = mix(accumulated, fingerprint(part, strict))
        return accumulated
    if hasattr(value, "__index__"):  # numpy's integers equal Python's, so they must hash alike
        number: int = value.__index__()
        return number & 0xFFFFFFFF if abs(number) < 1 << 31 else crc32(repr(number).encode())
    if isinstance(value, frozenset):  # whose order differs from one process to the next
        return fingerprint(("frozenset", *sorted(fingerprint(part, strict) for part in value)))
    text = repr(value)
    if not isinstance(value, str | bytes) and (" at 0x" in text or "frozenset(" in text):
        if is_frozen_record(value):
            return fingerprint(fields_of(value), strict)
        if strict:
            raise CGPError(
                f"Random numbers cannot be drawn for {text}, since it would be different in every"
                " run. Use numbers, text, and tuples or frozensets of them."
            )
    return crc32(text.encode())
