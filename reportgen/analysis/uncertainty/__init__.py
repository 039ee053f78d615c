"""The second pass, which gives variances; and means over seeds, folds and data sets.

`pairing` finds the scopes that hold the same rows. `row_influence` says how far each row moves a metric.
`influence_plan` picks the metrics that need this, and `influence` adds it up, with `paired_rows`. `covariances` looks
the sums up, and `scope_intervals` turns them into intervals. `averaging` then takes the means, with `over_seeds` and
`over_groups`.
"""
