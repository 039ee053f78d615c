"""The example notebook runs, and leaves what its text promises."""

import json
from pathlib import Path

import altair as alt
from helpers import EXAMPLES

import reportgen


def test_the_notebook_goes_from_two_models_to_a_decision_a_figure_and_a_report(capsys):
    notebook = json.loads((EXAMPLES / "two_models.ipynb").read_text(encoding="utf-8"))
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] or cell["execution_count"] for cell in cells)

    names = {}
    with alt.renderers.enable("default"):  # This undoes the notebook's choice afterwards.
        for cell in cells:
            exec("".join(cell["source"]), names)

    assert str(names["report"]).startswith("Promote logistic")
    assert "5 folds" in capsys.readouterr().out
    assert "logistic" in Path("curves.svg").read_text(encoding="utf-8")
    accuracy = names["models"]["tree"].score(names["X_test"], names["y_test"])
    assert abs(reportgen.load("report").value("accuracy", "tree") - accuracy) < 1e-6
