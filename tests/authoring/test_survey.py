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
            "CMakeLists.txt": "find_package(ZLIB)\n# find_package(Old)\n",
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


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", '"""\nimport socket\ndef parse(data):\n"""\nx = "pickle.loads(x)"  # os.system(x)\n'),
        ("a.c", 'int a; /* the system (see below)\nint parse(char *s);\n*/ char *b = "memcpy(a)";\n'),
        ("a.js", "x = `\nexports.parse = function (s) {\nrequire('fs')`; // eval(x)\n"),
        ("a.go", "package a\nvar x = `\nfunc Parse(s string) {\nnet.Dial(x)`\n"),
        ("lib.rs", 'const X: &str = "\npub fn parse(s: &str) {\nunsafe {"; // File::open(x)\n'),
        (
            "A.java",
            'public class A { /*\n  public A parse(String s) {\n*/ String s = "System.getenv(x)"; }\n',
        ),
    ],
)
def test_comments_and_strings_are_not_code(path, text):
    [component] = survey_tree(tree_of({path: text}), "widget").components
    assert (component.effects, component.topics, component.entry_points) == ({}, {}, ())


INTERFACES = {
    "the headers that the build installs": (
        {
            "CMakeLists.txt": "set(HDRS z.h)\nadd_library(z a.c)\ninstall(FILES ${HDRS} DESTINATION x)\n",
            "z.h": 'extern "C" {\ntypedef int (*read_fn)(void *buf);\n'
            "API int EXPORT inflate OF((stream s));\n"
            "API(int)\nz_parse(parser p, const char *s);\nstatic int read_one(char *buf) { load(buf); }\n}\n",
            "inner.h": "int decode_block(const char *buf);\n",
            "a.c": "local int parse(char *buf) {}\n"
            "#ifdef MAKE\nint main(int n, char **argv) { argv[1]; }\n#endif\n",
        },
        {"inflate", "z_parse"},
    ),
    "the headers of several variables": (
        {
            "CMakeLists.txt": "set(A a.h)\nset(B b.h)\ninstall(FILES ${A} ${B} DESTINATION x)\n",
            "a.h": "int parse_a(const char *buf);\n",
            "b.h": "int parse_b(const char *buf);\n",
        },
        {"parse_a", "parse_b"},
    ),
    "the public part of a class": (
        {
            "include/a.hpp": "namespace a {\nclass Doc {\n  int load(char *s);\npublic:\n"
            "  int parse(char *s) { return decode(s); }\n};\nnamespace detail { int unpack(char *s); }\n}\n"
        },
        {"Doc.parse"},
    ),
    "a program, and none of its functions": (
        {
            "Makefile.am": "bin_PROGRAMS = served\nnoinst_PROGRAMS = probe\n",
            "served.c": "int main(int n, char **argv) {}\n",
            "probe.c": "int main(int n, char **argv) { argv[1]; }\n",
            "served.h": "int parse(char *buf);\n",
        },
        {"served.c"},
    ),
    "what a package re-exports": (
        {
            "w/__init__.py": "from json import load\nfrom .a import (\n    Doc,\n    parse,\n)\n",
            "w/a.py": "class Doc:\n    def decode(self, data): ...\n    def _load(self, data): ...\n"
            "def parse(text):\n    def unpack(data): ...\ndef load(data): ...\n",
        },
        {"parse", "Doc.decode"},
    ),
    "what package.json leads to": (
        {
            "package.json": '{"exports": {".": "./dist/index.js"}}',
            "src/index.ts": "export * from './a';\n",
            "src/a.ts": "import './b';\nexport function parse(text) {\n}\nfunction decode(text) {\n}\n"
            "export class Doc {\n  load(text) {\n  }\n\n  /** @private */\n  unpack(text) {\n  }\n}\n",
            "src/b.ts": "export function inflate(text) {\n}\n",
        },
        {"parse", "Doc.load"},
    ),
    "Go's exported names": (
        {
            "a.go": "package a\nfunc (d *Doc) Parse(s string) {}\nfunc (d *doc) Load(s string) {}\n",
            "internal/b.go": "package b\nfunc Decode(s string) {}\n",
        },
        {"Doc.Parse"},
    ),
    "pub mod and pub use": (
        {
            "src/lib.rs": "pub mod a;\nmod b;\npub use b::Doc;\n",
            "src/a.rs": "pub fn parse(s: &str) {}\npub(crate) fn load(s: &str) {}\n",
            "src/b.rs": "impl Doc {\n    pub fn decode(s: &str) {}\n}\npub fn unpack(s: &str) {}\n",
        },
        {"parse", "Doc.decode"},
    ),
    "what a Java module exports": (
        {
            "module-info.java": "module w { exports w.api; }\n",
            "w/api/A.java": "public class A {\n    public A parse(String s) {}\n}\n",
            "w/api/B.java": "class B {\n    public B load(String s) {}\n}\n",
            "w/C.java": "public class C {\n    public C decode(String s) {}\n}\n",
        },
        {"A.parse"},
    ),
}


@pytest.mark.parametrize("case", INTERFACES)
def test_entry_points_come_from_the_public_interface(case):
    files, names = INTERFACES[case]
    assert {point.name for point in survey_tree(tree_of(files), "widget").entry_points} == names


def test_code_that_every_build_has_is_cited_before_code_behind_a_macro():
    files = {"a.c": "#ifdef TOOL\nvoid f() { fopen(x); }\n#else\nvoid g() { fopen(y); }\n#endif\n"}
    [place] = survey_tree(tree_of(files), "widget").components[0].effects[Effect.FILES]
    assert place.line == 4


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
