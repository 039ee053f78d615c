"""`site.json`: the runs of a site, with all that its index shows. Fields are a public format."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from reportgen.changes.outcome import Outcome
from reportgen.results.records import Amount, Change, Earlier, Estimate, Record
from reportgen.results.storage import readable_format
from reportgen.site.names import NAME_PATTERN
from reportgen.tasks import TASKS, TaskName
from reportgen.words.sentences import LanguageCode

FILE_NAME = "site.json"
SITE_VERSION = 1
MARK = b'"reportgen-site"'


class Origin(Record, frozen=True):
    """`run.json`: what a run's metrics.json cannot say about it."""

    number: int = 0  # the order of publishing
    commit: str | None = None
    series: Annotated[str, Meta(pattern=f"^{NAME_PATTERN}$")] | None = None
    lang: LanguageCode | None = None  # of its page, where a rebuild gave it another
    accepted: bool = False  # as a baseline, although it failed a gate
    first_made: str | None = None  # when the results were made that it replaced, whose place it keeps
    own_baseline: bool | None = None  # whether the report that it was built against, if any, is not of this site


class RunTask(Record, frozen=True):
    """What a run is of."""

    key: Annotated[str, Meta(pattern=r"^[a-z]+-[0-9a-f]+$")]  # the same for the same task and classes
    kind: TaskName
    classes: int
    first_classes: list[str]


class Step(Record, frozen=True):
    """What changed since a run's baseline."""

    run: str
    digest: str
    same_examples: bool
    same_positive: bool
    outcome: Outcome | None = None  # None if they have no number in common
    change: Change | None = None  # the one behind the outcome
    moved: int = 0  # classes whose F1 really changed
    classes: tuple[tuple[str, float], ...] = ()  # the first of those, and by how much
    fallen: tuple[tuple[str, str, str], ...] = ()  # the model, the metric and the class of each real fall of a class


class Run(Record, frozen=True):
    """What the index shows of one run."""

    name: Annotated[str, Meta(pattern=f"^{NAME_PATTERN}$")]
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
    skipped: int = 0  # gates on a change that had no baseline
    built_against: Earlier | None = None  # the baseline that its report was built with

    @property
    def series(self) -> str:
        """Return the name of the run's series."""
        return self.origin.series or (self.task.key if self.task else "")

    @property
    def has_named_series(self) -> bool:
        """Tell whether a user named the run's series. Any other is named by the key of its first run's task."""
        kind, _, hash_of_classes = self.series.partition("-")
        return not (kind in TASKS and re.fullmatch("[0-9a-f]{8}", hash_of_classes))

    @property
    def first_made(self) -> str:
        """Return the time that gives the run its place in the order."""
        return self.origin.first_made or self.created

    @property
    def models(self) -> list[str]:
        """List the run's models."""
        return list(dict.fromkeys(estimate.model for estimate in self.estimates))

    @property
    def drop(self) -> Change | None:
        """Return the change that made this run worse than its baseline; None if it is not worse."""
        if self.step is None or self.step.outcome != "worse":
            return None
        return self.step.change

    @property
    def fallen(self) -> list[tuple[str, str, str]]:
        """List the model, the metric and the class of each real fall of a class since the run before."""
        if self.step is None:
            return []
        drop = self.drop
        if not self.step.fallen and drop is not None and drop.label is not None:
            return [(drop.model, drop.metric, drop.label)]
        return list(self.step.fallen)

    def follows(self, previous: "Run | None") -> bool:
        """Tell whether this run was compared with that one as it is now; or with none, if there is none."""
        if self.step is None or previous is None:
            return self.step is None and previous is None
        return self.step.run == previous.name and self.step.digest == previous.digest


class Stretch(Record, frozen=True):
    """Some runs of a series, and their mean."""

    first: str
    last: str
    mean: float


class Slide(Record, frozen=True):
    """A fall from some earlier runs to the latest ones that is more than chance."""

    model: str
    metric: str
    label: str | None
    runs: int  # from the first early one to the latest
    early: Stretch
    late: Stretch
    p: float  # one-sided, and not corrected
    sudden_at: str | None = None  # the run that made most of the fall, if one did


class ClassLine(Record, frozen=True):
    """One model's rate of one class, run by run."""

    model: str  # as the latest run names it
    metric: str
    label: str
    points: list[tuple[float, float | None, float | None] | None]  # the value and its interval; None if a run has none


class Trend(Record, frozen=True):
    """What the latest runs of a series show together. Its size does not grow with the series."""

    key: str  # a hash of those runs
    runs: list[str]
    slide: Slide | None = None
    classes: tuple[ClassLine, ...] = ()


class Manifest(Record, frozen=True):
    """A site's settings and its runs, oldest first."""

    format: Literal["reportgen-site"]
    version: Literal[1]
    lang: LanguageCode
    title: str | None
    runs: list[Run]
    trends: dict[str, Trend] = msgspec.field(default_factory=dict)  # by series


def to_json(manifest: Manifest) -> bytes:
    """Encode a manifest with a line for each run, which keeps the branch's history small."""
    head = msgspec.json.encode(replace(manifest, runs=[], trends={})).removesuffix(b"]}")
    runs = b",\n".join(map(msgspec.json.encode, manifest.runs))
    trends = b',\n"trends":' + msgspec.json.encode(manifest.trends) if manifest.trends else b""
    return head + b"\n" + runs + b"\n]" + trends + b"}\n"


def from_json(data: bytes, place: str) -> Manifest | None:
    """Decode a manifest, or return None if it is damaged: the runs' files can make it again."""
    try:
        readable_format(data, SITE_VERSION, place)
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
