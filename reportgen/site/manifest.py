"""`site.json`: the runs of a site, with all that its index shows. Fields are a public format."""

import hashlib
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from reportgen.changes.matching import positive_differs
from reportgen.changes.outcome import Outcome, classes_that_moved, what_moved
from reportgen.errors import InputError
from reportgen.render.view import View
from reportgen.render.wording.headlines import headline_metrics
from reportgen.render.wording.verdict import describe_verdict, is_settled
from reportgen.results.records import Amount, Change, Estimate, Presentation, Record, Results
from reportgen.results.storage import readable_format
from reportgen.tasks import TaskName
from reportgen.words.messages import quoted

FILE_NAME = "site.json"
SITE_VERSION = 1
MARK = b'"reportgen-site"'
LANGUAGES: tuple[Literal["en", "zh"], ...] = ("en", "zh")
_NAME = r"[^\W_](?:[\w.+@=-]{0,78}[^\W_])?"
_NAMED = 3  # classes
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # Windows has no such files.


class Origin(Record, frozen=True):
    """`run.json`: what a run's metrics.json cannot say about it."""

    number: int = 0  # the order of publishing
    commit: str | None = None
    series: Annotated[str, Meta(pattern=f"^{_NAME}$")] | None = None
    lang: Literal["en", "zh"] | None = None  # of its page, where a rebuild gave it another


class RunTask(Record, frozen=True):
    """What a run is of."""

    key: Annotated[str, Meta(pattern=r"^[a-z]+-[0-9a-f]+$")]  # the same for the same task and classes
    kind: TaskName
    classes: int
    first_classes: list[str]


class Step(Record, frozen=True):
    """What changed since the run before, in the same series."""

    run: str
    digest: str
    same_examples: bool
    same_positive: bool
    outcome: Outcome | None = None  # None if they have no number in common
    change: Change | None = None  # the one behind the outcome
    moved: int = 0  # classes whose F1 really changed
    classes: tuple[tuple[str, float], ...] = ()  # the first of those, and by how much


class Run(Record, frozen=True):
    """What the index shows of one run."""

    name: Annotated[str, Meta(pattern=f"^{_NAME}$")]
    origin: Origin
    created: str
    digest: str
    rows: Amount
    test_set: str | None
    decided: bool
    verdict: dict[str, str]  # by language
    estimates: list[Estimate]  # the headline ones, the primary metric first
    has_pdf: bool
    gates: tuple[int, int] = (0, 0)  # failed, of all that were checked
    task: RunTask | None = None  # An entry without it is made again from the run's files.
    leader: str | None = None
    failed: tuple[str, ...] = ()  # the models that failed a gate
    step: Step | None = None

    @property
    def series(self) -> str:
        """Return the name of the run's series."""
        return self.origin.series or (self.task.key if self.task else "")

    @property
    def models(self) -> list[str]:
        """List the run's models."""
        return list(dict.fromkeys(estimate.model for estimate in self.estimates))


class Manifest(Record, frozen=True):
    """A site's settings and its runs, oldest first."""

    format: Literal["reportgen-site"]
    version: Literal[1]
    lang: Literal["en", "zh"]
    title: str | None
    runs: list[Run]


def is_plain_name(name: str) -> bool:
    """Tell whether a name is safe as a folder on every system, and in an address."""
    return bool(re.fullmatch(_NAME, name)) and not _DEVICES.fullmatch(name) and len(name.encode()) <= 200


def check_name(name: str, option: str) -> None:
    """Refuse an option's value that cannot name a folder."""
    if not is_plain_name(name):
        raise InputError(
            f"{option} {quoted(name)} cannot name a folder of the site. Use up to 80 letters, digits, dots, "
            "dashes and underscores, starting and ending with a letter or a digit.",
        )


def prefix_levels(prefix: str | None) -> list[str]:
    """Split the site's sub-folder into its checked levels."""
    levels = prefix.rstrip("/").split("/") if prefix else []
    for level in levels:
        check_name(level, "--prefix")
    return levels


def digest(results: Results) -> str:
    """Hash the results, ignoring when they were made and how they are presented."""
    bare = replace(
        results,
        provenance=replace(results.provenance, created="", command=[]),
        presentation=Presentation(),
    )
    return hashlib.sha256(msgspec.json.encode(bare)).hexdigest()[:16]


def task_of(results: Results) -> RunTask:
    """Describe a report's task by its true classes, so that a stray prediction starts no new series."""
    absent = {(e.model, e.label) for e in results.estimates if (e.metric, e.by, e.value) == ("support", None, 0)}
    classes = [name for name in results.classes if (results.models[0], name) not in absent]
    classes = classes if results.task == "multiclass" else results.classes
    kind: TaskName = "binary" if results.task == "multiclass" and len(classes) == 2 else results.task
    key = f"{kind}-{hashlib.sha256(ascii(sorted(classes)).encode()).hexdigest()[:8]}"
    return RunTask(key, kind, len(classes), classes[:_NAMED])


def summarise_run(name: str, results: Results, origin: Origin, has_pdf: bool) -> Run:
    """Make a run's entry in the manifest."""
    views = {lang: View(replace(results, presentation=Presentation(lang))) for lang in LANGUAGES}
    view = views["en"]
    found = (view.estimates.summary(model, *metric) for model in results.models for metric in headline_metrics(view))
    return Run(
        name,
        origin,
        results.provenance.created,
        digest(results),
        results.rows,
        results.provenance.test_set,
        is_settled(view),
        {lang: describe_verdict(views[lang]).headline for lang in LANGUAGES},
        [replace(estimate, by=None, across=None, se=None, sd=None, method=None) for estimate in found if estimate],
        has_pdf,
        (sum(not gate.passed for gate in results.gates), sum(not gate.skipped for gate in results.gates)),
        task_of(results),
        results.verdict.leader,
        tuple(dict.fromkeys(gate.model for gate in results.gates if not gate.passed)),
    )


def summarise_step(results: Results, earlier: Results, previous: Run) -> Step:
    """Sum up the changes of results that have been compared with the run before."""
    assert results.since is not None
    (outcome, change), classes = what_moved(results) or (None, None), classes_that_moved(results)
    moved: dict[str, float] = {}
    for each in classes:
        moved.setdefault(each.label or "", round(each.difference, 6))
    same_positive = not positive_differs(results, earlier)
    alike = results.since.same_examples, same_positive
    return Step(previous.name, previous.digest, *alike, outcome, change, len(moved), tuple(moved.items())[:_NAMED])


def to_json(manifest: Manifest) -> bytes:
    """Encode a manifest with a line for each run, which keeps the branch's history small."""
    head = msgspec.json.encode(replace(manifest, runs=[])).removesuffix(b"]}")
    return head + b"\n" + b",\n".join(map(msgspec.json.encode, manifest.runs)) + b"\n]}\n"


def from_json(data: bytes, place: str) -> Manifest | None:
    """Decode a manifest, or return None if it is damaged: the runs' files can make it again."""
    try:
        readable_format(data, SITE_VERSION, place)
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
