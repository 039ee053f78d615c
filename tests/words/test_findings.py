"""Each finding's declaration agrees with its sentences, and with what a report stores."""

import re

import pytest

from reportgen.findings.finding import Level
from reportgen.findings.index import declarations
from reportgen.findings.merging import merge_alike
from reportgen.findings.of_files import Encoding
from reportgen.findings.of_models import WeakClass
from reportgen.findings.of_uncertainty import FewSeeds
from reportgen.tasks.task import SECTIONS
from reportgen.words.sentences import Sentences

SENTENCES = Sentences("en", "findings").sentences
SHARED_KEYS = ("title", "advice", "flags")


@pytest.mark.parametrize(("code", "kind"), sorted(declarations(), key=str))
def test_a_declaration_has_a_title_a_sentence_and_a_typed_field_for_each_value(code, kind):
    declaration = declarations()[code, kind]
    key = f"finding.{code}.{kind or 'text'}"
    assert {f"finding.{code}.title", key} <= SENTENCES.keys()
    sentences = [SENTENCES.get(each, "") for each in (key, f"{key}_one", f"{key}_flags", f"finding.{code}.flags")]
    private = SENTENCES.get(f"{key}_private", "")
    if kind not in ("examples", "not_parts"):  # Those are of earlier releases.
        assert all(f"{{{name}}}" in private for name in declaration.private_fields())
        assert not any(f"{{{name}}}" in "".join(sentences) for name in declaration.private_fields())
    assert set(re.findall(r"{(\w+)}", "".join([*sentences, private]))) <= declaration.styles().keys()
    assert declaration.section in SECTIONS


def test_every_sentence_has_a_declaration():
    declared = {f"finding.{code}.{kind or 'text'}" for code, kind in declarations()}
    sentences = {re.sub("_(one|flags|private|numbers)$", "", key) if key not in declared else key for key in SENTENCES}
    assert {key for key in sentences - declared if key.rpartition(".")[2] not in SHARED_KEYS} == set()


def test_a_finding_is_stored_with_its_code_level_and_arguments():
    saved = Encoding(files=["a.csv"], encoding="gbk").saved()
    assert (saved.code, saved.level) == ("assumed", "note")
    assert saved.args == {"kind": "encoding", "files": ["a.csv"], "encoding": "gbk", "pin": ["--encoding", "gbk"]}


def test_a_stored_finding_reads_back_as_it_was():
    seeds = FewSeeds(level=Level.WARNING, count=2)
    weak = WeakClass(model="m", label="cat", value=0.2, overall=0.8, precision=None, recall=0.1)
    saved = [seeds.saved(), weak.saved()]
    assert FewSeeds.among(saved) == [seeds]
    assert WeakClass.among(saved) == [weak]


def test_only_findings_that_differ_in_nothing_but_their_files_are_merged():
    notes = [Encoding(["a"], "gbk"), Encoding(["b"], "cp1252"), Encoding(["c"], "gbk")]
    assert merge_alike(notes) == [Encoding(["a", "c"], "gbk"), Encoding(["b"], "cp1252")]
