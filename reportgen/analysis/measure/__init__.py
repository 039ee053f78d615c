"""The first pass over the rows, and each metric's value from what it counted.

`planning` says what to compute. `first_pass` reduces the rows of each scope to a `summary`. `from_summary` reads
every metric off that, with the help of `from_counts` and `from_scores`, and gives a `scope.ScopeMetrics`.
"""
