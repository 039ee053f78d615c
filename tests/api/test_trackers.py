"""`Report.metrics`, against scikit-learn and a real MLflow store."""

import math

import numpy as np
import pytest
from helpers import binary, multiclass
from sklearn.metrics import f1_score, recall_score

import reportgen

AWKWARD = ["猫", "猫？", "C++", "C#", "C_", "a/b", "a//b", "..", ".", "Cat", "cat", "长" * 99 + "a", "长" * 99 + "b"]


@pytest.fixture
def through_mlflow(tmp_path, monkeypatch):
    """Log to a file store, which refuses more keys than a database does, and read them back."""
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    from mlflow import MlflowClient
    from mlflow.entities import Metric

    def through_mlflow(metrics):
        client = MlflowClient((tmp_path / "mlruns").as_uri())
        run = client.create_run(client.create_experiment("test")).info.run_id
        client.log_batch(run, [Metric(key, value, timestamp=0, step=0) for key, value in metrics.items()])
        return client.get_run(run).data.metrics

    return through_mlflow


def test_the_values_are_scikit_learns_and_undefined_ones_are_left_out():
    truth, pred = ["cat", "dog", "fox", "cat"], ["cat", "dog", "cat", "cat"]
    metrics = reportgen.evaluate(truth, pred).metrics()
    assert metrics["f1_macro"] == pytest.approx(f1_score(truth, pred, average="macro"))
    assert [metrics[f"recall/{name}"] for name in ("cat", "dog", "fox")] == [1, 1, 0]
    assert "precision/fox" not in metrics
    assert all(type(value) is float and math.isfinite(value) for value in metrics.values())


def test_with_folds_a_value_is_their_mean():
    truth, scores = multiclass(1)
    pred = scores.argmax(axis=1)
    fold = np.arange(len(truth)) % 3
    of_folds = [f1_score(truth[fold == k], pred[fold == k], average="macro") for k in range(3)]
    assert reportgen.evaluate(truth, pred, fold=fold).metrics()["f1_macro"] == pytest.approx(np.mean(of_folds))


def test_mlflow_keeps_a_binary_tasks_values_with_and_without_a_class(through_mlflow):
    truth, scores = binary(1)
    metrics = reportgen.evaluate(truth, y_score=scores, metric="precision@top0.1").metrics()
    assert through_mlflow(metrics) == metrics
    assert metrics["recall"] == pytest.approx(recall_score(truth, scores >= 0.5))
    assert metrics["recall_by_class/0"] == pytest.approx(recall_score(truth, scores >= 0.5, pos_label=0))
    assert metrics["precision_at_top0.1"] == pytest.approx(truth[np.argsort(-scores)[:30]].mean())


def test_mlflow_keeps_awkward_classes_and_models_apart(through_mlflow):
    truth = [name for rows, name in enumerate(AWKWARD, start=1) for _ in range(rows)]
    models = {"../模型@1": truth, "../模型=1": truth[::-1]}
    metrics = reportgen.evaluate(truth, models, classes=AWKWARD).metrics()
    assert through_mlflow(metrics) == metrics
    supports = {key.casefold(): value for key, value in metrics.items() if "/support/" in key}
    assert sorted(supports.values()) == sorted(2 * list(range(1, len(AWKWARD) + 1)))
    assert sum(key.endswith("/support/猫") for key in supports) == 2


def test_a_classes_key_does_not_depend_on_the_other_classes():
    def key_of_first(*classes):
        truth = [classes[0], *classes]
        metrics = reportgen.evaluate(truth, truth).metrics()
        return next(key for key, value in metrics.items() if key.startswith("support/") and value == 2)

    assert key_of_first("C++", "Go", "Rust") == key_of_first("C++", "C#", "Go")
