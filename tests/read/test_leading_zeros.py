"""An id such as 007 is text, from the file to the report."""

from pathlib import Path

import openpyxl
import polars as pl
import pytest

FRAME = pl.DataFrame({"id": ["007", "7", "008", "009"], "y_true": [0, 0, 1, 1], "y_pred": [1, 0, 1, 1]})
WRITERS = {
    "csv": FRAME.write_csv,
    "jsonl": FRAME.write_ndjson,
    "parquet": FRAME.write_parquet,
    "xlsx": FRAME.write_excel,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_shown_id_keeps_its_zeros(kind, run, metrics):
    WRITERS[kind](f"data.{kind}")
    content = metrics(f"data.{kind}", "--show", "id", "--id", "id")
    assert [mistake["shown"] for mistake in content["mistakes"]] == [["007"]]
    assert not content["settings"].get("clustered")

    assert run("build", f"data.{kind}", "--show", "id", "-o", "report").code == 0
    assert Path("report/errors.csv").read_text().splitlines()[1].endswith(",007")
    assert "007" in Path("report/index.html").read_text(encoding="utf-8")
    assert run("export", "report", "--table", "errors", "-o", "errors.xlsx").code == 0
    assert list(openpyxl.load_workbook("errors.xlsx").active.values)[1][-1] == "007"
