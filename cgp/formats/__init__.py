"""Text to `Pattern` and back: a file for each format, and the built-in patterns.

`reading.py` tells the format of some text, and has that format's reader fill in a `PatternBuilder`.
Each format's writer is a function from a pattern to text. `cgp.save` chooses among the writers. It
is in `analysis/saving.py`, because writing an apgcode means running the pattern.
"""
