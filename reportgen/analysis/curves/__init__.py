"""The data behind the matrices, the charts and the threshold slider.

Where a model has several seeds, its counts here are those of one run, on average.
"""
