"""The second pass, which gives variances; and means over seeds, folds and data sets."""
