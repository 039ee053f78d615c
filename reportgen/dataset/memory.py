"""Whether the input fits in memory."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.columns.model_columns import ModelColumns

# Measured peaks. Most goes to tables with an entry for each positive, and in multiclass data every row is one.
_BYTES_PER_ROW = 40
_BYTES_PER_SCORE = 25
_SWEEP_BYTES_PER_ROW = {"score": 120, "scores": 550}
_SURELY_FITS = 100 << 20
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """Return the free memory, or the container's limit if that is less."""
    import psutil

    limits = [psutil.virtual_memory().available]
    for file in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text(encoding="ascii")))
    return int(min(limits))


def _needed_bytes(models: list[ModelColumns]) -> int:
    fields = [model.scores for model in models if model.scores]
    scores = sum(max(1, len(field.classes)) * _BYTES_PER_SCORE + _SWEEP_BYTES_PER_ROW[field.kind] for field in fields)
    groupings = len(models[0].slices) + len(models[0].others)  # Each sorts the scores again.
    return models[0].table.rows * (_BYTES_PER_ROW + 16 * groupings + scores * (2 + groupings) // 2)


def should_stream(tables: Sequence[list[ModelColumns]]) -> bool:
    """Tell whether the tables, given by their models, are too large to be held."""
    if any(models[0].table.is_in_memory for models in tables):
        return False
    needed = sum(map(_needed_bytes, tables))
    return needed > _SURELY_FITS and needed > 0.7 * available_bytes()
