"""From validated rows to results: summaries, estimates, comparisons, the verdict and findings."""
