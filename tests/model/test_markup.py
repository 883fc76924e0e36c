import pytest

from tests.support.reading import read
from tmbot.base.errors import InputError
from tmbot.model.markup import parse


def outline(text, path="model.md"):
    return [(b.kind.name.lower(), b.level, b.line, b.text) for b in read(text, path).document.blocks]


def test_markdown_lines_hold_after_wide_characters_and_wrapped_code():
    document = parse("# §§§ — —\n\n3. **Lead.** `a\n   b` and\n   [more](x.md)\n   - inner\n", "model.md")
    _, item, inner = document.blocks
    assert (item.line, item.end_line, item.marker, item.lead) == (3, 5, "3", "Lead.")
    assert item.line_at(item.text.index("more")) == 5
    assert (inner.level, inner.line) == (2, 6)
    assert [(span.text, span.line) for span in document.code_spans] == [("a b", 3)]
    assert [(link.target, link.line) for link in document.links] == [("x.md", 5)]


def test_front_matter_comments_and_fences_hold_no_heading():
    text = "---\ntitle: x\n---\n<!--\n# Hidden\n-->\n\n```sh\n# comment\n```\n\nSeen <!-- unseen --> text.\n"
    assert outline(text) == [("code", 0, 9, "# comment"), ("paragraph", 0, 12, "Seen  text.")]
    assert [comment.line for comment in parse(text, "model.md").comments] == [1, 4, 12]


def test_html_shows_what_a_browser_would():
    text = "<h2>Non-goals</h2>\n<ul>\n<li>A &amp; B</li>\n</ul>\n<script>hidden()</script>\n"
    assert outline(text) == [("heading", 2, 1, "Non-goals"), ("item", 1, 3, "A & B")]


def test_a_table_needs_no_outer_pipes_and_keeps_an_escaped_one():
    (table,) = parse("a | b\n--- | ---\nx \\| y | z\n", "model.md").tables
    assert (table.columns, table.rows[0].cells, table.rows[0].line) == (("a", "b"), ("x | y", "z"), 3)


def test_asciidoc_headings_lists_and_blocks():
    text = """
        = Title
        :toc:

        // a comment
        [#goals]
        == What is _not_ provided

        . *Secrecy:* none, see <<goals,above>>
        and `a*b`.
        ** inner
        +
        More.
        . Second

        ----
        == not a heading
        ----
        """
    assert outline(text, "model.adoc") == [
        ("heading", 1, 1, "Title"),
        ("heading", 2, 6, "What is not provided"),
        ("item", 1, 8, "Secrecy: none, see above\nand `a*b`."),
        ("item", 2, 10, "inner"),
        ("paragraph", 2, 12, "More."),
        ("item", 1, 13, "Second"),
        ("code", 1, 16, "== not a heading"),
    ]


def test_rst_headings_lists_and_directives():
    text = """
        =====
        Title
        =====

        Non-goals
        ---------

        .. a comment

        #. **Secrecy.** See ``a*b``
           and `the site <https://example.com>`_.

           - inner

        .. code-block:: sh

           Not
           ---

        .. note:: Shown.
        """
    assert outline(text, "model.rst") == [
        ("heading", 1, 2, "Title"),
        ("heading", 2, 5, "Non-goals"),
        ("item", 1, 10, "Secrecy. See `a*b`\nand the site."),
        ("item", 2, 13, "inner"),
        ("code", 0, 16, "\n   Not\n   ---"),
        ("paragraph", 0, 20, "Shown."),
    ]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("m.adoc", "|===\n| Input | Trusted?\n\n| the\npath\n| *yes*\n|===", 4),
        ("m.adoc", '[cols="2*"]\n|===\n| Input\n| Trusted?\n| the path a| yes\n|===', 5),
        ("m.rst", "+-------+----------+\n| Input | Trusted? |\n+=======+==========+\n"
         "| the   | yes      |\n| path  |          |\n+-------+----------+", 4),
        ("m.rst", "======== ========\nInput    Trusted?\n======== ========\n"
         "the path yes\n======== ========", 4),
        ("m.rst", ".. list-table::\n   :header-rows: 1\n\n   * - Input\n     - Trusted?\n"
         "   * - the\n       path\n     - yes", 6),
    ],
)  # fmt: skip
def test_every_form_of_table_gives_the_same_rows(path, text, line):
    (table,) = parse(text, path).tables
    assert table.columns == ("Input", "Trusted?")
    assert [(row.cells, row.line) for row in table.rows] == [(("the path", "yes"), line)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m.md", "> " * 100 + "deep"),
        ("m.md", "- " * 100 + "deep"),
        ("m.adoc", "".join(f"{'*' * depth} deep\n" for depth in range(1, 100))),
        ("m.rst", "".join(f"{'  ' * depth}- deep\n\n" for depth in range(100))),
    ],
)
def test_deep_nesting_is_refused_with_its_line(path, text):
    with pytest.raises(InputError, match=rf"{path}:\d+: .*more than 64 levels"):
        parse(text, path)


@pytest.mark.parametrize(
    ("path", "text", "seen"),
    [
        ("m.md", "Safe.[^1]\n\n[^1]: Withdrawn\n", "[^1]: Withdrawn"),
        ("m.md", ":::danger Withdrawn\nSafe.\n:::\n", "danger Withdrawn"),
        ("m.md", "It is <del>safe</del>.\n", "It is ~~safe~~."),
        ("m.md", 'It is <span style="display: none">not</span> safe.\n', "It is ~~not~~ safe."),
        ("m.md", '<Callout title="Withdrawn">\n\nSafe.\n\n</Callout>\n', "Withdrawn"),
        ("m.md", "<table><caption>Withdrawn</caption><tr><th>A</th></tr></table>\n", "Withdrawn"),
        ("m.md", "```{warning} Withdrawn\nSafe.\n```\n", "{warning} Withdrawn"),
        ("m.rst", "Safe [1]_.\n\n.. [1] Withdrawn.\n", "[1] Withdrawn."),
        ("m.rst", ".. |is| replace:: is not\n", "|is| replace:: is not"),
        ("m.rst", ".. sidebar:: Withdrawn\n\n   Safe.\n", "sidebar Withdrawn"),
        ("m.adoc", ":verdict: withdrawn\n\nIt is {verdict}.\n", ":verdict: withdrawn"),
        ("m.adoc", "ifdef::never[]\nSafe.\nendif::[]\n", "ifdef::never[]"),
    ],
)
def test_whatever_a_page_can_show_reaches_the_document(path, text, seen):
    document = parse(text, path)
    assert seen in [block.text for block in (*document.blocks, *document.marginalia)]


def test_a_frame_knows_where_it_ends():
    text = "> One\n\n<details>\n\nTwo\n\n</details>\n\n:::note\nThree\n:::\n"
    assert sorted(parse(text, "m.md").frames) == [(1, 1), (3, 7), (9, 11)]


@pytest.mark.parametrize(("style", "is_struck"), [("display: none", True), ("border: none", False)])
def test_only_a_style_that_hides_words_strikes_them(style, is_struck):
    (block,) = parse(f'A <span style="{style}">word</span>.', "m.md").blocks
    assert ("~~" in block.text) is is_struck
