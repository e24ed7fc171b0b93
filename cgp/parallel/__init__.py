"""Runs jobs side by side: on threads, or on the workers of a Dask cluster.

`executor.py` states what the two have in common; `threads.py` and `cluster.py` implement it.
"""
