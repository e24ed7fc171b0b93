"""The ways in which tasks can talk."""
