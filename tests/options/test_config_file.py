"""Which table of a config file is read, and where its paths lead."""

from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.options.values import read_config


def test_options_beside_a_tool_table_are_not_passed_over(write):
    table = '[project]\nname = "x"\n[tool.reportgen]\nlang = "zh"\n'
    assert read_config(Path(write(table, "other.toml"))) == {"lang": "zh"}
    with pytest.raises(InputError, match="tool"):
        read_config(Path(write('gate = "f1>=0.9"\n[tool.reportgen]\nlang = "zh"\n', "reportgen.toml")))


@pytest.mark.parametrize("text", ['[[tool.reportgen]]\nlang = "zh"', "tool = 3"])
def test_what_is_no_table_is_refused(text, write):
    with pytest.raises(InputError, match="is not a table"):
        read_config(Path(write(text, "pyproject.toml")))


def test_a_path_starts_from_the_file_or_from_home_and_an_empty_one_is_none(write):
    values = read_config(Path(write('notes = "n.md"\noutput = "~/out"\nbaseline = ""', "ci/reportgen.toml")))
    assert values == {"notes": str(Path("ci/n.md")), "output": str(Path.home() / "out"), "baseline": ""}
