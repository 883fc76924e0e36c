import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drift import MODEL, model
from tmbot.base.paths import Resolver
from tmbot.base.tree import EditedTree
from tmbot.model.reading import read_model
from tmbot.rules.source.citations import citations_in


def read(text):
    return read_model(EditedTree(None, {MODEL: text.encode()}), MODEL)


def cited(claim):
    return [str(citation) for citation in citations_in(read(model(claim))) if citation.first]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("`Foo.java:197`", ["Foo.java:197"]),
        ("see src/foo.go:3–9.", ["src/foo.go:3-9"]),
        ("`foo.py`:12", ["foo.py:12"]),
        ("`foo.rs:12:5`", ["foo.rs:12"]),
        ("`Foo.java` line 161", ["Foo.java:161"]),
        ("`Foo.java`, Lines 4 to 6", ["Foo.java:4-6"]),
        ("`Foo.java`\n  lines 9-10 (`get`),\n  14-15", ["Foo.java:9-10", "Foo.java:14-15"]),
        ("a.cpp (lines 1, 2 and 7)", ["a.cpp:1", "a.cpp:2", "a.cpp:7"]),
        ("a.h:107,150 write", ["a.h:107", "a.h:150"]),
        ("`a.h:1, 5`", ["a.h:1", "a.h:5"]),
        ("`a.h:1`, `:5`", ["a.h:1", "a.h:5"]),
        ("a.h:107, 150 times over", ["a.h:107"]),
        ("line 8 of `a.zig`", ["a.zig:8"]),
        ("[here](src/a.c#L161-L170)", ["src/a.c:161-170"]),
        ("`app/[id]/(shop)/page.tsx:4`", ["app/[id]/(shop)/page.tsx:4"]),
        ("[the check](src/a.c) line 7", ["src/a.c:7"]),
        ("**a.c**:7 and `b.c: 8`", ["a.c:7", "b.c:8"]),
        ("`a.c:parse()` (line 7), or `b.c`'s line 8", ["a.c:7", "b.c:8"]),
        ("`a.c` L5", ["a.c:5"]),
        ("`module/.../Foo.java:74`", ["module/.../Foo.java:74"]),
        ("`Makefile:3` and `bin/run:4`", ["Makefile:3", "bin/run:4"]),
        ("https://example.com/o/r/blob/main/src/a.c#L5", ["src/a.c:5"]),
    ],
)
def test_reads_each_spelling(written, expected):
    assert cited(written) == expected


@pytest.mark.parametrize(
    "written",
    [
        "`example.com:8080`, `127.0.0.1:80`, `localhost:9000` or `:21000`",
        "https://host.test:8443/a.py:3",
        "at 12:30, in §1.7:2, of version 1.2.3:4",
        "[`a.c:5`](https://example.com/o/r/blob/0123abc/a.c#L5)",
        "`<module>/gen.c:3` and `lib/*/a.c:4`",
        "(see a.c) line 5 of the output, and README.md: 3 parts",
        "Safe. <!-- was a.c:5 -->",
    ],
)
def test_addresses_permalinks_and_comments_cite_no_line(written):
    assert cited(written) == []


@given(
    st.lists(
        st.sampled_from(
            ["a.c", "x/", ":", "1", "23", "-", ",", " ", "\n", "`", "lines ", "#L", "](", "(", ")", "."]
        )
    )
)
def test_a_citation_knows_its_own_characters(pieces):
    found = read("# T\n\n" + "".join(pieces))
    for citation in citations_in(found):
        assert found.text.startswith(citation.path, citation.path_at)
        assert found.text.startswith(citation.lines_text, citation.lines_at)
        assert (citation.lines_text or citation.path) in found.lines[citation.place.line - 1]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("util.c", "util.c"),
        ("./util.c", "docs/util.c"),
        ("../core/src/x/Foo.java", "core/src/x/Foo.java"),
        ("x/Foo.java", "core/src/x/Foo.java"),
        ("web/.../Foo.java", "web/src/y/Foo.java"),
        ("app/util.c", "util.c"),
        ("Foo.java", None),
        ("other/util.c", None),
        ("../../util.c", None),
    ],
)
def test_resolves_a_path_to_one_file(written, expected):
    paths = ["util.c", "docs/util.c", "core/src/x/Foo.java", "web/src/y/Foo.java"]
    assert Resolver(paths, "docs/model.md", prefix="app/").resolve(written) == expected


def test_a_path_spelled_out_elsewhere_picks_among_namesakes():
    assert Resolver(["a/x.go", "b/x.go"], written=["x.go", "b/x.go"]).resolve("x.go") == "b/x.go"
