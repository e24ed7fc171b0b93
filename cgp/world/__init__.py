"""What a caller holds: a `World` for async code, and `run` for blocking code. Both use any engine."""
