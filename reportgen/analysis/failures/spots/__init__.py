"""Weak spots: conditions under which a model fails more than its mix of classes explains.

They are searched for on one half of the rows, and the few winners are tested on the other. `discover.py` has the
steps in their order.
"""
