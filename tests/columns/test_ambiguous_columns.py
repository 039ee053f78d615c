"""Where two readings are plausible, a refusal that names the option."""

import numpy as np
import pytest
from column_data import ANIMAL, FEATURE, HAT, OTHER, ROWS, TOP, YES, K, P, S, Y, by_class, saved


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"y_true": ANIMAL[Y], "y_score": P}, "--positive"),
        ({"y_true": ANIMAL[K], "probs": list(map(str, S.tolist()))}, "--names"),
        ({"y_true": ANIMAL[K], "y_pred": ANIMAL[TOP]} | by_class("prob_{}", range(3)), "--names"),
        ({"y_true": YES[Y], "y_pred": [f"LABEL_{n}" for n in HAT]}, "--names"),
        ({"y_true": Y, "prob_negative": 1 - P}, "--score-of"),
        ({"y_true": Y, "score": FEATURE, "probability": P}, "--score"),
        ({"y_true": Y, "score_cat": 3 - P, "score_dog": P}, "--class-scores"),
        ({"y_true": Y, "height": FEATURE, "width": P}, "--score 'height'"),
        ({"male": ROWS % 2, "survived": Y, "prediction": HAT}, "--truth"),
        ({"y_true": K, "y_score": P}, "--task binary"),
        ({"label": Y, "output": HAT, "confidence": np.maximum(P, 1 - P)}, "--truth and --pred"),
        ({"y_true": Y, "pred_0": P, "pred_1": OTHER}, "models or classes"),
        ({"y_true": Y + 1, "y_pred": HAT}, "two codings"),
        ({"id": [*ROWS, "Total"], "y_true": [*Y, 1], "y_pred": [*HAT, 1]}, "line 122"),
        ({"truth": [0, 0, 1, 1], "pred": [0, 1, 0, 1], "size": [50, 7, 3, 40]}, "--count 'size'"),
        ({"": ["svm", "forest"], "TP": 1, "FP": 2, "FN": 3, "TN": 4}, "--model, --fold or --dataset"),
        ({"y_true": FEATURE, "y_pred": P}, "regression"),
        ({"y_true": [f"u{n}" for n in ROWS], "y_pred": HAT}, "look like ids"),
        ({"y_true": Y, "y_pred": HAT, "price": FEATURE, "model": ["Polo"] * 50 + ["Golf"] * 70}, "--model ''"),
        ({"site": ["x", "x", "y"], "truth": [0, 1, 1], "pred": [0, 1, 1], "count": [5, 6, 7]}, "--count"),
        ({"name": ["a", "b"], "TP": 1, "FP": 2, "FN": 3, "TN": 4}, "--model, --fold or --dataset"),
        ({"": ["a", "b"], "a": [0.9, 0.2], "b": [0.1, 0.8]}, "not a count"),
        ({"": ["a", "b"], "a": [5, 2], "b": [1, 8], "All": [6, 11]}, "line 3, column 'All'"),
        ({"": ["a", "b"], "a": [5, "n/a"], "b": [1, 8]}, "'n/a' is not a count"),
        ({"y_true": Y, "y_score": [*P[:-1], np.inf]}, "line 121"),
        ({"y_true": [*Y[:-1], "NA"], "y_pred": [*HAT[:-1], "NA"]}, "--drop-missing"),
        ({"obs": YES[Y], "pred": YES[HAT], "rowIndex": ROWS // 2, "k": ROWS % 7, "Resample": ROWS // 60}, "--model"),
    ],
)
def test_two_readings_are_refused(columns, words, refusal):
    assert words in refusal(saved(columns))
