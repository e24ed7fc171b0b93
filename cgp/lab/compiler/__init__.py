"""Compiles a model's methods to machine code that gives exactly what Python gives.

numba's arithmetic is near to Python's, but not the same, so a user's code never reaches numba.
Each method is translated into a small language whose every operation is known to agree with
Python, bit for bit. There are three ways out:

- A construct that is not on the translator's list raises `NotCompilable`.
- An operation for which Python would raise, or would need more than 64 bits, raises `Inexact` as
  it runs. The grid then does that phase again as tasks.
- What a method reads from outside itself is looked up again before every run.

In reading order: `source` finds a function's text; `statements`, `calls`, `expressions` and
`operators` translate it, writing into a `Program`; `outside` tracks what it reads; `arithmetic` and
`intrinsics` are what the translation calls; `loops` takes it over a grid; and `runner` drives it.
"""
