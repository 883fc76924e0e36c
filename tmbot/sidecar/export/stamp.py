"""What an export says that neither the model's claims nor its sidecar do: what it is an export of."""

import re
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from tmbot.base.errors import InputError
from tmbot.base.target import Target, without_credentials
from tmbot.model.threat_model import Companion, ThreatModel
from tmbot.model.vocabulary import Role

COMMIT = r"(?!0+\b)[0-9a-f]{7,40}"


class Stamp(NamedTuple):
    """A value that is not known is empty."""

    repository: str = ""
    commit: str = ""
    date: str = ""
    scope_subpath: str = ""
    scan_config: dict[str, Any] | None = None  # written by hand, so never thrown away

    def otherwise(self, other: "Stamp") -> "Stamp":
        """This one, with what it lacks taken from the other."""
        return Stamp._make(own or theirs for own, theirs in zip(self, other, strict=True))


def stamp_of_export(export: Companion | None) -> Stamp:
    value = export.data.value if export and export.data and isinstance(export.data.value, dict) else {}
    kinds = dict.fromkeys(Stamp._fields, str) | {"scan_config": dict}
    return Stamp(**{key: value[key] for key, kind in kinds.items() if isinstance(value.get(key), kind)})


def complete_stamp(given: Stamp, model: ThreatModel, source: Target) -> Stamp:
    """What is not given comes from the header, then git, then the last export. Raises InputError.

    For the commit, git comes before the header, since the export is of the code as it is. But a repository
    that lacks the header's commit merely stores the model, and has nothing to say.
    """
    header, revision = _of_header(model), source.tree.revision
    is_foreign = revision and header.commit and not revision.git.commit_of(header.commit)
    git = Stamp() if is_foreign else _of_git(source)
    header = header._replace(commit=git.commit or header.commit)
    stamp = given.otherwise(header).otherwise(git).otherwise(stamp_of_export(model.export))
    today = datetime.now(UTC).date().isoformat()
    stamp = stamp._replace(repository=_web_address(stamp.repository), date=stamp.date or today)
    for flag, value, is_valid, expected in (
        ("repository", stamp.repository, re.fullmatch(r"[A-Za-z][\w+.-]*:\S+", stamp.repository), "a URL"),
        ("commit", stamp.commit, re.fullmatch(COMMIT, stamp.commit), "7 to 40 hex digits, not all zero"),
        ("date", stamp.date, _is_date(stamp.date), "YYYY-MM-DD"),
    ):
        if not is_valid:
            problem = f"`{value}` is not a {flag}" if value else f"neither the model nor git gives a {flag}"
            raise InputError(problem, remedy=f"Give --{flag}: {expected}.")
    return stamp


def _of_git(source: Target) -> Stamp:
    if not (revision := source.tree.revision):
        return Stamp()
    origin = source.url or revision.git.run("config", "--get", "remote.origin.url", allow=1).decode().strip()
    is_remote = re.match(r"(?:https?|ssh|git)://|[\w.-]+@", origin)  # and not a folder of this machine
    seconds = int(revision.git.text("log", "-1", "--format=%ct", revision.commit))
    day = datetime.fromtimestamp(seconds, UTC).date().isoformat()
    return Stamp(
        origin.removesuffix(".git") if is_remote else "", revision.commit, day, revision.prefix.rstrip("/")
    )


def _of_header(model: ThreatModel) -> Stamp:
    return Stamp(
        repository=_stated(model, "project|repo|target|source", r"https?://[^\s<>()`]*[^\s<>()`.,;]"),
        commit=_stated(model, "version|commit", rf"\b(?!\d{{8}}\b){COMMIT}\b"),
        date=_stated(model, "date", r"\d{4}-\d\d-\d\d"),
    )


def _stated(model: ThreatModel, labels: str, pattern: str) -> str:
    """The first match in an entry of the header that has one of the labels. It may be a link's target."""
    header = model.section(Role.HEADER)
    for block in header.blocks if header else ():
        if re.match(labels, block.text, re.IGNORECASE):
            source = " ".join(model.lines[block.line - 1 : block.end_line])
            if found := re.search(pattern, source):
                return found[0]
    return ""


def _web_address(url: str) -> str:
    """An export is published, so it holds no credentials. `git@host:path` is no URI at all."""
    return re.sub(r"^[\w.-]+@([\w.-]+):", r"https://\1/", without_credentials(url))


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
