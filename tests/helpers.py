"""What the tests share: seeded data, and ways to look things up."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-m", "reportgen"]


def lacking(what, remedy):
    """A skip for a person; a failure in CI, which must run everything."""
    (pytest.fail if os.environ.get("REPORTGEN_NO_SKIPS") else pytest.skip)(f"needs {what}: {remedy}")


def program(*names, remedy):
    return next(filter(None, map(shutil.which, names)), None) or lacking(names[0], remedy)


def spawn(*arguments, **settings):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False, **settings
    )


def binary(seed, rows=300, ties=False, share=0.35, skill=1.3):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < share).astype(int)
    truth[:2] = 0, 1
    return truth, scores_for(truth, seed + 1000, skill, ties)


def scores_for(truth, seed, skill=1.3, ties=False):
    scores = 1 / (1 + np.exp(-np.random.default_rng(seed).normal(skill * (truth - 0.5))))
    return scores.round(1) if ties else scores


def multiclass(seed, rows=300, classes=4, ties=False, skill=1.5):
    random = np.random.default_rng(seed)
    truth = np.concatenate([np.arange(classes), random.integers(0, classes, rows - classes)])
    scores = np.exp(random.normal(skill * np.eye(classes)[truth]))
    scores = np.ceil(scores) if ties else scores
    return truth, scores / scores.sum(axis=1, keepdims=True)


def multilabel(seed, rows=200, labels=4):
    truth = (np.random.default_rng(seed).random((rows, labels)) < np.linspace(0.15, 0.5, labels)).astype(int)
    return truth, scores_for(truth, seed + 1000, 2.0)


def estimate(content, metric, **where):
    wanted = {"class": where.pop("label", None), "by": None, "group": None, "across": None, "metric": metric} | where
    (found,) = [each for each in content["estimates"] if all(each.get(key) == value for key, value in wanted.items())]
    return found


def value(content, metric, **where):
    return estimate(content, metric, **where)["value"]


def comparison(content, metric, test):
    (found,) = [each for each in content["comparisons"] if (each["metric"], each["test"]) == (metric, test)]
    return found


def codes(content):
    return {finding["code"] for finding in content["findings"]}


def assumed(content):
    return {finding["args"]["kind"] for finding in content["findings"] if finding["code"] == "assumed"}


def numbers(content, keys=("value", "low", "high")):
    """Every estimate's numbers, by what they are of."""
    return {
        (*(each.get(name) for name in ("model", "metric", "class", "by", "group", "across")), key): each[key]
        for each in content["estimates"]
        for key in keys
        if each.get(key) is not None
    }


def csv_text(columns, delimiter=","):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def without_ledger(files):
    """Leave the checksums out of a snapshot, since they also tell what each file held before."""
    return {name: content for name, content in files.items() if name != ".reportgen-files"}
