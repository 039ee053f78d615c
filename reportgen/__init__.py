"""Reports on classifiers that a reviewer can trust. What is not exported here is private."""

from reportgen.api import Report, evaluate, evaluate_files, load
from reportgen.errors import InputError
from reportgen.version import __version__

__all__ = ["InputError", "Report", "__version__", "evaluate", "evaluate_files", "load"]
