"""Composites at full speed: the rule's circuit as machine code, under loops that numba compiles.

Only the small kernels in `kernels` depend on the rule. The loops call them by address, so they
are compiled once, and cached, for every rule.
"""
