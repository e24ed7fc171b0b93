"""Turns rules and loops into fast code. Every use of the insides of numba and llvmlite is here."""
