"""Bytes become a `Table`, and its cells labels or numbers. Which column is what is left to `columns`."""
