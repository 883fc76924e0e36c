"""The files of a dataset folder, each declared once: this reads them, and gives their published schemas."""

import posixpath

from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import (
    COUNT,
    FLAG,
    SOME_TEXT,
    TEXT,
    TEXTS,
    Misfit,
    Shape,
    Value,
    list_of,
    mapping_of,
    matching,
    one_of,
)
from tmbot.history.dataset import CONTROLS_PER_EPISODE
from tmbot.model.vocabulary import Disposition

VERSION = 1

_DISPOSITION = one_of(Disposition, "a disposition such as `VALID`")


def _truth(value: Value) -> str:
    return TEXT.convert(value) and _DISPOSITION.convert(value).value


def _inside_the_folder(written: str) -> str:
    file = posixpath.normpath(written.replace("\\", "/"))
    if written and file.partition("/")[0] in ("", ".."):
        raise Misfit(expected="a path inside the dataset's folder")
    return written and file


_TRUTH = Shape(_DISPOSITION.expected, _DISPOSITION.schema, _truth, "")


class _Requested(Record):
    id = required(SOME_TEXT)
    report_url = optional(TEXT, about="The issue whose text stands in for the advisory's.")
    ground_truth = optional(_TRUTH)
    contested = optional(FLAG)


class SourcesFile(Record):
    version = FormatVersion(VERSION)
    note = optional(TEXT)
    repo = optional(TEXT)
    packages = optional(TEXTS, about="Each is `ecosystem:name`, or a package URL.")
    controls_per_episode = optional(COUNT, CONTROLS_PER_EPISODE)
    vulns = optional(list_of(nested(_Requested, "id"), lone=True))


class MemberRecord(Record):
    id = required(SOME_TEXT)
    aliases = optional(TEXTS)
    date = optional(TEXT, None, about="YYYY-MM-DD, YYYY-MM or empty. By default, the episode's month.")
    contested = optional(FLAG, about="Left out of every rate.")
    held = optional(TEXT, about="Why it may be another project's, if that alone is why it is contested.")
    ground_truth = optional(_TRUTH)
    summary = optional(TEXT, about="For people. No reader sees it.")
    report_file = optional(
        TEXT.then(_inside_the_folder, ""),
        about="The report's text, relative to this file. Without it the report is unscored.",
    )
    source = optional(TEXT)


class _Vulnerability(MemberRecord):
    url = optional(TEXT)
    report_ref = optional(TEXT)
    fix_commit = optional(TEXT)
    parent_sha = optional(TEXT)


class ControlRecord(MemberRecord):
    issue_url = optional(TEXT)
    close_reason = optional(TEXT)


class EpisodeLine(Record):
    version = FormatVersion(VERSION)
    episode_id = required(SOME_TEXT)
    project = optional(TEXT)
    month = optional(TEXT)
    fix_commit = optional(TEXT)
    parent_sha = optional(TEXT)
    vuln = required(nested(_Vulnerability))
    controls = optional(list_of(nested(ControlRecord)))


class ManifestEntry(Record):
    source = optional(TEXT)
    sha256 = required(matching("[0-9a-fA-F]{64}", "64 hex digits"))


class ManifestFile(Record):
    version = FormatVersion(VERSION)
    project = optional(TEXT)
    repo = optional(TEXT)
    fetched_at = optional(TEXT, about="When the dataset last changed, in UTC.")
    searched_months = optional(TEXTS, about="Months that need no further search for controls.")
    reports = optional(mapping_of(nested(ManifestEntry)))
