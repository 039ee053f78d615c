"""Checks every cell, finds the classes, and encodes the rows as batches. `build.py` has the sequence."""
