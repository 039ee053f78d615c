"""The rule for a response that gives its choice first, and then goes on."""

import polars as pl

from reportgen.read.responses.class_names import CLOSING, OPENING, ClassNames
from reportgen.read.responses.commitment import opening_class

# A colon is no end here, since `Spam: no` and `A: Paris` choose nothing.
_END = rf"^{CLOSING}*(?:[)）\]】。！]|[ \t]*[\r\n]|[.!]{CLOSING}*\s|[.、．]\p{{Han}}|\s+[–—-]\s|,\s|，)"
_YES_OR_NO = rf"^{OPENING}*(?i:yes|no|true|false|是|否){CLOSING}*[,，]"
_NUMBERED_STEP = r"^\W*\d+[.、．]\D"


def leading_choice(texts: pl.Series, names: ClassNames) -> pl.Series:
    """Take the class out of `B) Paris`, `Spam. It sells pills.` or `Yes, it does.` Null for any other text."""
    rows = texts.str.contains(rf"^{OPENING}*{names.pattern}").arg_true()
    text = pl.col("text")
    opens_a_clause = text.str.contains(rf"^{OPENING}*{names.pattern}{CLOSING}*[,，]") & ~text.str.contains(_YES_OR_NO)
    goes_through_options = text.str.contains(rf"\n{OPENING}*{names.pattern}{CLOSING}*(?:[)）、:：]|\.\s|\s*$)")
    has_next_option = text.str.contains(rf" \(?{names.pattern}\) ")  # A) Rome B) Paris
    is_no_choice = opens_a_clause | goes_through_options | has_next_option | text.str.contains(_NUMBERED_STEP)

    candidates = pl.DataFrame({"text": texts.gather(rows).str.strip_chars_start()})
    found = candidates.select(pl.when(~is_no_choice).then(opening_class(text, names, _END)))
    return texts.clear(len(texts)).scatter(rows, found.to_series())
