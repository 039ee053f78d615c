"""Decides what each model's scores mean, and how they become predictions. `decide.py` is the way in."""
