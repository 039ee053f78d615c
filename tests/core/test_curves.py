"""Drawn curves, enclosure and thresholds, against brute force."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from helpers import binary, scores_for
from scipy import stats
from sklearn import metrics as sk

from reportgen import evaluate
from reportgen.core import curves
from reportgen.core.ranking import rank
from reportgen.core.sweep import sweep
from reportgen.words.numbers import rounded_down


def counts(truth, score, threshold):
    return int((score[truth == 1] >= threshold).sum()), int((score[truth == 0] >= threshold).sum())


@pytest.mark.parametrize("share", [0.02, 0.5])
def test_a_drawn_curve_is_few_real_points_near_the_whole(share):
    truth, score = binary(0, rows=40_000, share=share)
    (curve,) = evaluate(truth, y_score=score).to_dict()["curves"]
    assert len(curve["tp"]) < 700
    assert [counts(truth, score, each) for each in curve["thresholds"]] == list(
        zip(curve["tp"], curve["fp"], strict=True)
    )
    fpr, tpr, _ = sk.roc_curve(truth, score)
    x, y = np.r_[0, curve["fp"]] / curve["negatives"], np.r_[0, curve["tp"]] / curve["positives"]
    # Along x + y both curves are functions, and a gap across it bounds their distance.
    assert np.abs(np.interp(fpr + tpr, x + y, y - x) - (tpr - fpr)).max() / 2**0.5 <= 0.002 * 2**0.5


@pytest.mark.parametrize(("decimals", "weighted"), [(17, False), (5, True)])
def test_a_long_sweep_is_strided_only_where_the_curves_hardly_move(decimals, weighted):
    truth, score = binary(0, rows=1_500_000, share=0.5)
    score = stats.norm.ppf(score).round(decimals) + np.where(score > 0.5, 1, 0)
    weight = np.random.default_rng(0).lognormal(size=len(truth)) if weighted else None
    swept = sweep(rank(score, truth == 1, weight))
    kept = curves.vertices(swept, curves.visible_steps(swept))
    fpr, tpr, thresholds = (
        each[1:] for each in sk.roc_curve(truth, score, sample_weight=weight, drop_intermediate=False)
    )
    tp, fp, at = tpr * swept.positives, fpr * swept.negatives, np.searchsorted(-thresholds, -kept.threshold)
    assert len(at) < len(curves.vertices(swept).tp) * 0.9 and at[-1] == len(tp) - 1
    assert np.allclose([kept.tp, kept.fp], [tp[at], fp[at]], rtol=1e-9)
    of_positives = np.flatnonzero(np.diff(tp, prepend=0))
    nearest = at[np.searchsorted(at, of_positives)]
    for axis in (fpr, tpr, tp / (tp + fp)):
        assert np.abs(axis[nearest] - axis[of_positives]).max() <= 1e-4


def drawn(truth, score, **options):
    content = evaluate(truth, y_score=score, **options).to_dict()
    return content["curves"][0], content["threshold_grids"][0]


def test_a_zoom_to_few_false_alarms_stays_true():
    truth, score = binary(0, rows=200_000, share=0.01, skill=3.5)
    curve, _ = drawn(truth, score)
    fpr, tpr, _ = sk.roc_curve(truth, score, drop_intermediate=False)
    rates = np.geomspace(2e-5, 0.05, 300)
    shown = np.interp(np.log(rates), np.log(np.maximum(curve["fp"], 0.5) / curve["negatives"]), curve["tp"])
    low, high = (np.interp(rates * factor, fpr, tpr) for factor in (0.95, 1.05))
    assert (np.abs(shown / curve["positives"] - (low + high) / 2) <= (high - low) / 2 + 0.003).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_best_threshold_for_any_costs_or_beta_is_kept(seed):
    truth, score = binary(seed, rows=20_000, share=0.1)
    curve, _ = drawn(truth, score)
    fpr, tpr, _ = sk.roc_curve(truth, score, drop_intermediate=False)
    every, kept = (tpr[1:] * truth.sum(), fpr[1:] * (1 - truth).sum()), (np.array(curve["tp"]), np.array(curve["fp"]))
    for ratio in np.random.default_rng(seed).lognormal(1, 1, 10):
        for merit in (lambda tp, fp, r=ratio: r * tp - fp, lambda tp, fp, r=ratio: tp / (tp + fp + r * truth.sum())):
            assert merit(*kept).max() == pytest.approx(merit(*every).max())


@pytest.mark.parametrize("power", [1, 40, 1e-6])
def test_a_shortened_threshold_flags_the_same_rows(power):
    truth, score = binary(1, rows=30_000)
    curve, _ = drawn(truth, score**power)
    short = list(map(rounded_down, curve["thresholds"], curve["places"]))
    assert [counts(truth, score**power, each) for each in short] == list(zip(curve["tp"], curve["fp"], strict=True))
    assert power != 1 or max(len(repr(each)) for each in short) <= 11


def test_stops_follow_rare_positives_and_hold_every_operating_point():
    truth, score = binary(2, rows=50_000, share=0.004, skill=3)
    _, grid = drawn(truth, score**8, cost_fn=30, target="recall>=0.97")
    (each,) = grid["counts"]
    assert np.abs(np.diff(each["tp"])).max() / each["positives"] <= 0.011
    assert {(point["tp"], point["fp"]) for point in grid["points"]} <= set(zip(each["tp"], each["fp"], strict=True))


def test_the_roc_band_covers_pointwise():
    hits = []
    for seed in range(120):
        band = drawn(*binary(seed, rows=400, skill=1.5))[0]["band"]
        true = stats.norm.cdf(1.5 + stats.norm.ppf(band["fpr"]))
        hits.append((np.array(band["low"]) <= true) & (true <= np.array(band["high"])))
    assert 0.92 < np.mean(hits, axis=0)[10:-3].mean() < 0.98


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
