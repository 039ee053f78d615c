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
# For each version of cgroups: its folder; the files of the limit and of the use; and the cache, which can be freed.
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def _left_in(folder: Path, limit: str, usage: str, cache: str) -> int:
    most, used, details = (folder.joinpath(name).read_text(encoding="ascii") for name in (limit, usage, "memory.stat"))
    return int(most) - int(used) + int(dict(line.split() for line in details.splitlines()).get(cache, 0))


def cgroup_headroom(root: Path = Path("/")) -> list[int]:
    """List what is left under the limit of this process's cgroup, and of each one above it."""
    found = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, own = line.split(":", 2)
            for mount, *names in (_CGROUPS[name] for name in controllers.split(",") if name in _CGROUPS):
                for level in (group := Path(own.lstrip("/")), *group.parents):
                    with suppress(OSError, ValueError):  # There is no such level in a container, or no limit.
                        found.append(_left_in(root / mount / level, *names))
    return found


def available_bytes() -> int:
    """Return the free memory, or what the container has left if that is less."""
    import psutil

    return min([int(psutil.virtual_memory().available), *cgroup_headroom()])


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
