"""Where the models fail: gaps between slices, weak spots, the wrong rows and suspect labels.

`run.py` finds those that need another look at the rows.
"""
