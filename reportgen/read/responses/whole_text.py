"""The rule for a response that is a class and nothing else, but for case, punctuation and emphasis."""

import polars as pl

from reportgen.read.responses.class_names import CLOSING, OPENING, ClassNames


def whole_text(texts: pl.Series, names: ClassNames) -> pl.Series:
    """Take the class out of `Spam.`, `**spam**` or `(B)`. Null for any other text."""
    if not names.can_be_searched:
        return texts.str.strip_chars().str.strip_chars("*.。")  # The look-up then tells whether it is a class.
    pattern = rf"^{OPENING}*?({names.pattern})(?:{CLOSING}|[\s.!,;。！，；])*$"
    return texts.str.extract(pattern)
