"""The columns of --rater."""

from collections.abc import Iterable, Mapping

from reportgen.columns.labels import label_field
from reportgen.columns.model_columns import Field, ModelColumns
from reportgen.columns.sample import ColumnSample, locate
from reportgen.words.messages import message, quoted


def claim_raters(sample: ColumnSample, wanted: Iterable[str]) -> dict[str, str]:
    """Claim the raters' columns, and return them by name."""
    columns = [locate(sample.table, name, "rater") for name in wanted]
    sample.claim(columns)
    return {sample.name(column): column for column in columns}


def stand_in_for_majority(sample: ColumnSample, raters: Mapping[str, str]) -> Field:
    """Return the rater who uses the most labels. The rules that find a model's output take those for the truth's."""
    return label_field(sample, max(raters.values(), key=lambda column: len(sample.classes(column))), "given")


def check_raters(sample: ColumnSample, models: list[ModelColumns]) -> None:
    """Refuse raters who are too few, who are the model itself, or whose items do not have one label each."""
    raters = models[0].raters.values()
    if not raters:
        return
    table = sample.table
    if len(raters) < 2:
        raise table.error(message("raters.only_one"))

    predictions = [model.pred for model in models if model.pred]
    of_raters = [label_field(sample, column, "given") for column in raters]
    answers = [] if models[0].one_hot else [models[0].truth, *predictions]
    for field in (*of_raters, *answers):
        if field.kind != "label":
            raise table.error(message("raters.needs_one_label", column=quoted(field.column)))
    for field in predictions:
        if field.column in raters:
            raise table.error(message("raters.is_the_model", column=quoted(field.column)))
