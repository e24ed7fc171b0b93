"""The values that everything else passes round: `Pattern`, `Rule` and `Topology`.

A pattern keeps its cells in a quadtree (`quadtree.py`), whose smallest squares are in `leaves.py`.
`algebra.py` combines whole trees, and `raster.py` turns them into arrays and back.
"""
