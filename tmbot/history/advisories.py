"""OSV, CVE 5 and GitHub advisory records, each read as a past report or left out for a reason."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from tmbot.base.records import Record
from tmbot.base.shapes import OBJECT_ID, TEXT, Fault, Value, list_of
from tmbot.base.text import fold
from tmbot.history.dataset import OSV, PastReport, date_in, tidy_report
from tmbot.history.kind import Kind
from tmbot.history.project import OwnProject, repository_name

_COMMIT_URL = re.compile(rf"(.+?)(?:/-)?/commit/({OBJECT_ID})\b")
_GHSA = re.compile(r"GHSA(?:-[0-9a-z]{4}){3}")
_NO_FLAW = ("unmaintained", "notice")  # RustSec's other informational kind, "unsound", is a flaw
_MALWARE = "reports a malicious package, not a vulnerability"
_NAMES = list_of(TEXT, lone=True)

# Without these a record cannot be trusted. A fault in any other field costs only that field.
_ESSENTIAL = frozenset(
    {"id", "cveId", "ghsa_id", "details", "description", "descriptions", "cna", "containers"}
)

# How the CVE programme, NVD and GitHub mark a text. A record that is copied keeps these and loses its tags.
_MARK = r"\A\W{{0,4}}(?i:{0}) ?(?:\*\*|[\]):]|- )"
_REJECTED = re.compile(_MARK.format("REJECT(?:ED)?") + r"|\ARejected reason:")
_RESERVED = re.compile(r"\A\*\* ?RESERVED ?\*\*")
_DISPUTED = re.compile(
    _MARK.format("DISPUTED") + r"|\ADISPUTED\b|\bNOTE: (?:(?!\bnot?\b|\. ).){0,120}?\bdisput", re.DOTALL
)


@dataclass(frozen=True)
class LeftOut:
    """A public record that is no vulnerability, or that cannot be read."""

    id: str
    reason: str
    source: str = ""
    retracted: bool = False  # it was published once, so a dataset may still hold it
    is_unreadable: bool = False

    def __str__(self) -> str:
        return f"{self.id or 'a record'} {self.reason}"


@dataclass(frozen=True)
class Unpublished:
    """Its ids are here only so that a file which is named after one can go unnamed."""

    ids: tuple[str, ...]


Advisory = PastReport | LeftOut | Unpublished


def read_advisory(value: Value, source: str = "", project: OwnProject | None = None) -> Advisory | None:
    """None if the value is in none of the formats. `source` defaults to the record's own address."""
    faults: list[Fault] = []
    record = Record(Value(value.data, value.keys, value.raw, faults))
    if not (read := _format_of(record)):
        return None
    advisory = read(record, source, project or OwnProject())
    if not isinstance(advisory, PastReport):
        return advisory
    if fault := next((fault for fault in faults if fault.value.key in _ESSENTIAL), None):
        return LeftOut(advisory.id, f"cannot be read: {fault.problem}", is_unreadable=True)
    texts = (advisory.report.title, advisory.report.body)
    if any(map(_RESERVED.search, texts)):
        return Unpublished((advisory.id,))
    if any(map(_REJECTED.search, texts)):
        return _rejected(advisory.id, advisory.source)
    if advisory.contested or any(map(_DISPUTED.search, texts)):
        return replace(advisory, contested=True, held="")
    return advisory.held_because(advisory.held)


def is_commit(text: str) -> bool:
    return bool(re.fullmatch(OBJECT_ID, text))


def _format_of(record: Record) -> Callable[[Record, str, OwnProject], Advisory] | None:
    if "cveMetadata" in record:
        return _cve
    if "ghsa_id" in record:
        return _github
    if "id" in record and any(key in record for key in ("modified", "schema_version", "affected", "details")):
        return _osv
    return None


def _osv(record: Record, source: str, project: OwnProject) -> Advisory:
    osv_id = record.text("id")
    source = source or OSV + osv_id
    affected, extras = record.records("affected"), record.record("database_specific")
    marks = {mark.lower() for key in ("status", "vulnStatus", "state", "tags") for mark in extras.texts(key)}
    if _has_passed(record, "withdrawn"):
        return LeftOut(osv_id, "was withdrawn", source, retracted=True)
    if "rejected" in marks:
        return _rejected(osv_id, source)
    if osv_id.startswith("MAL-"):
        return LeftOut(osv_id, _MALWARE)
    kinds = [entry.record("database_specific").fields.get("informational") for entry in affected]
    if kinds and all(kind in _NO_FLAW for kind in kinds):
        return LeftOut(osv_id, f"is informational ({kinds[0]}), not a vulnerability")
    spans = [span for entry in affected for span in entry.records("ranges") if _is(span, "GIT")]
    repositories = [url for span in spans if (url := span.text("repo", ""))]
    packages = [
        f"{package.text('ecosystem', '')}:{package.text('name', '')}"
        for entry in affected
        if "name" in (package := entry.record("package"))
    ]
    return PastReport(
        osv_id,
        Kind.VULNERABILITY,
        tidy_report(record.text("summary", ""), record.text("details", "")),
        aliases=tuple(filter(None, record.get("aliases", _NAMES, ()))),  # `related` names other flaws
        date=_first_date(record.text("published", ""), extras.text("nvd_published_at", "")),
        url=f"https://osv.dev/vulnerability/{osv_id}",
        contested="disputed" in marks or extras.flag("isDisputed", False) or extras.flag("disputed", False),
        held=project.doubt(repositories, packages, next(iter(_links(record, "PACKAGE")), "")),
        source=source,
        fix_commit=_own_commit([*_linked_commits(_links(record, "FIX")), *_fixes(spans)], project),
    )


def _is(record: Record, kind: str) -> bool:
    return fold(record.text("type", "")) == fold(kind)


def _links(record: Record, kind: str) -> list[str]:
    return [link.text("url", "") for link in record.records("references") if _is(link, kind)]


def _fixes(spans: Iterable[Record]) -> Iterable[tuple[str, str]]:
    """A commit that OSV looked up from a release's number is later than the fix, and so is its parent."""
    for span in spans:
        extras = span.record("database_specific")
        versions = (*extras.records("versions"), *extras.records("extracted_events"))
        if not any("fixed" in version for version in versions):
            commits = (event.text("fixed", "") for event in span.records("events"))
            yield from ((span.text("repo", ""), commit) for commit in commits if is_commit(commit))


def _cve(record: Record, source: str, project: OwnProject) -> Advisory:
    metadata, containers = record.record("cveMetadata"), record.record("containers")
    cna = containers.record("cna")
    cve_id, state = metadata.text("cveId"), metadata.text("state", "").upper()
    url = f"https://www.cve.org/CVERecord?id={cve_id}"
    if state in ("REJECTED", "REJECT"):
        return _rejected(cve_id, source or url)
    if state != "PUBLISHED":
        return Unpublished((cve_id,))
    descriptions = cna.records("descriptions")
    english = [entry for entry in descriptions if entry.text("lang", "en").lower().startswith("en")]
    body = next((entry.text("value", "") for entry in english or descriptions), "")
    patches = [link.text("url", "") for link in cna.records("references") if "patch" in link.texts("tags")]
    tags = [tag.lower() for part in (cna, *containers.records("adp")) for tag in part.get("tags", _NAMES, ())]
    return PastReport(
        cve_id,
        Kind.VULNERABILITY,
        tidy_report(cna.text("title", ""), body),
        aliases=tuple(_GHSA.findall(cna.record("source").text("advisory", ""))),
        date=date_in(cna.text("datePublic", "") or metadata.text("datePublished", "")),
        url=url,
        contested="disputed" in tags,
        source=source or url,
        fix_commit=_own_commit(_linked_commits(patches), project),
    )


def _github(record: Record, source: str, _: OwnProject) -> Advisory:
    """A repository's own advisory has a state. One from the global database has none, and is public."""
    ghsa_id, url = record.text("ghsa_id"), record.text("html_url", "")
    named = [record.text("cve_id", ""), *(entry.text("value", "") for entry in record.records("identifiers"))]
    aliases = tuple(name for name in dict.fromkeys(named) if name and name != ghsa_id)
    published = record.text("published_at", "")
    state = record.text("state", "published" if published and "state" not in record else "draft").lower()
    if state != "published" and not (state == "withdrawn" and published):
        return Unpublished((ghsa_id, *aliases))
    if state == "withdrawn" or _has_passed(record, "withdrawn_at"):
        return LeftOut(ghsa_id, "was withdrawn", source or url, retracted=True)
    if record.text("type", "") == "malware":
        return LeftOut(ghsa_id, _MALWARE)
    return PastReport(
        ghsa_id,
        Kind.VULNERABILITY,
        tidy_report(record.text("summary", ""), record.text("description", "")),
        aliases=aliases,
        date=_first_date(published, record.text("nvd_published_at", "")),
        url=url,
        source=source or url,
    )


def _rejected(advisory_id: str, source: str) -> LeftOut:
    return LeftOut(advisory_id, "was rejected", source, retracted=True)


def _has_passed(record: Record, key: str) -> bool:
    """A withdrawal can be announced ahead, and some databases write the year 1 for "never"."""
    when = str(record.at(key).raw or "")
    return bool(when) and not when.startswith("0001") and date_in(when) <= f"{datetime.now(UTC):%Y-%m-%d}"


def _first_date(*timestamps: str) -> str:
    """A database may take a flaw in years after it was disclosed."""
    return min(filter(None, map(date_in, timestamps)), default="")


def _linked_commits(urls: Iterable[str]) -> list[tuple[str, str]]:
    return [(match[1], match[2]) for url in urls if (match := _COMMIT_URL.match(url))]


def _own_commit(commits: list[tuple[str, str]], project: OwnProject) -> str:
    """The first in the project's repository. If that is unknown, they must all be in one."""
    if project.repository_url:
        return next((commit for url, commit in commits if project.is_at(url)), "")
    return commits[0][1] if len({repository_name(url) for url, _ in commits}) == 1 else ""
