"""Predictions that are held against a list of classes, as a language model's must be."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from reportgen.columns.model_columns import ModelColumns
from reportgen.dataset.profile import Profile
from reportgen.findings import of_cells
from reportgen.findings.finding import Finding, warning_if
from reportgen.options.inputs import InputOptions
from reportgen.read.cells.labels import Labels, as_text, parse_labels
from reportgen.read.cells.spelling import Spelling, loose
from reportgen.words.messages import listed, names_remedy, tr

OTHER_ANSWER = "no\x1fanswer"  # for a blank, and for text that is not kept
_EXAMPLES = 5
_LONGEST_EXAMPLE = 40
_MANY = 0.05


def valid_answers(tables: Sequence[list[ModelColumns]], options: InputOptions) -> tuple[str, ...]:
    """Return the classes that predictions are held against, if there is a list.

    In Python, `classes` beside a score for each class names those columns, and limits nothing.
    """
    models = [model for models in tables for model in models]
    if any(model.is_from_python and len(model.score_classes) > 1 for model in models):
        return ()
    return tuple(dict.fromkeys(map(models[0].spelling.name, options.reading.classes)))


def read_answers(series: pl.Series, spelling: Spelling, classes: Collection[str]) -> Labels:
    """Read predictions that may be blank, or prose. Of those off the list, a few common ones keep their text."""
    cells = as_text(series)
    known = {*map(loose, classes), *map(str, range(len(classes) + 1))}  # A number may stand for its class.
    known |= {f"label_{label}" for label in known if label.isdecimal()}
    spelling = replace(spelling, missing=frozenset())
    counts = cells.drop_nulls().alias("cell").value_counts().sort(["count", "cell"], descending=[True, False])
    labels = {cell: spelling.label(cell) for cell in counts["cell"]}
    valid = [cell for cell, label in labels.items() if label is None or loose(label) in known]
    strays = [cell for cell, label in labels.items() if label and loose(label) not in known]
    examples = [cell for cell in strays if len(cell) <= _LONGEST_EXAMPLE][: 2 * _EXAMPLES]
    kept = cells.zip_with(cells.is_in([*valid, *examples]).fill_null(True), pl.Series([OTHER_ANSWER]))
    found = parse_labels(kept, spelling)
    assert found is not None
    return replace(found, names=[name or OTHER_ANSWER for name in found.names])


def _strays(profile: Profile, classes: Sequence[str]) -> Counter[str]:
    known = {*map(loose, classes), *map(loose, profile.truth)}
    if set(map(loose, classes)).isdisjoint(map(loose, profile.truth)):  # The classes are names for numbers.
        known |= set(map(str, range(len(classes))))
    known |= {f"label_{label}" for label in known if label.isdecimal()}
    return Counter({label: rows for label, rows in (profile.pred or {}).items() if loose(label) not in known})


def _finding(profile: Profile, strays: Counter[str]) -> Finding:
    level = warning_if(strays.total() >= _MANY * profile.rows)
    examples = [label for label, _ in strays.most_common() if label != OTHER_ANSWER][:_EXAMPLES]
    return of_cells.NoValidAnswer(
        level=level, kind="examples" if examples else "text", model=profile.model.name, answers=examples
    )


def without_strays(profiles: list[Profile], classes: Sequence[str]) -> tuple[list[Profile], list[Finding]]:
    """Take the answers that are none of the classes out of the profiles, and say what they were."""
    result, findings = [], []
    for profile in profiles:
        is_checked = classes and profile.model.pred and profile.model.pred.kind == "label"
        if is_checked and profile.pred and (strays := _strays(profile, classes)):
            findings.append(_finding(profile, strays))
            by_pred = {label: stats for label, stats in profile.by_pred.items() if label not in strays}
            profile = replace(profile, pred=profile.pred - strays, by_pred=by_pred)
        result.append(profile)
    if findings and not any(profile.pred for profile in result):
        raise profiles[0].error(
            tr(
                "no prediction is one of the classes {classes}. If they are spelt another way, give {remedy}.",
                classes=listed(classes),
                remedy=names_remedy(),
            ),
        )
    return result, findings
