"""How well the raters agree with one another, and how each model stands beside them."""

import math
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from reportgen.analysis.measure.measures import Dependence, Key, clamp
from reportgen.analysis.measured import Analysis
from reportgen.analysis.uncertainty.influence_sums import InfluenceSums
from reportgen.core.arrays import Array, add_by_key, amount, tally, total
from reportgen.core.intervals import Basis, Interval, wilson
from reportgen.core.raters import Alpha, RaterSums, agreement_of_raters, rating_counts
from reportgen.dataset.batch import Batch, Dataset, Piece, Scope
from reportgen.dataset.design.samples import item_hashes
from reportgen.errors import InputError
from reportgen.results.records import BesideRaters, Raters
from reportgen.runners import Runner
from reportgen.study import Study
from reportgen.words.messages import message

_ALPHA = Key("alpha")
_AGREEMENT = Key("agreement")
_GAP = Key("rater_gap")


@dataclass(frozen=True)
class _Counted:
    """What one run's ratings add up to."""

    sums: RaterSums
    items: Array  # how many have no rating, one, and more
    undecided: float
    rows: float  # more than the items, where a model answers each several times

    def __add__(self, other: "_Counted") -> "_Counted":
        return _Counted(
            sums=self.sums + other.sums,
            items=self.items + other.items,
            undecided=self.undecided + other.undecided,
            rows=self.rows + other.rows,
        )


def _items_per_row(study: Study, batch: Batch) -> Array | None:
    """Return how many items each row stands for; None for one each. Of an item's answers, the first does."""
    if not study.has_samples:
        return batch.count
    _, first_rows = np.unique(item_hashes(batch, study), return_index=True)
    return np.bincount(first_rows, minlength=batch.size).astype(float)


def _count_piece(study: Study, codes: int, piece: Piece) -> dict[Scope, _Counted]:
    """Add up each run's ratings in one piece of the data."""
    counted = {}
    for run, batch in piece().items():
        assert batch.ratings is not None
        items = _items_per_row(study, batch)
        counted[run] = _Counted(
            sums=RaterSums.of(batch.ratings, codes, batch.mass, batch.squares),
            items=tally(rating_counts(batch.ratings).clip(max=2), items, 3),
            undecided=0.0 if batch.is_undecided is None else total(batch.is_undecided, items),
            rows=float(batch.size if batch.count is None else batch.count.sum()),
        )
    return counted


def _sum_influences(run: Scope, sums: RaterSums, alpha: Alpha, piece: Piece) -> dict[Scope, InfluenceSums]:
    """Sum the influences of one run's items that have a pair of raters: their squares, or else by cluster."""
    batch = piece().get(run)
    if batch is None:
        return {}
    assert batch.ratings is not None
    rows: Batch = batch.take(np.flatnonzero(rating_counts(batch.ratings) > 1))
    assert rows.ratings is not None
    influences = {
        _ALPHA: alpha.influence(rows.ratings),
        _AGREEMENT: sums.agreement.influence(agreement_of_raters(rows.ratings)),
    }
    clusters = None
    if rows.cluster is None:
        by_metric = {key: np.array([[total(each**2, rows.squares)]]) for key, each in influences.items()}
    else:
        clusters, of_row = np.unique(rows.cluster, return_inverse=True)
        mass = 1.0 if rows.mass is None else rows.mass
        by_metric = {key: np.bincount(of_row, each * mass)[None] for key, each in influences.items()}
    return {run: InfluenceSums(by_metric=by_metric, clusters=clusters, pairwise_auc_sums=np.zeros(1), fourth_powers={})}


def describe_raters(dataset: Dataset, analysis: Analysis, runner: Runner) -> Raters | None:
    """Measure the raters' agreement, on the first model's rows, and set each model beside them."""
    panel = dataset.setup.raters
    if panel is None:
        return None
    study = dataset.setup.study
    counted = runner.fold("counting", partial(_count_piece, study, panel.codes), dataset.rated, add_by_key)
    run = next(iter(analysis.models.values())).runs[0].scope
    sums = counted[run].sums
    if not sums.agreement.mass:
        raise InputError(message("raters.no_pairs"))

    copies = study.copies_in(None)
    alpha = Alpha(sums, copies * counted[run].rows / float(counted[run].items.sum()))
    influences = runner.fold("estimating", partial(_sum_influences, run, sums, alpha), dataset.rated, add_by_key)[run]
    clusters = None if influences.clusters is None else len(influences.clusters)
    dependence = Dependence(copies=copies, clusters=clusters)
    items = dependence.trials(sums.effective_items)

    def variance(key: Key) -> float:
        return float(influences.covariance(key, [0])[0, 0]) * copies

    def ends(interval: Interval) -> tuple[float, float] | tuple[None, None]:
        if dependence.df < 1 or math.isnan(interval.value):
            return None, None
        return interval._replace(df=dependence.df).ends(analysis.confidence)

    alpha_low, alpha_high = ends(alpha.interval(variance(_ALPHA), items))
    agreement_low, agreement_high = ends(wilson(Basis(sums.agreement.mean, variance(_AGREEMENT), items)))
    unrated, rated_once, with_pairs = (amount(rows / copies) for rows in counted[run].items.tolist())
    return Raters(
        names=list(panel.names),
        alpha=None if math.isnan(alpha.value) else alpha.value,
        alpha_low=alpha_low,
        alpha_high=alpha_high,
        agreement=sums.agreement.mean,
        agreement_low=agreement_low,
        agreement_high=agreement_high,
        items=with_pairs,
        rated_once=rated_once,
        unrated=unrated,
        no_majority=amount(counted[run].undecided / copies) if panel.decides_truth else None,
        models=_beside_raters(analysis, counted),
    )


def _beside_raters(analysis: Analysis, counted: dict[Scope, _Counted]) -> list[BesideRaters]:
    """Set each model beside the raters of its rows. The level allows for picking the best of several models."""
    tested = {model: metrics for model, metrics in analysis.models.items() if _GAP in metrics.intervals}
    records = []
    for model, metrics in tested.items():
        confidence = 1 - (1 - analysis.confidence) / len(tested)
        among_raters = fmean(counted[run.scope].sums.agreement.mean for run in metrics.runs)
        difference = metrics.value(_GAP)
        low, high = metrics.intervals[_GAP].ends(confidence)
        record = BesideRaters(
            model=model,
            with_raters=clamp(among_raters + difference, 0.0, 1.0),
            among_raters=among_raters,
            difference=difference,
            low=low,
            high=high,
            confidence=confidence,
        )
        records.append(record)
    return records
