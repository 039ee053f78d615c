"""The numbers at the top of every form of the report."""

from collections import defaultdict
from dataclasses import replace

from reportgen.render.tables import Cell, Table
from reportgen.render.view import MetricKey, View
from reportgen.results.records import Groups
from reportgen.study import LEAST_DATASETS_TO_RANK
from reportgen.words import numbers

_MOST_HEADLINES = 6
_MOST_NAMED_MODELS = 3
_MACRO_F1: MetricKey = ("f1_macro", None)
_TEXTBOOK_F1: MetricKey = ("f1_macro_harmonic", None)  # the F1 of macro precision and macro recall
_RECALL: MetricKey = ("recall", None)


def baseline_of(view: View, metric: MetricKey) -> float | None:
    """Return a metric's trivial baseline, if it has one."""
    for baseline in view.results.baselines:
        if (baseline.metric, baseline.label) == metric:
            return baseline.value
    return None


def averaged_over(view: View) -> str:
    """Name what the headline numbers are means over, as in "5 folds"; "" if they are of all rows."""
    groups = view.study.summary_averages
    return count_groups(view, groups) if groups else ""


def count_groups(view: View, groups: Groups) -> str:
    """Count a column's groups, as in "8 data sets" or "3 × 5 folds"."""
    count = len(groups.names)
    if groups.repeats > 1 and count % groups.repeats == 0:
        return view.say("page.repeated_folds", repeats=groups.repeats, count=count // groups.repeats)
    return view.say(f"page.{groups.kind}", count=count)


def examples_among(view: View, rows: float) -> float:
    """Count the examples behind a model's rows. Repeated cross-validation has a row for each in every repeat."""
    return round(rows / view.study.repeats) if view.study.repeats > 1 else rows


def row_count_range(view: View) -> tuple[str, str]:
    """Format the fewest and the most examples that any model was judged on."""
    counts = [examples_among(view, facts.items or facts.rows) for facts in view.results.model_facts]
    return numbers.amount(min(counts)), numbers.amount(max(counts))


def _usual_metrics(view: View) -> list[MetricKey]:
    """List the metrics that a summary shows unasked, the most important first."""
    names = list(view.task.headline_metrics)
    if view.has_invalid_answers:
        names.insert(names.index("accuracy") + 1, "answer_rate")
    if "accuracy" in names:
        names.insert(names.index("accuracy") + 1, "accuracy_majority")
    names.insert(1, "rater_agreement")
    names += ["hamming_loss", "mcc", "kappa"]
    return [(name, None) for name in names]


def headline_metrics(view: View) -> list[MetricKey]:
    """List the summary's metrics: the primary one, all that were asked for, and usual ones while there is room."""

    def some_model_has(metric: MetricKey) -> bool:
        return any(view.estimates.summary(model, *metric) for model in view.ranked)

    metrics = [view.primary]
    for metric in view.results.settings.metrics:
        if metric not in metrics and some_model_has(metric):
            metrics.append(metric)
    for metric in _usual_metrics(view):
        if len(metrics) < _MOST_HEADLINES and metric not in metrics and some_model_has(metric):
            metrics.append(metric)
    return metrics


def _with_textbook_f1(view: View, metrics: list[MetricKey]) -> list[MetricKey]:
    """Set the F1 of macro P and R beside macro F1, for readers who were taught that one."""
    is_wanted = view.say.code == "zh" and view.task.headline_average == "macro"
    if not is_wanted or _MACRO_F1 not in metrics or _TEXTBOOK_F1 in metrics:
        return metrics
    if not view.estimates.summary(view.ranked[0], *_TEXTBOOK_F1):
        return metrics
    place = metrics.index(_MACRO_F1) + 1
    return [*metrics[:place], _TEXTBOOK_F1, *metrics[place:]]


def leading_models(view: View, most: int | None) -> list[str]:
    """List the best models, and the champion wherever it stands."""
    champion = view.results.settings.champion or view.ranked[0]
    return view.best_first({*view.ranked[:most], champion})


def _rows_caption(view: View) -> str:
    """Say how many examples the models were judged on."""
    fewest, most = row_count_range(view)
    if fewest == most:
        return view.say("summary.rows", count=most)
    return view.say("summary.rows_differ", low=fewest, high=most)


def threshold_captions(view: View) -> list[str]:
    """Say what threshold precision and recall rest on. The models are named if they differ in that."""
    models_by_threshold: dict[float | None, list[str]] = defaultdict(list)  # None: the predictions were given.
    for facts in view.results.model_facts:
        if view.makes_predictions(facts.name):
            models_by_threshold[facts.threshold].append(view.short(facts.name))

    could_have_threshold = bool(view.results.curves) and not view.task.has_rival_scores
    sentences = []
    for threshold, models in models_by_threshold.items():
        key = "summary.as_predicted" if threshold is None else "summary.at_threshold"
        values = {
            "models": view.say.series(models[:_MOST_NAMED_MODELS], len(models)),
            "threshold": numbers.exact(threshold or 0.0),
        }
        if len(models_by_threshold) > 1:
            sentences.append(view.say(f"{key}_of", **values))
        elif threshold is not None or could_have_threshold:
            sentences.append(view.say(key, **values))
    if tuning_split := view.results.settings.tune_on:
        sentences.append(view.say("summary.tuned", group=view.quote(tuning_split)))
    return sentences


def _intervals_caption(view: View) -> str:
    """Say what the values are means over, if anything, and what stands beside them."""
    say = view.say
    study = view.study
    over = averaged_over(view)
    if view.whole and over:
        return say("summary.mean_sd", over=over)
    if study.judged_over:
        means = say("summary.group_means", over=over, level=view.level)
        if study.judged_over is study.datasets and len(study.judged_over.names) < LEAST_DATASETS_TO_RANK:
            return say.join(means, say("summary.few_sets"))
        return means
    if study.seeds:
        return say("summary.seed_means", over=over, level=view.level)
    return say("summary.pooled" if study.folds else "summary.intervals", level=view.level)


def _caption(view: View, metrics: list[MetricKey]) -> str:
    """Write the caption of the summary's table."""
    sentences = [_rows_caption(view), *threshold_captions(view), _intervals_caption(view)]
    if view.has_rivals:
        sentences.append(view.say("summary.bold"))
    if _MACRO_F1 in metrics and _TEXTBOOK_F1 in metrics:
        sentences.append(view.say("summary.two_f1"))
    return view.say.join(*sentences)


def _baseline_rows(view: View, metrics: list[MetricKey]) -> list[list[Cell]]:
    """Build the row of trivial baselines, if any of the metrics has one."""
    baselines = [baseline_of(view, metric) for metric in metrics]
    if all(value is None for value in baselines):
        return []
    cells = [Cell(view.number(value)) for value in baselines]
    return [[Cell(view.say("summary.baseline")), *cells]]


def headline_table(view: View, most: int | None = None, short_headings: bool = False) -> Table:
    """Build the summary's table, of the best `most` models, with baselines at its foot."""
    metrics = _with_textbook_f1(view, headline_metrics(view))
    # Bold marks the best of all models, so rows are left out only afterwards.
    table = view.metric_table(view.ranked, metrics, _caption(view, metrics))
    shown_models = set(leading_models(view, most))
    rows = [row for model, row in zip(view.ranked, table.rows, strict=True) if model in shown_models]
    if view.task.has_positive_class and _RECALL in metrics and not short_headings:
        table.head[1 + metrics.index(_RECALL)] = view.say("summary.sensitivity")
    return replace(
        table,
        rows=rows,
        foot=_baseline_rows(view, metrics),
        remark=view.say.showing("table.best_models", len(rows), len(view.ranked)),
    )


def _describe_task(view: View) -> str:
    """Name the kind of task, with its number of classes."""
    counts = [len(dataset.classes) for dataset in view.results.by_dataset]
    if not counts:
        return view.say(f"task.{view.task.name}", count=numbers.whole(len(view.results.classes)))
    if min(counts) == max(counts):
        return view.say("task.each_set", count=numbers.whole(counts[0]))
    return view.say("task.class_range", low=numbers.whole(min(counts)), high=numbers.whole(max(counts)))


def _count_entities(view: View) -> str:
    """Count the true entities in the report's sentences, as in "179 entities"."""
    results = view.results
    model = min(results.model_facts, key=lambda facts: abs(facts.rows - results.rows)).name
    support = sum(view.estimates.pooled_value(model, "support", label) or 0 for label in results.classes)
    return view.say("page.entities", count=numbers.amount(examples_among(view, support)))


def _describe_size(view: View) -> str:
    """Count the examples; or the sentences, and their entities."""
    rows = numbers.amount(examples_among(view, view.results.rows))
    if items := view.results.model_facts[0].items:
        examples = view.say("page.items", count=numbers.amount(examples_among(view, items)), answers=rows)
    else:
        examples = view.say("page.rows", count=rows)
    if view.task.has_spans:
        return view.say("page.sentences_and_entities", sentences=examples, entities=_count_entities(view))
    return examples


def facts_line(view: View) -> str:
    """Describe the task, the data and the study's design in one line."""
    results = view.results
    say = view.say
    parts = [_describe_task(view), _describe_size(view)]
    if view.study.report_on:
        parts.append(say("page.split", group=view.quote(view.study.report_on)))
    if results.positive is not None:
        parts.append(say("page.positive", label=view.quote(results.positive)))
    if results.settings.prevalence:
        parts.append(say("page.prevalence", share=numbers.significant_percent(results.settings.prevalence)))
    for groups in view.study.replicates:
        parts.append(count_groups(view, groups))
    if view.has_rivals:
        parts.append(say("page.models", count=len(results.models)))
    return " · ".join(parts)
