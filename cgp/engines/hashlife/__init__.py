"""The `hashlife` engine: a quadtree of unique squares, each of which remembers its future."""
