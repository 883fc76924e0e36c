import re

import pytest

from tests.support.reading import rubric_text

POLICY = """# Threat model

## Not security issues

- A crash of the command line tool is not a vulnerability.

## Design

Kettle trusts the operating system.
"""


@pytest.fixture
def report(tmbot, tmp_path):
    def check(text):
        (tmp_path / "THREAT_MODEL.md").write_text(text, "utf-8")
        return tmbot("check", str(tmp_path)).out

    return check


def test_related_places_share_one_line(report):
    guesses = "".join(f"- Demo {number} *(inferred)*.\n" for number in range(3))
    text = report(rubric_text(s1="**Status:** approved", s3=guesses))
    assert "THREAT_MODEL.md:13: See this line too, and lines 14 and 15." in text


def test_where_tags_name_no_question_the_sections_that_questions_name_rank_them(report):
    text = report(rubric_text(s9="- No secrecy *(inferred)*.", s14="1. Speed? (§8)\n2. Secrecy? (§9)"))
    assert "Answer Q2 (it names §9, with 1 unconfirmed claim): “Secrecy?" in text


def test_a_question_is_ranked_by_the_claims_that_name_it_or_its_group(report):
    text = report(
        rubric_text(
            s8="- No crash *(inferred — wave 2)*.",
            s9="- No secrecy *(inferred)* (§14 wave 2).\n"
            "- No speed *(inferred, Q1)*.\n- No undo *(inferred, Q3)*.",
            s14="**Wave 1 — first.**\n\n1. Speed?\n\n**Wave 2 — later.**\n\n2. Secrecy?\n3. Undo?",
        )
    )
    assert re.findall(r"(Q\d) \((.*?)\):", text)[:3] == [
        ("Q3", "3 claims wait for it, 2 tagged with its group, Wave 2"),
        ("Q2", "2 claims wait for it, tagged with its group, Wave 2"),
        ("Q1", "1 claim waits for it"),
    ]


def test_a_policy_is_asked_only_for_what_it_does_not_say_in_its_own_way(report):
    steps = report(POLICY).partition("What to do next")[2]
    assert "Say what the project guarantees." in steps
    assert "Add sections" not in steps
