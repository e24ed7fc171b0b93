"""What a rule is, how it is written, and how it becomes a circuit.

Start with `rule.py`: it holds every question that the rest of cgp may ask of a rule.
"""
