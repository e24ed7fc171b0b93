"""Finds a start that turns into a picture. See notes/reverse.md."""

from cgp.reverse.budget import Report
from cgp.reverse.exact.predecessor import Predecessor, find_predecessor
from cgp.reverse.search import Result, find_start
from cgp.reverse.showing import film
from cgp.reverse.targets import Target, target_of, text_target

__all__ = [
    "Predecessor",
    "Report",
    "Result",
    "Target",
    "film",
    "find_predecessor",
    "find_start",
    "target_of",
    "text_target",
]
