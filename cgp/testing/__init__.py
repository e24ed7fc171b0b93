"""Property tests of any engine against `set`, public so that you can test your own."""

from cgp.testing.agreement import Disagreement, assert_agrees
from cgp.testing.machine import assert_survives_commands
from cgp.testing.strategies import patterns, rules, topologies

__all__ = [
    "Disagreement",
    "assert_agrees",
    "assert_survives_commands",
    "patterns",
    "rules",
    "topologies",
]
