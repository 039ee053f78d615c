"""The command line's inputs, or a table in memory, become a `Dataset`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from reportgen.columns.detect import Detection, detect
from reportgen.columns.labels import given_spelling
from reportgen.columns.model_columns import OtherInputs
from reportgen.columns.tokens.sentences import as_sentences
from reportgen.dataset.batch import Dataset
from reportgen.dataset.build import build_dataset
from reportgen.dataset.design.model_files import number_model_files
from reportgen.dataset.input_names import name_inputs
from reportgen.dataset.memory import should_stream
from reportgen.errors import InputError
from reportgen.findings.of_files import Streamed
from reportgen.options.inputs import InputOptions
from reportgen.options.reading import FileOptions
from reportgen.read.cells.spelling import Spelling
from reportgen.read.cells.tags import are_tags
from reportgen.read.open import open_table
from reportgen.read.table import Table
from reportgen.results.records import Source
from reportgen.runners import Runner
from reportgen.words.messages import message, option


@contextmanager
def from_files(inputs: Sequence[str], options: InputOptions, runner: Runner) -> Iterator[Dataset]:
    """Open, detect and read the inputs. A stream reads temporary copies, so it lasts only inside the `with`."""
    must_stream = options.scale.stream or options.scale.scheduler is not None
    if options.columns.truth_file and must_stream:
        flag = option("scheduler" if options.scale.scheduler else "stream")
        raise InputError(message("dataset.truth_file_in_stream", flag=flag))

    runner.progress("opening", 0, 0)
    with ExitStack() as cleanup:
        spelling = given_spelling(options)
        file_options = _file_options(options, spelling)
        tables = [(name, open_table(location, file_options, cleanup)) for name, location in name_inputs(inputs)]
        truth_table = _open_truth_file(options.columns.truth_file, file_options, cleanup)
        detections = _detect_all(tables, truth_table, spelling, options, cleanup)
        streamed = must_stream or should_stream([detection.models for detection in detections])

        numbered = number_model_files(detections, options.columns)
        dataset = build_dataset(numbered, options, runner, cleanup if streamed else None)
        if truth_table:
            dataset = _with_truth_source(dataset, truth_table)
        if streamed and not must_stream:
            notes = replace(dataset.notes, on_study=[*dataset.notes.on_study, Streamed()])
            dataset = replace(dataset, notes=notes)
        yield dataset


def from_table(table: Table, options: InputOptions, runner: Runner) -> Dataset:
    """Detect and read a table that is in memory."""
    with ExitStack() as cleanup:
        spelling = given_spelling(options)
        truth_table = _open_truth_file(options.columns.truth_file, _file_options(options, spelling), cleanup)
        detections = _detect_all([("model", table)], truth_table, spelling, options, cleanup)
        dataset = build_dataset(detections, options, runner)
        return _with_truth_source(dataset, truth_table) if truth_table else dataset


def _file_options(options: InputOptions, spelling: Spelling) -> FileOptions:
    """Tell the readers whether --task or --names says that the cells are tags."""
    expects_tags = options.reading.task == "entities" or are_tags(set(spelling.renames.values()))
    return replace(options.file, expects_tags=expects_tags)


def _open_truth_file(path: str | None, file_options: FileOptions, cleanup: ExitStack) -> Table | None:
    """Open the file of --truth-file, if there is one. --sheet is not meant for it."""
    if not path:
        return None
    return open_table(path, replace(file_options, sheet=None), cleanup)


def _detect_all(
    tables: list[tuple[str, Table]],
    truth_table: Table | None,
    spelling: Spelling,
    options: InputOptions,
    cleanup: ExitStack,
) -> list[Detection]:
    """Detect the columns of each table, which comes with its input's name."""
    names = [name for name, _ in tables]
    inputs = as_sentences([table for _, table in tables], "pred" if truth_table else "both", spelling, options, cleanup)
    if truth_table:
        [truth_table] = as_sentences([truth_table], "truth", spelling, options, cleanup)

    files_by_input = Counter(names)
    detections = []
    for name, table in zip(names, inputs, strict=True):
        other_inputs = OtherInputs(has_rivals=len(files_by_input) > 1, has_siblings=files_by_input[name] > 1)
        detections.append(detect(name, table, truth_table, spelling, options, other_inputs))
    return detections


def _with_truth_source(dataset: Dataset, truth_table: Table) -> Dataset:
    """Add the truth file to the sources, with what was assumed in reading it."""
    source = Source(truth_table.name, truth_table.sha256, truth_table.details)
    notes = replace(dataset.notes, on_truth_file=list(truth_table.notes))
    return replace(dataset, sources=[*dataset.sources, source], notes=notes)
