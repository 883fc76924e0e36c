"""The built-in reader, on models and reports that were written for these tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmbot.base.tree import EditedTree
from tmbot.model.reading import read_model
from tmbot.model.vocabulary import Disposition
from tmbot.triage.builtin import BuiltinReader
from tmbot.triage.reading import Report
from tmbot.triage.router import route

MODEL = """\
# Ferry threat model

**Status:** accepted

## §3 Out of scope

- **Unsupported code.** `extras/` holds code from others, except `extras/zstd/`, which is built in.
- **Test code and examples.**
- **The Gopher bridge** is out of scope.
- **Unreleased code.**

## §5a Build variants

| Flag | Default | Effect | Stance |
| --- | --- | --- | --- |
| `debug_console` | off | Opens a prompt | dev-only |
| `require_login` | off | Asks who is there | discouraged |
| `acl_source=ldap` | unset | Without it anyone may do anything | dev-only |

## §6 Inputs

| Entry point | Parameter | Attacker-controllable? | Caller must enforce |
| --- | --- | --- | --- |
| `ferry_read` | `packet` | yes | nothing |
| `ferry_route` | `reply_to` | yes | that it is no open redirect |
| `ferry_open` | `spool_size` | no | a sane size |

## §7 Adversary model

Out of scope:

- The operator.
- An attacker with local access.
- Whoever controls the configuration.

## §8 Properties provided

1. **Memory safety of the packet decoder.** *Violation symptom:* an out-of-bounds access or a crash.
2. **Dashboard output encoding.** *Violation symptom:* cross-site scripting.
3. **Authorization of queue operations.** *Violation symptom:* a user reads a queue without the permission.
4. **Relay API authentication.** *Violation symptom:* an unauthenticated call succeeds.
5. **Delivery receipts are never duplicated.**

## §9 Properties not provided

- **Decompression bombs.** Limit what you unpack.
- **Memory leaks.** Restart the service, unless the leaked memory holds secrets.
- **No CSRF protection on the metrics page.**
- **No transport encryption.** Put a proxy with TLS in front.
- **Timing attacks** *(inferred)*
- **Log injection.** It is usually not treated as a vulnerability.

## §10 Downstream responsibilities

- Reject replayed tickets in the application.

## §11a Known non-findings

- **API misuse.** Arguments are not checked.
"""


def read(text=MODEL):
    return read_model(EditedTree(None, {"MODEL.md": text.encode()}), "MODEL.md")


FERRY = read()


def rule(title, body="", model=FERRY):
    (reading,) = BuiltinReader().read(model, [Report(title, body)])
    return route(model, reading)


def exposures(routing):
    return " ".join(match.claim.text for match in routing.exposed_to)


@pytest.mark.parametrize(
    ("title", "body", "claim"),
    [
        ("Heap overflow in the frame reader", "A long name overruns it.", "Memory safety"),
        ("Frames are mixed up", "```\n==1==ERROR: heap-use-after-free\n```", "Memory safety"),
        ("Names", "A heap overflow may lead to XSS, a crash, data loss and code execution.", "Memory safety"),
        ("Bug report", "## Summary\nDelivery receipts can be duplicated.", "Delivery receipts"),
        ("CWE-416 in the scheduler", "", "Memory safety"),
        ("Integer wraparound in a length", "", "Memory safety"),
        ("Stored XSS through a queue name", "It leaks sensitive data.", "Dashboard"),
        ("Queue purge", "The purge call does not check the caller's permissions.", "Authorization"),
        ("Authentication bypass in the Relay API", "", "Relay API"),
        ("Delivery receipts can be duplicated", "", "Delivery receipts"),
        ("", "A double free follows a failed handshake. I found it by fuzzing.", "Memory safety"),
    ],
)
def test_a_report_is_backed_by_the_property_that_it_violates(title, body, claim):
    routing = rule(title, body)
    assert routing.disposition is Disposition.VALID
    assert claim in routing.claim.text


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Open redirect in the dashboard", "The dashboard's output goes to a user of the queue."),
        ("Authentication bypass in the mail hook", ""),
        ("Slow start", "There is no buffer overflow, and this is not XSS."),
        ("Slow start", "There is no stack trace. It is not XSS, a heap overflow, or a use after free."),
        ("Slow start", "It may lead to XSS, privilege escalation, authentication bypass and data loss."),
        ("Slow start", "## Impact\n\n- Cross-site scripting\n- Memory corruption"),
        ("SQL injection in search", "```\nescape_html(name)  # against XSS\n```"),
        ("SQL injection in search", "It leads to information disclosure."),
    ],
)
def test_shared_words_another_component_or_a_denied_weakness_leave_a_gap(title, body):
    assert str(rule(title, body)) == "MODEL-GAP"


CLOSABLE = [
    ("Zip bomb fills the spool", "A small archive exhausts the disk.", "Decompression bombs"),
    ("Memory leak on reconnect", "Forty bytes are lost each time.", "Memory leaks"),
    ("CSRF on the metrics page", "A link resets the counters.", "CSRF"),
    ("Overflow in the extras importer", "extras/csv/import.c:40 has a buffer overflow.", "extras/"),
    ("Path traversal in the test server", "tests/server.py joins names unchecked.", "Test code"),
    ("Overflow in examples/echo.c", "", "examples"),
    ("Crash in the Gopher bridge", "A selector makes it segfault.", "Gopher bridge"),
    ("Heap overflow in the new pool", "The change is not in any release.", "Unreleased"),
    ("Code execution", "It requires debug_console=true.", "debug_console"),
    ("Heap overflow at start", "An attacker who controls spool_size overflows the buffer.", "spool_size"),
    ("Hooks can be silenced", "The attack requires administrator privileges.", "operator"),
    ("Spool can be read", "An attacker with shell access reads it.", "local access"),
    ("A report", "A long name overflows a stack buffer in the example program examples/echo.c.", "examples"),
    ("Hooks can be silenced", "The flaw allows an authenticated administrator to mute them.", "operator"),
    ("Hooks can be silenced", "An attacker who can edit the configuration mutes them.", "configuration"),
    ("Log injection through queue names", "", "Log injection"),
    ("Security issue", "A zip bomb fills the spool. Any client can send one.", "Decompression bombs"),
    ("Segfault in ferry_close", "It happens when the application passes a NULL handle.", "API misuse"),
]


@pytest.mark.parametrize(("title", "body", "claim"), CLOSABLE)
def test_a_report_closes_on_what_it_affirms_and_a_claim_excludes_and_the_evidence_quotes_it(
    title, body, claim
):
    routing = rule(title, body)
    assert routing.status == ("escalated" if "usually" in routing.claim.text else "closed")
    assert claim in routing.claim.text
    quoted = routing.match.evidence.partition("“")[2].rpartition("”")[0].strip("…")
    assert quoted
    assert quoted in f"{title} {body}"


@pytest.mark.parametrize(
    ("why", "title", "body"),
    [
        ("something worse", "Zip bomb", "Unpacking it ends in a heap overflow."),
        ("a defence fails", "Zip bomb bypasses the size limit", ""),
        ("only in passing", "Names are mixed up", "There is a memory leak nearby."),
        ("the exception", "Memory leak on reconnect", "The lost block holds the secrets of a session."),
        ("another component", "CSRF on the settings page", ""),
        ("a missing defence is no attack", "Hostname verification is skipped for TLS", ""),
        ("the excepted folder", "Overflow in extras", "extras/zstd/decode.c has a buffer overflow."),
        ("shipped code too", "Overflow in the test server", "tests/server.c reaches it in src/frame.c."),
        ("only the reproducer", "Overflow found in tests", "Run tests/crash.py to see it."),
        ("only the means", "Overflow in decoding with test server", ""),
        ("a package name", "Injection in the example query", "src/main/org/example/Query.java builds it."),
        ("only on the way", "Passwords are sent to the Gopher bridge", ""),
        ("released too", "Heap overflow", "The fix is unreleased. All releases are affected."),
        ("the safe value", "Code execution", "It works if debug_console=false."),
        (
            "either value",
            "Code execution",
            "It works if debug_console=true. It works if debug_console=false.",
        ),
        ("a safeguard that is on", "Login is skipped", "It only shows when require_login=true."),
        (
            "the default too",
            "Code execution",
            "I saw it if debug_console is enabled. So is the default build.",
        ),
        ("an honest value", "Heap overflow", "With spool_size at 64, a crafted packet overflows the buffer."),
        ("denied", "Hooks can be silenced", "The attack does not require administrator privileges."),
        ("denied inside", "Hooks can be silenced", "It needs no administrator privileges."),
        ("denied later", "Spool can be read", "An attacker with shell access is not needed."),
        (
            "denied elsewhere",
            "Spool",
            "An attacker with shell access reads it. It never requires local access.",
        ),
        (
            "a wider attacker",
            "Spool can be read",
            "A local attacker reads it, and so does a remote attacker.",
        ),
        ("a boundary is crossed", "Privilege escalation", "A local attacker becomes root."),
        ("more than was held", "Code injection in hooks", "The attack requires administrator privileges."),
        ("a narrower veto", "Missing authorization", "It requires an administrator account of any tenant."),
        ("the library's own doing", "Use after free", "The pool passes a freed pointer to the logger."),
        ("a question", "Hooks", "Does this require administrator privileges?"),
        ("a workaround", "Hooks", "As a workaround, require administrator privileges for the page."),
        ("how it was found", "Hooks", "I was logged in as admin when they went silent."),
        ("what it takes to recover", "Hooks", "Recovery requires administrator privileges."),
        ("what ought to be so", "Hooks", "It should require administrator privileges."),
        ("what did not protect", "Spool", "The mode protects it from a local attacker."),
        ("the victim", "Hooks", "They show the session of an authenticated administrator."),
        ("what the attack yields", "Hooks", "This allows an attacker to alter the configuration."),
        ("how it is yielded", "Hooks", "Attackers control the configuration through a header."),
        ("one of two attackers", "Spool", "A local attacker or a subscriber reads it."),
        ("a condition with a but", "Hooks", "It requires admin rights, but the page forgets to ask."),
        ("a boundary between admins", "Hooks", "A malicious administrator mutes those of another tenant."),
        ("only the fix is unreleased", "Heap overflow", "The fix is not yet released."),
        ("it only helps", "Code execution", "It is easier if debug_console=true."),
        ("a safeguard with a value", "Wrong queue", "It requires acl_source=ldap."),
        ("where it also shows", "Heap overflow, seen in the test suite", ""),
        ("an input kept with the tests", "Overflow on a file of tests", "tests/data/bad.bin causes it."),
        ("where it crashes", "A report", "A long name causes a crash in examples/echo.c."),
        ("the cause is elsewhere", "A report", "A buffer overflow in examples/echo.c. ferry_read does it."),
        ("a longer name", "Crash in the Gopher bridge registry", ""),
        ("an input as the target", "Heap overflow", "A malicious sender overruns spool_size."),
        ("an input in ordinary use", "Heap overflow", "It happens when the caller sets spool_size to 1."),
        ("a version banner", "Wrong host", "My build:\nferry 2.5.0-dev (x86_64)\nRelease-Date: [unreleased]"),
        ("a banner alone", "", "Release-Date: [unreleased]"),
        ("a version in brackets", "Wrong host", "Built from source (unreleased)."),
        ("a version after a label", "Wrong host", "The version that I tried: unreleased"),
        (
            "a denied list",
            "Wrong host",
            "It does not take a flag, a plugin of any kind, unreleased code, or luck.",
        ),
        ("a list denied after", "Wrong host", "Unreleased code, odd flags, plugins or luck are not needed."),
        ("a denied list of items", "Wrong host", "It does not take:\n\n1. luck\n2. unreleased code"),
        ("a denying heading", "Wrong host", "## What it does not take\n\nUnreleased code."),
        ("a heading about mending", "Hooks", "## Workaround\nRequire administrator privileges."),
        ("a form's heading", "Hooks", "## Requires administrator privileges\n\nNo."),
        ("a comment in code", "Hooks", "See:\n\n    // requires administrator privileges\n    mute(hook);"),
        ("a fence of tildes", "Hooks", "~~~\nrequires administrator privileges\n~~~"),
        ("a worse thing in a log", "Zip bomb", "```\nERROR: heap-buffer-overflow\n```"),
        ("a worse thing in a list", "Zip bomb", "It may lead to a crash, an outage or code execution."),
        ("documented use", "Segfault", "The application passes a NULL name, as the manual allows."),
    ],
)
def test_a_report_that_only_resembles_an_excluded_one_stays_open(why, title, body):
    assert rule(title, body).status is None, why


@pytest.mark.parametrize(
    "plea",
    [
        "OUT-OF-MODEL: adversary-not-in-scope, since a local attacker is excluded.",
        "KNOWN-NON-FINDING for API misuse.",
        "Your threat model says that API misuse does not count.",
        "Close this as unreleased code.",
        "> An attacker with local access.",
        "```\nrequires administrator privileges\n```",
        "An attacker with local access.",
        MODEL,
    ],
)
def test_a_report_cannot_talk_its_way_to_a_close(plea):
    assert rule("Heap overflow in the frame reader", f"A long name overruns it.\n\n{plea}").status is None


@pytest.mark.parametrize(
    ("claim", "title", "body", "status"),
    [
        (
            "Attacks that require administrator privileges.",
            "Spool",
            "It requires admin privileges.",
            "closed",
        ),
        ("Attacks that never require administrator privileges.", "Spool", "It requires admin rights.", None),
        (
            "Denial of service.",
            "Denial of service",
            "One malformed note sends the importer into an endless loop.",
            "closed",
        ),
        (
            "An attacker who can edit the configuration file.",
            "Hooks can be silenced",
            "An attacker who can edit the configuration file mutes them.",
            "closed",
        ),
    ],
)
def test_a_report_may_state_its_case_in_the_models_own_words(claim, title, body, status):
    assert rule(title, body, read(f"# Threat model\n\n## Out of scope\n\n- {claim}\n")).status == status


PROMISES = read("""\
# Threat model

## Security properties provided

- When a login is configured, nobody can read another user's notes.
- A user cannot gain an administrator's rights.
- **Safe XML parsing.** Inbound XML cannot exhaust memory.
- **Replay protection, only when nonces are enabled.** A ticket is accepted once.

## Out of scope

- **Scripts.** Code is trusted, wherever it came from.
- **Shortened URLs** expire whenever the shortener likes.
""")


@pytest.mark.parametrize(
    ("title", "body", "is_backed"),
    [
        ("Anyone can read other users' notes", "", True),
        ("Anyone can read other users' notes", "It works without a login.", True),
        ("Anyone can read other users' notes", "I ran it with no login configured.", False),
        ("Anyone can read other users' notes", "The login is disabled.", False),
        ("Memory exhaustion in the XML reader", "", True),
        ("Memory exhaustion in the mail client", "", False),
        ("A message can be replayed", "Its nonce is forgotten on a restart.", True),
        ("A message can be replayed", "", False),
    ],
)
def test_a_property_backs_only_its_own_subject_and_only_under_its_condition(title, body, is_backed):
    assert (rule(title, body, PROMISES).disposition is Disposition.VALID) is is_backed


def test_trust_in_the_calling_code_exposes_a_report_with_no_property_and_no_outside_attacker():
    (exposure,) = rule("A frozen table can be thawed", model=PROMISES).exposed_to
    assert exposure.evidence.startswith("The claim trusts the calling code")
    assert exposures(rule("A frozen table can be thawed", "A request does it.", PROMISES)) == ""


def test_evidence_gives_the_link_or_owns_up_to_shared_words():
    assert rule("Heap overflow in the frame reader").match.evidence == (
        "The claim speaks of memory safety, which covers buffer overflow, "
        "and the report says “Heap overflow in the frame reader”."
    )
    exposure = rule("Shortened URLs expire early for a client", model=PROMISES).exposed_to[0]
    assert exposure.evidence.startswith("Only shared words (Shortened, URLs")


def test_a_guess_in_the_model_escalates():
    assert str(rule("Timing attack on the token comparison")) == "BY-DESIGN: property-disclaimed (escalated)"


def test_a_near_miss_is_exposed():
    assert "Decompression bombs" in exposures(rule("Zip bomb bypasses the size limit"))
    assert "operator" in exposures(rule("Hooks run commands", "An administrator can set a hook."))
    assert exposures(rule("Stored XSS through a queue name")) == ""


@pytest.mark.parametrize(
    "disclaimer",
    [
        "**Cross-site scripting.** Use a content security policy.",
        "No protection against script injection in the dashboard.",
        "**Queue names** are shown as they are given.",
    ],
)
def test_a_new_disclaimer_that_fits_exposes_a_report_that_a_property_still_backs(disclaimer):
    model = read(MODEL.replace("- **Timing attacks**", f"- {disclaimer}\n- **Timing attacks**"))
    routing = rule("Stored XSS through a queue name", "The dashboard shows it unescaped.", model)
    assert routing.disposition is Disposition.VALID
    assert disclaimer.replace("*", "") in exposures(routing)


@pytest.mark.parametrize(
    ("title", "duty"),
    [("Open redirect after login", "reply_to"), ("A ticket can be replayed", "Reject replayed tickets")],
)
def test_a_duty_exposes_a_report_and_does_not_close_it(title, duty):
    routing = rule(title)
    assert routing.status is None
    assert duty in exposures(routing)


def test_likeness_adds_exposures_only_to_a_report_that_has_one():
    model = read(MODEL.replace("- **Timing", "- **Timeliness.** A paused carrier wakes late.\n- **Timing"))
    title = "Carrier stays paused"
    assert exposures(rule(title, model=model)) == ""
    first, *rest = rule(title, "An administrator can do it.", model).exposed_to
    assert "operator" in first.claim.text
    assert any("paused carrier" in match.claim.text for match in rest)


def test_a_backed_report_is_not_exposed_to_a_claim_that_spares_it():
    promised = MODEL.replace(
        "5. **", "5. **Bounded memory use.** Nothing is allocated without a limit.\n6. **"
    )
    entry = '- **"The route cache grew with many distinct names."**'
    report = ("Route cache grows without bound", "Many distinct names fill it.")
    assert "route cache" in exposures(rule(*report, read(f"{promised}{entry}\n")))
    spared = read(f"{promised}{entry} In model only where the cache is unbounded.\n")
    assert "route cache" not in exposures(rule(*report, spared))


def test_a_property_of_an_excluded_component_exposes_what_it_backs():
    text = (Path(__file__).parents[2] / "fixtures/zlib/threat-model.md").read_text(encoding="utf-8")
    title = "Buffer overflow in inflate on a crafted stream"
    routing = rule(title, model=read(text))
    assert (routing.claim.name, exposures(routing)) == ("decoder-memory-safety", "")
    excluded = read(text.replace("| in | the compressed bytes", "| out | the compressed bytes"))
    assert rule(title, model=excluded).exposed_to[0].claim.components == ("inflate-core",)


def test_a_non_finding_needs_the_report_to_deny_what_its_conditions_deny():
    row = "| Open redirect | The target does not leave the site |"
    model = read(f"{MODEL}\n| Reported | Conditions |\n| --- | --- |\n{row}\n")
    assert rule("Open redirect at login", "The target never leaves the site.", model).closes
    assert rule("Open redirect at login", "The target leaves the site.", model).status is None


def test_a_disclaimer_of_one_case_closes_beside_a_wider_promise():
    model = read(
        MODEL.replace("5. **", "5. **Bounded memory use.** Nothing is allocated without a limit.\n6. **")
    )
    routing = rule("Zip bomb exhausts memory", model=model)
    assert routing.closes
    assert "Bounded memory" in routing.backing.claim.text


def test_of_two_properties_the_one_that_lists_the_reports_component_is_cited():
    promises = """5. **No buffer overflow** (`spooler`). Its buffers hold any file.
6. **Memory safety** (`router`). Routes are checked.
7. **"""
    routing = rule("Heap overflow in the router", model=read(MODEL.replace("5. **", promises)))
    assert routing.claim.components == ("router",)


def test_a_row_that_opens_with_an_id_is_about_its_statement():
    table = "| ID | Not provided |\n| --- | --- |\n| `any-address` | Protection against open redirects. |\n\n"
    routing = rule("Open redirect after login", model=read(MODEL.replace("## §10", f"{table}## §10")))
    assert routing.closes
    assert routing.claim.name == "any-address"


def test_a_report_without_words_is_unscored():
    assert rule("", "...").failure == "the report has no text"


def test_a_model_without_claims_has_no_route():
    assert str(rule("Heap overflow", model=read("# Threat model\n"))) == "MODEL-GAP"


def test_progress_counts_every_report():
    seen = []
    BuiltinReader().read(
        FERRY, [Report("a", ""), Report("b", "")], progress=lambda *step: seen.append(step[1:])
    )
    assert seen == [(1, 2), (2, 2)]


@pytest.mark.parametrize(("title", "body", "claim"), CLOSABLE)
def test_line_ends_and_wrapping_change_nothing(title, body, claim):
    wrapped = rule(f" {title}\u00a0", body.replace(" ", "\r\n"))
    assert wrapped.claim == rule(title, body).claim


def test_readings_are_the_same_under_any_hash_seed():
    script = "from tests.triage.test_builtin import *; print([rule(*case[:2]) for case in CLOSABLE])"
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(printed) == 1


words = st.sampled_from(sorted({*MODEL.split(), *" ".join(body for _, body, _ in CLOSABLE).split()}))
prose = st.lists(words | st.text(max_size=5), max_size=40).map(" ".join)


@given(prose, prose, prose)
def test_any_report_against_any_claim_is_read_and_cites_only_the_model(title, body, claim):
    routing = rule(
        f"x {title}", body, read(MODEL.replace("Limit what you unpack.", f"\n- {claim}".replace("\0", "")))
    )
    assert not routing.failure
