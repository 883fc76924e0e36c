"""Writing a dataset folder. The same reports always give the same bytes."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tmbot.base.data import filled, to_json, to_json_lines
from tmbot.base.digest import fingerprint, sha256_hex
from tmbot.base.errors import InputError
from tmbot.base.stored import update_folder
from tmbot.base.text import shorten
from tmbot.history.dataset import Dataset, PastReport, RequestedAdvisory
from tmbot.history.episodes import Episode, episodes_of
from tmbot.history.formats import VERSION
from tmbot.history.kind import Kind
from tmbot.history.layout import EPISODES, MANIFEST, REPORTS, RULINGS, SOURCES
from tmbot.history.rulings import rulings_json
from tmbot.model.vocabulary import Disposition

_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def dataset_files(dataset: Dataset) -> dict[str, bytes]:
    """Every file of the dataset, by its path within the dataset's folder."""
    episodes = episodes_of(dataset.reports, dataset.spec.project)
    if dataset.reports and not episodes:
        problem = "there are rejected reports, and no vulnerability to pair them with"
        raise InputError(problem, remedy="Fetch or import the vulnerabilities first.")
    with_text = sorted((past for past in dataset.reports if past.report.text), key=lambda past: past.id)
    texts = {_report_file(past): _report_text(past) for past in with_text}
    manifest = {
        "version": VERSION,
        "project": dataset.spec.project,
        "repo": dataset.spec.repository_url,
        "fetched_at": dataset.fetched_at,
        "searched_months": sorted(dataset.searched_months),
        "reports": {
            past.id: {"source": past.source, "sha256": sha256_hex(texts[_report_file(past)])}
            for past in with_text
        },
    }
    files = {
        SOURCES: to_json(_sources(dataset)),
        EPISODES: to_json_lines(_episode(episode, dataset.spec.project) for episode in episodes),
        MANIFEST: to_json(manifest),
        **({RULINGS: rulings_json(dataset.rulings)} if dataset.rulings else {}),
        **texts,
    }
    return {path: text.encode(errors="replace") for path, text in files.items()}


def stamped(dataset: Dataset, known: Dataset | None) -> Dataset:
    """With the time of this change. If nothing changed it keeps the old time, so that no file differs."""
    if known and known.fetched_at:
        as_before = replace(dataset, fetched_at=known.fetched_at, searched_months=known.searched_months)
        if dataset_files(as_before) == dataset_files(known):
            return as_before
    return replace(dataset, fetched_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))


def obsolete_files(dataset: Dataset, known: Dataset | None) -> list[str]:
    """The files of the reports that `known` had and `dataset` has not."""
    kept = {_report_file(past).casefold() for past in dataset.reports}
    had = (_report_file(past) for past in (known.reports if known else ()) if past.report.text)
    return sorted(file for file in had if file.casefold() not in kept)


def write_dataset(path: Path, dataset: Dataset, known: Dataset | None = None) -> None:
    """All of it or none of it, under the lock that `known` was read under. Other files stay."""
    update_folder(path, {**dict.fromkeys(obsolete_files(dataset, known)), **dataset_files(dataset)})


def _sources(dataset: Dataset) -> dict[str, object]:
    spec = dataset.spec
    wanted = {entry.id.casefold(): entry for entry in spec.requested}
    for past in dataset.of_kind(Kind.VULNERABILITY):
        if past.ids.isdisjoint(wanted):
            wanted[past.id.casefold()] = RequestedAdvisory(past.id)
    vulns = [
        filled(
            {"id": entry.id, "report_url": entry.report_url, "ground_truth": entry.truth}
            | {"contested": entry.contested}
        )
        for _, entry in sorted(wanted.items())
    ]
    return {
        "version": VERSION,
        **filled({"note": spec.note}),
        "repo": spec.repository_url,
        "packages": sorted(spec.packages),
        "controls_per_episode": spec.controls,
        "vulns": vulns,
    }


def _episode(episode: Episode, project: str) -> dict[str, object]:
    past = episode.vulnerability
    commits = filled({"fix_commit": past.fix_commit, "parent_sha": past.parent_commit})
    vulnerability = {
        "source": past.id,
        "ground_truth": past.truth or Disposition.VALID,
        **filled({"report_ref": past.url}),
        **commits,
    }
    return {
        "episode_id": episode.id,
        "project": project,
        "month": past.month,
        **commits,
        "vuln": _member(past) | vulnerability,
        "controls": [
            _member(control)
            | filled({"issue_url": control.url, "close_reason": control.close_reason})
            | filled({"ground_truth": control.truth})
            for control in episode.controls
        ],
    }


def _member(past: PastReport) -> dict[str, object]:
    optional = {
        "aliases": sorted(past.aliases),
        "held": past.held,
        "summary": past.summary or shorten(past.report.title, 200),
        "report_file": _report_file(past) if past.report.text else "",
    }
    return {"id": past.id, "date": past.date, "contested": past.contested, **filled(optional)}


def _report_file(past: PastReport) -> str:
    """An id comes from outside, so it is a file's name only if it is a plain one."""
    return f"{REPORTS}/{past.id if _PLAIN_NAME.fullmatch(past.id) else fingerprint(past.id)}.md"


def _report_text(past: PastReport) -> str:
    heading = f"# {past.report.title}".rstrip()
    return f"{heading}\n\n{past.report.body}".rstrip() + "\n"
