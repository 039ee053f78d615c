"""A column of cells as labels, numbers or dates."""
