"""Every option that a refusal suggests works, when it is followed."""

import re
import shlex

import pytest
from helpers import csv_text

ROWS = 60


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


def with_cell(column, cell, row=7):
    return [*column[:row], cell, *column[row + 1 :]]


YES_NO = [int(row * row % 7 < 3) for row in range(ROWS)]
GUESSES = [truth ^ (row % 5 == 0) for row, truth in enumerate(YES_NO)]
SCORES = [round(0.2 + 0.5 * guess + row / 500, 3) for row, guess in enumerate(GUESSES)]
PETS = [["cat", "dog"][truth] for truth in YES_NO]
PET_GUESSES = [["cat", "dog"][guess] for guess in GUESSES]
THREE = cycle("cat", "dog", "fox")
BLANK = cycle("")
USUAL = {"y_true": YES_NO, "y_pred": GUESSES, "y_score": SCORES}
BY_CLASS = {"prob_cat": cycle(0.6, 0.2, 0.2), "prob_dog": cycle(0.2, 0.6, 0.2), "prob_fox": cycle(0.2, 0.2, 0.6)}

# The columns, the options given, and each way to follow the message.
REFUSALS = {
    "a blank truth": (USUAL | {"y_true": with_cell(YES_NO, "")}, "", ["--drop-missing"]),
    "a blank score": (USUAL | {"y_score": with_cell(SCORES, "")}, "", ["--drop-missing", "--score ''"]),
    "an empty score column": (USUAL | {"y_score": BLANK}, "--score y_score", ["--score ''"]),
    "an empty column of predictions": (USUAL | {"y_pred": BLANK}, "--pred y_pred", ["--pred ''"]),
    "an empty truth": (USUAL | {"y_true": BLANK, "ok": YES_NO}, "--truth y_true", ["--truth ok"]),
    "an empty column of weights": (USUAL | {"w": BLANK}, "--weight w", ["--weight ''"]),
    "two words for a gap": (
        USUAL | {"y_score": with_cell(with_cell(SCORES, "failed"), "timed out", 20)},
        "",
        ["--missing failed --missing 'timed out' --drop-missing"],
    ),
    "words in place of numbers": (USUAL | {"y_score": [f"about {score}" for score in SCORES]}, "--score y_score", []),
    "a share as a count": (USUAL | {"n": cycle(0.5, 2)}, "--count n", ["--count '' --weight n"]),
    "a soft label": (USUAL | {"y_true": with_cell(YES_NO, 0.5)}, "", ["--task multiclass"]),
    "two codings": ({"y_true": [truth + 1 for truth in YES_NO], "y_pred": GUESSES}, "", ["--task multiclass"]),
    "a class off the list": (
        {"y_true": THREE, "y_pred": THREE},
        "--classes cat --classes dog",
        ["--classes cat --classes dog --classes fox", "--missing fox --drop-missing"],
    ),
    "binary with three classes": ({"y_true": THREE, "y_pred": THREE}, "--task binary", ["--positive cat"]),
    "a positive class of three": ({"y_true": THREE, "y_pred": THREE}, "--positive cat", ["--task binary"]),
    "a score of an unknown class": ({"y_true": PETS, "y_score": SCORES}, "", ["--positive dog"]),
    "one score for three classes": (
        {"y_true": THREE, "y_score": SCORES},
        "",
        ["--task binary --positive cat"],
    ),
    "one given score beside three predicted classes": (
        {"y_true": THREE, "y_pred": THREE, "y_score": SCORES},
        "--score y_score",
        ["--score-of predicted", "--task binary --positive cat"],
    ),
    "a confidence or a score": (
        {"y_true": YES_NO, "y_pred": cycle(0), "y_score": cycle(0.6, 0.9)},
        "",
        ["--score-of predicted", "--score-of 1"],
    ),
    "a threshold among three classes": (
        {"y_true": THREE} | BY_CLASS,
        "--threshold 0.4",
        ["--task binary --positive cat"],
    ),
    "a threshold without scores": (
        {"y_true": YES_NO, "y_pred": GUESSES, "x": SCORES},
        "--threshold 0.4 --score ''",
        ["--score x"],
    ),
    "a lone score beside sets": (
        {"y_true": cycle("a|b", "a", "b"), "y_pred": cycle("a", "b|a"), "x": SCORES},
        "--score x",
        ["--score ''"],
    ),
    "no test split": (USUAL | {"split": cycle("train", "test_a", "test_b")}, "", ["--report-on test_a"]),
    "a split to report on, and none": (USUAL | {"x": cycle("a", "b")}, "--report-on a", ["--split x"]),
    "many folds without ids": (
        USUAL | {"y_true": cycle(0, 1), "fold": [row // 4 for row in range(ROWS)]},
        "",
        ["--repeat ''"],
    ),
    "no shared label": ({"y_true": PETS, "y_pred": GUESSES}, "", ["--names names.txt"]),
    "unnamed scores": (
        {"y_true": PETS, "y_score": [f'"[{1 - score:.3f}, {score}]"' for score in SCORES]},
        "",
        ["--names names.txt"],
    ),
}


def as_options(text):
    """Group the words of a command by their flags."""
    options = {}
    for word in shlex.split(text):
        if word.startswith("--"):
            flag = word
            options.setdefault(flag, []).append([flag])
        else:
            options[flag][-1].append(word)
    return options


def words_of(options):
    return [word for uses in options.values() for use in uses for word in use]


def suggested_flags(message):
    """Find the flags that a message says to give. It may also name one to check, or to use on another file."""
    advice = re.sub(r"\b[Cc]heck [^.;]*|add a column[^.]*|a score for each[^,]*", "", " ".join(message.split()))
    return set(re.findall(r"--[a-z-]+", advice))


@pytest.mark.parametrize("name", REFUSALS)
def test_each_suggested_option_gives_a_report(name, write, refusal, metrics):
    columns, given, remedies = REFUSALS[name]
    path = write(csv_text(columns))
    write("cat\ndog\n", "names.txt")
    given = as_options(given)

    suggested = suggested_flags(refusal(path, *words_of(given)))

    followed = {flag for remedy in remedies for flag in as_options(remedy)}
    assert suggested - given.keys() == followed - given.keys()
    for remedy in remedies:
        assert metrics(path, *words_of(given | as_options(remedy)))["estimates"]
