"""The Python guide's sessions print what it shows."""

import doctest
import re

from helpers import ROOT

GUIDE = ROOT / "docs" / "python.md"


def test_the_sessions_print_what_the_guide_shows():
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    names = {}
    for language, text in re.findall(r"(?ms)^```(python|pycon)\n(.*?)^```", GUIDE.read_text(encoding="utf-8")):
        if language == "python":
            exec(text, names)
            continue
        without_blank_lines = re.sub(r"\n+", "\n", text)  # doctest would take one for the end of the output
        session = doctest.DocTestParser().get_doctest(without_blank_lines, names, GUIDE.name, None, 0)
        runner.run(session, clear_globs=False)
        names = session.globs

    assert runner.tries > 0
    assert runner.failures == 0
