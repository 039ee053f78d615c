"""The example browser, which `scripts/examples.js` runs, and the fixed lists that stand in for it."""

import base64
from typing import NamedTuple, get_args

from rich.cells import cell_len

from reportgen.render.sections.common import cut_for_print
from reportgen.render.sections.listings import listing_name
from reportgen.render.sections.mistakes.cards import Card, card_of, fixed_card_of, listing_title
from reportgen.render.sections.mistakes.sentences import count_of_entities, facts_of_sentences
from reportgen.render.view import Values, View
from reportgen.results.records import EntityErrorKind, Example, Listing, Mistake
from reportgen.words import numbers

_ORDER_OF_KINDS = ("wrong", "suspect", "spot", "flip", "all_wrong", "cell", "missed", "added", "class")
_ORDER_FOR_ENTITIES = ("wrong", *get_args(EntityErrorKind), "spot", "flip", "all_wrong", "cell", "class")
_SORTED_BY_SIZE = ("cell", "missed", "added")
_COLUMN_NAME_WIDTH = 30
_BRIEF_WIDTH = 24  # terminal cells: cards with such texts stand side by side

# The kinds of list that print has, and how many cards each gets.
_MOST_LONG_CARDS = {"wrong": 8, "suspect": 3, "spot": 3, "flip": 2, "all_wrong": 2}
_MOST_BRIEF_CARDS = {"wrong": 12, "suspect": 8, "spot": 4, "flip": 4, "all_wrong": 4}
_MOST_FIXED_LISTS = 7


class FixedList(NamedTuple):
    """The first cards of a list, for print and for a page without scripts."""

    title: str
    remark: str  # how many of its rows these are
    cards: list[Card]


def _sorted_listings(view: View) -> list[Listing]:
    """Sort the lists as the picker has them: by kind, and cells by their size, the wrong ones first."""

    def position(listing: Listing) -> tuple[int, bool, int]:
        kind = (_ORDER_FOR_ENTITIES if view.task.has_spans else _ORDER_OF_KINDS).index(listing.kind)
        if listing.kind not in _SORTED_BY_SIZE:
            return kind, False, 0
        is_right = listing.label == listing.predicted
        return kind, is_right, -listing.rows

    return sorted(view.results.listings, key=position)


def _column_names(view: View) -> list[str]:
    return [view.short(name, _COLUMN_NAME_WIDTH) for name in view.results.settings.show]


def _picture_addresses(view: View) -> list[str]:
    """Give each thumbnail as a data URL."""
    return [
        f"data:image/{picture.format};base64,{base64.b64encode(picture.data).decode()}"
        for picture in view.results.pictures
    ]


def _store_lists(view: View) -> None:
    """Store each model's lists by name: the title, the number of rows, the indices of the cards, any remark."""
    lists: dict[int, Values] = {}
    for listing in _sorted_listings(view):
        of_model = lists.setdefault(view.index[listing.model], {})
        packed = [listing_title(view, listing), listing.rows, listing.examples]
        if remark := count_of_entities(view, listing):
            packed.append(remark)
        of_model[listing_name(view, listing)] = packed
    view.store.facts["lists"] = lists


def _store_cards(view: View) -> None:
    """Store the cards as `cardOf` in the script reads them. A text that several cards share is stored once."""
    text_indices: dict[str, int] = {}
    packed_cards = []
    for example in view.results.examples:
        card = card_of(view, example)
        texts = [text_indices.setdefault(text, len(text_indices)) for text in (card.outcome, *card.cells)]
        flags = map(int, (card.is_suspect, card.is_cut, card.lacks_picture))
        packed_cards.append([texts, card.facts, card.picture, *flags])
    view.store.facts["cards"] = packed_cards
    view.store.facts["texts"] = list(text_indices)


def store_browser(view: View) -> None:
    """Give the page's script the lists and the cards, if the page has the browser."""
    results = view.results
    if not results.listings or view.printed or not view.shows("mistakes"):
        return
    _store_lists(view)
    _store_cards(view)
    with_scores = {view.index[example.model] for example in results.examples if example.confidence is not None}
    view.store.facts["shown"] = _column_names(view)
    view.store.facts["pictures"] = _picture_addresses(view)
    view.store.facts["ranked"] = sorted(with_scores)
    if view.task.has_spans:
        view.store.facts["sentences"] = facts_of_sentences(view)


def _are_cards_brief(view: View) -> bool:
    """Tell whether nine cards in ten have only short texts."""
    if view.task.has_spans:
        return False
    rows = view.results.examples or view.results.mistakes
    widths = sorted(max(map(cell_len, row.shown), default=0) for row in rows)
    return not widths or widths[len(widths) * 9 // 10] <= _BRIEF_WIDTH


def _how_many(view: View, listing: Listing, examples: list[Example]) -> str:
    """Say how many of a list's rows are shown, and whether they are the most confident."""
    total = numbers.whole(listing.rows)
    if len(examples) == listing.rows:
        return view.say("script.rows_all", count=listing.rows, total=total)
    has_scores = examples[0].confidence is not None
    return view.say("script.rows_surest" if has_scores else "script.rows_first", shown=len(examples), total=total)


def _what_is_lacking(view: View, cards: list[Card]) -> str:
    """Say which texts and pictures these cards lack."""
    sentences = []
    if cut := sum(card.is_cut for card in cards):
        sentences.append(view.say("script.texts_cut", number=cut))
    if without_picture := sum(card.lacks_picture for card in cards):
        sentences.append(view.say("script.pictures_left_out", number=without_picture))
    return view.say.join(*sentences)


def _fixed_lists(view: View, leader: str, *, are_brief: bool) -> list[FixedList]:
    """Give the first cards of the leader's main lists. A list that would only repeat cards is left out."""
    most_cards = _MOST_BRIEF_CARDS if are_brief else _MOST_LONG_CARDS
    kinds = list(most_cards) if view.printed else ["wrong"]
    # The rows that a rival gets wrong and the leader right are what the leader fixed.
    listings = [
        listing
        for listing in _sorted_listings(view)
        if listing.kind in kinds and leader in (listing.model, listing.rival)
    ]

    fixed_lists = []
    seen: set[int] = set()
    has_named_file = False
    for listing in listings[:_MOST_FIXED_LISTS]:
        indices = listing.examples[: most_cards[listing.kind]]
        if seen.issuperset(indices):
            continue
        seen.update(indices)
        examples = [view.results.examples[index] for index in indices]
        cards = [fixed_card_of(view, example) for example in examples]
        lacking = _what_is_lacking(view, cards)
        remark = view.say.join(_how_many(view, listing, examples), lacking)
        if not has_named_file and (lacking or len(cards) < listing.rows):
            remark = view.say.join(remark, view.say("script.in_file"))
            has_named_file = True
        fixed_lists.append(FixedList(title=listing_title(view, listing), remark=remark, cards=cards))
    return fixed_lists


def _as_example(mistake: Mistake) -> Example:
    """Give a mistake of the first release's format as an example."""
    return Example(
        model=mistake.model,
        row=0,  # It is not known.
        truth=mistake.truth,
        predicted=mistake.predicted,
        shown=mistake.shown,
        confidence=mistake.score,
    )


def _lists_of_mistakes(view: View) -> list[FixedList]:
    """List each model's mistakes, for a report of the first release, which has no other rows."""
    mistakes = view.results.mistakes
    models = view.best_first({mistake.model for mistake in mistakes})
    fixed_lists = []
    for model in cut_for_print(view, models, 1):
        cards = [card_of(view, _as_example(mistake)) for mistake in mistakes if mistake.model == model]
        fixed_lists.append(FixedList(title=view.short(model), remark=view.say("examples.some"), cards=cards))
    return fixed_lists


def _remark(view: View, models: list[str]) -> str:
    """Say whose rows these are, and what a suspect label means."""
    say = view.say
    sentences = []
    if held := [example.sentence for example in view.results.examples if example.sentence]:
        if any(sentence.column is not None for sentence in held):
            sentences.append(say("sentences.key"))
        if any(sentence.column is None for sentence in held):
            sentences.append(say("sentences.unmarked"))
    if view.printed and len(models) > 1:
        sentences.append(say("examples.of_model", model=view.short(models[0])))
    if view.printed and view.study.weighted and models:
        sentences.append(say("examples.unweighted"))
    if view.study.seeds and models:
        sentences.append(say("examples.first_seed"))
    if view.results.labels_checked:
        has_suspects = any(example.suspect_label for example in view.results.examples)
        sentences.append(say("examples.suspects" if has_suspects else "examples.no_suspects"))
    return say.join(*sentences)


def build_browser(view: View) -> Values | None:
    """Build the browser, and the lists that stand in for it, if the report has any rows."""
    results = view.results
    if not (results.listings or results.mistakes):
        return None
    models = view.best_first({listing.model for listing in results.listings})
    are_brief = _are_cards_brief(view)
    return {
        "models": [view.model_cell(model) for model in models],
        "is_brief": are_brief,
        "fixed_lists": _fixed_lists(view, models[0], are_brief=are_brief) if models else _lists_of_mistakes(view),
        "columns": _column_names(view),
        "pictures": _picture_addresses(view),
        "remark": _remark(view, models),
    }
