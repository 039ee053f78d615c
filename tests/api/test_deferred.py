"""A small run puts off its charts and findings. Nothing but its speed may show that."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import binary, multiclass, multilabel

import reportgen
from reportgen.analysis.assemble import Draft


def content(report):
    return {key: value for key, value in report.to_dict().items() if key != "provenance"}


@pytest.fixture
def completions(monkeypatch):
    drafts = []
    completed = Draft.completed
    monkeypatch.setattr(Draft, "completed", lambda draft: drafts.append(draft) or completed(draft))
    return drafts


@pytest.mark.parametrize("make", [binary, multiclass, multilabel])
def test_later_changes_to_the_arrays_or_the_notes_change_nothing(make, monkeypatch):
    truth, scores = make(1, rows=300)
    weight, fold = np.linspace(1, 2, 300), np.arange(300) % 2
    Path("notes.md").write_text("As it was")
    options = {"y_score": scores, "weight": weight, "fold": fold, "explain": True, "notes": "notes.md"}
    deferred = reportgen.evaluate(truth, **options)
    monkeypatch.setattr("reportgen.pipeline.deferred._DEFERRED_BELOW", 0)
    at_once = reportgen.evaluate(truth, **options)
    expected = content(at_once)
    assert expected["sketches"] and expected["curves"]

    for array in (truth, scores, weight, fold):
        array[...] = 0
    Path("notes.md").unlink()
    assert deferred.metrics() == at_once.metrics()
    assert content(deferred) == expected


def test_numbers_need_no_completion_and_threads_share_one(completions):
    truth, scores = binary(1)
    report = reportgen.evaluate(truth, y_score=scores)
    assert report.metrics()["roc_auc"] == report.estimate("roc_auc").value
    assert not completions
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(content, [report] * 4)
    assert first["curves"] and others == [first] * 3
    assert len(completions) == 1


def test_a_report_is_pickled_whole():
    truth, scores = binary(1)
    report = reportgen.evaluate(truth, y_score=scores)
    assert pickle.loads(pickle.dumps(report)).to_dict()["curves"] == report.to_dict()["curves"]


@pytest.mark.parametrize(
    "options",
    [{"gate": "recall[x]>0"}, {"baseline": "nowhere"}, {"notes": "nowhere"}, {"target": "recall[x]>=0.9"}],
    ids=str,
)
def test_a_bad_option_is_refused_at_once(options):
    truth, scores = binary(1)
    with pytest.raises(reportgen.InputError, match=r"'x'|nowhere"):
        reportgen.evaluate(truth, y_score=scores, **options)
