"""Reports on classifiers that a reviewer can trust. What is not exported here is private."""

from reportgen.api import evaluate, evaluate_files, evaluate_matrix, evaluate_table, load
from reportgen.errors import InputError
from reportgen.report import Report
from reportgen.version import __version__

__all__ = [
    "InputError",
    "Report",
    "__version__",
    "evaluate",
    "evaluate_files",
    "evaluate_matrix",
    "evaluate_table",
    "load",
]
