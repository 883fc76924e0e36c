"""The OSV database's API."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from tmbot.base.errors import InputError, StageError
from tmbot.base.http import JsonClient, RefusedError
from tmbot.base.retry import TransientError
from tmbot.base.text import fold, shorten
from tmbot.history.advisories import Advisory
from tmbot.history.dataset import PastReport
from tmbot.history.project import OwnProject
from tmbot.history.services import advisory_in

# OSV minds the case of an ecosystem's name, and GitHub has names of its own for several.
_ECOSYSTEMS = {
    fold(name): names[0]
    for names in (
        ("PyPI", "pip"),
        ("crates.io", "rust", "cargo"),
        ("Packagist", "composer"),
        ("Hex", "erlang"),
        ("GitHub Actions", "actions"),
        ("SwiftURL", "swift"),
        ("RubyGems", "gem"),
        ("Go", "golang"),
        *((name,) for name in ("npm", "Maven", "NuGet", "Pub", "CRAN", "Hackage", "OSS-Fuzz", "GIT")),
    )
    for name in names
}
_ID = re.compile(r"\b[A-Z][A-Za-z]+(?:-[0-9A-Za-z]+){2,}")


@dataclass(frozen=True)
class Osv:
    url: str
    client: JsonClient
    project: OwnProject

    def by_package(self, package: str) -> Iterator[Advisory]:
        """`ecosystem:name`, a package URL, or `GIT:` and the URL of a repository."""
        asked = package_query(package)
        yield from self._query(asked)
        # OSV minds the case of a URL too, and writes GitHub's in lower case in the records it makes of CVEs.
        if asked.get("ecosystem") == "GIT" and (lower := asked["name"].lower()) != asked["name"]:
            yield from self._query(asked | {"name": lower})

    def _query(self, package: dict[str, str]) -> Iterator[Advisory]:
        query: dict[str, object] = {"package": package}
        seen = set()
        while True:
            page = self.client.post(f"{self.url}/v1/query", query)
            if not isinstance(page, dict) or not isinstance(page.get("vulns", []), list):
                raise StageError("OSV did not answer with a list of records", remedy="Check TMBOT_OSV_URL.")
            for record in page.get("vulns", []):  # a page may hold nothing but its token
                yield advisory_in(record, self.project)
            token = str(page.get("next_page_token") or "")
            if not token:
                return
            if token in seen:  # how it answers when its time runs out before the next record
                raise TransientError("OSV timed out before it had listed everything")
            seen.add(token)
            query["page_token"] = token

    def by_ids(self, ids: Sequence[str]) -> Iterator[Advisory]:
        for name in ids:
            if record := self._by_id(name):
                advisory = advisory_in(record, self.project)
                if isinstance(advisory, PastReport) and name.casefold() not in advisory.ids:
                    advisory = replace(advisory, aliases=(*advisory.aliases, name))
                yield advisory

    def _by_id(self, advisory_id: str) -> Any:
        """The record, or None. For an id that it knows only as an alias, OSV's refusal names the records."""
        record, refusal = self._get(advisory_id)
        for alias in _ID.findall(refusal):
            # Duplicates are withdrawn, and stay among the aliases of the record that stands.
            if alias != advisory_id and (not record or record.get("withdrawn")):
                record = self._get(alias)[0] or record
        return record

    def _get(self, advisory_id: str) -> tuple[Any, str]:
        try:
            record = self.client.get(f"{self.url}/v1/vulns/{quote(advisory_id, safe='')}")
        except RefusedError as error:
            if error.status != 404:
                raise
            return None, error.body
        if not (record and isinstance(record, dict)):
            raise StageError(
                f"OSV did not answer with a record of {advisory_id}", remedy="Check TMBOT_OSV_URL."
            )
        return record, ""


@dataclass(frozen=True)
class OsvByRepository:
    osv: Osv
    repository_url: str

    name = "OSV, by repository"
    blind_spot = "CVEs from before 2016, advisories filed by package alone, or those filed under a mirror"
    is_required = False

    def advisories(self) -> Iterator[Advisory]:
        return self.osv.by_package(f"GIT:{self.repository_url}")


@dataclass(frozen=True)
class OsvByPackage:
    osv: Osv
    packages: Sequence[str]
    is_required: bool  # they were named, and not inferred

    blind_spot = "advisories filed under another package or an earlier name, or under none"

    @property
    def name(self) -> str:
        origin = "" if self.is_required else " from the manifests"
        return f"OSV, by package{origin} ({shorten(', '.join(self.packages), 120)})"

    def advisories(self) -> Iterator[Advisory]:
        return (advisory for package in self.packages for advisory in self.osv.by_package(package))


@dataclass(frozen=True)
class OsvById:
    osv: Osv
    ids: Sequence[str]

    name = "OSV, by id"
    blind_spot = "any advisory that was not named"
    is_required = True

    def advisories(self) -> Iterator[Advisory]:
        return self.osv.by_ids(self.ids)


def package_query(package: str) -> dict[str, str]:
    if package.startswith("pkg:"):
        return {"purl": package}
    ecosystem, _, name = (part.strip() for part in package.partition(":"))
    if not (ecosystem and name):
        raise InputError(f"`{package}` names no package", remedy="Write it like `PyPI:requests`.")
    return {"ecosystem": _ECOSYSTEMS.get(fold(ecosystem), ecosystem), "name": name}
