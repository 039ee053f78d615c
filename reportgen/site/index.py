"""The site's front page: each series over time, and a table of the runs. It needs the manifest alone."""

from collections import Counter
from collections.abc import Iterable, Mapping

from reportgen.ownership.marks import SITE_MARK
from reportgen.render.charts.figure import Store
from reportgen.render.page import Assets, Canvas, frame
from reportgen.render.templating import Templates
from reportgen.render.view import Values
from reportgen.render.wording.language import Language, language
from reportgen.site import layout
from reportgen.site.descriptions import describe_run
from reportgen.site.history import describe_slide, find_lines, history
from reportgen.site.manifest import Manifest, Run, Trend
from reportgen.site.runs import by_series
from reportgen.tasks import TASKS
from reportgen.words import numbers
from reportgen.words.text import short

_Line = tuple[str, str]  # a series, and the name of one of its lines

_SENTENCES_FOR_COMPARING = (
    "changes.",
    "compare.",
    "metric.of_class",
    "scope.title",
    "table.class",
    "table.metric",
    "table.interval",
    "table.first_rows",
)


def _title(say: Language, latest: Run) -> str:
    """Title a series by its name, or if it was given none, by its task and classes."""
    task = latest.task
    if latest.has_named_series or task is None:
        return latest.series
    classes = say.series((short(name, 20) for name in task.first_classes), task.classes)
    return say("join.titled", title=say(f"task.{task.kind}", count=numbers.amount(task.classes)), text=classes)


def _titles(say: Language, series: Mapping[str, list[Run]]) -> dict[str, str]:
    """Title each series. Those that would read alike also get their names."""
    titles = {name: _title(say, runs[-1]) for name, runs in series.items()}
    uses = Counter(titles.values())
    return {name: title if uses[title] == 1 else f"{title} ({name})" for name, title in titles.items()}


def _series_block(
    say: Language, number: int, runs: list[Run], title: str, all_lines: list[_Line], store: Store, trend: Trend | None
) -> Values:
    """Give one series' latest run, and its chart if it has more than one."""
    name = runs[-1].series
    places = {model: all_lines.index((name, line)) for model, line in find_lines(runs).items()}
    figure, choices = history(say, number, runs, store, places, trend)
    return {
        "title": title,
        "link": layout.link_to(layout.latest_page(name)),
        "latest": describe_run(say, runs[-1], title),
        "slide": describe_slide(say, trend.slide, runs[-1]) if trend and trend.slide else None,
        "figure": figure if choices and len(runs) > 1 else None,
        "choices": choices,
        "lines": [(series, line) for series, line in all_lines if series == name],
    }


def _for_comparing(say: Language, series: list[list[Run]], titles: Mapping[str, str]) -> Values:
    """Give the script the runs that can be picked, newest first, and its sentences. It loads their numbers itself."""
    pickable = [
        {"title": titles[runs[-1].series], "runs": [(run.name, run.created[:10]) for run in reversed(runs)]}
        for runs in series
        if len(runs) > 1
    ]
    if not pickable:
        return {}
    sentences = {key: text for key, text in say.sentences.items() if key.startswith(_SENTENCES_FOR_COMPARING)}
    return {"series": pickable, "sentences": sentences, "lang": say.code}


def _shared_wording(runs: Iterable[Run]) -> str | None:
    """Return the wording of the runs' tasks, if they all have the same."""
    wordings = {TASKS[run.task.kind].wording if run.task else None for run in runs}
    return wordings.pop() if len(wordings) == 1 else None


def render_index(manifest: Manifest, assets: Assets, templates: Templates) -> bytes:
    """Render the front page, with the newest first."""
    say = language(manifest.lang, _shared_wording(manifest.runs))
    series = by_series(manifest.runs)
    titles = _titles(say, series)
    newest_first = manifest.runs[::-1]
    names = list(dict.fromkeys(run.series for run in newest_first))

    # Every line of the site has a style of its own, as a report's models do.
    all_lines = list(dict.fromkeys((name, line) for name in names for line in find_lines(series[name]).values()))
    store = Store([short(line, 40) for _, line in all_lines], False, {})
    blocks = [
        _series_block(say, number, series[name], titles[name], all_lines, store, manifest.trends.get(name))
        for number, name in enumerate(names)
    ]

    comparing = _for_comparing(say, [series[name] for name in names], titles)
    store.facts |= comparing

    page = templates.render(
        "site.html",
        **frame(templates, assets),
        say=say,
        printed=False,
        title=manifest.title or say("site.title"),
        facts=say("site.runs", count=len(manifest.runs)),
        models=all_lines,
        series=blocks,
        can_compare=bool(comparing),
        runs=[describe_run(say, run, titles[run.series]) for run in newest_first],
        shown_names=[style["name"] for style in store.styles],
        hidden=[],
        canvas=Canvas(store, say),
    )
    return page.encode() + b"\n" + SITE_MARK + b"\n"
