"""Every option, once: the command's flags, the TOML keys and the Python keywords all come from here."""

import math
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import msgspec

from reportgen.catalogue import Name, parse_name, with_parameters
from reportgen.errors import InputError, option, quoted, repeated_option, suggestion
from reportgen.rules import parse_metric, parse_rule, parse_target
from reportgen.tasks import TaskName
from reportgen.tasks.task import SECTIONS

COLUMNS, READING, ANALYSIS, LOOK, SCALE = "Columns", "Reading", "Analysis", "Presentation", "Large data"
OUTPUT, PUBLISHING = "Output", "Publishing"
BRANCH_MARK = "branch:"
_DELIMITER = re.compile(r"[\x01-\t !#-/:-@\[-`{-~]|\\t|tab|comma|semicolon|bar|spaces?|none")


def _option(panel: str, value: str | None, text: str, default: Any = None) -> Any:
    return field(default=default, metadata={"panel": panel, "value": value, "help": text})


@dataclass(frozen=True)
class Options:
    """The value of every option."""

    truth: str | None = _option(COLUMNS, "COL", "The true labels.")
    pred: tuple[str, ...] = _option(COLUMNS, "COL", "Predicted labels. Repeat for a model per column.", ())
    score: tuple[str, ...] = _option(COLUMNS, "COL", "A score. Repeat for a model per column.", ())
    class_scores: str | None = _option(COLUMNS, "PATTERN", "A score column per class, such as 'prob_{class}'.")
    score_of: str | None = _option(COLUMNS, "CLASS", "The class that a lone score is of, or 'predicted'.")
    truth_file: str | None = _option(COLUMNS, "PATH", "Truth in another file, joined by id or else by order.")
    id: str | None = _option(COLUMNS, "COL", "Row ids. Ids that repeat within a model are clusters.")
    model: str | None = _option(COLUMNS, "COL", "The model of each row, in a long table.")
    fold: str | None = _option(COLUMNS, "COL", "Cross-validation folds.")
    repeat: str | None = _option(COLUMNS, "COL", "Repeats of the cross-validation.")
    dataset: str | None = _option(COLUMNS, "COL", "Independent data sets.")
    seed: str | None = _option(COLUMNS, "COL", "Training runs of a model on the same examples.")
    split: str | None = _option(COLUMNS, "COL", "Train, validation and test rows.")
    slice: tuple[str, ...] = _option(COLUMNS, "COL", "Subgroups to report. Repeatable.", ())
    count: str | None = _option(COLUMNS, "COL", "How many examples each row stands for.")
    weight: str | None = _option(COLUMNS, "COL", "Sampling weights.")
    cluster: str | None = _option(COLUMNS, "COL", "Rows that depend on each other, such as one patient's.")
    value: str | None = _option(COLUMNS, "COL", "What each row is worth, such as an amount.")
    time: str | None = _option(COLUMNS, "COL", "Dates, or ordered numbers.")
    show: tuple[str, ...] = _option(
        COLUMNS,
        "COL",
        "Show the rows behind the errors, with this column. Repeatable.",
        (),
    )
    images: str | None = _option(COLUMNS, "COL", "Show the pictures at these paths, relative to the data file.")

    classes: tuple[str, ...] = _option(
        READING,
        "NAME",
        "The classes, in order. Repeatable. Any other prediction is no valid answer.",
        (),
    )
    softmax: bool = _option(READING, None, "The scores are logits: turn them into probabilities.", False)
    task: TaskName | None = _option(READING, "TASK", "binary, multiclass or multilabel.")
    positive: str | None = _option(READING, "CLASS", "The positive class.")
    threshold: tuple[str, ...] = _option(
        READING,
        "X",
        "Predict positive where the score is at least X. MODEL=X is for one model. Repeatable.",
        (),
    )
    truth_in: Literal["rows", "columns"] | None = _option(
        READING,
        "AXIS",
        "Where a confusion matrix has the truth: rows or columns.",
    )
    report_on: str | None = _option(READING, "VALUE", "The split to report on; by default the test part.")
    names: str | dict[str, str] | None = _option(
        READING,
        "FILE",
        "Class names: one a line, or two columns, from and to.",
    )
    missing: tuple[str, ...] = _option(READING, "TEXT", "Another spelling of a missing cell. Repeatable.", ())
    drop_missing: bool = _option(READING, None, "Drop rows with a missing cell, and say how many.", False)
    encoding: str | None = _option(READING, "NAME", "The text encoding, such as gb18030 or cp1252.")
    delimiter: str | None = _option(READING, "CHAR", "The cell separator: a character, or tab, spaces or none.")
    sheet: str | None = _option(READING, "NAME", "A sheet, or one of a file's matrices or lists, by name or number.")

    beta: tuple[float, ...] = _option(ANALYSIS, "B", "β of Fβ. Repeatable; default 0.5, 1 and 2.", ())
    primary: str | None = _option(ANALYSIS, "METRIC", "The metric that the verdict rests on.")
    metric: tuple[str, ...] = _option(ANALYSIS, "NAME", "Also compute and headline this metric. Repeatable.", ())
    tune_on: str | None = _option(ANALYSIS, "VALUE", "Choose each model's threshold on this split.")
    prevalence: float | None = _option(ANALYSIS, "P", "Restate a binary task for this share of positives.")
    discover: bool = _option(ANALYSIS, None, "Search the other columns for weak spots.", False)
    champion: str | None = _option(ANALYSIS, "MODEL", "The model in use: should another replace it?")
    margin: float | None = _option(ANALYSIS, "X", "The loss against the champion that does not matter; default 0.")
    confidence: float = _option(ANALYSIS, "LEVEL", "The level of intervals and tests; default 0.95.", 0.95)
    zero_division: Literal["0", "skip"] = _option(
        ANALYSIS,
        "0|skip",
        "What an undefined value counts as in an average over classes.",
        "0",
    )
    target: tuple[str, ...] = _option(ANALYSIS, "RULE", "An operating point, such as 'recall>=0.9'.", ())
    cost_fp: float | None = _option(ANALYSIS, "X", "The cost of a false alarm.")
    cost_fn: float | None = _option(ANALYSIS, "X", "The cost of a miss.")
    gate: tuple[str, ...] = _option(ANALYSIS, "RULE", "A rule to meet, such as 'f1>=0.8'. Repeatable.", ())
    baseline: str | None = _option(
        ANALYSIS,
        "PATH",
        "A saved report, a site, or branch:NAME, to show the change since.",
    )
    series: str | None = _option(ANALYSIS, "NAME", "The history that a run belongs to on a site.")

    lang: Literal["en", "zh"] | None = _option(LOOK, "en|zh", "The report's language.")
    title: str | None = _option(LOOK, "TEXT", "The report's title.")
    notes: str | None = _option(LOOK, "FILE", "Markdown to show after the summary.")
    sections: tuple[str, ...] = _option(LOOK, "NAME", "Only these sections, such as summary. Repeatable.", ())
    explain: bool | None = _option(LOOK, None, "Show the working: each formula with your own counts.")
    templates: str | None = _option(LOOK, "DIR", "Templates that replace ours by name, and custom.css.")
    font: str | None = _option(LOOK, "FILE", "A font for the PDF.")
    paper: Literal["a4", "letter"] | None = _option(LOOK, "a4|letter", "The PDF's paper size.")

    stream: bool = _option(SCALE, None, "Read in chunks, in bounded memory.", False)
    scheduler: str | None = _option(SCALE, "ADDRESS", "Count on the Dask cluster at this address.")

    output: str | None = _option(OUTPUT, "DIR", "The report's folder; default 'report'.")
    pdf: bool = _option(OUTPUT, None, "Also write report.pdf.", False)
    open: bool = _option(OUTPUT, None, "Open the report in a browser.", False)
    format: Literal["table", "json", "csv", "markdown"] = _option(
        OUTPUT,
        "FORMAT",
        "table (the default), json, csv or markdown.",
        "table",
    )
    chart: str | None = _option(OUTPUT, "NAME", "The chart to export, such as roc or 'roc[cat]'.")
    table: str | None = _option(OUTPUT, "NAME", "The table to export, such as summary.")
    junit: str | None = _option(OUTPUT, "FILE", "Also write the outcome as JUnit XML.")
    quiet: bool = _option(OUTPUT, None, "Print no notes and no progress.", False)
    debug: bool = _option(OUTPUT, None, "Show tracebacks.", False)

    to: str | None = _option(PUBLISHING, "DIR", "Publish to this folder.")
    branch: str | None = _option(PUBLISHING, "NAME", "Publish to this git branch.")
    remote: str = _option(PUBLISHING, "NAME", "The git remote; default 'origin'.", "origin")
    prefix: str | None = _option(PUBLISHING, "FOLDER", "Keep the site in this sub-folder.")
    name: str | None = _option(PUBLISHING, "RUN", "The run's name; default its date and a short hash.")
    replace: bool = _option(PUBLISHING, None, "Replace other results that have this name.", False)
    remove: str | None = _option(PUBLISHING, "RUN", "Take this run off the site.")
    rebuild: bool = _option(PUBLISHING, None, "Render every run again from its metrics.json.", False)
    dry_run: bool = _option(PUBLISHING, None, "Show what would change, and change nothing.", False)

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence <= 0.9999:
            raise InputError(f"{option('confidence')} must be from 0.5 to 0.9999, such as 0.95.")
        if not all(1e-3 <= beta <= 1e3 for beta in self.beta):
            raise InputError(f"{option('beta')} must be above 0: give a number from 0.001 to 1000, such as 2.")
        if self.thresholds.get(None) is not None and self.tune_on:
            raise InputError(
                f"{option('tune_on')} chooses the thresholds. Fix one model's as MODEL=X, or leave one out.",
            )
        if self.prevalence is not None and not 1e-9 <= self.prevalence <= 1 - 1e-9:
            raise InputError(f"{option('prevalence')} must be a share above 0 and under 1, such as 0.02.")
        if self.costs and not (all(0 <= cost <= 1e15 for cost in self.costs) and any(self.costs)):
            raise InputError(f"{option('cost_fp')} and {option('cost_fn')} must be from 0 to 1e15, and not both 0.")
        if self.margin is not None and not (self.champion and 0 <= self.margin < 1):
            raise InputError(
                f"{option('margin')} needs {option('champion')}, and a number from 0 to under 1, such as 0.01.",
            )
        if self.class_scores is not None and self.class_scores.count("{class}") != 1:
            raise InputError(f"{option('class_scores')} needs '{{class}}' once, such as 'prob_{{class}}'.")
        if self.delimiter is not None and not _DELIMITER.fullmatch(self.delimiter):
            remedy = "give one ASCII sign, such as ';', or one of tab, spaces and none."
            raise InputError(f"{option('delimiter')} {quoted(self.delimiter)}: {remedy}")
        if len(self.classes) == 1 or len(set(self.classes)) < len(self.classes):
            raise InputError(
                f"Give two classes or more, once each, as in {repeated_option('classes', ['cat', 'dog'])}.",
            )
        if unknown := [name for name in self.sections if name not in (*SECTIONS, "all")]:
            raise InputError(
                f"{option('sections')} {quoted(unknown[0])} is no section. {suggestion(unknown[0], SECTIONS)}",
            )
        for rule in self.target:
            parse_target(rule)
        _ = self.metrics  # Reads --primary and --gate, so a slip shows before any long work.

    @property
    def names_columns(self) -> bool:
        """Tell whether the truth or an output is named, which rules out a confusion matrix."""
        return bool(self.truth or self.truth_file or any(self.pred) or any(self.score) or self.class_scores)

    @property
    def thresholds(self) -> dict[str | None, float]:
        """Return the thresholds by model. That of None is for all the others."""
        found: dict[str | None, float] = {}
        for text in self.threshold:
            model, _, number = text.rpartition("=")
            try:
                found[model or None] = float(number)
            except ValueError:
                found[model or None] = math.nan
            if not math.isfinite(found[model or None]):
                raise InputError(f"{option('threshold')} must be a finite number, or MODEL=X, not {quoted(text)}.")
        return found

    def threshold_of(self, model: str) -> float | None:
        """Return the threshold that was given for a model, if any."""
        return self.thresholds.get(model, self.thresholds.get(None))

    @property
    def primary_metric(self) -> tuple[str, str | None] | None:
        """Return the metric that the verdict is to rest on, and its class."""
        if self.primary is None:
            return None
        metric, label = parse_metric(self.primary)
        return parse_name(metric).metric.judged_by or metric, label

    @property
    def requested(self) -> list[tuple[str, str | None]]:
        """List the metrics to headline besides the usual ones, with their classes."""
        named = [(rule.metric, rule.label) for rule in map(parse_rule, self.gate)]
        named += [parse_metric(self.primary)] if self.primary else []
        implied = [key for key in named if parse_name(key[0]).metric.on_request]
        return list(dict.fromkeys([*map(parse_metric, self.metric), *implied]))

    @property
    def costs(self) -> tuple[float, float] | None:
        """Return the costs of a false alarm and of a miss. Where only one is given, the other is 1."""
        if self.cost_fp is None and self.cost_fn is None:
            return None
        return (1.0 if self.cost_fp is None else self.cost_fp, 1.0 if self.cost_fn is None else self.cost_fn)

    @property
    def metrics(self) -> tuple[Name, ...]:
        """List the metrics to compute. Parameters come from --beta and the options that name metrics."""
        named = [parse_rule(rule).metric for rule in self.gate] + [metric for metric, _ in self.requested]
        named += self.primary_metric[:1] if self.primary_metric else []
        f_scores = (Name("f", round(beta, 12)) for beta in (1.0, *(self.beta or (0.5, 2.0))))
        return tuple(with_parameters([*f_scores, *map(parse_name, named)]))


FIELDS = {declared.name: declared for declared in fields(Options)}


def panel(name: str) -> str:
    """Return the group of options that this one is in."""
    return str(FIELDS[name].metadata["panel"])


def is_path(name: str) -> bool:
    """Tell whether an option names a file or a folder."""
    return FIELDS[name].metadata["value"] in ("PATH", "FILE", "DIR")


def _convert(name: str, value: Any, place: str) -> Any:
    declared = FIELDS[name]
    takes_text = "float" not in str(declared.type) and "bool" not in str(declared.type)

    def plain(item: Any) -> Any:
        if as_builtin := getattr(item, "tolist", None) or getattr(item, "to_list", None):  # numpy, pandas, Polars
            item = as_builtin()
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        return str(item) if takes_text and isinstance(item, int | float) else item  # `positive = 1` is the class "1"

    value = plain(value)
    if isinstance(value, Mapping) and name == "threshold":
        value = [f"{model}={plain(cut)}" for model, cut in value.items()]
    elif isinstance(value, Mapping):
        value = {plain(key): plain(item) for key, item in value.items()}
    if declared.default == ():
        value = list(map(plain, value)) if isinstance(value, list | tuple) else [value]
    try:
        return msgspec.convert(value, declared.type)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}. It takes: {declared.metadata['help']}") from None


def checked(values: Mapping[str, Any], origin: str | None = None) -> dict[str, Any]:
    """Check the names and the types of options' values. None means not given."""
    result = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in FIELDS:
            raise InputError(f"{origin or 'Options'}: unknown option {quoted(key)}. {suggestion(name, FIELDS)}")
        if value is not None:
            result[name] = _convert(name, value, f"{origin}: {key}" if origin else option(name))
    return result


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot read the config file ({error.strerror}). Check {option('config')}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid UTF-8 TOML: {error}") from None


def read_config(given: Path | None) -> dict[str, Any]:
    """Read the options in a config file; by default reportgen.toml, then pyproject.toml's [tool.reportgen]."""
    path = given or next((p for p in map(Path, ("reportgen.toml", "pyproject.toml")) if p.is_file()), None)
    if path is None:
        return {}
    table = _read_toml(path)
    if path.name == "pyproject.toml" or isinstance(table.get("tool"), dict):
        table = table.get("tool", {}).get("reportgen", {})
    values = checked(table, str(path))
    paths = {name: value for name, value in values.items() if is_path(name) and isinstance(value, str)}
    return values | {
        name: str(path.parent / value) for name, value in paths.items() if not value.startswith(BRANCH_MARK)
    }
