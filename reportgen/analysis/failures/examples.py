"""The rows that a report holds, within its budgets for text and for pictures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reportgen.analysis.failures.listings import (
    SUSPECT,
    WRONG,
    Collector,
    ListKey,
    PicturePath,
    Row,
    shortened,
)
from reportgen.dataset.batch import Setup
from reportgen.findings.finding import Finding
from reportgen.findings.of_models import NoPicture, PictureFault
from reportgen.results.excerpts import excerpt
from reportgen.results.records import Example, Listing, Mistake, Picture

MOST_EXAMPLES = 20_000
_TEXT_BUDGET = 300_000  # bytes
_PICTURE_BUDGET = 750_000  # which is 1 MB in base64
_MOST_PICTURES = 2000  # files to open
_ROW_BYTES = 60  # that a row takes besides its texts
_ENTITY_BYTES = 60
_LONGEST_PAST_BUDGET = 200  # characters of a cell
_MOST_MISTAKES = 20


@dataclass(frozen=True, kw_only=True)
class HeldRows:
    """The parts of `Results` that hold rows, and the findings on pictures that cannot be shown."""

    examples: list[Example] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


class _Thumbnails(NamedTuple):
    """The pictures that a report holds."""

    pictures: list[Picture]  # each once, however many files have it
    places: dict[PicturePath, int]  # in `pictures`
    left_out: set[PicturePath]  # for want of room
    findings: list[Finding]


def gather(setup: Setup, collectors: Sequence[Collector]) -> HeldRows:
    """Turn what was collected into records. The collectors come best model first, which gets the budget first."""
    chosen = _within_budget(collectors)
    thumbnails = _thumbnails([row for _, row in chosen], setup.pictures_in)

    examples: list[Example] = []
    listings: list[Listing] = []
    mistakes: list[Mistake] = []
    for collector in sorted(collectors, key=lambda collector: setup.models.index(collector.model)):
        model = collector.model.name
        rows = sorted(row for owner, row in chosen if owner == model)
        listings += _listings(collector, rows, first_place=len(examples))
        examples += [_example(setup, model, row, thumbnails) for row in rows]
        mistakes += _mistakes(setup, model, rows)
    return HeldRows(
        examples=examples,
        listings=listings,
        mistakes=mistakes,
        pictures=thumbnails.pictures,
        findings=thumbnails.findings,
    )


def _within_budget(collectors: Sequence[Collector]) -> list[tuple[str, Row]]:
    """Choose rows in turn, each with its model's name.

    The first of every list is kept even past the budget, but with its text cut short.
    """
    queue = []
    for priority, collector in enumerate(collectors):
        queue += [(turn, priority, row) for row, turn in _turns(collector).items()]
    queue.sort()

    chosen = []
    room = _TEXT_BUDGET
    counted_texts: set[str] = set()
    for turn, priority, row in queue[:MOST_EXAMPLES]:
        if room < 0:
            if turn >= 1:
                break
            row = _cut_short(row)
        room -= _ROW_BYTES + sum(len(text.encode()) for text in row.shown if text not in counted_texts)
        room -= _ENTITY_BYTES * len(row.sentence.entities) if row.sentence else 0
        counted_texts.update(row.shown)
        chosen.append((collectors[priority].model.name, row))
    return chosen


def _cut_short(row: Row) -> Row:
    """Cut a row's texts short. One that has entities marked is cut around them."""
    shown = [shortened(text, _LONGEST_PAST_BUDGET) for text in row.shown]
    sentence = row.sentence
    if sentence is not None:
        if sentence.column is not None:
            shown[sentence.column] = row.shown[sentence.column]
        sentence, shown = excerpt(sentence, shown, _LONGEST_PAST_BUDGET)
    return row._replace(shown=tuple(shown), sentence=sentence, is_cut=row.is_cut or tuple(shown) != row.shown)


def _turns(collector: Collector) -> dict[Row, float]:
    """Say when each row's turn comes: the earliest that any of its lists gives it."""
    turns: dict[Row, float] = {}
    for key, rows in collector.kept.items():
        for rank, row in enumerate(rows):
            turn = _turn(key, rank)
            turns[row] = min(turn, turns.get(row, turn))
    return turns


def _turn(key: ListKey, rank: int) -> float:
    """Take every list's first row, then their second, and so on. The worst mistakes go first, and right rows wait."""
    if key == WRONG:
        return rank - _MOST_MISTAKES
    if key.is_of_right_rows:
        return 3 * rank + 0.5
    return rank


def _thumbnails(rows: Sequence[Row], pictures_in: str | None) -> _Thumbnails:
    """Make the rows' thumbnails in turn, until the budget is spent, and report the files that cannot be used."""
    row_numbers = {row.picture: row.number for row in rows if row.picture}
    if not row_numbers:
        return _Thumbnails(pictures=[], places={}, left_out=set(), findings=[])
    from reportgen.read.pictures import thumbnail

    distinct: dict[Picture, int] = {}
    places = {}
    rows_by_fault: dict[PictureFault, list[int]] = defaultdict(list)
    left_out = set(row_numbers)
    room = _PICTURE_BUDGET
    for path in list(row_numbers)[:_MOST_PICTURES]:
        picture_or_fault = thumbnail(*path, pictures_in)
        if not isinstance(picture_or_fault, Picture):
            rows_by_fault[picture_or_fault].append(row_numbers[path])
            left_out.remove(path)
            continue
        room -= len(picture_or_fault.data)
        if room < 0:
            break
        places[path] = distinct.setdefault(picture_or_fault, len(distinct))
        left_out.remove(path)

    findings: list[Finding] = [
        NoPicture(kind=fault, count=len(numbers), row=str(min(numbers))) for fault, numbers in rows_by_fault.items()
    ]
    return _Thumbnails(pictures=list(distinct), places=places, left_out=left_out, findings=findings)


def _class_names(setup: Setup, labels: tuple[int, ...]) -> list[str]:
    return [setup.classes[label] for label in labels]


def _example(setup: Setup, model: str, row: Row, thumbnails: _Thumbnails) -> Example:
    """Make the record of one row."""
    return Example(
        model=model,
        row=row.number,
        truth=_class_names(setup, row.truth),
        predicted=_class_names(setup, row.predicted),
        shown=list(row.shown),
        confidence=row.confidence,
        suspect_label=SUSPECT in row.marks,
        picture=None if row.picture is None else thumbnails.places.get(row.picture),
        sentence=row.sentence,
        cut_short=row.is_cut,
        picture_left_out=row.picture in thumbnails.left_out,
    )


def _mistakes(setup: Setup, model: str, rows: list[Row]) -> Iterator[Mistake]:
    """Yield the most confident wrong rows, if they have cells to show."""
    wrong = [row for row in rows if WRONG in row.marks]
    for row in wrong[:_MOST_MISTAKES]:
        if row.shown and row.sentence is None:
            yield Mistake(
                model=model,
                truth=_class_names(setup, row.truth),
                predicted=_class_names(setup, row.predicted),
                score=row.score,
                shown=list(row.shown),
            )


def _listings(collector: Collector, rows: list[Row], first_place: int) -> Iterator[Listing]:
    """Give each list all its rows that were chosen, whichever list they were chosen for.

    The rows will stand among the report's examples from `first_place` on.
    """
    members = defaultdict(list)
    for place, row in enumerate(rows, first_place):
        for key in collector.lists_of(row):
            members[key].append(place)
    totals = collector.all_totals()
    for key in sorted(totals):
        yield _listing(collector, key, totals[key], members[key])


def _listing(collector: Collector, key: ListKey, rows: int, places: list[int]) -> Listing:
    """Make the record of one list, with names in place of its key's numbers."""
    setup = collector.setup
    is_of_class = key.kind in ("cell", "class", "missed", "added") and key.first < len(setup.classes)
    has_predicted_class = key.kind == "cell" and key.second < len(setup.classes)
    return Listing(
        model=collector.model.name,
        kind=key.kind,
        rows=rows,
        examples=places,
        label=setup.classes[key.first] if is_of_class else None,
        predicted=setup.classes[key.second] if has_predicted_class else None,
        rival=setup.models[key.first].name if key.kind == "flip" else None,
        spot=key.first if key.kind == "spot" else None,
        entities=collector.entities_of(key),
    )
