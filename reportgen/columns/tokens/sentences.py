"""Turns each table that has a token in each row into one that has a sentence in each row."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from reportgen.columns.sample import ColumnSample
from reportgen.columns.tokens.cuts import Cuts, choose_cuts
from reportgen.columns.tokens.gathering import FEWEST_UNITS, SENTENCE_ID, Gathering, list_name
from reportgen.columns.tokens.layout import DOCUMENT, TokenLayout, find_layout
from reportgen.columns.tokens.splitting import DOCUMENT_NUMBER, Splitter
from reportgen.columns.tokens.tag_columns import Contents, find_tag_roles, find_tags
from reportgen.findings.finding import Finding
from reportgen.findings.of_tokens import CutIntoStretches, DocumentsAreUnits, SentencesByColumn, TagsByPosition
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.spelling import Spelling
from reportgen.read.formats.conll import TOKEN, ConllRows
from reportgen.read.formats.raw_files import scratch_file
from reportgen.read.table import Request, Table
from reportgen.read.vocabulary import token_role_of
from reportgen.words.messages import listed, message

_MOST_TOKENS_IN_MEMORY = 1 << 20  # The sentences of a longer file wait on disk, so that they can be streamed.
_LONGEST_MEAN_SENTENCE = 200
_FEWEST_TOKENS_TO_TELL_ORDER = 30
_MOST_SENTENCES_PER_TOKEN = 0.75


def as_sentences(
    tables: Sequence[Table], contents: Contents, spelling: Spelling, options: InputOptions, cleanup: ExitStack
) -> list[Table]:
    """Return the tables, with a row for each sentence in those that have tags. Temporary files last until `cleanup`."""
    results = list(tables)
    gatherings = {}
    for index, table in enumerate(tables):
        table = _with_tokens_named(table, options.columns.show)
        sample = ColumnSample(table, spelling)
        tags = find_tags(sample, options, contents)
        if not tags:
            continue
        if options.reading.task in (None, "entities"):
            layout = find_layout(sample, tags, options.columns, contents)
            gatherings[index] = _gather(sample, layout, contents, cleanup)
        elif not table.has_header:
            results[index] = replace(table, roles=find_tag_roles(sample, tags, options.columns, contents).roles)

    # All models must be cut alike, or their rows would not pair.
    crossed = frozenset(place for gathering in gatherings.values() for place in gathering.splitter.crossed)
    for index, gathering in gatherings.items():
        results[index] = _table_of_sentences(_without_cuts_at(crossed, gathering, cleanup), options)
    return results


def _with_tokens_named(table: Table, shown: Sequence[str]) -> Table:
    """Let --show call the tokens of a CoNLL file by any word for them."""
    if table.has_header or TOKEN in shown:
        return table
    name = next((name for name in shown if token_role_of(name) == "token"), None)
    if name is None or not all(isinstance(segment, ConllRows) for segment in table.segments):
        return table
    columns = tuple(name if column == TOKEN else column for column in table.columns)
    segments = [replace(segment, columns=columns) for segment in table.segments if isinstance(segment, ConllRows)]
    return replace(table, columns=columns, segments=tuple(segments))


def _gather(sample: ColumnSample, layout: TokenLayout, contents: Contents, cleanup: ExitStack) -> Gathering:
    """Gather the sentences that a table marks. If it marks none, or next to none, cut it."""
    table = sample.table
    gathering = _run(table, layout, sample.spelling, None, cleanup)
    is_scattered = gathering.sentences > _MOST_SENTENCES_PER_TOKEN * gathering.tokens
    if is_scattered and gathering.tokens >= _FEWEST_TOKENS_TO_TELL_ORDER:
        if layout.keys:
            raise table.error(message("tokens.out_of_order", columns=listed(layout.keys)))
        raise table.error(message("tokens.double_spaced"))
    if not _needs_cuts(gathering):
        return gathering
    if contents != "both":
        raise table.error(message("tokens.truth_file_without_sentences"))
    return _run(table, layout, sample.spelling, choose_cuts(sample, layout), cleanup)


def _without_cuts_at(crossed: frozenset[int], gathering: Gathering, cleanup: ExitStack) -> Gathering:
    """Gather a table again if some run of it may have been cut at a place that another's entity goes across."""
    splitter = gathering.splitter
    has_avoided_all = splitter.crossed == crossed and splitter.runs == 1
    if splitter.cuts is None or not crossed or has_avoided_all:
        return gathering
    cuts = replace(splitter.cuts, barred=crossed)
    return _run(splitter.table, splitter.layout, splitter.spelling, cuts, cleanup)


def _run(table: Table, layout: TokenLayout, spelling: Spelling, cuts: Cuts | None, cleanup: ExitStack) -> Gathering:
    """Make one pass over a table. The sentences of a large file go to temporary files."""
    is_large = table.rows > _MOST_TOKENS_IN_MEMORY and not table.is_in_memory
    gathering = Gathering(Splitter(table, layout, spelling, cuts))
    gathering.run(scratch_file(cleanup) if is_large else None)
    return gathering


def _needs_cuts(gathering: Gathering) -> bool:
    """Tell whether what the table marks is too long to be sentences, and too little to give intervals."""
    marks_sentences = gathering.splitter.has_separators or gathering.layout.sentence
    if gathering.has_overlong_sentence or not marks_sentences:
        return True
    are_few = gathering.sentences < FEWEST_UNITS * gathering.splitter.runs
    return are_few and gathering.tokens > _LONGEST_MEAN_SENTENCE * gathering.sentences


def _table_of_sentences(gathering: Gathering, options: InputOptions) -> Table:
    """Make the table. Every column keeps its place, so that an option can still give its number."""
    table = gathering.table
    layout = gathering.layout
    stored_as = {column: _stored_name(gathering, column) for column in table.columns}
    roles = {column: "other" for column in table.columns if _is_of_tokens(gathering, column)} | layout.roles

    document = layout.document
    if document is None and gathering.has_marked_documents and DOCUMENT not in stored_as:
        document = DOCUMENT
        stored_as[document] = DOCUMENT_NUMBER
    if layout.sentence and not gathering.splitter.cuts:
        id_column = layout.sentence
        if document and len(gathering.documents) > 1:
            id_column = f"{document}/{layout.sentence}"
            stored_as[id_column] = SENTENCE_ID
        roles[id_column] = "id"
    if document:
        roles[document] = "cluster" if len(gathering.documents) >= FEWEST_UNITS else "other"

    segments = tuple(replace(segment, stored_as=stored_as) for segment in gathering.segments)
    sentences = replace(
        table,
        columns=tuple(stored_as),
        segments=segments,
        roles=roles,
        has_tags=True,
        row_bytes=gathering.stored_bytes / gathering.sentences,
    )
    if table.is_in_memory:
        sentences = sentences.with_rows(sentences.read(Request(sentences.columns)))
    has_units = document is not None and roles[document] == "cluster" and options.columns.cluster is None
    return sentences.with_notes(*_notes(gathering, has_units))


def _is_of_tokens(gathering: Gathering, column: str) -> bool:
    """Tell whether a column holds the tokens' own cells or a stray id, which no rule may take for a sentence's."""
    layout = gathering.layout
    is_id = gathering.table.role_of(column) in ("id", "row_number") and column not in layout.tags
    return is_id or column in gathering.varying or column == layout.token


def _stored_name(gathering: Gathering, column: str) -> str | None:
    """Choose between a column's list for each sentence and its one value. None leaves it empty."""
    layout = gathering.layout
    varies = column in gathering.varying
    if column in layout.token_and_tags or (varies and column in layout.shown):
        return list_name(column)
    return None if varies else column


def _notes(gathering: Gathering, documents_are_units: bool) -> list[Finding]:
    """Say how the tokens were gathered."""
    layout = gathering.layout
    files = [gathering.table.name]
    notes: list[Finding] = []
    if not gathering.table.has_header and {"truth", "pred"} <= set(layout.roles.values()):
        notes.append(TagsByPosition(files=files))
    if cuts := gathering.splitter.cuts:
        notes.append(
            CutIntoStretches(files=files, kind="cut_at_full_stops" if cuts.at_full_stops else "cut_into_stretches")
        )
    elif layout.sentence:
        notes.append(SentencesByColumn(files=files, column=layout.sentence))
    if documents_are_units:
        notes.append(DocumentsAreUnits(files=files))
    return notes
