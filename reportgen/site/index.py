"""The site's front page: every run, and the metrics over time. It needs the manifest alone."""

from collections import Counter
from typing import Any
from urllib.parse import quote

from reportgen.files import SITE_MARK
from reportgen.render import numbers
from reportgen.render.charts.figure import Figure, Store
from reportgen.render.language import Language, capital, language
from reportgen.render.page import Canvas, frame
from reportgen.render.sections.curves import Choice
from reportgen.render.tables import Cell, Grid
from reportgen.render.templating import Templates
from reportgen.render.text import short
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate
from reportgen.site.manifest import Manifest, Run

_MOST_MODELS = 12
_MOST_METRICS = 10


def _models(run: Run) -> list[str]:
    return list(dict.fromkeys(own.model for own in run.estimates))


def _cell(own: Estimate | None, before: Estimate | None) -> Cell:
    if own is None or own.value is None:
        return Cell(numbers.DASH if own else "")
    change = "" if before is None or before.value is None else f"Δ {numbers.difference(own.value - before.value)}"
    return Cell(numbers.decimal(own.value), change)


def _grid(say: Language, run: Run, previous: Run | None, lines: dict[str, str], index: dict[str, int]) -> Grid:
    """As with gates, a model is set against the earlier run's model of the same name, or its only one."""
    metrics = list(dict.fromkeys((own.metric, own.label) for own in run.estimates))
    now, then, earlier = (
        Estimates(run.estimates),
        Estimates(previous.estimates if previous else ()),
        _models(previous) if previous else [],
    )
    rows = [
        [
            Cell(short(model), model=index.get(lines.get(model, model))),
            *(_cell(now.get(model, *m), then.get(before, *m)) for m in metrics),
        ]
        for model in _models(run)
        for before in [earlier[0] if len(earlier) == 1 else model]
    ]
    caption = (
        say("site.changes", run=say.quoted(previous.name))
        if previous and any(cell.note for row in rows for cell in row)
        else ""
    )
    return Grid([say("table.model"), *(capital(say.metric(*metric)) for metric in metrics)], rows, caption)


def _entry(say: Language, run: Run, previous: Run | None, grid: Grid) -> dict[str, Any]:
    failed, gates = run.gates
    return {
        "name": run.name,
        "folder": f"runs/{quote(run.name)}",
        "date": run.created.replace("T", " ")[:16] + " UTC",
        "commit": (run.origin.commit or "")[:10],
        "size": say("page.rows", count=numbers.amount(run.rows)),
        "verdict": run.verdict.get(say.code, ""),
        "decided": run.decided,
        "gates": say("gates.failed", failed=failed, count=gates) if failed else "",
        "differs": previous is not None and previous.test_set != run.test_set,
        "has_pdf": run.has_pdf,
        "grid": grid,
    }


def _history(
    say: Language, runs: list[Run], store: Store, lines: dict[str, str], index: dict[str, int]
) -> list[Choice]:
    latest = list(dict.fromkeys((own.metric, own.label) for run in runs[-1:] for own in run.estimates))
    usual = Counter((own.metric, own.label) for run in runs for own in run.estimates)
    metrics = list(dict.fromkeys([*latest, *(metric for metric, _ in usual.most_common())]))[:_MOST_METRICS]
    for at, metric in enumerate(metrics):
        rows = [
            store.row(
                line,
                order=order,
                run=run.name,
                **{key: None if (v := getattr(own, key)) is None else round(v, 5) for key in ("value", "low", "high")},
            )
            for order, run in enumerate(runs)
            for own in run.estimates
            if (own.metric, own.label) == metric
            and own.value is not None
            and (line := lines.get(own.model, own.model)) in index
        ]
        store.add(f"runs:{at}", rows)
    return [Choice(str(at), capital(say.metric(*metric)), None) for at, metric in enumerate(metrics)]


def render_index(manifest: Manifest, script: str, templates: Templates) -> bytes:
    say, runs = language(manifest.lang), manifest.runs
    recent = list(dict.fromkeys(model for run in reversed(runs) for model in _models(run)))
    # A lone model is named after its file, which often changes between runs. It is still one line.
    lines = dict.fromkeys(recent, recent[0]) if recent and all(len(_models(run)) == 1 for run in runs) else {}
    index = {model: at for at, model in enumerate(recent[: 1 if lines else _MOST_MODELS])}
    store = Store(index, printed=False)
    pairs = list(zip(runs, [None, *runs], strict=False))
    days = [run.created[:10] for run in runs]
    names = days if len(set(days)) == len(days) else [short(run.name, 20) for run in runs]
    page = templates.render(
        "site.html",
        **frame(templates, script),
        say=say,
        printed=False,
        title=manifest.title or say("site.title"),
        facts=say("site.runs", count=len(runs)),
        models=list(index),
        runs=[_entry(say, run, previous, _grid(say, run, previous, lines, index)) for run, previous in reversed(pairs)],
        choices=_history(say, runs, store, lines, index),
        figure=Figure("history", {"runs": "runs:{}"}, say("site.caption"), names=names, height=280, variant="0"),
        canvas=Canvas(store, say.code),
    )
    return page.encode() + b"\n" + SITE_MARK + b"\n"
