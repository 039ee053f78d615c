"""The rows that a report holds, within its budgets for text and for pictures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reportgen.analysis.failures.listings import Collector, ListKey, Row, class_lists
from reportgen.dataset.batch import Setup
from reportgen.findings import of_models
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import PictureFault
from reportgen.results.records import Example, Listing, Mistake, Picture

MOST_EXAMPLES = 20_000
_TEXT_BUDGET = 300_000  # bytes
_PICTURE_BUDGET = 750_000  # which is 1 MB in base64
_MOST_PICTURES = 2000  # files to open
_ROW_BYTES = 60
_BRIEF = 200  # characters of a cell, once the budget is spent
_MOST_MISTAKES = 20
_WRONG, _SUSPECT = ListKey("wrong"), ListKey("suspect")


class Examples(NamedTuple):
    """The parts of `Results` that hold rows."""

    examples: list[Example]
    listings: list[Listing]
    pictures: list[Picture]
    mistakes: list[Mistake]
    findings: list[Finding]


def _turns(collector: Collector) -> dict[Row, float]:
    """Say when each row's turn comes: every list's first row, then their second, and so on. Right rows wait longer."""
    turns: dict[Row, float] = {}
    for key, rows in collector.kept.items():
        is_right = key.kind == "cell" and key.first == key.second
        for rank, row in enumerate(rows):
            turn = 3 * rank + 0.5 if is_right else rank - _MOST_MISTAKES * (key == _WRONG)
            turns[row] = min(turn, turns.get(row, turn))
    return turns


def _within_budget(collectors: Sequence[Collector]) -> list[tuple[str, Row]]:
    """Choose rows in turn. The first of every list is kept even past the budget, but with its text cut short."""
    queue = sorted((turn, at, row) for at, each in enumerate(collectors) for row, turn in _turns(each).items())
    chosen, room, texts = [], _TEXT_BUDGET, set[str]()
    for turn, at, row in queue[:MOST_EXAMPLES]:
        if room < 0 and turn >= 1:
            break
        if room < 0:
            row = row._replace(shown=tuple(t if len(t) <= _BRIEF else t[:_BRIEF] + "…" for t in row.shown))
        room -= _ROW_BYTES + sum(len(text.encode()) for text in row.shown if text not in texts)
        texts.update(row.shown)
        chosen.append((collectors[at].model.name, row))
    return chosen


def _pictures(rows: Sequence[Row]) -> tuple[dict[tuple[str, str], Picture | PictureFault], list[Finding]]:
    """Make thumbnails in turn, until the budget is spent. A file that cannot be used has its fault instead."""
    made, room = dict[tuple[str, str], Picture | PictureFault](), _PICTURE_BUDGET
    if not (paths := {row.picture: row.number for row in rows if row.picture}):
        return made, []
    from reportgen.read.pictures import thumbnail

    for path in list(paths)[:_MOST_PICTURES]:
        picture = thumbnail(*path)
        if (room := room - (len(picture.data) if isinstance(picture, Picture) else 0)) < 0:
            break
        made[path] = picture
    faults = defaultdict(list)
    for path, fault in made.items():
        if not isinstance(fault, Picture):
            faults[fault].append(paths[path])
    return made, [of_models.NoPicture(kind=kind, count=len(at), row=str(min(at))) for kind, at in faults.items()]


def _listing(setup: Setup, model: str, key: ListKey, rows: int, places: list[int]) -> Listing:
    label = setup.classes[key.first] if key.kind in ("cell", "class", "missed", "added") else None
    predicted = setup.classes[key.second] if key.kind == "cell" and key.second < len(setup.classes) else None
    rival = setup.models[key.first].name if key.kind == "flip" else None
    return Listing(model, key.kind, rows, places, label, predicted, rival, key.first if key.kind == "spot" else None)


def _listings(collector: Collector, places: Mapping[Row, int]) -> Iterator[Listing]:
    """Give each list all its rows that were chosen, whichever list they were chosen for."""
    setup, totals = collector.setup, Counter(collector.totals)
    size, members = len(setup.classes), defaultdict(list)
    for key, rows in collector.totals.items():
        if key.kind in ("missed", "added"):
            totals[ListKey("class", key.first)] += rows
        elif key.kind == "cell" and key.first != key.second:
            totals.update({ListKey("class", label): rows for label in key[1:] if label != size})
    for row, place in places.items():
        for key in (*row.marks, *class_lists(row, size, setup.task.has_label_sets)):
            members[key].append(place)
    return (_listing(setup, collector.model.name, key, totals[key], members[key]) for key in sorted(totals))


def gather(setup: Setup, collectors: Sequence[Collector]) -> Examples:
    """Turn what was collected into records. The collectors come best model first."""
    chosen = _within_budget(collectors)
    made, findings = _pictures([row for _, row in chosen])
    pictures = {each: at for at, each in enumerate(dict.fromkeys(p for p in made.values() if isinstance(p, Picture)))}
    result = Examples([], [], list(pictures), [], findings)
    for collector in sorted(collectors, key=lambda each: setup.models.index(each.model)):
        model = collector.model.name
        rows = sorted(row for name, row in chosen if name == model)
        result.listings.extend(_listings(collector, {row: at for at, row in enumerate(rows, len(result.examples))}))
        wrong = [row for row in rows if _WRONG in row.marks][:_MOST_MISTAKES]
        for row in rows:
            truth, predicted = ([setup.classes[at] for at in codes] for codes in (row.truth, row.predicted))
            picture = made.get(row.picture) if row.picture else None
            about = (row.confidence, _SUSPECT in row.marks, pictures[picture] if isinstance(picture, Picture) else None)
            result.examples.append(Example(model, row.number, truth, predicted, list(row.shown), *about))
            if row.shown and row in wrong:
                result.mistakes.append(Mistake(model, truth, predicted, row.score, list(row.shown)))
    return result
