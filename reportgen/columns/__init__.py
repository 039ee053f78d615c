"""Gives every column of a table a role, or lists it as unused. `detect.py` is the way in."""
