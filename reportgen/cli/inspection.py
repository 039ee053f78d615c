"""`inspect`: what was read as what, why, and the options that would pin it."""

import shlex
from collections.abc import Sequence

from reportgen.options import COLUMNS, READING, Options
from reportgen.pipeline.provenance import option_words
from reportgen.render import findings, verdict
from reportgen.render.plain import aligned, wrapped
from reportgen.render.sections.method import described
from reportgen.render.text import clean, short
from reportgen.render.view import View
from reportgen.results.records import Finding, Results


def _reasons(view: View, finding: Finding) -> list[list[str]]:
    pin, why = finding.args.get("pin"), finding.args.get("why")
    if not (isinstance(pin, list) and isinstance(why, list)):
        return []
    return [
        [f"  {option} {clean(shlex.quote(column))}", view.say.sentences.get(f"inspect.{own}", own)]
        for option, column, own in zip(pin[::2], pin[1::2], why, strict=False)
    ]


def _pins(view: View) -> list[str]:
    """Only what holds for every file can be said in options."""
    files, models, words = (
        {source.name for source in view.results.provenance.sources if source.roles},
        set(view.results.models),
        [],
    )
    for finding in view.results.findings:
        pin, own_files, own_models = (finding.args.get(key) for key in ("pin", "files", "models"))
        is_partial = (isinstance(own_files, list) and not files <= set(own_files)) or (
            isinstance(own_models, list) and models != set(own_models)
        )
        words += pin if isinstance(pin, list) and not is_partial else []
    return words


def inspection_text(results: Results, inputs: Sequence[str], options: Options) -> str:
    view = View(results)
    say, blocks = view.say, []
    for source in results.provenance.sources:
        rows = [[f"  {clean(term)}", clean(value)] for term, value in described(view, source)]
        blocks.append("\n".join([clean(source.name), aligned(rows, labels=2)]))
    classes = say.series(map(say.quoted, results.classes[:20]), len(results.classes))
    lines = [
        verdict.facts_line(view),
        say("inspect.classes", classes=classes),
        say("inspect.models", models=say.series(map(short, results.models))),
    ]
    blocks.append("\n".join(map(wrapped, lines)))
    if reasons := [row for finding in results.findings for row in _reasons(view, finding)]:
        blocks.append(
            f"{say('inspect.why')}\n{aligned([list(row) for row in dict.fromkeys(map(tuple, reasons))], labels=2)}"
        )
    others = [
        own for own in results.findings if own.code in ("assumed", "rows_dropped") and own.args.get("kind") != "columns"
    ]
    if others:
        blocks.append(
            "\n".join(
                [
                    say("method.assumptions"),
                    *(wrapped(f"  - {findings.worded(view, own).text}", "    ") for own in others),
                ]
            )
        )
    command = ["reportgen", "build", *inputs, *option_words(options, (COLUMNS, READING), shorten=False), *_pins(view)]
    return "\n\n".join([*blocks, f"{say('inspect.pin')}\n  {clean(shlex.join(command))}"])
