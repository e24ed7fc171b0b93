"""A DNA world as shaded spheres, and as a 3D model."""
