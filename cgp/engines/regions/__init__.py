"""The `regions` engine: one world in rectangles of about equal work, on threads or on Dask.

`divided_world.py` explains how, and is the place to start. It runs on the client, and `region.py`
on the workers. `plan.py` has the geometry that they share, and `treemap.py` chooses the rectangles.
"""
