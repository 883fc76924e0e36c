"""A change of code, tied to the model by what it touches."""

import json

import pytest

from tests.support.github_runner import HISTORY_PATH, MODEL, MODEL_PATH, OVERFLOW
from tmbot.base.target import tree_at
from tmbot.base.tree import FolderTree
from tmbot.change.code import CodeChange
from tmbot.change.definitions import Symbol, definitions_of, symbols_in
from tmbot.change.ties import touched_fixes
from tmbot.history.dataset import PastReport
from tmbot.history.kind import Kind
from tmbot.triage.reading import Report

NAMING = MODEL.replace("in the decoder.", "in the decoder, `decode_row()`; see `README.md`.")
DECODER = "def decode_row(row):\n    return row[:4]\n\n\ndef other():\n    return decode_row(1)\n"


@pytest.fixture
def change(tmbot, repository, tmp_path):
    def run(files, form="json"):
        repository.commit(files)
        done = tmbot("run", repository.path, "--base", "HEAD~1", "--out", tmp_path / "out", "--format", form)
        assert done.code == 0
        return done.json["change"] if form == "json" else done.out

    return run


def test_only_what_is_written_as_code_is_a_name():
    text = "`Store.get(key)`, `a::b::open`, `max_size` and the RowDecoder call parse()"
    text += ", and not `path`, `--flag` or Widget."
    assert set(map(str, symbols_in(text))) == {"Store.get", "b.open", "max_size", "RowDecoder", "parse"}


@pytest.mark.parametrize(
    "source",
    [
        "class A:\n    async def read(\n        self,\n    ):\n        INSIDE\n\n    b = OUTSIDE\n",
        "int read(int);\nstatic int\nread(int a)\n{\n#if X\nout:\n  INSIDE;\n#endif\n}\nOUTSIDE;\n",
        "  List<T> read(int a) {\n    INSIDE;\n  }\n  void b() {\n    return read(\n      OUTSIDE);\n  }\n",
        "func (s *Store) read(a int) error {\n\tINSIDE\n}\nfunc b() {\n\tif read(1) {\n\t\tOUTSIDE\n\t}\n}\n",
        "pub(crate) fn read<T>(a: T)\nwhere\n    T: A,\n{\n    INSIDE\n}\nfn b() { OUTSIDE }\n",
        "class A {\n  read(a) {\n    INSIDE\n  }\n  b() {\n    read(OUTSIDE)\n  }\n}\n",
        "export const read = async (a) => {\n  INSIDE\n}\nread(OUTSIDE)\n",
    ],
    ids=["Python", "C", "Java", "Go", "Rust", "method", "arrow"],
)
def test_a_definition_ends_where_its_indentation_does(source):
    [words] = definitions_of(Symbol("read"), "file", source)
    assert ("INSIDE" in " ".join(words), "OUTSIDE" in " ".join(words)) == (True, False)


def test_a_claim_is_touched_by_the_function_that_it_names_and_not_by_a_readme(repository, change):
    repository.commit({MODEL_PATH: NAMING, "decoder.py": DECODER, "README.md": "Widget"})
    elsewhere = "import os\n" + DECODER.replace("(1)", "(2)")
    assert not change({"decoder.py": elsewhere, "README.md": "Widget!"})["concerns_model"]
    [touched] = change({"decoder.py": DECODER.replace(":4", ":8")})["touched_claims"]
    assert (touched["names"], touched["cites"]) == (["decode_row"], [])


def test_a_finding_is_not_mended_because_its_line_moved(repository, change):
    citing = MODEL.replace("in the decoder.", "in the decoder (`decoder.py:2`).")
    repository.commit({MODEL_PATH: citing, "decoder.py": DECODER})
    assert change({"decoder.py": DECODER.replace(":4", ":8")})["findings"]["new"]
    assert change({"decoder.py": "import os\n" + DECODER})["findings"]["mended"] == []
    assert change({"decoder.py": DECODER})["findings"]["mended"]


def test_the_code_of_a_past_fix_is_named_with_its_property(repository, change):
    past = {"id": "CVE-2020-1234", "outcome": "vulnerability", **OVERFLOW}
    repository.commit({MODEL_PATH: MODEL, HISTORY_PATH: json.dumps(past), "decoder.py": "", "encoder.py": ""})
    repository.commit({"encoder.py": "A = 1\n"}, "Fix CVE-2020-12345, which is another")
    repository.commit({"decoder.py": DECODER, "tests/test_decoder.py": ""}, "Check\n\nFixes cve-2020-1234.")
    assert change({"encoder.py": "A = 2\n", "tests/test_decoder.py": "A = 2\n"})["touched_fixes"] == []
    assert (
        "This touches the code fixed for CVE-2020-1234 (`decoder.py`), "
        "which the property “Memory safety” may cover."
    ) in change({"decoder.py": "A = 2\n"}, "text")


def test_the_datasets_fix_commit_needs_no_message_and_may_be_missing(repository):
    repository.commit({"decoder.py": "", "encoder.py": ""})
    fix = repository.commit({"decoder.py": DECODER})
    repository.write({"decoder.py": "", "encoder.py": "A = 1\n"})
    head = FolderTree(repository.path)
    reports = [
        PastReport(name, Kind.VULNERABILITY, Report("", ""), fix_commit=commit)
        for name, commit in (("gone", "f" * 40), ("here", fix))
    ]
    [touched] = touched_fixes(CodeChange(tree_at(head, "HEAD"), head), reports, ())
    assert (touched.past.id, touched.paths) == ("here", ("decoder.py",))
