"""Confusion matrices and rows of TP, FP, FN and TN. Both become a long table of counted rows."""

from dataclasses import replace

from reportgen.inputs.layout.binary_counts import KINDS, read_binary_rows
from reportgen.inputs.layout.columns import Columns
from reportgen.inputs.layout.matrix import read_matrix
from reportgen.inputs.layout.records import Layout
from reportgen.inputs.spelling import Spelling
from reportgen.inputs.table import Table
from reportgen.options import Options
from reportgen.results.records import Finding


def as_counted_rows(
    table: Table, spelling: Spelling, options: Options, notes: list[Finding]
) -> tuple[Table, Layout] | None:
    """None if the table is not a table of counts."""
    view = Columns(table, spelling, {})
    if options.truth or options.pred or options.score or options.class_scores:
        return None
    is_binary = all(view.named(kind) for kind in KINDS) and not view.named("truth")
    found = (read_binary_rows if is_binary else read_matrix)(view, options, notes)
    shape = "binary counts" if is_binary else "matrix"
    if found is None:
        if options.truth_in:
            raise view.refusal(
                "--truth-in is for a confusion matrix, and this is none: its rows and columns name other things."
            )
        return None
    unusable = [
        "slice",
        "show",
        "weight",
        "count",
        "cluster",
        "id",
        *(("model", "fold", "dataset") if shape == "matrix" else ()),
    ]
    if given := [option for option in unusable if getattr(options, option)]:
        raise view.refusal(f"--{given[0]} needs a row for each example, and this is a table of counts.")
    return replace(found[0], reading=table.reading | {"shape": shape}), found[1]
