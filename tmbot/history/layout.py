"""Reading a dataset folder: sources.json, episodes.jsonl, reports/ and manifest.json."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tmbot.base.data import parse_json
from tmbot.base.digest import sha256_hex
from tmbot.base.errors import InputError
from tmbot.base.records import Declared
from tmbot.base.text import counted, decode, shorten
from tmbot.history.dataset import Dataset, FetchSpec, PastReport, RequestedAdvisory, date_in, tidy_report
from tmbot.history.flat import add_once
from tmbot.history.folder import Folder
from tmbot.history.formats import (
    ControlRecord,
    EpisodeLine,
    ManifestEntry,
    ManifestFile,
    MemberRecord,
    SourcesFile,
)
from tmbot.history.kind import Kind
from tmbot.triage.reading import Report

SOURCES, EPISODES, MANIFEST, RULINGS = "sources.json", "episodes.jsonl", "manifest.json", "rulings.json"
REPORTS = "reports"

_ADVISORY_ID = re.compile(r"[A-Za-z]+(?:-[\w.]+)+")
_REBUILD = "Restore the file, or delete manifest.json if you meant to change it."


def read_layout(folder: Folder, episodes_file: str = EPISODES) -> Dataset:
    reports, files = _read_episodes(folder, episodes_file)
    manifest = _read_json(folder, MANIFEST, ManifestFile)
    listed = {name.casefold(): entry for name, entry in manifest.reports.items()} if manifest else {}
    # A manifest vouches that its files are there. Without one, a missing file is a report without text.
    missing = {key: file for key, file in files.items() if not folder.has(file)}
    if lost := [file for key, file in missing.items() if key in listed]:
        raise _not_committed(folder, lost)
    files = {key: file for key, file in files.items() if key not in missing}
    contents = dict(folder.read_all(files.values()))
    for key, file in files.items():
        text = decode(contents[file], folder.shown(file))
        if key in listed:
            _verify(listed[key], contents[file], text, folder.shown(file))
        source = listed[key].source if key in listed else ""
        reports[key] = replace(reports[key], report=_report_in(text), source=source)
    doubts = _doubts(files, listed) if manifest else [f"there is no {MANIFEST}"]
    return Dataset(
        tuple(reports.values()),
        folder.name,
        verified=not doubts,
        notes=tuple(f"The dataset is unverified: {doubt}." for doubt in doubts),
        spec=read_fetch_spec(folder, manifest),
        fetched_at=manifest.fetched_at if manifest else "",
        searched_months=manifest.searched_months if manifest else (),
    )


def read_fetch_spec(folder: Folder, manifest: ManifestFile | None = None, file: str = SOURCES) -> FetchSpec:
    project = manifest.project if manifest else ""
    if not (sources := _read_json(folder, file, SourcesFile)):
        return FetchSpec(project, manifest.repo if manifest else "")
    wanted = tuple(
        RequestedAdvisory(each.id, each.report_url, each.ground_truth, each.contested)
        for each in sources.vulns
    )
    return FetchSpec(
        project, sources.repo, sources.packages, wanted, sources.controls_per_episode, sources.note
    )


def _read_json(folder: Folder, file: str, declared: type[Declared]) -> Declared | None:
    return declared(parse_json(folder.read_text(file), folder.shown(file))) if folder.has(file) else None


def _not_committed(folder: Folder, files: list[str]) -> InputError:
    problem = f"there is no such file, though {MANIFEST} lists it"
    if warning := folder.why_ignored(files):
        return InputError(problem, place=folder.shown(files[0]), remedy=f"{warning} Then commit the texts.")
    remedy = f"Restore it. If it was never committed, look for a line of .gitignore such as `{REPORTS}`."
    return InputError(problem, place=folder.shown(files[0]), remedy=remedy)


def _read_episodes(folder: Folder, file: str) -> tuple[dict[str, PastReport], dict[str, str]]:
    """The reports, still without their text, and the file that each names."""
    reports: dict[str, PastReport] = {}
    files: dict[str, str] = {}
    seen: set[str] = set()
    for episode in EpisodeLine.each_in_json(folder.read_text(file), folder.shown(file)):
        if (name := episode.episode_id) in seen:
            raise episode.whole.fault(f"the episode `{name}` is listed twice", "Keep one.")
        seen.add(name)
        members: list[tuple[MemberRecord, PastReport]] = [(episode.vuln, _vulnerability(episode))]
        members += [(record, _control(record, episode)) for record in episode.controls]
        for record, past in members:
            key = past.id.casefold()
            first = reports.get(key)
            is_shared = first and first.kind is past.kind is Kind.CONTROL and name not in first.episodes
            if first and is_shared and files.get(key, "") == record.report_file:
                reports[key] = replace(first, shared_with=(*first.shared_with, name))
            else:
                add_once(reports, past, record)
            if record.report_file:
                files[key] = record.report_file
    return reports, files


def _vulnerability(episode: EpisodeLine) -> PastReport:
    record = episode.vuln
    named = (record.source,) if _ADVISORY_ID.fullmatch(record.source) and record.source != record.id else ()
    return replace(
        _member(record, episode, Kind.VULNERABILITY),
        aliases=tuple(dict.fromkeys((*named, *record.aliases))),
        url=_url(record.url, record.report_ref, record.source),
        fix_commit=record.fix_commit or episode.fix_commit,
        parent_commit=record.parent_sha or episode.parent_sha,
    )


def _control(record: ControlRecord, episode: EpisodeLine) -> PastReport:
    past = _member(record, episode, Kind.CONTROL)
    return replace(past, url=_url(record.issue_url, record.source), close_reason=record.close_reason)


def _member(record: MemberRecord, episode: EpisodeLine, kind: Kind) -> PastReport:
    return PastReport(
        record.id,
        kind,
        Report("", ""),
        aliases=record.aliases,
        date=date_in(episode.month if record.date is None else record.date),
        episode=episode.episode_id,
        contested=record.contested,
        held=record.held if record.contested else "",
        truth=record.ground_truth,
        summary=record.summary,
    )


def _url(*candidates: str) -> str:
    return next((url for url in candidates if url.startswith(("https://", "http://"))), "")


def _report_in(text: str) -> Report:
    first_line, _, rest = text.lstrip().partition("\n")
    if first_line.partition(" ")[0] == "#":
        return tidy_report(first_line[1:], rest)
    return tidy_report("", text)


def _verify(entry: ManifestEntry, content: bytes, text: str, path: str) -> None:
    # Git may have changed the line ends on checkout, which changes nothing that a reader sees.
    if entry.sha256.lower() not in (sha256_hex(content), sha256_hex(text)):
        raise InputError(
            f"the file does not have the SHA-256 that {MANIFEST} gives", place=path, remedy=_REBUILD
        )


def _doubts(files: Mapping[str, str], listed: Mapping[str, ManifestEntry]) -> list[str]:
    differences = (
        (files.keys() - listed.keys(), f"{MANIFEST} does not list"),
        (listed.keys() - files.keys(), f"{EPISODES} has lost the text of"),
    )
    return [
        f"{problem} {counted(len(keys), 'report')} ({shorten(', '.join(sorted(keys)), 120)})"
        for keys, problem in differences
        if keys
    ]
