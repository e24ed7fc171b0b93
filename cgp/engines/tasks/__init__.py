"""The engines that are process networks: a task for each cell, or for each tile of cells."""
