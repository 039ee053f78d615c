"""A paragraph for a paper's methods. It names the design, the intervals and the tests that were really used."""

from collections import defaultdict

from reportgen.render.view import View
from reportgen.render.wording import headlines
from reportgen.results.lookup import deciding_comparison
from reportgen.words import numbers


def _design(view: View) -> list[str]:
    say, results = view.say, view.results
    low, high = (numbers.amount(end(each.rows for each in results.model_facts)) for end in (min, max))
    rows = say("page.rows", count=low) if low == high else say("paper.rows", low=low, high=high)
    task = say(f"paper.{results.task}", count=len(results.classes), label=view.quote(results.positive or ""))
    sentences = [say("paper.evaluated", count=len(results.models), rows=rows, task=task)]
    if results.settings.report_on:
        sentences.append(say("paper.split", group=view.quote(results.settings.report_on)))
    if results.settings.tune_on:
        sentences.append(say("summary.tuned", group=view.quote(results.settings.tune_on)))
    if over := headlines.averaged_over(view):
        inner = view.study.seeds if view.study.judged_over else None
        first = say("paper.seeds_first", count=len(inner.names)) if inner else ""
        sentences += [say("paper.means", over=over), first if view.study.judged_over else say("paper.seed_variance")]
    if results.settings.prevalence:
        sentences.append(say("paper.prevalence", share=numbers.significant_percent(results.settings.prevalence)))
    elif results.settings.weighted:
        sentences.append(say("paper.weighted"))
    return [*sentences, say("paper.clustered") if results.settings.clustered else ""]


def _intervals(view: View) -> str:
    """Name the method behind each headline metric's interval, for any model."""
    by_method = defaultdict[str, dict[str, None]](dict)
    for key in headlines.headline_metrics(view):
        for estimate in (view.estimates.summary(model, *key) for model in view.ranked):
            if estimate and estimate.method:
                by_method[view.say.term("paper.method", estimate.method)][view.metric(*key)] = None
    parts = [view.say("paper.for", method=method, metrics=view.say.series(of)) for method, of in by_method.items()]
    return (
        view.say("paper.intervals", level=view.level, methods=view.say("paper.semicolon").join(parts)) if parts else ""
    )


def _tests(view: View) -> list[str]:
    say, results, leader = view.say, view.results, view.ranked[0]
    of_primary = [each for each in results.comparisons if (each.metric, each.label) == view.primary]
    deciding = filter(None, (deciding_comparison(of_primary, leader, rival) for rival in view.ranked[1:]))
    used = [test for each in deciding for test in [part.test for part in each.sets] or [each.test]]
    tests = dict.fromkeys([each.test for each in results.challenges] or used)
    if not tests:
        return []
    values = {"metric": view.metric(*view.primary), "tests": say.series(say(f"paper.test.{test}") for test in tests)}
    values["alpha"] = numbers.significant(1 - results.settings.confidence, 4)
    if results.challenges:
        margin, champion = numbers.exact(results.settings.margin or 0), view.short(results.settings.champion or "")
        return [say("paper.champion", champion=champion, margin=margin, count=len(results.challenges), **values)]
    return [
        say("paper.tested", **values),
        say("paper.each_set") if results.verdict.test == "each_dataset" else "",
        say("paper.all_rivals") if len(results.models) > 2 and results.verdict.best else "",
    ]


def methods_paragraph(view: View) -> str:
    """Write the paragraph."""
    made = view.say("paper.software", version=view.short(view.results.provenance.reportgen))
    primary = view.say("paper.primary", metric=view.metric(*view.primary))
    return view.say.join(*_design(view), primary, _intervals(view), *_tests(view), made)
