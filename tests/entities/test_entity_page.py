"""What a reader sees of entities: the matrix of types, the kinds of error, and the task's own words."""

import csv
import json
import re
from pathlib import Path

import pytest
from browsing import pick, type_into
from entities.tagging import true_tags, with_errors
from seqeval.metrics import precision_score, recall_score

import reportgen
from reportgen.site.entries import task_of
from reportgen.words.sentences import LANGUAGES, Sentences

# Each sentence's true and predicted tags, and what becomes of its entities.
WORKED = [
    ("B-PER I-PER O B-LOC", "B-PER I-PER O B-LOC"),  # two are right
    ("B-PER O", "B-LOC O"),  # wrong type
    ("B-LOC I-LOC I-LOC", "B-LOC O B-LOC"),  # wrong boundary, in two pieces
    ("O B-PER", "O O"),  # missed
    ("O O", "B-PER O"),  # spurious
    ("B-PER", "O"),  # missed
]


def lines(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def worked(write):
    truth, pred = ([tags.split() for tags in side] for side in zip(*WORKED, strict=True))
    return write(lines(labels=truth, predictions=pred), "tagger.jsonl")


def exported(run, data, table):
    assert run("export", data, "--table", table, "-o", "table.csv").code == 0
    return list(csv.reader(Path("table.csv").read_text(encoding="utf-8-sig").splitlines()))


def test_the_exported_matrix_has_a_row_and_a_column_for_none(worked, run):
    assert [row[1:] for row in exported(run, worked, "matrix")] == [
        ["truth", "LOC", "PER", "(none)"],
        ["LOC", "1", "0", "1"],
        ["PER", "1", "1", "2"],
        ["(none)", "2", "1", ""],
    ]


def test_the_kinds_are_exported(worked, run):
    assert [row[1:] for row in exported(run, worked, "kinds")] == [
        ["right", "wrong_type", "wrong_boundary", "missed", "spurious", "predicted_wrong_boundary"],
        ["2", "1", "1", "2", "1", "2"],
    ]


def test_the_pages_shares_count_none(worked, run, visit):
    run("build", worked, "-o", "out")
    page = visit(Path("out/index.html"))

    def squares(shown):
        pick(page.locator("#matrix-shows"), shown)
        return page.locator("#matrix td[data-n]").all_inner_texts()

    assert squares("row_shares") == ["50.0%", "50.0%", "25.0%", "25.0%", "50.0%", "66.7%", "33.3%"]
    assert squares("column_shares") == ["25.0%", "33.3%", "25.0%", "50.0%", "66.7%", "50.0%", "50.0%"]


def test_a_typed_beta_gives_the_micro_average(worked, run, visit):
    truth, pred = ([tags.split() for tags in side] for side in zip(*WORKED, strict=True))
    precision, recall = precision_score(truth, pred), recall_score(truth, pred)
    run("build", worked, "-o", "out")
    page = visit(Path("out/index.html"))

    type_into(page.locator("#f_beta input.beta"), "3")

    assert f"Micro F3: {10 * precision * recall / (9 * precision + recall):.3f}." in page.inner_text("#typed-f")


def test_the_terminal_counts_sentences_and_entities(worked, run):
    text = " ".join(run("metrics", worked).out.split())
    assert "Metric Value 95% interval" not in text  # Entities have no rows for that table.

    assert "The model finds 33% of the entities, and 33% of those that it marks are right." in text
    assert "Entities, 2 types · 6 sentences, 6 entities" in text
    assert re.search(r"Micro F1 .* Micro precision .* Micro recall .* Macro F1", text)
    assert "Wrong boundary Missed Spurious tagger 2 1 1 2 1" in text


def page_text(run, *arguments):
    assert run("build", *arguments, "-o", "out").code == 0
    page = Path("out/index.html").read_text(encoding="utf-8")
    return re.sub(r"(?s)<(script|style|code)\b.*?</\1>|<.*?>", " ", page)


@pytest.mark.parametrize(
    ("lang", "foreign"),
    [
        ("en", r"(?i)\b(examples?|class(es|ifier)?|accuracy|trivial|guessing|ROC|TN|O)\b"),
        ("zh", "个样本|类别|准确率|ROC|TN"),
    ],
)
def test_no_word_of_classification_is_left(lang, foreign, write, run):
    truth = true_tags(0)
    folds = [at % 3 for at in range(len(truth))]
    for seed, name in enumerate("ab"):
        write(lines(gold=truth, pred=with_errors(truth, seed), fold=folds), f"{name}.jsonl")

    assert re.findall(foreign, page_text(run, "a.jsonl", "b.jsonl", "--explain", "--lang", lang)) == []


def test_the_method_names_the_unit_and_the_scoring(write, run):
    truth = true_tags(0)
    data = write(lines(gold=truth, pred=with_errors(truth, 0), story=[at // 3 for at in range(len(truth))]), "a.jsonl")

    plain = page_text(run, data)
    assert "with the sentence as the unit" in plain
    assert "Scoring is not strict" in plain
    other = page_text(run, data, "--cluster", "story", "--strict")
    assert "cluster of sentences as the unit" in other
    assert "Scoring is strict" in other


def test_what_cannot_apply_is_refused(worked, refusal):
    assert "no section calibration" in refusal(worked, "--sections", "calibration", command="build")
    assert "no ROC curve" in refusal(worked, "--chart", "roc", "-o", "roc.svg", command="export")
    assert "f1[LOC] or f1_micro" in refusal(worked, "--gate", "f1>=0.5", command="check")


def test_a_stray_type_starts_no_new_series(write):
    truth = [["B-PER", "O", "B-LOC"], ["O", "B-PER", "O"]]
    stray = [truth[0], ["O", "B-PER", "B-MISC"]]
    reports = [
        reportgen.evaluate_files(write(lines(gold=truth, pred=pred), "a.jsonl"))._results for pred in (truth, stray)
    ]

    assert task_of(reports[0]) == task_of(reports[1])
    assert task_of(reports[1]).kind == "entities"


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_replaced_sentence_needs_no_more_values_and_keeps_no_usual_singular(code):
    usual = Sentences(code, "report", "findings").sentences
    own = Sentences(code, "entities").sentences

    def fields(sentence):
        return set(re.findall(r"{(\w+)", sentence))

    replaced = [key for key in own if key in usual]
    assert [key for key in replaced if fields(own[key]) - fields(usual[key])] == []
    assert [key for key in replaced if f"{key}_one" in usual.keys() - own.keys()] == []
