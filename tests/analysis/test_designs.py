"""The verdict over seeds, folds, data sets and many models, against SciPy and direct calculation."""

from itertools import combinations, product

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
    """The outcome that a t-test should have."""
    error = np.sqrt(variance)
    low, high = stats.t.interval(0.95, df, gap, error)
    p = 2 * stats.t.sf(abs(gap) / error, df)
    return [gap, low, high, p]


def runs(seed, skills):
    """The scores of training runs that share most of their error, as (seeds, rows)."""
    random = np.random.default_rng(seed)
    shared = random.normal(size=len(TRUTH))
    logits = [skill * (TRUTH - 0.5) + shared + 0.4 * random.normal(size=len(TRUTH)) for skill in skills]
    return stats.logistic.cdf(logits)


def over_seeds(a, b, **options):
    seed = np.repeat(np.arange(len(a)), len(TRUTH))
    return evaluate(np.tile(TRUTH, len(a)), y_score={"a": a.ravel(), "b": b.ravel()}, seed=seed, **options).to_dict()


def obuchowski_rockette(*models):
    """The variance of a mean accuracy or of a difference, and its degrees of freedom; from (seeds, rows) of 0 and 1."""
    seeds, rows = models[0].shape
    mean_influences = []
    scatters = []
    from_training = 0
    for is_right in models:
        influences = (is_right - is_right.mean(axis=1, keepdims=True)) / rows
        mean_influence = influences.mean(axis=0)
        scatter = is_right.mean(axis=1).var(ddof=1)
        scatter_from_rows = ((influences - mean_influence) ** 2).sum() / (seeds - 1)
        from_training += max(0, scatter - scatter_from_rows) / seeds
        mean_influences.append(mean_influence)
        scatters.append(scatter)

    influence = mean_influences[0] if len(models) == 1 else mean_influences[0] - mean_influences[1]
    variance = (influence**2).sum() + from_training
    df = variance**2 / sum((scatter / seeds) ** 2 / (seeds - 1) for scatter in scatters)
    return variance, max(seeds - 1, np.floor(df * 10) / 10)


A = runs(1, [1.0, 1.5, 2.0, 1.7])
B = runs(2, [1.3, 0.9, 1.4, 1.2])


def test_the_test_over_seeds():
    content = over_seeds(A, B, primary="accuracy")
    a_is_right = (A >= 0.5) == TRUTH
    b_is_right = (B >= 0.5) == TRUTH
    variance, df = obuchowski_rockette(a_is_right, b_is_right)
    expected = t_test(a_is_right.mean() - b_is_right.mean(), variance, df)
    assert outcome(comparison(content, "accuracy", "seeds")) == pytest.approx(expected)
    assert content["rows"] == 240
    assert content["verdict"]["test"] == "seeds"

    accuracy = estimate(content, "accuracy", model="a")
    own_variance, _ = obuchowski_rockette(a_is_right)
    assert accuracy["se"] ** 2 == pytest.approx(own_variance)
    assert accuracy["sd"] == pytest.approx(a_is_right.mean(axis=1).std(ddof=1))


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
    listed = [int(mistake["shown"][0]) for mistake in mistakes if mistake["model"] == "a"]
    wrong_by = np.where(TRUTH == 1, 0.5 - A[0], A[0] - 0.5)
    assert listed == np.argsort(-wrong_by)[:20].tolist()


@pytest.mark.parametrize(("seeds", "levels"), [(2, ["warning"]), (3, ["note"]), (4, [])])
def test_two_or_three_seeds_bring_a_caution(seeds, levels):
    findings = over_seeds(A[:seeds], B[:seeds])["findings"]
    assert [finding["level"] for finding in findings if finding["code"] == "few_seeds"] == levels


def test_copies_of_one_run_add_no_certainty():
    once = evaluate(TRUTH, y_score={"a": A[0], "b": B[0]}).to_dict()
    copied = over_seeds(A[[0] * 5], B[[0] * 5])
    expected = outcome(comparison(once, "roc_auc", "delong"))
    assert outcome(comparison(copied, "roc_auc", "seeds")) == pytest.approx(expected)


def test_seeds_with_their_own_test_sets_get_an_upper_bound():
    studies = [binary(seed, 200) for seed in range(4)]
    right = np.array([(scores >= 0.5) == truth for truth, scores in studies])
    truth, scores = map(np.concatenate, zip(*studies, strict=True))
    content = evaluate(truth, y_score=scores, seed=np.repeat(range(4), 200)).to_dict()
    expected = right.var(axis=1).mean() / 200 + right.mean(axis=1).var(ddof=1) / 4
    assert estimate(content, "accuracy")["se"] ** 2 == pytest.approx(expected)
    assert "seeds_differ" in codes(content)


def areas_by_fold(scores, fold):
    """The ROC AUC of each run in each of four folds, as (seeds, folds)."""
    return np.array([[sk.roc_auc_score(TRUTH[fold == k], run[fold == k]) for k in range(4)] for run in scores])


def test_seeds_widen_the_test_over_folds():
    fold = np.arange(240) % 4
    content = over_seeds(A, B, fold=np.tile(fold, 4))
    a = areas_by_fold(A, fold)
    b = areas_by_fold(B, fold)
    variances = [
        (a - b).var(axis=1, ddof=1).mean() * (1 / 16 + 1 / 3),  # over the folds
        a.mean(axis=1).var(ddof=1) / 4,  # over each model's seeds
        b.mean(axis=1).var(ddof=1) / 4,
    ]
    df = np.floor(10 * sum(variances) ** 2 / sum(variance**2 / 3 for variance in variances)) / 10
    expected = t_test((a - b).mean(), sum(variances), df)
    assert outcome(comparison(content, "roc_auc", "corrected_t")) == pytest.approx(expected)


def on_scales(count, rows=300):
    """In each group a ranks far better, but its scores have another scale there, so that b wins on the pooled rows."""
    group = np.repeat(np.arange(count), rows)
    truth, _ = binary(3, count * rows)
    scores = {"a": scores_for(truth, 1, 2.5) + 3 * group, "b": scores_for(truth, 2, 1.2)}
    return truth, scores, group


@pytest.mark.parametrize(
    ("kind", "count", "test"), [("fold", 5, "folds"), ("dataset", 6, "wilcoxon"), ("dataset", 5, "each_dataset")]
)
def test_the_leader_comes_from_the_numbers_that_are_tested(kind, count, test):
    truth, scores, group = on_scales(count)
    report = evaluate(truth, y_score=scores, **{kind: group})
    verdict = report.to_dict()["verdict"]
    assert report.value("roc_auc", "a", pooled=True) < report.value("roc_auc", "b", pooled=True)
    assert (verdict["leader"], verdict["decided"], verdict["test"], verdict["by"]) == ("a", True, test, kind)
    mean = np.mean([sk.roc_auc_score(truth[group == at], scores["a"][group == at]) for at in range(count)])
    assert f"its ROC AUC is {mean:.3f} against" in " ".join(repr(report).split())


def test_few_data_sets_must_each_be_won():
    truth, scores, group = on_scales(3)
    nearly_a = scores["a"] + np.random.default_rng(0).normal(0, 0.02, 900)
    scores["b"] = np.where(group == 2, nearly_a, scores["b"])
    content = evaluate(truth, y_score=scores, dataset=group).to_dict()
    assert not content["verdict"]["decided"]

    alone = []
    for dataset in range(3):
        rows = group == dataset
        report = evaluate(truth[rows], y_score={model: values[rows] for model, values in scores.items()})
        alone.append(comparison(report.to_dict(), "roc_auc", "delong"))

    overall = comparison(content, "roc_auc", "each_dataset")
    for within, expected in zip(overall["sets"], alone, strict=True):
        assert outcome(within) == pytest.approx(outcome(expected))
    assert overall["low"] == pytest.approx(min(test["low"] for test in alone))
    assert overall["high"] == pytest.approx(max(test["high"] for test in alone))


def test_ranks_and_friedman_with_folds_averaged_first():
    truth, _ = binary(4, 7 * 120)
    dataset = np.repeat(np.arange(7), 120)
    fold = np.arange(840) % 3
    scores = {name: scores_for(truth, seed, 1.2 + 0.1 * seed) for seed, name in enumerate("abc")}
    content = evaluate(truth, y_score=scores, dataset=dataset, fold=fold).to_dict()

    areas = np.zeros((3, 7, 3))
    for model, in_dataset, in_fold in np.ndindex(areas.shape):
        rows = (dataset == in_dataset) & (fold == in_fold)
        areas[model, in_dataset, in_fold] = sk.roc_auc_score(truth[rows], scores["abc"[model]][rows])
    means = areas.mean(axis=2)

    mean_ranks = stats.rankdata(-means, axis=0).mean(axis=1)
    assert [rank["mean_rank"] for rank in content["ranks"]] == pytest.approx(mean_ranks)
    assert content["omnibus"]["p"] == pytest.approx(stats.friedmanchisquare(*means).pvalue)

    in_one_dataset = estimate(content, "roc_auc", model="b", by="dataset", group="2")
    assert in_one_dataset["value"] == pytest.approx(means[1, 2])
    assert in_one_dataset["sd"] == pytest.approx(areas[1, 2].std(ddof=1))

    tests = [test for test in content["comparisons"] if (test["metric"], test["test"]) == ("roc_auc", "wilcoxon")]
    expected = [stats.wilcoxon(a, b).pvalue for a, b in combinations(means, 2)]
    assert [test["p"] for test in tests] == pytest.approx(expected)


def test_each_data_set_has_its_own_classes_and_baseline():
    few, few_scores = multiclass(1, classes=3, skill=3.0)
    many, many_scores = multiclass(2, classes=9, skill=1.0)
    truth = np.append(few, many + 3)
    pred = np.append(few_scores.argmax(axis=1), many_scores.argmax(axis=1) + 3)
    dataset = np.repeat([0, 1], 300)
    content = evaluate(truth, pred, dataset=dataset).to_dict()

    by_dataset = [sk.f1_score(truth[rows], pred[rows], average="macro") for rows in (dataset == 0, dataset == 1)]
    assert value(content, "f1_macro", by="dataset", across="mean") == pytest.approx(np.mean(by_dataset))
    baselines = {baseline["metric"]: baseline["value"] for baseline in content["baselines"]}
    assert baselines["f1_macro"] == pytest.approx((1 / 3 + 1 / 9) / 2)
    assert content["verdict"]["decided"]


@pytest.mark.parametrize("seed", range(30))
def test_wilcoxon_is_exact_with_ties_and_zeros_and_agrees_with_its_interval(seed):
    random = np.random.default_rng(seed)
    gaps = np.append(random.normal(0.7, 1, random.integers(5, 11)).round(seed % 3), 1.0)
    nonzero = gaps[gaps != 0]
    ranks_by_size = stats.rankdata(np.abs(nonzero))
    observed_sum = ranks_by_size @ np.sign(nonzero)
    every_sum = np.array(list(product((-1, 1), repeat=len(nonzero)))) @ ranks_by_size

    test = ranks.wilcoxon(gaps, 0.95)
    assert test.p == pytest.approx(np.mean(np.abs(every_sum) >= abs(observed_sum)))
    assert (test.p < 0.05) == (not test.low <= 0 <= test.high)
    assert test.low <= test.difference <= test.high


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
    poor = {f"poor{start}": wrong_on(range(start, 240, 3)) for start in range(6)}
    alone = evaluate(TRUTH, rivals, primary="accuracy").to_dict()
    crowded = evaluate(TRUTH, rivals | poor, primary="accuracy").to_dict()
    assert crowded["verdict"] == alone["verdict"]
    assert alone["verdict"]["decided"] is True
    assert alone["verdict"]["best"] == ["a"]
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
    text = " ".join(repr(report).split())
    assert "a and b cannot be told apart" in text and "a is significantly better than c and d." in text


def test_stray_answers_change_the_primary_metric():
    truth, scores = multiclass(0)
    pred = np.where(np.arange(300) < 9, 10 + np.arange(300), scores.argmax(axis=1))
    assert evaluate(truth, pred).to_dict()["verdict"]["metric"] == "balanced_accuracy"
