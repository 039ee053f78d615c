"""Small evaluations that between them use every task, metric and option. Each is stored as a folder of parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from entities import scored_spans, tagging
from helpers import EXAMPLES, binary, multiclass, multilabel, scores_for

from reportgen.catalogue import METRICS, Name
from reportgen.tasks import TASKS

ROWS = 360
CUTS = (0, 100, 230, ROWS)  # as uneven as real parts, and across the folds and the splits
GRADES = np.array(["low", "fair", "good", "high", "rare", "top"])
ROW_NUMBERS = np.arange(ROWS)


@dataclass(frozen=True)
class Scenario:
    """Some data, and the options to evaluate it with."""

    task: str
    columns: Callable[[], dict]
    options: dict
    suffix: str = "parquet"
    write: Callable = pl.DataFrame.write_parquet

    def save(self, folder):
        frame = pl.DataFrame(self.columns())
        Path(folder).mkdir()
        for number, (start, stop) in enumerate(pairwise(CUTS)):
            self.write(frame[start:stop], Path(folder, f"part-{number}.{self.suffix}"))
        return folder


def on_request(task, label=None):
    """Name every metric that a task computes only on request. The majority of samples needs a scenario of its own."""
    names = []
    for base, metric in METRICS.items():
        if metric.on_request and TASKS[task].has_metric(metric) and base != "accuracy_majority":
            name = Name(base, 0.7 if metric.parameter_up_to else None)
            names.append(f"{name}[{label}]" if label and metric.per_class else str(name))
    return names


def noisy(labels, seed, share=0.3):
    random = np.random.default_rng(seed)
    return np.where(random.random(ROWS) < share, random.permutation(labels), labels)


def about_the_rows():
    random = np.random.default_rng(7)
    return {
        "key": ROW_NUMBERS,
        "site": random.choice(list("xy"), ROWS),
        "w": random.uniform(0.1, 2, ROWS),
        "patient": random.integers(0, 90, ROWS),
    }


def two_scores():
    truth, score = binary(0, rows=ROWS)
    random = np.random.default_rng(1)
    more = {
        "amount": random.uniform(1, 100, ROWS),
        "age": random.uniform(20, 80, ROWS),
        "day": [f"2024-{1 + row // 120:02}-{1 + row % 28:02}" for row in range(ROWS)],
        "k": ROW_NUMBERS % 3,
        "part": np.where(ROW_NUMBERS % 3, "later", "early"),
    }
    return {"sick": truth, "old": score.round(2), "new": scores_for(truth, 1, skill=2)} | about_the_rows() | more


def class_scores():
    truth, scores = multiclass(0, rows=ROWS, classes=len(GRADES), skill=2.5)
    logits = {f"z_{grade}": np.log(of_class) for grade, of_class in zip(GRADES, scores.T, strict=True)}
    picture = str(min(EXAMPLES.rglob("*.png")))
    return {"y_true": GRADES[truth], "scan": [picture] * ROWS} | logits | about_the_rows()


def label_sets():
    truth, scores = multilabel(0, rows=ROWS, labels=3)
    columns = {f"true_{label}": each for label, each in zip("abc", truth.T, strict=True)}
    return columns | {f"prob_{label}": each for label, each in zip("abc", scores.T, strict=True)} | about_the_rows()


def spans():
    truth = scored_spans.true_spans(0, sentences=ROWS)
    return {"y_true": truth, "y_pred": scored_spans.scored(truth, 0)} | about_the_rows()


def tags():
    truth = tagging.true_tags(0, sentences=ROWS)
    tokens = [[f"w{position}" for position in range(len(sentence))] for sentence in truth]
    return {"tokens": tokens, "y_true": truth, "a": tagging.with_errors(truth, 1), "b": tagging.with_errors(truth, 2)}


def long_table(**lengths):
    """Lay out two models' predictions in one column, with a further column for each level of the design."""
    examples = ROWS // 2 // math.prod(lengths.values())
    example, system, *of_design = np.indices([examples, 2, *lengths.values()]).reshape(-1, ROWS)
    truth = GRADES[(example + of_design[-1]) % 3]
    design = dict(zip(lengths, of_design, strict=True))
    return {"system": np.array(["old", "new"])[system], "y_true": truth, "y_pred": noisy(truth, 0)} | design


def ratings():
    truth = GRADES[ROW_NUMBERS % 3]
    return {name: noisy(truth, seed) for seed, name in enumerate(["r1", "r2", "r3", "y_pred"])} | about_the_rows()


def sampled_responses():
    truth = GRADES[ROW_NUMBERS % 90 % 3]
    responses = [f"Not top. Grade: {answer}" if row % 17 else "Sorry." for row, answer in enumerate(noisy(truth, 0))]
    return {"id": ROW_NUMBERS % 90, "sample": ROW_NUMBERS // 90, "y_true": truth, "response": responses}


def untidy_counts():
    truth, score = binary(0, rows=ROWS)
    return {
        "y_true": np.where(ROW_NUMBERS % 50 == 7, "缺", np.array(["阴", "阳"])[truth]),
        "y_score": 1 - score,
        "times": 1 + ROW_NUMBERS % 4,
    }


def write_gb18030(frame, path):
    path.write_bytes(frame.write_csv(separator="|").encode("gb18030"))


def write_second_sheet(frame, path):
    from xlsxwriter import Workbook

    with Workbook(path) as workbook:
        frame.head(5).write_excel(workbook, "draft")
        frame.write_excel(workbook, "final")


_TWO_MODELS = {"truth": "sick", "score": ["old", "new"]}

SCENARIOS = {
    "binary": Scenario(
        "binary",
        two_scores,
        _TWO_MODELS
        | {
            "metric": on_request("binary"),
            "primary": "recall@fpr0.2",
            "id": "key",
            "weight": "w",
            "value": "amount",
            "slice": "site",
            "threshold": {"old": 0.4},
            "cost_fp": 2,
            "cost_fn": 5,
            "beta": 3,
            "target": "recall>=0.9",
            "gate": "fpr{site=*}<=0.3",
            "confidence": 0.9,
        },
    ),
    "binary over time": Scenario(
        "binary",
        two_scores,
        _TWO_MODELS
        | {"time": "day", "slice": "age", "cluster": "patient", "champion": "old", "margin": 0.01, "discover": True},
        "csv",
        pl.DataFrame.write_csv,
    ),
    "binary tuned": Scenario(
        "binary",
        two_scores,
        _TWO_MODELS | {"split": "part", "tune_on": "early", "report_on": "later", "prevalence": 0.1, "show": "key"},
    ),
    "binary folds": Scenario(
        "binary",
        two_scores,
        _TWO_MODELS | {"fold": "k", "metric": ["calibration_slope", "precision@top0.2", "ece"]},
    ),
    "binary counts": Scenario(
        "binary",
        untidy_counts,
        {
            "count": "times",
            "encoding": "gb18030",
            "delimiter": "bar",
            "missing": "缺",
            "drop_missing": True,
            "names": {"阴": "well", "阳": "ill"},
            "positive": "ill",
            "score_of": "well",
        },
        "csv",
        write_gb18030,
    ),
    "multiclass": Scenario(
        "multiclass",
        class_scores,
        {
            "metric": on_request("multiclass", "low"),
            "class_scores": "z_{class}",
            "softmax": True,
            "classes": GRADES.tolist(),
            "slice": "site",
            "show": "key",
            "images": "scan",
            "images_in": str(EXAMPLES),
        },
    ),
    "multiclass repeats": Scenario(
        "multiclass",
        lambda: long_table(again=2, k=3),
        {"model": "system", "repeat": "again", "fold": "k", "sheet": "final"},
        "xlsx",
        write_second_sheet,
    ),
    "multiclass seeds": Scenario(
        "multiclass",
        lambda: long_table(start=2, corpus=3),
        {"model": "system", "seed": "start", "dataset": "corpus"},
    ),
    "multiclass raters": Scenario("multiclass", ratings, {"rater": ["r1", "r2", "r3"], "slice": "site"}),
    "multiclass responses": Scenario(
        "multiclass",
        sampled_responses,
        {"extract": r"Grade: (\w+)", "metric": "accuracy_majority"},
        "jsonl",
        pl.DataFrame.write_ndjson,
    ),
    "multilabel": Scenario(
        "multilabel",
        label_sets,
        {"metric": on_request("multilabel", "a"), "zero_division": "skip", "weight": "w", "slice": "site"},
    ),
    "spans": Scenario(
        "entities",
        spans,
        {"metric": on_request("entities", "LOC"), "threshold": 0.4, "slice": "site"},
        "jsonl",
        pl.DataFrame.write_ndjson,
    ),
    "tags": Scenario("entities", tags, {"task": "entities", "pred": ["a", "b"], "strict": True, "show": "tokens"}),
}
