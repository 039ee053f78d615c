"""Answering only when sure: values, errors and cuts, against their definitions."""

import numpy as np
import polars as pl
import pytest
from helpers import binary, estimate, multiclass, multilabel, numbers, value
from scipy import stats

from reportgen import InputError, evaluate, evaluate_files
from reportgen.analysis.measure import planning
from reportgen.core import coverage

NAMES = ["accuracy@coverage0.6", "coverage@accuracy0.8", "aurc"]
KINDS = ["classes", "tied", "lone", "unanswered", "binary"]


def at_each_row(confidence, right, weight):
    """The mass that each row's confidence answers as a cut, and the accuracy on that."""
    taken = (confidence >= confidence[:, None]) * weight
    return taken.sum(axis=1), taken @ right / taken.sum(axis=1)


def oracle(confidence, right, weight):
    answered, accuracy = at_each_row(confidence, right, weight)
    shares = answered / weight.sum()
    return {
        "accuracy@coverage0.6": accuracy[np.where(shares >= 0.6 - 1e-12, shares, 2).argmin()],
        "coverage@accuracy0.8": shares[accuracy >= 0.8 - 1e-12].max(initial=0),
        "aurc": np.average(1 - accuracy, weights=weight),
    }


def model(kind, seed, rows=300):
    """The arguments of `evaluate`, each row's confidence, and whether it is right."""
    if kind == "binary":
        truth, scores = binary(seed, rows, skill=1.8)
        percents = (100 * scores).round()
        return (
            {"y_true": truth, "y_score": percents / 100},
            np.fmax(percents, 100 - percents) / 100,
            truth == (percents >= 50),
        )
    truth, scores = multiclass(seed, rows, ties=kind == "tied")
    pred, confidence = scores.argmax(axis=1), scores.max(axis=1)
    if kind in ("classes", "tied"):
        return {"y_true": truth, "y_score": scores}, confidence, pred == truth
    confidence = confidence.round(2)
    if kind == "unanswered":
        pred[::9] = 4
    names = np.array([*"abcd", "no idea"])
    data = {"y_true": names[truth], "y_pred": names[pred], "y_score": confidence, "classes": list("abcd")}
    return data, np.where(pred == 4, -np.inf, confidence), pred == truth


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_values(kind, is_weighted):
    data, confidence, right = model(kind, 1)
    weight = np.random.default_rng(0).uniform(0.3, 3, 300) if is_weighted else np.ones(300)
    content = evaluate(**data, weight=weight if is_weighted else None, metric=NAMES).to_dict()
    for name, expected in oracle(confidence, right, weight).items():
        found = estimate(content, name)
        assert found["value"] == pytest.approx(expected, abs=1e-9), name
        assert found["low"] <= found["value"] <= found["high"] > found["low"]


def check_counts(curve, confidence, right):
    cuts = [(cut["threshold"], cut["answered"], cut["right"]) for cut in curve["cuts"] if "threshold" in cut]
    for threshold, *counts in [*zip(curve["thresholds"], curve["answered"], curve["right"], strict=True), *cuts]:
        assert counts == [(confidence >= threshold).sum(), right[confidence >= threshold].sum()]
    assert (curve["rows"], curve["answered"][-1]) == (len(right), np.isfinite(confidence).sum())


@pytest.mark.parametrize("metric", [[], NAMES])
@pytest.mark.parametrize("kind", KINDS)
def test_every_cut_reproduces_its_counts(kind, metric):
    data, confidence, right = model(kind, 2)
    curves = evaluate(**data, metric=metric).to_dict().get("coverage_curves", [])
    assert len(curves) == (0 if kind == "binary" and not metric else 1)
    for curve in curves:
        check_counts(curve, confidence, right)
        assert len(curve["thresholds"]) <= (203 if metric else 52)


@pytest.mark.parametrize("metric", [[], NAMES])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_round_and_extreme_confidences_are_shown_as_they_were_given(precision, metric):
    levels = [1.0, 0.999999, 0.9995, 0.999, 0.95, 0.83, 0.7, 0.57]
    confidence = np.resize(levels, 160).astype(precision)
    truth = np.arange(160) % 3
    pred = np.where(np.arange(160) % 7, truth, (truth + 1) % 3)
    (curve,) = evaluate(truth, y_pred=pred, y_score=confidence, metric=metric).to_dict()["coverage_curves"]
    assert curve["answered"] == list(range(20, 161, 20))
    assert curve["thresholds"][-4:] == levels[-4:]
    check_counts(curve, confidence, pred == truth)


def test_the_histogram_moves_each_confidence_to_the_edge_at_or_under_it():
    edges = coverage.EDGES
    confidence = np.concatenate([edges, np.nextafter(edges[1:], 0), [1.001, coverage.NO_ANSWER]])
    side = coverage.histogram(confidence, np.ones(len(confidence), bool), None, None, edges).positives
    assert side.at_least(edges).tolist() == (confidence >= edges[:, None]).sum(axis=1).tolist()


@pytest.mark.parametrize(("kind", "target"), [("classes", 0.8), ("lone", 0.75), ("binary", 0.9), ("classes", 0.99)])
def test_the_safe_cut_is_the_widest_whose_exact_bound_meets_the_target(kind, target):
    data, confidence, right = model(kind, 3, rows=900)
    answered, accuracy = at_each_row(confidence, right, np.ones(900))
    hits = (answered * accuracy).round()
    bounds = stats.beta.ppf(0.01, hits, answered - hits + 1)
    (curve,) = evaluate(**data, metric=f"coverage@accuracy{target}").to_dict()["coverage_curves"]
    plain, safe = curve["cuts"]
    assert safe.get("answered", 0) == answered[bounds >= target].max(initial=0) < plain["answered"]
    assert ("answered" in safe) == (target < 0.99)
    wilson = stats.binomtest(plain["right"], plain["answered"]).proportion_ci(method="wilson")
    assert (plain["low"], plain["high"]) == pytest.approx(wilson)


def test_copies_in_a_cluster_make_no_cut_safer():
    data, _, _ = model("classes", 3, rows=900)
    copies = {name: np.repeat(column, 5, axis=0) for name, column in data.items()}

    def safe_coverage(**arguments):
        (curve,) = evaluate(**arguments, metric="coverage@accuracy0.8").to_dict()["coverage_curves"]
        return curve["cuts"][1]["answered"] / curve["rows"]

    clustered = safe_coverage(**copies, cluster=np.arange(4500) // 5)
    assert safe_coverage(**data) == pytest.approx(clustered, abs=0.01)
    assert clustered < safe_coverage(**copies) - 0.03


def test_the_error_of_the_area_by_finite_differences():
    data, confidence, right = model("unanswered", 4, rows=90)
    weight, cluster = np.random.default_rng(0).uniform(0.3, 3, 90), np.arange(90) % 30
    content = evaluate(**data, weight=weight, cluster=cluster, metric="aurc").to_dict()
    moved = [oracle(confidence, right, weight * (1 + 1e-6 * (cluster == at)))["aurc"] for at in range(30)]
    influences = (np.array(moved) - oracle(confidence, right, weight)["aurc"]) / 1e-6
    assert estimate(content, "aurc")["se"] == pytest.approx(np.sqrt((influences**2).sum() * 30 / 29), rel=1e-4)


def test_the_errors_at_a_cut_match_a_bootstrap():
    data, confidence, right = model("classes", 5, rows=500)
    content = evaluate(**data, metric=NAMES).to_dict()
    draws = [oracle(confidence, right, weight) for weight in np.random.default_rng(0).exponential(size=(150, 500))]
    for name in NAMES:
        assert estimate(content, name)["se"] == pytest.approx(np.std([draw[name] for draw in draws]), rel=0.3), name


def test_the_interval_reaches_across_a_tie_that_only_just_meets_the_target():
    confidence = np.repeat([0.9, 0.8, 0.5], [400, 300, 300])
    right = np.concatenate([np.arange(400) < 390, np.arange(300) < 242, np.arange(300) < 100])
    truth = np.arange(1000) % 3
    pred = np.where(right, truth, (truth + 1) % 3)
    report = evaluate(truth, y_pred=pred, y_score=confidence, metric="coverage@accuracy0.9")
    found = estimate(report.to_dict(), "coverage@accuracy0.9")
    # The first tie alone may be the truth, and its own share is uncertain too.
    assert (found["value"], found["low"]) == pytest.approx((0.7, 0.4 - 0.03), abs=0.002)


def test_slices_share_the_cut_and_folds_choose_their_own():
    data, confidence, right = model("classes", 6)
    site, fold = np.where(confidence < 0.4, "low", np.resize(["x", "y"], 300)), np.arange(300) % 3
    content = evaluate(**data, slice={"site": site}, metric=NAMES).to_dict()
    for_accuracy, _, for_coverage = (
        confidence >= cut.get("threshold", 2) for cut in content["coverage_curves"][0]["cuts"]
    )
    assert value(content, NAMES[0], by="site", group="x") == pytest.approx(right[for_coverage & (site == "x")].mean())
    assert value(content, NAMES[1], by="site", group="x") == pytest.approx(for_accuracy[site == "x"].mean())
    assert estimate(content, NAMES[0], by="site", group="low")["reason"] == "none_confident"
    assert value(content, NAMES[1], by="site", group="low") == 0

    report = evaluate(**data, fold=fold, metric=NAMES)
    by_fold = [oracle(confidence[fold == at], right[fold == at], np.ones(100)) for at in range(3)]
    for name in NAMES:
        assert report.value(name) == pytest.approx(np.mean([each[name] for each in by_fold]))


def rivals(rows=1200):
    """Two models with the same answers. Only the confidence of `knows` tells which are right."""
    data, confidence, _ = model("lone", 7, rows)
    scores = {"guesses": np.random.default_rng(0).permutation(confidence), "knows": confidence}
    return data | {"y_pred": dict.fromkeys(scores, data["y_pred"]), "y_score": scores}


@pytest.mark.parametrize("name", NAMES)
def test_as_the_primary_metric(name):
    content = evaluate(**rivals(), primary=name).to_dict()
    assert (content["verdict"]["leader"], content["verdict"]["decided"]) == ("knows", True)
    commonest = np.unique(rivals()["y_true"], return_counts=True)[1].max() / 1200
    (baseline,) = [each["value"] for each in content["baselines"] if each["metric"] == name]
    assert baseline == pytest.approx(dict(zip(NAMES, [commonest, 0, 1 - commonest], strict=True))[name])


def test_gates_and_changes(write, run, metrics):
    data = rivals()
    for name, confidence in data["y_score"].items():
        write({"y_true": data["y_true"], "y_pred": data["y_pred"][name], "confidence": confidence}, f"{name}/m.csv")
    asked = [part for name in NAMES for part in ("--metric", name)]
    assert run("build", "knows/m.csv", *asked, "--no-pdf", "-o", "before").code == 0
    changes = {each["metric"]: each for each in metrics("guesses/m.csv", *asked, "--baseline", "before")["changes"]}
    assert all(changes[name]["paired"] and changes[name]["p"] < 0.01 for name in NAMES)
    codes = [run("check", f"{name}/m.csv", "--gate", "coverage@accuracy0.8>=0.3").code for name in data["y_score"]]
    assert codes == [1, 0]


@pytest.mark.parametrize("metric", [[], NAMES])
def test_a_stream_gives_the_same(metric, tmp_path):
    data, _, _ = model("unanswered", 8, rows=600)
    frame = pl.DataFrame({"y_true": data["y_true"], "y_pred": data["y_pred"], "confidence": data["y_score"]})
    (tmp_path / "parts").mkdir()
    for at, part in enumerate(frame.iter_slices(170)):
        part.write_parquet(f"parts/part-{at}.parquet")
    whole, split = (evaluate_files("parts", stream=way, classes=list("abcd"), metric=metric) for way in (False, True))
    assert numbers(split.to_dict()) == pytest.approx(numbers(whole.to_dict()), abs=1e-9)
    assert split.to_dict()["coverage_curves"] == whole.to_dict()["coverage_curves"]


def test_the_cuts_of_a_binned_stream_reproduce_their_counts(monkeypatch):
    monkeypatch.setattr(planning.Plan, "most_entries", lambda plan, scope: 300)
    data, confidence, right = model("classes", 9, rows=900)
    pl.DataFrame({"y_true": data["y_true"]} | {f"prob_{at}": data["y_score"][:, at] for at in range(4)}).write_parquet(
        "a.parquet"
    )
    content = evaluate_files("a.parquet", stream=True, metric=NAMES).to_dict()
    check_counts(content["coverage_curves"][0], confidence, right)
    for name, expected in oracle(confidence, right, np.ones(900)).items():
        assert value(content, name) == pytest.approx(expected, abs=0.02)


def test_what_has_no_confidence_is_refused():
    tags = [["B-PER", "O"], ["O", "B-LOC"]]
    truth, scores = multilabel(0)
    for data in ({"y_true": tags, "y_pred": tags}, {"y_true": truth, "y_score": scores}):
        with pytest.raises(InputError, match="for binary and multiclass tasks"):
            evaluate(**data, metric="aurc")
    with pytest.raises(InputError, match="needs a confidence beside each predicted label"):
        evaluate([0, 1, 2], y_pred=[0, 1, 1], primary="aurc")
