"""Decides the task and its classes from the labels that the profiles hold. `task.py` is the way in."""
