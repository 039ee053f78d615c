"""The example browser: rows as cards, and the lists that they are in. `scripts/examples.js` shows them."""

import base64
from typing import NamedTuple

from rich.cells import cell_len

from reportgen.render.view import Values, View
from reportgen.render.wording.spots import spot_name
from reportgen.results.records import Example, Listing, Picture
from reportgen.words import numbers
from reportgen.words.text import clean_lines

_KINDS = ("wrong", "suspect", "spot", "flip", "all_wrong", "cell", "missed", "added", "class")
_BRIEF = 24  # terminal cells: such cards stand side by side
_LONGEST_PRINTED = 360
# Of long cards, and of brief ones.
_MOST_PRINTED = {"wrong": (8, 12), "suspect": (3, 8), "spot": (3, 4), "flip": (2, 4), "all_wrong": (2, 4)}
_MOST_PRINTED_LISTS = 7


class Card(NamedTuple):
    """An example, in words."""

    outcome: str
    facts: str
    is_suspect: bool
    picture: int | None
    cells: list[str]


def listing_link(view: View, model: str, kind: str, *places: int) -> str:
    """Return what a control needs to open a list; "" if the page has no such list."""
    name = "-".join([kind, *map(str, places)])
    is_there = name in view.store.facts.get("lists", {}).get(view.index[model], ())
    return f"{view.index[model]} {name}" if is_there else ""


def _name(view: View, listing: Listing) -> str:
    places = [] if listing.label is None else [view.class_index[listing.label]]
    if listing.kind == "cell":
        places.append(len(view.class_index) if listing.predicted is None else view.class_index[listing.predicted])
    places += [] if listing.rival is None else [view.index[listing.rival]]
    return "-".join(map(str, [listing.kind, *places, *([] if listing.spot is None else [listing.spot])]))


def _taken_for(view: View, truth: str, predicted: str | None) -> str:
    kind = "unanswered" if predicted is None else "right" if predicted == truth else "taken_for"
    return view.say(f"examples.{kind}", label=view.quote(truth), other=view.quote(predicted or ""))


def _title(view: View, listing: Listing) -> str:
    if listing.kind == "cell":
        return _taken_for(view, listing.label or "", listing.predicted)
    spot = "" if listing.spot is None else spot_name(view, view.results.weak_spots[listing.spot])
    names = {"label": view.quote(listing.label or ""), "model": view.short(listing.model, 30)}
    return view.say(f"examples.{listing.kind}", spot=spot, rival=view.short(listing.rival or "", 30), **names)


def _outcome(view: View, example: Example) -> str:
    if not view.task.has_label_sets:
        return _taken_for(view, "".join(example.truth), example.predicted[0] if example.predicted else None)
    parts = {
        "labels_missed": [label for label in example.truth if label not in example.predicted],
        "labels_added": [label for label in example.predicted if label not in example.truth],
        "labels_found": [label for label in example.truth if label in example.predicted],
    }
    named = {key: view.say.series(map(view.quote, labels[:12]), len(labels)) for key, labels in parts.items() if labels}
    return " · ".join(view.say(f"examples.{key}", labels=labels) for key, labels in named.items())


def _card(view: View, example: Example) -> Card:
    is_probability = example.model in view.results.labels_checked
    facts = [view.say("examples.row", row=example.row)] if example.row else []
    if example.confidence is not None:
        key = "examples.confidence" if is_probability else "examples.score"
        facts.append(view.say(key, value=numbers.decimal(example.confidence, 3)))
    cells = [clean_lines(text.replace("\r\n", "\n")) for text in example.shown]
    if view.printed:
        cells = [text if len(text) <= _LONGEST_PRINTED else text[:_LONGEST_PRINTED] + "…" for text in cells]
    return Card(_outcome(view, example), " · ".join(facts), example.suspect_label, example.picture, cells)


def _address(picture: Picture) -> str:
    return f"data:image/{picture.format};base64,{base64.b64encode(picture.data).decode()}"


def _in_order(view: View) -> list[Listing]:
    """Sort the lists as the picker has them: by kind, and cells by their size, the wrong ones first."""

    def place(each: Listing) -> tuple[int, bool, int]:
        is_sized = each.kind in ("cell", "missed", "added")
        return _KINDS.index(each.kind), is_sized and each.label == each.predicted, -each.rows * is_sized

    return sorted(view.results.listings, key=place)


def store(view: View) -> None:
    """Give the page the cards and the lists. A text that several models share is stored once."""
    results, texts, lists = view.results, dict[str, int](), dict[int, Values]()
    if not results.listings or view.printed or not view.shows("mistakes"):
        return
    cards = [_card(view, example) for example in results.examples]
    for listing in _in_order(view):
        entry = [_title(view, listing), listing.rows, listing.examples]
        lists.setdefault(view.index[listing.model], {})[_name(view, listing)] = entry
    packed = [
        [*(texts.setdefault(text, len(texts)) for text in (card.outcome, *card.cells)), *card[1:4]] for card in cards
    ]
    view.store.facts |= {"lists": lists, "cards": packed, "texts": list(texts), "shown": _columns(view)}
    view.store.facts["pictures"] = list(map(_address, results.pictures))
    view.store.facts["ranked"] = sorted({view.index[e.model] for e in results.examples if e.confidence is not None})


def _columns(view: View) -> list[str]:
    return [view.short(name, 30) for name in view.results.settings.show]


def _fixed_list(view: View, listing: Listing, places: list[int]) -> Values:
    examples = [view.results.examples[at] for at in places]
    key = "script.rows_first" if examples and examples[0].confidence is None else "script.rows_surest"
    key = "script.rows_all" if len(examples) == listing.rows else key
    count = view.say(key + "_one" * (listing.rows == 1), shown=len(examples), total=f"{listing.rows:,}")
    return {"title": _title(view, listing), "count": count, "cards": [_card(view, each) for each in examples]}


def _of_first_release(view: View) -> list[Values]:
    """List the mistakes of a report that has no other rows."""
    lists = []
    for model in view.best_first({each.model for each in view.results.mistakes})[: 1 if view.printed else None]:
        found = (each for each in view.results.mistakes if each.model == model)
        cards = [_card(view, Example(model, 0, each.truth, each.predicted, each.shown, each.score)) for each in found]
        lists.append({"title": view.short(model), "count": view.say("examples.some"), "cards": cards})
    return lists


def build(view: View) -> Values | None:
    """Build the browser, and the lists that stand in for it in print and without scripts."""
    results = view.results
    if not (results.listings or results.mistakes):
        return None
    models = view.best_first({listing.model for listing in results.listings})
    sizes = sorted(max(map(cell_len, each.shown), default=0) for each in results.examples or results.mistakes) or [0]
    is_brief = sizes[len(sizes) * 9 // 10] <= _BRIEF
    kinds = _MOST_PRINTED if view.printed else ["wrong"]
    # The rows that a rival gets wrong and the leader right are what the leader fixed.
    chosen = [each for each in _in_order(view) if each.kind in kinds and models[0] in (each.model, each.rival)]
    fixed, seen = [], set[int]()
    for listing in chosen[:_MOST_PRINTED_LISTS]:
        if not seen.issuperset(places := listing.examples[: _MOST_PRINTED[listing.kind][is_brief]]):
            fixed.append(_fixed_list(view, listing, places))
            seen.update(places)
    is_checked = bool(results.labels_checked)
    remarks = [
        view.say("examples.of_model", model=view.short(models[0])) if view.printed and models[1:] else "",
        view.say("examples.first_seed") if view.study.seeds and models else "",
        view.say("examples.suspects" if any(e.suspect_label for e in results.examples) else "examples.no_suspects")
        * is_checked,
    ]
    return {
        "models": list(map(view.model_cell, models)),
        "is_brief": is_brief,
        "fixed": fixed if models else _of_first_release(view),
        "columns": _columns(view),
        "pictures": list(map(_address, results.pictures)),
        "remark": view.say.join(*remarks),
    }
