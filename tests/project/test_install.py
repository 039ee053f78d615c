"""Installed outside the checkout, the package has all that it needs. Its dependencies are this environment's."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture
def source():
    for name in ("reportgen", "templates", "examples"):
        shutil.copytree(ROOT / name, Path("source", name), ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    return Path("source").resolve()


def install_and_run(requirement):
    target = Path("installed").resolve()
    offline = "--no-deps", "--no-build-isolation", "--no-index"
    subprocess.run([*PIP, "install", *offline, "--target", target, requirement], check=True)
    environment = os.environ | {"PYTHONPATH": str(target)}
    settings = {"env": environment, "check": True, "capture_output": True, "encoding": "utf-8"}
    script = "from reportgen import shipped; print(shipped.shipped_folder('templates'))"
    found = subprocess.run([sys.executable, "-c", script], **settings)
    assert Path(found.stdout.strip()).is_relative_to(target)
    command = shutil.which("reportgen", path=target / "bin")
    assert "cannot be told apart" in subprocess.run([command, "demo"], **settings).stdout
    subprocess.run([command, "publish", "report", "--to", "site"], **settings)
    assert (target / "reportgen/py.typed").is_file()
    assert "Wolberg" in (target / "reportgen/_examples/CREDITS.md").read_text(encoding="utf-8")


def test_a_wheel_built_from_the_sdist(source):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source], check=True, capture_output=True
    )
    install_and_run(next(Path("dist").glob("*.whl")))


def test_a_git_url(source, git_program):
    author = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
    for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "All"]):
        subprocess.run([git_program, "-C", source, *words], check=True)
    install_and_run(f"git+{source.as_uri()}")


def test_the_lowest_constraints_are_the_declared_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["dask"] + extras["remote"]
    pinned = re.findall(r"(?m)^\w.*", (ROOT / "constraints-lowest.txt").read_text(encoding="utf-8"))
    assert pinned == [bound.replace(">=", "==") for bound in declared]
