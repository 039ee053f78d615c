"""A table with a token in each row becomes one with a sentence in each row, before its columns are detected.

sentences.py   the way in
tag_columns.py whether a table has tags, and whose they are
layout.py      which columns part its sentences
splitting.py   one pass over the tokens, which finds where sentences start
gathering.py   a row for each of those sentences
cuts.py        where to cut tokens that nothing parts
storage.py     the sentences, in memory or in temporary files
"""
