"""The catalogue of sentences: both languages have each one, and the code and the catalogue agree."""

import ast
import re
import typing
from functools import cache
from string import Formatter

import pytest
from helpers import ROOT

from reportgen.catalogue import METRICS
from reportgen.options.all_options import OPTIONS
from reportgen.runners import Step
from reportgen.tasks import TASKS
from reportgen.tasks.task import PrimaryReason
from reportgen.words.sentences import Sentences

LOCALES = ROOT / "templates" / "locales"
FILES = sorted(
    {
        path.relative_to(LOCALES / code).with_suffix("").as_posix()
        for code in ("en", "zh")
        for path in (LOCALES / code).rglob("*.toml")
    }
)
SUBJECTS = [name.removeprefix("messages/") for name in FILES if name.startswith("messages/")]
MESSAGES = {
    f"{subject}.{key}": sentence
    for subject in SUBJECTS
    for key, sentence in Sentences("en", f"messages/{subject}").sentences.items()
}


@cache
def source():
    """Every call and constant of the package, with its file. Only the worker that needs them parses it."""
    found = []
    for path in (ROOT / "reportgen").rglob("*.py"):
        name = path.relative_to(ROOT)
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        found += [(name, node) for node in nodes if isinstance(node, ast.Call | ast.Constant)]
    return found


def fields(sentence):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(sentence) if name}


def calls_of(*names):
    return [
        (f"{path}:{node.lineno}", node)
        for path, node in source()
        if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in names
    ]


@pytest.mark.parametrize("file", FILES)
def test_both_languages_have_each_sentence_with_the_same_fields(file):
    def by_key(code):
        sentences = Sentences(code, file).sentences
        return {key: fields(sentence) for key, sentence in sentences.items() if not key.endswith("_one")}

    assert by_key("zh") == by_key("en")


@pytest.mark.parametrize("file", FILES)
def test_no_chinese_sentence_is_left_in_english(file):
    english = Sentences("en", file).sentences
    copied = [sentence for key, sentence in Sentences("zh", file).sentences.items() if sentence == english.get(key)]
    assert [sentence for sentence in copied if re.search("[a-z]{4}", re.sub("{.*?}", "", sentence))] == []


def test_every_metric_task_reason_and_step_has_its_words():
    wanted = [f"metric.{name}" for name in METRICS]
    wanted += [f"task.{name}" for name in TASKS]
    wanted += [f"why.{reason}" for reason in typing.get_args(PrimaryReason)]
    assert set(wanted) <= Sentences("en", "report").sentences.keys()
    assert {f"progress.{step}" for step in typing.get_args(Step)} <= MESSAGES.keys()


def test_messages_name_only_options_that_exist():
    named = {spec.partition("=")[0] for each in MESSAGES.values() for name, spec in fields(each) if name == "option"}
    assert named - {"config"} <= OPTIONS.keys()


def test_every_message_that_the_code_asks_for_exists_and_gets_its_values():
    faults = []
    for place, call in calls_of("message"):
        key = call.args[0].value if isinstance(call.args[0], ast.Constant) else None
        given = {keyword.arg for keyword in call.keywords}
        if key is None or None in given:  # It is chosen, or filled in, as the program runs.
            continue
        if key not in MESSAGES:
            faults.append(f"{place}: no message {key}")
        elif missing := {name for name, _ in fields(MESSAGES[key])} - given - {"option"}:
            faults.append(f"{place}: {key} needs {missing}")
    assert faults == []


def test_no_error_is_worded_in_the_code():
    errors = calls_of("InputError", "EnvironmentProblem", "error")
    texts = [(place, text) for place, call in errors for text in call.args[:1] if holds_words(text)]
    assert len(errors) > 200
    assert [place for place, _ in texts] == []


def holds_words(expression):
    """Tell whether an expression is, or is put together from, a string with words in it."""
    if isinstance(expression, ast.Constant):
        return isinstance(expression.value, str) and bool(re.search("[a-z]{3}", expression.value))
    if isinstance(expression, ast.JoinedStr | ast.BinOp | ast.IfExp):
        return any(holds_words(part) for part in ast.iter_child_nodes(expression))
    return False


def test_every_message_is_used():
    strings = {node.value for _, node in source() if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    # A key that is put together as the program runs is known by its start.
    starts = tuple(text for text in strings if "." in text and text.endswith((".", "_")))
    keys = {key.removesuffix("_one") for key in MESSAGES if key not in strings}
    assert [key for key in keys - strings if not key.startswith(starts)] == []
