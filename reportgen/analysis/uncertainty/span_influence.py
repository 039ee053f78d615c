"""Each sentence's influence on average precision: the sum of those of its spans, and of its unmatched entities."""

from collections.abc import Callable, Collection
from functools import cache

import numpy as np

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.sweeps import Sweeps
from reportgen.analysis.uncertainty.score_influence import class_shares
from reportgen.catalogue import Name, parse_name
from reportgen.core.arrays import Array, tally
from reportgen.core.matches import Matches
from reportgen.core.rank_influence import find_slots
from reportgen.core.span_ranking import RankedSpans, all_spans, spans_by_type

_METRIC = Name("average_precision")  # the only one of scores that needs no true negatives


class SpanScoreInfluence:
    """Tables of influences by slot, for a model whose spans have scores. They serve every block of sentences."""

    def __init__(self, sweeps: Sweeps, keys: Collection[Key]) -> None:
        self._sweeps = sweeps
        names = {key: parse_name(key.metric) for key in keys}
        self._shares = {
            key: class_shares(sweeps, name) for key, name in names.items() if name.average in ("macro", "weighted")
        }
        labels = {key.label for key in keys if key not in self._shares}.union(*self._shares.values())
        self._by_slot = {label: np.concatenate(sweeps.influence(_METRIC, label)) for label in labels}

    def of_matches(self, matches: Matches) -> Callable[[Key], Array]:
        """Return a function from a metric to each sentence's influence on it."""
        by_type = cache(lambda: spans_by_type(matches))

        @cache
        def on_sweep(label: int | None) -> tuple[Array, Array, Array]:
            return self._of_spans(all_spans(matches) if label is None else by_type()[label], label)

        def on_metric(key: Key) -> Array:
            """Read the influences off one sweep, or add up each type's part in an average."""
            if key not in self._shares:
                rows, influences, _ = on_sweep(key.label)
                return tally(rows, influences, matches.rows)
            by_sentence = np.zeros(matches.rows)
            for label, share in self._shares[key].items():
                rows, influences, is_true = on_sweep(label)
                np.add.at(by_sentence, rows, share.factor * influences + share.positive_offset * is_true)
            return by_sentence

        return on_metric

    def _of_spans(self, spans: RankedSpans, label: int | None) -> tuple[Array, Array, Array]:
        """Give each span and each unmatched entity its sentence, its influence, and whether it is a true entity."""
        swept = self._sweeps.of(label)
        slots = np.zeros(len(spans.scores), np.intp)  # Without any right span, there is only one.
        if len(swept.score) and len(slots):
            slots = find_slots(swept, spans.scores, spans.is_right)
        unmatched = len(spans.unmatched_rows)
        of_unmatched = np.full(unmatched, self._sweeps.unscored_influence(_METRIC, label))
        return (
            np.concatenate([spans.rows, spans.unmatched_rows]),
            np.concatenate([self._by_slot[label][slots], of_unmatched]),
            np.concatenate([spans.is_right, np.ones(unmatched, bool)]),
        )
