"""`site.json`: the runs of a site, with all that its index shows. Fields are a public format."""

import hashlib
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from reportgen.errors import InputError, quoted
from reportgen.render.headlines import headline_metrics
from reportgen.render.verdict import describe_verdict, is_settled
from reportgen.render.view import View
from reportgen.results.records import Amount, Estimate, Presentation, Record, Results
from reportgen.results.storage import readable_format

FILE_NAME = "site.json"
SITE_VERSION = 1
MARK = b'"reportgen-site"'
LANGUAGES: tuple[Literal["en", "zh"], ...] = ("en", "zh")
_NAME = r"[^\W_](?:[\w.+@=-]{0,78}[^\W_])?"
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # Windows has no such files.


class Origin(Record, frozen=True):
    """`run.json`: what a run's metrics.json cannot say about it."""

    number: int = 0  # the order of publishing
    commit: str | None = None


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
    gates: tuple[int, int] = (0, 0)  # failed, of all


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
            "dashes and underscores, starting and ending with a letter or a digit."
        )


def digest(results: Results) -> str:
    """Hash the results, ignoring when they were made and how they are presented."""
    bare = replace(results, provenance=replace(results.provenance, created="", command=[]), presentation=Presentation())
    return hashlib.sha256(msgspec.json.encode(bare)).hexdigest()[:16]


def summarise_run(name: str, results: Results, origin: Origin, has_pdf: bool) -> Run:
    """Make a run's entry in the manifest."""
    views = {lang: View(replace(results, presentation=Presentation(lang))) for lang in LANGUAGES}
    view = views["en"]
    found = (view.judged(model, *metric) for model in results.models for metric in headline_metrics(view))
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
        (sum(not gate.passed for gate in results.gates), len(results.gates)),
    )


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
