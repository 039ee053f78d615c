"""Seeded spans with scores, and what a direct count makes of them."""

import json

import numpy as np
from entities.tagging import TYPES, random_spans
from sklearn.metrics import average_precision_score


def span(start, end, label, score=None):
    return {"start": start, "end": end, "label": label} | ({} if score is None else {"score": score})


def true_spans(seed, sentences=150):
    rng = np.random.default_rng(seed)
    return [[span(*each) for each in random_spans(rng, int(rng.integers(1, 16)))] for _ in range(sentences)]


def scored(truth, seed, found=0.8, digits=2):
    """Find most entities, mistake the type or the end of others, and add some. Scores have ties."""
    rng = np.random.default_rng([seed, 2])

    def score(is_good):
        return round(float(rng.beta(5, 2) if is_good else rng.beta(2, 3)), digits)

    def guess(entity):
        if rng.random() < found:
            return entity | {"score": score(True)}
        end = entity["end"] + int(rng.random() < 0.5)
        return span(entity["start"], end, str(rng.choice(TYPES)), score(False))

    return [
        [guess(entity) for entity in entities if rng.random() < 0.9]
        + [span(20, 21, str(rng.choice(TYPES)), score(False))] * int(rng.random() < 0.3)
        for entities in truth
    ]


def without_scores(pred, least=0.0):
    return [[span(*place(each)) for each in spans if each["score"] >= least] for spans in pred]


def place(entity):
    return entity["start"], entity["end"], entity["label"]


def as_lines(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return "".join(json.dumps(row) + "\n" for row in rows)


def judged(truth, pred, label=None):
    """Return each predicted span's sentence, score and whether it is right; and each true entity's sentence."""
    spans = [
        (row, each["score"], place(each) in map(place, truth[row]))
        for row, of_row in enumerate(pred)
        for each in of_row
        if label in (None, each["label"])
    ]
    true_rows = [row for row, of_row in enumerate(truth) for each in of_row if label in (None, each["label"])]
    return *map(np.array, zip(*spans, strict=True)), np.array(true_rows)


def counts_at(truth, pred, threshold, label=None):
    _, scores, is_right, true_rows = judged(truth, pred, label)
    tp = int((is_right & (scores >= threshold)).sum())
    return {"tp": tp, "fp": int((scores >= threshold).sum()) - tp, "fn": len(true_rows) - tp}


def average_precisions(truth, pred):
    """Return a function from the sentences' weights to scikit-learn's AP times the highest recall."""
    by_label = {label: judged(truth, pred, label) for label in (None, *TYPES)}

    def at(weights):
        values, support = {}, {}
        for label, (rows, scores, is_right, true_rows) in by_label.items():
            support[label] = weights[true_rows].sum()
            recall = weights[rows[is_right]].sum() / support[label]
            values[label] = average_precision_score(is_right, scores, sample_weight=weights[rows]) * recall
        of_types = [values[label] for label in TYPES]
        return {("average_precision", label): values[label] for label in TYPES} | {
            ("average_precision_micro", None): values[None],
            ("average_precision_macro", None): np.mean(of_types),
            ("average_precision_weighted", None): np.average(of_types, weights=[support[label] for label in TYPES]),
        }

    return at
