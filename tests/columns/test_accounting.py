"""Every column has a role or is named as unused, and no model is lost or merged."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import assumed, binary, codes, numbers, scores_for, value
from sklearn import metrics as sk

TREES = np.array(["ash", "elm", "oak"])


def study(seed, rows=90, classes=TREES):
    random = np.random.default_rng(seed)
    truth = random.choice(classes, rows)
    return truth, [np.where(random.random(rows) < skill, truth, random.choice(classes, rows)) for skill in (0.4, 0.9)]


TRUTH, (WEAK, STRONG) = study(0)
ACCURACIES = [np.mean(WEAK == TRUTH), np.mean(STRONG == TRUTH)]


def accuracies(content):
    return [value(content, "accuracy", model=model) for model in content["models"]]


def test_unused_columns_are_listed_everywhere(write, run):
    name = write({"y_true": TRUTH, "y_pred": WEAK, "seconds": np.linspace(0, 9, 90), "note": ["x"] * 90})
    assert "Not used: “seconds” and “note”" in run("build", name).err
    assert "seconds and note" in run("inspect", name).out
    assert "seconds and note" in Path("report/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("rows", [90, 3000])
@pytest.mark.parametrize("ids", ["id", "question", None])
@pytest.mark.parametrize("interleaved", [False, True])
def test_stacked_models(rows, ids, interleaved, write, metrics):
    truth, preds = study(1, rows)
    order = np.arange(2 * rows).reshape(2, -1).T.ravel() if interleaved else np.arange(2 * rows)
    columns = {"gold": np.tile(truth, 2), "pred": np.concatenate(preds), "setup": np.repeat(["a", "b"], rows)}
    columns |= {"size": np.random.default_rng(0).integers(0, 2, 2 * rows)}
    columns |= {ids: np.tile([f"q{at}" for at in range(rows)], 2)} if ids else {}
    content = metrics(write({name: values[order] for name, values in columns.items()}))
    assert accuracies(content) == pytest.approx([np.mean(pred == truth) for pred in preds])
    assert (content["rows"], "unpaired" in codes(content)) == (rows, False)


def test_many_seeds_are_not_pooled_unless_each_example_has_its_own(write, metrics):
    runs = {"gold": np.tile(TRUTH, 101), "pred": np.tile(WEAK, 101)}
    assert metrics(write(runs | {"seed": np.repeat(np.arange(101), 90)}))["rows"] == 90
    assert metrics(write(runs | {"seed": np.arange(101 * 90)}))["rows"] == 101 * 90


def test_stacking_by_two_columns_by_seeds_and_not_at_all(write, metrics):
    columns = {"id": np.tile(np.arange(90), 4), "gold": np.tile(TRUTH, 4), "pred": [*WEAK, *STRONG, *STRONG, *WEAK]}
    outer = np.repeat(["a", "b"], 180)
    inner = np.tile(np.repeat([0, 5], 90), 2)
    for first in ("model", "llm"):
        content = metrics(write(columns | {first: outer, "shots": inner}))
        assert content["models"] == ["a/0", "a/5", "b/0", "b/5"]
        assert accuracies(content) == pytest.approx(ACCURACIES + ACCURACIES[::-1])
    assert metrics(write(columns | {"llm": outer, "trial": inner}))["groups"][0]["kind"] == "seed"
    assert metrics(write(columns | {"visit": np.repeat([1, 2, 3, 4], 90)}), "--cluster", "id")["rows"] == 360
    assert metrics(write(columns | {"gold": [*TRUTH, *WEAK] * 2, "visit": np.repeat([1, 2, 3, 4], 90)}))["rows"] == 360


@pytest.mark.parametrize("classes", [TREES, np.arange(2), np.arange(3)])
def test_an_extra_column_hides_no_model(classes, write, metrics):
    truth, (weak, strong) = study(2, classes=classes)
    content = metrics(write({"gold": truth, "lookup": weak, "tuned": strong, "seconds": np.linspace(0.1, 9, 90)}))
    assert accuracies(content) == pytest.approx([np.mean(weak == truth), np.mean(strong == truth)])


def test_features_alone_are_no_models(write, refusal):
    flags = np.random.default_rng(0).integers(0, 2, (3, 90))
    assert "--pred" in refusal(write({"label": flags[0], "smoker": flags[1], "male": flags[2], "age": range(90)}))


@pytest.mark.parametrize("names", [("score_logit", "score_bayes"), ("final_prob", "old_prob"), ("svm", "forest")])
def test_scores_of_any_name_are_models(names, write, metrics):
    truth, first = binary(1)
    second = scores_for(truth, 5)
    content = metrics(write({"y_true": truth, names[0]: first, names[1]: second}))
    areas = [value(content, "roc_auc", model=name) for name in names]
    assert areas == pytest.approx([sk.roc_auc_score(truth, each) for each in (first, second)])


def test_a_column_like_an_output_is_used_or_warned_of(write, metrics):
    assert accuracies(metrics(write({"gold": TRUTH, "pred_final": WEAK, "pred_old": STRONG}))) == ACCURACIES
    name = write({"gold": TRUTH, "y_pred": WEAK, "gpt": STRONG})
    assert "other_output" in assumed(metrics(name)) - assumed(metrics(name, "--pred", "y_pred"))
    truth, score = binary(1)
    assert "other_output" in assumed(metrics(write({"y": truth, "prob": score, "xgb": scores_for(truth, 5)})))
    assert "other_output" not in assumed(metrics(write({"y": truth, "prob": score, "rest": 1 - score})))


@pytest.mark.parametrize("names", [("true_{}", "pred_{}"), ("{}", "{}_pred"), ("label_{}", "pred_{}_svm")])
def test_another_tasks_predictions_are_left_out(names, write, metrics):
    fine, (pred, _) = study(3, classes=np.arange(4))
    cells = {"fine": (fine, pred), "coarse": (fine // 2, pred // 2)}
    columns = {name.format(task): values for task in cells for name, values in zip(names, cells[task], strict=True)}
    content = metrics(write(columns), "--truth", names[0].format("fine"))
    assert accuracies(content) == [np.mean(fine == pred)]


def layouts(seed):
    truth, (weak, strong) = study(seed, classes=[TREES, np.arange(2), np.arange(3)][seed % 3])
    flag, score = binary(seed, rows=90)
    long = {"id": np.tile(np.arange(90), 2), "model": np.repeat(["a", "b"], 90)}
    return [
        ({"y_true": truth, "y_pred": strong}, "y_pred"),
        ({"y_true": truth, "pred_a": weak, "pred_b": strong}, "pred_b"),
        ({"gold": truth, "a": weak, "b": strong}, "b"),
        ({"label": flag, "prob": score}, "prob"),
        ({"label": flag, "prob_a": score, "prob_b": scores_for(flag, seed)}, "prob_b"),
        (long | {"y_true": np.tile(truth, 2), "y_pred": [*weak, *strong]}, "model"),
    ]


NAMES = [
    "age",
    "seconds",
    "score",
    "pred_time",
    "label2",
    "run",
    "fold",
    "weight",
    "n",
    "class",
    "model",
    "output",
    "id",
]


@pytest.mark.parametrize("seed", range(24))
def test_no_added_or_renamed_column_changes_a_number_unseen(seed, write, run, metrics):
    random = np.random.default_rng(seed)
    columns, renamed = layouts(seed // 6)[seed % 6]
    rows = len(columns[renamed])
    before = metrics(write(columns))
    name = str(random.choice([name for name in NAMES if name not in columns]))
    noise = [random.random(rows), random.integers(0, 2, rows), random.integers(0, 70, rows), random.choice(TREES, rows)]
    for changed in (
        columns | {name: noise[random.integers(4)]},
        {name if column == renamed else column: cells for column, cells in columns.items()},
    ):
        outcome = run("metrics", write(changed), "--format", "json")
        if outcome.code:
            assert outcome.code == 2 and "--" in outcome.err
            continue
        after = json.loads(outcome.out)
        assert name in outcome.err
        if sorted(numbers(after).values()) != sorted(numbers(before).values()):
            # The column took a role, which is said; or a model was lost, which is warned of.
            roles = after["provenance"]["sources"][0]["roles"]
            assert any(name in each for each in roles.values()) or "other_output" in assumed(after)
            explains_loss = assumed(after) & {"other_output", "stacked_seed", "seeds"}
            assert len(after["models"]) >= len(before["models"]) or explains_loss
