"""Reports on classifiers that a reviewer can trust. What is not exported here is private."""

from typing import TYPE_CHECKING

from reportgen.errors import GateFailed, InputError
from reportgen.version import __version__

if TYPE_CHECKING:
    from reportgen.api import evaluate, evaluate_estimator, evaluate_files, evaluate_matrix, evaluate_table, load
    from reportgen.report import Report
else:

    def __getattr__(name: str) -> object:
        """Load the interface on first use. The command starts here too, and must live to report a broken library."""
        if name not in __all__:
            raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
        from reportgen import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return list(__all__)


__all__ = [
    "GateFailed",
    "InputError",
    "Report",
    "__version__",
    "evaluate",
    "evaluate_estimator",
    "evaluate_files",
    "evaluate_matrix",
    "evaluate_table",
    "load",
]
