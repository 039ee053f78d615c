"""Checks every cell, decides what the rows mean, and encodes them as batches.

`from_files.py` and `from_arrays.py` are the ways in, `build.py` has the sequence, and `batch.py` is what comes out.

    input_names.py  what each input's model is called
    memory.py       whether the inputs must be streamed
    python/         the shapes in which Python callers give their arrays
    reading/        tables become checked `Rows`
    spans/          the same for entities, and how they are matched
    first_pass.py   reads all rows once, within `limits.py`; `profiling.py` takes stock of them
    profile.py      what all rows hold; every decision below is made from this
    classes/        the task, the classes and the positive class
    scoring/        what each model's scores mean, and how they become predictions
    design/         the `Study`: splits, folds, data sets, seeds and clusters
    setup.py        makes those decisions in order, and gathers their `notes.py`
    encode.py       applies them to the rows
    raters.py       codes the raters' labels, and sets aside the rows without a majority
    partitions.py   regroups a stream whose rows of one id must meet
"""
