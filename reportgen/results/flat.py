"""A report's numbers as one flat dict, under keys that experiment trackers accept.

MLflow is the strictest. It takes letters, digits, spaces and `_.-/`, and its file store makes each key a path.
"""

import hashlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from reportgen.results.lookup import Estimates
from reportgen.results.records import Results

_LONGEST_NAME = 80  # bytes, so that a model, a metric and a class stay within MLflow's 250 characters
_HASH_DIGITS = 8
_REFUSED = re.compile(r"[^\w.\- ]+")
_HASH_AT_END = re.compile(rf"-[0-9a-f]{{{_HASH_DIGITS}}}$")


def _readable_part(name: str) -> str:
    """Keep what a key can hold of a name. A dot or a space at either end would not survive as a file's name."""
    allowed = _REFUSED.sub("_", name)
    shortened = allowed.encode()[:_LONGEST_NAME].decode(errors="ignore")
    return shortened.strip(". ") or "_"


def _folded(name: str) -> str:
    """Spell a name as the file systems and databases that ignore case see it."""
    return unicodedata.normalize("NFKC", name).casefold()


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Spell classes or models for keys. One that has to change gets its own hash, which is the same in every run."""
    alike = Counter(map(_folded, names))
    spellings = {}
    for name in names:
        spelling = _readable_part(name)
        if spelling != name or alike[_folded(name)] > 1 or _HASH_AT_END.search(name):
            digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
            spelling += "-" + digest[:_HASH_DIGITS]
        spellings[name] = spelling
    return spellings


def flat_metrics(results: Results) -> dict[str, float]:
    """Return the summary's value of every metric that has one, by MODEL/METRIC/CLASS. A sole model is not named."""
    estimates = Estimates(results)
    models = _spellings(results.models)
    classes = _spellings(results.classes)
    overall = [estimate for estimate in results.estimates if estimate.by is None]
    without_class = {estimate.metric for estimate in overall if estimate.label is None}

    flat = {}
    for estimate in overall:
        value = estimates.value(estimate.model, estimate.metric, estimate.label)
        if value is None or not math.isfinite(value):
            continue
        key = estimate.metric.replace("@", "_at_")
        if estimate.label is not None:
            if estimate.metric in without_class:
                key += "_by_class"  # A file store cannot have `recall` as a file and as a folder.
            key += "/" + classes[estimate.label]
        if len(models) > 1:
            key = f"{models[estimate.model]}/{key}"
        flat[key] = float(value)
    return flat
