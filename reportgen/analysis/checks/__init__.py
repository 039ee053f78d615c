"""The checks that make findings: what should worry a reader.

To add a finding, declare it in `reportgen/findings`, write its sentences in the locales, write a function from the
`Evidence` to findings in the file of its subject here, and give that a line in the list in `run.py`.
"""
