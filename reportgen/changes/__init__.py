"""How a report's numbers moved since an earlier one, and whether that is chance. Saved results are enough."""
