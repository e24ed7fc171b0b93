"""Counts and sizes as people write them."""

import re

from cgp.support.errors import CGPError, LimitError
from cgp.support.text import quoted

_LEAST_BYTES = 1 << 16
_MOST_BITS = 4000


def bytes_of(size: int | str) -> int:
    """Read "500M", "2 GB" or "1.5GiB". An integer is bytes; bare digits are megabytes.

    Raises:
        CGPError: It is no amount of memory, or is under 64K.
    """
    match = re.fullmatch(
        r"(\d{1,15}\.?\d*)\s*(?:([kmgt])i?b?)?", str(size).strip().lower(), re.ASCII
    )
    if not match:
        raise CGPError(f"{size!r} is not an amount of memory, such as 500M or 2G.")
    count = (
        size
        if isinstance(size, int)
        else int(float(match[1]) * 1024 ** ("kmgt".index(match[2] or "m") + 1))
    )
    if count < _LEAST_BYTES:
        raise CGPError(f"{count:,} bytes is too little memory. Give at least 64K, such as '500M'.")
    return count


def parse_count(text: str) -> int:
    """Read a count such as "1000", "1,000", "1e6", "2.5e3", "2^40" or "2**40", exactly.

    Raises:
        CGPError: It is not a whole number in one of these forms.
        LimitError: It is past 2^4000.
    """
    # Both forms come down to digits * base ** power / 10 ** decimals. Floats would lose digits.
    plain = re.sub(r"[,_](?=\d{3})", "", text.strip().lower()).replace("**", "^")
    if match := re.fullmatch(r"(\d{1,9})\^(\d{1,9})", plain, re.ASCII):
        base, power, decimals, digits = int(match[1]), int(match[2]), 0, 1
    elif match := re.fullmatch(r"(\d{1,1300})(?:\.(\d{1,20}))?(?:e\+?(\d{1,9}))?", plain, re.ASCII):
        fraction = match[2] or ""
        base, power, decimals, digits = (
            10,
            int(match[3] or 0),
            len(fraction),
            int(match[1] + fraction),
        )
    else:
        raise CGPError(f"{quoted(text)} is not a count, such as 0, 1000, 1e6 or 2^40.")
    # The first test is rough, and keeps the second from working out a vast power.
    if (base.bit_length() - 1) * power > _MOST_BITS or digits * base**power > 1 << _MOST_BITS:
        raise LimitError(f"{quoted(text)} is past the limit, 2^{_MOST_BITS}.")
    count, remainder = divmod(digits * int(base**power), 10**decimals)
    if remainder:
        raise CGPError(f"{quoted(text)} is not a whole number.")
    return int(count)
