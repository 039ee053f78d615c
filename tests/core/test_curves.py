"""Drawn curves, enclosure and thresholds, against brute force."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from helpers import binary, scores_for
from sklearn import metrics as sk

from reportgen import evaluate


def counts(truth, score, threshold):
    return int((score[truth == 1] >= threshold).sum()), int((score[truth == 0] >= threshold).sum())


@pytest.mark.parametrize("share", [0.02, 0.5])
def test_a_drawn_curve_is_few_real_points_near_the_whole(share):
    truth, score = binary(0, rows=40_000, share=share)
    (curve,) = evaluate(truth, y_score=score).to_dict()["curves"]
    assert len(curve["tp"]) < 600
    assert [counts(truth, score, each) for each in curve["thresholds"]] == list(
        zip(curve["tp"], curve["fp"], strict=True)
    )
    fpr, tpr, _ = sk.roc_curve(truth, score)
    x, y = np.r_[0, curve["fp"]] / curve["negatives"], np.r_[0, curve["tp"]] / curve["positives"]
    # Along x + y both curves are functions, and a gap across it bounds their distance.
    assert np.abs(np.interp(fpr + tpr, x + y, y - x) - (tpr - fpr)).max() / 2**0.5 <= 0.002 * 2**0.5


def found_when_flagging(truth, score, flagged):
    vertices = [(0, 0), *((sum(each), each[0]) for each in (counts(truth, score, t) for t in np.unique(score)[::-1]))]
    (k0, tp0), (k1, tp1) = next((a, b) for a, b in pairwise(vertices) if b[0] >= flagged)
    return tp0 + Fraction((tp1 - tp0) * (flagged - k0), k1 - k0)


def test_enclosure():
    seen = set()
    for seed in range(80):
        random = np.random.default_rng(seed)
        truth = np.r_[0, 1, random.integers(0, 2, 5)]
        a, b = random.integers(1, 4, (2, 7)) + truth
        b = 10 * a if seed % 20 == 0 else b
        signs = {np.sign(found_when_flagging(truth, a, k) - found_when_flagging(truth, b, k)) for k in range(1, 8)} - {
            0
        }
        expected = {(): "identical", (1,): "a", (-1,): "b", (-1, 1): "cross"}[tuple(sorted(signs))]
        assert evaluate(truth, y_score={"a": a, "b": b}).to_dict()["enclosures"][0]["verdict"] == expected
        seen.add(expected)
    assert len(seen) == 4


def best_threshold(truth, score, merit):
    return max(np.unique(score), key=lambda each: (merit(*counts(truth, score, each)), each))


@pytest.mark.parametrize("ties", [False, True])
def test_operating_points(ties):
    truth, score = binary(1, ties=ties)
    positives, negatives = int(truth.sum()), int((1 - truth).sum())
    (grid,) = evaluate(truth, y_score=score, target="recall>=0.9", cost_fp=1, cost_fn=4).to_dict()["threshold_grids"]
    merits = {
        ("best_f", "f2"): lambda tp, fp: Fraction(5 * tp, tp + fp + 4 * positives),
        ("youden", ""): lambda tp, fp: Fraction(tp, positives) - Fraction(fp, negatives),
        ("target", "recall>=0.9"): lambda tp, fp: (tp / positives >= 0.9, -fp),
        ("cost", ""): lambda tp, fp: -fp - 4 * (positives - tp),
    }
    chosen = {(each["kind"], each["rule"]): each["threshold"] for each in grid["points"]}
    assert {goal: chosen[goal] for goal in merits} == {
        goal: best_threshold(truth, score, each) for goal, each in merits.items()
    }
    (each,) = grid["counts"]
    assert list(zip(each["tp"], each["fp"], strict=True)) == [counts(truth, score, t) for t in grid["thresholds"]]


def test_a_cross_fitted_threshold_never_sees_its_fold():
    truth, _ = binary(2)
    score, fold, pred = scores_for(truth, 3), np.arange(len(truth)) % 4, np.zeros(len(truth), int)
    for k in range(4):
        rest = fold != k
        threshold = best_threshold(
            truth[rest], score[rest], lambda tp, fp, rest=rest: Fraction(2 * tp, tp + fp + int(truth[rest].sum()))
        )
        pred[~rest] = score[~rest] >= threshold
    (grid,) = evaluate(truth, y_score=score, fold=fold).to_dict()["threshold_grids"]
    point = next(each for each in grid["points"] if each["rule"] == "f1")
    assert point["cross_fitted"]["value"] == pytest.approx(sk.f1_score(truth, pred))
