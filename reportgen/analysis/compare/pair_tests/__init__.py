"""Tests of the difference between two models. Each design has a file, and `choice.py` picks among them.

Every test is of model a minus model b. One that does not apply gives None.
"""
