"""One series' metrics, run by run."""

from collections import Counter
from collections.abc import Callable, Mapping

from reportgen.render.charts.figure import Choice, Figure, Store, Words
from reportgen.render.view import MetricKey, Values
from reportgen.render.wording.language import Language, capital
from reportgen.results.records import Estimate
from reportgen.site.manifest import Run
from reportgen.words import numbers
from reportgen.words.text import short

_MOST_LINES = 12
_MOST_METRICS = 10


def find_lines(runs: list[Run]) -> dict[str, str]:
    """Give each model its line, which has the name of its latest model.

    A lone model is named after its file, which often changes. So lone models share a line, unless they meet in a run.
    """
    recent = list(dict.fromkeys(model for run in reversed(runs) for model in run.models))
    lone = {run.models[0] for run in runs if len(run.models) == 1}
    lone -= {model for run in runs if len(met := lone.intersection(run.models)) > 1 for model in met}
    shared = next((model for model in recent if model in lone), "")
    lines = {model: shared if model in lone else model for model in recent}
    kept = list(dict.fromkeys(lines.values()))[:_MOST_LINES]
    return {model: line for model, line in lines.items() if line in kept}


def _metrics(runs: list[Run]) -> Counter[MetricKey]:
    return Counter((estimate.metric, estimate.label) for run in runs for estimate in run.estimates)


def _point(run: Run, estimate: Estimate) -> Values:
    """Give a value, and mark it if this model really dropped or failed a gate."""
    values = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    rounded = {key: None if value is None else round(value, 5) for key, value in values.items()}
    has_dropped = (
        run.step and run.step.outcome == "worse" and run.step.change and run.step.change.model == estimate.model
    )
    return rounded | ({"trouble": True} if has_dropped or estimate.model in run.failed else {})


def history(
    say: Language,
    number: int,
    runs: list[Run],
    store: Store,
    lines: Mapping[str, int],
    about: Callable[[Run], Values],
) -> tuple[Figure, list[Choice]]:
    """Store a chart for each metric of the site's series `number`. `about` gives what a point says of its run."""
    usual = [metric for metric, _ in _metrics(runs).most_common()]
    choices, facts = [], list(map(about, runs))
    for at, metric in enumerate(list(dict.fromkeys([*_metrics(runs[-1:]), *usual]))[:_MOST_METRICS]):
        rows = [
            {"m": lines[estimate.model], "order": order, **facts[order], **_point(run, estimate)}
            for order, run in enumerate(runs)
            for estimate in run.estimates
            if (estimate.metric, estimate.label) == metric and estimate.value is not None and estimate.model in lines
        ]
        if rows:
            choices.append(Choice(f"{number}-{at}", capital(say.metric(*metric))))
            low, high = (numbers.decimal(end(row["value"] for row in rows)) for end in (min, max))
            words = Words(say("site.by_run", metric=choices[-1].title), say("site.range", low=low, high=high))
            store.add(f"runs:{choices[-1].value}", rows)
            store.describe("history", choices[-1].value, words)
    days = [run.created[:10] for run in runs]
    names = days if len(set(days)) == len(days) else [short(run.name, 20) for run in runs]
    first = choices[0].value if choices else ""
    words = store.words.get(f"history:{first}", Words("", ""))
    data = {"runs": "runs:{}"}
    return Figure("history", data, words, say("site.caption"), names, 240, first, f"metric{number}", True), choices
