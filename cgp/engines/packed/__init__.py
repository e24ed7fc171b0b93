"""The `packed` engine: tiles that are stepped by machine code, and sleep when they can."""
