"""Classes that are numbers in the truth and names in the predictions, or the reverse, beside a `correct` column."""

from dataclasses import replace

import polars as pl

from reportgen.columns.labels import is_text
from reportgen.columns.patterns import PLACEHOLDER
from reportgen.columns.predictions import likely_preds
from reportgen.columns.sample import ColumnSample, locate
from reportgen.findings.of_columns import CodesNamed
from reportgen.options.columns import ColumnOptions
from reportgen.read.cells.labels import as_text
from reportgen.read.cells.spelling import loose
from reportgen.read.table import Request
from reportgen.read.vocabulary import says_correct

_Row = tuple[str, str, bool]  # a code, a name, and whether the file says that they agree


def with_named_codes(sample: ColumnSample, given: ColumnOptions) -> ColumnSample:
    """Start again with a name for each code, if the rows that are marked as correct prove them all."""
    marks = [column for column in sample.table.columns if says_correct(column) and sample.is_flags(column)]
    if len(marks) != 1 or sample.spelling.renames:
        return sample
    labels = _label_columns(sample, given)
    coded = [column for column in labels if sample.labels(column) and not is_text(sample, column)]
    named = [column for column in labels if is_text(sample, column)]
    if len(coded) != 1 or len(named) != 1 or sample.has_fractions(coded[0]):
        return sample

    names = _proven_names(_distinct_rows(sample, coded[0], named[0], marks[0]))
    if not names:
        return sample
    renamed = ColumnSample(sample.table, replace(sample.spelling, renames=names), sample.truth_file)
    renamed.notes.append(CodesNamed(column=sample.name(coded[0]), marks=sample.name(marks[0])))
    return renamed


def _label_columns(sample: ColumnSample, given: ColumnOptions) -> list[str]:
    """List the columns that options, or else their names, give as the truth and the predictions."""
    if any(PLACEHOLDER in wanted for wanted in (given.truth or "", *given.pred)):
        return []
    preds = [locate(sample.table, wanted, "pred") for wanted in given.pred if wanted] or likely_preds(sample)
    if given.truth:
        return [locate(sample.table, given.truth, "truth"), *preds]
    return [*(sample.named("truth") or sample.named("weak_truth")), *preds]


def _distinct_rows(sample: ColumnSample, coded: str, named: str, marks: str) -> set[_Row]:
    """Read the whole of three columns, and return the combinations that have no gap."""
    frame = sample.table.read(Request((coded, named, marks))).frame
    texts = pl.DataFrame([as_text(frame.get_column(column)) for column in (coded, named, marks)])
    rows = set()
    for cells in texts.unique().iter_rows():
        code, name, mark = map(sample.spelling.label, cells)
        if code and name and mark:
            rows.add((code, name, loose(mark) == "1"))
    return rows


def _proven_names(rows: set[_Row]) -> dict[str, str]:
    """Name each code as the right rows do. Name none unless every code has a name of its own, and no row objects."""
    names = {code: name for code, name, agree in rows if agree}
    is_one_to_one = len(set(names.values())) == len(names)
    fits_every_row = all(code in names and (names[code] == name) == agree for code, name, agree in rows)
    is_renaming = all(code != name for code, name in names.items())
    return names if is_one_to_one and fits_every_row and is_renaming else {}
