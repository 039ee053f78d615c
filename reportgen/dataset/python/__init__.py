"""The arrays of `evaluate`: `shapes.py` brings them to plain shapes, and `as_table.py` makes a table of them."""
