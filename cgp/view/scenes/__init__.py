"""What the viewer can show of the core: a world of cells, and a network of your own."""
