"""Tcl scripts, and saved worlds, which are written as commands but read as data."""
