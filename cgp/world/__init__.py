"""What a caller holds, on any engine: a `World` for async code, and `run` for blocking code."""
