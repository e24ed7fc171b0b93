"""Turns cells and tasks into characters and pixels. Nothing here reads a key."""
