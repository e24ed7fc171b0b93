"""Runs jobs side by side: on threads, or on the workers of a Dask cluster."""
