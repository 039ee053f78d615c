"""The labels and scores that the tests of detection lay out in different ways."""

import numpy as np
import pandas as pd
from helpers import binary, multiclass, scores_for

ROWS = np.arange(120)
FEATURE = np.random.default_rng(1).random(120)

# Class names, by number
YES = np.array(["no", "yes"])
ANIMAL = np.array(["dog", "cat", "bird"])

# Two classes: the truth, a model's scores, its predictions, and another model's scores
Y, P = binary(0, rows=120)
HAT = (P >= 0.5).astype(int)
OTHER = scores_for(Y, 5, 0.7)

# Three classes: the truth, a model's scores, and its predictions
K, S = multiclass(0, rows=120, classes=3)
TOP = S.argmax(axis=1)


def by_class(pattern, names=ANIMAL, scores=S):
    return {pattern.format(name): column for name, column in zip(names, scores.T, strict=True)}


def saved(columns, name="data.csv"):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name
