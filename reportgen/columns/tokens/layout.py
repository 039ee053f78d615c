"""What the columns of a table of tokens are for: above all, which of them part its sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reportgen.columns.model_columns import ROW_OPTIONS
from reportgen.columns.sample import ColumnSample, locate
from reportgen.columns.tokens.tag_columns import PART_ROLES, RUN_ROLES, Contents, find_tag_roles
from reportgen.options.columns import ColumnOptions
from reportgen.read.cells.labels import as_ids
from reportgen.read.vocabulary import plain, token_role_of
from reportgen.words.messages import message, option, quoted

DOCUMENT = "document"  # the column that numbers the documents that -DOCSTART- marks

_LEAST_SHARE_IN_STEP = 0.5
_MOST_STRETCHES_PER_TOKEN = 0.5
_MOST_STRETCHES_PER_KEY = 1.5


@dataclass(frozen=True, kw_only=True)
class Position:
    """A column that numbers the words of each sentence."""

    column: str
    first: float
    repeats: bool  # as it does for the pieces of one word


@dataclass(frozen=True, kw_only=True)
class TokenLayout:
    """The columns of a table of tokens."""

    tags: tuple[str, ...]
    outputs: tuple[str, ...]  # the tags that may be scored, with the likeliest truth first
    roles: dict[str, str]  # of tags whose names do not say them
    token: str | None
    runs: tuple[str, ...]  # the model, the seed and the like
    parts: tuple[str, ...]  # the split, the fold and the like
    document: str | None
    sentence: str | None
    other_keys: tuple[str, ...]  # ids of anything else that tokens come in, such as a user
    position: Position | None
    shown: tuple[str, ...]
    single_valued: dict[str, str]  # the option of each column that must have one value in a sentence

    @property
    def keys(self) -> list[str]:
        """List the columns whose every change starts a sentence."""
        keys = [*self.runs, *self.parts, self.document, self.sentence, *self.other_keys]
        return [key for key in dict.fromkeys(keys) if key]

    @property
    def token_and_tags(self) -> tuple[str, ...]:
        """List the columns that become a list for each sentence."""
        return (self.token, *self.tags) if self.token else self.tags

    @property
    def ignores_blank_lines(self) -> bool:
        """Tell whether a column says outright where the sentences are."""
        return _is_named_for_sentences(self.sentence)


def _is_named_for_sentences(column: str | None) -> bool:
    return column is not None and token_role_of(column) == "sentence"


def find_layout(sample: ColumnSample, tags: list[str], given: ColumnOptions, contents: Contents) -> TokenLayout:
    """Give the other columns of a table with these tags their uses."""
    table = sample.table
    outputs, roles = find_tag_roles(sample, tags, given, contents)
    _refuse_scores(sample, given)
    if contents != "both":
        given = _known_to(sample, given)

    others = [column for column in table.columns if column not in tags and not sample.series(column).dtype.is_nested()]
    token = _token_column(sample, others)
    others = [column for column in others if column != token]
    runs = _design_columns(sample, others, given, RUN_ROLES)
    parts = _design_columns(sample, others, given, PART_ROLES)
    others = [column for column in others if column not in (*runs, *parts)]

    document = next(iter(_named_keys(others, "document")), None)
    sentence, ids = _sentence_and_ids(sample, [column for column in others if column != document], given, runs)
    is_outright = _is_named_for_sentences(sentence)
    # A sentence lies in one fold, so a fold that changes inside a numbered one is refused.
    fold = _design_columns(sample, parts, given, ("fold",)) if is_outright else []

    return TokenLayout(
        tags=tuple(tags),
        outputs=outputs,
        roles=roles,
        token=token,
        runs=tuple(runs),
        parts=tuple(column for column in parts if column not in fold),
        document=document,
        sentence=sentence,
        other_keys=() if is_outright else tuple(ids),
        position=None if is_outright else _position(sample, others),
        shown=tuple(locate(table, name, "show") for name in given.show),
        single_valued=dict.fromkeys(fold, "fold") | _single_valued(sample, given),
    )


def _known_to(sample: ColumnSample, given: ColumnOptions) -> ColumnOptions:
    """Keep of the options those that name a column of this file, since the others may be of the other file."""
    names = {plain(column) for column in sample.table.columns}

    def is_here(name: str | None) -> bool:
        return name is not None and (name == "" or name.isdecimal() or plain(name) in names)

    known: dict[str, Any] = {role: getattr(given, role) for role in ROW_OPTIONS if is_here(getattr(given, role))}
    known |= {role: tuple(filter(is_here, getattr(given, role))) for role in ("slice", "show")}
    return ColumnOptions(**known)


def _refuse_scores(sample: ColumnSample, given: ColumnOptions) -> None:
    """Refuse scores of single tokens, from which no entity's score follows."""
    for role, wanted in (("score", next(filter(None, given.score), None)), ("class_scores", given.class_scores)):
        if wanted:
            raise sample.table.error(message("tokens.scores_of_tokens", flag=option(role), column=quoted(wanted)))


def _token_column(sample: ColumnSample, columns: list[str]) -> str | None:
    """Find the tokens: by name, or as the first column of words where there are no names."""
    named = [column for column in columns if token_role_of(column) == "token"]
    if named or sample.table.has_header:
        return next(iter(named), None)
    return next((column for column in columns if not sample.is_numeric(column)), None)


def _design_columns(
    sample: ColumnSample, columns: list[str], given: ColumnOptions, roles: tuple[str, ...]
) -> list[str]:
    """List the columns that options, or else their names, give these roles."""
    found = []
    for role in roles:
        wanted = getattr(given, role, None)
        if wanted is None:
            found += [column for column in columns if sample.role(column) == role]
        elif wanted:
            found.append(locate(sample.table, wanted, role))
    return list(dict.fromkeys(found))


def _named_keys(columns: list[str], role: str) -> list[str]:
    """List the columns that are named for sentences or documents. `sentence_id` comes before `sentence`, its text."""
    named = [column for column in columns if token_role_of(column) == role]
    return sorted(named, key=lambda column: plain(column) == role)


def _sentence_and_ids(
    sample: ColumnSample, columns: list[str], given: ColumnOptions, runs: list[str]
) -> tuple[str | None, list[str]]:
    """Find the column that tells the sentences apart, and the unfamiliar ids that tokens come in.

    It is that of --id, or one that is named for sentences, or else the id with the most values.
    """
    named = _named_keys(columns, "sentence")
    if given.id:
        named.insert(0, locate(sample.table, given.id, "id"))
    ids = [column for column in columns if column not in named and _is_key(sample, column, runs)]
    if named:
        return named[0], ids
    return max(ids, key=lambda column: sample.series(column).n_unique(), default=None), ids


def _is_key(sample: ColumnSample, column: str, runs: list[str]) -> bool:
    """Tell whether a column such as `tweet_id` names stretches of tokens: each value lasts, and does not come back."""
    is_named_so = sample.role(column) in ("id", "row_number") and token_role_of(column) is None
    is_nameless_number = not sample.table.has_header and sample.is_numeric(column) and not sample.has_fractions(column)
    if not (is_named_so or is_nameless_number):
        return False
    keys = pl.DataFrame([as_ids(sample.series(key)).forward_fill() for key in (column, *runs)])
    stretches = len(keys.to_struct().rle())
    values_last = stretches <= _MOST_STRETCHES_PER_TOKEN * sample.rows
    seldom_come_back = stretches <= _MOST_STRETCHES_PER_KEY * keys.n_unique()
    return values_last and seldom_come_back


def _position(sample: ColumnSample, columns: list[str]) -> Position | None:
    """Find the column that counts up from 0 or 1, and starts again most often. An index of the rows never does."""
    starts: dict[Position, int] = {}
    for column in columns:
        values = sample.numbers(column) if _is_named_like_position(sample, column) else None
        if values is None:
            continue
        values = values[values >= 0]  # Special tokens have none, or a negative one.
        steps = np.diff(values)
        if not len(steps) or values.min() > 1 or np.mean(steps == 1) < _LEAST_SHARE_IN_STEP:
            continue
        first = float(values.min())
        repeats = bool(((steps == 0) & (values[1:] > first)).any())
        starts[Position(column=column, first=first, repeats=repeats)] = int(np.sum(values == first))
    return max(starts, key=starts.__getitem__, default=None)


def _is_named_like_position(sample: ColumnSample, column: str) -> bool:
    """Tell whether a column is named for positions or ids, or has no name."""
    if token_role_of(column) == "position" or sample.role(column) in ("id", "row_number"):
        return True
    return sample.is_nameless(column)


def _single_valued(sample: ColumnSample, given: ColumnOptions) -> dict[str, str]:
    """Map the columns that options give a role to those options."""
    wanted = [(getattr(given, role), role) for role in (*ROW_OPTIONS, "images")]
    wanted += [(name, "slice") for name in given.slice]
    columns = {}
    for name, role in wanted:
        # The column of documents may be yet to be made.
        is_made_later = name == DOCUMENT and DOCUMENT not in sample.table.columns
        if name and not is_made_later:
            columns[locate(sample.table, name, role)] = role
    return columns
