"""What computes generations. All engines give the same cells. Start with `base` and `registry`."""
