"""Sentences with their entities marked, as in `[PER Ada] left`. `scripts/sentences.js` marks them alike on the page."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from reportgen.render.view import Values, View
from reportgen.results.excerpts import excerpt
from reportgen.results.records import Entity, Example, Listing, Sentence
from reportgen.words import numbers
from reportgen.words.text import clean_lines, short

_LONGEST_PRINTED = 300  # characters
_MOST_PRINTED_NOTES = 6
_NAME_WIDTH = 30
_WORDS_WIDTH = 60


class Piece(NamedTuple):
    """A stretch of a line: text, or a bracket with its type."""

    text: str
    role: Literal["text", "bracket"]
    style: str  # "right" or "wrong" for an entity, and empty outside any


class Line(NamedTuple):
    """A sentence with the entities of one side, or of both."""

    title: str
    pieces: list[Piece]


class Marked(NamedTuple):
    """A sentence, ready for a template."""

    lines: list[Line]
    notes: list[str]  # on its entities
    is_cut: bool


class _Span(NamedTuple):
    start: int
    end: int
    name: str
    style: str


def title_of(view: View, listing: Listing) -> str | None:
    """Say which sentences a list holds, if it is called otherwise than a list of rows."""
    if listing.kind in ("spot", "class"):
        return None
    key: str = listing.kind
    if key == "cell":
        if listing.label is None or listing.predicted is None:
            key = "only_predicted" if listing.label is None else "only_true"
        else:
            key = "found" if listing.label == listing.predicted else "taken_for"
    return view.say(
        f"sentences.list_{key}",
        model=view.short(listing.model, _NAME_WIDTH),
        rival=view.short(listing.rival or "", _NAME_WIDTH),
        label=view.quote(listing.label or ""),
        other=view.quote(listing.predicted or ""),
    )


def count_of_entities(view: View, listing: Listing) -> str:
    """Say how many entities a list stands for, since those are what the report counts elsewhere."""
    if listing.entities is None:
        return ""
    key = "sentences.true_entities" if listing.kind == "wrong_boundary" else "sentences.entities"
    return view.say(key, count=listing.entities, total=numbers.whole(listing.entities))


def outcome_of(view: View, sentence: Sentence) -> str:
    """Name the kinds of error that a sentence has."""
    kinds = dict.fromkeys(entity.error for entity in sentence.entities if entity.error)
    names = [view.say(f"sentences.list_{kind}") for kind in kinds]
    return " · ".join(names) or view.say("sentences.some_wrong" if sentence.errors_left_out else "sentences.all_right")


def _note(view: View, entity: Entity, sentence: Sentence, text: str) -> str:
    """Say in words what became of an entity. Where no text is marked, its offsets stand for it."""
    if sentence.column is None:
        words = view.say("sentences.offsets", start=entity.start, end=entity.end)
    else:
        words = view.say("join.quoted", name=short(" ".join(text[entity.start : entity.end].split()), _WORDS_WIDTH))
    key: str = entity.error or "right"
    if key == "wrong_boundary":
        key = "predicted_boundary" if entity.truth is None else "true_boundary"
    types = {"label": view.short(entity.truth or ""), "other": view.short(entity.predicted or "")}
    note = view.say(f"sentences.note_{key}", words=words, **types)
    if entity.score is None:
        return note
    return f"{note} · {view.say('examples.score', value=numbers.decimal(entity.score, 3))}"


def _has_note(entity: Entity, sentence: Sentence) -> bool:
    """Tell whether an entity is told in words. A right one need not be, if it is marked in the text."""
    return entity.error is not None or sentence.column is None


def _more_errors(view: View, count: int) -> str:
    return view.say("sentences.more_errors", count=count, total=numbers.whole(count)) if count else ""


def _style_within(spans: Sequence[_Span]) -> str:
    """Give the style of text that lies in all these entities. Where they nest, a wrong one wins."""
    styles = {span.style for span in spans}
    if "wrong" in styles:
        return "wrong"
    return "right" if styles else ""


def _pieces(text: str, spans: Sequence[_Span]) -> list[Piece]:
    """Put brackets into a text. One that closes while a later one is open names its type again."""
    longest_first = sorted(spans, key=lambda span: -span.end)
    places = {len(text), *(span.start for span in spans), *(span.end for span in spans)}
    pieces = []
    open_spans: list[_Span] = []
    for last_place, place in pairwise([0, *sorted(places)]):
        pieces.append(Piece(clean_lines(text[last_place:place]), "text", _style_within(open_spans)))

        closing = [span for span in reversed(open_spans) if span.end == place]
        for span in closing:
            bracket = "]" if span is open_spans[-1] else f" {span.name}]"
            pieces.append(Piece(bracket, "bracket", span.style))
            open_spans.remove(span)

        opening = [span for span in longest_first if span.start == place]
        for span in opening:
            is_empty = span.end == place
            pieces.append(Piece(f"[{span.name} ]" if is_empty else f"[{span.name} ", "bracket", span.style))
            if not is_empty:
                open_spans.append(span)
    return pieces


def _lines(view: View, sentence: Sentence, text: str) -> list[Line]:
    """Mark the true entities in one line and the predicted ones in another, or both in one where they agree."""
    has_errors = any(entity.error for entity in sentence.entities)
    lines = []
    for side in ("truth", "predicted") if has_errors else ("both",):
        spans = []
        for entity in sentence.entities:
            name = entity.predicted if side == "predicted" else entity.truth
            if name is not None:
                style = "wrong" if entity.error else "right"
                spans.append(_Span(entity.start, entity.end, view.short(name, _NAME_WIDTH), style))
        lines.append(Line(view.say(f"script.{side}"), _pieces(text, spans)))
    return lines


def marked(view: View, example: Example) -> Marked:
    """Mark a sentence for print, or for a page without scripts. The lists there are of errors."""
    assert example.sentence is not None
    sentence, shown = excerpt(example.sentence, example.shown, _LONGEST_PRINTED, lambda entity: bool(entity.error))
    text = "" if sentence.column is None else shown[sentence.column]
    told = [entity for entity in sentence.entities if _has_note(entity, sentence)]
    told.sort(key=lambda entity: entity.error is None)
    notes = [_note(view, entity, sentence, text) for entity in told[:_MOST_PRINTED_NOTES]]
    untold = sentence.errors_left_out + sum(entity.error is not None for entity in told[_MOST_PRINTED_NOTES:])
    if untold:
        notes.append(_more_errors(view, untold))
    lines = [] if sentence.column is None else _lines(view, sentence, text)
    return Marked(lines=lines, notes=notes, is_cut=shown != example.shown)


def _place_on_page(text: str, place: int) -> int:
    """Count the UTF-16 units before a place, once the text's unsafe characters are spelled out."""
    return len(clean_lines(text[:place]).encode("utf-16-le")) // 2


def _packed(view: View, example: Example) -> list[object]:
    """Pack a sentence as `sentenceOf` in the script reads it."""
    sentence = example.sentence
    assert sentence is not None
    text = "" if sentence.column is None else example.shown[sentence.column]
    on_page = partial(_place_on_page, text)
    none = len(view.class_index)
    entities = []
    for entity in sentence.entities:
        types = [none if name is None else view.class_index[name] for name in (entity.truth, entity.predicted)]
        note = _note(view, entity, sentence, text) if _has_note(entity, sentence) else ""
        entities.append([on_page(entity.start), on_page(entity.end), *types, *([entity.error, note] if note else [])])
    return [sentence.column, _more_errors(view, sentence.errors_left_out), *entities]


def facts_of_sentences(view: View) -> Values:
    """Return what the page's script needs besides the cards."""
    return {
        "types": [view.short(name, _NAME_WIDTH) for name in view.results.classes],
        "cards": [_packed(view, example) for example in view.results.examples],
    }
