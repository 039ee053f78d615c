"""The verdict over seeds, folds, data sets and many models, against SciPy and direct calculation."""

from itertools import product

import numpy as np
import pytest
from helpers import binary, codes, comparison, estimate, multiclass, scores_for, value
from scipy import stats
from sklearn import metrics as sk

from reportgen import evaluate
from reportgen.core import ranks

TRUTH, _ = binary(0, 240)


def outcome(record):
    return [record[key] for key in ("difference", "low", "high", "p")]


def t_test(gap, variance, df):
    error = np.sqrt(variance)
    return [gap, *stats.t.interval(0.95, df, gap, error), 2 * stats.t.sf(abs(gap) / error, df)]


def runs(seed, skills, truth=TRUTH):
    """The scores of training runs that share most of their error, as (seeds, rows)."""
    random = np.random.default_rng(seed)
    shared = random.normal(size=len(truth))
    return stats.logistic.cdf(
        [skill * (truth - 0.5) + shared + 0.4 * random.normal(size=len(truth)) for skill in skills]
    )


def over_seeds(a, b, **options):
    seed = np.repeat(np.arange(len(a)), len(TRUTH))
    return evaluate(np.tile(TRUTH, len(a)), y_score={"a": a.ravel(), "b": b.ravel()}, seed=seed, **options).to_dict()


def obuchowski_rockette(*models):
    """The variance of a mean accuracy or of a difference, and its degrees of freedom; from (seeds, rows) of 0 and 1."""
    influences = [(right - right.mean(axis=1, keepdims=True)) / right.shape[1] for right in models]
    means, seeds = [each.mean(axis=0) for each in influences], len(models[0])
    variance = ((means[0] - means[1] if means[1:] else means[0]) ** 2).sum()
    scatters = [right.mean(axis=1).var(ddof=1) for right in models]
    for each, mean, scatter in zip(influences, means, scatters, strict=True):
        variance += max(0, scatter - ((each - mean) ** 2).sum() / (seeds - 1)) / seeds
    df = variance**2 / sum((scatter / seeds) ** 2 / (seeds - 1) for scatter in scatters)
    return variance, max(seeds - 1, np.floor(df * 10) / 10)


A, B = runs(1, [1.0, 1.5, 2.0, 1.7]), runs(2, [1.3, 0.9, 1.4, 1.2])


def test_the_test_over_seeds():
    content = over_seeds(A, B, primary="accuracy")
    a, b = ((scores >= 0.5) == TRUTH for scores in (A, B))
    expected = t_test(a.mean() - b.mean(), *obuchowski_rockette(a, b))
    assert outcome(comparison(content, "accuracy", "seeds")) == pytest.approx(expected)
    assert (content["rows"], content["verdict"]["test"]) == (240, "seeds")
    found = estimate(content, "accuracy", model="a")
    assert [found["se"] ** 2, found["sd"]] == pytest.approx([obuchowski_rockette(a)[0], a.mean(axis=1).std(ddof=1)])


def test_every_number_over_seeds_is_a_mean_of_the_runs():
    content = over_seeds(A, B, slice=np.tile(np.arange(240) % 2, 4))
    assert value(content, "roc_auc", model="a") == pytest.approx(np.mean([sk.roc_auc_score(TRUTH, run) for run in A]))
    f1 = np.mean([sk.f1_score(TRUTH[1::2], run[1::2] >= 0.5) for run in B])
    assert value(content, "f1", model="b", by="slice", group="1") == pytest.approx(f1)
    matrix = np.mean([sk.confusion_matrix(TRUTH, run >= 0.5) for run in A], axis=0)
    assert [count for *_, count in content["matrices"][0]["cells"]] == matrix.ravel().tolist()
    drawn = [*content["curves"], *content["threshold_grids"][0]["counts"]]
    assert {(each["positives"], each["negatives"]) for each in drawn} == {(TRUTH.sum(), 240 - TRUTH.sum())}
    curve = content["f_curves"]
    assert curve["values"]["a"][curve["betas"].index(1)] == pytest.approx(value(content, "f1", model="a"))


def test_the_listed_mistakes_are_the_first_seed_s():
    mistakes = over_seeds(A, B, show={"row": np.tile(np.arange(240), 4)})["mistakes"]
    confidence = np.where(TRUTH == 1, 0.5 - A, A - 0.5)[0]
    assert [int(each["shown"][0]) for each in mistakes if each["model"] == "a"] == np.argsort(-confidence)[:20].tolist()


def test_two_or_three_seeds_bring_a_caution():
    findings = [over_seeds(A[:count], B[:count])["findings"] for count in (2, 3, 4)]
    assert [[f["level"] for f in each if f["code"] == "few_seeds"] for each in findings] == [["warning"], ["note"], []]


def test_copies_of_one_run_add_no_certainty():
    once = evaluate(TRUTH, y_score={"a": A[0], "b": B[0]}).to_dict()
    copied = over_seeds(A[[0] * 5], B[[0] * 5])
    assert outcome(comparison(copied, "roc_auc", "seeds")) == pytest.approx(
        outcome(comparison(once, "roc_auc", "delong"))
    )


def test_seeds_with_their_own_test_sets_get_an_upper_bound():
    studies = [binary(seed, 200) for seed in range(4)]
    right = np.array([(scores >= 0.5) == truth for truth, scores in studies])
    truth, scores = map(np.concatenate, zip(*studies, strict=True))
    content = evaluate(truth, y_score=scores, seed=np.repeat(range(4), 200)).to_dict()
    expected = right.var(axis=1).mean() / 200 + right.mean(axis=1).var(ddof=1) / 4
    assert estimate(content, "accuracy")["se"] ** 2 == pytest.approx(expected)
    assert "seeds_differ" in codes(content)


def test_seeds_widen_the_test_over_folds():
    fold = np.arange(240) % 4
    content = over_seeds(A, B, fold=np.tile(fold, 4))
    a, b = (
        np.array([[sk.roc_auc_score(TRUTH[fold == k], run[fold == k]) for k in range(4)] for run in m]) for m in (A, B)
    )
    parts = [(a - b).var(axis=1, ddof=1).mean() * (1 / 16 + 1 / 3), *(m.mean(axis=1).var(ddof=1) / 4 for m in (a, b))]
    df = np.floor(10 * sum(parts) ** 2 / sum(part**2 / 3 for part in parts)) / 10
    assert outcome(comparison(content, "roc_auc", "corrected_t")) == pytest.approx(
        t_test((a - b).mean(), sum(parts), df)
    )


def on_scales(count, rows=300):
    """In each group a ranks far better, but its scores have another scale there, so that b wins on the pooled rows."""
    group, truth = np.repeat(np.arange(count), rows), binary(3, count * rows)[0]
    return truth, {"a": scores_for(truth, 1, 2.5) + 3 * group, "b": scores_for(truth, 2, 1.2)}, group


@pytest.mark.parametrize(
    ("kind", "count", "test"), [("fold", 5, "corrected_t"), ("dataset", 6, "wilcoxon"), ("dataset", 5, "each_dataset")]
)
def test_the_leader_comes_from_the_numbers_that_are_tested(kind, count, test):
    truth, scores, group = on_scales(count)
    report = evaluate(truth, y_score=scores, **{kind: group})
    verdict = report.to_dict()["verdict"]
    assert report.value("roc_auc", "a") < report.value("roc_auc", "b")
    assert (verdict["leader"], verdict["decided"], verdict["test"], verdict["by"]) == ("a", True, test, kind)
    mean = np.mean([sk.roc_auc_score(truth[group == at], scores["a"][group == at]) for at in range(count)])
    assert f"its ROC AUC is {mean:.3f} against" in " ".join(repr(report).split())


def test_few_data_sets_must_each_be_won():
    truth, scores, group = on_scales(3)
    scores["b"] = np.where(group == 2, scores["a"] + np.random.default_rng(0).normal(0, 0.02, 900), scores["b"])
    content = evaluate(truth, y_score=scores, dataset=group).to_dict()
    alone = [
        comparison(
            evaluate(truth[group == at], y_score={m: s[group == at] for m, s in scores.items()}).to_dict(),
            "roc_auc",
            "delong",
        )
        for at in range(3)
    ]
    found = comparison(content, "roc_auc", "each_dataset")
    assert np.array(list(map(outcome, found["sets"]))) == pytest.approx(np.array(list(map(outcome, alone))))
    assert not content["verdict"]["decided"]
    assert (found["low"], found["high"]) == pytest.approx((min(t["low"] for t in alone), max(t["high"] for t in alone)))


def test_ranks_and_friedman_with_folds_averaged_first():
    truth, _ = binary(4, 7 * 120)
    dataset, fold = np.repeat(np.arange(7), 120), np.arange(840) % 3
    scores = {name: scores_for(truth, at, 1.2 + 0.1 * at) for at, name in enumerate("abc")}
    content = evaluate(truth, y_score=scores, dataset=dataset, fold=fold).to_dict()
    cells = [(dataset == at) & (fold == k) for at, k in product(range(7), range(3))]
    areas = np.reshape(
        [[sk.roc_auc_score(truth[cell], each[cell]) for cell in cells] for each in scores.values()], (3, 7, 3)
    )
    means = areas.mean(axis=2)
    assert [rank["mean_rank"] for rank in content["ranks"]] == pytest.approx(
        stats.rankdata(-means, axis=0).mean(axis=1)
    )
    assert content["omnibus"]["p"] == pytest.approx(stats.friedmanchisquare(*means).pvalue)
    found = estimate(content, "roc_auc", model="b", by="dataset", group="2")
    assert [found["value"], found["sd"]] == pytest.approx([means[1, 2], areas[1, 2].std(ddof=1)])
    tests = [each["p"] for each in content["comparisons"] if (each["metric"], each["test"]) == ("roc_auc", "wilcoxon")]
    assert tests == pytest.approx([stats.wilcoxon(means[i], means[j]).pvalue for i, j in ((0, 1), (0, 2), (1, 2))])


def test_each_data_set_has_its_own_classes_and_baseline():
    (few, few_scores), (many, many_scores) = multiclass(1, classes=3, skill=3.0), multiclass(2, classes=9, skill=1.0)
    truth, pred = np.append(few, many + 3), np.append(few_scores.argmax(axis=1), many_scores.argmax(axis=1) + 3)
    content = evaluate(truth, pred, dataset=np.repeat([0, 1], 300)).to_dict()
    expected = np.mean(
        [sk.f1_score(truth[rows], pred[rows], average="macro") for rows in np.arange(600).reshape(2, -1)]
    )
    assert value(content, "f1_macro", by="dataset", across="mean") == pytest.approx(expected)
    assert next(each["value"] for each in content["baselines"] if each["metric"] == "f1_macro") == pytest.approx(
        (1 / 3 + 1 / 9) / 2
    )
    assert content["verdict"]["decided"]


@pytest.mark.parametrize("seed", range(30))
def test_wilcoxon_is_exact_with_ties_and_zeros_and_agrees_with_its_interval(seed):
    random = np.random.default_rng(seed)
    gaps = np.append(random.normal(0.7, 1, random.integers(5, 11)).round(seed % 3), 1.0)
    signed = stats.rankdata(np.abs(gaps[gaps != 0]))
    sums = np.array(list(product((-1, 1), repeat=len(signed)))) @ signed
    found = ranks.wilcoxon(gaps, 0.95)
    assert found.p == pytest.approx(np.mean(np.abs(sums) >= abs(signed @ np.sign(gaps[gaps != 0]))))
    assert (found.p < 0.05) == (not found.low <= 0 <= found.high)
    assert found.low <= found.difference <= found.high


def test_the_hodges_lehmann_interval_ends_where_the_test_starts_to_reject():
    gaps = np.random.default_rng(0).normal(0.3, 1, 14)
    _, low, high, _ = ranks.wilcoxon(gaps, 0.95)
    rejects = [
        stats.wilcoxon(gaps - shift).pvalue < 0.05 for shift in (low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9)
    ]
    assert rejects == [True, False, False, True]
    many = np.random.default_rng(1).normal(0.1, 1, 300)
    assert ranks.wilcoxon(many, 0.95).p == pytest.approx(stats.wilcoxon(many).pvalue)


@pytest.mark.parametrize("models", [3, 4, 9])
def test_friedman_with_ties_and_the_critical_difference(models):
    values = np.random.default_rng(models).normal(np.arange(models) / 4, 1, (8, models)).round()
    assert ranks.friedman(stats.rankdata(values, axis=1)) == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)
    expected = stats.studentized_range.ppf(0.95, models, np.inf) * np.sqrt(models * (models + 1) / (12 * 8))
    assert ranks.critical_difference(models, 8, 0.95) == pytest.approx(expected)


def wrong_on(rows):
    return np.where(np.isin(np.arange(240), rows), 1 - TRUTH, TRUTH)


def test_poor_models_change_nothing():
    rivals = {"a": wrong_on(range(8)), "b": wrong_on(range(8, 28))}
    poor = {f"poor{at}": wrong_on(range(at, 240, 3)) for at in range(6)}
    alone, crowded = (evaluate(TRUTH, each, primary="accuracy").to_dict() for each in (rivals, rivals | poor))
    assert crowded["verdict"] == alone["verdict"]
    assert (alone["verdict"]["decided"], alone["verdict"]["best"]) == (True, ["a"])
    assert crowded["comparisons"][0]["p"] < 0.05 < crowded["comparisons"][0]["p_adjusted"]


def test_the_models_that_cannot_be_ruled_out():
    """Against c, p is 0.036: a win in a verdict, but not at the level that three rivals leave."""
    preds = {
        "a": wrong_on(range(8)),
        "b": wrong_on(range(8, 18)),
        "c": wrong_on(range(20, 40)),
        "d": wrong_on(range(60)),
    }
    report = evaluate(TRUTH, preds, primary="accuracy")
    verdict = report.to_dict()["verdict"]
    assert (verdict["undecided"], verdict["best"]) == (["b"], ["a", "b", "c"])
    assert "The best could be any of a, b and c." in " ".join(repr(report).split())


def test_stray_answers_change_the_primary_metric():
    truth, scores = multiclass(0)
    pred = np.where(np.arange(300) < 9, 10 + np.arange(300), scores.argmax(axis=1))
    assert evaluate(truth, pred).to_dict()["verdict"]["metric"] == "balanced_accuracy"
