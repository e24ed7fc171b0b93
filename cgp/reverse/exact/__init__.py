"""The exact search for a predecessor, with a SAT solver."""
