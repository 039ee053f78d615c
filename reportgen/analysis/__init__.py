"""From validated rows to results: summaries, estimates, comparisons, the verdict and findings.

`assemble.py` has the steps in their order. `passes.py` reads the rows twice, for the values (`measure/`) and then their
intervals (`uncertainty/`) and `sketches/`; `second_pass.py` and `undecided.py` are parts of it. It gives the `Analysis`
of `measured.py`, from which the rest works: `estimates.py`, `raters.py`, `compare/`, `curves/`, `failures/` and
`checks/`.
"""
