"""Tables of counts: confusion matrices, and rows of TP, FP, FN and TN. `long_table.py` is the way in."""
