"""What a report keeps so that a later one can be paired with it, though no row is kept.

A *sketch* holds the rows' influences on one metric, summed in buckets. An example falls into the same bucket in every
report, so the differences between two reports' sums estimate the variance of the change, as if buckets were clusters.

`sampling` plans which rows are read, `buckets` reads them during the second pass, `bucket_sums` sums their influences,
and `sketcher` packs the sums. The hashes, the buckets and the samples are a stored format: a change to any of them
would make new sketches pair wrongly with saved ones.
"""
