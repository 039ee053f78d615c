"""One series' metrics, run by run."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from reportgen.render.charts.figure import Choice, Figure, Store, Words
from reportgen.render.view import MetricKey, Values
from reportgen.render.wording.language import Language, capital
from reportgen.results.records import Estimate
from reportgen.site import layout
from reportgen.site.descriptions import failed_gates_text, outcome_text
from reportgen.site.manifest import ClassLine, Run, Slide, Trend
from reportgen.words import numbers
from reportgen.words.text import short

_MOST_LINES = 12
_MOST_METRICS = 10
_HEIGHT = 240  # pixels
_DIGITS = 5  # of a point's values


def _lone_models(runs: list[Run]) -> set[str]:
    """Find the models that have had a run to themselves, and never met another such model in one."""
    lone = {run.models[0] for run in runs if len(run.models) == 1}
    have_met = set()
    for run in runs:
        present = lone.intersection(run.models)
        if len(present) > 1:
            have_met |= present
    return lone - have_met


def find_lines(runs: list[Run]) -> dict[str, str]:
    """Give each model its line, which has the name of its latest model.

    A lone model is named after its file, which often changes. So lone models share a line, unless they meet in a run.
    """
    latest_first = list(dict.fromkeys(model for run in reversed(runs) for model in run.models))
    lone = _lone_models(runs)
    shared_line = next((model for model in latest_first if model in lone), "")
    lines = {model: shared_line if model in lone else model for model in latest_first}
    drawn = list(dict.fromkeys(lines.values()))[:_MOST_LINES]
    return {model: line for model, line in lines.items() if line in drawn}


def _charted_metrics(runs: list[Run]) -> list[MetricKey]:
    """List the latest run's metrics, and then the others, the commonest first."""
    latest = [(estimate.metric, estimate.label) for estimate in runs[-1].estimates]
    counts = Counter((estimate.metric, estimate.label) for run in runs for estimate in run.estimates)
    commonest = [metric for metric, _ in counts.most_common()]
    return list(dict.fromkeys(latest + commonest))[:_MOST_METRICS]


def _opening_choice(latest: Run, charted: Mapping[MetricKey, str]) -> str:
    """Pick the chart to open on: that of the metric which made the latest run worse, or else the first."""
    if drop := latest.drop:
        # Where a class has no chart of its own, the nearest is the same rate of the positive class, or an average.
        for metric in ((drop.metric, drop.label), (drop.metric, None), (f"{drop.metric}_macro", None)):
            if metric in charted:
                return charted[metric]
    return next(iter(charted.values()), "")


def _about_run(say: Language, run: Run) -> Values:
    """Give what every point of a run says of it."""
    texts = {
        "run": run.name,
        "since": outcome_text(say, run),
        "gates": failed_gates_text(say, run),
        "href": layout.link_to(layout.run_file(run.name, layout.PAGE)),
    }
    return {key: text for key, text in texts.items() if text}


def _has_dropped(run: Run, model: str) -> bool:
    """Tell whether this is the model that made a run worse than the one before."""
    return run.drop is not None and run.drop.model == model


def _point(run: Run, estimate: Estimate) -> Values:
    """Give a value with its interval, and mark it if this model really dropped or failed a gate."""
    exact = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    point: Values = {key: None if value is None else round(value, _DIGITS) for key, value in exact.items()}
    if _has_dropped(run, estimate.model) or estimate.model in run.failed:
        point["trouble"] = True
    return point


def _points(runs: list[Run], metric: MetricKey, lines: Mapping[str, int]) -> list[Values]:
    """List one metric's points, for the models that have a line."""
    points = []
    for order, run in enumerate(runs):
        for estimate in run.estimates:
            if (estimate.metric, estimate.label) == metric and estimate.value is not None and estimate.model in lines:
                points.append({"m": lines[estimate.model], "order": order, **_point(run, estimate)})
    return points


def _has_fallen(run: Run, line: ClassLine, lines: Mapping[str, int]) -> bool:
    """Tell whether a class really fell in this run. A fall in its recall or its precision is marked on its F1 too."""
    return any(
        label == line.label and line.metric in (metric, "f1") and lines.get(model) == lines[line.model]
        for model, metric, label in run.fallen
    )


def _class_points(runs: list[Run], trend: Trend, lines: Mapping[str, int]) -> dict[MetricKey, list[Values]]:
    """List the points of each class's rates, over the runs that the trend is of."""
    orders = {run.name: order for order, run in enumerate(runs)}
    points = defaultdict(list)
    for line in trend.classes:
        for name, estimate in zip(trend.runs, line.points, strict=False):
            if estimate is None or name not in orders or line.model not in lines:
                continue
            value, low, high = estimate
            point: Values = {"m": lines[line.model], "order": orders[name], "value": value, "low": low, "high": high}
            if _has_fallen(runs[orders[name]], line, lines):
                point["trouble"] = True
            points[line.metric, line.label].append(point)
    return dict(points.items())


def describe_slide(say: Language, slide: Slide, latest: Run) -> Values:
    """Give a slide's headline, and the sentence with its numbers."""
    metric = say.metric(slide.metric, slide.label)
    if slide.sudden_at is None:
        headline = say("site.slide", metric=metric, count=slide.runs)
    else:
        headline = say("site.lasting_drop", metric=metric, name=say.quote(slide.sudden_at))
    if len(latest.models) > 1:
        headline = say("join.titled", title=short(slide.model, 40), text=headline)
    text = say(
        "site.slide_numbers",
        before=numbers.decimal(slide.early.mean),
        early_first=say.quote(slide.early.first),
        early_last=say.quote(slide.early.last),
        after=numbers.decimal(slide.late.mean),
        late_first=say.quote(slide.late.first),
        late_last=say.quote(slide.late.last),
    )
    return {"headline": headline, "text": text}


def _axis_labels(runs: list[Run]) -> list[str]:
    """Label the runs by their dates, or by their names if two share a day or a replaced one is out of date order."""
    days = [run.created[:10] for run in runs]
    if days == sorted(set(days)):
        return days
    return [short(run.name, 20) for run in runs]


def history(
    say: Language,
    number: int,
    runs: list[Run],
    store: Store,
    lines: Mapping[str, int],
    trend: Trend | None,
) -> tuple[Figure, list[Choice]]:
    """Store a chart for each metric and class of the site's series `number`, and return the figure and its choices.

    `lines` gives the place of each model's line among the store's styles.
    """
    charts = {metric: _points(runs, metric, lines) for metric in _charted_metrics(runs)}
    of_classes = _class_points(runs, trend, lines) if trend else {}
    charts |= {metric: points for metric, points in of_classes.items() if metric not in charts}
    # What the points of a run have in common is stored once, and the page adds it to each.
    store.add(f"about:metric{number}", [_about_run(say, run) for run in runs])

    choices = []
    charted = {}
    for place, metric in enumerate(charts):
        points = charts[metric]
        if not points:
            continue
        name, label = metric
        # A link to a class's chart must outlast a change in which classes are charted.
        variant = f"{number}-{place}" if label is None else f"{number}-{name}-{label}"
        choice = Choice(variant, capital(say.metric(name, label)), label)
        store.add(f"runs:{choice.value}", points)
        store.describe("history", choice.value, Words(say("site.by_run", metric=choice.title), caption=""))
        choices.append(choice)
        charted[metric] = choice.value

    first = _opening_choice(runs[-1], charted)
    figure = Figure(
        kind="history",
        data={"runs": "runs:{}"},
        words=store.words.get(f"history:{first}", Words("", "")),
        guide=say("site.caption"),
        names=_axis_labels(runs),
        height=_HEIGHT,
        variant=first,
        follows=f"metric{number}",
        has_legend=True,
    )
    return figure, choices
