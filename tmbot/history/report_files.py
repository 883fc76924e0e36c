"""Where a file becomes reports. Each file is read, or skipped with a reason.

A new syntax belongs in `syntaxes.py`, and a new name for a field in `flat.py`.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.paths import suffix_of
from tmbot.base.records import Record
from tmbot.base.shapes import Value
from tmbot.base.text import counted, fold, shorten
from tmbot.history.advisories import LeftOut, Unpublished, read_advisory
from tmbot.history.dataset import FILE, PastReport
from tmbot.history.flat import (
    OUTCOMES,
    add_once,
    check_date,
    hackerone_state,
    has_text_field,
    outcome_of,
    read_report,
    stated_id,
    text_of,
    too_many,
)
from tmbot.history.folder import Folder
from tmbot.history.kind import Kind
from tmbot.history.mail import Mail, first_of_each_thread, read_mails
from tmbot.history.merging import merge_aliases, without_retracted
from tmbot.history.syntaxes import (
    READ_FORMATS,
    Parsed,
    Syntax,
    as_mail_bytes,
    holds_data,
    parse,
    record_at,
    syntax_of,
)

_DATA = (Syntax.JSON, Syntax.JSON_LINES, Syntax.YAML)
_WITHOUT_OUTCOMES = (Syntax.MAIL, Syntax.MBOX, Syntax.TEXT, Syntax.HTML)
_NO_REPORT = re.compile(r"README(?:\.|$)|LICEN[SC]E(?:\.|$|-(?:MIT|APACHE))", re.IGNORECASE)
_STATE_THE_OUTCOME = (
    "Keep it in a folder named `vulnerability` or `rejected`, or use `tmbot history import --outcome`."
)


class Purpose(Enum):
    HISTORY = auto()  # each report needs its outcome
    HOLDOUT = auto()  # none does, and its `kind` means nothing
    TRIAGE = auto()  # nor here, where a fault costs only its own report, and an unpublished one is taken


class Unreadable(NamedTuple):
    id: str
    title: str
    error: InputError


@dataclass
class ImportBatch:
    """What some files held."""

    purpose: Purpose = Purpose.HISTORY
    outcome: Kind | None = None  # of a report that states none
    advisories: list[PastReport] = field(default_factory=list)
    flat: list[PastReport] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)  # only in triage
    notes: list[str] = field(default_factory=list)
    is_list: bool = False  # the files are of a kind that holds any number of reports
    _ids: set[str] = field(default_factory=set, init=False)

    @property
    def reports(self) -> list[PastReport]:
        if not self.advisories:
            return self.flat
        return without_retracted(merge_aliases([*self.flat, *self.advisories]), self.left_out)

    def add_folder(self, folder: Folder, files: Sequence[str]) -> None:
        """A file of another kind is not opened, since it may be of any size."""
        wanted = [file for file in files if self.wants(folder.shown(file))]
        self.add(
            ((folder.shown(file), content) for file, content in folder.read_all(wanted)), was_named=False
        )

    def add_file(self, folder: Folder, file: str) -> None:
        self.add([(folder.shown(file), folder.read(file))], was_named=True)

    def wants(self, path: str) -> bool:
        """Whether a file that was found in a folder is worth opening. If not, the notes say so."""
        name = posixpath.basename(path)
        if name.startswith("."):
            if holds_data(name) or suffix_of(name) in ("txt", "md"):
                self.notes.append(f"{path}: skipped, since it is hidden")
        elif _NO_REPORT.match(name):
            self.notes.append(f"{path}: skipped, since it is no report")
        elif syntax_of(b"", path, was_named=False) or "/cur/" in f"/{path}" or "/new/" in f"/{path}":
            return True  # the files of a Maildir have no suffix to go by
        else:
            self.notes.append(f"{path}: skipped, since it is not {READ_FORMATS}")
        return False

    def add(self, files: Iterable[tuple[str, bytes]], *, was_named: bool) -> None:
        """A file that was asked for by name must hold reports. One that was found may be anything."""
        mails: list[Mail] = []
        for path, content in files:
            syntax = syntax_of(content, path, was_named=was_named)
            self.is_list |= syntax in (Syntax.JSON_LINES, Syntax.SHEET, Syntax.MBOX)
            try:
                parsed = self._parsed(content, path, syntax, mails)
            except InputError as error:
                if was_named or syntax in _DATA or (syntax and self.purpose is Purpose.TRIAGE):
                    self.refuse(error)
                else:
                    self.notes.append(f"{path}: skipped, since {error.problem}")
            else:
                self._add_parsed(parsed, path, syntax, was_named)
        self._add_mails(mails)

    def add_records(self, values: Sequence[Parsed], path: str, *, is_whole_file: bool = False) -> None:
        if len(self.advisories) + len(self.flat) + len(values) > limits.REPORTS:
            raise too_many(path)
        reports: dict[str, PastReport] = {}
        for value in values:
            if isinstance(value, InputError):
                self.refuse(value)
                continue
            try:
                record = Record(value)
                if self.purpose is Purpose.TRIAGE:
                    self._add_to_triage(record, path if is_whole_file else "")
                elif past := self._past_report(record, path):
                    if past.id in self._ids and not stated_id(record):
                        self.notes.append(f"{record.place()}: skipped, since it repeats an earlier report")
                    else:
                        add_once(reports, past, record)
                        self._ids.add(past.id)
            except InputError as error:
                self.refuse(error)
        self.flat += reports.values()

    def refuse(self, error: InputError, name: str = "", title: str = "") -> None:
        if self.purpose is not Purpose.TRIAGE:
            raise error
        self.unreadable.append(Unreadable(name or posixpath.basename(str(error.place)), title, error))

    def _parsed(self, content: bytes, path: str, syntax: Syntax | None, mails: list[Mail]) -> list[Parsed]:
        if syntax is None:
            raise InputError(f"it is not {READ_FORMATS}", place=path, remedy="Save it as one of those.")
        if syntax in _WITHOUT_OUTCOMES and not self._outcome_in(path):
            raise InputError("it does not say how the report ended", place=path, remedy=_STATE_THE_OUTCOME)
        if syntax in (Syntax.MAIL, Syntax.MBOX):
            mails += read_mails(as_mail_bytes(content), path)
            return []
        return parse(content, path, syntax)

    def _add_parsed(self, parsed: list[Parsed], path: str, syntax: Syntax | None, was_named: bool) -> None:
        if syntax in (Syntax.MAIL, Syntax.MBOX):
            return
        values = [value for value in parsed if isinstance(value, Value)]
        records = [Record(value) for value in values if isinstance(value.raw, dict)]
        if syntax in (*_DATA, Syntax.RUSTSEC) and any(map(self._is_advisory, records)):
            is_flat = False
        elif was_named:
            is_flat = True
        else:
            has_outcomes = self._outcome_in(path) or any(
                "outcome" in record or hackerone_state(record) for record in records
            )
            is_flat = bool(has_outcomes) and any(map(has_text_field, records))
        if is_flat:
            self.add_records(parsed, path, is_whole_file=len(parsed) == 1)
            return
        for error in parsed:
            if isinstance(error, InputError) and syntax in _DATA:
                self.refuse(error)
        if len(self.advisories) + len(self.flat) + len(values) > limits.REPORTS:
            raise too_many(path)
        if syntax is Syntax.SHEET:
            self.notes.append(f"{path}: skipped, since it has no reports with an `outcome`")
        else:
            self._add_advisories(values, path)

    def _is_advisory(self, record: Record) -> bool:
        if "outcome" in record or (self.purpose is not Purpose.HISTORY and "title" in record):
            return False
        return not (self.purpose is Purpose.TRIAGE and "ghsa_id" in record) and bool(
            read_advisory(record.whole)
        )

    def _outcome_in(self, path: str) -> Kind | None:
        """That of a report which states none: the one given, or the one that it is filed under."""
        if self.purpose is not Purpose.HISTORY:
            return Kind.VULNERABILITY
        names = posixpath.splitext(path)[0].split("/")[-2:]
        filed = (OUTCOMES.get(fold(name).replace("ies", "y")) for name in reversed(names))
        return self.outcome or next(filter(None, filed), None)

    def _add_mails(self, mails: Sequence[Mail]) -> None:
        firsts = first_of_each_thread(mails)
        if later := len(mails) - len(firsts):
            self.notes.append(
                f"A thread counts as its first message, so {counted(later, 'mail')} went unread."
            )
        for mail in firsts:
            if mail.fault:
                self.refuse(mail.fault, title=mail.subject)
                continue
            if mail.attachments:
                self.notes.append(f"{mail.place}: not read: {shorten(', '.join(mail.attachments), 120)}")
            fields = {"title": mail.subject, "body": mail.text, "date": mail.sent, "private": True}
            is_whole_file = mail.place.path.lower().endswith(".eml") and mail.place.line == 1
            self.add_records([record_at(mail.place, fields)], mail.place.path, is_whole_file=is_whole_file)

    def _past_report(self, record: Record, path: str) -> PastReport | None:
        kind = self._outcome_in(path)
        if self.purpose is Purpose.HISTORY:
            check_date(record)
            kind = outcome_of(record, kind)
        if kind is None:
            name, state = stated_id(record), hackerone_state(record)
            self.notes.append(f"{record.place()}: skipped {name}, since `{state}` says nothing of the flaw")
            return None
        past = read_report(record, posixpath.basename(path), kind)
        if not (past.report.text or stated_id(record)):
            self.notes.append(
                f"{record.place()}: skipped, since it is empty. Its fields are {_names_in(record)}."
            )
            return None
        if len(text_of(record).body.strip()) > limits.REPORT_CHARACTERS:
            self.notes.append(
                f"{record.place()}: {past.id} was cut to {limits.REPORT_CHARACTERS:,} characters."
            )
        if not past.report.text or not (past.report.body or "body" in record.fields):
            self._note_missing_text(record, past)
        return past

    def _add_to_triage(self, record: Record, whole_file: str) -> None:
        """A report that is a file of its own goes by that file's name, unless it has an id."""
        past = read_report(record, "", Kind.VULNERABILITY)
        if whole_file and not stated_id(record):
            past = replace(past, id=posixpath.basename(whole_file), source=posixpath.basename(whole_file))
        place = whole_file or record.place()
        if not past.report.text:
            fields = "" if has_text_field(record) else f" Its fields are {_names_in(record)}."
            error = InputError("the report is empty", place=place, remedy=f"Give its title and text.{fields}")
            self.refuse(error, stated_id(record))
        elif len(text_of(record).text) > limits.REPORT_CHARACTERS:
            problem = f"the report is longer than the limit of {limits.REPORT_CHARACTERS:,} characters"
            error = InputError(problem, place=place, remedy="Leave out logs and attachments.")
            self.refuse(error, past.id, shorten(past.report.title, 200))
        else:
            if not past.report.body and "body" not in record.fields:
                self._note_missing_text(record, past)
            self.flat.append(past)

    def _note_missing_text(self, record: Record, past: PastReport) -> None:
        lack = "a title and no other text" if past.report.title else "no text"
        hint = f"Its fields are {_names_in(record)}; the text goes in `body`."
        self.notes.append(f"{record.place()}: {past.id} has {lack}. {hint}")

    def _add_advisories(self, values: list[Value], path: str) -> None:
        read = [read_advisory(value, FILE + posixpath.basename(path)) for value in values]
        left_out = [entry for entry in read if isinstance(entry, LeftOut)]
        self.advisories += [entry for entry in read if isinstance(entry, PastReport)]
        self.left_out += left_out
        hidden = [entry for entry in read if isinstance(entry, Unpublished)]
        if any(secret and fold(secret) in fold(path) for entry in hidden for secret in entry.ids):
            path = "a file that is named after an unpublished advisory"
        self.notes += [f"{path}: skipped, since {entry}" for entry in left_out]
        if hidden:
            self.notes.append(
                f"{path}: skipped {counted(len(hidden), 'unpublished advisory', 'unpublished advisories')}"
            )
        if not any(read):
            self.notes.append(f"{path}: skipped, since it holds no OSV, CVE 5 or GitHub advisory")
        elif None in read:
            self.notes.append(f"{path}: skipped {counted(read.count(None), 'record')} in no known format")


def _names_in(record: Record) -> str:
    return shorten(", ".join(name for name, value in record.fields.items() if value), 120) or "all empty"
