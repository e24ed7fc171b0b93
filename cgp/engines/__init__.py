"""The engines, which all give the same cells; `World`, which serves one; and `run`."""
