"""The roles of a table's columns, taken together: whether they agree, and the account of them for the report."""

from collections.abc import Mapping

from reportgen.columns.labels import first_row_is_data
from reportgen.columns.model_columns import ModelColumns, roles_of
from reportgen.columns.sample import ColumnSample
from reportgen.results.records import Source
from reportgen.words.messages import message, option, quoted

# A column can have only one of these roles.
_EXCLUSIVE_ROLES = ("truth", "pred", "score", "model", "fold", "dataset", "seed", "split", "count", "weight")


def check_roles(models: list[ModelColumns]) -> None:
    """Refuse roles that contradict each other."""
    table = models[0].table
    first_roles: dict[str, str] = {}
    for role, field in roles_of(models):
        for column in field.columns:
            if column in table.repeated and role not in ("show", "images"):
                if first_row_is_data(ColumnSample(table, models[0].spelling)):
                    raise table.error(message("columns.first_row_is_data"))
                raise table.error(message("columns.repeated_header", column=quoted(column)))
            if role not in _EXCLUSIVE_ROLES:
                continue
            first_role = first_roles.setdefault(column, role)
            if first_role != role:
                problem = message(
                    "columns.two_roles", column=quoted(column), flag=option(first_role), other_flag=option(role)
                )
                raise table.error(problem)

    groups = models[0].others
    if "repeat" in groups and "fold" not in groups:
        raise table.error(message("columns.repeats_without_folds"))


def account_for(sample: ColumnSample, models: list[ModelColumns], more_roles: Mapping[str, list[str]]) -> Source:
    """Record each column of the table under its role, or as unused.

    `more_roles` is for a table of counts, whose models read other columns than the file has.
    """
    table = sample.table
    in_file = set(table.columns)
    columns_by_role = {role: list(columns) for role, columns in more_roles.items()}
    for role, field in roles_of(models):
        if field.column in in_file:
            columns_by_role.setdefault(role, []).extend(field.columns)
    if models[0].features:
        columns_by_role["discover"] = [feature.column for feature in models[0].features]

    used = {column for columns in columns_by_role.values() for column in columns}
    for _, field in roles_of(models):
        if field.holds_entities:
            used.update(filter(field.includes, table.columns))
    unused = [sample.name(column) for column in table.columns if column not in used]
    return Source(
        name=table.name,
        sha256=table.sha256,
        reading=models[0].table.details,
        roles={role: list(map(sample.name, columns)) for role, columns in columns_by_role.items()},
        unused=[*unused, *table.unread],
    )
