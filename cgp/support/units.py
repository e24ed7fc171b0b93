"""Sizes as people write them."""

import re

from cgp.support.errors import CGPError

_LEAST = 1 << 16


def bytes_of(size: int | str) -> int:
    """Read "500M", "2 GB" or "1.5GiB". An integer is bytes; text with no unit is megabytes."""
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
    if count < _LEAST:
        raise CGPError(f"{count:,} bytes is too little memory. Give at least 64K, such as '500M'.")
    return count
