"""Reads a column of responses, rule by rule."""

from collections.abc import Callable, Mapping
from functools import partial

import polars as pl

from reportgen.read.responses.class_names import ClassNames
from reportgen.read.responses.json_field import json_field
from reportgen.read.responses.leading import leading_choice
from reportgen.read.responses.own_pattern import check_pattern, own_pattern
from reportgen.read.responses.statement import statement, statement_of_topic
from reportgen.read.responses.whole_text import whole_text
from reportgen.results.records import AnswerRule

# A rule gives each text's class as it is written there. With null it leaves the text to the next rule. With an empty
# string it says that the text is of its kind and names no class, so that no later rule may guess one.
_Rule = Callable[[pl.Series, ClassNames], pl.Series]

_RULES: list[tuple[AnswerRule, _Rule]] = [
    ("whole", whole_text),
    ("json", json_field),
    ("stated", statement),
    ("stated", statement_of_topic),
    ("leading", leading_choice),
]

_THINKING = "(?:think|thinking|thought|reasoning|scratchpad)"
_THINKING_STARTS = rf"<{_THINKING}>|\[THINK\]"
_THINKING_ENDS = rf"</{_THINKING}>|\[/THINK\]"


def read_responses(texts: pl.Series, spellings: Mapping[str, str], extract: str | None = None) -> pl.DataFrame:
    """Return each response's `label`, and the `rule` that read it. Both are null where none did.

    `spellings` maps each text that stands for a class to its label. A pattern in `extract` replaces the rules.
    """
    names = ClassNames(spellings)
    rules: list[tuple[AnswerRule, _Rule]]
    if extract is None:
        rules = _RULES
        texts = _without_thinking(texts)
    else:
        check_pattern(extract)
        rules = [("pattern", partial(own_pattern, pattern=extract))]

    written = texts.clear(len(texts))
    read_by = texts.clear(len(texts))
    open_rows = texts.is_not_null().arg_true()
    for name, rule in rules:
        if open_rows.is_empty():
            break
        found = rule(texts.gather(open_rows), names)
        is_settled = found.is_not_null()
        written.scatter(open_rows.filter(is_settled), found.drop_nulls())
        read_by.scatter(open_rows.filter(is_settled), name)
        open_rows = open_rows.filter(~is_settled)

    distinct = written.drop_nulls().unique().to_frame("written").with_columns(label=names.label(pl.col("written")))
    labels = written.replace_strict(distinct["written"], distinct["label"], default=None, return_dtype=pl.String)
    answers = pl.DataFrame({"label": labels, "rule": read_by})
    return answers.with_columns(rule=pl.when(pl.col("label").is_not_null()).then("rule"))


def _without_thinking(texts: pl.Series) -> pl.Series:
    """Keep what follows the last thinking block. The prompt may have opened it, and a cut may have left it open."""
    rows = texts.str.contains(f"{_THINKING_STARTS}|{_THINKING_ENDS}").arg_true()
    if rows.is_empty():
        return texts
    after_thinking = pl.lit(texts.gather(rows)).str.split(_THINKING_ENDS, literal=False).list.last()
    spoken = after_thinking.str.split(_THINKING_STARTS, literal=False).list.first()
    return texts.clone().scatter(rows, pl.select(spoken).to_series())
