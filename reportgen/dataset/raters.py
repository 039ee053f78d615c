"""Gives the raters' labels their codes, and sets aside the rows on which they have no majority."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.raters import SKIPPED
from reportgen.dataset.batch import Batch, Dataset, Panel, Piece, Scope, Setup
from reportgen.dataset.classes.codes import ClassCodes
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.rows import Rows
from reportgen.findings.finding import Finding
from reportgen.findings.of_raters import StrayRatings
from reportgen.read.cells.labels import Labels, code_type
from reportgen.read.cells.spelling import loose
from reportgen.tasks import Task
from reportgen.words.messages import listed, message, names_remedy, quoted

_EXAMPLES = 5


@dataclass(frozen=True, kw_only=True)
class RatingEncoder:
    """Codes a rating as its class. Any other label has a code of its own, after that for no valid answer."""

    panel: Panel
    by_label: Mapping[str, int]
    by_loose_label: Mapping[str, int]

    def with_ratings(self, batch: Batch, rows: Rows, setup: Setup) -> Batch:
        """Add the ratings to the batch of these rows."""
        assert rows.ratings is not None
        ratings = np.stack([self._codes(labels, SKIPPED) for labels in rows.ratings.values()])
        batch = replace(batch, ratings=ratings, is_undecided=rows.is_undecided)
        is_cut_from_scores = setup.model(rows.model.name).threshold is not None
        if batch.is_undecided is None or not isinstance(rows.pred, Labels) or is_cut_from_scores:
            return batch

        # Where there is no truth, a model may name a label that is no class, and a rater may have named it too.
        no_answer = len(setup.classes)
        named = self._codes(rows.pred, no_answer)
        if setup.checks_answers:
            named = named.clip(max=no_answer)
        assert batch.pred is not None
        pred = np.where(batch.is_undecided, named, batch.pred)
        return replace(batch, pred=pred.astype(code_type(self.panel.codes)))

    def _codes(self, labels: Labels, otherwise: int) -> Array:
        def code_of(name: str | None) -> int:
            if name is None:
                return otherwise
            return self.by_label.get(name, self.by_loose_label.get(loose(name), otherwise))

        return np.asarray(np.array([code_of(name) for name in labels.names], np.int32)[labels.codes])


def check_ratings(runs: Sequence[Profile]) -> None:
    """Refuse a run whose raters gave no label, or never have a majority that is needed."""
    for run in runs:
        if run.ratings and not any(run.ratings.values()):
            raise run.error(message("raters.all_blank"))
        if run.model.truth_is_majority and not run.truth:
            raise run.error(message("raters.never_a_majority", remedy=names_remedy()))


def _stray_ratings(profile: Profile, codes: ClassCodes) -> Counter[str]:
    """Count the ratings that are no class. Refuse a rater who never names one."""
    of_classes = set(map(loose, codes.by_label))
    stray = Counter[str]()
    for rater, labels in profile.ratings.items():
        if labels and of_classes.isdisjoint(map(loose, labels)):
            classes = listed(codes.names)
            problem = message("raters.other_labels", column=quoted(rater), classes=classes, remedy=names_remedy())
            raise profile.error(problem)
        stray.update({label: rows for label, rows in labels.items() if loose(label) not in of_classes})
    return stray


def make_rating_encoder(
    profiles: Sequence[Profile], codes: ClassCodes, task: Task
) -> tuple[RatingEncoder | None, list[Finding]]:
    """Code all labels that the raters use, if there are any raters, and note those that are no classes."""
    first = profiles[0]
    if not first.ratings:
        return None, []
    if not task.has_one_label:
        raise first.error(message("raters.needs_one_label", column=quoted(first.model.truth.column)))

    by_loose_label = {loose(label): code for label, code in codes.by_label.items()}
    next_code = len(codes.names) + 1
    strays = [_stray_ratings(profile, codes) for profile in profiles]
    for label in sorted({loose(label) for stray in strays for label in stray}):
        by_loose_label[label] = next_code if codes.rest is None else codes.rest
        next_code += 1

    panel = Panel(names=tuple(first.model.raters), codes=next_code, decides_truth=first.model.truth_is_majority)
    encoder = RatingEncoder(panel=panel, by_label=codes.by_label, by_loose_label=by_loose_label)
    most = max(strays, key=Counter.total)
    if not most or codes.rest is not None:
        return encoder, []
    commonest = sorted(most, key=lambda label: (-most[label], label))[:_EXAMPLES]
    return encoder, [StrayRatings(count=most.total(), labels=commonest)]


def with_undecided_aside(dataset: Dataset) -> Dataset:
    """Keep all rows for the raters' numbers, and give everything else only those that have a truth."""
    panel = dataset.setup.raters
    if panel is None:
        return dataset
    if not panel.decides_truth:
        return replace(dataset, rated=dataset.pieces)
    decided: list[Piece] = [partial(_load_decided_rows, piece) for piece in dataset.pieces]
    if not dataset.streamed:
        decided = [cache(piece) for piece in decided]
    return replace(dataset, pieces=decided, rated=dataset.pieces)


def _load_decided_rows(piece: Piece) -> dict[Scope, Batch]:
    return rows_of_kind(piece(), undecided=False)


def rows_of_kind(batches: Mapping[Scope, Batch], undecided: bool) -> dict[Scope, Batch]:
    """Select the rows without a majority, or those with one. A run that has none is left out."""
    selected = {}
    for run, batch in batches.items():
        is_undecided = np.zeros(batch.size, bool) if batch.is_undecided is None else batch.is_undecided
        rows = np.flatnonzero(is_undecided == undecided)
        if len(rows):
            selected[run] = batch.select(rows)
    return selected
