"""The first pass over the rows, and each metric's value from what it counted."""
