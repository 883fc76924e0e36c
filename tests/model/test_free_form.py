"""A model in its authors' own form is read by its structure first, and by its words last."""

import random
import textwrap

import pytest

from tests.support.reading import read, rubric
from tmbot.base.certainty import Certainty
from tmbot.model.vocabulary import ClaimKind, Disposition, ModelStatus


def kinds(text, title="Kettle threat model"):
    """A letter for each claim: Property, Closing, Duty, Misuse, Background, or ? for an unsure one."""
    model = read(f"# {title}\n\n{textwrap.dedent(text)}", "page.md")
    return "".join("?" if claim.unsure else claim.kind.name[0] for claim in model.claims)


def table(columns, *rows):
    return "\n".join(f"| {line} |" for line in (columns, "|".join("-" * (columns.count("|") + 1)), *rows))


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("mitigated", "P"),
        ("partially_mitigated", "P"),
        ("✅", "P"),
        ("Mitigated; the rest is out of scope", "P"),
        ("risk_accepted", "C"),
        ("Won't fix", "C"),
        ("Not mitigated (accepted)", "C"),
        ("Out of scope", "C"),
        ("unmitigated", "?"),
        ("Not fixed yet", "?"),
        ("Planned", "?"),
        ("In progress", "?"),
        ("Accepted, but we must fix it", "?"),
        ("To be implemented", "?"),
    ],
)
def test_a_threat_is_what_its_status_says(status, kind):
    assert (
        kinds("## Register\n\n" + table("Threat | Status | Controls", f"Forged cookie | {status} | A MAC"))
        == kind
    )
    section = f"## Cookies\n\n### Forged cookie\n\n**Mitigation.** A MAC.\n\n**Status:** {status}\n"
    assert kinds(section) == kind


@pytest.mark.parametrize(
    ("mitigation", "kind"),
    [
        ("Each cookie carries a MAC. No key is logged.", "P"),
        ("Accepted: the window is short.", "C"),
        ("Out of scope.", "C"),
        ("None.", "?"),
        ("—", "?"),
        ("Use a proxy.", "?"),
        ("Will be added in v2.", "?"),
        ("There is no rate limit.", "?"),
        ("Operators must put a proxy in front.", "?"),
    ],
)
def test_a_threat_with_no_status_is_what_its_mitigation_says(mitigation, kind):
    assert kinds("## Cookies\n\n" + table("Attack | Defence", f"Replay | {mitigation}")) == kind


def test_a_threats_section_is_one_claim_and_its_residual_risk_another():
    model = read(
        """
        # Kettle

        ## T1: Child process escape

        A recipe starts a shell.

        Mitigations:

        - No shell is used.
        - Arguments are passed as a list.

        **Residual risk:** a full disk is out of scope.

        ## T2: Stolen token

        - **Mitigation:** Tokens expire.
        - **Residual risk:** Low

        ## Summary

        | Threat | Severity |
        |-|-|
        | T1 | High |
        """
    )
    assert [(claim.kind, claim.place.line, claim.place.end_line) for claim in model.claims] == [
        ("property", 3, 10),
        ("closing", 12, 12),
        ("property", 14, 16),
        ("background", 17, 17),
        ("background", 23, 23),
    ]


def test_threats_under_one_heading_keep_their_own_status():
    threats = "".join(
        f"**{name}**\n\n- Mitigation: A limit.\n- Status: {status}\n\n"
        for name, status in (("Flooding", "accepted"), ("Guessing", "implemented"))
    )
    assert kinds(f"## Login\n\n{threats}") == "CP"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## STRIDE\n\n- **Spoofing:** tokens are signed.\n- **Repudiation:** out of scope.", "PC"),
        ("## Current defences\n\n- Paths are normalised.\n- There is no encryption at rest.", "P?"),
        ("## Key threats\n\n1. **Guessing.** Mitigation: a delay.\n2. **Theft:** out of scope.", "PC"),
        ("## Uploads\n\nThese are not security boundaries:\n\n- The dry run.", "C"),
        ("## Mitigations not in place\n\n- A delay.", "B"),
        ("## Guarantees\n\n- A token does not provide access to other tenants.", "P"),
        ("## Recommended mitigations\n\n- Run it in a container.", "B"),
        ("## Threats\n\n### Future threats\n\n- A malicious plugin.", "B"),
        ("## Accepted risks\n\n- Timing differences.", "C"),
        ("## Known limitations and future work\n\n- Timing differences.", "C"),
        ("## Controls and caveats\n\n- Timing differences.", "B"),
        ("## Deprioritised\n\n" + table("Threat | Reason", "Flooding | The proxy limits it"), "C"),
        ("## Non-goals\n\n" + table("Threat | Mitigation", "Flooding | A proxy"), "C"),
        ("## Trust assumptions\n\n- The clock is right.\n- An attacker can read the wire.", "C?"),
        ("## Scope and assumptions\n\n- The server.", "B"),
        ("## Uploads\n\n- In scope: writing outside the folder.\n- Out of scope: a full disk.", "PC"),
        ("## Scope\n\n- In scope: the server and the client.", "B"),
        ("## Uploads\n\nScope. The parser. It runs first. Out of scope: the demos.", "?"),
        ("## Uploads\n\nWe do not request a CVE for:\n\n- Bugs in the demos.", "C"),
        ("## Uploads\n\nThese protections are in place:\n\n- Names are checked.", "P"),
        ("## Uploads\n\nKettle does not defend the disk. It has two parts:\n\n- The parser.", "BB"),
        ("## Severity\n\n- **High**\n  - SQL injection\n  - Code execution", "P"),
        ("## Spoofing\n\n- A cloned SIM. Accepted: it is the carrier's job.", "?"),
        ("## Reporting\n\nMail us.\n\nThese are out of scope:\n\n- The demos.", "C"),
        ("## Trusted computing base\n\nA bug here is fatal.\n\n- **The daemon:** runs as root.", "BB"),
    ],
)
def test_the_words_above_an_entry_say_what_it_is(text, expected):
    assert kinds(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Defences\n\n- Calls that are out of scope for a token are refused.", "P"),
        ("## Defences\n\n- A request beyond the granted scope fails.", "P"),
        ("## Defences\n\n- False positives are preferred to leaks.", "P"),
        ("## Defences\n\n- **Login.** The id is renewed. Stolen laptops are out of scope.", "?"),
        ("## Invariants\n\n- No out-of-scope host is contacted.", "P"),
        ("## Security properties\n\n- The API does not provide card numbers to clients.", "?"),
        ("## Files\n\nA link must not escape. A trusted folder is out of scope.", "?"),
        ("## Files\n\nNothing that comes from a browser is trusted.", "B"),
        ("## Files\n\nVersion 1 did not protect against bombs.", "B"),
        ("## Files\n\nRotation is not covered by tests.", "B"),
        ("## Files\n\n- Cache poisoning is not mitigated yet.", "?"),
        ("## Limits\n\n- A request has at most 1 MB.", "B"),
        ("## Known gaps\n\n- The form has no CSRF token.", "B"),
        ("## Trusted components\n\n- The monitor.", "B"),
        ("## Assumptions\n\n- It is exposed to the internet.\n- The host is not compromised.", "?C"),
        ("## Adversaries\n\nEven with the server, an attacker cannot:\n\n- read a note", "?"),
        ("## Adversaries\n\n" + table("Actor | Can | Cannot", "Member | Read | Edit others' pages"), "B"),
        ("## Out of scope\n\n- Demos.\n\n### Still in scope\n\n- Debug builds.", "C?"),
        ("## T1: Theft\n\nMitigation: It expires.\n\nResidual risk: a thief has an hour.", "P?"),
        ("## T1: Flood\n\nMitigation: Operators must limit it.\n\nResidual risk: a bare server.", "?C"),
        ("## Residual risks\n\n" + table("Threat | Before | After", "Theft | High | Low"), "B"),
    ],
)
def test_a_promise_or_an_open_flaw_is_not_taken_for_an_exclusion(text, expected):
    assert kinds(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Mitigations\n\n- Enable subdomains.\n- Never runs a script.", "?P"),
        ("## Mitigations to implement\n\n- Signed releases.", "B"),
        ("## Threats\n\n### Replay\n\nAttack: It is sent again.\n\nProposed mitigation: Nonces.", "?"),
        ("## Controls\n\n" + table("Control | Implemented", "Filter | No", "Allow-list | Yes"), "?P"),
        ("## Threats\n\n" + table("Threat | Severity", "Smuggling | High"), "P"),
        ("## Threats\n\n" + table("Path | Related threats", "auth.go | TM-1"), "?"),
        ("## Maintenance\n\nThis page must be read each year.", "B"),
    ],
)
def test_advice_and_plans_promise_nothing(text, expected):
    assert kinds(text) == expected


@pytest.mark.parametrize("title", ["Threat model and non-goals", "Security goals and threat model"])
def test_a_documents_title_takes_no_side_for_its_sections(title):
    assert kinds("## Recipes\n\n- The default profile.", title) == "B"


def test_a_threats_details_may_be_the_rows_of_a_table():
    rows = table("Field | Value", "Severity | High", "Mitigation | A lock", "Status | {}")
    assert kinds(f"## Race\n\n{rows.format('Mitigated')}\n\n## Export\n\n{rows.format('Accepted')}") == "PC"


def test_a_section_with_a_table_of_threats_is_not_one_threat():
    rows = table("Threat | Risk", "Smuggling | High", "Flooding | Low")
    assert kinds(f"## Parser\n\n{rows}\n\n**Mitigations.** Limits are set.") == "PPP"


def test_a_question_in_a_heading_is_answered_under_it():
    assert (
        kinds("## Is a slow start a vulnerability?\n\nNo. Wait.\n\n## Is XSS a vulnerability?\n\nYes.")
        == "CP"
    )


def test_a_yes_backs_and_a_no_closes():
    rows = ("Heap overflow | Yes", "Slow start | ❌ No, it ends", "Leak | No one knows")
    assert kinds("## Kinds\n\n" + table("Bug | Security issue?", *rows)) == "PCB"
    rows = ("Escape | Yes | Yes", "Hang | No | No", "Crash | No | Yes")
    assert kinds(table("Bug | Building | Running", *rows), "What counts as a vulnerability?") == "PC?"
    assert kinds("## Platforms\n\n" + table("System | Tested", "Plan 9 | No")) == "B"


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("A report must not depend on a writable home folder.", "C"),
        ("A denial of service must be possible with a small file.", "C"),
        ("Vulnerabilities must be reproducible on a release.", "C"),
        ("A stack trace is not, by itself, a security issue.", "C"),
        ("A crash that needs a 4 GB file will not be considered valid.", "C"),
        ("We do not consider slow answers to costly searches to be a security vulnerability.", "C"),
        ("Flaws in tools, e.g. Make, or in compilers, e.g. GCC, are not vulnerabilities.", "C"),
        ("An overflow from a crafted file should be treated as a security bug.", "P"),
        ("Hangs are out of scope. A hang in the parser is a vulnerability.", "?"),
        ("A crafted name writes outside the model folder.", "B"),
        ("Please tell us if you think this is a vulnerability.", "B"),
        ("An expired token is not considered valid.", "B"),
        ("Not all bugs are vulnerabilities.", "B"),
    ],
)
def test_under_a_question_a_paragraph_answers_for_itself(sentence, kind):
    assert kinds(f"## Which bugs are vulnerabilities?\n\n{sentence}", "Security policy") == kind


def test_a_listed_condition_is_not_closed_by_a_report_that_meets_it():
    assert kinds("## Hangs\n\nA report must meet these terms:\n\n- The API is used correctly.") == "?"


def test_a_must_is_a_promise_only_in_a_model_and_not_of_people():
    assert kinds("## Keys\n\n- Keys must stay in memory.\n- Operators must rotate them.") == "PD"
    assert kinds("## Keys\n\nUsers should not be able to read each other's keys.") == "P"
    assert kinds("## Keys\n\n- Keys must stay in memory.", "Design") == "B"


def test_an_exclusion_is_read_in_a_page_whose_title_is_in_its_front_matter():
    page = "---\ntitle: Security model\n---\n\n## Load\n\n**We do not treat it as a vulnerability.** Sorry."
    assert [claim.disposition for claim in read(page, "docs/a.md").claims] == [Disposition.KNOWN_NON_FINDING]


def test_an_abbreviation_ends_no_sentence():
    assert (
        kinds("## Triage\n\nOut of scope:\n\n- Demos.\n- Lexer bugs, e.g. UTF-8 ones, are in scope.") == "C?"
    )


def test_an_entry_among_the_properties_may_say_that_it_is_none():
    body = "1. **Bounded.** \n2. **Uptime: we make no promise.**\n3. **Logs are not secret by default.**"
    assert [(claim.kind, claim.certainty, claim.unsure) for claim in rubric(s8=body).claims] == [
        (ClaimKind.PROPERTY, Certainty.STATED, False),
        (ClaimKind.CLOSING, Certainty.GUESSED, False),
        (ClaimKind.BACKGROUND, Certainty.GUESSED, True),
    ]
    assert kinds(f"## Security properties\n\n{body}\n\n### Caveats\n\n- Timing.") == "PC?C"


def test_only_a_dialects_section_states_what_an_entry_is():
    (stated,), (guessed,) = rubric(s3="- Demos.").claims, read("## Out of scope\n\n- Demos.").claims
    assert (stated.certainty, guessed.certainty) == (Certainty.STATED, Certainty.GUESSED)
    assert stated.why == guessed.why == "it stands under “Out of scope”"


def test_what_surrounds_the_claims_is_a_passage_with_a_reason():
    model = read("# Kettle\n\n## Reporting\n\nMail us.\n\n## Non-goals\n\nWe leave out:\n\n- Demos.")
    assert [(passage.text, passage.why) for passage in model.passages if passage not in model.claims] == [
        ("Mail us.", "it says how reports are sent and handled"),
        ("We leave out:", "it introduces what follows"),
    ]


@pytest.mark.parametrize(
    ("reply", "is_answered"),
    [
        ("**→ Board: yes.**", True),
        ("*Maintainers: it is only a sample.*", True),
        ("@ada: Agreed.", True),
        ("Maintainers: please confirm.", False),
        ("Team: is that so?", False),
        ("For the maintainers: this bears on §3.", False),
        ("Context: it ships in the archive.", False),
    ],
)
def test_an_answer_counts_in_the_authors_own_words(reply, is_answered):
    (question,) = rubric(s14=f"1. Is the demo supported? Proposed: no.\n   {reply}").questions
    assert question.answered is is_answered


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("v3, checked and amended by the board.", ModelStatus.ACCEPTED),
        ("signed off in May", ModelStatus.ACCEPTED),
        ("not yet reviewed by anyone", ModelStatus.DRAFT),
        ("v0, read by one maintainer", ModelStatus.DRAFT),
        ("v3", None),
    ],
)
def test_a_status_counts_in_the_authors_own_words(said, status):
    assert rubric(s1=f"**Status:** {said}").status is status


def test_rewrapping_changes_no_reading():
    paragraphs = (
        "### T1: Forged cookie",
        "**Threat:** a peer forges one **Mitigation:** each has a MAC **Status:** risk accepted",
        "### Notes",
        "**Residual risk:** an old cookie works for an hour.",
        "A slow start is not, on its own, a vulnerability.",
        "**Out of scope:** the demos.",
    )
    widths = random.Random(1)
    for _ in range(20):
        wrapped = (one if one[0] == "#" else textwrap.fill(one, widths.randint(16, 80)) for one in paragraphs)
        assert kinds("\n\n".join(wrapped)) == "CCCC"
