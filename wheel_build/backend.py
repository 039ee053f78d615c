"""Hatchling, with the libraries that `hook.py` needs. A hook's own list would slow an editable install too."""

import re
import tomllib
from pathlib import Path

import hatchling.build
from hatchling.build import (
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

# What `reportgen.render.prepare` imports.
NEEDED_TO_PREPARE = ("altair", "jinja2", "platformdirs", "rich", "vl-convert-python")


def get_requires_for_build_wheel(config_settings=None):
    """List what building a wheel needs, within the project's own bounds."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    by_name = {re.match(r"[\w-]+", requirement)[0]: requirement for requirement in project["dependencies"]}
    of_hatchling = hatchling.build.get_requires_for_build_wheel(config_settings)
    return [*of_hatchling, *(by_name[name] for name in NEEDED_TO_PREPARE)]
