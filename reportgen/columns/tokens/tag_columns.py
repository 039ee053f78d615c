"""Which columns of a table hold a token's tag in each cell, and which of those are the truth and the predictions."""

from typing import Literal, NamedTuple

import polars as pl

from reportgen.columns.patterns import PLACEHOLDER
from reportgen.columns.sample import ColumnSample, locate
from reportgen.options.columns import ColumnOptions
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import as_text, is_list
from reportgen.read.cells.spelling import Spelling
from reportgen.read.cells.tags import parse_tag
from reportgen.read.cells.token_tags import are_token_tags, could_be_tag
from reportgen.read.formats.conll import CONLL
from reportgen.read.vocabulary import DOCUMENT_START, role_of, token_role_of, words_of
from reportgen.words.messages import listed, message, repeated_option

# What a file holds: the truth and the predictions, or with --truth-file only one of them.
Contents = Literal["both", "truth", "pred"]

RUN_ROLES = ("model", "seed", "repeat", "run")  # Each of their values has the same sentences again.
PART_ROLES = ("split", "dataset", "fold")
_OUTPUT_ROLES = ("truth", "weak_truth", "pred")
_LEAST_SHARE_OF_TAGS = 0.9  # of a column's cells
_LEAST_SHARE_OF_SAME_TYPES = 0.5
_FEW_TAGS = 20
_TOKENS_PER_TAG = 10  # at least, where there are more than a few different ones


def find_tags(sample: ColumnSample, options: InputOptions, contents: Contents) -> list[str]:
    """List the columns of tags, if the table has a token in each row and its tags are what is to be scored."""
    table = sample.table
    tags = [column for column in table.columns if _could_be_tags(sample, column)]
    is_forced = options.reading.task == "entities"
    if table.matrices or not (tags or is_forced):
        return []

    given = _given_outputs(sample, options.columns, contents)
    named = given or [column for column in table.columns if sample.role(column) in _OUTPUT_ROLES]
    if is_forced:
        return _with_bare_tags(sample, tags, named)
    if not _prove_tags(sample, tags) or (named and set(named).isdisjoint(tags)):
        return []
    # An output that has some of the same tags, and other words too, is taken along. Reading then says where they are.
    known = set().union(*map(sample.labels, tags))
    faulty = [column for column in named if not known.isdisjoint(_few_labels(sample, column))]
    tags = [column for column in table.columns if column in tags or column in faulty]
    needs_pair = contents == "both" and table.details["format"] != CONLL
    return [] if needs_pair and len(tags) < 2 else tags


def _could_be_tags(sample: ColumnSample, column: str) -> bool:
    """Tell whether nearly all of a column's sampled cells are single tags."""
    cells = sample.series(column)
    if cells.dtype.is_nested() or (cells.dtype.is_numeric() and not sample.spelling.renames):
        return False
    # A look at a few cells spares nearly every other table any further work.
    first_labels = [sample.spelling.label(str(cell)) for cell in cells.head(4) if cell is not None]
    if not any(label and could_be_tag(label) for label in first_labels) or token_role_of(column) == "token":
        return False
    if not _are_nearly_all_tags(cells, sample.spelling):
        return False
    # --names also renames the numbers of sentences and folds.
    is_other = sample.role(column) in (*RUN_ROLES, *PART_ROLES) or token_role_of(column) not in (None, "annotation")
    return not is_other and not (sample.table.has_header and sample.is_index(column))


def _are_nearly_all_tags(cells: pl.Series, spelling: Spelling) -> bool:
    """Tell whether nearly all cells could be tags, blank ones and the marks of documents aside."""
    filled = 0
    tags = 0
    for cell, count in as_text(cells).alias("cell").drop_nulls().value_counts().iter_rows():
        label = spelling.label(cell)
        if label and cell != DOCUMENT_START:
            filled += count
            tags += count if could_be_tag(label) else 0
    return tags >= _LEAST_SHARE_OF_TAGS * filled


def _prove_tags(sample: ColumnSample, columns: list[str]) -> bool:
    """Tell whether any of the columns shows real tags. If the sample has nothing but O, all rows are read."""
    labels = [sample.labels(column) for column in columns]
    if set().union(*labels) == {"O"}:
        labels = [sample.all_labels(column) for column in columns]
    return any(map(are_token_tags, labels))


def _with_bare_tags(sample: ColumnSample, tags: list[str], named: list[str]) -> list[str]:
    """Add the columns that --task entities makes tags of, such as PER and O. Cells of several tags rule that out."""
    table = sample.table
    if any(_holds_sequences(sample, column) for column in named or table.columns[-1:]):
        return []
    with_outside = [column for column in table.columns if "O" in _few_labels(sample, column)]
    found = {*tags, *with_outside, *(column for column in named if not sample.has_fractions(column))}
    return [column for column in table.columns if column in found and token_role_of(column) != "token"]


def _few_labels(sample: ColumnSample, column: str) -> frozenset[str]:
    """Return a column's labels, unless they are too many to be tags."""
    if sample.series(column).dtype.is_nested():
        return frozenset()
    labels = sample.labels(column)
    most_tags = max(_FEW_TAGS, sample.rows // _TOKENS_PER_TAG)
    return labels if len(labels) <= most_tags else frozenset()


def _holds_sequences(sample: ColumnSample, column: str) -> bool:
    """Tell whether a cell holds several tags: as a list, or as text such as `O PER O`."""
    cells = sample.series(column)
    return is_list(cells) or any("O" in label.split() and label != "O" for label in sample.labels(column))


def _given_outputs(sample: ColumnSample, given: ColumnOptions, contents: Contents) -> list[str]:
    """List the columns of this file that --truth and --pred name."""
    wanted = [(given.truth, "truth")] if contents != "pred" else []
    if contents != "truth":
        wanted += [(name, "pred") for name in given.pred]
    return [locate(sample.table, name, role) for name, role in wanted if name and PLACEHOLDER not in name]


# Which tags are whose


class TagRoles(NamedTuple):
    """Whose the columns of tags are."""

    outputs: tuple[str, ...]  # those that may be scored, with the likeliest truth first
    roles: dict[str, str]  # for the detection of columns, where a column's whole name does not say its role


def find_tag_roles(sample: ColumnSample, tags: list[str], options: ColumnOptions, contents: Contents) -> TagRoles:
    """Tell the truth from the predictions, and both from tags of another kind, such as chunks."""
    given = _given_outputs(sample, options, contents)
    free = [column for column in tags if column not in given]
    open_roles = [role for role in ("truth", "pred") if contents in ("both", role) and not getattr(options, role)]
    if sample.table.has_header:
        roles = _roles_by_name(sample, given, free, open_roles)
    else:
        roles = _roles_by_position(sample, given, free, open_roles)

    given_truth = given[0] if given and options.truth and contents != "pred" else None

    def is_pred(column: str) -> bool:
        if column in given:
            return column != given_truth
        return roles.get(column, _worded_role(sample, column)) == "pred"

    outputs = [column for column in tags if column in given or roles.get(column) != "other"]
    return TagRoles(outputs=tuple(sorted(outputs, key=is_pred)), roles=roles)


def _worded_role(sample: ColumnSample, column: str) -> str | None:
    """Return "truth" or "pred" if a column's name has a word for it, as `true_tag` has."""
    roles = {sample.role(column), *map(role_of, words_of(column))}
    return next((role for role in ("pred", "truth") if role in roles), None)


def _roles_by_name(sample: ColumnSample, given: list[str], free: list[str], open_roles: list[str]) -> dict[str, str]:
    """Find the truth and the predictions by the words in their names, and ask if several could be the truth.

    `given` are the columns that options name, `free` the other tags, and `open_roles` those that no option fills.
    """
    if len(free) == len(open_roles) == 1:
        return {free[0]: open_roles[0]}
    known = given or [column for column in free if _worded_role(sample, column)] or free
    alike = [column for column in free if any(_have_same_types(sample, column, other) for other in known)]
    roles = {column: "other" for column in free if column not in alike and sample.role(column) not in _OUTPUT_ROLES}

    preds = [column for column in alike if _worded_role(sample, column) == "pred"]
    truths = [column for column in alike if _worded_role(sample, column) == "truth"]
    unworded = [column for column in alike if column not in (*preds, *truths)]
    if "truth" in open_roles:
        truths = truths or [column for column in unworded if sample.role(column) == "weak_truth"] or unworded
        if len(truths) > 1:
            raise sample.table.error(_which_tags(sample, [*truths, *preds], open_roles))
        roles |= dict.fromkeys(truths, "truth")
    if "pred" in open_roles:
        # Where no name says so, the other tags of the truth's types are the models'.
        roles |= dict.fromkeys(preds or [column for column in unworded if column not in truths], "pred")
    return roles


def _roles_by_position(
    sample: ColumnSample, given: list[str], free: list[str], open_roles: list[str]
) -> dict[str, str]:
    """Take the last tags for the truth and the predictions, as conlleval does."""
    alike = [column for column in free if _have_same_types(sample, column, (given or free)[-1])]
    roles = dict.fromkeys(sample.table.columns, "other")
    if open_roles == ["pred"] and given:
        return roles | dict.fromkeys(alike or free[-1:], "pred")
    if len(alike) > len(open_roles) > 0:
        raise sample.table.error(_which_tags(sample, alike, open_roles))
    last = free[max(0, len(free) - len(open_roles)) :]
    return roles | dict(zip(last, open_roles, strict=False))


def _have_same_types(sample: ColumnSample, column: str, other: str) -> bool:
    """Tell whether two columns of tags mostly name the same types."""
    ours, theirs = _types(sample, column), _types(sample, other)
    return len(ours & theirs) >= _LEAST_SHARE_OF_SAME_TYPES * min(len(ours), len(theirs))


def _types(sample: ColumnSample, column: str) -> set[str]:
    labels = sample.labels(column) - {"O", DOCUMENT_START}
    return {tag.type if (tag := parse_tag(label)) else label for label in labels}


def _which_tags(sample: ColumnSample, columns: list[str], open_roles: list[str]) -> str:
    """Ask which of several columns with the same types are meant."""
    table = sample.table
    names = columns if table.has_header else [str(table.columns.index(column) + 1) for column in columns]
    values = {"truth": names[:1], "pred": names[1:]}
    example = " ".join(repeated_option(role, values[role]) for role in open_roles)
    return message("tokens.which_tags", columns=listed(columns), example=example)
