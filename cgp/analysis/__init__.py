"""What a pattern is and what it becomes: `info` and `census`; and `save`, which needs them.

Both start in `fate.py`, which runs a pattern until it has settled.
"""
