"""Finding the data in parsed JSON: records, columns, pandas' other orients, or confusion matrices."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from reportgen.errors import InputError
from reportgen.findings.of_files import Records
from reportgen.options.reading import FileOptions
from reportgen.read.cells.span_lists import is_span
from reportgen.read.formats.json_records import Record, flattened, is_records, table_from_columns, table_from_rows
from reportgen.read.formats.values import from_values
from reportgen.read.matrices.as_tables import as_table
from reportgen.read.matrices.in_json import count_shared_keys, json_matrices
from reportgen.read.table import Place, Table, column_names, counted_place
from reportgen.read.vocabulary import class_list, role_of, split_of, words_of
from reportgen.words.messages import listed, message, quoted, suggestion

_ListsByPath = dict[str, list[Any]]  # A path is the keys that lead to a list, joined by dots.
_KEYS_COUNTED_FOR_ROLES = 100
_KEYS_SEARCHED_FOR_LABELS = 300
_ITEMS_LOOKED_AT = 20


def table_from_list(name: str, rows: list[Any], place: Place, options: FileOptions) -> Table:
    """Read a list as rows of examples, unless its items are models that each have a matrix."""
    matrices = _matrix_table(name, rows, options) if _items_may_hold_matrices(rows) else None
    return matrices or table_from_rows(name, rows, place)


def table_from_object(name: str, content: Record, options: FileOptions) -> Table:
    """Read an object, in the first of the known layouts that fits it."""
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return _from_split_orient(name, content["columns"], content["data"], content.get("index"))

    lists = _Lists(dict(_lists_by_path(content)))
    if lists.are_spans:
        return table_from_rows(name, [content], counted_place(name, "record"))
    is_object_of_objects = bool(content) and all(isinstance(value, dict) for value in content.values())
    if is_object_of_objects and not lists.all and _has_same_keys_inside(content):
        return _from_matrix_by_column(name, content)
    matrices = None if lists.hold_examples else _matrix_table(name, content, options)
    if matrices:
        return matrices
    if is_object_of_objects and lists.may_be_cells(len(content)):
        return _from_object_of_objects(name, content)
    if lists.records_are_the_data:
        return _from_lists_of_records(name, lists.of_records, options.sheet)
    if lists.all:
        return _from_lists_as_columns(name, lists.all)
    return table_from_rows(name, [content], counted_place(name, "record"))


@dataclass(frozen=True)
class _Lists:
    """The lists at any depth of an object, and what their names say about them."""

    all: _ListsByPath

    @cached_property
    def of_records(self) -> _ListsByPath:
        return {path: items for path, items in self.all.items() if is_records(items)}

    @cached_property
    def roles(self) -> set[str | None]:
        """Return the roles that the names of the other lists suggest."""
        return {_role_of_path(path) for path in self.all if path not in self.of_records}

    @property
    def are_spans(self) -> bool:
        """Tell whether the object is a single sentence: lists named for the truth or a model hold nothing but spans.

        Examples that have offsets beside their own truth or prediction are no spans.
        """
        answers = [items for path, items in self.all.items() if _role_of_path(path) in ("truth", "weak_truth", "pred")]
        items = [item for of_list in answers for item in of_list[:_ITEMS_LOOKED_AT]]
        fields = {key for item in items if isinstance(item, dict) for key in item}
        are_examples = any(role_of(key) in ("truth", "pred") for key in fields)
        return bool(items) and all(map(is_span, items)) and not are_examples

    @property
    def are_columns(self) -> bool:
        """Tell whether some list is the truth. One called `labels` or the like needs a model's output beside it."""
        has_output = "pred" in self.roles or "score" in self.roles
        return "truth" in self.roles or ("weak_truth" in self.roles and has_output)

    @cached_property
    def hold_examples(self) -> bool:
        """Tell whether the lists are columns, or one of them is several records with labels."""
        if self.are_columns:
            return True
        return any(len(rows) > 1 and _names_labels(flattened(rows[0])) for rows in self.of_records.values())

    @property
    def records_are_the_data(self) -> bool:
        """Tell whether to read the lists of records, and not the other lists."""
        if not self.of_records or self.are_columns:
            return False
        return self.hold_examples or "weak_truth" not in self.roles

    def may_be_cells(self, outer_keys: int) -> bool:
        """Tell whether any lists could be cells of an object of objects, as vectors of scores are."""
        if self.are_columns or self.of_records:
            return False
        return not self.all or len(self.all) >= outer_keys


def _lists_by_path(content: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yield the lists at any depth of nested objects, each with its path."""
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _lists_by_path(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, value


def _last_key(path: str) -> str:
    return path.rpartition(".")[2]


def _role_of_path(path: str) -> str | None:
    return role_of(_last_key(path))


def _names_labels(paths: Iterable[str]) -> bool:
    """Tell whether some of these names, or a word in it, is one for the truth or a prediction."""
    for path in islice(paths, _KEYS_SEARCHED_FOR_LABELS):
        words = [_last_key(path), *words_of(path)]
        if any(role_of(word) in ("truth", "weak_truth", "pred") for word in words):
            return True
    return False


def _matrix_table(name: str, content: Any, options: FileOptions) -> Table | None:
    """Read the confusion matrices in the content, if it has any and the options allow them."""
    if not options.may_be_matrix:
        return None
    matrices = json_matrices(name, content)
    return as_table(name, "json", matrices, wanted=options.sheet) if matrices else None


def _items_may_hold_matrices(items: list[Any]) -> bool:
    """Tell whether the first item is a list of lists, or a nested record that has no truth and no prediction."""
    if not items:
        return False
    first = items[0]
    if isinstance(first, list):
        return bool(first) and isinstance(first[0], list)
    if not isinstance(first, dict):
        return False
    fields = flattened(first)
    is_nested = any(isinstance(value, list | dict) for value in first.values())
    is_example = any(_role_of_path(path) in ("truth", "pred") for path in fields)
    return bool(fields) and is_nested and not is_example


def _from_split_orient(name: str, columns: list[Any], rows: list[Any], index: Any) -> Table:
    """Read pandas' `split` orient: the columns' names, and a list of values for each row."""
    if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        raise InputError(message("read.uneven_split_rows", name=name))
    header = list(map(str, columns))
    if _names_rows_of_matrix(index, header, len(rows)):
        header = ["", *header]
        rows = [[row_name, *row] for row_name, row in zip(index, rows, strict=True)]
    names, repeated = column_names(header)
    records = [dict(zip(names, row, strict=True)) for row in rows]
    return replace(table_from_rows(name, records, counted_place(name, "record")), repeated=repeated)


def _names_rows_of_matrix(index: Any, header: list[str], rows: int) -> bool:
    """Tell whether an index names classes: it does not just number the rows, and half of it heads columns too."""
    if not isinstance(index, list) or len(index) != rows or index == list(range(rows)):
        return False
    on_both_axes = set(map(str, index)).intersection(header)
    return len(on_both_axes) >= max(2, rows / 2)


def _inner_keys(content: dict[str, Record]) -> list[str]:
    """List the keys of the inner objects, each once."""
    return list(dict.fromkeys(key for inner in content.values() for key in inner))


def _has_same_keys_inside(content: dict[str, Record]) -> bool:
    """Tell whether several keys are both outer and inner ones, as the classes of a matrix are."""
    return len(content.keys() & _inner_keys(content)) > 1


def _outer_keys_as_columns(content: dict[str, Record], row_keys: list[str]) -> _ListsByPath:
    return {column: [cells.get(row) for row in row_keys] for column, cells in content.items()}


def _from_matrix_by_column(name: str, content: dict[str, Record]) -> Table:
    """Read a matrix that has its columns outermost, as pandas writes one."""
    row_keys = _inner_keys(content)
    columns = {"": row_keys} | _outer_keys_as_columns(content, row_keys)
    return table_from_columns(name, columns, counted_place(name, "record"))


def _count_keys_with_roles(keys: Iterable[str]) -> int:
    return sum(role_of(key) is not None for key in islice(keys, _KEYS_COUNTED_FOR_ROLES))


def _from_object_of_objects(name: str, content: dict[str, Record]) -> Table:
    """Read pandas' `index` or `columns` orient. The level whose keys suggest more roles names the columns."""
    place = counted_place(name, "record")
    inner_keys = _inner_keys(content)
    if _count_keys_with_roles(inner_keys) > _count_keys_with_roles(content):
        return table_from_rows(name, [{"id": key} | record for key, record in content.items()], place)
    return table_from_columns(name, _outer_keys_as_columns(content, inner_keys), place)


def _from_lists_as_columns(name: str, lists: _ListsByPath) -> Table:
    """Make a column of each list, but for one that names the classes and those that are of something else."""
    classes = None
    class_path = class_list({path: len(items) for path, items in lists.items()})
    if class_path is not None:
        classes = tuple(map(str, from_values(lists[class_path])))
    lists = {path: items for path, items in lists.items() if path != class_path}

    unread = _unrelated_lists(lists)
    keys_by_path = {path: path.split(".") for path in lists if path not in unread}
    shared = count_shared_keys([keys[:-1] for keys in keys_by_path.values()])
    columns = {".".join(keys[shared:]): lists[path] for path, keys in keys_by_path.items()}
    table = table_from_columns(name, columns, counted_place(name, "record"))
    return replace(table, classes=classes, unread=tuple(unread))


def _unrelated_lists(lists: _ListsByPath) -> list[str]:
    """Name the lists that differ from the truth in length, and are no model's output."""
    truth_lengths = {len(items) for path, items in lists.items() if _role_of_path(path) in ("truth", "weak_truth")}
    if not truth_lengths:
        return []
    of_other_length = [path for path, items in lists.items() if len(items) not in truth_lengths]
    return [path for path in of_other_length if not _names_labels([path]) and _role_of_path(path) != "score"]


def _from_lists_of_records(name: str, lists: _ListsByPath, wanted: str | None) -> Table:
    """Read the list of records that is wanted, or else those that hold the data."""
    if wanted is not None and wanted not in lists:
        choices = suggestion(wanted, lists)
        raise InputError(message("read.no_such_records", name=name, wanted=quoted(wanted), choices=choices))
    chosen = [wanted] if wanted else _choose_lists(lists)
    rows = _stack_lists(name, {path: lists[path] for path in chosen})
    table = table_from_rows(name, rows, counted_place(name, "record"))
    unread = tuple(path for path in lists if path not in chosen)
    return replace(table, unread=unread).with_notes(Records(files=[name], entries=chosen))


def _choose_lists(lists: _ListsByPath) -> list[str]:
    """Choose the longest list of records with labels, and any with the same fields. Without labels, the longest."""

    def length(path: str) -> int:
        return len(lists[path])

    fields = {path: flattened(rows[0]).keys() for path, rows in lists.items()}
    with_labels = [path for path in lists if _names_labels(fields[path])]
    if not with_labels:
        return [max(lists, key=length)]
    longest = max(with_labels, key=length)
    return [path for path in with_labels if fields[path] == fields[longest]]


def _stack_lists(name: str, lists: _ListsByPath) -> list[Record]:
    """Join lists of alike records as splits or models, with a column that says which list each record is from."""
    if len(lists) == 1:
        [only_list] = lists.values()
        return only_list
    titles = _distinguishing_titles(list(lists))
    column = "split" if all(split_of(title) for title in titles) else "model"
    stacked = []
    for title, rows in zip(titles, lists.values(), strict=True):
        if column in flattened(rows[0]) or not all(isinstance(row, dict) for row in rows):
            raise InputError(message("read.several_lists", name=name, lists=listed(lists)))
        stacked += [{column: title} | row for row in rows]
    return stacked


def _distinguishing_titles(paths: list[str]) -> list[str]:
    """Call each path by those of its keys that not all paths have."""
    keys_of_paths = [path.split(".") for path in paths]
    common = set.intersection(*map(set, keys_of_paths))
    return ["/".join(key for key in keys if key not in common) for keys in keys_of_paths]
