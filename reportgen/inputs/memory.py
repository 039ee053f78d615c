"""Whether the input fits in memory."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from reportgen.inputs.sources import Opened
from reportgen.inputs.table import Held

# Measured peaks. Most goes to tables with an entry for each positive, and in multiclass data every row is one.
_BYTES_PER_ROW = 40
_BYTES_PER_SCORE = 25
_SWEEP_BYTES_PER_ROW = {"score": 120, "scores": 550}
_SURELY_FITS = 100 << 20
_GROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """In a container, the machine's free memory says too much."""
    import psutil

    limits = [psutil.virtual_memory().available]
    for file in _GROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text(encoding="ascii")))
    return int(min(limits))


def needed_bytes(opened: Iterable[Opened]) -> int:
    total = 0
    for own in opened:
        layout = own.reader.layout
        fields = [output.scores for output in layout.outputs if output.scores]
        scores = sum(max(1, len(field.names)) * _BYTES_PER_SCORE + _SWEEP_BYTES_PER_ROW[field.form] for field in fields)
        groupings = len(layout.slices) + len(layout.others)  # Each sorts the scores again.
        total += own.table.rows * (_BYTES_PER_ROW + 16 * groupings + scores * (2 + groupings) // 2)
    return total


def should_stream(opened: list[Opened]) -> bool:
    if any(isinstance(segment, Held) for own in opened for segment in own.table.segments):
        return False
    needed = needed_bytes(opened)
    return needed > _SURELY_FITS and needed > 0.7 * available_bytes()
