"""The files that come with the package."""

from pathlib import Path


def shipped_folder(folder: str) -> Path:
    """Find `templates` or `examples`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / f"_{folder}" if (package / f"_{folder}").is_dir() else package.parent / folder
