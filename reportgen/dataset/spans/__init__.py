"""Entities, from cells to a batch. A row is a sentence.

reading.py     cells of tags become `Spans`
listed.py      so do cells that list spans
schemes.py     which tagging scheme a column is in, and so which of its spans are ill-formed
scores.py      whether a model's spans carry scores
matching.py    true spans are set against predicted ones
encoding.py    the options are applied, and a batch gets its `Matches`
"""
