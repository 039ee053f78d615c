"""A paragraph for a paper's methods. It names the design, the intervals and the tests that were really used."""

from collections import defaultdict

from reportgen.render.view import View
from reportgen.render.wording import headlines
from reportgen.render.wording.evidence import primary_comparisons
from reportgen.results.lookup import deciding_comparison
from reportgen.words import numbers


def _what_was_evaluated(view: View) -> str:
    """Say how many models were evaluated, on how many rows, and for what task."""
    say = view.say
    results = view.results
    fewest, most = headlines.row_count_range(view)
    rows = say("page.rows", count=most) if fewest == most else say("paper.rows", low=fewest, high=most)
    task = say(f"paper.{view.task.name}", count=len(results.classes), label=view.quote(results.positive or ""))
    if results.by_dataset:
        task = say("paper.own_classes")
    return say("paper.evaluated", count=len(results.models), rows=rows, task=task)


def _averaging(view: View) -> list[str]:
    """Say what the values are means over, and what part seeds have in that."""
    over = headlines.averaged_over(view)
    if not over:
        return [view.say("paper.pooled")] if view.study.test_sets else []
    sentences = [view.say("paper.means", over=over)]
    folds = view.study.folds
    if folds is not None and view.study.judged_over not in (None, folds):
        sentences.append(view.say("paper.folds_first", folds=headlines.count_groups(view, folds)))
    if not view.study.judged_over:
        sentences.append(view.say("paper.seed_variance"))
    elif view.study.seeds:
        sentences.append(view.say("paper.seeds_first", count=len(view.study.seeds.names)))
    return sentences


def _design(view: View) -> list[str]:
    """Describe the data, its splits, the averaging, the weights and the clusters."""
    say = view.say
    study = view.study
    settings = view.results.settings
    sentences = [_what_was_evaluated(view)]
    if view.task.has_spans:
        sentences += say.each("paper.exact", "paper.strict" if settings.strict else "paper.lenient")
    if study.report_on:
        sentences.append(say("paper.split", group=view.quote(study.report_on)))
    sentences += headlines.threshold_captions(view)
    if raters := view.results.raters:
        sentences.append("" if raters.no_majority is None else say("paper.majority"))
        sentences.append(say("paper.raters", count=len(raters.names)) if raters.models else "")
    sentences += _averaging(view)
    if settings.prevalence:
        sentences.append(say("paper.prevalence", share=numbers.significant_percent(settings.prevalence)))
    elif study.weighted:
        sentences.append(say("paper.weighted"))
    if study.clustered:
        sentences.append(say("paper.sentences" if settings.clusters_are_sentences else "paper.clustered"))
    return sentences


def _intervals(view: View) -> str:
    """Name the method behind each headline metric's interval, for any model."""
    say = view.say
    metrics_by_method: dict[str, list[str]] = defaultdict(list)
    for metric in headlines.headline_metrics(view):
        for model in view.ranked:
            estimate = view.estimates.summary(model, *metric)
            if estimate and estimate.method:
                method = say.term("paper.method", estimate.method)
                metrics_by_method[method].append(view.metric(*metric))
    if not metrics_by_method:
        return ""
    uses = [
        say("paper.for", method=method, metrics=say.series(dict.fromkeys(metrics)))
        for method, metrics in metrics_by_method.items()
    ]
    return say("paper.intervals", level=view.level, methods=say("paper.semicolon").join(uses))


def _tests_used(view: View) -> list[str]:
    """List the tests against the champion, or else those between the leader and each rival. They may repeat."""
    if view.results.challenges:
        return [challenge.test for challenge in view.results.challenges]
    comparisons = primary_comparisons(view)
    leader, *rivals = view.ranked
    tests: list[str] = []
    for rival in rivals:
        deciding = deciding_comparison(comparisons, leader, rival)
        if deciding and deciding.sets:
            tests += [dataset.test for dataset in deciding.sets]
        elif deciding:
            tests.append(deciding.test)
    return tests


def _tests(view: View) -> list[str]:
    """Say how the models were compared."""
    say = view.say
    results = view.results
    test_names = [say(f"paper.test.{test}") for test in dict.fromkeys(_tests_used(view))]
    if not test_names:
        return []
    values = {
        "metric": view.metric(*view.primary),
        "tests": say.series(test_names),
        "alpha": numbers.significant(view.alpha, 4),
    }
    if results.challenges:
        champion = view.short(results.settings.champion or "")
        margin = numbers.exact(results.settings.margin or 0)
        compared = say("paper.champion", champion=champion, margin=margin, count=len(results.challenges), **values)
        return [compared, say("paper.gates") if results.gates else ""]
    sentences = [say("paper.tested", **values)]
    if results.verdict.test == "each_dataset":
        sentences.append(say("paper.each_set"))
    if len(results.models) > 2:
        sentences.append(say("paper.all_rivals_holm" if results.verdict.rests_on_holm else "paper.all_rivals"))
    return sentences


def methods_paragraph(view: View) -> str:
    """Write the paragraph: the design, the primary metric, the intervals, the tests and the software."""
    return view.say.join(
        *_design(view),
        view.say("paper.primary", metric=view.metric(*view.primary)),
        _intervals(view),
        *_tests(view),
        view.say("paper.software", version=view.short(view.results.provenance.reportgen)),
    )
