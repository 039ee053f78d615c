"""Infers the design of the study. `settle.py` makes the `Study`, and each other file answers one question for it.

    model_files.py  Are a model's several files its folds, or its seeds?
    seeds.py        Do folds or data sets hold the same examples, so that they are seeds?
    splits.py       Which split is reported on?
    groupings.py    Which groups does each column have, and which folds make a repeat?
    repeats.py      Are folds that are numbered straight through several repeats?
    clusters.py     Which rows depend on each other?
    samples.py      Are the rows of one id several answers to an item?
    pairing.py      Can the models' rows be paired by id?

The first two change the roles of columns and files, so they are asked earlier: before the rows are read for the
last time. Which column has which role to begin with is detected in `reportgen.columns`.
"""
