"""scikit-learn's objects become the arrays of `evaluate`. They are known by their conventions, and nothing is fitted.

arrays.py    Puts the arrays together. Start here.
fits.py      Finds the fitted classifiers in what was given, and refuses anything else.
outputs.py   Asks them for labels and scores, and lines up their classes.
splits.py    Tells which design a list of (train, test) is, and replays a splitter.
rows.py      Takes rows and columns of X, whichever library it is from.
"""
