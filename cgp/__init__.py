"""Cellular automata as process networks. `notes/api.md` describes every name here."""
