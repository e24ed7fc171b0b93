"""Simulated annealing of a start. Read `schedule.py` first, and then `cone.py`."""
