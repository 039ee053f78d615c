"""The columns that say whose a row is, and what it counts for. `find.py` is the way in."""
