"""CGPs that are made of CGPs.

    structure.py    what every composite is: parts, and where each part's inputs come from
    assembly.py     `composite`: any parts, wired by name, such as the gates of an adder
    grid.py         `compose`: a square of one grid CGP
    paths.py        the addresses of parts, and the states at them
    flat.py         `flatten`: the same network with no composites

A composite runs as one task like any other CGP. `../groups.py` runs one as a task for each part.
"""
