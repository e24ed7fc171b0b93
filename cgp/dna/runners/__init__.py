"""The two ways to step a DNA world: compiled and event-driven, or with a task for each place."""
