"""The site's front page: each series over time, and a table of the runs. It needs the manifest alone."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from urllib.parse import quote

from reportgen.files import SITE_MARK
from reportgen.render.charts.figure import Store
from reportgen.render.page import Assets, Canvas, frame
from reportgen.render.templating import Templates
from reportgen.render.view import Values
from reportgen.render.wording.language import Language, capital, language
from reportgen.site.history import find_lines, history
from reportgen.site.manifest import Manifest, Run
from reportgen.site.runs import by_series
from reportgen.words import numbers
from reportgen.words.text import short


def _title(say: Language, run: Run) -> str:
    if run.origin.series or run.task is None:
        return run.series
    classes = say.series((short(name, 20) for name in run.task.first_classes), run.task.classes)
    return say("join.titled", title=say(f"task.{run.task.kind}", count=f"{run.task.classes:,}"), text=classes)


def _titles(say: Language, series: Mapping[str, list[Run]]) -> dict[str, str]:
    titles = {name: _title(say, runs[-1]) for name, runs in series.items()}
    uses = Counter(titles.values())
    return {name: title if uses[title] == 1 else f"{title} ({name})" for name, title in titles.items()}


def _outcome(say: Language, run: Run) -> str:
    return say(f"changes.is_{run.step.outcome}") if run.step and run.step.outcome else ""


def _gates(say: Language, run: Run) -> str:
    failed, count = run.gates
    return say("gates.failed", failed=failed, count=count) if failed else ""


def _about(say: Language, run: Run) -> Values:
    """Give what a chart's point says of its run."""
    texts = {"run": run.name, "since": _outcome(say, run), "gates": _gates(say, run)}
    return {key: text for key, text in texts.items() if text} | {"href": f"runs/{quote(run.name)}/index.html"}


def _change(say: Language, run: Run) -> Values:
    """Describe a run's change since the one before."""
    if (step := run.step) is None:
        return {"change": "", "moved": "", "cautions": []}
    text = ""
    if change := step.change:
        values = {
            "metric": say.metric(change.metric, change.label),
            "difference": numbers.difference(change.difference),
        }
        text = capital(say("site.change", **values))
        text = say("join.titled", title=short(change.model, 24), text=text) if run.models[1:] else text
    moved = [f"{short(name, 24)} {numbers.difference(by)}" for name, by in step.classes]
    cautions = {
        "differs": not step.same_examples,
        "positive_differs": not step.same_positive,
        "unpaired": step.same_examples and change is not None and not change.paired,
    }
    return {
        "change": text,
        "moved": say.series(moved, step.moved),
        "cautions": [say(f"site.{key}") for key, holds in cautions.items() if holds],
    }


def _entry(say: Language, run: Run, series: str) -> Values:
    primary = [each for each in run.estimates if each.metric == run.estimates[0].metric]
    shown = next((each for each in primary if each.model == run.leader), primary[0] if primary else None)
    outcome = (run.step and run.step.outcome) or ""
    return _change(say, run) | {
        "name": run.name,
        "folder": f"runs/{quote(run.name)}",
        "series": series,
        "date": run.created.replace("T", " ")[:16],
        "commit": (run.origin.commit or "")[:8],
        "metric": say.metric(shown.metric, shown.label) if shown else "",
        "value": numbers.decimal(shown.value if shown else None),
        "model": short(shown.model, 24) if shown and run.models[1:] else "",
        "verdict": run.verdict.get(say.code, ""),
        "outcome": outcome,
        "headline": say(f"changes.{outcome}", name=say.quote(run.step.run)) if run.step and outcome else "",
        "outcome_text": _outcome(say, run),
        "failed": _gates(say, run),
        "gates": run.gates,
        "has_pdf": run.has_pdf,
    }


def render_index(manifest: Manifest, assets: Assets, templates: Templates) -> bytes:
    """Render the front page, with the newest first."""
    say, series = language(manifest.lang), by_series(manifest.runs)
    names = list(dict.fromkeys(run.series for run in reversed(manifest.runs)))
    titles, lines = _titles(say, series), {name: find_lines(series[name]) for name in names}
    keys = list(dict.fromkeys((name, line) for name in names for line in lines[name].values()))
    store, blocks = Store([short(line, 40) for _, line in keys], False, {}), []
    for number, name in enumerate(names):
        places = {model: keys.index((name, line)) for model, line in lines[name].items()}
        figure, choices = history(say, number, series[name], store, places, partial(_about, say))
        blocks.append(
            {
                "title": titles[name],
                "link": f"latest/{quote(name)}/index.html",
                "latest": _entry(say, series[name][-1], titles[name]),
                "figure": figure if choices and series[name][1:] else None,
                "choices": choices,
                "lines": [key for key in keys if key[0] == name],
            },
        )
    page = templates.render(
        "site.html",
        **frame(templates, assets),
        say=say,
        printed=False,
        title=manifest.title or say("site.title"),
        facts=say("site.runs", count=len(manifest.runs)),
        models=keys,
        series=blocks,
        runs=[_entry(say, run, titles[run.series]) for run in reversed(manifest.runs)],
        shown_names=[style["name"] for style in store.styles],
        hidden=[],
        canvas=Canvas(store, say.code),
    )
    return page.encode() + b"\n" + SITE_MARK + b"\n"
