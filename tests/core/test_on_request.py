"""The metrics on request: values, errors and tests, against definitions and other libraries."""

import numpy as np
import pytest
from helpers import binary, comparison, estimate, multiclass, scores_for, value
from scipy import optimize, special
from sklearn import metrics as sk

from reportgen import InputError, evaluate
from reportgen.catalogue import METRICS, parse_name
from reportgen.render.wording.language import language


def best_recall(is_allowed):
    def oracle(truth, scores, weight, _):
        fpr, recall, _ = sk.roc_curve(truth, scores, sample_weight=weight, drop_intermediate=False)
        tp, fp = recall[1:] * (weight @ truth), fpr[1:] * (weight @ (1 - truth))
        return recall[1:][is_allowed(fpr[1:], tp / (tp + fp))].max(initial=0)

    return oracle


def in_top(scores, weight, share=0.2):
    """How much of each row is taken."""
    above, tied = (scores > scores[:, None]) @ weight, (scores == scores[:, None]) @ weight
    return weight * ((share * weight.sum() - above) / tied).clip(0, 1)


def logit(scores):
    return special.logit(scores.clip(1e-9, 1 - 1e-9))


def slope(truth, scores, weight, _):
    design = np.column_stack([np.ones(len(scores)), logit(scores)])
    fit = optimize.root(lambda line: (weight * (truth - special.expit(design @ line))) @ design, [0, 0], tol=1e-13)
    return fit.x[1]


def intercept(truth, scores, weight, _):
    return optimize.brentq(lambda a: weight @ (truth - special.expit(a + logit(scores))), -9, 9, xtol=1e-14)


ORACLES = {
    "alert_rate": lambda y, s, w, v: np.average(s >= 0.5, weights=w),
    "prevalence": lambda y, s, w, v: np.average(y, weights=w),
    "mean_score": lambda y, s, w, v: np.average(s, weights=w),
    "lr_plus": lambda y, s, w, v: sk.class_likelihood_ratios(y, s >= 0.5, sample_weight=w)[0],
    "lr_minus": lambda y, s, w, v: sk.class_likelihood_ratios(y, s >= 0.5, sample_weight=w)[1],
    "cost": lambda y, s, w, v: np.average(np.where(y, 5 * (s < 0.5), 2 * (s >= 0.5)), weights=w),
    "kappa_quadratic": lambda y, s, w, v: sk.cohen_kappa_score(y, s >= 0.5, weights="quadratic", sample_weight=w),
    "roc_auc@fpr0.2": lambda y, s, w, v: sk.roc_auc_score(y, s, max_fpr=0.2, sample_weight=w),
    "recall@fpr0.2": best_recall(lambda fpr, precision: fpr <= 0.2 + 1e-12),
    "recall@precision0.6": best_recall(lambda fpr, precision: precision >= 0.6 - 1e-12),
    "precision@top0.2": lambda y, s, w, v: np.average(y, weights=in_top(s, w)),
    "recall@top0.2": lambda y, s, w, v: in_top(s, w) @ y / (w @ y),
    "value@top0.2": lambda y, s, w, v: in_top(s, w) @ (y * v) / (w @ (y * v)),
    "calibration_slope": slope,
    "calibration_intercept": intercept,
    "calibration_slope_error": lambda *data: abs(slope(*data) - 1),
    "calibration_intercept_error": lambda *data: abs(intercept(*data)),
}
SMOOTH = [name for name in ORACLES if not name.startswith(("recall@", "precision@", "value@"))]


def study(seed, rows=240):
    random, (truth, scores) = np.random.default_rng(seed), binary(seed, rows, ties=seed % 2)
    weight = random.uniform(0.3, 3, rows) if seed > 1 else np.ones(rows)
    return truth, scores.clip(0.02, 0.98), weight, random.lognormal(3, 0.5, rows)


def report_on(truth, scores, weight, worth, **options):
    return evaluate(
        truth, y_score=scores, weight=weight, value=worth, metric=list(ORACLES), cost_fp=2, cost_fn=5, **options
    )


def test_each_has_an_oracle_and_its_own_names():
    # The others are in `test_abstaining.py` and `test_samples.py`.
    on_request = {base for base, each in METRICS.items() if each.on_request and not each.is_of_abstaining}
    assert {parse_name(name).base for name in ORACLES} == on_request - {"accuracy_majority"}
    assert [len(set(map(language(code).metric, ORACLES))) for code in ("en", "zh")] == [len(ORACLES)] * 2
    assert not ORACLES.keys() & {
        each["metric"] for each in evaluate(*binary(0, ties=True)[:1] * 2).to_dict()["estimates"]
    }


@pytest.mark.parametrize("seed", range(6))
def test_values(seed):
    content = report_on(*study(seed)).to_dict()
    for name, oracle in ORACLES.items():
        found = estimate(content, name)
        assert found["value"] == pytest.approx(oracle(*study(seed)), abs=1e-3 if "calib" in name else 1e-9), name
        assert found["low"] <= found["value"] <= found["high"] > found["low"]


def test_errors_by_finite_differences_with_weights_ties_and_clusters():
    truth, scores, weight, worth = study(3, rows=90)
    cluster = np.arange(90) % 30
    content = report_on(truth, scores, weight, worth, cluster=cluster).to_dict()
    for name in SMOOTH:
        moved = [ORACLES[name](truth, scores, weight * (1 + 1e-5 * (cluster == at)), worth) for at in range(30)]
        influences = (np.array(moved) - ORACLES[name](truth, scores, weight, worth)) / 1e-5
        assert estimate(content, name)["se"] == pytest.approx(np.sqrt((influences**2).sum() * 30 / 29), rel=0.005), name


def test_the_errors_of_the_others_match_a_bootstrap():
    data, random = study(0, rows=700), np.random.default_rng(0)
    content, weights = report_on(*data).to_dict(), random.exponential(size=(120, 700))
    for name in ORACLES.keys() - SMOOTH:
        spread = np.std([ORACLES[name](*data[:2], weight, data[3]) for weight in weights])
        assert estimate(content, name)["se"] == pytest.approx(spread, rel=0.3), name


def test_quadratic_kappa_needs_an_order():
    truth, scores = multiclass(0)
    names, pred = np.array(["mild", "bad", "worse", "grave"]), scores.argmax(axis=1)
    with pytest.raises(InputError, match="needs the classes' order"):
        evaluate(names[truth], names[pred], metric="kappa_quadratic")
    for arguments in ((truth, pred), (names[truth], names[pred], None, names)):
        found = evaluate(*arguments, metric="kappa_quadratic").value("kappa_quadratic")
        assert found == pytest.approx(sk.cohen_kappa_score(truth, pred, weights="quadratic"))


@pytest.mark.parametrize("weight", [None, [0.01] * 30 + [0.02] * 40], ids=["plain", "weighted by class"])
def test_an_empty_cell_gets_half_a_row(weight):
    report = evaluate([1] * 30 + [0] * 40, [1] * 20 + [0] * 50, weight=weight, metric="lr_plus")
    found = estimate(report.to_dict(), "lr_plus")
    ratio, error = (20.5 / 31) / (0.5 / 41), np.sqrt(1 / 20.5 - 1 / 31 + 1 / 0.5 - 1 / 41)
    assert [found[key] for key in ("value", "low", "high")] == pytest.approx(
        ratio * np.exp(np.array([0, -1, 1]) * 1.959964 * error)
    )


def test_they_are_compared_headlined_gated_and_followed():
    truth, _ = binary(0, rows=1500)
    scores, name = {"weak": scores_for(truth, 1, 0.8), "strong": scores_for(truth, 2, 2)}, "recall@fpr0.05"
    evaluate(truth, y_score=scores["weak"], primary=name).save("old")
    report = evaluate(
        truth, y_score=scores, primary=name, gate=["lr_plus>=1", f"strong:{name}.change.low>0"], baseline="old"
    )
    content = report.to_dict()
    assert (content["verdict"]["leader"], content["verdict"]["decided"]) == ("strong", True)
    assert comparison(content, "lr_plus", "mover")["high"] < 0
    assert [gate["passed"] for gate in content["gates"]] == [True] * 3
    assert [each["paired"] for each in content["changes"] if each["metric"] == name] == [True, True]
    assert all(heading in repr(report) for heading in ("Recall at FPR 0.05", "LR+", "Recall (sensitivity)"))


def test_the_slope_nearest_to_one_wins():
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, 4000)
    truth, scores = (
        random.random(4000) < special.expit(logits),
        {"timid": special.expit(logits / 2), "right": special.expit(logits)},
    )
    content = evaluate(truth, y_score=scores, primary="calibration_slope").to_dict()
    assert value(content, "calibration_slope", model="timid") > value(content, "calibration_slope", model="right")
    assert (content["verdict"]["leader"], content["verdict"]["decided"]) == ("right", True)


def test_a_stream_agrees(write, metrics):
    truth, scores, weight, worth = study(2)
    options = [word for name in ORACLES for word in ("--metric", name)] + ["--cost-fn", 5]
    data = write({"y_true": truth, "y_score": scores, "w": weight, "amount": worth})
    whole, streamed = (
        metrics(data, "--weight", "w", "--value", "amount", *options, *more) for more in ([], ["--stream"])
    )
    for name in ORACLES:
        assert estimate(streamed, name)["low"] == pytest.approx(estimate(whole, name)["low"]), name


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metric": "value@top0.1"}, "Give `?value"),
        ({"primary": "alert_rate"}, "neither more nor less"),
        ({"metric": "recall@fpr2"}, "no metric"),
    ],
)
def test_refusals(options, words):
    truth, scores = binary(0)
    with pytest.raises(InputError, match=words):
        evaluate(truth, y_score=scores, **options)
    truth, scores = multiclass(0)
    with pytest.raises(InputError, match="for a binary task"):
        evaluate(truth, y_score=scores, metric="recall@top0.1")


@pytest.mark.parametrize("seed", range(4))
def test_classes_that_meet_in_one_tie_have_no_slope(seed):
    """The likelihood then rises without end as the slope grows."""
    truth = np.repeat([1, 0, 0], [3, 7, 30])
    scores = np.repeat([1.0, 1.0, 0.0], [3, 7, 30])
    weight = np.random.default_rng(seed).uniform(0.5, 2, 40)
    content = evaluate(truth, y_score=scores, weight=weight, metric="calibration_slope").to_dict()
    assert value(content, "calibration_slope") is None


def test_the_slope_of_more_rows_than_are_counted_at_once():
    truth, scores = binary(0, rows=450_000)
    expected = slope(truth, scores, np.ones(len(truth)), None)
    report = evaluate(truth, y_score=scores, metric="calibration_slope")
    assert report.value("calibration_slope") == pytest.approx(expected, abs=1e-3)
