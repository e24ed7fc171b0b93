"""A DNA world in the viewer: its scene, its camera and its ruleset editor."""
