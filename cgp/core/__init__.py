"""The values: `Pattern`, `Rule` and `Topology`."""
