"""Reads tables into each run's `Rows`, and checks every cell where its place is known.

From the top down: `pieces.py` cuts the tables into parts, `parts.py` reads one part, `outputs.py` and `roles.py` read
its columns by role, and `cells.py` checks their cells. `binning.py` decides beforehand how numbers and dates are cut.
"""
