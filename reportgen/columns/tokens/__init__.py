"""A table with a token in each row becomes one with a sentence in each row, before its columns are detected.

sentences.py   the way in
tag_columns.py whether a table has tags, and whose they are
layout.py      which columns part its sentences
gathering.py   one pass over the tokens, which makes the sentences
cuts.py        where to cut tokens that nothing parts
storage.py     the sentences, in memory or in temporary files
"""
