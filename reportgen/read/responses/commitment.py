"""Whether the words after a class leave it standing as the answer."""

import polars as pl

from reportgen.read.responses.class_names import BOUNDARY, CLOSING, OPENING, ClassNames

_OPTION = r"(?i:option|choice|选项)"
_MARKS = rf"(?:{OPENING}|{CLOSING}|[.,;:!。，；：！、–—-])*"

# What may come straight after a class, if that is the answer. `B is wrong`, `a bit` and `1.5` have none of these.
_ENDS = [
    r"\s*$",
    r"[ \t]*[\r\n]",
    rf"[.!,;:](?:$|\s|{CLOSING})",
    r"\s*[。！，；：（]",
    r"\s+[(–—]|—|\s+-\s",
    rf"\s+(?i:because|since){BOUNDARY}",
    r"[)）\]】]",  # (B) Paris
    r"[.、．]\p{Han}",  # B.巴黎
    r"选?项(?:$|[\s。，])",
]
_END = rf"^{CLOSING}*(?:{'|'.join(_ENDS)})"

_HEDGES = (
    "or|and|nor|vs|versus|but|yet|however|though|although|unless|if|maybe|perhaps|possibly|probably|not sure|unsure|"
    "wrong|(?:which )?(?:is|was|seems|would be) (?:wrong|incorrect|false|not)|isn.t|can(?:not|.t)|"
    "I (?:can|cannot|do not|don.t|guess|am not)|I.m (?:not|sorry|unable)"
)
_HEDGE = rf"^{_MARKS}(?:(?i:{_HEDGES}){BOUNDARY}|[/|&]|或|还是|和|与|但|也可能|可能|也许|不对|不正确|是?错)"
_QUESTION = r"^[^.!。！\n]*(?:[?？]|吗)"
_RETRACTION = (
    r"[.!,\n。！，—]\s*(?:(?i:(?:but |no, )?wait|actually,|on second thought|correction|scratch that)|不对|等等，|更正)"
)


def opening_class(text: pl.Expr, names: ClassNames, end: str = _END) -> pl.Expr:
    """Take the class that a text opens with, unless the rest qualifies it. The rest must match `end`."""
    opening = rf"^{OPENING}*?(?:{_OPTION}{OPENING}*?)??({names.pattern})"
    rest = text.str.replace(opening, "")
    stands = rest.str.contains(end) & ~rest.str.contains(_doubts(names))
    is_article = text.str.contains(r"^\s*an? \(")  # a (rather) hard one
    return pl.when(stands & ~is_article & ~rest.str.contains(_RETRACTION)).then(text.str.extract(opening))


def _doubts(names: ClassNames) -> str:
    """Make the pattern of what undoes a class that comes before it: a hedge, a question or a second class."""
    end_of_item = rf"{CLOSING}*(?:\s*$|\s*[\n,，、/。)）]|\.(?:\s|$)|\s+(?:or|and)\s|[或和])"
    second_class = rf"^{_MARKS}{names.pattern}{end_of_item}"  # A, B
    alternative = rf"^[^.。\n]*(?:\sor\s|或者?|还是){OPENING}*{names.pattern}{end_of_item}"  # (A) Rome or (B) Paris
    list_of_options = rf"^[^\n]*\n{OPENING}*{names.pattern}(?:[)）、]|\.\s)"
    return "|".join([_HEDGE, _QUESTION, second_class, alternative, list_of_options])
