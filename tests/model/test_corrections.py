"""`tmbot model claims`, and the file that corrects what it shows."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.llm import fake_llm
from tmbot.base.tree import EditedTree
from tmbot.model.correcting import PassageReading, with_readings
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import ClaimKind

FILE = ".tmbot/claims.yml"
MODEL = """\
# Threat model

## Security properties

- **Sealed.** A stranger never reads a note.

## Remarks

- Notes of more than 10 MB are a matter for
  the host.
- The kettle icon is decorative.

## Odds and ends

- Clocks drift on some boards.
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "THREAT_MODEL.md").write_text(MODEL)
    (tmp_path / ".tmbot").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def claim(tmbot, project):
    def with_words(words):
        return next(
            one for one in tmbot("model", "claims", "--format", "json").json["claims"] if words in one["text"]
        )

    return with_words


def reading(claim):
    return claim["kind"], claim["disposition"], claim["certainty"]


def findings(tmbot):
    found = tmbot("check", "--format", "json").json["validation"]["findings"]
    return [(one["path"], one["line"], one["message"]) for one in found if "correction" in one["rule"]]


def test_each_passage_is_listed_with_its_place_and_the_reason(tmbot, claim):
    sealed = claim("Sealed")
    assert reading(sealed) == ("property", "VALID", "guessed")
    assert (sealed["path"], sealed["line"], sealed["end_line"]) == ("THREAT_MODEL.md", 5, 5)
    assert (
        f"{sealed['id']}  THREAT_MODEL.md:5  property, guessed: {sealed['why']}"
        in tmbot("model", "claims").out
    )


def test_a_person_names_a_passage_or_a_heading_by_its_words(project, claim):
    (project / FILE).write_text(
        "claims:\n- {passage: 'kettle … **decorative**', kind: duty}\n"
        "- {heading: remarks, kind: closing, disposition: known-non-finding}\n"
    )
    assert reading(claim("10 MB")) == ("closing", "KNOWN-NON-FINDING", "confirmed")
    assert reading(claim("kettle")) == ("duty", None, "confirmed")
    assert reading(claim("Clocks")) == ("background", None, "guessed")


def test_an_entry_follows_rewrapping_and_a_move(tmbot, project, claim):
    assert tmbot("model", "claims", "--confirm", f"{claim('10 MB')['id']}=closing").code == 0
    entry = "- Notes of more than 10 MB are a matter for\n  the host.\n"
    (project / "THREAT_MODEL.md").rename(project / "threat-model.md")
    (project / "threat-model.md").write_text(MODEL.replace(entry, "") + entry.replace("\n  ", " "))
    assert reading(claim("10 MB")) == ("closing", "BY-DESIGN: property-disclaimed", "confirmed")
    assert findings(tmbot) == []


@pytest.mark.parametrize("edit", [("10 MB", "1.0 MB"), ("host.", "host, or not.")])
def test_an_entry_whose_words_changed_is_reported_until_it_is_confirmed_again(tmbot, project, claim, edit):
    tmbot("model", "claims", "--confirm", f"{claim('Notes of')['id']}=closing")
    (project / "THREAT_MODEL.md").write_text(MODEL.replace(*edit))
    assert claim("Notes of")["certainty"] == "guessed"
    ((path, line, message),) = findings(tmbot)
    assert (path, line) == (FILE, 5)
    assert "its words have changed" in message


def test_confirming_an_edited_passage_replaces_its_entry(tmbot, project, claim):
    tmbot("model", "claims", "--confirm", f"{claim('10 MB')['id']}=closing")
    (project / "THREAT_MODEL.md").write_text(MODEL.replace("host.", "host. So is their disk."))
    tmbot("model", "claims", "--confirm", f"{claim('10 MB')['id']}=duty")
    assert (findings(tmbot), (project / FILE).read_text().count("passage:")) == ([], 1)


def test_a_closing_passage_that_moves_among_the_properties_closes_nothing(tmbot, project, claim):
    tmbot("model", "claims", "--confirm", f"{claim('kettle')['id']}=closing")
    entry = "- The kettle icon is decorative.\n"
    (project / "THREAT_MODEL.md").write_text(
        MODEL.replace(entry, "").replace("a note.\n", f"a note.\n{entry}")
    )
    assert reading(claim("kettle")) == ("property", "VALID", "guessed")
    assert "opposite" in findings(tmbot)[0][2]


def test_words_that_several_passages_have_correct_none(tmbot, project, claim):
    (project / FILE).write_text("claims: [{passage: the, kind: closing}]")
    assert claim("kettle")["kind"] == "background"
    assert "2 passages have these words" in findings(tmbot)[0][2]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("version: 2", ":1: this is format version 2"),
        ("claims:\n- passage: kettle\n  kind: promise", ":3: `kind` must be"),
        ("claims:\n- kind: duty", ":2: an entry names either"),
        (
            "claims:\n- passage: kettle\n  kind: closing\n  disposition: VALID",
            ":4: `VALID` is no disposition",
        ),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line(tmbot, project, content, error):
    (project / FILE).write_text(content)
    done = tmbot("check")
    assert done.code == 2
    assert FILE + error in done.err


@pytest.mark.parametrize(
    "content",
    [
        "# Ours.\nclaims:\n  # Agreed.\n  - passage: kettle  # see there\n    kind: duty\nversion: 1\n",
        "claims:\n- {passage: kettle, kind: duty}\n# The end.\n",
        "version: 1\nclaims: []  # none yet\n",
        "# Nothing yet.\n",
    ],
)
def test_recording_keeps_what_a_person_wrote(tmbot, project, claim, content):
    (project / FILE).write_text(content)
    tmbot("model", "claims", "--confirm", f"{claim('Clocks')['id']}=OUT-OF-MODEL: trusted-input")
    assert set(content.replace(" []", "").splitlines()) <= set((project / FILE).read_text().splitlines())
    assert reading(claim("Clocks")) == ("closing", "OUT-OF-MODEL: trusted-input", "confirmed")


def test_a_layout_that_cannot_be_added_to_is_left_alone(tmbot, project, claim):
    (project / FILE).write_text(content := "{claims: [{passage: kettle, kind: duty}]}")
    done = tmbot("model", "claims", "--confirm", f"{claim('Clocks')['id']}=duty")
    assert (done.code, (project / FILE).read_text()) == (2, content)


@given(st.text(min_size=1, max_size=150), st.sampled_from(ClaimKind))
def test_whatever_a_passage_says_its_entry_finds_it_again(words, kind):
    files = {
        "m.md": f"## Remarks\n\n- Note {' '.join(words.replace(chr(0), '').split())}\n".encode(
            errors="replace"
        )
    }
    model = read_model(EditedTree(None, files), "m.md")
    files[FILE] = with_readings(
        EditedTree(None, files), model, [PassageReading(model.passages[0], kind)]
    ).encode()
    passage = read_model(EditedTree(None, files), "m.md").passages[0]
    assert (passage.kind, passage.certainty) == (kind, "confirmed")


def all_closing(call):
    passages = re.findall(r"^(c\w+): (.*)", call.quoted("passages"), re.MULTILINE)
    quotes = {name: "not in the text" if "Clocks" in text else text[:30] for name, text in passages}
    entries = [
        {"claim": name, "quote": quote, "kind": "closing", "disposition": ""}
        for name, quote in quotes.items()
    ]
    return {"passages": entries}


def test_an_llm_reads_the_guesses_and_never_overrules_a_person(tmbot, project, claim):
    tmbot("model", "claims", "--confirm", f"{claim('Sealed')['id']}=property")
    with fake_llm(all_closing) as llm:
        done = tmbot("model", "claims", *llm.flags)
        tmbot("model", "claims", *llm.flags)
    assert done.code == 3
    assert f"{claim('Clocks')['id']}: `quote` must be words of that passage" in done.err
    assert [reading(claim(words))[::2] for words in ("Sealed", "kettle", "Clocks")] == [
        ("property", "confirmed"),
        ("closing", "read"),
        ("background", "guessed"),
    ]
    assert "Sealed" not in llm.calls[0].material
    assert "kettle" not in llm.calls[-1].material


def test_every_reader_uses_the_corrections(tmbot, project, claim):
    (project / "THREAT_MODEL.md").write_text(f"{MODEL}- Path traversal through a note's name.\n")
    (project / "report.md").write_text("Path traversal\n\nA note's name with ../ reads any file.\n")
    assert tmbot("triage", "report.md", "--format", "json").json["disposition"] == "MODEL-GAP"
    (project / FILE).write_text("claims: [{passage: Path traversal, kind: property}]")
    assert tmbot("triage", "report.md", "--format", "json").json["disposition"] == "VALID"
