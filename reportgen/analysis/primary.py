"""Which metric the verdict rests on, and which others are compared."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from reportgen.analysis.measure import Key
from reportgen.analysis.reading import Reading
from reportgen.analysis.summary import Plan
from reportgen.catalogue import f_name, headline
from reportgen.errors import InputError
from reportgen.results.lookup import why_absent
from reportgen.results.records import Why
from reportgen.rules import parse_metric

RARE = 0.2


class Primary(NamedTuple):
    key: Key
    why: Why


def _chosen(plan: Plan, text: str, readings: Mapping[str, Reading]) -> Key:
    metric, label = parse_metric(text)
    classes = plan.setup.classes
    key = Key(metric, classes.index(label) if label in classes else None)
    measures = [reading.measures[key] for reading in readings.values() if key in reading.measures]
    if not measures or (label is not None and label not in classes):
        raise InputError(f"--primary {text}: {why_absent(metric, label, plan.setup.task, classes)}")
    if measures[0].interval is None:
        usual = headline(plan.setup.task, "f1")
        raise InputError(f"--primary {text}: it has no interval, so no verdict can rest on it. Try {usual}.")
    return key


def choose_primary(plan: Plan, text: str | None, readings: Mapping[str, Reading]) -> Primary:
    if text is not None:
        return Primary(_chosen(plan, text, readings), "chosen")
    task, positive = plan.setup.task, plan.setup.positive
    choices = [Primary(Key("f1_macro"), "many_classes")]
    if positive is not None:
        first = next(iter(readings.values())).summary
        is_rare = first.support.mass[positive] / first.total.mass < RARE
        area = Primary(Key("average_precision"), "rare_positives") if is_rare else Primary(Key("roc_auc"), "balanced")
        choices = [area, Primary(Key("f1"), "binary_labels")]
    choices += [Primary(Key(name), "fallback") for name in ("accuracy", headline(task, "average_precision"))]

    def models_served(choice: Primary) -> int:
        measures = (reading.measures.get(choice.key) for reading in readings.values())
        return sum(measure is not None and not math.isnan(measure.value) for measure in measures)

    return max(choices, key=models_served)


def compared_keys(plan: Plan, primary: Key) -> list[Key]:
    bases = [*map(f_name, plan.betas), "roc_auc", "average_precision"]
    return list(dict.fromkeys([primary, Key("accuracy"), *(Key(headline(plan.setup.task, base)) for base in bases)]))
