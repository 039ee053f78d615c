"""Polars waits for ever in a forked process if the parent has used it. This turns that into an error."""

import os
import sys
import threading

from reportgen.errors import EnvironmentProblem

_PATIENCE = 5  # seconds
_used_in: list[int] = []  # the process that has evaluated


def _polars_answers() -> bool:
    import polars as pl

    work = threading.Thread(
        target=lambda: pl.DataFrame({"x": ["a", "b"]}).lazy().unique().sort("x").collect(),
        daemon=True,
    )
    work.start()
    work.join(_PATIENCE)
    return not work.is_alive()


def check_not_forked() -> None:
    """Refuse to go on where Polars would hang. The parent may have used it through us, or by itself."""
    if _used_in == [os.getpid()]:
        return
    pools = sys.modules.get("multiprocessing")
    may_be_forked = "polars" in sys.modules and pools is not None and pools.parent_process() is not None
    if _used_in or (may_be_forked and not _polars_answers()):
        raise EnvironmentProblem(
            "reportgen cannot run in a process that was forked after Polars was used, since Polars would hang. "
            "Start the pool with spawn, as in multiprocessing.get_context('spawn').Pool().",
        )
    _used_in.append(os.getpid())
