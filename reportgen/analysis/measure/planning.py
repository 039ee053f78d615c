"""Which metrics to compute, from the options and the data."""

from collections.abc import Iterable

from reportgen.analysis.measure.measures import Key
from reportgen.analysis.measure.summary import Plan
from reportgen.catalogue import Name, with_parameters
from reportgen.dataset.batch import Dataset, Setup
from reportgen.errors import InputError
from reportgen.options.analysis import AnalysisOptions
from reportgen.words.messages import repeated_option, tr


def keys_of(setup: Setup, names: Iterable[tuple[str, str | None]]) -> list[Key]:
    """Turn metrics and the names of their classes into keys. An unknown class is refused later, by its option."""
    known = ((metric, label) for metric, label in names if label is None or label in setup.classes)
    return [Key(metric, None if label is None else setup.classes.index(label)) for metric, label in known]


def make_plan(dataset: Dataset, options: AnalysisOptions, with_working: bool) -> Plan:
    """Plan the passes. The slices and periods of a binary task get their rates."""
    setup, is_binary = dataset.setup, dataset.setup.task.has_positive_class
    rates = [name for grouping in setup.study.groupings for name in setup.task.group_metrics.get(grouping.kind, ())]
    rates += ["tp", "fp", "fn"] if with_working and is_binary else []
    metrics = tuple(
        name
        for name in with_parameters([*options.metrics, *map(Name, rates)])
        if (name.metric.need != "answers" or setup.checks_answers) and setup.task.has_metric(name.metric)
    )
    if Name("kappa_quadratic") in metrics and setup.task.has_rival_scores and not setup.is_ordered:
        example = repeated_option("classes", ["low", "middle", "high"])
        raise InputError(
            tr(
                "kappa_quadratic needs the classes' order. Give them from the lowest up, as in {example}.",
                example=example,
            ),
        )
    requested = keys_of(setup, options.requested)
    gated = keys_of(setup, ((rule.metric, rule.label) for rule in options.gates if rule.by))
    for_groups = frozenset([*requested, *gated, *map(Key, rates)])
    return Plan(setup, metrics, options.zero_division == "skip", dataset.streamed, tuple(requested), for_groups)
