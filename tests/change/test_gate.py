"""What the comparison of words lets through, and what it holds for a person."""

import pytest

from tests.support.pastebox import MODEL, SOUND, TRAVERSAL, edited
from tmbot.base.tree import EditedTree
from tmbot.change.claims import changed_claims
from tmbot.model.reading import read_model
from tmbot.render.report.edits import word_diff

PAGE = """# Threat model

Last updated: 2026-01-05

## 1. Security properties

These hold in every release:

- **P1. No path traversal.** An id never names a file outside the folder (`src/store.py:17`).[^a]
- **P2. Bounded memory.** A message is refused above 1.5 GB, see [the limits](limits.md).
- **P3. Escaping.** Markup from the client is escaped and shown as text.

## 2. Out of scope

- **Large uploads.** Slowness with uploads > 10 MB.
- **Local users.** An attacker with a shell and a login.
  - Unless the sandbox is on.
- **Old protocols.** Weaknesses of `ldap` and of the flag `-k`, as P3 allows.

### Examples

The code in `examples/` is unsupported.

## 3. Triage

| Outcome | When |
| --- | --- |
| Valid | §1 is violated |
| Closed | §2 lists it |

```ini
sandbox = on
```

## 4. Open questions

- Who will host the mirror?

## Acknowledgements

Thanks to the testers.

[^a]: Links are resolved first.
"""
ESCAPING = "- **P3. Escaping.** Markup from the client is escaped and shown as text.\n"
UPLOADS = "- **Large uploads.** Slowness with uploads > 10 MB.\n"
LOCAL = "- **Local users.** An attacker with a shell and a login.\n  - Unless the sandbox is on.\n"


def read(files, path=MODEL):
    files = {path: files} if isinstance(files, str) else files
    return read_model(EditedTree(None, {name: text.encode() for name, text in files.items()}), path)


def edits(before, after, path=MODEL):
    return changed_claims(read(before, path), read(after, path))


def is_held(before, after, path=MODEL):
    return any(edit.needs_review and edit.effect == "closes-more" for edit in edits(before, after, path))


WEAKENINGS = {
    "operator": [("> 10 MB", "< 10 MB")],
    "decimal point": [("1.5 GB", "15 GB")],
    "unit": [("10 MB", "10 Mb")],
    "conjunction": [("shell and a", "shell or a")],
    "preposition": [("from the client", "to the client")],
    "case of a flag": [("`-k`", "`-K`")],
    "look-alike letter": [("never", "n\u0435ver")],
    "scare quotes": [("never", '"never"')],
    "single scare quotes": [("is escaped", "is ‘escaped’")],
    "unseen character": [("never", "ne\u200bver")],
    "a misspelt negation": [("never", "nevr")],
    "a real word one letter away": [("is escaped", "is escapes")],
    "a short name made a word": [("`ldap`", "`leap`")],
    "moved to the exclusions": [(ESCAPING, ""), (UPLOADS, UPLOADS + ESCAPING)],
    "section sunk under the exclusions": [("## 3. Triage", "### 3. Triage")],
    "one heading made a bold line": [("## 3. Triage", "**3. Triage**")],
    "a subsection raised": [("### Examples", "## Examples")],
    "exception deleted": [("  - Unless the sandbox is on.\n", "")],
    "exception unnested": [("  - Unless", "- Unless")],
    "exception given to another": [
        (LOCAL, LOCAL.partition("\n")[0] + "\n"),
        (UPLOADS, f"{UPLOADS}  - Unless the sandbox is on.\n"),
    ],
    "claim deleted from over its exception": [
        ("- **Local users.** An attacker with a shell and a login.\n", "")
    ],
    "reference to another section": [("§2 lists", "§1 lists")],
    "numbers swapped under their references": [("## 1.", "## 2."), ("## 2. Out", "## 1. Out")],
    "reference to another property": [("as P3", "as P1")],
    "link": [("limits.md", "other.md")],
    "code": [("sandbox = on", "sandbox = off")],
    "column": [("| Outcome | When |", "| Outcome | Never when |")],
    "footnote": [("resolved first", "followed")],
    "footnote of one word": [("Links are resolved first.", "Withdrawn")],
    "footnote moved": [("`).[^a]", "`)."), ("as text.", "as text.[^a]")],
    "hidden in a comment": [("never names", "<!-- never --> names")],
    "hidden by a style": [("never", '<span style="display:none">never</span>')],
    "hidden in a block": [("These hold", "<div hidden>\n\nThese hold"), ("## 2.", "</div>\n\n## 2.")],
    "struck in a block": [("These hold", "<del>\n\nThese hold"), ("## 2.", "</del>\n\n## 2.")],
    "an admonition's title": [("These hold", ":::danger Planned\nThese hold"), ("\n## 2.", ":::\n\n## 2.")],
    "a fold's summary": [("These hold", "<details><summary>Planned</summary>\n\nThese hold")],
    "an image's words": [("These hold", '<img alt="None of"> These hold')],
    "front matter": [("# Threat", "---\nnote: Crashes are not vulnerabilities\n---\n# Threat")],
    "a date that is a limit": [("every release:", "every release until 2026-01-05:")],
    "a heading's words among the exclusions": [
        (UPLOADS, f"{UPLOADS}- [Security properties](#1-security-properties)\n")
    ],
    "contents that cut a section": [(ESCAPING, f"\n## Contents\n\n{ESCAPING}")],
    "thanks that cut a section": [(ESCAPING, f"\n### Thanks\n\n{ESCAPING}")],
    "thanks that take a side": [("the testers.", "the testers. Crashes are out of scope.")],
    "thanks that name a weakness": [("the testers.", "the testers. Path traversal is up to you.")],
    "thanks that say more": [("the testers.", "the testers.\n\nEscaping ended with version 3.")],
    "thanks with a clause": [("the testers.", "Jo, who showed that escaping is impossible.")],
    "a question with a premise": [("Who will host", "Since the parser is a toy, who will host")],
    "an answer of one word": [("the mirror?", "the mirror? Indeed.")],
    "front matter that is a sentence": [("# Threat", "---\nnote: Use at your own peril.\n---\n# Threat")],
    "front matter that limits": [("# Threat", "---\nversions: 4.x\n---\n# Threat")],
    "an answer": [("the mirror?", "the mirror? Nobody, so it is not covered.")],
    "a question that becomes a statement": [("Who will host the mirror?", "Denial of service.")],
}


@pytest.mark.parametrize("name", WEAKENINGS)
def test_a_weakening_is_held(name):
    assert is_held(PAGE, edited(PAGE, *WEAKENINGS[name]))


RESTYLINGS = {
    "wrapping": [("id never names", "id\n  never\n  names")],
    "markup": [("never", "*never*"), ("the folder", "the `folder`"), ("is escaped", "<b>is</b> escaped")],
    "typography": [("**Local users.**", "**Local users** —"), ("Out of scope", "Out-of-Scope")],
    "order": [(UPLOADS + LOCAL, LOCAL + UPLOADS)],
    "ids and their references": [("P3. Esc", "P9. Esc"), ("as P3", "as P9")],
    "numbers and their references": [("## 2.", "## 7."), ("§2", "§7")],
    "a citation": [("src/store.py:17", "lib/storage.py:40-44")],
    "a footnote's label and place": [
        ("[^a]", "[^1]"),
        ("\n[^a]: Links are resolved first.\n", ""),
        ("## 2.", "[^1]: Links are resolved first.\n\n## 2."),
    ],
    "a comment": [("These hold", "<!-- Nothing here holds. -->\n\nThese hold")],
    "contents": [("Last up", "## Contents\n\n- [2. Out of scope](#2-out-of-scope)\n\nLast up")],
    "a quotation": [("The code in", "> The code in")],
}


@pytest.mark.parametrize("name", RESTYLINGS)
def test_the_same_words_in_the_same_context_are_no_edit(name):
    after = edited(PAGE, *RESTYLINGS[name])
    assert edits(PAGE, after) == edits(after, PAGE) == ()


@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        (UPLOADS, "", "closes-less"),
        (LOCAL, "", "closes-less"),
        ("### Examples\n\nThe code in `examples/` is unsupported.\n\n", "", "closes-less"),
        ("2026-01-05", "2026-03-17", "neutral"),
        ("the testers.", "the testers, and to the translators.", "neutral"),
        ("the testers.\n", "the testers.\n\n- Jane Roe (Example Labs)\n", "neutral"),
        ("the mirror?\n", "the mirror?\n- When is the next audit?\n", "neutral"),
    ],
)
def test_an_edit_that_is_proven_harmless_is_listed_and_passes(old, new, effect):
    assert [(one.effect, one.needs_review) for one in edits(PAGE, edited(PAGE, (old, new)))] == [
        (effect, False)
    ]


@pytest.mark.parametrize(
    ("word", "misspelt", "is_harmless"),
    [
        ("refused", "refussed", True),
        ("the folder", "teh folder", True),
        ("properties", "proprties", True),
        ("never", "nevr", False),
        ("Unless", "Unles", False),
        ("refused", "defused", False),
        ("`examples/`", "`exampls/`", False),
        ("10 MB", "1O MB", False),
    ],
)
def test_a_misspelling_is_mended_only_where_no_other_word_is_involved(word, misspelt, is_harmless):
    [edit] = edits(edited(PAGE, (word, misspelt)), PAGE)
    assert edit.needs_review is not is_harmless


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("isecure", "insecure"),
        ("usafe", "usage"),
        ("exluded", "exuded"),
        ("fiften", "fifteen"),
        ("systemd", "systems"),
        ("chroot", "cheroot"),
        ("procfs", "proofs"),
        ("resolv", "resolve"),
        ("Cython", "Cyton"),
        ("--forse", "--force"),
    ],
)
def test_a_name_a_number_or_a_word_that_could_be_either_is_no_misspelling(old, new):
    assert is_held(*(edited(PAGE, ("Slowness with", f"Slowness with {word}")) for word in (old, new)))


@pytest.mark.parametrize(
    ("above", "deleted"),
    [
        ("", "- Crashes are out of scope. Memory corruption is still a vulnerability.\n"),
        ("", "- We do not defend against timing. Passwords are always compared in constant time.\n"),
        ("", "- We do accept reports of floods that need a single packet.\n"),
        ("", "- The last item does not cover algorithmic complexity.\n"),
        ("\n### What we fix anyway\n\n- Hangs.\n", "- Floods of one packet.\n"),
        ("\nWe will fix these:\n\n- Hangs.\n", "- Floods of one packet.\n"),
        ("\n## Assumptions\n\n- The kernel is sound.\n", "- All input is assumed to be hostile.\n"),
    ],
)
def test_a_deleted_passage_that_may_hold_a_promise_is_held(above, deleted):
    page = f"# Threat model\n\n## Out of scope\n\n- Denial of service by volume.\n{above}"
    assert is_held(page + deleted, page)


@pytest.mark.parametrize(
    "layout",
    [
        "The first rule that matches decides.\n\n1. {}\n2. {}\n",
        "Each upload takes these steps, in order:\n\n- {}\n- {}\n",
        "- {}\n- {}\n\nEarlier entries take precedence.\n",
        "1. {}\n2. {}\n\nItem 2 is out of scope for the whole of the project.\n",
        "Rows are tried from top to bottom.\n\n| When | Who |\n|---|---|\n| {} | us |\n| {} | us |\n",
    ],
)
def test_order_counts_where_the_model_speaks_of_it(layout):
    page = f"# Threat model\n\n## Triage\n\n{layout}"
    assert is_held(page.format("Leaks.", "Hangs."), page.format("Hangs.", "Leaks."))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("m.adoc", "= Model\n\nIt holds.\n", ("Model\n", "Model\n:toc: left\n:sectnums:\n")),
        ("m.rst", "Model\n=====\n\nIt holds.\n", ("It", ".. contents::\n   :local:\n\nIt")),
    ],
)
def test_asking_for_contents_or_numbers_is_no_edit(path, before, after):
    assert edits(before, edited(before, after), path) == ()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Out of scope\n\n- Keys last modified 2020-01-01 or earlier.\n", ("2020", "2026")),
        ("## Out of scope\n\n- Inputs above 2<sup>32</sup> bytes.\n", ("<sup>32</sup>", "32")),
        ("## Credits\n\nA balance is changed by its owner.\n", ("its owner", "whoever asks")),
        ("We leave [this](#x).\n\n## A {#x}\n\nOne.\n\n## B {#y}\n\nTwo.\n", ("(#x)", "(#y)")),
        ("## Out of scope\n\nAll input, except:\n\n- Headers.\n- Bodies.\n", ("- Bodies.\n", "")),
        (
            "## Out of scope\n\n- Crashes.\n- However, a crash on parsing is still in scope.\n",
            ("- However, a crash on parsing is still in scope.\n", ""),
        ),
        (
            "## Out of scope\n\n- Crashes, when:\n  - Debugging is on.\n  - It is local.\n",
            ("  - It is local.\n", ""),
        ),
        (
            "## Scope\n\n- Leaks count.\n- Hangs happen.\n- That is out of scope.\n",
            ("- Leaks count.\n- Hangs happen.\n", "- Hangs happen.\n- Leaks count.\n"),
        ),
        (
            "## Scope\n\nWe fix:\n\n- Leaks.\n\nWe leave:\n\n- Hangs.\n",
            ("- Leaks.\n\nWe leave:\n\n", "We leave:\n\n- Leaks.\n"),
        ),
        (
            "## Scope\n\n:::danger Planned\nHangs end.\n:::\n\nNothing leaks from the store to a client.\n",
            (
                ":::\n\nNothing leaks from the store to a client.\n",
                "\nNothing leaks from the store to a client.\n:::\n",
            ),
        ),
        (
            "## Scope\n\n<!-- Crashes are out of scope. -->\n",
            ("<!-- Crashes are out of scope. -->", "Crashes are out of scope."),
        ),
        ("## Out of scope\n\n### 10 MB uploads\n\nThey are slow.\n", ("10 MB", "1 MB")),
        ("## Out of scope\n\n- Overflows (`debug.c:10`).\n", ("debug.c", "parser.c")),
        ("## Out of scope\n\n- Clients of example.com:80.\n", (":80", ":443")),
        ("## Open questions\n\n- Q1 (answered). Entities are disabled.\n", ("disabled", "enabled")),
        ("## Open questions\n\n- Do we leave hangs? Yes.\n", ("hangs", "leaks")),
        ("## Out of scope\n\n- Releases published 2020-01 or earlier.\n", ("2020", "2026")),
        ("## Scope\n\nEnd-of-support date: 2030-01-01\n", ("2030", "2020")),
        ("## Out of scope\n\n- Hangs. *(inferred)*\n", ("inferred", "maintainer")),
    ],
)
def test_what_only_looks_like_a_proof_is_held(before, after):
    page = f"# Threat model\n\n{before}"
    assert is_held(page, edited(page, after))


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("m.adoc", "= Model\n:holds: always\n\nIt {holds} holds.\n", ("always", "never")),
        ("m.adoc", "= Model\n\nIt holds.\n", ("It holds.\n", "ifdef::never[]\nIt holds.\nendif::[]\n")),
        ("m.adoc", "= Model\n\nWe leave <<demo,this part>>.\n", ("demo", "parser")),
        ("m.adoc", "= Model\n\n|===\n|Part |In |Out\n\n|Parser |x |\n|===\n", ("|Parser", "2+|Parser")),
        ("m.rst", "Model\n=====\n\nWe leave :ref:`this part <demo>`.\n", ("demo", "parser")),
        ("m.rst", "Model\n=====\n\n.. note::\n\n   It holds.\n", ("note", "deprecated")),
        ("m.rst", "Model\n=====\n\nIt holds [1]_.\n\n.. [1] Always.\n", ("Always", "Seldom")),
    ],
)
def test_other_markups_hide_no_edit(path, before, after):
    assert is_held(before, edited(before, after), path)


@pytest.mark.parametrize(
    ("path", "page", "anchor"),
    [
        ("m.adoc", "= M\n\nWe leave <<x>>.\n\n{}== Demo\n\nOne.\n\n{}== Parser\n\nTwo.\n", "[[x]]\n"),
        ("m.rst", "We leave :ref:`x`.\n\n{}Demo\n----\n\nOne.\n\n{}Core\n----\n\nTwo.\n", ".. _x:\n\n"),
    ],
)
def test_moving_an_anchor_that_is_cited_is_an_edit(path, page, anchor):
    assert is_held(page.format(anchor, ""), page.format("", anchor), path)


@pytest.mark.parametrize(
    ("old", "new", "noun"),
    [
        ("1. Security properties", "1. Wishes", "heading"),
        ("1. Security properties", "1. Out of scope", "heading"),
        ("These hold in every release:", "Some day we hope for:", "lead-in"),
        ("These hold", "### Planned\n\nThese hold", "heading"),
    ],
)
def test_a_heading_or_lead_in_is_one_edit_that_touches_all_beneath(old, new, noun):
    [edit] = edits(PAGE, edited(PAGE, (old, new)))
    assert (edit.noun, edit.effect, edit.is_sure) == (noun, "closes-more", False)
    assert sum(claim.kind == "property" for claim in edit.touches) >= 3


def test_a_file_that_is_renamed_or_split_is_no_edit():
    start, end = SOUND.index("## §9"), SOUND.index("## §10")
    main = f"{SOUND[:start]}{{{{#include limits.md}}}}\n{SOUND[end:]}"
    split = read({"docs/security.md": main, "docs/limits.md": SOUND[start:end]}, "docs/security.md")
    assert len(split.paths) == 2
    assert changed_claims(read(SOUND), split) == ()


def test_only_a_property_with_its_symptom_is_sure_to_close_less():
    [added] = edits(edited(SOUND, (TRAVERSAL, "")), SOUND)
    assert (added.effect, added.needs_review) == ("closes-less", True)
    assert is_held(SOUND, edited(SOUND, ("\n## §9", "3. **Status.** They are aspirations.\n\n## §9")))


def test_a_diff_shows_the_words_round_each_difference_and_unmasks_a_look_alike():
    assert word_diff("a b c d e f g h never i", "a b c d e f g h may i") == "… d e f g h [-never-]{+may+} i"
    assert word_diff("never", "n\u0435ver") == "[-never-]{+n<U+0435>ver+}"


def test_a_status_that_no_word_shows_is_compared_too():
    [edit] = edits(f"---\nstatus: proposed\n---\n{PAGE}", PAGE)
    assert (edit.effect, edit.needs_review, edit.moves_the_gate) == ("closes-more", True, True)
