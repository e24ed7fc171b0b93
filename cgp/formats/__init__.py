"""Text to `Pattern` and back: a file for each format, and the built-in patterns."""
