"""Polars waits for ever in a forked process if the parent has used it. This turns that into an error."""

import os
import sys
import threading

from reportgen.errors import EnvironmentProblem
from reportgen.words.messages import message

_PATIENCE = 5  # seconds
_evaluated_in: int | None = None  # the id of the process that first evaluated; a fork inherits it


def _use_polars() -> None:
    """Run a query that needs Polars' threads, which a fork does not inherit."""
    import polars as pl

    pl.DataFrame({"x": ["a", "b"]}).lazy().unique().sort("x").collect()


def _polars_hangs() -> bool:
    """Tell whether this is a pool's process in which Polars, loaded by the parent, no longer answers."""
    pools = sys.modules.get("multiprocessing")
    if "polars" not in sys.modules or pools is None or pools.parent_process() is None:
        return False
    probe = threading.Thread(target=_use_polars, daemon=True)
    probe.start()
    probe.join(_PATIENCE)
    return probe.is_alive()


def check_not_forked() -> None:
    """Refuse to go on where Polars would hang. The parent may have used it through us, or by itself."""
    global _evaluated_in
    if _evaluated_in == os.getpid():
        return
    if _evaluated_in is not None or _polars_hangs():
        raise EnvironmentProblem(message("python.forked"))
    _evaluated_in = os.getpid()
