"""`inspect`: what was read as what, why, and the options that would pin it."""

import shlex
from collections.abc import Sequence

from reportgen.options import COLUMNS, READING, Options
from reportgen.pipeline.provenance import option_words
from reportgen.render.export.plain import align, wrap
from reportgen.render.sections.method import describe_source
from reportgen.render.text import clean, short
from reportgen.render.view import View
from reportgen.render.wording import findings, headlines
from reportgen.results.records import Results


def _reasons(view: View) -> list[list[str]]:
    """List each option that would pin a column, with why that column was chosen."""
    rows = []
    for finding in view.results.findings:
        pin = finding.args.get("pin")
        why = finding.args.get("why")
        if isinstance(pin, list) and isinstance(why, list):
            for option, column, reason in zip(pin[::2], pin[1::2], why, strict=False):
                rows.append((f"  {option} {clean(shlex.quote(column))}", view.say.term("inspect", reason)))
    return [list(row) for row in dict.fromkeys(rows)]


def _pins(results: Results) -> list[str]:
    """List the options that pin what was assumed. Only what holds for every file can be said in options."""
    all_files = {source.name for source in results.provenance.sources if source.roles}
    words = []
    for finding in results.findings:
        pin, files, models = (finding.args.get(key) for key in ("pin", "files", "models"))
        has_all_files = not isinstance(files, list) or all_files <= set(files)
        has_all_models = not isinstance(models, list) or set(results.models) == set(models)
        if isinstance(pin, list) and has_all_files and has_all_models:
            words += pin
    return words


def inspection_text(results: Results, inputs: Sequence[str], options: Options) -> str:
    """Return what `inspect` prints."""
    view = View(results)
    say = view.say
    blocks = []
    for source in results.provenance.sources:
        rows = [[f"  {clean(term)}", clean(value)] for term, value in describe_source(view, source)]
        blocks.append(f"{clean(source.name)}\n{align(rows, labels=2)}")
    classes = say("inspect.classes", classes=say.series(map(say.quote, results.classes[:20]), len(results.classes)))
    models = say("inspect.models", models=say.series(map(short, results.models)))
    blocks.append("\n".join(map(wrap, (headlines.facts_line(view), classes, models))))
    if reasons := _reasons(view):
        blocks.append(f"{say('inspect.why')}\n{align(reasons, labels=2)}")
    assumptions = [
        wrap(f"  - {findings.describe_finding(view, finding).text}", "    ")
        for finding in results.findings
        if finding.code in ("assumed", "rows_dropped") and finding.args.get("kind") != "columns"
    ]
    if assumptions:
        blocks.append("\n".join([say("method.assumptions"), *assumptions]))
    flags = option_words(options, (COLUMNS, READING), shorten=False)
    command = shlex.join(["reportgen", "build", *inputs, *flags, *_pins(results)])
    return "\n\n".join([*blocks, f"{say('inspect.pin')}\n  {clean(command)}"])
