"""The formulas. numpy and the standard library only, and no I/O.

Some words recur:

    mass        what a row adds to a count: its weight times its count. None stands for 1 in every row
    squares     what it adds to a variance: its weight squared, times its count
    influence   how much a metric moves with a row's mass. The squared influences add up to the variance
    slope       a derivative; of a count metric, in each class's TP, FP, FN and TN
    K, n        in shapes, the numbers of classes and of rows
"""
