"""The plain engines: `set`, which all others are tested against; `board`; and `store`."""
