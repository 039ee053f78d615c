"""Examples in words: a card for each row, and a title for each list of rows."""

from typing import NamedTuple

from reportgen.render.sections.flips import kind_of_flip
from reportgen.render.sections.mistakes import sentences
from reportgen.render.view import View
from reportgen.render.wording.spots import spot_name
from reportgen.results.records import Example, Listing
from reportgen.words import numbers
from reportgen.words.text import clean_lines

_LONGEST_PRINTED_TEXT = 360  # characters
_MOST_NAMED_LABELS = 12
_NAME_WIDTH = 30


class Card(NamedTuple):
    """An example, in words."""

    outcome: str  # what the model took it for
    facts: str  # its row and its score
    is_suspect: bool  # Its label may be wrong.
    picture: int | None  # its place among the report's pictures
    cells: list[str]  # of the columns that --show names
    is_cut: bool  # Only a part of a text is shown.
    lacks_picture: bool  # for want of room
    marked_column: int | None = None  # the one that is shown with its entities
    sentence: sentences.Marked | None = None


def _taken_for(view: View, truth: str, predicted: str | None) -> str:
    """Say what a class was taken for."""
    label = view.quote(truth)
    if predicted is None:
        return view.say("examples.unanswered", label=label)
    if predicted == truth:
        return view.say("examples.right", label=label)
    return view.say("examples.taken_for", label=label, other=view.quote(predicted))


def listing_title(view: View, listing: Listing) -> str:
    """Say which rows a list holds. One of fixed or broken rows is called as their table calls them."""
    title = _plain_title(view, listing)
    if listing.rival is None:
        return title
    kind = kind_of_flip(view, right=listing.rival, wrong=listing.model)
    return view.say("join.titled", title=view.say(f"flips.{kind}"), text=title)


def _plain_title(view: View, listing: Listing) -> str:
    if view.task.has_spans and (title := sentences.title_of(view, listing)):
        return title
    if listing.kind == "cell":
        return _taken_for(view, listing.label or "", listing.predicted)
    return view.say(
        f"examples.{listing.kind}",
        model=view.short(listing.model, _NAME_WIDTH),
        rival=view.short(listing.rival or "", _NAME_WIDTH),
        label=view.quote(listing.label or ""),
        spot="" if listing.spot is None else spot_name(view, view.results.weak_spots[listing.spot]),
    )


def _outcome_of_label_set(view: View, example: Example) -> str:
    """List the labels that the model missed, added and found."""
    labels_by_key = {
        "examples.labels_missed": [label for label in example.truth if label not in example.predicted],
        "examples.labels_added": [label for label in example.predicted if label not in example.truth],
        "examples.labels_found": [label for label in example.truth if label in example.predicted],
    }
    parts = []
    for key, labels in labels_by_key.items():
        if labels:
            named = [view.quote(label) for label in labels[:_MOST_NAMED_LABELS]]
            parts.append(view.say(key, labels=view.say.series(named, len(labels))))
    return " · ".join(parts)


def _outcome(view: View, example: Example) -> str:
    """Say what the model made of an example."""
    if example.sentence:
        return sentences.outcome_of(view, example.sentence)
    if view.task.has_label_sets:
        return _outcome_of_label_set(view, example)
    predicted = example.predicted[0] if example.predicted else None
    return _taken_for(view, "".join(example.truth), predicted)


def _facts(view: View, example: Example) -> str:
    """Give an example's row and its score, as far as they are known. A probability is called a confidence."""
    facts = []
    if example.row:
        facts.append(view.say("examples.row", row=example.row))
    if example.confidence is not None:
        is_probability = example.model in view.results.labels_checked
        key = "examples.confidence" if is_probability else "examples.score"
        facts.append(view.say(key, value=numbers.decimal(example.confidence, 3)))
    return " · ".join(facts)


def _cleaned(text: str) -> str:
    return clean_lines(text.replace("\r\n", "\n"))


def _is_cut_for_print(view: View, text: str) -> bool:
    return view.printed and len(_cleaned(text)) > _LONGEST_PRINTED_TEXT


def _cell_text(view: View, text: str) -> str:
    """Clean a cell's text, and cut a long one short for print."""
    cleaned = _cleaned(text)
    return cleaned[:_LONGEST_PRINTED_TEXT] + "…" if _is_cut_for_print(view, text) else cleaned


def card_of(view: View, example: Example) -> Card:
    """Put an example into words."""
    marked_column = example.sentence.column if example.sentence else None
    cells = [_cell_text(view, text) for text in example.shown]
    if marked_column is not None:  # Offsets count in it, so it must keep every character.
        cells[marked_column] = clean_lines(example.shown[marked_column])
    return Card(
        outcome=_outcome(view, example),
        facts=_facts(view, example),
        is_suspect=example.suspect_label,
        picture=example.picture,
        cells=cells,
        is_cut=example.cut_short or any(_is_cut_for_print(view, text) for text in example.shown),
        lacks_picture=example.picture_left_out,
        marked_column=marked_column,
    )


def fixed_card_of(view: View, example: Example) -> Card:
    """Make a card that no script will finish, and so has its entities marked already."""
    card = card_of(view, example)
    if example.sentence is None:
        return card
    sentence = sentences.marked(view, example)
    return card._replace(sentence=sentence, is_cut=card.is_cut or sentence.is_cut)
