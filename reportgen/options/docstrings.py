"""The options' help in the docstrings of the Python functions, where `help()` and a notebook look for it."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from reportgen.options.all_options import OPTIONS

_Function = TypeVar("_Function", bound=Callable[..., Any])


def keywords_documented(function: _Function) -> _Function:
    """Add a line to the docstring for each option that the function takes: in its signature, or through `Unpack`."""
    *spelt_out, rest = inspect.signature(function).parameters.values()
    (typed,) = get_args(rest.annotation)
    names = [*(parameter.name for parameter in spelt_out), *typed.__annotations__]
    lines = [f"    {name}: {OPTIONS[name].keyword_help}" for name in names if name in OPTIONS]
    if "config" in names:
        lines.append("    config: A TOML file of options.")
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keyword Args:", *lines])
    return function
