"""Where new reports come from: files, a GitHub issue, or the private reports that wait on GitHub."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tmbot.base.errors import InputError, suggestion
from tmbot.base.files import read_bytes
from tmbot.base.place import Place
from tmbot.base.target import without_credentials
from tmbot.history.dataset import PastReport
from tmbot.history.layout import EPISODES
from tmbot.history.loading import load_local_dataset
from tmbot.history.report_files import ImportBatch, Purpose, Unreadable
from tmbot.history.syntaxes import record_at


@dataclass(frozen=True)
class Inbox:
    origin: str
    reports: tuple[PastReport, ...]  # none has an outcome yet, so its `kind` means nothing
    unreadable: tuple[Unreadable, ...] = ()
    notes: tuple[str, ...] = ()
    is_list: bool = False  # it could hold any number of reports

    @classmethod
    def of(cls, batch: ImportBatch, origin: str, *, is_list: bool = False) -> "Inbox":
        """Two records with one id are two reports until a person says otherwise."""
        seen = Counter[str]()
        reports = []
        for past in (*batch.flat, *batch.advisories):
            seen[past.id] += 1
            reports.append(replace(past, id=f"{past.id} ({seen[past.id]})") if seen[past.id] > 1 else past)
        is_list = is_list or batch.is_list or len(reports) + len(batch.unreadable) > 1
        return cls(origin, tuple(reports), tuple(batch.unreadable), tuple(batch.notes), is_list)

    def require_reports(self) -> "Inbox":
        if self.reports or len(self.unreadable) > 1:
            return self
        if self.unreadable:
            raise self.unreadable[0].error
        raise InputError("there is no report here", place=self.origin, remedy=" ".join(self.notes[:5]))

    def one(self, name: str | None) -> PastReport:
        """The report of that id, or with none given the only one."""
        if name is None and len(self.require_reports().reports) == 1 and not self.unreadable:
            return self.reports[0]
        if name is None:
            raise InputError(
                "there are several reports here", place=self.origin, remedy="Name one with --id."
            )
        for past in self.reports:
            if name.casefold() in past.ids:
                return past
        for unreadable in self.unreadable:
            if name.casefold() == unreadable.id.casefold():
                raise unreadable.error
        remedy = suggestion(name, (past.id for past in self.reports)) or "`tmbot triage` lists the ids."
        raise InputError(f"there is no report `{name}`", place=self.origin, remedy=remedy)


def from_content(content: bytes, name: str) -> Inbox:
    batch = ImportBatch(Purpose.TRIAGE)
    batch.add([(name, content)], was_named=True)
    return Inbox.of(batch, name).require_reports()


def from_path(path: Path) -> Inbox:
    if not path.is_dir():
        return from_content(read_bytes(path), path.as_posix())
    if (path / EPISODES).is_file():
        return Inbox(path.as_posix(), load_local_dataset(path).reports, is_list=True).require_reports()
    batch = ImportBatch(Purpose.TRIAGE)
    batch.add(_files_in(path, batch), was_named=False)
    return Inbox.of(batch, path.as_posix(), is_list=True).require_reports()


def from_issue(url: str, environment: Mapping[str, str]) -> Inbox:
    from tmbot.inbox.github import issue_at

    url = without_credentials(url)
    return from_record(issue_at(url, environment), url)


def from_record(fields: Mapping[str, object], origin: str) -> Inbox:
    batch = ImportBatch(Purpose.TRIAGE)
    batch.add_records([record_at(Place(origin), fields)], origin, is_whole_file=True)
    return Inbox.of(batch, origin).require_reports()


def from_private_reports(repository: str, environment: Mapping[str, str]) -> Inbox:
    from tmbot.inbox.github import waiting_reports

    batch = ImportBatch(Purpose.TRIAGE)
    records, batch.notes = waiting_reports(repository, environment)
    origin = f"the private queue of {without_credentials(repository)}"
    batch.add_records([record_at(Place("report", n), record) for n, record in enumerate(records, 1)], origin)
    return Inbox.of(batch, origin, is_list=True)


def _files_in(folder: Path, batch: ImportBatch) -> Iterator[tuple[str, bytes]]:
    """Not through a `Tree`, which leaves out what git ignores: an inbox often is."""

    def cannot_list(error: OSError) -> None:
        batch.refuse(InputError(f"cannot list this folder: {error.strerror}", place=error.filename))

    for parent, folders, names in os.walk(folder, onerror=cannot_list):
        skipped = [name for name in sorted(folders) if name[0] == "." or Path(parent, name).is_symlink()]
        folders[:] = sorted(set(folders).difference(skipped))
        batch.notes += [
            f"{Path(parent, name)}: skipped, since it is a hidden or linked folder"
            for name in skipped
            if name != ".git"
        ]
        for file in (Path(parent, name) for name in sorted(names)):
            try:
                if batch.wants(file.as_posix()):
                    yield file.as_posix(), read_bytes(file)
            except InputError as error:
                batch.refuse(error)
