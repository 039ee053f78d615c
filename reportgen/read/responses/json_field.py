"""The rule for a response in JSON, with or without a code fence."""

import polars as pl

from reportgen.read.responses.class_names import ClassNames
from reportgen.read.responses.commitment import opening_class
from reportgen.read.responses.statement import ANSWER_WORDS, CUE, TOPIC_WORDS

_STARTS_AS_JSON = r"""^\s*(?:```\w*\s*)?\[?\s*\{\s*["']"""
_ENDS_AS_JSON = r"""(?:["'\]\s]|:\s*[\w.-]+)\}\s*(?:```\s*)?$"""
_STATEMENT_AFTER_JSON = rf"""\}}[^{{}}"]*(?:{CUE})[^{{}}"]*$"""
_VALUE = r"""(?:"[^"]*"|'[^']*'|[\w.+-]+|\[[^\]]*\])"""


def json_field(texts: pl.Series, names: ClassNames) -> pl.Series:
    """Take the class in a field such as `label`. Null for text that is no JSON, and empty for JSON without one.

    Patterns do this, and no parser, since models write single quotes and are cut short.
    """
    starts_as_json = texts.str.contains(_STARTS_AS_JSON)
    rows = (starts_as_json | texts.str.contains(_ENDS_AS_JSON)).arg_true()
    text = pl.col("text")
    objects = pl.LazyFrame({"text": texts.gather(rows), "is_json": starts_as_json.gather(rows)})
    value = pl.col("value")
    values = objects.with_columns(value=_value(text, ANSWER_WORDS))
    values = values.with_columns(value.fill_null(_value(pl.when(value.is_null()).then(text), [*TOPIC_WORDS, "result"])))

    # The reasons that a JSON object gives are not searched for statements.
    decides = (pl.col("is_json") | value.is_not_null()) & ~text.str.contains(_STATEMENT_AFTER_JSON)
    found = values.select(pl.when(decides).then(opening_class(value, names).fill_null("")))
    return texts.clear(len(texts)).scatter(rows, found.collect().to_series())


def _value(text: pl.Expr, words: list[str]) -> pl.Expr:
    """Take the value of the fields that have one of these names. It is empty if they disagree."""
    key = rf"""["'](?i:(?:final|predicted|correct|最终)[ _]?)?(?i:{"|".join(words)})["']\s*:\s*"""
    fields = text.str.extract_all(key + _VALUE)
    values = fields.list.eval(pl.element().str.replace(key, ""))
    return pl.when(values.list.n_unique() > 1).then(pl.lit("")).otherwise(values.list.first())
