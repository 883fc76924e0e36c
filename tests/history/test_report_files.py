import json
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tmbot.base.errors import InputError
from tmbot.history.kind import Kind
from tmbot.history.loading import load_local_dataset
from tmbot.history.mail import without_addresses
from tmbot.history.report_files import ImportBatch, Purpose
from tmbot.triage.reading import Report

TITLE, BODY = "Débordement in the decoder", "A crafted café file overflows it.\n\nFrom then on it crashes."
RUSTSEC = """```toml
[advisory]
id = "RUSTSEC-2099-0001"
date = "2024-03-05"
aliases = ["CVE-2099-0001"]
{}
[versions]
patched = [">= 1.2"]
```

# {}

{}
"""


def mail(body=BODY, subject=TITLE, headers=(), **content):
    message = EmailMessage()
    for name, value in {"From": "Ada <ada@example.org>", "Subject": subject, **dict(headers)}.items():
        message[name] = value
    message.set_content(body, **content)
    return message


def mbox(*messages):
    quoted = (bytes(message).replace(b"\nFrom ", b"\n>From ") for message in messages)
    return b"".join(b"From ada@example.org Thu Jan  1 00:00:00 1970\n" + each + b"\n" for each in quoted)


def with_html(plain):
    message = mail(plain)
    html = "<style>p{}</style><p>A crafted caf&eacute; <b>file</b>\noverflows it.<p>From then on it crashes."
    message.add_alternative(html, subtype="html")
    return bytes(message)


def read(files, purpose=Purpose.TRIAGE):
    batch = ImportBatch(purpose)
    batch.add(((n, c if isinstance(c, bytes) else c.encode()) for n, c in files.items()), was_named=True)
    return batch


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.eml", bytes(mail())),
        ("a.eml", bytes(mail(cte="base64")).replace(b"\n", b"\r\n")),
        ("a.eml", bytes(mail(subject=f"Fwd: {TITLE}", charset="iso-8859-1", cte="quoted-printable"))),
        ("a.eml", bytes(mail(charset="gb18030", cte="base64"))),
        ("a.eml", bytes(mail(cte="8bit")).replace(b'"utf-8"', b'"unheard-of"')),
        ("a.eml", bytes(mail(cte="base64")).replace(b"base64", b"base64 ")),
        ("a.mbox", mbox(mail(cte="8bit")).replace(b"\n", b"\r")),
        ("a.eml", with_html(BODY)),
        ("a.eml", with_html("See the HTML.")),
        ("saved.txt", bytes(mail(cte="base64"))),
        ("stdin", mbox(mail(cte="8bit"))),
        ("a.csv", f'Export\n\nSummary;Description\n{TITLE};"{BODY}"\n'.encode("cp1252")),
        ("a.jsonl", json.dumps({"Subject": TITLE, "description": BODY})),
        ("a.json", json.dumps({"title": TITLE, "body": BODY.split("\n")[0], "impact": BODY.split("\n")[2]})),
        ("a.json", json.dumps({"id": 1, "title": TITLE, "vulnerability_information": BODY})),
        ("a.json", json.dumps({"data": [{"id": "1", "attributes": {"title": TITLE, "details": BODY}}]})),
        ("a.json", json.dumps({"ghsa_id": "G", "state": "triage", "summary": TITLE, "description": BODY})),
        ("a.md", RUSTSEC.format("", TITLE, BODY)),
        ("a.md", f"# {TITLE}\n\n{BODY}"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_every_form_gives_the_same_report(name, content):
    batch = read({name: content})
    assert [past.report for past in batch.reports] == [Report(TITLE, BODY)]
    assert not batch.notes


def test_a_text_that_opens_with_a_payload_is_text_and_json_lines_on_stdin_are_records():
    assert read({"stdin": '{"a": 1}\nThis crashes it.'}).reports[0].report.body == "This crashes it."
    assert len(read({"stdin": '{"body": "A"}\n{"body": "B"}\n{'}).reports) == 2


def test_a_hackerone_report_is_private_until_it_is_disclosed():
    records = [{"vulnerability_information": "A"}, {"vulnerability_information": "B", "disclosed_at": "2024"}]
    assert [past.report.is_private for past in read({"a.json": json.dumps(records)}).reports] == [True, False]


def test_a_thread_counts_as_its_first_message_in_any_order_and_across_files():
    first = mail(headers={"Message-ID": "<1@x>"})
    answer = mail("Thanks.", headers={"Message-ID": "<2@x>", "In-Reply-To": "<1@x>"})
    last = mail("Any news?", headers={"Message-ID": "<3@x>", "In-Reply-To": "<2@x>"})
    batch = read({"last.eml": bytes(last), "a.mbox": mbox(answer, mail("Another."), first, mail("A third."))})
    assert sorted(past.report.body for past in batch.reports) == [BODY, "A third.", "Another."]
    assert "2 mails went unread" in batch.notes[0]


def test_attached_text_is_read_and_any_other_attachment_is_named():
    message = mail("See the attachment.")
    message.add_attachment("Steps.", filename="steps.txt")
    message.add_attachment(
        BODY.encode(), maintype="application", subtype="octet-stream", filename="report.md"
    )
    message.add_attachment(b"\0", maintype="application", subtype="zip", filename="poc.zip")
    batch = read({"a.eml": bytes(message)})
    assert batch.reports[0].report.body.endswith(BODY)
    assert batch.notes == ["a.eml:1: not read: poc.zip"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"title": "Good", "body": ""}\n{"title": \n', "a.jsonl:2: not valid JSON"),
        ("a.jsonl", '{"title": "Good", "body": ""}\n{"prose": "x"}\n', "a.jsonl:2: the report is empty"),
        ("a.jsonl", '{"title": "Good", "body": ""}\n{"title": {}}\n', "a.jsonl:2: `title` must be"),
        ("a.csv", "title,body\nGood,x\nBad,one, two\n", "a.csv:3: this row has more cells"),
        ("a.mbox", mbox(mail(subject="Good"), mail("-----BEGIN PGP MESSAGE-----")), "is encrypted"),
    ],
    ids=range(5),
)
def test_in_triage_a_bad_record_costs_only_itself(name, content, message):
    batch = read({name: content})
    assert [past.report.title for past in batch.reports] == ["Good"]
    [unreadable] = batch.unreadable
    assert message in str(unreadable.error)


def test_text_under_an_unknown_name_is_not_lost_in_silence():
    record = {"id": "R-1", "title": TITLE, "prose": BODY, "outcome": "rejected"}
    [note] = read({"a.jsonl": json.dumps(record)}, Purpose.HISTORY).notes
    assert "R-1 has a title and no other text. Its fields are id, title, prose" in note


def test_hackerones_states_give_the_outcome_or_a_note():
    states = ("resolved", "informative", "not-applicable", "duplicate")
    records = [{"id": state, "substate": state, "vulnerability_information": BODY} for state in states]
    batch = read({"a.json": json.dumps(records)}, Purpose.HISTORY)
    assert [past.kind for past in batch.reports] == [Kind.VULNERABILITY, Kind.CONTROL, Kind.CONTROL]
    assert "`duplicate` says nothing" in batch.notes[0]


def test_a_folder_of_any_of_them_is_a_history(tmp_path):
    (tmp_path / "rejected").mkdir()
    (tmp_path / "rejected/a.eml").write_bytes(bytes(mail("Slow.")))
    (tmp_path / "undecided.eml").write_bytes(bytes(mail("Unknown.")))
    (tmp_path / "a.csv").write_text("ID,Title,Description,Outcome\nR-1,Crash,It crashes.,Vulnerability\n")
    (tmp_path / "a.md").write_bytes(RUSTSEC.format("", TITLE, BODY).encode())
    (tmp_path / "b.md").write_text(RUSTSEC.replace("0001", "2").format('informational = "notice"', "Old", ""))
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7")
    dataset = load_local_dataset(tmp_path)
    assert {(past.report.body, past.kind, past.date) for past in dataset.reports} == {
        ("Slow.", Kind.CONTROL, ""),
        ("It crashes.", Kind.VULNERABILITY, ""),
        (BODY, Kind.VULNERABILITY, "2024-03-05"),
    }
    assert all(name in " ".join(dataset.notes) for name in ("undecided.eml", "b.md", "scan.pdf"))
    assert len(load_local_dataset(tmp_path, needs_outcomes=False).reports) == 4
    with pytest.raises(InputError, match="does not say how the report ended"):
        load_local_dataset(tmp_path / "undecided.eml")


def test_addresses_headers_and_a_signature_go_and_the_proof_stays():
    proof = "GET / HTTP/1.1\nContent-Length: 5\nX-Test: 1\n\nUse lodash@4.17.1."
    sent = "From: Ada <ada@example.org>\nTo: list\nSubject: Crash\n\n"
    text = f"{sent}{proof}\nAsk a.b+c@mail.example.org.\n\nOn Monday, Bo <bo@example.org> wrote:\n-- \nAda"
    assert without_addresses(text) == f"{proof}\nAsk [address]."


@settings(max_examples=40)
@given(st.sampled_from(["a.eml", "a.mbox", "a.jsonl", "a.md"]), st.integers(0, 500), st.binary(max_size=12))
def test_damage_never_crashes_triage_or_drops_a_file_in_silence(name, position, damage):
    whole = {"a.jsonl": b'{"title": "A", "body": "B"}', "a.md": RUSTSEC.format("", "A", "B").encode()}
    content = whole.get(name, mbox(mail()) if name == "a.mbox" else with_html(BODY))
    batch = read({name: content[:position] + damage + content[position + len(damage) :]})
    assert batch.reports or batch.unreadable or batch.notes


def test_a_page_with_a_marked_section_is_read():
    [past] = read({"a.html": "<![odd[ x ]]><p>Crash</p><![endif]><p>It crashes.</p>"}).reports
    assert (past.report.title, past.report.body) == ("Crash", "It crashes.")


def test_a_mail_that_was_saved_twice_counts_once_in_a_history():
    batch = read({"rejected/a.eml": bytes(mail()), "rejected/b.eml": bytes(mail())}, Purpose.HISTORY)
    assert (len(batch.reports), "b.eml:1: skipped, since it repeats" in batch.notes[0]) == (1, True)
