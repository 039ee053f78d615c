"""Charts that are drawn in a second process."""

import sys
from contextlib import suppress

import pytest
import vl_convert

from reportgen.render import pdf
from reportgen.render.charts import drawing

SPECS = {"one": {"mark": {"type": "text", "text": "猫 & β"}, "data": {"values": [{}]}}}


def test_a_second_process_draws_what_this_one_would(monkeypatch):
    monkeypatch.setattr(drawing, "draw", lambda *_: pytest.fail("It was drawn here."))
    with drawing.drawing_meanwhile(SPECS, None) as drawings:
        assert drawings() == {"one": vl_convert.vegalite_to_svg(SPECS["one"])}


@pytest.mark.parametrize("executable", ["", "no-such-python", "false"])
def test_without_a_second_python_the_charts_are_drawn_here(executable, monkeypatch):
    monkeypatch.setattr(sys, "executable", executable)
    with drawing.drawing_meanwhile(SPECS, None) as drawings:
        assert "猫 &amp; β" in drawings()["one"]
    with drawing.drawing_meanwhile({"bad": {"mark": 7}}, None) as drawings, pytest.raises(ValueError, match="SVG"):
        drawings()


def test_a_chart_that_fails_fails_the_pdf(monkeypatch):
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)  # as in a fresh process
    monkeypatch.setattr(sys, "executable", "")
    with (
        pytest.raises(ValueError, match="SVG"),
        pdf._drawing({"bad": {"mark": 7}}, None) as drawings,
        suppress(ValueError),  # as WeasyPrint does
    ):
        drawings()
