"""What a pattern is: its fate, its period and velocity, its apgcode, and its objects."""
