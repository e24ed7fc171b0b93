"""What a rule is, how it is written, and how it becomes a circuit."""
