from hashlib import sha256

import pytest

from tmbot.rules.fixes import apply_edits

FLOW_COUNTS = "confidence: {documented: 62, maintainer: 0, inferred: 7, assumption: 11}"


def mend(zlib):
    edits = [edit for finding in zlib.findings() for edit in finding.fix]
    zlib.sidecar.write_bytes(apply_edits(zlib.sidecar.read_bytes(), edits))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_windows_checkout_is_still_bound(zlib, encoding):
    zlib.prose.write_bytes(zlib.prose.read_bytes().decode().replace("\n", "\r\n").encode(encoding))
    assert zlib.findings() == []


def test_the_hash_is_renewed_and_nothing_else_changes(zlib):
    before, old = zlib.sidecar.read_bytes(), sha256(zlib.prose.read_bytes()).hexdigest()
    zlib.replace(zlib.prose, "is a C library", "is a small C library")
    assert [finding.rule for finding in zlib.findings()] == ["SC.prose-version"]
    mend(zlib)
    new = sha256(zlib.prose.read_bytes()).hexdigest()
    assert zlib.sidecar.read_bytes() == before.replace(old.encode(), new.encode())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| `format` | no |", "| `format` | yes |"),
        ("(what the file holds) | yes |", "(what the file holds) | no |"),
        ("| `encryption` |", "| `secret-keeping` |"),
        ('*(documented, FAQ, "How can I encrypt")*', "*(inferred, Q7)*"),
        ("**Status**: unratified draft", "**Status**: draft"),
    ],
)
def test_the_hash_is_not_renewed_over_a_disagreement(zlib, old, new):
    zlib.replace(zlib.prose, old, new)
    (stale,) = (finding for finding in zlib.findings() if finding.rule == "SC.prose-version")
    assert stale.fix == ()


@pytest.mark.parametrize(
    "written",
    [
        "confidence: {documented: 6, maintainer: 1, inferred: 7, assumption: 11}  # counts",
        "confidence: {documented: 62, maintainer: 0, inferred: 8}",
        "confidence:\n  inferred: 7  # guesses\n  documented: '1'\n  maintainer: 0",
    ],
)
def test_counts_are_mended_in_the_style_that_they_are_written_in(zlib, written):
    zlib.replace(zlib.sidecar, FLOW_COUNTS, written)
    assert [finding.rule for finding in zlib.findings()] == ["SC.confidence-matches-header"]
    comments = zlib.sidecar.read_bytes().count(b"#")
    mend(zlib)
    assert zlib.findings() == []
    assert zlib.sidecar.read_bytes().count(b"#") == comments


def test_counts_are_not_copied_from_a_header_that_is_wrong(zlib):
    zlib.edit_prose("62 documented", "99 documented")
    (finding,) = zlib.findings()
    assert (finding.rule, finding.fix) == ("SC.confidence-matches-header", ())
