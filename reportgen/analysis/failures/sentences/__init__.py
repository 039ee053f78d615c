"""The sentences behind the counts of entities.

`texts.py` reads a shown cell as text, `fitting.py` finds the column that the entities' ends count in, and
`collector.py` keeps the sentences of each list. `wrong_entities.py` makes the lines of `errors.csv`.
"""
