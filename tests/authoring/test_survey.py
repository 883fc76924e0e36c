import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.drafting import SOURCE
from tmbot.authoring.drafting import Assignment, Drafter
from tmbot.authoring.drafting.offline import SurveyGenerator
from tmbot.authoring.survey import survey_tree
from tmbot.base.tree import EditedTree
from tmbot.model.vocabulary import Basis, Dialect, Disposition
from tmbot.rules.effects import Effect
from tmbot.triage.reading import Match, Reading
from tmbot.triage.router import route

LANGUAGES = {
    "Python": (
        {
            "app/io.py": 'import os\n\n\ndef load(mode, path):\n    return os.environ["X"]\n',
            "requirements.txt": "lxml\n",
        },
        ("load", "path", 4, Effect.ENVIRONMENT, "lxml"),
    ),
    "JavaScript": (
        {
            "lib/run.js": "const cp = require('child_process');\nexports.parse = function (text) {\n};\n",
            "package.json": '{"dependencies": {"@acme/pad": "1"}}',
        },
        ("parse", "text", 2, Effect.PROCESSES, "@acme/pad"),
    ),
    "C and C++": (
        {
            "src/a.c": 'int decode(int n, const char *buf)\n{\n    fopen(buf, "r");\n}\n',
            "CMakeLists.txt": "find_package(ZLIB)\n",
        },
        ("decode", "buf", 1, Effect.FILES, "ZLIB"),
    ),
    "Go": (
        {
            "a.go": 'package a\nfunc Fetch(ctx context.Context, url string) {\n\tnet.Dial("tcp", url)\n}\n',
            "go.mod": "module a\nrequire example.com/b v1.0.0\n",
        },
        ("Fetch", "url", 2, Effect.NETWORK, "example.com/b"),
    ),
    "Rust": (
        {
            "src/lib.rs": "pub fn parse<'a>(input: &'a str) {\n    File::open(input);\n}\n",
            "Cargo.toml": '[dependencies]\nlibc = "1"\n',
        },
        ("parse", "input", 1, Effect.FILES, "libc"),
    ),
    "Java": (
        {
            "src/main/java/com/example/A.java": "public class A {\n    public Doc read(String xml) {\n"
            '        System.getenv("X");\n    }\n}\n',
            "build.gradle": "implementation 'org.example:core:1'\n",
        },
        ("A.read", "xml", 2, Effect.ENVIRONMENT, "org.example:core"),
    ),
}


def tree_of(files):
    return EditedTree(None, {path: text.encode() for path, text in files.items()})


def draft_of(files, name="widget"):
    return Drafter(SurveyGenerator()).draft(Assignment(tree_of(files), name))


def assert_valid_and_harmless(draft):
    assert [(one.rule, one.message) for one in draft.errors] == []
    assert (draft.model.dialect, list(draft.files)) == (
        Dialect.SPEC,
        ["threat-model.md", "threat-model.yaml"],
    )
    assert {tag.provenance.basis for tag in draft.model.tags} == {Basis.INFERRED}
    assert all(question.proposed_answer and not question.answered for question in draft.model.questions)
    for claim in draft.model.claims:
        assert claim.disposition is not Disposition.VALID
        assert not route(draft.model, Reading((Match(claim, "It fits."),))).closes


@pytest.mark.parametrize("language", LANGUAGES)
def test_it_finds_the_entry_point_effect_and_dependency_of_each_language(language):
    files, (name, operand, line, effect, dependency) = LANGUAGES[language]
    survey = survey_tree(tree_of(files), "widget")
    [component] = survey.components
    assert list(survey.languages) == [language]
    assert [(one.name, one.operand, one.place.line) for one in component.entry_points] == [
        (name, operand, line)
    ]
    assert list(component.effects) == [effect]
    assert [one.text for one in survey.dependencies] == [dependency]
    assert_valid_and_harmless(draft_of(files))


@pytest.mark.parametrize("files", [SOURCE, {"README": "Hello."}, {"main.rb": "puts 1"}, {"a b.py": "x = 1"}])
def test_even_a_thin_tree_gets_a_valid_draft_that_promises_and_closes_nothing(files):
    assert_valid_and_harmless(draft_of(files))


def test_what_the_code_does_becomes_a_question_that_cites_it():
    text = draft_of(SOURCE).model.text
    assert "rebuilds objects from bytes (`widget/codec.py:5`)" in text
    assert "`examples/` looks like sample" in text
    assert "network-peer" not in text  # only the sample opens a socket


def test_comments_and_docstrings_are_not_code():
    files = {"a.py": '"""\nimport socket\n"""\n', "b.c": "/*\nsystem(x);\n*/\n"}
    assert survey_tree(tree_of(files), "widget").components[0].effects == {}


def test_components_are_the_folders_where_the_tree_branches():
    files = {f"src/app/{part}/{name}.py": "def load(data): ...\n" for part in ("web", "db") for name in "ab"}
    draft = draft_of(files | {"src/app/x.py": "", "vendor/z/z.c": "int z(int a);\n"})
    assert re.findall(r"^\| `(\w+)` \|.* in \|", draft.model.text, re.MULTILINE) == ["db", "web", "core"]
    assert "the vendored code of `vendor/`" in draft.model.text
    assert_valid_and_harmless(draft)


def test_routes_and_programs_are_entry_points():
    web = '@app.get("/items/<id>")\ndef _item(): ...\n'
    tool = 'if __name__ == "__main__":\n    print(sys.argv)\n'
    survey = survey_tree(
        tree_of({"web.py": web, "tool.py": tool, "idle.py": tool.replace("sys.argv", "1")}), "w"
    )
    assert [point.name for point in survey.components[0].entry_points] == ["/items/{id}", "tool.py"]


def test_a_sample_that_the_build_compiles_stays_in_scope():
    build = "add_library(w a.c contrib/zip.c)\noption(W_UNSAFE off)\n"
    draft = draft_of({"a.c": "", "contrib/zip.c": "", "CMakeLists.txt": build})
    assert "The build compiles code from `contrib/`" in draft.model.text
    assert "`W_UNSAFE` (`CMakeLists.txt:2`)" in draft.model.text
    assert not any("contrib" in claim.text for claim in draft.model.claims if claim.closes)
    assert_valid_and_harmless(draft)


def test_the_security_policy_is_quoted_and_still_closes_nothing():
    policy = (
        "# Security\n\nReport flaws by email.\n\n## Out of scope\n\n"
        "- Denial of service *(documented, SECURITY.md)* <!-- hidden --> | [see](https://example.invalid)\n"
    )
    draft = draft_of(SOURCE | {"SECURITY.md": policy})
    assert "**Reporting**: see `SECURITY.md:3`" in draft.model.text
    assert "`SECURITY.md:7` says: “Out of scope: Denial of service" in draft.model.text
    assert_valid_and_harmless(draft)


_PIECES = [
    "(documented, README x)",
    "`",
    "|",
    "\n## 1.12 X\n",
    "<!--",
    "trusted input",
    " ",
    "(implicit)",
    "é",
    "$x",
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
def test_no_text_of_the_repository_becomes_part_of_the_contract(text):
    said = f"Widget is a library that {text} decodes trusted images."
    files = SOURCE | {"README.md": said, "SECURITY.md": said, f"widget/x{text}.py": "def load(data): ...\n"}
    assert_valid_and_harmless(draft_of(files, name=text))


def test_a_sign_in_what_is_really_a_comment_does_not_spoil_the_draft():
    assert_valid_and_harmless(draft_of({"a.c": "int a; /* never call\nsystem(x);\n*/\n"}))


def test_a_listener_is_named_as_the_source_names_it():
    draft = draft_of({"a.py": "def load(data):\n    server.serve_forever()\n"})
    assert "| `serve_forever` | `core` | `connection` (`a.py:2`)" in draft.model.text


def test_a_module_that_is_one_function_is_an_entry_point():
    files = {
        "verify.js": "module.exports = function (token, key) {\n  return jws.verify(token, key);\n};\n",
        "other.js": "module.exports = function decode(text) {\n};\n",
    }
    [component] = survey_tree(tree_of(files), "widget").components
    assert {(one.name, one.operand) for one in component.entry_points} == {
        ("verify", "token"),
        ("decode", "text"),
    }
    assert "checks signatures (`verify.js:2`)" in draft_of(files).model.text
