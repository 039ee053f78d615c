"""Which model is better, and how strong the evidence is.

`standings.py` holds the values that the models are judged by, `pair_tests/` the tests between two models, and
`verdict.py` the conclusion. `champion.py` decides on a challenger, which must also hold up since any break in
time that `breaks.py` finds.
"""
