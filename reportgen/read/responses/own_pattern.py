"""The rule of --extract: the answer is the first group of the pattern's last match."""

from functools import cache

import polars as pl

from reportgen.errors import InputError
from reportgen.read.responses.class_names import ClassNames
from reportgen.read.responses.whole_text import whole_text
from reportgen.words.messages import message, quoted

_LONGEST_SEARCHED_MATCH_BY_MATCH = 2_000  # bytes
_MARK = "\x1f"


@cache
def check_pattern(pattern: str) -> None:
    """Refuse a pattern that is invalid, is too large, or has no group."""
    probe = pl.Series([""])
    try:
        probe.str.contains(pattern)
        probe.str.contains(_all_matches(pattern))
    except pl.exceptions.PolarsError as error:
        if "size limit" in str(error):
            raise InputError(message("options.extract_too_large")) from None
        reasons = [line.removeprefix("error: ") for line in str(error).splitlines() if line.startswith("error: ")]
        reason = reasons[0] if reasons else str(error).splitlines()[0]
        raise InputError(message("options.extract_invalid", pattern=quoted(pattern), reason=reason)) from None
    with_one_more_group = probe.str.extract_groups(f"(){_grouped(pattern)}")
    if len(with_one_more_group.struct.fields) < 2:
        raise InputError(message("options.extract_without_group", pattern=quoted(pattern)))


def own_pattern(texts: pl.Series, names: ClassNames, pattern: str) -> pl.Series:
    """Take the class in the first group of the last match. Null if there is none."""
    text = pl.col("text")
    is_short = text.str.len_bytes() <= _LONGEST_SEARCHED_MATCH_BY_MATCH
    # One search is linear, but a search for each match can add up to the square. So a long text gets a single one,
    # which is slower for each byte.
    marked = pl.when(is_short).then(text).str.replace_all(pattern, f"{_MARK}${{1}}{_MARK}")
    in_short_text = marked.str.split(_MARK).list.get(-2, null_on_oob=True)
    in_long_text = pl.when(~is_short).then(text).str.extract(_all_matches(pattern))
    groups = pl.DataFrame({"text": texts}).select(pl.coalesce(in_short_text, in_long_text))
    return whole_text(groups.to_series(), names)


def _all_matches(pattern: str) -> str:
    """Make a pattern that goes through every match at once, and leaves the last one's text in the groups."""
    return rf"\A(?:(?s:.*?){_grouped(pattern)})+"


def _grouped(pattern: str) -> str:
    """Put a pattern in brackets. The line break ends any comment in it, and `(?x)` keeps that from being matched."""
    return f"(?:{pattern}(?x)\n)"
