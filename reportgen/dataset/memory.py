"""Whether the input fits in memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.columns.model_columns import ModelColumns

# Measured peaks. Most goes to tables with an entry for each positive, and in multiclass data every row is one.
_BYTES_PER_ROW = 40
_BYTES_PER_SCORE = 25
_BYTES_PER_GROUPING = 16
_SWEEP_BYTES_PER_ROW = {"score": 120, "scores": 550}  # by the kind of the scores' field

_SURELY_FITS = 100 << 20
_USABLE_SHARE = 0.7  # of the available memory


def should_stream(tables: Sequence[list[ModelColumns]]) -> bool:
    """Tell whether the tables, given by their models, are too large to be held."""
    if any(models[0].table.is_in_memory for models in tables):
        return False
    needed = sum(map(_needed_bytes, tables))
    return needed > _SURELY_FITS and needed > _USABLE_SHARE * available_bytes()


def _needed_bytes(models: list[ModelColumns]) -> int:
    """Estimate the peak memory of evaluating one table's models."""
    first = models[0]
    score_bytes = 0
    for model in models:
        if model.scores:
            score_columns = max(1, len(model.scores.classes))
            score_bytes += score_columns * _BYTES_PER_SCORE + _SWEEP_BYTES_PER_ROW[model.scores.kind]
    # Each grouping sorts the scores again, which is counted as half as much once more.
    groupings = len(first.slices) + len(first.others)
    row_bytes = _BYTES_PER_ROW + _BYTES_PER_GROUPING * groupings + score_bytes * (2 + groupings) // 2
    return first.table.rows * row_bytes


def available_bytes() -> int:
    """Return the free memory, or what the container has left if that is less."""
    import psutil

    return min([int(psutil.virtual_memory().available), *cgroup_headroom()])


@dataclass(frozen=True, kw_only=True)
class _CgroupVersion:
    """Where one version of Linux's cgroups keeps its figures."""

    mount: str
    limit_file: str
    usage_file: str
    cache_entry: str  # in memory.stat: the part of the usage that can be freed

    def headroom(self, folder: Path) -> int:
        """Return what is left under the limit of the cgroup in this folder."""
        limit = int((folder / self.limit_file).read_text(encoding="ascii"))
        usage = int((folder / self.usage_file).read_text(encoding="ascii"))
        stat_lines = (folder / "memory.stat").read_text(encoding="ascii").splitlines()
        entries = dict(line.split() for line in stat_lines)
        return limit - usage + int(entries.get(self.cache_entry, 0))


# By the controller that /proc/self/cgroup names. Version 2 names none.
_CGROUP_VERSIONS = {
    "": _CgroupVersion(
        mount="sys/fs/cgroup",
        limit_file="memory.max",
        usage_file="memory.current",
        cache_entry="inactive_file",
    ),
    "memory": _CgroupVersion(
        mount="sys/fs/cgroup/memory",
        limit_file="memory.limit_in_bytes",
        usage_file="memory.usage_in_bytes",
        cache_entry="total_inactive_file",
    ),
}


def cgroup_headroom(root: Path = Path("/")) -> list[int]:
    """List what is left under the limit of this process's cgroup, and of each one above it."""
    headrooms = []
    for version, cgroup in _own_cgroups(root):
        for level in (cgroup, *cgroup.parents):
            with suppress(OSError, ValueError):  # There is no such level in a container, or no limit.
                headrooms.append(version.headroom(root / version.mount / level))
    return headrooms


def _own_cgroups(root: Path) -> Iterator[tuple[_CgroupVersion, Path]]:
    """Yield the cgroups that can limit this process's memory, each as a path below its version's mount."""
    try:
        lines = (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        for controller in controllers.split(","):
            if controller in _CGROUP_VERSIONS:
                yield _CGROUP_VERSIONS[controller], Path(path.lstrip("/"))
