"""Turns the spans that were read into the `Matches` of a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.core.matches import Matches
from reportgen.dataset.classes.codes import ClassCodes
from reportgen.dataset.profile import Profile
from reportgen.dataset.spans.matching import match
from reportgen.errors import InputError
from reportgen.findings.finding import Finding
from reportgen.findings.of_entities import IllFormedTags
from reportgen.read.cells.spans import Spans
from reportgen.read.cells.tags import Scheme
from reportgen.tasks import Task
from reportgen.words.messages import message, quoted


class _Schemes(NamedTuple):
    """The schemes of one model's two columns."""

    truth: Scheme
    pred: Scheme


@dataclass(frozen=True, kw_only=True)
class SpanEncoder:
    """Matches any part of the rows, the same way each time."""

    codes: Mapping[str, int]  # of every type as it was read
    types: int
    schemes: Mapping[str, _Schemes]  # by model
    strict: bool

    def encode(self, model: str, truth: Spans, pred: Spans) -> Matches:
        """Set a model's spans against the true ones."""
        schemes = self.schemes[model]
        return match(self._frame(truth, schemes.truth), self._frame(pred, schemes.pred), truth.rows, self.types)

    def _frame(self, spans: Spans, scheme: Scheme) -> pl.DataFrame:
        """Lay the spans that count out for matching. A span that is listed twice counts once, with its best score."""
        new_codes = np.array([self.codes.get(name, 0) for name in spans.names], np.int32)
        is_ill_formed = np.zeros(len(spans.row), bool)
        if spans.schemes is not None:
            is_ill_formed = (spans.schemes & np.uint8(scheme)) == 0
        frame = pl.DataFrame(
            {
                "row": spans.row.astype(np.int64),
                "start": spans.start.astype(np.int64),
                "end": spans.end.astype(np.int64),
                "type": new_codes.take(spans.codes),
                "is_ill_formed": is_ill_formed,
            }
        )
        if spans.schemes is not None:  # Tags cannot repeat a span.
            return frame.filter(~is_ill_formed) if self.strict else frame
        if spans.scores is None:
            return frame.unique()
        return frame.with_columns(score=spans.scores).group_by(frame.columns).agg(pl.col("score").max())


def make_span_encoder(
    profiles: Sequence[Profile], codes: ClassCodes, task: Task, strict: bool
) -> tuple[SpanEncoder | None, list[Finding]]:
    """Settle each column's scheme, and note the sequences that break it. A task without spans needs no encoder."""
    if strict:
        _check_has_tags(profiles)
    if not task.has_spans:
        return None, []

    schemes = {}
    notes: list[Finding] = []
    for profile in profiles:
        if count_column := profile.model.column("count"):
            raise profile.error(message("entities.counted", column=quoted(count_column)))
        assert profile.true_schemes is not None and profile.predicted_schemes is not None
        of_truth = profile.true_schemes.scheme()
        of_pred = profile.predicted_schemes.scheme(of_truth)
        schemes[profile.model.name] = _Schemes(of_truth, of_pred)
        if count := profile.predicted_schemes.ill_formed_rows[of_pred]:
            notes.append(
                IllFormedTags(
                    kind="dropped" if strict else "counted",
                    model=profile.model.name,
                    count=count,
                    rows=profile.rows,
                    scheme=str(of_pred.name),
                )
            )
    return SpanEncoder(codes=codes.by_label, types=len(codes.names), schemes=schemes, strict=strict), notes


def _check_has_tags(profiles: Sequence[Profile]) -> None:
    """Refuse --strict where there are no tags for it to judge."""
    fields = [field for profile in profiles for field in (profile.model.truth, profile.model.pred) if field]
    if not any(field.kind == "tags" for field in fields):
        raise InputError(message("entities.strict_without_tags"))
