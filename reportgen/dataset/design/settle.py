"""Settles the `Study`, once, from the profiles of all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.columns.model_columns import SAMPLE
from reportgen.dataset.design.clusters import Clusters, find_clusters, sentence_clusters
from reportgen.dataset.design.groupings import find_groupings
from reportgen.dataset.design.pairing import can_pair_by_id
from reportgen.dataset.design.repeats import with_hidden_repeats
from reportgen.dataset.design.samples import Samples, find_samples
from reportgen.dataset.design.splits import choose_split, is_reported, training_splits
from reportgen.dataset.profile import Profile
from reportgen.dataset.reading.binning import Bins
from reportgen.dataset.reading.rows import FOLDS, SPLITS, GroupKey
from reportgen.findings.finding import Finding
from reportgen.findings.of_study import IdClusters, Repeats, ReportOn, SamplesOfItems
from reportgen.options.inputs import InputOptions
from reportgen.study import Grouping, Study
from reportgen.tasks import Task


@dataclass(frozen=True, kw_only=True)
class StudyDesign:
    """The study, and how rows that have been read find their place in it."""

    study: Study
    groupings: Mapping[GroupKey, Grouping]  # the study's, by their keys in `Rows.groups`
    clusters: Clusters
    pairs_by_id: bool
    samples: Samples | None


def settle_study(
    runs: Sequence[Profile],
    models: Sequence[Profile],
    *,
    task: Task,
    bins: Bins,
    options: InputOptions,
    streamed: bool,
) -> tuple[StudyDesign, list[Finding]]:
    """Decide how the rows are grouped and how they depend on each other, and note what was assumed.

    `runs` and `models` profile the same rows, run by run and model by model.
    """
    wanted_split = options.reading.report_on
    report_on = choose_split(runs, wanted_split)
    groupings = find_groupings(runs, bins, report_on)
    reported = [run for run in runs if is_reported(run, report_on)]
    if FOLDS in groupings:
        is_stated_single = options.columns.repeat == ""
        groupings[FOLDS] = with_hidden_repeats(groupings[FOLDS], reported, is_stated_single)
    clusters = find_clusters(reported, streamed)
    repeats = groupings[FOLDS].repeat_count if FOLDS in groupings else 1
    copies = 1 if clusters.count else repeats  # A cluster holds all the copies of its examples.
    if task.has_spans and not clusters.count:
        clusters = sentence_clusters(reported)
    samples = find_samples(reported, task, options.needs_majority)
    has_weights = any(profile.weights != frozenset([1.0]) for profile in models)
    study = Study(
        groupings=tuple(groupings.values()),
        report_on=report_on,
        weighted=has_weights or (samples is not None and samples.is_uneven),
        stratified=not task.has_spans and all(len(run.weights or ()) > 1 for run in reported),
        clusters=clusters.count,
        clusters_are_sentences=clusters.are_sentences,
        copies=copies,
        has_samples=samples is not None,
        training_splits=training_splits(runs),
    )

    notes: list[Finding] = []
    if report_on and wanted_split is None and SPLITS in groupings:
        notes.append(ReportOn(group=report_on))
    notes += _notes_on_shared_ids(runs, samples, clusters)
    if repeats > 1:
        notes.append(Repeats(count=repeats))

    design = StudyDesign(
        study=study,
        groupings=groupings,
        clusters=clusters,
        pairs_by_id=samples is not None or can_pair_by_id(models, study),
        samples=samples,
    )
    return design, notes


def _notes_on_shared_ids(runs: Sequence[Profile], samples: Samples | None, clusters: Clusters) -> list[Finding]:
    """Say what rows with the same id were taken for: the answers to one item, or else a cluster."""
    if samples and samples.is_numbered:
        column = next(column for run in runs if (column := run.model.column(SAMPLE)))
        return [SamplesOfItems(kind="uneven_samples" if samples.is_uneven else "samples", column=column)]
    if clusters.are_ids:
        return [IdClusters(column=runs[0].model.column("id") or "id")]
    return []
