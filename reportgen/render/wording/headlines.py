"""The numbers at the top of every form of the report."""

from collections import defaultdict
from dataclasses import replace

from reportgen.render.tables import Cell, Table
from reportgen.render.view import MetricKey, View
from reportgen.study import LEAST_DATASETS_TO_RANK
from reportgen.words import numbers

_MOST_HEADLINES = 6


def baseline_of(view: View, metric: MetricKey) -> float | None:
    """Return a metric's trivial baseline, if it has one."""
    return next((row.value for row in view.results.baselines if (row.metric, row.label) == metric), None)


def averaged_over(view: View) -> str:
    """Name what the headline numbers are means over, as in "5 folds"; "" if they are of all rows."""
    groups = view.study.summary_averages
    return view.say(f"page.{groups.kind}", count=len(groups.names)) if groups else ""


def headline_metrics(view: View) -> list[MetricKey]:
    """List the summary's metrics, the primary one first."""
    of_labels = [view.task.headline(base) for base in ("f1", "precision", "recall")]
    of_scores = [view.task.headline(base) for base in ("roc_auc", "average_precision")]
    answers = ["answer_rate"] if any(matrix.unanswered for matrix in view.results.matrices) else []
    names = [*of_labels, "accuracy", *answers, *of_scores, "hamming_loss", "mcc", "kappa"]
    metrics = [(name, None) for name in names if any(view.estimates.summary(model, name) for model in view.ranked)]
    asked = [
        key
        for key in view.results.settings.metrics
        if any(view.estimates.summary(model, *key) for model in view.ranked)
    ]
    first = list(dict.fromkeys([view.primary, *asked]))
    return list(dict.fromkeys([*first, *metrics]))[: max(_MOST_HEADLINES, len(first))]


def _with_textbook_f1(view: View, metrics: list[MetricKey]) -> list[MetricKey]:
    """Set the F1 of macro P and R beside macro F1, for readers who were taught that one."""
    usual, other = ("f1_macro", None), ("f1_macro_harmonic", None)
    is_wanted = view.say.code == "zh" or view.results.presentation.explain
    if not (is_wanted and usual in metrics and other not in metrics and view.estimates.summary(view.ranked[0], *other)):
        return metrics
    return [*metrics[: metrics.index(usual) + 1], other, *metrics[metrics.index(usual) + 1 :]]


def leading_models(view: View, most: int | None) -> list[str]:
    """List the best models, and the champion wherever it stands."""
    return view.best_first([*view.ranked[:most], view.results.settings.champion or view.ranked[0]])


def _intervals_caption(view: View) -> str:
    say = view.say
    if view.whole and averaged_over(view):
        return say("summary.mean_sd", over=averaged_over(view))
    if groups := view.study.judged_over:
        few = say("summary.few_sets") if groups.kind == "dataset" and len(groups.names) < LEAST_DATASETS_TO_RANK else ""
        return say.join(say("summary.group_means", over=averaged_over(view), level=view.level), few)
    if view.study.seeds:
        return say("summary.seed_means", over=averaged_over(view), level=view.level)
    return say("summary.pooled" if view.study.folds else "summary.intervals", level=view.level)


def _predictions_caption(view: View) -> str:
    """Say what threshold precision and recall rest on, and how many examples there are."""
    say, facts = view.say, [each for each in view.results.model_facts if view.estimates.pooled(each.name, "accuracy")]
    by_threshold = defaultdict[float | None, list[str]](list)
    for each in facts:
        by_threshold[each.threshold].append(view.short(each.name))
    sentences = []
    for threshold, models in by_threshold.items():
        key = "summary.as_predicted" if threshold is None else "summary.at_threshold"
        names = {"models": say.series(models[:3], len(models)), "threshold": numbers.exact(threshold or 0.0)}
        if len(by_threshold) > 1:
            sentences.append(say(f"{key}_of", **names))
        elif threshold is not None or (view.results.curves and not view.task.has_rival_scores):
            sentences.append(say(key, **names))
    if view.results.settings.tune_on:
        sentences.append(say("summary.tuned", group=view.quote(view.results.settings.tune_on)))
    low, high = (numbers.amount(end(each.rows for each in view.results.model_facts)) for end in (min, max))
    return say.join(
        say("summary.rows", count=low) if low == high else say("summary.rows_differ", low=low, high=high),
        *sentences,
    )


def headline_table(view: View, most: int | None = None) -> Table:
    """Build the summary's table, of the best `most` models, with baselines at its foot."""
    say = view.say
    metrics = _with_textbook_f1(view, headline_metrics(view))
    has_both = {("f1_macro", None), ("f1_macro_harmonic", None)} <= set(metrics)
    caption = say.join(
        _predictions_caption(view),
        _intervals_caption(view),
        say("summary.bold") if view.has_rivals else "",
        say("summary.two_f1") if has_both else "",
    )
    table = view.metric_table(view.ranked, metrics, caption, judged=True)
    rows = [row for model, row in zip(view.ranked, table.rows, strict=True) if model in leading_models(view, most)]
    table = replace(table, rows=rows, remark=say.showing("table.best_models", len(rows), len(view.ranked)))
    if view.task.has_positive_class and ("recall", None) in metrics:
        table.head[1 + metrics.index(("recall", None))] = say("summary.sensitivity")
    baselines = [baseline_of(view, metric) for metric in metrics]
    if any(value is not None for value in baselines):
        table.foot.append([Cell(say("summary.baseline")), *(Cell(view.number(value)) for value in baselines)])
    return table


def facts_line(view: View) -> str:
    """Describe the task, the data and the study's design in one line."""
    results = view.results
    say = view.say
    parts = [say(f"task.{results.task}", count=numbers.whole(len(results.classes)))]
    parts.append(say("page.rows", count=numbers.amount(results.rows)))
    if results.settings.report_on:
        parts.append(say("page.split", group=view.quote(results.settings.report_on)))
    if results.positive is not None:
        parts.append(say("page.positive", label=view.quote(results.positive)))
    if results.settings.prevalence:
        parts.append(say("page.prevalence", share=numbers.significant_percent(results.settings.prevalence)))
    for groups in results.groups:
        if groups.are_replicates:
            parts.append(say(f"page.{groups.kind}", count=len(groups.names)))
    if view.has_rivals:
        parts.append(say("page.models", count=len(results.models)))
    return " · ".join(parts)
