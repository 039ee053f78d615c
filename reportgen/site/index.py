"""The site's front page: every run, and the metrics over time. It needs the manifest alone."""

from collections import Counter
from urllib.parse import quote

from reportgen.files import SITE_MARK
from reportgen.render import numbers
from reportgen.render.charts.figure import Choice, Figure, Store, Words
from reportgen.render.language import Language, capital, language
from reportgen.render.page import Assets, Canvas, frame
from reportgen.render.tables import Cell, Table
from reportgen.render.templating import Templates
from reportgen.render.text import short
from reportgen.render.view import MetricKey, Values
from reportgen.results.lookup import Estimates
from reportgen.results.records import Estimate
from reportgen.site.manifest import Manifest, Run

_MOST_MODELS = 12
_MOST_METRICS = 10


def _models(run: Run) -> list[str]:
    return list(dict.fromkeys(estimate.model for estimate in run.estimates))


def _metrics(runs: list[Run]) -> Counter[MetricKey]:
    return Counter((estimate.metric, estimate.label) for run in runs for estimate in run.estimates)


def _cell(now: Estimate | None, before: Estimate | None) -> Cell:
    if now is None or now.value is None:
        return Cell(numbers.DASH if now else "")
    change = "" if before is None or before.value is None else f"Δ {numbers.difference(now.value - before.value)}"
    return Cell(numbers.decimal(now.value), change)


def _table(say: Language, run: Run, previous: Run | None, lines: dict[str, int]) -> Table:
    """Tabulate a run. As with gates, a model is set against the earlier run's namesake, or its only model."""
    now = Estimates(run.estimates)
    then = Estimates(previous.estimates if previous else ())
    earlier = _models(previous) if previous else []
    metrics = _metrics([run])
    rows = []
    for model in _models(run):
        before = earlier[0] if len(earlier) == 1 else model
        cells = [_cell(now.get(model, *metric), then.get(before, *metric)) for metric in metrics]
        rows.append([Cell(short(model), model=lines.get(model)), *cells])
    has_changes = any(cell.note for row in rows for cell in row)
    caption = say("site.changes", run=say.quote(previous.name)) if previous and has_changes else ""
    return Table([say("table.model"), *(capital(say.metric(*metric)) for metric in metrics)], rows, caption)


def _entry(say: Language, run: Run, previous: Run | None, lines: dict[str, int]) -> Values:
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
        "table": _table(say, run, previous, lines),
    }


def _point(estimate: Estimate) -> Values:
    values = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    return {key: None if value is None else round(value, 5) for key, value in values.items()}


def _history(say: Language, runs: list[Run], store: Store, lines: dict[str, int]) -> list[Choice]:
    usual = [metric for metric, _ in _metrics(runs).most_common()]
    metrics = list(dict.fromkeys([*_metrics(runs[-1:]), *usual]))[:_MOST_METRICS]
    for at, metric in enumerate(metrics):
        rows = [
            {"m": lines[estimate.model], "order": order, "run": run.name, **_point(estimate)}
            for order, run in enumerate(runs)
            for estimate in run.estimates
            if (estimate.metric, estimate.label) == metric and estimate.value is not None and estimate.model in lines
        ]
        store.add(f"runs:{at}", rows)
        ends = [numbers.decimal(end(row["value"] for row in rows)) for end in (min, max) if rows]
        caption = say("site.range", low=ends[0], high=ends[1]) if ends else ""
        store.describe("history", str(at), Words(say("site.by_run", metric=capital(say.metric(*metric))), caption))
    return [Choice(str(at), capital(say.metric(*metric))) for at, metric in enumerate(metrics)]


def render_index(manifest: Manifest, assets: Assets, templates: Templates) -> bytes:
    """Render the front page, newest run first."""
    say = language(manifest.lang)
    runs = manifest.runs
    recent = list(dict.fromkeys(model for run in reversed(runs) for model in _models(run)))
    # A lone model is named after its file, which often changes between runs. It is still one line.
    is_lone = all(len(_models(run)) == 1 for run in runs)
    index = {model: at for at, model in enumerate(recent[: 1 if is_lone else _MOST_MODELS])}
    lines = dict.fromkeys(recent, 0) if is_lone else index
    store = Store([short(model, 40) for model in index], False, index)
    entries = [_entry(say, run, previous, lines) for run, previous in zip(runs, [None, *runs], strict=False)]
    days = [run.created[:10] for run in runs]
    names = days if len(set(days)) == len(days) else [short(run.name, 20) for run in runs]
    choices = _history(say, runs, store, lines)
    words = store.words.get("history:0", Words("", ""))
    page = templates.render(
        "site.html",
        **frame(templates, assets),
        say=say,
        printed=False,
        title=manifest.title or say("site.title"),
        facts=say("site.runs", count=len(runs)),
        models=list(index),
        runs=entries[::-1],
        choices=choices,
        figure=Figure("history", {"runs": "runs:{}"}, words, say("site.caption"), names, 280, "0", "metric", True),
        shown_names=[style["name"] for style in store.styles],
        hidden=[],
        canvas=Canvas(store, say.code),
    )
    return page.encode() + b"\n" + SITE_MARK + b"\n"
