"""`inspect`: what was read as what, why, and the options that would pin it."""

import shlex
from collections.abc import Sequence

from reportgen.findings.finding import Assumption, pins_of
from reportgen.findings.index import declaration_of
from reportgen.findings.of_cells import RowsDropped
from reportgen.findings.of_columns import ColumnsDetected
from reportgen.options.all_options import Options, options_in
from reportgen.options.columns import ColumnOptions
from reportgen.options.reading import FileOptions, ReadingOptions
from reportgen.pipeline.provenance import option_words
from reportgen.render.export.plain import align, wrap
from reportgen.render.sections.method import describe_source
from reportgen.render.view import View
from reportgen.render.wording.answers import describe_answers_read
from reportgen.render.wording.findings import describe_finding
from reportgen.render.wording.headlines import facts_line
from reportgen.results.records import Results, Source
from reportgen.words.addresses import public_address, public_word
from reportgen.words.text import clean, short

_MOST_CLASSES = 20


def _source_block(view: View, source: Source) -> str:
    """Tabulate how one input was read."""
    rows = [[f"  {clean(term)}", clean(value)] for term, value in describe_source(view, source)]
    return f"{clean(source.name)}\n{align(rows, labels=2)}"


def _task_block(view: View) -> str:
    """Name the task, the classes and the models."""
    say = view.say
    results = view.results
    classes = say.series(map(say.quote, results.classes[:_MOST_CLASSES]), len(results.classes))
    models = say.series(map(short, results.models))
    lines = [facts_line(view), say("inspect.classes", classes=classes), say("inspect.models", models=models)]
    return "\n".join(map(wrap, [*lines, *describe_answers_read(view)]))


def _reasons_block(view: View) -> str:
    """List each option that would pin a column, with why that column was chosen."""
    rows = []
    for pin in pins_of(view.results.findings):
        flags = pin.words[0::2]
        columns = pin.words[1::2]
        for flag, column, reason in zip(flags, columns, pin.why, strict=False):
            row = [f"  {flag} {clean(shlex.quote(column))}", view.say.term("inspect", reason)]
            if row not in rows:
                rows.append(row)
    return f"{view.say('inspect.why')}\n{align(rows, labels=2)}" if rows else ""


def _assumptions_block(view: View) -> str:
    """List what was assumed, apart from the columns, which have their own block."""
    lines = []
    for finding in view.results.findings:
        if finding.code in (Assumption.code, RowsDropped.code) and declaration_of(finding) is not ColumnsDetected:
            lines.append(wrap(f"  - {describe_finding(view, finding).text}", "    "))
    return "\n".join([view.say("method.assumptions"), *lines]) if lines else ""


def _pinning_words(results: Results) -> list[str]:
    """List the options that pin what was assumed. Options can say only what holds for every file and every model."""
    all_files = {source.name for source in results.provenance.sources if source.roles}
    words = []
    for pin in pins_of(results.findings):
        has_all_files = pin.files is None or all_files <= set(pin.files)
        has_all_models = pin.models is None or set(pin.models) == set(results.models)
        if has_all_files and has_all_models:
            words += pin.words
    return words


def _command_block(view: View, inputs: Sequence[str], options: Options) -> str:
    """Give the command that reads the inputs the same way, with nothing left to infer."""
    given = option_words(options, options_in(ColumnOptions, ReadingOptions, FileOptions), public_address)
    command = shlex.join(["reportgen", "build", *map(public_word, inputs), *given, *_pinning_words(view.results)])
    return f"{view.say('inspect.pin')}\n  {clean(command)}"


def inspection_text(results: Results, inputs: Sequence[str], options: Options) -> str:
    """Return what `inspect` prints."""
    view = View(results)
    blocks = [_source_block(view, source) for source in results.provenance.sources]
    blocks.append(_task_block(view))
    blocks.append(_reasons_block(view))
    blocks.append(_assumptions_block(view))
    blocks.append(_command_block(view, inputs, options))
    return "\n\n".join(block for block in blocks if block)
