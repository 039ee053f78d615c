"""The second pass, which gives variances; and means over seeds, folds and data sets.

`pairing` finds the scopes that hold the same rows. `row_influence` says how far each row moves a metric, and
`influence` adds that up over the rows. `covariances` looks the sums up, and `scope_intervals` turns them into
intervals. `averaging` then takes the means, with `over_seeds` and `over_groups`.
"""
