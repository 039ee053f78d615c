"""Installed outside the checkout, the package has all that it needs. Its dependencies are this environment's."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

from helpers import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
PIP_OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
TEMPLATES_ALONE = """
from reportgen.render.templating import Templates
def fill_cache():
    Templates(None).compile_all()
"""
# Asks for one entry of each kind, as if other versions were installed.
WITH_VERSIONS = """
import importlib.metadata, jinja2
from reportgen.render import templating
from reportgen.render.charts import vega
versions = {versions}
vega.version = lambda name: versions.get(name) or importlib.metadata.version(name)
vega._bundle = lambda: b"quick"
jinja2.__version__ = versions.get("jinja2", jinja2.__version__)
templating.MAGIC_NUMBER = versions.get("python", templating.MAGIC_NUMBER)
vega.script()
vega.skeleton("lift", "en", printed=True)
templating.Templates(None)._environment.get_template("print.html")
"""
OTHER_VERSIONS = [
    ({"python": b"next", "altair": version("altair") + ".1"}, {"bytecode"}),
    ({"jinja2": "99", "altair": "99.0", "vl-convert-python": "99"}, {"template", "bytecode", "lift", "vega"}),
]


def copy_source(folder):
    left_out = shutil.ignore_patterns("__pycache__", "*.png")  # No wheel holds the hundreds of example pictures.
    for name in ("reportgen", "templates", "examples", "wheel_build"):
        shutil.copytree(ROOT / name, folder / name, ignore=left_out)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def install(requirement):
    """Install into a folder. Return it, and the settings of a process that uses it with an empty cache."""
    target = Path("installed").resolve()
    subprocess.run([*PIP, "install", *PIP_OFFLINE, "--no-compile", "--target", target, requirement], check=True)
    environment = os.environ | {"PYTHONPATH": str(target), "REPORTGEN_CACHE": "cache"}
    return target, {"env": environment, "check": True, "capture_output": True, "encoding": "utf-8"}


def made_in_cache():
    """Return the kinds of entry that the installed package had to make, and empty its cache."""
    kinds = {path.name.partition("-")[0] for path in Path("cache").glob("*")}
    shutil.rmtree("cache", ignore_errors=True)
    return kinds


def test_a_wheel_built_from_the_sdist():
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", copy_source(Path("source"))]
    subprocess.run(build, check=True, capture_output=True)
    target, settings = install(next(Path("dist").glob("*.whl")))
    command = shutil.which("reportgen", path=target / "bin")
    assert "cannot be told apart" in subprocess.run([command, "demo"], **settings).stdout
    subprocess.run([command, "publish", "report", "--to", "site", "--lang", "zh"], **settings)
    assert (target / "reportgen/py.typed").is_file()
    assert "Wolberg" in (target / "reportgen/_examples/CREDITS.md").read_text(encoding="utf-8")
    assert next(target.glob("*.dist-info/licenses/templates/vega-notice.txt")).is_file()

    subprocess.run([sys.executable, "-c", "from reportgen.render.prepare import *; fill_cache()"], **settings)
    assert made_in_cache() == set()
    for versions, made_again in OTHER_VERSIONS:
        subprocess.run([sys.executable, "-c", WITH_VERSIONS.format(versions=versions)], **settings)
        assert made_in_cache() == made_again, versions


def test_a_git_url(git_program):
    source = copy_source(Path("source").resolve())
    # Preparing is slow, and the wheel above has it in full. Here it is cut to the templates.
    (source / "reportgen/render/prepare.py").write_text(TEMPLATES_ALONE, encoding="utf-8")
    author = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
    for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "All"]):
        subprocess.run([git_program, "-C", source, *words], check=True)
    target, settings = install(f"git+{source.as_uri()}")
    assert any(target.glob("reportgen/_prepared/template-*"))
    settings["env"]["REPORTGEN_CACHE"] = os.environ["REPORTGEN_CACHE"]
    command = shutil.which("reportgen", path=target / "bin")
    assert "cannot be told apart" in subprocess.run([command, "demo"], **settings).stdout


def test_an_editable_install_prepares_nothing(monkeypatch):
    monkeypatch.chdir(ROOT)
    backend = runpy.run_path("wheel_build/backend.py")
    assert [name[:9] for name in backend["get_requires_for_build_editable"]()] == ["editables"]
    assert "vl-convert-python>=1.9" in backend["get_requires_for_build_wheel"]()

    hook = runpy.run_path("wheel_build/hook.py")["PrepareCache"](ROOT, {}, None, None, "dist", "wheel")
    build_data = {"force_include": {}}
    hook.initialize("editable", build_data)
    hook.finalize("editable", build_data, "")
    assert build_data == {"force_include": {}}


def test_the_lowest_constraints_are_the_declared_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["dask"] + extras["remote"]
    pinned = re.findall(r"(?m)^\w.*", (ROOT / "constraints-lowest.txt").read_text(encoding="utf-8"))
    assert pinned == [bound.replace(">=", "==") for bound in declared]
