"""The `regions` engine: one world in rectangles of about equal work, on threads or on Dask."""
