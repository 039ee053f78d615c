"""One declaration gives an option's flag, its key in a config file and its Python keyword, whatever its type."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest
import typer
from typer.testing import CliRunner

import reportgen
from reportgen.cli import signatures
from reportgen.options.all_options import OPTIONS, Options
from reportgen.options.declaration import OptionRecord, declared_in, option
from reportgen.options.values import checked, read_config


@dataclass(frozen=True, kw_only=True)
class Novel(OptionRecord):
    panel = "Novel"

    depth: int | None = option("A whole number.", metavar="N")
    sizes: tuple[int, ...] = option("Whole numbers.", metavar="N", default=())
    rate: float = option("A number.", metavar="X", default=0.5)
    mode: Literal["fast", "exact"] = option("A choice.", metavar="MODE", default="fast")
    tidy: bool = option("A switch.", default=False, negatable=True)
    lexicon: str | None = option("A path.", metavar="FILE")


WANTED = {"depth": 3, "sizes": (1, 2), "rate": 0.25, "mode": "exact", "tidy": True}


@pytest.fixture
def novel(monkeypatch):
    """Declare the new options, and return them."""
    declared = list(declared_in(Novel))
    for each in declared:
        monkeypatch.setitem(OPTIONS, each.name, each)
    return declared


def given_to_a_command(options, *words):
    """Run a command that has these options. Return the values that it was given, or else its exit code."""
    app = typer.Typer()
    calls = []
    signatures.command(None, options)(calls.append).add_to(app, with_flags=True)
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    return calls[0].given if calls else result.exit_code


def test_flags_give_values_of_the_declared_types(novel):
    words = ["--depth", "3", "--sizes", "1", "--sizes", "2", "--rate", "0.25", "--mode", "exact", "--tidy"]
    assert given_to_a_command(novel, *words) == WANTED
    assert given_to_a_command(novel, "--no-tidy") == {"tidy": False}
    assert given_to_a_command(novel, "--depth", "2.5") == 2


def test_a_config_file_gives_the_same_values_and_paths_from_its_own_folder(novel, write):
    text = 'depth = 3\nsizes = [1, 2]\nrate = 0.25\nmode = "exact"\ntidy = true\nlexicon = "a.txt"'
    assert read_config(Path(write(text, "in/c.toml"))) == WANTED | {"lexicon": str(Path("in/a.txt"))}


def test_keywords_give_the_same_values_and_one_value_stands_for_a_list(novel):
    assert checked({"depth": 3, "sizes": [1, 2], "rate": 0.25, "mode": "exact", "tidy": True}) == WANTED
    assert checked({"sizes": 7}) == {"sizes": (7,)}


@pytest.mark.parametrize("wrong", [{"depth": "deep"}, {"depth": 2.5}, {"mode": "slow"}, {"tidy": "yes"}])
def test_a_value_of_another_type_is_refused_by_its_name(novel, wrong):
    (name,) = wrong
    with pytest.raises(reportgen.InputError, match=f"--{name}"):
        checked(wrong)


def test_each_value_goes_to_its_own_record():
    options = Options.of({"truth": "y", "encoding": "gbk", "confidence": 0.9})
    assert (options.columns.truth, options.file.encoding, options.analysis.confidence) == ("y", "gbk", 0.9)
    assert options.changed(truth="z").columns.truth == "z"
    assert options.changed(truth="z").analysis == options.analysis
